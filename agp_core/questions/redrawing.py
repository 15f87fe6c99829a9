"""Every source of a set is redrawn alike, so that size, place and line give none of them away."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from agp_core.errors import InputError, unknown
from agp_core.files.chunks import is_film
from agp_core.files.images import open_image
from agp_core.names import LOOKS, Progress
from agp_core.questions.finishing import not_lines, redrawn, spread, why_not_redrawn
from agp_core.questions.origins import NOTES, PIXELS, coarsest
from agp_core.questions.parallel import make_all
from agp_core.questions.values import Drawn, Question, QuestionSet, refuse_matching

COARSER = 0.7
"""Rendering has enlarged the drawings, so it takes this much coarser a grid to lose as much."""


def redraw_set(
    question_set: QuestionSet,
    look: str = "pen",
    *,
    workers: int | None = None,
    progress: Progress | None = None,
) -> QuestionSet:
    """Return the set with all of its pictures passed through the renderer.

    If a model was uploaded with few pixels, all sources lose the detail that it lacks.
    """
    check_redrawing(question_set.questions, look)
    least = coarsest(own.get(PIXELS) for own in question_set.models.values())
    work = partial(redraw_question, look=look, pixels=least and round(COARSER * least))
    total = len(question_set.questions)
    questions = make_all(work, question_set.questions, total, workers=workers, progress=progress)
    return QuestionSet(questions, *redrawn_origins(question_set.origin, question_set.models, look))


def check_redrawing(questions: Iterable[Question], look: str) -> None:
    """Refuse an unknown look, or a source whose pictures are not line drawings."""
    if problems := unknown("look", look, LOOKS):
        raise InputError(*problems)
    sample = spread(list(questions))
    if any(is_film(png) for question in sample for png in question.pictures):
        raise InputError("Films are played as they are, and cannot be redrawn.")
    refuse_matching(question.task for question in sample)
    sides = [{"People": question.human} | question.models for question in sample]
    for source in sides[0] if sides else ():
        named = zip((question.name for question in sample), sides, strict=True)
        if cause := why_not_redrawn([(name, open_image(s[source][0], name)) for name, s in named]):
            raise not_lines(source, cause)


def redrawn_origins(
    origin: dict[str, Any], models: dict[str, dict[str, Any]], look: str
) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """Return the set's origin and its models' once it is redrawn, when none is coarser."""
    pixels = coarsest(own.get(PIXELS) for own in models.values())
    detail = {"detail": pixels} if pixels else {}
    level = {
        name: {key: value for key, value in own.items() if key not in (PIXELS, NOTES)}
        for name, own in models.items()
    }
    return origin | {"look": look, "redrawn": True} | detail, level


def redraw_question(question: Question, *, look: str, pixels: int | None) -> Question:
    """Redraw every picture, as if from one of only `pixels` a side where that is given."""

    def again(source: str, pictures: tuple[bytes, ...]) -> list[Drawn]:
        names = (f"{question.name}, {source}, picture {n + 1}" for n in range(len(pictures)))
        return [
            redrawn(
                open_image(png, name), name, look, strokes=question.strokes.get(png), pixels=pixels
            )
            for png, name in zip(pictures, names, strict=True)
        ]

    models = {name: again(name, pictures) for name, pictures in question.models.items()}
    people = again("people", question.human)
    return question.with_pictures(again("reference", question.reference), people, models)
