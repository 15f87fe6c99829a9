"""Question sets into the database and out again."""

from collections.abc import Iterable, Mapping

from django.contrib.auth.models import User
from django.db import transaction

from agp_core.errors import InputError
from agp_core.questions import values
from experiments.judging.repeats import fingerprints
from experiments.models import Picture, Question, QuestionSet, Study
from experiments.sets.naming import check_name
from experiments.sets.pictures import pictures_of


def find_set(name: str) -> QuestionSet:
    stored = QuestionSet.objects.filter(name=name).first()
    if stored is None:
        known = ", ".join(QuestionSet.objects.values_list("name", flat=True)) or "none"
        raise InputError(f"There is no question set called “{name}”. Sets: {known}.")
    return stored


@transaction.atomic
def store_set(
    made: values.QuestionSet, name: str, owner: User | None = None, *, drawn_in: Study | None = None
) -> QuestionSet:
    stored = QuestionSet.objects.create(
        name=check_name(QuestionSet, name),
        owner=owner,
        drawn_in=drawn_in,
        origin=made.origin,
        size=len(made.questions),
    )
    store_questions(stored, dict(enumerate(made.questions, start=1)))
    return stored


def store_questions(stored: QuestionSet, by_position: Mapping[int, values.Question]) -> None:
    rows = Question.objects.bulk_create(
        _row(stored, position, question) for position, question in by_position.items()
    )
    pictures = (
        Picture(question=row, role=role, index=index, png=png)
        for row, question in zip(rows, by_position.values(), strict=True)
        for role in Picture.Role.values
        for index, png in enumerate(getattr(question, role))
    )
    Picture.objects.bulk_create(pictures, batch_size=200)


def _row(stored: QuestionSet, position: int, question: values.Question) -> Question:
    return Question(
        question_set=stored,
        position=position,
        name=question.name,
        task=question.task,
        given=question.given,
        human_sources=question.human_sources,
        references=len(question.reference),
        set_size=len(question.human),
        picture_bytes=sum(map(len, question.reference + question.human + question.machine)),
        human_prints=fingerprints(question.human),
        machine_prints=fingerprints(question.machine),
        reference_prints=fingerprints(question.reference),
    )


def load_set(stored: QuestionSet) -> values.QuestionSet:
    if stored.status != QuestionSet.Status.READY:
        raise InputError(f"The set “{stored}” is not complete: its status is {stored.status}.")
    return values.QuestionSet(load_questions(stored.questions.order_by("position")), stored.origin)


def load_questions(rows: Iterable[Question]) -> tuple[values.Question, ...]:
    rows = list(rows)
    pictures = pictures_of([row.pk for row in rows])
    return tuple(
        values.Question(
            name=row.name,
            task=row.task,
            reference=tuple(pictures[row.pk, "reference"]),
            human=tuple(pictures[row.pk, "human"]),
            machine=tuple(pictures[row.pk, "machine"]),
            given=tuple(row.given),
            human_sources=tuple(row.human_sources),
        )
        for row in rows
    )
