"""Whether the drawings do what the task asks: new examples stay legible, new characters are new."""

from itertools import combinations, product
from posixpath import dirname

import numpy as np

from agp_core.questions.audit.cues import elastic_distances
from agp_core.questions.audit.pictures import Examined, Picture

SIDES = ("machine", "human")
WAYS = 20
OMNIGLOT_SAME_CHARACTER = 1.6
"""The median elastic distance between two people's drawings of a character, in the pen look,
over Omniglot's background alphabets."""
FEWEST_PAIRS = 100


def recognition(questions: list[Examined]) -> dict[str, float] | None:
    """How often a drawing is nearer to its own reference than to those of other questions."""
    shown = [question for question in questions if question.reference]
    characters = {_character(question): question.reference[0] for question in shown}
    ways = min(WAYS, len(characters))
    if ways < 2:
        return None
    rng = np.random.default_rng(0)
    hits: dict[str, list[bool]] = {side: [] for side in SIDES}
    for question in shown:
        others = [other for name, other in characters.items() if name != _character(question)]
        rivals = [others[index] for index in rng.permutation(len(others))[: ways - 1]]
        for side, pictures in question.sides.items():
            costs = elastic_distances(list(product(pictures, [question.reference[0], *rivals])))
            hits[side].extend(costs.reshape(-1, ways).argmin(axis=1) == 0)
    return {"ways": ways} | {side: float(np.mean(hits[side])) for side in SIDES}


def variety(questions: list[Examined]) -> dict[str, float] | None:
    """The mean elastic distance between two drawings on the same side."""
    pairs = {s: [pair for q in questions for pair in combinations(q.sides[s], 2)] for s in SIDES}
    if not pairs["human"]:
        return None
    return {side: float(elastic_distances(pairs[side]).mean()) for side in SIDES}


def same_character_distance(exemplars: list[Examined]) -> float:
    """The median between people's drawings of one character: the set's own, if it has enough."""
    pairs = [pair for q in exemplars for pair in combinations(q.reference[:1] + q.human, 2)]
    if len(pairs) < FEWEST_PAIRS:
        return OMNIGLOT_SAME_CHARACTER
    return float(np.median(elastic_distances(pairs)))


def copies(
    questions: list[Examined], given: list[list[Picture]], limit: float
) -> dict[str, float] | None:
    """The share of each side's drawings that are within `limit` of a given drawing."""
    nearest = {
        side: [
            elastic_distances(list(product([picture], originals))).min()
            for question, originals in zip(questions, given, strict=True)
            for picture in question.sides[side]
            if originals
        ]
        for side in SIDES
    }
    if not nearest["human"]:
        return None
    return {side: float(np.mean(np.less(nearest[side], limit))) for side in SIDES}


def _character(question: Examined) -> str:
    given = question.question.given
    return (given and dirname(given[0])) or question.reference[0].digest
