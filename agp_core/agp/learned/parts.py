"""A character is held as chains of small round Gaussian parts, one chain along each stroke."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.signal import find_peaks
from torch import Tensor

from agp_core.agp.learned import settings
from agp_core.agp.learned.settings import MOST_RUNS, RADIUS, RUN, SPACING
from agp_core.drawings import SIZE, Drawing, Stroke, Strokes
from agp_core.drawings.pens import ink, ink_paths
from agp_core.drawings.strokes import centred, distances_along, extent, length, smooth
from agp_core.drawings.tracing import join_edges, trace

PADDING = -1
_OF_CHAINS = ("present", "linked", "same_stroke", "from_ends", "lags", "out_of_reach", "blurs")


@dataclass(frozen=True)
class Traced:
    """This is a drawing's centre line, centred and brought to the standard size."""

    strokes: Strokes
    log_size: float
    """The drawing was larger than the standard by a factor with this logarithm."""

    @classmethod
    def of(cls, drawing: Drawing) -> Self:
        """The drawing must have some ink."""
        strokes = join_edges(trace(drawing), blur=settings.TRACING_BLUR)
        strokes = sorted(strokes, key=len, reverse=True)[: MOST_RUNS // 2]
        strokes = [_sharpened(s, settings.SHARPENING, settings.SHARPENING_REACH) for s in strokes]
        return cls.standardised(strokes)

    @classmethod
    def standardised(cls, strokes: Strokes) -> Self:
        points = np.concatenate(strokes)
        size = max(np.sqrt(points.var(axis=0).sum()), settings.SMALLEST_RADIUS) / RADIUS
        centre = points.mean(axis=0)
        return cls([(stroke - centre) / size for stroke in strokes], float(np.log(size)))

    def penned(self) -> Drawing:
        """Draw with the round pen, which the controls are calibrated with."""
        return ink(self._placed(), width=settings.PEN)

    def brushed(self) -> Drawing:
        """Draw with Omniglot's brush, which better hides a second tracing of people's own lines."""
        return ink_paths(self._placed())

    def _placed(self) -> Strokes:
        """Return the strokes at the writer's size, or smaller to stay on the canvas."""
        room = (SIZE - 2 * settings.PEN) / (extent(self.strokes) + 1e-6)
        return centred(self.strokes, scale=min(np.exp(self.log_size), room))


@dataclass(frozen=True)
class Parts:
    means: NDArray[np.float32]
    """These are x and y, shape (parts, 2). Each stroke has a multiple of RUN parts, in order."""
    stroke: NDArray[np.int64]
    """This numbers each part's stroke, shape (parts,)."""

    @classmethod
    def along(cls, strokes: Strokes, rng: np.random.Generator, *, bluntness: float = 0.0) -> Self:
        """Parse strokes into chains, differently each time.

        A stroke is cut at its corners, so that another writer may overshoot or leave a gap there.
        The spacing varies, so that the number of a chain's parts does not fix its length.
        With `bluntness`, a corner must turn by so many radians more to be cut.
        """
        sharpest = rng.uniform(*settings.CORNER) + bluntness
        pieces = [piece for stroke in strokes for piece in _cut(stroke, sharpest)][:MOST_RUNS]
        runs = np.array([length(piece) for piece in pieces]) / (SPACING * RUN)
        runs *= rng.lognormal(0, 0.15, len(runs)) * min(1, MOST_RUNS / (runs.sum() + 1))
        counts = RUN * np.maximum(np.rint(runs + 0.2), 1).astype(int)
        chains = [_chain(piece, count, rng) for piece, count in zip(pieces, counts, strict=True)]
        return cls(np.concatenate(chains, dtype=np.float32), np.repeat(range(len(counts)), counts))

    def strokes(self) -> Strokes:
        return np.split(self.means.astype(float), np.flatnonzero(np.diff(self.stroke)) + 1)

    def finished(self, *, boldness: float, backlash: float) -> Strokes:
        """Return strokes with deeper curves, by a pen that ignores the smallest reversals."""
        strokes = (_sharpened(s, boldness, settings.BOLDNESS_REACH) for s in self.strokes())
        return [_sticky(stroke, backlash) for stroke in strokes]


@dataclass(frozen=True)
class Batch:
    """Several characters are padded to one number of parts."""

    means: Tensor
    """The shape is (characters, parts, 2)."""
    stroke: Tensor
    """The shape is (characters, parts), with PADDING where there is no part."""

    @classmethod
    def of(cls, characters: Sequence[Parts], device: torch.device | None = None) -> Self:
        shape = len(characters), max(len(each.stroke) for each in characters)
        means, stroke = np.zeros((*shape, 2), np.float32), np.full(shape, PADDING)
        for row, each in enumerate(characters):
            means[row, : len(each.stroke)], stroke[row, : len(each.stroke)] = (
                each.means,
                each.stroke,
            )
        return cls(torch.as_tensor(means, device=device), torch.as_tensor(stroke, device=device))

    def characters(self) -> list[Parts]:
        rows = zip(self.means.cpu().numpy(), self.stroke.cpu().numpy(), strict=True)
        return [Parts(means[ids != PADDING], ids[ids != PADDING]) for means, ids in rows]

    def at(self, means: Tensor) -> "Batch":
        """Return the same chains with their parts elsewhere. What is known of chains is kept."""
        moved = Batch(means, self.stroke)
        vars(moved).update({name: vars(self)[name] for name in _OF_CHAINS if name in vars(self)})
        return moved

    def __getitem__(self, rows: Tensor) -> "Batch":
        return Batch(self.means[rows], self.stroke[rows])

    @cached_property
    def present(self) -> Tensor:
        """This is 1 for a part and 0 for padding, shape (characters, parts)."""
        return (self.stroke != PADDING).float()

    @cached_property
    def linked(self) -> Tensor:
        """This is 1 where a part's stroke goes on to the next, shape (characters, parts - 1)."""
        return (self.stroke.diff() == 0) * self.present[:, 1:]

    @cached_property
    def same_stroke(self) -> Tensor:
        """This is 1 or 0, shape (characters, parts, parts)."""
        stroke = self.stroke.float()
        return (stroke[:, :, None] - stroke[:, None]).abs_().neg_().add_(1).relu_()

    @cached_property
    def from_ends(self) -> Tensor:
        """This counts the parts before and after each in its stroke: (characters, parts, 2)."""
        before = (self.same_stroke * (self.lags < 0).float()).sum(2)
        return torch.stack([before, self.same_stroke.sum(2) - 1 - before], 2)

    @cached_property
    def lags(self) -> Tensor:
        """This is how many places apart two parts are, shape (parts, parts)."""
        places = torch.arange(self.stroke.shape[1], device=self.stroke.device)
        return (places - places[:, None]).float()

    @cached_property
    def out_of_reach(self) -> Tensor:
        """This is huge for a part's neighbours along its stroke and for padding, and else 0."""
        neighbours = (self.lags.abs() < 2 * RUN).float()
        return (1 - self.present[:, None]).addcmul(self.same_stroke, neighbours).mul_(1e5)

    @cached_property
    def blurs(self) -> Tensor:
        """These average along strokes, near and far: (characters, 2 × parts, parts)."""
        bells = torch.stack([bell(self.lags.square(), width) for width in (RUN / 2, 2 * RUN)])
        weights = (bells * self.same_stroke[:, None]).flatten(1, 2)
        return weights / weights.sum(2, keepdim=True)

    @property
    def log_length(self) -> Tensor:
        """This is 0 for a character with the usual number of parts, shape (characters, 1)."""
        return (self.present.sum(1, keepdim=True) / 80).log()

    @property
    def centre(self) -> Tensor:
        """This is the mean of the parts, shape (characters, 1, 2)."""
        return (self.present / self.present.sum(1, keepdim=True))[:, None] @ self.means

    def steps(self) -> Tensor:
        """Return the move from each part to the next, or 0, shape (characters, parts - 1, 2)."""
        return self.means.diff(dim=1) * self.linked[..., None]

    @cached_property
    def nearest(self) -> Tensor:
        """These weights pick each part's nearest other ink, shape (characters, parts, parts)."""
        squares = squared_distances(self.means, self.means).add_(self.out_of_reach)
        return squares.mul_(-1 / SPACING**2).softmax(2)

    @cached_property
    def to_other_ink(self) -> Tensor:
        """This is the way from each part to that ink, and a long one where there is none."""
        way = self.nearest @ self.means - self.means
        return way + self.out_of_reach.amin(2, keepdim=True).clamp(max=4 * RADIUS)

    def welded(self, moves: Tensor) -> Tensor:
        """Change moves (characters, parts, k), so that an end goes with the ink that it meets."""
        hold = bell(self.to_other_ink.square().sum(2, keepdim=True), RUN * SPACING)
        before, after = self.from_ends.split(1, 2)
        places = self.lags[0, :, None]
        first, last = ((places + lag).long().expand_as(moves) for lag in (-before, after))
        for _ in range(5):
            pulls = hold * (self.nearest @ moves - moves) / 2
            moves = moves + pulls.gather(1, first).lerp(
                pulls.gather(1, last), before / (before + after)
            )
        return moves


def squared_distances(first: Tensor, second: Tensor) -> Tensor:
    """Take points (batch, n, 2) and (batch, m, 2), and return shape (batch, n, m)."""
    lengths = first.square().sum(2)[:, :, None] + second.square().sum(2)[:, None]
    return lengths.baddbmm_(first, second.mT, alpha=-2)


def bell(squares: Tensor, width: float) -> Tensor:
    """This is the Gaussian kernel. Its floor avoids denormal numbers, which are slow."""
    return (squares * (-0.5 / width**2)).clamp_(min=-15).exp_()


def normal(rng: np.random.Generator, like: Tensor) -> Tensor:
    """Return standard normal noise of the same shape, on the same device."""
    return torch.as_tensor(rng.standard_normal(like.shape, np.float32), device=like.device)


def _cut(stroke: Stroke, sharpest: float) -> Strokes:
    points = stroke @ np.array([1, 1j])
    chords = points[RUN:] - points[:-RUN]
    turns = np.abs(np.angle(chords[RUN:] * chords[:-RUN].conj()))
    corners = find_peaks(turns, height=sharpest, distance=2 * RUN)[0] + RUN
    return [stroke[a : b + 1] for a, b in zip([0, *corners], [*corners, len(stroke)], strict=True)]


def _chain(stroke: Stroke, count: int, rng: np.random.Generator) -> Stroke:
    """Space `count` parts evenly along a stroke, which mostly runs downwards and to the right."""
    along = distances_along(stroke)
    places = np.linspace(0, along[-1], count)
    if np.sum(stroke[-1] - stroke[0]) < rng.normal(0, RADIUS / 4):
        places = places[::-1]
    return np.column_stack([np.interp(places, along, axis) for axis in stroke.T])


def _sharpened(stroke: Stroke, amount: float, reach: float) -> Stroke:
    return stroke + amount * (stroke - smooth(stroke, reach))


def _sticky(stroke: Stroke, backlash: float) -> Stroke:
    """Let x and y each rest until the part is too far away. Else a level line would be jagged."""

    def follow(pen: float, part: float) -> float:
        return min(max(pen, part - backlash), part + backlash)

    return np.array([list(accumulate(axis, follow)) for axis in stroke.T.tolist()]).T
