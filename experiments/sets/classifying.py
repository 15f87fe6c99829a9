"""Classifiers answer a stored matching set. Only workers and commands may load this."""

from collections.abc import Mapping

from django.db import transaction

from agp_core.classifiers.base import OneShotClassifier
from agp_core.errors import InputError
from agp_core.names import Progress
from agp_core.questions.classifying import quick_classifiers, with_choices, with_digests
from agp_core.questions.origins import (
    CHOICES,
    CHOSEN_SEEN,
    CHOSEN_WITH,
    recorded_choices,
    recorded_digests,
    recorded_seen,
)
from experiments.models import QuestionSet
from experiments.sets.matching import accuracies
from experiments.sets.store import load_set


def classify_stored(
    stored: QuestionSet,
    classifiers: Mapping[str, OneShotClassifier] | None = None,
    *,
    progress: Progress | None = None,
) -> None:
    """Store these classifiers' choices or, by default, those of the quick ones that are missing."""
    if not stored.is_matching:
        raise InputError(f"The set “{stored}” has no matching questions for a classifier.")
    if classifiers is None:
        done = accuracies(stored)
        classifiers = {name: each for name, each in quick_classifiers().items() if name not in done}
    made = with_choices(load_set(stored), classifiers, progress=progress).origin
    with transaction.atomic():  # Another classifier may have finished meanwhile.
        row = QuestionSet.objects.filter(pk=stored.pk)
        for locked in row.select_for_update(no_key=True):
            merged = {
                key: recorded(locked.origin) | {name: made[key][name] for name in classifiers}
                for key, recorded in ((CHOICES, recorded_choices), (CHOSEN_SEEN, recorded_seen))
            }
            digests = {CHOSEN_WITH: recorded_digests(locked.origin)}
            stored.origin = with_digests(made | merged | digests, classifiers)
            row.update(origin=stored.origin)
