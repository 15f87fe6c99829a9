"""A study's design."""

from typing import Any

from django.core.validators import (
    MaxValueValidator,
    MinValueValidator,
    RegexValidator,
    URLValidator,
)
from django.db import models
from django.urls import reverse
from django.utils import timezone

from agp_core.stats.exclusions import Rules
from experiments.models.codes import new_code, new_token
from experiments.models.ownership import Owned
from experiments.models.stimuli import QuestionSet, Source

CLASSROOM = 30
MARGIN_UNIT = "The margin is in percentage points, from 0.5 to 25: for 45 to 55 percent, write 5."


def between(low: float, high: float) -> list[Any]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def code_field(ending: str) -> "models.CharField[str, str]":
    return models.CharField(f"Code: {ending}", max_length=64, blank=True, default=new_code)


def return_field(ending: str) -> "models.CharField[str, str]":
    web_address = URLValidator(schemes=["https", "http"])
    return models.CharField(f"Link: {ending}", max_length=500, blank=True, validators=[web_address])


class Role(models.TextChoices):
    """What a trial is for."""

    TEST = "test"
    CONTROL = "control"
    ATTENTION = "attention"
    PRACTICE = "practice"


class Study(Owned):
    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    class Assignment(models.TextChoices):
        WITHIN = "within", "Each judge sees every model"
        COUNTERBALANCED = "counterbalanced", "Each judge sees every model, but no drawing twice"
        BETWEEN = "between", "Each judge sees one model"

    class Stopping(models.TextChoices):
        LOOKS = "looks", "At the first planned look that settles it"
        FIXED = "fixed", "At a fixed size: the quota, which then cannot change"
        MANUAL = "manual", "When you close it, or at a quota that you can change"

    class Subject(models.TextChoices):
        HANDWRITING = "handwriting"
        DRAWINGS = "drawings"
        PICTURES = "pictures"

    class Recruiter(models.TextChoices):
        OPEN = "open", "Open link"
        PROLIFIC = "prolific", "Prolific"
        CONNECT = "connect", "CloudResearch Connect"
        SONA = "sona", "SONA"

    slug = models.SlugField("Short name", unique=True, help_text="The last part of the link.")
    trial_type = models.CharField(max_length=16, default="pair", editable=False)
    title = models.CharField(max_length=200, help_text="Judges see it.")
    status = models.CharField(max_length=6, choices=Status, default=Status.DRAFT, editable=False)
    opened_at = models.DateTimeField(null=True, editable=False)
    # Each one came after a verdict could be read, which the methods section must admit.
    reopenings = models.PositiveIntegerField(default=0, editable=False)
    software_version = models.CharField(max_length=32, blank=True, editable=False)
    # Whoever holds this key joins as a preview or a simulated judge.
    test_key = models.CharField(max_length=32, default=new_token, editable=False)

    # Trials
    assignment = models.CharField(
        "With several models", max_length=15, choices=Assignment, default=Assignment.WITHIN
    )
    ask_preference = models.BooleanField("Also ask which group is the better job", default=True)
    ask_confidence = models.BooleanField(
        "Also ask how sure judges are",
        default=False,
        help_text="From 1 to 5, straight after the first answer of each trial.",
    )
    trials_per_judge = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Test trials. Leave empty for every question. The least-answered go first.",
    )
    feedback_every = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(5)],
        help_text="Tell judges their score after this many trials. Leave empty for no feedback.",
    )
    trial_feedback = models.BooleanField("Tell judges the answer after each trial", default=False)
    exposure_ms = models.PositiveIntegerField(
        "Show each picture for",
        null=True,
        blank=True,
        validators=between(50, 10_000),
        help_text="Milliseconds, after which a mask hides it. Leave empty for no limit.",
    )
    practice_set = models.ForeignKey(
        QuestionSet, models.PROTECT, null=True, blank=True, related_name="+"
    )
    practice_trials = models.PositiveSmallIntegerField(
        default=0, help_text="They come first and never count."
    )
    control_set = models.ForeignKey(
        QuestionSet,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="A set from a weak generator, such as affine, that any careful judge catches.",
    )
    control_trials = models.PositiveSmallIntegerField(
        default=0, help_text="They are mixed in among the test trials."
    )
    attention_checks = models.PositiveSmallIntegerField(
        default=0,
        validators=[MaxValueValidator(20)],
        help_text="Extra trials that tell judges what to answer. Whoever fails two is left out.",
    )
    people_compete = models.BooleanField(
        "People are an entry too", default=False, help_text="Their drawings meet each model's."
    )

    # Analysis
    stopping = models.CharField(
        "The study ends",
        max_length=6,
        choices=Stopping,
        default=Stopping.MANUAL,
        help_text="Planned looks need the fewest judges. No verdict is shown before the end.",
    )
    # The plan of looks, frozen at opening, and the count of usable judges that it now waits for.
    schedule = models.JSONField(default=dict, blank=True, editable=False)
    next_look = models.PositiveIntegerField(null=True, editable=False)
    margin = models.FloatField(
        default=5,
        validators=between(0.5, 25),
        error_messages=dict.fromkeys(["min_value", "max_value"], MARGIN_UNIT),
        help_text="Accuracy within this many points of 50% counts as indistinguishable.",
    )
    difference = models.FloatField(
        "Difference to detect",
        default=10,
        validators=between(1, 50),
        help_text="Points between two entries' shares of preferences. With no quota, it sets the "
        "number of judges.",
    )
    exclude_unfinished = models.BooleanField("Leave out judges who did not finish", default=True)
    min_control_accuracy = models.PositiveSmallIntegerField(
        "Least accuracy on controls",
        null=True,
        blank=True,
        default=75,
        validators=between(1, 100),
        help_text="Percent. Judges below it are left out. Leave empty for no such rule.",
    )
    min_median_ms = models.PositiveIntegerField(
        "Least median time",
        null=True,
        blank=True,
        help_text="Milliseconds to identify. Faster judges are left out. Empty for no such rule.",
    )
    exclude_one_side = models.BooleanField(
        "Leave out judges who always pick one side", default=False
    )
    # Off only in studies that opened before this rule existed, since rules freeze with the design.
    exclude_bypassing = models.BooleanField(default=True, editable=False)

    # Words
    subject = models.CharField(
        "Judges are told that they see",
        max_length=11,
        choices=Subject,
        default=Subject.HANDWRITING,
        help_text="Changing this rewords the default texts and questions.",
    )
    language = models.CharField(
        max_length=35,
        default="en",
        validators=[RegexValidator(r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*\Z")],
        help_text="The language of your texts, as a tag such as en, de or pt-BR.",
    )
    consent = models.TextField(help_text="Markdown. Add what your ethics board requires.")
    instructions = models.TextField(help_text="Markdown.")
    quiz = models.TextField(
        blank=True,
        help_text="A question on one line, then one option a line: * for the right one, - for "
        "the others. Judges who fail three times are screened out. Leave empty for no quiz.",
    )
    questionnaire_before = models.TextField(
        "Questionnaire before the trials",
        blank=True,
        help_text="Write “name: question” or “name (required): question”. Below it put options, "
        "marked - to choose one or + to choose several, or else “= text”, “= number 18 to 120” or "
        "“= scale 1 to 5: Easy | Hard”.",
    )
    questionnaire_after = models.TextField(
        "Questionnaire after the trials",
        blank=True,
        help_text="Written in the same way. Leave empty for none. While a study has a "
        "questionnaire, a paragraph on it is added to the consent form.",
    )
    debrief = models.TextField(help_text="Markdown.")
    wording = models.JSONField(default=dict, blank=True)

    # Recruiting
    recruiter = models.CharField(max_length=8, choices=Recruiter, default=Recruiter.OPEN)
    quota = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="The study closes when this many usable judges have finished.",
    )
    hold_minutes = models.PositiveSmallIntegerField(
        "Hold a place for",
        default=20,
        validators=between(1, 24 * 60),
        help_text="Minutes after a judge's last answer. Then their place goes to someone else.",
    )
    hourly_pay = models.FloatField(
        "Pay for an hour",
        default=12,
        validators=between(0, 1_000_000),
        help_text="In your currency. It is used only to estimate what the study costs.",
    )
    completed_code = code_field("completed")
    completed_url = return_field("completed")
    declined_code = code_field("no consent")
    declined_url = return_field("no consent")
    screened_out_code = code_field("screened out")
    screened_out_url = return_field("screened out")
    trouble_code = code_field("technical trouble")
    trouble_url = return_field("technical trouble")

    class Meta:
        ordering = ["-created_at"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("admin:study_overview", args=[self.pk])

    @property
    def sets(self) -> models.QuerySet[QuestionSet]:
        """The sets that give its test trials."""
        tested = self.conditions.filter(role=Role.TEST)
        return QuestionSet.objects.filter(pk__in=tested.values("question_set"))

    def all_sets(self) -> models.QuerySet[QuestionSet]:
        """Return the sets that give its test, practice and control trials."""
        used = self.conditions.exclude(role="")
        return QuestionSet.objects.filter(pk__in=used.values("question_set"))

    def entries(self) -> dict[int, str]:
        """Name the sources that compete for judges' preference, by their keys."""
        tested = self.conditions.filter(role=Role.TEST)
        names = dict(tested.values_list("source", "name"))
        if self.people_compete:
            people = Source.objects.filter(is_human=True, question_set__in=self.sets)
            name, taken = "People", {each.casefold() for each in names.values()}
            while name.casefold() in taken:
                name += " (the set's own)"
            names |= dict.fromkeys(people.values_list("pk", flat=True), name)
        return names

    def look_records(self) -> list[Any]:
        return list(self.looks.values_list("record", flat=True)) if self.schedule else []

    def document(self, name: str) -> bytes:
        """Return the content of one of its documents, or nothing if it has none of that name."""
        found = self.documents.filter(name=name).values_list("content", flat=True).first()
        return bytes(found or b"")

    @property
    def places(self) -> int | None:
        """No more than this many usable judges are wanted for now, if there is a limit.

        Beyond the next look there is room for a classroom, but not for a widely posted link.
        """
        if not self.next_look:
            return self.quota
        return min(self.next_look + CLASSROOM, self.schedule["judges"][-1])

    @property
    def first_feedback(self) -> int | None:
        """A judge first learns how they are doing after the trial at this position, if ever."""
        if self.trial_feedback:
            return self.practice_trials + 1
        return self.feedback_every and self.practice_trials + self.feedback_every

    @property
    def frozen(self) -> bool:
        return self.opened_at is not None

    @property
    def rules(self) -> Rules:
        return Rules(
            unfinished=self.exclude_unfinished,
            min_control_accuracy=self.min_control_accuracy and self.min_control_accuracy / 100,
            min_median_ms=self.min_median_ms,
            skipped_quiz=self.exclude_bypassing and bool(self.quiz.strip()),
            untimed=self.exclude_bypassing and bool(self.min_median_ms),
            one_side=self.exclude_one_side,
            attention_failures=min(self.attention_checks, 2),
        )


class Condition(models.Model):
    """A model, in a study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="conditions")
    question_set = models.ForeignKey(QuestionSet, models.PROTECT, related_name="conditions")
    source = models.ForeignKey(Source, models.PROTECT, related_name="conditions")
    # The trials that it gives. With no role, it is out of the design but was shown to somebody.
    role = models.CharField(max_length=9, choices=Role, default=Role.TEST, blank=True)
    name = models.CharField(max_length=210)
    # A look has given its verdict, so real judges get no more trials of it.
    settled = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "source", "role"], name="each_model_once")
        ]

    def __str__(self) -> str:
        return self.name


class Look(models.Model):
    """One look at a study's result. The `record` is an `agp_core.stats.looks.Look`."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="looks")
    taken_at = models.DateTimeField(default=timezone.now)
    record = models.JSONField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Look {self.record['number']}"


class Document(models.Model):
    """A file that belongs to a study, and is too large to be read with it at every request."""

    class Name(models.TextChoices):
        EXAMPLE = "example.png"
        PREREGISTRATION = "preregistration.md"

    study = models.ForeignKey(Study, models.CASCADE, related_name="documents", db_index=False)
    name = models.CharField(max_length=32, choices=Name)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_per_name")]

    def __str__(self) -> str:
        return self.name
