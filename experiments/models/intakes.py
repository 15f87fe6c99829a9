"""Pictures on their way in: a new set, one more model of a set, or a corpus."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from experiments.models.stimuli import QuestionSet, Source


class Intake(models.Model):
    """One piece of work that brings pictures in. Nothing of it shows in a set until it is whole."""

    class Kind(models.TextChoices):
        ZIP = "zip"
        FOLDERS = "folders"
        REDRAW = "redraw"
        ANSWERS = "answers"
        GENERATOR = "generator"
        CORPUS = "corpus"

    class Status(models.TextChoices):
        # A request or a command is at work on it, and no worker may touch it.
        HELD = "held"
        PREVIEW = "preview"
        RUNNING = "running"
        CANCELLED = "cancelled"
        FAILED = "failed"
        DONE = "done"
        DISCARDED = "discarded"

    MODEL_KINDS = (Kind.ANSWERS, Kind.GENERATOR)
    UNFINISHED = (Status.PREVIEW, Status.RUNNING, Status.CANCELLED, Status.FAILED)

    kind = models.CharField(max_length=12, choices=Kind)
    status = models.CharField(max_length=12, choices=Status, default=Status.HELD)
    # The name that the new set, model or corpus will have.
    name = models.CharField(max_length=100)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    # The set that gains the model, or that is redrawn.
    question_set = models.ForeignKey(
        QuestionSet, models.SET_NULL, null=True, blank=True, related_name="intakes"
    )
    made = models.ForeignKey(QuestionSet, models.SET_NULL, null=True, blank=True, related_name="+")
    # A new model's pictures gather under this source, which is set aside meanwhile.
    source = models.ForeignKey(Source, models.SET_NULL, null=True, blank=True, related_name="+")
    options = models.JSONField(default=dict, blank=True)
    done = models.PositiveIntegerField(default=0)
    size = models.PositiveIntegerField("questions", default=0)
    error = models.TextField(blank=True)
    touched_at = models.DateTimeField(default=timezone.now)
    preview = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("admin:set_intake", args=[self.pk])


class Chunk(models.Model):
    """A piece of an uploaded file, which waits here for a worker on any machine."""

    intake = models.ForeignKey(Intake, models.CASCADE, related_name="chunks")
    file = models.PositiveSmallIntegerField()
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"{self.intake_id}/{self.file}"
