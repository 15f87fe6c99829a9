"""Curves as arrays of points, and the ink that a round pen leaves along them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from agp_core.drawings import SIZE, Drawing

Curve = NDArray[np.float64]
"""Shape (points, 2): row and column, in pixels. One point is a dot."""


def distances_along(curve: Curve) -> NDArray[np.float64]:
    steps = curve[1:] - curve[:-1]
    return np.concatenate([[0.0], np.hypot(steps[:, 0], steps[:, 1]).cumsum()])


def length(curve: Curve) -> float:
    return float(distances_along(curve)[-1])


def resample(curve: Curve, spacing: float) -> Curve:
    """Evenly spaced points, at most `spacing` apart, from end to end."""
    along = distances_along(curve)
    places = np.linspace(0, along[-1], int(np.ceil(along[-1] / spacing)) + 1)
    return np.column_stack([np.interp(places, along, axis) for axis in curve.T])


def smooth(curve: Curve, sigma: float) -> Curve:
    """A Gaussian blur over `sigma` points. Ends stay where they are."""
    if len(curve) < 3:
        return curve
    margin = int(4 * sigma) + 1
    padded = np.pad(curve, ((margin, margin), (0, 0)), mode="reflect", reflect_type="odd")
    return gaussian_filter1d(padded, sigma, axis=0)[margin:-margin]


def extent(curves: Sequence[Curve]) -> float:
    """The longer side of the bounding box."""
    return float(np.ptp(np.concatenate(curves), axis=0).max())


def centred(curves: Sequence[Curve], *, scale: float = 1.0, size: int = SIZE) -> list[Curve]:
    """The curves, scaled, with their bounding box in the middle of a canvas."""
    points = np.concatenate(curves)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return [(curve - middle) * scale + (size - 1) / 2 for curve in curves]


def coverage(curves: Sequence[Curve], *, width: float) -> NDArray[np.float64]:
    """Shape (SIZE, SIZE): how much of each pixel a pen of this width covers, from 0 to 1."""
    points = np.concatenate([resample(curve, 0.5) for curve in curves])
    reach = int(width / 2 + 1)
    around = np.rint(points).astype(int)[:, :, None] + np.arange(-reach, reach + 1)
    around = around.clip(0, SIZE - 1)
    squares = (around - points[:, :, None]) ** 2
    nearest = np.full(SIZE * SIZE, np.inf)
    np.minimum.at(
        nearest,
        (around[:, 0, :, None] * SIZE + around[:, 1, None, :]).ravel(),
        (squares[:, 0, :, None] + squares[:, 1, None, :]).ravel(),
    )
    return (width / 2 + 0.5 - np.sqrt(nearest)).clip(0, 1).reshape(SIZE, SIZE)


def ink(curves: Sequence[Curve], *, width: float) -> Drawing:
    return coverage(curves, width=width) >= 0.5
