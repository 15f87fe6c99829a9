"""New characters from given ones: one side of one, joined to the other side of another.

Both are cut along a straight line that crosses as many strokes in each, at like angles. The halves
lie on opposite sides of the cut, so they cannot tangle, and each keeps its place in the character:
a headline stays on top, a stem on the right.
"""

from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from agp_core.agp.elastic import cost_matrix, prepare
from agp_core.agp.parts import EXTENT, standard_size
from agp_core.drawings.curves import Curve, ink, length, resample, centred
from agp_core.drawings.strokes import find_strokes

Character = list[Curve]
NOVELTY = 1.9
TRIES = 8
MIRROR = 0.5
SHARE = 0.3
CUTS = 14
TEMPER = 0.3

@dataclass(frozen=True)
class Half:
    """What lies before a cut, turned so that the cut is row 0 and the half is above it."""

    strokes: Character
    crossings: NDArray[np.float64]
    slopes: NDArray[np.float64]
    line: float
    low: float
    high: float
    depth: float


def _half(strokes):
    kept, crossings = [], []
    for s in strokes:
        inside = s[:, 0] < 0
        edges = np.flatnonzero(np.diff(inside)) + 1
        for k in edges:
            d = s[min(k + 2, len(s) - 1)] - s[max(k - 3, 0)]
            crossings.append(((s[k, 1] + s[k - 1, 1]) / 2, np.arctan(d[1] / (d[0] + 1e-9))))
        kept += [piece for piece in np.split(s, edges) if piece[0, 0] < 0]
    p = np.concatenate(kept)
    c = np.array(sorted(crossings)).reshape(-1, 2)
    return Half(kept, c[:, 0], c[:, 1], len(p), p[:, 1].min(), p[:, 1].max(), -p[:, 0].min())


def _cuts(strokes, axis, rng):
    s = [x[:, ::-1] if axis else x for x in strokes]
    rows = np.concatenate(s)[:, 0]
    if np.ptp(rows) < 10: return []
    out = []
    for at in rows.min() + np.ptp(rows) * (0.15 + 0.7 * (np.arange(CUTS) + rng.random()) / CUTS):
        moved = [x - [at, 0] for x in s]
        a, b = _half(moved), _half([x * [-1, 1] for x in moved])
        # no stroke may end, turn or fork near the cut
        near = np.sum(np.abs(rows - at) < 3.5)
        if near <= 1.25 * np.sum(7 / np.cos(a.slopes).clip(0.5)) + 0 and (np.diff(a.crossings) > 6).all():
            out.append((a, b))
    return out


def _mirrored(h):
    return Half([s * [1, -1] for s in h.strokes], -h.crossings[::-1], -h.slopes[::-1], h.line, -h.high, -h.low, h.depth)


def _fit(old, new):
    """Stretch and shift along the cut that put `new` in the place of `old`, and the misfit."""
    k = len(old.crossings)
    if k >= 2:
        scale = np.ptp(old.crossings) / np.ptp(new.crossings)
    else:
        scale = ((old.high - old.low + 10) / (new.high - new.low + 10)) ** 0.5
    shift = (old.crossings - scale * new.crossings).mean() if k else (old.low + old.high - scale * (new.low + new.high)) / 2
    deep = (old.depth / new.depth) ** 0.7
    cost = (np.log(scale / deep) / 0.35) ** 2 + (np.log(scale * deep) / 0.6) ** 2
    cost += np.sum(((old.slopes - np.arctan(np.tan(new.slopes) * scale / deep)) / 0.35) ** 2)
    cost += np.sum(((old.crossings - scale * new.crossings - shift) / 3) ** 2)
    cost += ((old.low - scale * new.low - shift) / 14) ** 2 + ((old.high - scale * new.high - shift) / 14) ** 2
    return scale, shift, deep, cost


def _splice(keep, old, new, axis, flip):
    scale, shift, deep, _ = _fit(old, new)
    graft = []
    for s in new.strokes:
        s = s * [deep, scale] + [0, shift]
        if len(old.crossings):
            at = scale * new.crossings + shift
            s[:, 1] += np.interp(s[:, 1], at, old.crossings - at)
        graft.append(s)
    out = [s * [-1, 1] for s in keep.strokes] + graft
    if flip: out = [s * [-1, 1] for s in out]
    return [s[:, ::-1] if axis else s for s in out]


def _offspring(host, cuts, given, rng):
    options = []
    total = sum(map(len, given[host]))
    for axis in (0, 1):
        for flip in (0, 1):
            donors = [(c[flip], 0.0) for i, cs in enumerate(cuts) if i != host for c in cs[axis]]
            donors += [(c[1 - flip], 2.0) for cs in cuts for c in cs[axis]]
            donors += [(_mirrored(h), c + 2.0) for h, c in donors]
            for cut in cuts[host][axis]:
                old, keep = cut[flip], cut[1 - flip]
                if not SHARE < old.line / total < 0.75: continue
                same = [d for d in donors if len(d[0].crossings) == len(old.crossings)]
                for j in rng.permutation(len(same))[:25]:
                    new, cost = same[j]
                    cost += _fit(old, new)[3] + (np.log((keep.line + new.line) / total) / TEMPER) ** 2
                    options.append((cost - 2 * rng.gumbel() - 2.0 * len(old.crossings), keep, old, new, axis, flip))
    options.sort(key=lambda o: o[0])
    for o in options:
        yield _splice(*o[1:])


def recombine(given: list[Character], count: int, rng: np.random.Generator) -> list[Character]:
    given = [[resample(s, 1.0) for s in standard_size(c)] for c in given]
    cuts = [[_cuts(c, axis, rng) for axis in (0, 1)] for c in given]
    draw = lambda c: ink(centred(standard_size(c)), width=4.5)
    known = [prepare(draw(c)) for c in given]
    made = []
    hosts = np.resize(rng.permutation(len(given)), 3 * count)
    spare = []
    for host in hosts:
        best = (-1, draw(given[host]))
        for child in islice(_offspring(host, cuts, given, rng), TRIES):
            d = draw(child)
            novelty = cost_matrix([prepare(d)], known).min()
            if novelty > best[0]: best = (novelty, d)
            if novelty > NOVELTY: break
        if best[0] > NOVELTY:
            made.append(find_strokes(best[1])); known.append(prepare(best[1]))
        else: spare.append(best)
        if len(made) == count: break
    spare.sort(key=lambda b: -b[0])
    return made + [find_strokes(b[1]) for b in spare[: count - len(made)]]
