"""What a generator gets for a stored question: drawings from its corpus, or else its references."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from agp_core.drawings import Drawing
from agp_core.drawings.corpus import Corpus
from agp_core.drawings.ink import read_drawing
from agp_core.drawings.strokes import chamfer
from agp_core.errors import InputError
from agp_core.questions.origins import has_null_control
from agp_core.questions.values import Question, QuestionSet, refuse_matching, without_stand_ins

SAME_DRAWING = 0.11
"""A drawing and its rendering are nearer than this, as a share of their size."""
BLOT = 0.08
"""Ink that is this deep for its size renders as another shape, as a disc does as a dot."""


def prompts_of(question_set: QuestionSet) -> tuple[Question, ...]:
    """Return the questions with only those keys in `given` that any generator may see."""
    refuse_matching(question.task for question in question_set.questions)
    if has_null_control(question_set.models):
        return tuple(map(without_stand_ins, question_set.questions))
    return question_set.questions


def is_hidden(question: Question) -> bool:
    """Say whether the question has given drawings that are not among its pictures."""
    return bool(question.given) and not question.reference


def check_given(questions: Iterable[Question], corpus: Corpus | None, name: object) -> None:
    """Refuse a corpus that the questions were not made from, or the lack of one that they need.

    `name` is the corpus that the set records, if any.
    """
    for question in questions:
        if corpus is not None:
            _check_made_from(question, corpus)
        elif name and is_hidden(question):
            raise InputError(
                f"{question.name} shows no references, so its given drawings must come from the "
                f"corpus “{name}”, which is not at hand. Upload or name that corpus."
            )


def given_drawings(question: Question, corpus: Corpus | None) -> list[Drawing]:
    """Return the drawings as the corpus has them, or without one the ink of the references."""
    if corpus is not None and question.given:
        return [corpus.drawing(key) for key in question.given]
    return [read_drawing(png, f"{question.name}, a reference") for png in question.reference]


def _check_made_from(question: Question, corpus: Corpus) -> None:
    changed = f"The corpus “{corpus.name}” has changed since the set was made, or is another one:"
    for key in question.given:
        if not _holds(corpus, key):
            raise InputError(f"{changed} it lacks {key}, which {question.name} was given.")
    shown = [
        *zip(question.given, question.reference, strict=False),
        *zip(question.human_sources, question.human, strict=False),
    ]
    for key, png in shown:
        if _holds(corpus, key) and _gap(corpus.drawing(key), png) > SAME_DRAWING:
            raise InputError(f"{changed} its {key} is not what {question.name} shows.")


def _holds(corpus: Corpus, key: str) -> bool:
    with suppress(KeyError, ValueError):
        alphabet, character, _ = key.split("/")
        return key in corpus.alphabets[alphabet][character]
    return False


def _gap(drawing: Drawing, png: bytes) -> float:
    """Compare shapes, not bytes, which holds for any version of the renderer and needs none."""
    if ndimage.distance_transform_cdt(drawing).max() > BLOT * np.ptp(np.argwhere(drawing), 0).max():
        return 0.0
    first, second = _outline(drawing), _outline(read_drawing(png, "A picture of the set"))
    return max(chamfer(first[::4], second), chamfer(second[::4], first))


def _outline(drawing: Drawing) -> NDArray[np.float64]:
    points = np.argwhere(drawing).astype(float)
    low, high = points.min(axis=0), points.max(axis=0)
    return (points - (low + high) / 2) / ((high - low).max() + 1)
