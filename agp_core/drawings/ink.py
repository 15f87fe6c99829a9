"""Ink is told from paper here, in anything from a 28-pixel digit to a photograph of a page."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy import ndimage

from agp_core.drawings import SIZE, Drawing, Points
from agp_core.errors import InputError
from agp_core.files.images import MIN_CONTRAST, open_image, scaled

WORKING_SIZE = 10 * SIZE
INK_FROM = 0.4
"""Ink begins this far from paper to full ink. At a half, a fine line breaks between pixels."""
MOST_INK = 0.75
"""A shade that covers more of a picture is paper, even if the corners are of another."""


def read_drawing(data: bytes, name: str) -> Drawing:
    """Return the ink in an image file, with the whole image fitted to SIZE×SIZE."""
    return image_drawing(open_image(data, name, enough=WORKING_SIZE), name)


def image_drawing(image: Image.Image, name: str) -> Drawing:
    """Do as `read_drawing` with an image that is already decoded."""
    return on_canvas(scaled_ink(find_ink(image, name, uncropped=False), SIZE))


def on_canvas(marks: NDArray[np.bool_]) -> Drawing:
    """Put ink that is no larger than SIZE×SIZE in the middle of a drawing."""
    if marks.shape == (SIZE, SIZE):
        return marks
    return np.pad(marks, [((SIZE - side) // 2, (SIZE - side + 1) // 2) for side in marks.shape])


def read_ink(data: bytes, name: str, *, uncropped: bool = False) -> NDArray[np.bool_]:
    """Find the ink, be it dark on light or light on dark, and refuse a blank image.

    The result has the image's proportions, and a longer side from SIZE to WORKING_SIZE. In an
    `uncropped` photograph, what is dark and broad or runs along the edge is the table, not ink.
    """
    return find_ink(open_image(data, name, enough=WORKING_SIZE), name, uncropped=uncropped)


def find_ink(image: Image.Image, name: str, *, uncropped: bool = False) -> NDArray[np.bool_]:
    """Do as `read_ink` with an image that is already decoded."""
    grey = image.convert("L")
    grey = scaled(grey, min(max(grey.size), WORKING_SIZE), Image.Resampling.BOX)
    if not uncropped and (paper := _paper_of_tight_crop(np.asarray(grey))) is not None:
        margin = max(grey.size) // 4 + 1
        strength, full = _ink_strength(ImageOps.expand(grey, margin, paper), uncropped)
        strength = strength[margin:-margin, margin:-margin]
    else:
        strength, full = _ink_strength(grey, uncropped)
    enlarged = scaled(Image.fromarray(strength), max(*grey.size, SIZE), Image.Resampling.BICUBIC)
    marks = np.asarray(enlarged) >= INK_FROM * full
    if full < MIN_CONTRAST or not marks.any():
        raise InputError(f"{name}: blank. It shows no drawing.")
    return marks


def scaled_ink(marks: NDArray[np.bool_], edge: int) -> NDArray[np.bool_]:
    """Scale ink so that its longer side is `edge` pixels, without breaking a fine line."""
    if edge == max(marks.shape):
        return marks
    image = Image.fromarray(marks.astype(np.float32))
    if edge > max(marks.shape):
        return np.asarray(scaled(image, edge, Image.Resampling.BILINEAR)) >= INK_FROM
    cover = np.asarray(scaled(image, edge, Image.Resampling.BOX))
    # A fine line covers only part of each pixel, and half of that where it runs between two.
    return cover > np.median(cover[cover > 0]) / 3


def ink_points(drawing: Drawing) -> Points:
    """Return the row and column of every inked pixel, and refuse a blank drawing."""
    if not drawing.any():
        raise InputError("The drawing is blank: it has no ink.")
    return np.argwhere(drawing).astype(float)


def _paper_of_tight_crop(levels: NDArray[np.uint8]) -> int | None:
    """Return the paper's shade if the picture was cropped so tightly that it is mostly ink.

    Such ink reaches all four edges, but covers less of them than of the whole, and spares corners.
    """
    middle = (int(levels.min()) + int(levels.max())) / 2
    light = levels > middle
    most = light if light.mean() > 0.5 else ~light
    edges, corners = [most[0], most[-1], most[:, 0], most[:, -1]], ([0, 0, -1, -1], [0, -1, 0, -1])
    if most[corners].sum() > 1 or not all(edge.any() for edge in edges):
        return None
    tight = np.concatenate(edges).mean() < most.mean() < MOST_INK
    return int(np.median(levels[corners][~most[corners]])) if tight else None


def _ink_strength(grey: Image.Image, uncropped: bool) -> tuple[NDArray[np.float32], float]:
    """Return how far each pixel is from the paper, and how far full ink is, in grey levels."""
    levels = np.asarray(grey, np.float32)
    lower_median = np.searchsorted(np.cumsum(grey.histogram()), (levels.size + 1) // 2)
    departure = levels - np.float32(lower_median)
    if grey.getcolors(2):
        return np.abs(departure), np.abs(departure).max()
    grainy = max(grey.size) > 2 * SIZE and not _is_flat(departure)
    table = uncropped and grainy
    light_ink = _has_light_ink(grey) if table else departure.max() > -departure.min()
    levels = ndimage.gaussian_filter(255 - levels if light_ink else levels, 0.8 * grainy)
    # Closing paints over the lines, and leaves the paper with its shadows.
    reach = max(max(levels.shape) // 10, 7)
    padded = np.pad(levels, reach, mode="edge" if table else "reflect")
    paper = ndimage.grey_closing(padded, size=reach)[reach:-reach, reach:-reach]
    if not table:
        paper = np.where(paper < np.median(paper) / 2, np.median(paper), paper)  # That is a blot.
    # The floor keeps the grain of a dark table from being magnified into ink.
    strength = 255 * (paper - levels) / np.maximum(paper, max(0.7 * paper.max(), 128))
    strength -= np.median(strength)
    past_specks = np.sort(strength, axis=None)[-1 - min(max(grey.size) // 4, strength.size // 4)]
    return strength, past_specks if past_specks >= MIN_CONTRAST else strength.max()


def _is_flat(departure: NDArray) -> bool:
    """Say whether the ground is one even grey in every quarter of the image, as on a screen."""
    halves = np.array_split(np.abs(departure) <= 1, 2)
    return all(q.mean() > 0.4 for half in halves for q in np.array_split(half, 2, 1) if q.size)


def _has_light_ink(grey: Image.Image) -> bool:
    """Say whether what stands out near the middle is lighter than its surroundings."""
    coarse = ndimage.median_filter(np.asarray(grey.resize((32, 32), Image.Resampling.NEAREST)), 9)
    ground = Image.fromarray(coarse).resize(grey.size, Image.Resampling.BILINEAR)
    standing_out = (np.asarray(grey, np.float32) - np.asarray(ground)) ** 3
    return bool(np.hanning(grey.height) ** 2 @ standing_out @ np.hanning(grey.width) ** 2 > 0)
