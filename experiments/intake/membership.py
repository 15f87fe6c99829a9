"""A model joins or leaves a set in one step, and the set's drafts and audit follow."""

from collections.abc import Sequence

from django.db import transaction

from agp_core.errors import InputError
from agp_core.questions import values
from agp_core.questions.origins import has_null_control, without_model
from experiments.database import giving_way
from experiments.intake.status import Status, Stopped, carry_on
from experiments.models import Intake, Picture, Question, QuestionSet, Source, Study
from experiments.sets.generation import audit_again
from experiments.sets.store import batches, hidden_set, picture_rows
from experiments.studies.conditions import choose_conditions


def locked(pk: int | None) -> QuestionSet:
    """Within a transaction, take the set's turn: its models change one at a time."""
    stored = QuestionSet.objects.select_for_update(no_key=True).filter(pk=pk or 0).first()
    if stored is None:
        raise InputError("The set has been deleted.")
    if stored.status != QuestionSet.Status.READY:
        raise InputError(f"The set “{stored}” is not complete: its status is {stored.status}.")
    return stored


def new_source(name: str, origin: dict) -> Source:
    """Within a transaction, make a source that nobody sees until it joins a set."""
    return hidden_set(QuestionSet.Status.ASIDE).sources.create(name=name, origin=origin)


def store_model(intake: Intake, grown: values.QuestionSet) -> None:
    """Store the intake's model, which `grown` has besides the set's own, and let it join."""
    with transaction.atomic():
        rows = list(locked(intake.question_set_id).questions.order_by("position"))
        source = new_source(intake.name, grown.models[intake.name])
        carry_on(intake, source=source)
    pairs = list(zip(rows, grown.questions, strict=True))
    for batch in batches((pair, sum(map(len, pair[1].models[intake.name]))) for pair in pairs):
        with giving_way():
            store_answers(intake, batch)
    with transaction.atomic():
        join(intake)
        if has_null_control({source.name: source.origin}):
            for row, question in pairs:
                row.given = question.given
            Question.objects.bulk_update(rows, ["given"], batch_size=200)


def store_answers(intake: Intake, pairs: Sequence[tuple[Question, values.Question]]) -> None:
    """Within a transaction, store some questions' pictures under the intake's own source."""
    _claim(intake)
    pictures = (each for row, made in pairs for each in picture_rows(row, intake.source, made))
    Picture.objects.bulk_create(pictures, batch_size=200)


def join(intake: Intake) -> None:
    """Within a transaction, make the intake's finished source one of its set's models."""
    stored, source = _claim(intake)
    models = stored.model_origins()
    values.check_new_model(models, source.name)
    if has_null_control(models) and has_null_control({source.name: source.origin}):
        raise InputError("The set already has a null control.")
    source.question_set = stored
    source.save(update_fields=["question_set"])
    carry_on(intake, status=Status.DONE, source=None)
    _settle(stored, _studies(stored))


def _claim(intake: Intake) -> tuple[QuestionSet, Source]:
    """A second attempt has a source of its own, and the first one stops when it sees that."""
    stored = locked(intake.question_set_id)
    carry_on(intake)
    if intake.source is None or not Intake.objects.filter(pk=intake.pk, source=intake.source):
        raise Stopped
    return stored, intake.source


@transaction.atomic
def remove_model(stored: QuestionSet, name: str) -> None:
    """Take a model out of the set and of its drafts. A purge then deletes its pictures."""
    stored = locked(stored.pk)
    studies, models = _studies(stored), stored.model_origins()
    if name not in models:
        raise InputError(f"The set has no model called “{name}”. It has: {', '.join(models)}.")
    if len(models) == 1:
        raise InputError(f"“{name}” is the set's only model. Delete the set instead.")
    source = stored.model_sources().get(name=name)
    if source.conditions.exclude(study__opened_at=None).exists():
        raise InputError(f"A study that has opened uses “{name}”, so it must stay.")
    if has_null_control({name: source.origin}):
        rows = list(stored.questions.all())
        for row in rows:
            row.given = row.given[: len(row.given) - len(row.human_sources)]
        Question.objects.bulk_update(rows, ["given"], batch_size=200)
    source.question_set = hidden_set(QuestionSet.Status.ASIDE)
    source.save(update_fields=["question_set"])
    _settle(stored, studies)


def _studies(stored: QuestionSet) -> list[Study]:
    """Lock the set's drafts, so that none of them opens halfway."""
    drafts = Study.objects.filter(pk__in=stored.conditions.values("study"), opened_at=None)
    return list(drafts.select_for_update(no_key=True).order_by("pk"))


def _settle(stored: QuestionSet, drafts: list[Study]) -> None:
    origin = without_model(stored.origin)
    stored.origin = values.QuestionSet((), origin, stored.model_origins()).origin
    stored.save(update_fields=["origin"])
    audit_again(stored)
    for study in drafts:
        choose_conditions(study, list(study.sets))
