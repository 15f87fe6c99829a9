"""These functions measure, resample and place strokes, and write them as SVG."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import vq
from scipy.ndimage import gaussian_filter1d

from agp_core.drawings import SIZE, Stroke, Strokes


def distances_along(stroke: Stroke) -> NDArray[np.float64]:
    """Return how far the pen has travelled at each point, shape (n,)."""
    steps = stroke[1:] - stroke[:-1]
    return np.concatenate([[0.0], np.hypot(steps[:, 0], steps[:, 1]).cumsum()])


def length(stroke: Stroke) -> float:
    return float(distances_along(stroke)[-1])


def resample(stroke: Stroke, spacing: float) -> Stroke:
    """Return evenly spaced points, at most `spacing` pixels apart, from end to end."""
    along = distances_along(stroke)
    places = np.linspace(0, along[-1], int(np.ceil(along[-1] / spacing)) + 1)
    return np.column_stack([np.interp(places, along, axis) for axis in stroke.T])


def smooth(stroke: Stroke, sigma: float) -> Stroke:
    """Blur the stroke with a Gaussian of `sigma` points. Its ends stay where they are."""
    if len(stroke) < 3:
        return stroke
    margin = int(4 * sigma) + 1
    if len(stroke) > margin:  # This is what `np.pad` gives, four times as fast.
        head, tail = 2 * stroke[0] - stroke[margin:0:-1], 2 * stroke[-1] - stroke[-2::-1][:margin]
        padded = np.concatenate([head, stroke, tail])
    else:
        padded = np.pad(stroke, ((margin, margin), (0, 0)), mode="reflect", reflect_type="odd")
    return gaussian_filter1d(padded, sigma, axis=0)[margin:-margin]


def extent(strokes: Strokes) -> float:
    """Return the longer side of the bounding box."""
    return float(np.ptp(np.concatenate(strokes)[:, :2], axis=0).max())


def centred(strokes: Strokes, *, scale: float = 1.0, size: int = SIZE) -> Strokes:
    """Scale the strokes, and put their bounding box in the middle of a canvas. Times are kept."""
    points = np.concatenate(strokes)[:, :2]
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return [np.hstack([(s[:, :2] - middle) * scale + (size - 1) / 2, s[:, 2:]]) for s in strokes]


def chamfer(points: NDArray, targets: NDArray) -> float:
    """Return the mean distance from each of `points` (n, 2) to the nearest of `targets` (m, 2).

    This is the directed chamfer distance: it changes when the two are exchanged.
    """
    return float(vq(points, targets, check_finite=False)[1].mean())


def svg_path(strokes: Iterable[Iterable[Sequence[float]]]) -> str:
    """Return an SVG path's `d`. Each stroke ends with a step of no length, so that a dot shows."""
    lines = ("L".join(f"{x:.1f} {y:.1f}" for x, y, *_ in stroke) for stroke in strokes)
    return "".join(f"M{line}h0" for line in lines)
