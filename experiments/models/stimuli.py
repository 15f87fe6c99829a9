"""Corpora, and the question sets that judges are shown."""

from typing import Any, ClassVar

from django.db import models
from django.urls import reverse
from django.utils import timezone

from agp_core.names import MATCHING, TASKS
from experiments.models.ownership import Owned, OwnedQuerySet


class Corpus(Owned):
    name = models.CharField(max_length=100, unique=True)
    archive = models.BinaryField()
    alphabets = models.PositiveIntegerField()
    characters = models.PositiveIntegerField()
    drawings = models.PositiveIntegerField()

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "corpora"

    def __str__(self) -> str:
        return self.name


class BplLibrary(models.Model):
    """BPL's learned primitives. New sets use the latest; a set names its own by `digest`."""

    digest = models.CharField(max_length=64, unique=True)
    data = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.digest


class WholeSetManager(models.Manager["QuestionSet"]):
    """A large set is stored and deleted in many transactions. Meanwhile nobody may find it."""

    def get_queryset(self) -> models.QuerySet["QuestionSet"]:
        hidden = [QuestionSet.Status.STORING, QuestionSet.Status.DELETED, QuestionSet.Status.ASIDE]
        return super().get_queryset().exclude(status__in=hidden)


QuestionSetManager = WholeSetManager.from_queryset(OwnedQuerySet)


class QuestionSet(Owned):
    class Status(models.TextChoices):
        GENERATING = "generating"
        READY = "ready"
        CANCELLED = "cancelled"
        FAILED = "failed"
        STORING = "storing"
        DELETED = "deleted"
        # It only holds a model whose pictures are on their way into another set, or out of it.
        ASIDE = "aside"

    name = models.CharField(
        max_length=100, unique=True, help_text="Results call a set's only model by this name."
    )
    status = models.CharField(max_length=12, choices=Status, default=Status.READY)
    size = models.PositiveIntegerField("questions")
    origin = models.JSONField(default=dict, blank=True)
    # A background job's input and failure. A job with no corpus row uses a built-in corpus.
    corpus = models.ForeignKey(Corpus, models.PROTECT, null=True, blank=True)
    recipe = models.JSONField(default=dict, blank=True)
    # Where `generate` found a corpus that is not stored. It is never exported.
    corpus_path = models.TextField(blank=True)
    # The drawing study that the human side comes from. Its participants cannot judge this set.
    drawn_in = models.ForeignKey(
        "Study", models.PROTECT, null=True, blank=True, related_name="built_sets"
    )
    # For each question of such a set: the `question` to copy, and the `trials` to draw.
    chosen_drawings = models.JSONField(default=list, blank=True)
    error = models.TextField(blank=True)
    audit = models.JSONField(default=dict, blank=True)

    objects: ClassVar = QuestionSetManager()
    with_hidden = models.Manager()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("admin:set_overview", args=[self.pk])

    def model_sources(self) -> models.QuerySet["Source"]:
        return self.sources.filter(is_human=False)

    def model_origins(self) -> dict[str, dict[str, Any]]:
        return {source.name: source.origin for source in self.model_sources()}

    @property
    def is_matching(self) -> bool:
        """A set that is still being dealt may have no question yet, but has its recipe."""
        return "ways" in self.recipe or self.questions.filter(position=1, task=MATCHING).exists()

    @property
    def leaks(self) -> list[str]:
        return [leak["text"] for leak in self.audit.get("leaks", [])]


class Source(models.Model):
    """The people, or one model, who answered every question of a set."""

    question_set = models.ForeignKey(QuestionSet, models.CASCADE, related_name="sources")
    name = models.CharField(max_length=100)
    is_human = models.BooleanField(default=False)
    origin = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["-is_human", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["question_set", "is_human", "name"], name="one_source_per_name"
            )
        ]

    def __str__(self) -> str:
        return self.name


class Question(models.Model):
    """One prompt."""

    question_set = models.ForeignKey(QuestionSet, models.CASCADE, related_name="questions")
    position = models.PositiveIntegerField()
    name = models.CharField(max_length=255)
    task = models.CharField(max_length=16, choices=list(TASKS.items()))
    text = models.TextField(blank=True)
    group = models.TextField(blank=True)
    given = models.JSONField(default=list)
    human_sources = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["question_set", "position"], name="one_per_position")
        ]

    def __str__(self) -> str:
        return self.name


class Picture(models.Model):
    """One source's drawing for one question or, with no source, one of its references."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="pictures", db_index=False)
    source = models.ForeignKey(Source, models.CASCADE, null=True, related_name="pictures")
    index = models.PositiveSmallIntegerField()
    digest = models.CharField(max_length=12)
    size = models.PositiveIntegerField("bytes")
    # The large columns come last, since SQLite reads through a row to reach a later column.
    png = models.BinaryField()
    strokes = models.BinaryField(null=True)
    # The strokes as an APNG, which is made when a study first needs it.
    film = models.BinaryField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["question", "source", "index"], name="one_picture_per_place"
            )
        ]

    def __str__(self) -> str:
        return self.digest
