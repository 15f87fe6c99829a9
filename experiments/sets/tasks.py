"""The background tasks on question sets. Running one twice is harmless."""

from django.db import transaction
from django_tasks import task

from agp_core.classifiers import DEFAULT_METHOD, make_classifier
from agp_core.errors import InputError
from agp_core.questions.values import MatchingRecipe, Question, Recipe
from experiments.models import QuestionSet, Weights
from experiments.sets.attachments import attach, warn_of
from experiments.sets.store import store_questions

Status = QuestionSet.Status
NOTHING_TO_AUDIT = {"notice": "People drew every picture, so there is nothing to audit."}


@task()
def generate_question(set_id: int, position: int) -> None:
    generating = QuestionSet.objects.filter(pk=set_id, status=Status.GENERATING)
    stored = generating.first()
    if stored is None or stored.questions.filter(position=position).exists():
        return
    try:
        question, seen = _question(stored, position)
    except InputError as error:
        generating.update(status=Status.FAILED, error=str(error))
        return
    with transaction.atomic():
        # The lock makes workers take turns, so that exactly one of them stores the last question.
        stored = generating.select_for_update(no_key=True).first()
        if stored and not stored.questions.filter(position=position).exists():
            store_questions(stored, {position: question})
            for name, alphabets in seen.items():
                warn_of(stored.model_sources().get(name=name), alphabets)
            if stored.questions.count() == stored.size:
                generating.update(status=Status.READY, corpus=None)


def _question(stored: QuestionSet, position: int) -> tuple[Question, dict[str, set[str]]]:
    """Make a question, and find which of its alphabets each model was trained on."""
    from agp_core.questions.build import make_question
    from agp_core.questions.matching import matching_questions
    from agp_core.questions.seen import seen_alphabets
    from experiments.sets.collected.questions import collected_question
    from experiments.sets.corpora import corpus_for_job

    if stored.drawn_in_id:
        models = [source.name for source in stored.model_sources()]
        return collected_question(stored.chosen_drawings[position - 1], models), {}
    corpus = corpus_for_job(stored.corpus_id, stored.origin["corpus"])
    if stored.is_matching:
        return next(matching_questions(corpus, MatchingRecipe(**stored.recipe), [position])), {}
    recipe = Recipe(**stored.recipe).with_models(attach)
    question = make_question(corpus, recipe, position)
    seen = {name: seen_alphabets(each, corpus, [question]) for name, each in recipe.models.items()}
    return question, {name: alphabets for name, alphabets in seen.items() if alphabets}


@task(priority=10)
def audit(set_id: int) -> None:
    """A matching set has nothing to audit. In place of that, the quick classifiers answer it."""
    from experiments.sets.audits import audit_stored
    from experiments.sets.classifying import classify_stored

    waiting = QuestionSet.objects.filter(pk=set_id, status=Status.READY, audit={})
    if (stored := waiting.first()) and stored.is_matching:
        classify_stored(stored)
        waiting.update(audit=NOTHING_TO_AUDIT)
    elif stored:
        audit_stored(stored)


@task(priority=10)
def classify_with(set_id: int, weights_id: int | None) -> None:
    """After the quick classifiers, let stored weights answer a set, or else the shipped ones."""
    from experiments.sets.classifying import classify_stored

    audit.call(set_id)
    ready = QuestionSet.objects.filter(pk=set_id, status=Status.READY)
    if (stored := ready.first()) is None:
        return
    try:
        method, data = (DEFAULT_METHOD, None) if weights_id is None else _weights(weights_id)
        classify_stored(stored, {method: make_classifier(method, weights=data)})
    except InputError as error:
        fail_classifying(set_id, str(error))
    else:
        ready.update(audit=NOTHING_TO_AUDIT)


def _weights(pk: int) -> tuple[str, bytes]:
    if (weights := Weights.objects.filter(pk=pk).first()) is None:
        raise InputError("The weights were deleted meanwhile.")
    return weights.model, bytes(weights.data)


def fail_classifying(set_id: int, cause: str) -> None:
    QuestionSet.objects.filter(pk=set_id).update(audit={"error": cause})
