"""The ink model: from points along a pen's path to each pixel's chance of being ink."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from agp_core.drawings import SIZE, Drawing
from agp_core.drawings.curves import Curve, resample

SPACING = 1.5
"""Pixels between the points that carry ink."""
MOST_INK = 2.0
SHARPEST = 0.5
"""The least blur, which drawings are made with."""

_BRUSH = np.array([[0.25, 0.5, 0.25], [0.5, 3, 0.5], [0.25, 0.5, 0.25]])
_TWICE = ndimage.convolve(np.pad(_BRUSH, 1), _BRUSH, mode="constant")
_PRINTS = np.array([np.pad(_TWICE, ((r, 1 - r), (c, 1 - c))) for r in (0, 1) for c in (0, 1)])
_PRINTS = _PRINTS.reshape(4, 36)
"""What the brush leaves on a patch of 6×6 pixels, from each of the four pixels around a point."""
_PADDED = SIZE + 5
_PATCH = (np.arange(6)[:, None] * _PADDED + np.arange(6)).ravel()
_LAGS = np.abs(np.arange(SIZE)[:, None] - np.arange(SIZE)).clip(max=11)
_TAPS = np.arange(-5, 6) ** 2


def ink_paths(paths: Sequence[ArrayLike]) -> Drawing:
    """Ink pen paths as Omniglot's are inked. Each is rows of x, y in pixels, with y downwards.

    Further columns, such as a time, are ignored. One row makes a dot.
    """
    curves = [np.asarray(path, dtype=float)[:, 1::-1] for path in paths if np.size(path)]
    return draw([resample(curve.clip(-SIZE, 2 * SIZE), SPACING) for curve in curves])


def draw(curves: Sequence[Curve]) -> Drawing:
    """Each pixel's likelier value, for curves whose points are about `SPACING` apart."""
    if not curves:
        return np.zeros((SIZE, SIZE), dtype=bool)
    blur, _ = blur_matrices(SHARPEST)
    return blur @ brushed(curves) @ blur > 0.5


def brushed(curves: Sequence[Curve]) -> NDArray[np.float32]:
    """Shape (SIZE, SIZE): the ink before any blur, from 0 to 1."""
    return Brushwork(np.concatenate(curves), np.concatenate([*map(amounts, curves)])).ink


def amounts(curve: Curve) -> NDArray[np.float64]:
    """The ink at each point: its distance from the one before, and enough in all for a dot."""
    steps = np.minimum(np.hypot(*(curve[1:] - curve[:-1]).T), MOST_INK)
    carried = (np.concatenate([steps[:1], steps]) if len(steps) else np.zeros(1)) + 1e-9
    return carried * max(1.0, MOST_INK / carried.sum())


class Brushwork:
    """The ink that points leave, and how it changes as they move."""

    def __init__(self, points: Curve, carried: NDArray[np.float64]) -> None:
        inside = np.minimum(np.maximum(points, 0), SIZE - 1)
        self._carried = carried * (inside == points).all(axis=1)
        corner = inside.astype(np.intp)
        self._down, self._right = down, right = (inside - corner).T
        both = down * right
        shares = np.array([1 - down - right + both, right - both, down - both, both])
        self._pixels = (corner[:, 0] * _PADDED + corner[:, 1])[:, None] + _PATCH
        prints = (shares * self._carried).T @ _PRINTS
        heap = np.bincount(self._pixels.ravel(), prints.ravel(), _PADDED**2)
        self.ink = heap.reshape(_PADDED, _PADDED)[2:-3, 2:-3].astype(np.float32)
        np.minimum(self.ink, 1, out=self.ink)

    def slopes(self, by_ink: NDArray[np.float32]) -> Curve:
        """From a function's gradient in `ink` to its gradient in the points."""
        padded = np.zeros((_PADDED, _PADDED), np.float32)
        np.multiply(by_ink, self.ink < 1, out=padded[2:-3, 2:-3])
        a, b, c, d = _PRINTS @ padded.take(self._pixels).T * self._carried
        twist = a - b - c + d
        return np.array([c - a + twist * self._right, b - a + twist * self._down]).T


def blur_matrices(sigma: float) -> NDArray[np.float32]:
    """G, where G @ ink @ G is two passes of an 11×11 Gaussian, and G's derivative in log sigma."""
    bell = np.exp(np.maximum(-_TAPS / (2 * sigma**2), -15))
    bell /= bell.sum()
    change = bell * (_TAPS - bell @ _TAPS) / sigma**2
    rows = np.zeros((2, 12), np.float32)
    rows[:, :11] = np.convolve(bell, bell)[10:], 2 * np.convolve(bell, change)[10:]
    return rows.take(_LAGS, axis=1)
