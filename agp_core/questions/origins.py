"""An origin is what `set.json` records of a whole set, or of one of its models.

Here are its keys and its readers. An uploaded set.json may hold anything, so none trusts a type.
"""

from collections.abc import Iterable
from typing import Any

from agp_core.errors import InputError

MACHINE = "machine"
"""A set's only model has this name unless it is given another."""
CHOICES = "classifier_choices"
"""A matching set's origin has, under this key, each classifier's choice in each question."""
CHOSEN_WITH = "classifier_weights"
"""It has the digest of any file that a classifier was given under this one."""
CHOSEN_SEEN = "classifier_saw_drawings"
"""It says whether each classifier was trained on drawings in the questions under this one."""
CLASSIFIED = "classified_pictures"
"""It has the digest of the pictures on which they chose under this one."""
NULL_CONTROL = "human"
"""This generator's side is drawn by further people."""
NOTES = "import_notes"
"""An origin lists what was done with an upload, in sentences, under this key."""
SEEN, WARNING = "seen_alphabets", "warning"
"""Where a model was trained on its questions' alphabets, its origin lists them and says so."""
PIXELS = "pixels"
"""A model's origin has the size of its uploaded pictures under this key."""
COARSE = 64
"""A picture with fewer pixels a side has lost detail that no restoring brings back."""
MODEL_FIELDS = ("generator", "settings")
"""These fields of an origin describe a model, and not the whole set."""


def recorded_choices(origin: dict[str, Any]) -> dict[str, dict[str, int]]:
    """Give the classifiers' choices by question name."""
    recorded = origin.get(CHOICES)
    return {
        name: choices
        for name, choices in (recorded.items() if isinstance(recorded, dict) else ())
        if isinstance(choices, dict) and all(type(each) is int for each in choices.values())
    }


def recorded_digests(origin: dict[str, Any]) -> dict[str, Any]:
    """Give the digest of each classifier's own weights or library."""
    recorded = origin.get(CHOSEN_WITH)
    return recorded if isinstance(recorded, dict) else {}


def recorded_seen(origin: dict[str, Any]) -> dict[str, Any]:
    """Say whether each classifier was trained on drawings that the questions show."""
    recorded = origin.get(CHOSEN_SEEN)
    return recorded if isinstance(recorded, dict) else {}


def classifier_warnings(origin: dict[str, Any]) -> list[str]:
    return [
        f"{name}: Its weights were trained on drawings that these questions show, so its score is "
        "no test of one-shot learning. For that, deal questions from other alphabets."
        for name, seen in recorded_seen(origin).items()
        if seen
    ]


def has_null_control(models: dict[str, dict[str, Any]]) -> bool:
    """Say whether each question's `given` ends with the drawings on a null control's side."""
    return any(origin.get("generator") == NULL_CONTROL for origin in models.values())


def coarsest(edges: Iterable[object]) -> int | None:
    """Return the least of some sources' sizes, if it is small enough to have cost detail."""
    return min(
        (edge for edge in edges if isinstance(edge, int) and 8 <= edge < COARSE), default=None
    )


def warnings_of(models: dict[str, dict[str, Any]]) -> list[str]:
    """Give each model's warning, with its name."""
    return [
        f"{origin.get('generator', name) if name == MACHINE else name}: {origin[WARNING]}"
        for name, origin in models.items()
        if isinstance(origin.get(WARNING), str)
    ]


def without_model(origin: dict[str, Any]) -> dict[str, Any]:
    """Leave the generator and its settings out of an origin."""
    return {key: value for key, value in origin.items() if key not in MODEL_FIELDS}


def reconciled(
    origin: dict[str, Any], models: dict[str, dict[str, Any]]
) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """Make a set's origin and its models' agree: only an only model is described in both."""
    stated = {key: origin[key] for key in MODEL_FIELDS if key in origin}
    if len(models) != 1:
        # A set that has gained a second model is no longer described by its first.
        of_one_model = any(stated.items() <= own.items() for own in models.values())
        return without_model(origin) if of_one_model else origin, models
    [(name, own)] = models.items()
    for key, value in stated.items():
        if own.get(key, value) != value:
            raise InputError(f"The set and its only model, {name}, disagree about the {key}.")
    return origin | {key: own[key] for key in MODEL_FIELDS if key in own}, {name: own | stated}
