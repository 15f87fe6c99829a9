"""A further model is checked at once, and then made by workers: from answers or by a generator."""

from collections import Counter
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from agp_core.errors import InputError
from agp_core.questions import values
from agp_core.questions.origins import NULL_CONTROL, has_null_control
from experiments.intake import files
from experiments.intake.membership import (
    join,
    locked,
    new_source,
    store_answers,
    store_model,
)
from experiments.intake.status import Status, carry_on, held, reporting
from experiments.models import Intake, QuestionSet
from experiments.sets.attachments import attach, pin, warn_of
from experiments.sets.store import load_questions, load_sample, load_set

Kind = Intake.Kind


def add_now(stored: QuestionSet, name: str, grown: values.QuestionSet) -> None:
    """Store a model that this process has made."""
    with held(kind=Kind.ANSWERS, name=name, question_set=stored) as intake:
        store_model(intake, grown)


def check_model_name(stored: QuestionSet, name: str) -> str:
    """Return the name as it is stored, if no model has it and none is about to."""
    values.refuse_matching(stored.questions.values_list("task", flat=True)[:1])
    coming = stored.intakes.filter(kind__in=Intake.MODEL_KINDS, status=Status.RUNNING)
    name = values.check_new_model(stored.model_origins(), name)
    if name.casefold() in map(str.casefold, coming.values_list("name", flat=True)):
        raise InputError(f"A model called “{name}” is being added already.")
    return name


def receive_answers(stored: QuestionSet, name: str, upload: files.Upload, user: User) -> Intake:
    """Refuse answers that are missing or broken, and otherwise leave them for a worker."""
    from agp_core.questions.answers import find_answers
    from agp_core.questions.finishing import look_of

    name, sample = check_model_name(stored, name), load_sample(stored)
    look = look_of(stored.origin, sample.questions[0].human[0])
    with files.listing([upload]) as [streams]:
        find_answers(streams, _counts(stored), look, upload.name)
    with held(kind=Kind.ANSWERS, name=name, owner=user, question_set=stored) as intake:
        files.keep(intake, [upload])
        _release(intake)
    return intake


def receive_generator(stored: QuestionSet, name: str, model: values.Model, user: User) -> Intake:
    """Refuse a generator that cannot answer a sample of the set, or leave it for the workers."""
    from agp_core.questions.adding import check_generator
    from experiments.sets.origins import usable_corpus

    name, sample, model = check_model_name(stored, name), load_sample(stored), pin(model, user)
    corpus = usable_corpus(stored, sample, serving=True)
    origin = check_generator(sample, model, corpus)
    options = model.origin | {"from_corpus": corpus is not None}
    fields = {"name": name, "owner": user, "question_set": stored, "options": options}
    with held(kind=Kind.GENERATOR, **fields) as intake:
        _release(intake, origin)
    return intake


@transaction.atomic
def _release(intake: Intake, origin: dict[str, Any] | None = None) -> None:
    stored = locked(intake.question_set_id)
    check_model_name(stored, intake.name)
    source = None if origin is None else new_source(intake.name, origin)
    carry_on(intake, status=Status.RUNNING, size=stored.size, source=source)


def _counts(stored: QuestionSet) -> dict[str, int]:
    people = stored.sources.get(is_human=True).pictures.order_by("question__position")
    return Counter(people.values_list("question__name", flat=True))


def goes_by_question(intake: Intake) -> bool:
    """Generators are slow. A null control is not, and is dealt for the whole set at once."""
    return intake.kind == Kind.GENERATOR and intake.options["generator"] != NULL_CONTROL


def add_whole(intake: Intake) -> None:
    """Make and store uploaded answers, or a null control."""
    from agp_core.questions.adding import add_generator
    from agp_core.questions.answers import add_answers
    from experiments.sets.origins import corpus_for_pen, usable_corpus

    with transaction.atomic():
        stored = locked(intake.question_set_id)
    loaded, progress = load_set(stored), reporting(intake)
    if intake.kind == Kind.GENERATOR:
        corpus, generator = usable_corpus(stored, loaded), intake.options["generator"]
        options = {"settings": intake.options["settings"], "workers": 1, "progress": progress}
        grown = add_generator(loaded, intake.name, generator, corpus=corpus, **options)
    else:
        corpus = corpus_for_pen(stored)
        with files.kept(intake) as [(label, file)]:
            grown = add_answers(
                loaded, intake.name, file, label=label, corpus=corpus, progress=progress
            )
    store_model(intake, grown)


def answer_question(intake: Intake, position: int) -> None:
    """Let the intake's generator answer one question. With the last, the model joins the set."""
    with transaction.atomic():  # `given` changes together with the models.
        stored = locked(intake.question_set_id)
        row, models = stored.questions.get(position=position), stored.model_origins()
    answered = row.pictures.filter(source=intake.source_id or 0)
    [question] = load_questions([row], [stored.sources.get(is_human=True)])
    if has_null_control(models):
        question = values.without_stand_ins(question)
    made, seen = (
        (None, set()) if answered.exists() else _generated(intake, stored, question, position)
    )
    with transaction.atomic():
        locked(stored.pk)
        if made and not answered.exists():
            store_answers(intake, [(row, made)])
            if seen and intake.source:
                warn_of(intake.source, seen)
        carry_on(intake, done=len(answered_positions(intake)))
    if intake.done == stored.size:
        with transaction.atomic():
            join(intake)


def answered_positions(intake: Intake) -> set[int]:
    if intake.source is None:
        return set()
    return set(intake.source.pictures.filter(index=0).values_list("question__position", flat=True))


def _generated(
    intake: Intake, stored: QuestionSet, question: values.Question, position: int
) -> tuple[values.Question, set[str]]:
    """Answer a question, and find which of its alphabets the generator was trained on."""
    from agp_core.questions.adding import Order, fill, seed_of
    from agp_core.questions.finishing import look_of
    from agp_core.questions.given import check_given, given_drawings
    from agp_core.questions.seen import seen_alphabets
    from experiments.sets.origins import recorded_corpus

    options, corpus = intake.options, None
    if options["from_corpus"] and question.given:
        corpus = recorded_corpus(stored, list(question.given))
        if corpus is None:
            raise InputError(f"The corpus “{stored.origin.get('corpus')}” has gone meanwhile.")
    check_given([question], corpus, stored.origin.get("corpus"))
    order = Order(
        question=question,
        name=intake.name,
        model=attach(values.Model(options["generator"], options["settings"])),
        given=given_drawings(question, corpus),
        look=look_of(stored.origin, question.human[0]),
        seed=seed_of(stored.origin),
        position=position,
    )
    return fill(order), seen_alphabets(order.model, corpus, [question])
