"""A search is a chain of short tasks, each of which stores a few more rounds.

So other jobs get their turn, and a lost worker costs only one step.
"""

import time
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django_tasks import task

from agp_core.errors import InputError
from agp_core.questions.tuning.ranges import Range
from agp_core.questions.tuning.report import Round
from agp_core.questions.values import Recipe
from experiments.models import Corpus, Search
from experiments.sets.attachments import attach, pin
from experiments.sets.generation import enqueue_missing, forget_failures

STEP_SECONDS = 10
STOPPED = "You stopped this search."


def start(
    corpus: Corpus | str, recipe: Recipe, ranges: list[Range], budget: int, owner: User
) -> Search:
    """Queue a search in a stored corpus, or in a built-in one by name."""
    search = Search.objects.create(
        owner=owner,
        corpus=corpus if isinstance(corpus, Corpus) else None,
        corpus_name=str(corpus),
        recipe=asdict(recipe.with_models(lambda model: pin(model, owner))),
        ranges=list(map(asdict, ranges)),
        budget=budget,
    )
    _continue(search.pk)
    return search


def stop(search: Search) -> None:
    """A step that is running notices this when it ends."""
    _running().filter(pk=search.pk).update(error=STOPPED)


def resume(search: Search) -> None:
    forget_failures(step, search.pk)
    Search.objects.filter(pk=search.pk).update(error="")
    _continue(search.pk)


def keep_up() -> None:
    """Queue the next step of each search that has lost its worker."""
    for pk in _running().values_list("pk", flat=True):
        _continue(pk)


def _running() -> QuerySet[Search]:
    return Search.objects.filter(result={}, error="")


@transaction.atomic
def _continue(pk: int) -> None:
    row = _running().filter(pk=pk)
    for search in row.select_for_update(no_key=True):
        if error := enqueue_missing(step, pk, [(pk, len(search.rounds))]):
            row.update(error=error)


@task
def step(pk: int, played: int) -> None:
    """Carry on a search that has played this many rounds."""
    row = _running().filter(pk=pk)
    if (search := row.first()) and len(search.rounds) == played:
        try:
            row.update(**_advance(search))
        except InputError as error:
            row.update(error=str(error))
        _continue(pk)


def _advance(search: Search) -> dict[str, Any]:
    """Give the fields that change: a few more rounds or, after the last, the result."""
    from agp_core.questions.tuning.run import Tuner
    from experiments.sets.corpora import BUILT_IN, corpus_for_job
    from experiments.tuning.plot import plot

    if not search.corpus_id and search.corpus_name not in BUILT_IN:
        raise InputError("The corpus was deleted before the search had ended.")
    tuner = Tuner(
        corpus_for_job(search.corpus_id, search.corpus_name, "training"),
        Recipe(**search.recipe).with_models(attach),
        [Range(**each) for each in search.ranges],
        budget=search.budget,
    )
    played = [Round(**each) for each in search.rounds]
    if len(played) == tuner.budget:
        tuning = tuner.conclude(played)
        return {"result": tuning.as_dict(), "plot": plot(tuning, "svg")}
    until = time.monotonic() + STEP_SECONDS
    for each in tuner.rounds(tuple(played)):
        played.append(each)
        if time.monotonic() > until:
            break
    return {"rounds": list(map(asdict, played))}
