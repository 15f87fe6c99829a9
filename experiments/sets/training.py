"""Weights are trained in the background or uploaded, and kept in the database."""

import time
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django_tasks import task

from agp_core.errors import InputError
from agp_core.files.reading import digest_of
from agp_core.names import Progress
from experiments.models import Corpus, Intake, QuestionSet, Weights
from experiments.sets.generation import enqueue_missing
from experiments.sets.naming import check_name

Status = Weights.Status
REPORT_EVERY_SECONDS = 2


def store_weights(data: bytes, label: str, name: str, owner: User | None = None) -> Weights:
    """Store a file that `turing train` wrote, which messages call `label`."""
    from agp_core.files.weights import read_weights
    from agp_core.training import check_fit

    name, weights = check_name(Weights, name), read_weights(data, name=label)
    check_fit(weights, label)
    return Weights.objects.create(
        name=name, owner=owner, model=weights.model, **_columns(weights.record, data)
    )


def _columns(record: dict[str, Any], data: bytes) -> dict[str, Any]:
    shown = {key: value for key, value in record.items() if key != "fingerprints"}
    return {"record": shown, "digest": digest_of(data), "data": data}


@transaction.atomic
def start_training(
    name: str,
    model: str,
    corpus: Corpus | str,
    *,
    seed: int,
    options: dict[str, Any],
    owner: User | None = None,
) -> Weights:
    """Queue training on a stored corpus, or on a built-in one by name.

    It takes the place of the owner's failed attempt of the same name.
    """
    Weights.objects.filter(name=name.strip(), owner=owner, status=Status.FAILED).delete()
    stored = Weights.objects.create(
        name=check_name(Weights, name),
        owner=owner,
        model=model,
        status=Status.TRAINING,
        record={"corpus": str(corpus), "seed": seed, "options": options},
        corpus=corpus if isinstance(corpus, Corpus) else None,
    )
    train_weights.enqueue(stored.pk)
    return stored


def keep_up() -> None:
    """Start again whatever training lost its worker. The seed makes it the same training."""
    for pk in Weights.objects.filter(status=Status.TRAINING).values_list("pk", flat=True):
        with transaction.atomic():
            if _training(pk).select_for_update(no_key=True).exists() and (
                error := enqueue_missing(train_weights, pk, [(pk,)])
            ):
                _fail(pk, error)


@task(priority=-10)
def train_weights(weights_id: int) -> None:
    from agp_core.files.weights import pack_weights
    from agp_core.training import check_options, train
    from experiments.sets.corpora import corpus_for_job

    if (stored := _training(weights_id).first()) is None:
        return
    seed, options = stored.record["seed"], stored.record["options"]
    try:
        check_options(stored.model, options)  # Opening the corpus may mean a download.
        corpus = corpus_for_job(stored.corpus_id, stored.record["corpus"], "training")
        progress = _reporting(weights_id)
        weights = train(stored.model, corpus, seed=seed, options=options, progress=progress)
    except InputError as error:
        _fail(weights_id, str(error))
    else:
        columns = _columns(weights.record, pack_weights(weights))
        _training(weights_id).update(status=Status.READY, corpus=None, **columns)


def _training(pk: int) -> QuerySet[Weights]:
    return Weights.objects.filter(pk=pk, status=Status.TRAINING)


def _fail(pk: int, error: str) -> None:
    _training(pk).update(status=Status.FAILED, corpus=None, error=error)


def _reporting(pk: int) -> Progress:
    """Make a progress callback that the page shows, and that stops once the row is deleted."""
    due = 0.0

    def report(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            if not _training(pk).update(done=done, steps=total):
                raise InputError("The training was stopped.")
            due = time.monotonic() + REPORT_EVERY_SECONDS

    return report


def sets_waiting_for(weights: Weights) -> QuerySet[QuestionSet]:
    """Find the sets that have questions still to make, and no other copy of these weights."""
    if Weights.objects.filter(digest=weights.digest).exclude(pk=weights.pk).exists():
        return QuestionSet.objects.none()
    digest, ready = weights.digest, QuestionSet.Status.READY
    own = QuestionSet.objects.exclude(status=ready).filter(
        sources__origin__settings__weights=digest
    )
    coming = Intake.objects.filter(status__in=Intake.UNFINISHED, options__settings__weights=digest)
    return QuestionSet.objects.filter(Q(pk__in=own) | Q(pk__in=coming.values("question_set")))
