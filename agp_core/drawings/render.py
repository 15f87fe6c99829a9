"""The one renderer that references, people's drawings and machines' drawings all pass through."""

import numpy as np
from numpy.typing import NDArray
from skimage.morphology import skeletonize

from agp_core.drawings import SIZE, Drawing
from agp_core.drawings.curves import Curve, centred, coverage, extent, resample
from agp_core.drawings.strokes import find_strokes
from agp_core.errors import InputError
from agp_core.names import LOOKS

SKELETON_SIZE = 28
FILL = 0.76
"""The share of the canvas that a drawing's longer side takes."""
SMALLEST = 16.0
"""A mark under this many pixels across is not blown up to the full size."""
PEN_WIDTH = 3.8
GREYS = 8


def render(drawing: Drawing, look: str) -> NDArray[np.uint8]:
    """The drawing's centre line at a fixed size, centred and inked afresh, dark on white."""
    if look not in LOOKS:
        raise InputError(f"There is no look called {look!r}. Choose from: {', '.join(LOOKS)}.")
    size, draw = (SIZE, _pen) if look == "pen" else (SKELETON_SIZE, _one_pixel)
    strokes = find_strokes(drawing)
    if not strokes:
        return np.full((size, size), 255, dtype=np.uint8)
    scale = FILL * size / max(extent(strokes), SMALLEST)
    darkness = draw(centred(strokes, scale=scale, size=size))
    return np.rint(255 * (1 - darkness)).astype(np.uint8)


def _pen(strokes: list[Curve]) -> NDArray[np.float64]:
    return np.rint(coverage(strokes, width=PEN_WIDTH) * (GREYS - 1)) / (GREYS - 1)


def _one_pixel(strokes: list[Curve]) -> NDArray[np.float64]:
    points = np.rint(np.concatenate([resample(stroke, 0.3) for stroke in strokes])).astype(int)
    canvas = np.zeros((SKELETON_SIZE, SKELETON_SIZE), dtype=bool)
    canvas[points[:, 0], points[:, 1]] = True
    return skeletonize(canvas, method="lee").astype(float)
