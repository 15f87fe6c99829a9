"""New characters from given ones: part of one, joined to part of another."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy import ndimage

from agp_core.agp.elastic import cost_matrix, prepare
from agp_core.agp.halves import Cut, Half, find_cuts
from agp_core.agp.parts import standard_size
from agp_core.drawings import Drawing
from agp_core.drawings.curves import Curve, centred, ink, resample
from agp_core.drawings.strokes import find_strokes

NOVELTY = 1.8
"""The elastic distance from every given character at which a character counts as new."""
REPLACED = (0.3, 0.75)
"""The least and the most of a character's line that a graft replaces."""
TURNED = 2.0
"""The misfit charged for mirroring a half, and again for moving it to the other side."""
DONORS = 25
"""How many halves are weighed for each cut."""
TRIES = 10
"""How many of a character's best-fitting grafts are inked and checked."""


def recombine(given: list[list[Curve]], count: int, rng: np.random.Generator) -> list[list[Curve]]:
    """`count` characters. Where the given ones allow nothing new, the newest that they allow."""
    given = [[resample(stroke, 1.0) for stroke in standard_size(strokes)] for strokes in given]
    cuts = [find_cuts(strokes, rng) for strokes in given]
    drawn = [_drawn(strokes) for strokes in given]
    known = [prepare(drawing) for drawing in drawn]
    made: list[tuple[float, Drawing]] = []
    for host in np.resize(rng.permutation(len(given)), 2 * count):
        novelty, best = -np.inf, drawn[host]
        for graft in map(_drawn, islice(_grafts(host, cuts, rng), TRIES)):
            if _pieces(graft) > _pieces(drawn[host]):
                continue
            distance = min(cost_matrix([prepare(graft)], known).min(), NOVELTY)
            if distance > novelty:
                novelty, best = distance, graft
            if novelty == NOVELTY:
                break
        made.append((novelty, best))
        known.append(prepare(best))
        if sum(novelty == NOVELTY for novelty, _ in made) == count:
            break
    made.sort(key=lambda pair: -pair[0])
    return [find_strokes(drawing) for _, drawing in made[:count]]


def _grafts(host: int, cuts: list[list[Cut]], rng: np.random.Generator) -> Iterator[list[Curve]]:
    """The host with one half replaced, in a random order that favours halves that fit."""
    options = []
    for cut in cuts[host]:
        share = cut.removed.line / (cut.removed.line + cut.kept.line)
        if REPLACED[0] < share < REPLACED[1]:
            # Each crossing adds errors to the misfit, which would otherwise favour thin waists.
            allowance = CROSS * len(cut.removed.crossings)
            for donor, charge in _donors(cut, host, cuts, rng):
                cost = cut.misfit(donor) + charge - allowance - 2 * rng.gumbel()
                options.append((cost, cut, donor))
    return (cut.grafted(donor) for _, cut, donor in sorted(options, key=lambda option: option[0]))


CROSS = 2.5


def _donors(
    cut: Cut, host: int, cuts: list[list[Cut]], rng: np.random.Generator
) -> Iterator[tuple[Half, float]]:
    """Halves cut along the same axis through as many strokes, with the charge for using each."""
    offers = [
        (other.removed, TURNED * (other.far != cut.far), mirror)
        for index, character in enumerate(cuts)
        for other in character
        if len(other.removed.crossings) == len(cut.removed.crossings)
        and other.upright == cut.upright
        for mirror in (False, True)
        if mirror or index != host or other.far != cut.far
    ]
    for index in rng.permutation(len(offers))[:DONORS]:
        half, charge, mirror = offers[index]
        yield (half.mirrored(), charge + TURNED) if mirror else (half, charge)


def _drawn(strokes: list[Curve]) -> Drawing:
    return ink(centred(standard_size(strokes)), width=4)


def _pieces(drawing: Drawing) -> int:
    return ndimage.label(drawing, np.ones((3, 3)))[1]
