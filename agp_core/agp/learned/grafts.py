"""New characters are proposed by cutting given ones along a straight line, and exchanging halves.

Halves lie on opposite sides of the cut, so they cannot tangle. Nothing here says which proposal is
good: `Grafts.misfits` only measures, and the prior learns what the measurements are worth.
"""

import numpy as np
from numpy.typing import NDArray

from agp_core.agp.learned.outlines import STEP, Outline
from agp_core.agp.learned.settings import CUTS, MOST_CROSSINGS, PEN, RADIUS, REPLACED

MISFITS = 14
_FACINGS = np.array(
    [[[1, 0], [0, 1]], [[-1, 0], [0, -1]], [[0, 1], [-1, 0]], [[0, -1], [1, 0]]], float
)
"""Points times one of these turns have the bottom, top, right or left at the largest y."""
_REACH = round(PEN / 2 / STEP)
_HALF = np.dtype(
    [
        *((name, int) for name in ("character", "facing", "count")),
        *((name, float) for name in ("cut", "depth", "share", "ink", "crowding")),
        *((name, float, MOST_CROSSINGS) for name in ("crossings", "slopes")),
        ("sides", float, 2),
    ]
)
"""A half is what lies beyond a cut. Strokes cross that `count` times, at these x and angles."""


class Donors:
    """These are the given characters and then their mirror images, and the halves of them all."""

    def __init__(self, given: list[Outline], rng: np.random.Generator) -> None:
        self.given = len(given)
        self.outlines = given + [each.flipped((-1, 1)) for each in given]
        self.halves = np.concatenate([_halves(o, n, rng) for n, o in enumerate(self.outlines)])


class Grafts:
    """These pair each half of a host with each donor's half that is cut as many times."""

    def __init__(self, host: Outline, kin: int, donors: Donors, rng: np.random.Generator) -> None:
        """The host is the given character numbered `kin`, or a graft of it."""
        self.host, self.donors = host, donors
        own = _halves(host, kin, rng)
        own = own[(REPLACED[0] < own["share"]) & (own["share"] < REPLACED[1])]
        pairs = _kind(own)[:, None] == _kind(donors.halves)
        pairs &= (own["facing"][:, None] != donors.halves["facing"]) | (
            donors.halves["character"] != kin
        )
        old, new = np.nonzero(pairs)
        self.old, self.new = own[old], donors.halves[new]
        self.deepen, self.widen, self.shift = _placing(self.old, self.new)

    def __len__(self) -> int:
        return len(self.old)

    def misfits(self) -> NDArray[np.float64]:
        """Measure how ill each donor fits its host, shape (grafts, MISFITS)."""
        old, new = self.old, self.new
        widen, shift, crossed = self.widen[:, None], self.shift[:, None], _crossed(old)
        slopes = np.arctan(np.tan(new["slopes"]) * widen / self.deepen[:, None])
        measures = [
            np.log(self.widen / self.deepen),
            np.log(self.widen * self.deepen),
            np.log(new["ink"] / old["ink"]),
            np.abs(old["slopes"] - slopes).sum(1),
            np.abs(crossed * (old["crossings"] - widen * new["crossings"] - shift)).sum(1) / PEN,
            np.abs(old["sides"] - widen * new["sides"] - shift).sum(1) / RADIUS,
            *(old["crowding"], new["crowding"], old["share"], old["count"], old["count"] == 0),
            new["character"] % self.donors.given == old["character"],
            new["character"] >= self.donors.given,
            new["facing"] != old["facing"],
        ]
        return np.log1p(np.abs(np.column_stack(measures)))

    def outline(self, index: int) -> Outline:
        """Return the host with the donor's half in place of its own."""
        old, new = self.old[index], self.new[index]
        donor, turn = self.donors.outlines[new["character"]], _FACINGS[old["facing"]]
        kept = np.flatnonzero(self.host.points @ turn[:, 1] <= old["cut"])
        x, y = _FACINGS[new["facing"]].T @ donor.points.T
        added = np.flatnonzero(y > new["cut"])
        widen, shift, count = self.widen[index], self.shift[index], old["count"]
        x, y = widen * x[added] + shift, self.deepen[index] * (y[added] - new["cut"]) + old["cut"]
        if count:
            placed = widen * new["crossings"][:count] + shift
            x += np.interp(x, placed, old["crossings"][:count] - placed)
        points = np.concatenate([self.host.points.take(kept, 0), np.dot(turn, [x, y]).T])
        # Within one stroke this count changes by exactly 1 from point to point.
        along = np.concatenate([kept + self.host.stroke[kept], -2 - added - donor.stroke[added]])
        breaks = np.abs(along[1:] - along[:-1]) != 1
        return Outline(points, np.concatenate([[0], breaks.cumsum()]))


def _halves(outline: Outline, character: int, rng: np.random.Generator) -> NDArray:
    """Cut from each facing, but not through too many strokes or through ones that lie close."""
    x, y = (outline.points @ _FACINGS).repeat(CUTS, 0).transpose(2, 0, 1)
    shares = (np.tile(np.arange(CUTS), len(_FACINGS)) + 1 + rng.random(len(y))) / (CUTS + 3)
    cuts = y.min(1) + np.ptp(y, axis=1) * shares
    beyond, near = y > cuts[:, None], np.abs(y - cuts[:, None]) < PEN
    crossed = np.diff(beyond) & (np.diff(outline.stroke) == 0)
    halves = np.zeros(len(y), _HALF)
    halves["character"], halves["facing"] = character, np.arange(len(y)) // CUTS
    halves["cut"], halves["depth"], halves["count"] = cuts, y.max(1) - cuts, crossed.sum(1)
    halves["ink"], halves["share"] = beyond.sum(1), beyond.mean(1)
    halves["crowding"] = (near.sum(1) * STEP / (2 * PEN) - halves["count"]).clip(0)
    halves["sides"][:, 0] = x.min(1, where=beyond, initial=np.inf)
    halves["sides"][:, 1] = x.max(1, where=beyond, initial=-np.inf)
    clean = (halves["count"] <= MOST_CROSSINGS) & (halves["depth"] >= PEN)
    rows, at = np.nonzero(crossed & clean[:, None])
    at = at[np.lexsort((x[rows, at], rows))]
    before, after = np.maximum(at - _REACH, 0), np.minimum(at + _REACH, x.shape[1] - 1)
    across, down = (axis[rows, after] - axis[rows, before] for axis in (x, y))
    places = rows, np.arange(len(rows)) - np.searchsorted(rows, rows)
    halves["crossings"][places] = x[rows, at]
    halves["slopes"][places] = np.arctan(across / (down + 1e-9))
    close = (np.diff(halves["crossings"]) < PEN) & _crossed(halves)[:, 1:]
    return halves[clean & ~close.any(1)]


def _kind(halves: NDArray) -> NDArray[np.int64]:
    """Halves are exchanged between level cuts, or upright ones, with as many crossings."""
    return 2 * halves["count"] + halves["facing"] // 2


def _crossed(halves: NDArray) -> NDArray[np.bool_]:
    return np.arange(MOST_CROSSINGS) < halves["count"][:, None]


def _placing(old: NDArray, new: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Return each donor's stretch away from the cut, its stretch along it, and its shift."""
    count, rows = old["count"], np.arange(len(old))
    spans = [
        np.where(
            count > 1,
            half["crossings"][rows, count - 1] - half["crossings"][:, 0],
            np.sqrt(np.ptp(half["sides"], axis=1) + 2 * PEN),
        )
        for half in (old, new)
    ]
    middles = [
        np.where(count, half["crossings"].sum(1) / np.maximum(count, 1), half["sides"].mean(1))
        for half in (old, new)
    ]
    widen = spans[0] / spans[1]
    return old["depth"] / new["depth"], widen, middles[0] - widen * middles[1]
