"""An outline is a character as closely spaced points, which are quick to cut and to measure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from agp_core.agp.learned.settings import GLANCE, SMALLEST_RADIUS
from agp_core.drawings import Points, Strokes
from agp_core.drawings.strokes import resample
from agp_core.drawings.tracing import Edge, Graph, join_edges

STEP = 0.5
SAMPLES = 32
_TOUCHING = 1.6
_CHORD = 8
"""A sample's heading runs from this many points before it to as many after."""


@dataclass(frozen=True)
class Outline:
    points: Points
    stroke: NDArray[np.int64]
    """This numbers each point's stroke, from 0."""

    @classmethod
    def of(cls, strokes: Strokes) -> "Outline":
        dense = [resample(stroke, STEP) for stroke in strokes]
        return cls(np.concatenate(dense), np.repeat(range(len(dense)), list(map(len, dense))))

    def flipped(self, signs: Sequence[int] | NDArray[np.int64]) -> "Outline":
        """Multiply x and y by 1 or -1 each."""
        return Outline(self.points * signs, self.stroke)

    def strokes(self) -> Strokes:
        """Return the strokes, joined where they meet end to end, as they do at a graft."""
        pieces = np.split(self.points, np.flatnonzero(np.diff(self.stroke)) + 1)
        ends = np.concatenate([piece[[0, -1]] for piece in pieces])
        nodes = (np.linalg.norm(ends[:, None] - ends, axis=2) < _TOUCHING).argmax(1).tolist()
        edges = tuple(map(Edge, nodes[::2], nodes[1::2], pieces))
        return join_edges(Graph(ends, np.zeros(len(ends)), edges), blur=STEP)


class Outlines:
    """Many outlines are laid end to end here, so that all are drawn or sampled at once."""

    def __init__(self, outlines: Sequence[Outline]) -> None:
        self.counts = np.array([len(each.stroke) for each in outlines])
        self.starts = self.counts.cumsum() - self.counts
        self.xy = np.concatenate([each.points for each in outlines], dtype=np.float32).T.copy()
        self.pen_down = np.diff(np.concatenate([o.stroke for o in outlines]), prepend=0) != 0
        self.pen_down[self.starts] = True

    def glances(self) -> Tensor:
        """Draw each small, and framed as judges see it: (outlines, 1, GLANCE, GLANCE)."""
        low, high = (f.reduceat(self.xy, self.starts, 1) for f in (np.minimum, np.maximum))
        scale = (GLANCE - 6) / np.maximum((high - low).max(0), 2 * SMALLEST_RADIUS)
        xy = (self.xy - ((low + high) / 2).repeat(self.counts, 1)) * scale.repeat(self.counts)
        ink = np.where(self.pen_down, STEP, np.hypot(*np.diff(xy, prepend=xy[:, :1])))
        (right, down), (column, row) = np.modf(xy + (GLANCE - 1) / 2)
        size = len(self.counts) * GLANCE**2
        pixels = np.arange(0, size, GLANCE**2).repeat(self.counts)
        pixels += (row * GLANCE + column).astype(int)
        pictures = torch.zeros(size)
        for below, share in (0, ink * (1 - down)), (GLANCE, ink * down):
            for beside, amount in (0, share * (1 - right)), (1, share * right):
                pictures[below + beside :].scatter_add_(0, *map(torch.from_numpy, (pixels, amount)))
        return pictures.clamp_(max=1).view(-1, 1, GLANCE, GLANCE)

    def samples(self) -> tuple[Tensor, Tensor]:
        """Return evenly spread points (outlines, SAMPLES, 2), and their complex headings."""
        at = self.starts[:, None] + np.arange(SAMPLES) * self.counts[:, None] // SAMPLES
        firsts = np.flatnonzero(np.append(self.pen_down, True))
        stroke = np.searchsorted(firsts, at, "right")
        before, after = (
            (at + lag).clip(firsts[stroke - 1], firsts[stroke] - 1) for lag in (-_CHORD, _CHORD)
        )
        points = torch.from_numpy(self.xy.T)
        return points[at], torch.complex(*(points[after] - points[before]).unbind(2)).sgn()
