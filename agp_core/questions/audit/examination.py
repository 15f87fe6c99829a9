"""One question is examined here, for all of its models at once, and only numbers are kept.

Its references and people's pictures are measured once, however many models answered it.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from agp_core.agp.elastic import ElasticPrototype, cost_matrix
from agp_core.drawings import Drawing
from agp_core.drawings.render import render_png
from agp_core.questions.audit.cues import Key, elastic_distances, summarise
from agp_core.questions.audit.pictures import Picture, prepare_together
from agp_core.questions.audit.report import Kind
from agp_core.questions.values import Question

MOST_RIVALS = 100
"""A set's rivals are drawn from this many characters, so that each is prepared only once."""


@dataclass(frozen=True)
class Order:
    """This is all that one question's examination needs, so that any process can do it."""

    question: Question
    kind: Kind = "line drawings"
    rivals: tuple[bytes, ...] = ()
    """These are other characters' references, among which its own is to be recognised."""
    unshown: tuple[Drawing, ...] = ()
    """These are the drawings that the models were given and judges are not shown."""
    look: str = "pen"


@dataclass(frozen=True)
class Side:
    """This is what one source drew for one question. Only line drawings have every field."""

    digests: list[str]
    finishes: list[dict[str, float]]
    summary: dict[Key, float] = field(default_factory=dict)
    apart: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    """Each pair of its drawings is this far apart."""
    from_given: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 0)))
    """These are distances, with shape (drawings, given drawings)."""
    recognised: NDArray[np.bool_] = field(default_factory=lambda: np.empty(0, bool))
    """Each drawing is, or is not, nearer to its reference than to any rival."""


@dataclass(frozen=True)
class Examined:
    """This is one question as a judge would meet it: people against one model."""

    question: Question
    reference_digests: list[str]
    human: Side
    machine: Side

    @property
    def sides(self) -> dict[str, Side]:
        return {"machine": self.machine, "human": self.human}

    @property
    def sources(self) -> set[str]:
        """Whatever could tie this question to another: its images and its corpus drawings."""
        digests = {*self.reference_digests, *self.human.digests, *self.machine.digests}
        return digests | {*self.question.given, *self.question.human_sources}


Measured = tuple[list[str], Side, dict[str, Side]]
"""These are the references' digests, people's side and each model's side."""


def examine(order: Order) -> Measured:
    question = order.question
    reference = [Picture(png, order.kind) for png in question.reference]
    given = reference or [Picture(render_png(drawing, order.look)) for drawing in order.unshown]
    human = _side(question.human, reference, given, order)
    models = {name: _side(pngs, reference, given, order) for name, pngs in question.models.items()}
    return [picture.digest for picture in reference], human, models


def _side(
    pngs: tuple[bytes, ...], reference: list[Picture], given: list[Picture], order: Order
) -> Side:
    side = [Picture(png, order.kind) for png in pngs]
    digests, finishes = [p.digest for p in side], [p.finish for p in side]
    if order.kind != "line drawings":
        return Side(digests, finishes)
    prepare_together([*side, *given])
    pairs = list(combinations(side, 2))
    apart, across = np.split(elastic_distances([*pairs, *product(side, given)]), [len(pairs)])
    across = across.reshape(len(side), len(given))
    recognised = np.empty(0, bool)
    if order.rivals:
        to_rivals = cost_matrix([p.prototype for p in side], list(map(_rival, order.rivals)))
        recognised = across[:, 0] <= to_rivals.clip(0.01).min(axis=1)
    summary = summarise(side, reference, apart, across[:, : len(reference)])
    return Side(digests, finishes, summary, apart, across, recognised)


@lru_cache(maxsize=MOST_RIVALS)
def _rival(png: bytes) -> ElasticPrototype:
    return Picture(png).prototype
