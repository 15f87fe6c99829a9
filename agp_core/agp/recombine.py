"""New characters from given ones: part of one, joined to part of another."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from skimage.measure import euler_number, label

from agp_core.agp.elastic import ElasticPrototype, cost_matrix, prepare
from agp_core.agp.halves import Cut, Half, find_cuts
from agp_core.agp.parts import Parts, standard_size
from agp_core.drawings import Drawing
from agp_core.drawings.curves import Curve, centred, ink, resample
from agp_core.drawings.strokes import find_strokes

NOVELTY = 1.8
"""The least elastic distance from every given character at which a character counts as new."""
COPY = 1.45
KIN = 0.9
REPLACED = (0.3, 0.75)
"""The least and the most of a character's line that a graft replaces."""
TURNED = 3.5
"""The misfit charged for mirroring a half, and again for moving it to the other side."""
DONORS = 20
"""How many halves are weighed for each cut."""
TRIES = 16
"""How many of a character's best-fitting grafts are inked and checked."""
CROSS = 2.5
STYLE = 2.0


@dataclass(frozen=True, eq=False)
class Given:
    drawing: Drawing
    prototype: ElasticPrototype
    cuts: list[Cut]
    style: NDArray[np.float64]

    @classmethod
    def of(cls, strokes: list[Curve], rng: np.random.Generator) -> "Given":
        drawing = _drawn(strokes)
        cuts = find_cuts([resample(stroke, 1.0) for stroke in standard_size(strokes)], rng)
        return cls(drawing, prepare(drawing), cuts, _style(strokes))


class Donor(NamedTuple):
    half: Half
    source: Given
    far: bool
    mirrored: bool

    def charge(self, host: Given, cut: Cut) -> float:
        """The misfit that comes from where the half was taken."""
        turns = self.mirrored + (self.far != cut.far)
        if self.source is host:
            return TURNED * (turns + 2) if turns else np.inf
        return TURNED * turns + STYLE * float(np.sum((self.source.style - host.style) ** 2))


Stock = dict[tuple[bool, int], list[Donor]]
"""Halves, by the direction of their cut and the number of strokes that cross it."""


def recombine(given: list[list[Curve]], count: int, rng: np.random.Generator) -> list[list[Curve]]:
    """`count` characters. Where the given ones allow nothing new, the newest that they allow."""
    hosts = [Given.of(strokes, rng) for strokes in given]
    stock = _stock(hosts)
    known = [host.prototype for host in hosts]
    new: list[Drawing] = []
    spare: list[tuple[float, Drawing]] = []
    for index in np.resize(rng.permutation(len(hosts)), 2 * count):
        novelty, drawing = _offspring(hosts[index], stock, known, rng)
        known.append(prepare(drawing))
        if novelty >= COPY:
            new.append(drawing)
        else:
            spare.append((novelty, drawing))
        if len(new) == count:
            break
    new += [drawing for _, drawing in sorted(spare, key=lambda pair: -pair[0])]
    return [find_strokes(drawing) for drawing in new[:count]]


def _offspring(
    host: Given, stock: Stock, known: list[ElasticPrototype], rng: np.random.Generator
) -> tuple[float, Drawing]:
    """The first graft that is about as unlike the known characters as its host is, or else the
    most unlike, with its distance. Grafts must be built like the host: no fragments, no tangles.
    """
    others = [prototype for prototype in known if prototype is not host.prototype]
    kinship = cost_matrix([host.prototype], others).min() if others else 0.0
    pieces, loops = _build(host.drawing)
    novelty, best = 0.0, host.drawing
    for graft in map(_drawn, islice(_grafts(host, stock, rng), TRIES)):
        graft_pieces, graft_loops = _build(graft)
        if min(pieces, 2) <= graft_pieces <= pieces and abs(graft_loops - loops) <= 1:
            distance = cost_matrix([prepare(graft)], known).min()
            if distance > novelty:
                novelty, best = distance, graft
            if novelty >= max(NOVELTY, KIN * kinship):
                break
    return novelty, best


def _grafts(host: Given, stock: Stock, rng: np.random.Generator) -> Iterator[list[Curve]]:
    """The host with one half replaced, in a random order that favours halves that fit."""
    options = []
    for cut in host.cuts:
        if REPLACED[0] < cut.removed.line / (cut.removed.line + cut.kept.line) < REPLACED[1]:
            crossings = len(cut.removed.crossings)
            donors = stock[cut.upright, crossings]
            for donor in (donors[index] for index in rng.permutation(len(donors))[:DONORS]):
                # Each crossing adds errors to the misfit, which would otherwise favour thin waists.
                cost = cut.misfit(donor.half) + donor.charge(host, cut) - CROSS * crossings
                options.append((cost - 2 * rng.gumbel(), cut, donor.half))
    return (cut.grafted(half) for _, cut, half in sorted(options, key=lambda option: option[0]))


def _stock(given: list[Given]) -> Stock:
    stock = defaultdict(list)
    for source in given:
        for cut in source.cuts:
            stock[cut.upright, len(cut.removed.crossings)] += [
                Donor(cut.removed, source, cut.far, mirrored=False),
                Donor(cut.removed.mirrored(), source, cut.far, mirrored=True),
            ]
    return stock


def _style(strokes: list[Curve]) -> NDArray[np.float64]:
    """How round a character is, and how square to the page, in steps that a reader would notice."""
    parts = Parts.along(strokes)
    headings = parts.headings()
    bends = np.abs(np.angle(headings[1:] * headings[:-1].conj())).clip(max=0.1)
    return np.array([bends.sum() / 0.015, (headings**4).real.sum() / 0.25]) / (len(headings) + 1)


def _drawn(strokes: list[Curve]) -> Drawing:
    """As large as the canvas allows, so that tracing it again loses little."""
    return ink(centred(standard_size(strokes), scale=1.4), width=4)


def _build(drawing: Drawing) -> tuple[int, int]:
    """The number of pieces and of loops."""
    pieces = label(drawing).max()
    return pieces, pieces - euler_number(drawing)
