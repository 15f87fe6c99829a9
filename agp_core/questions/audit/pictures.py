"""One picture is decoded and measured here, each measure once and only if it is asked for."""

from contextlib import suppress
from functools import cached_property
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from agp_core.agp.elastic import ElasticPrototype, prepare, prepare_all
from agp_core.drawings import SIZE, Drawing, Strokes
from agp_core.drawings.ink import INK_FROM, read_drawing, read_ink
from agp_core.drawings.shape import measure_shape, standard_line, trace_cropped
from agp_core.drawings.tracing import Graph, line_width, thin
from agp_core.errors import InputError
from agp_core.files.animations import open_animation
from agp_core.files.chunks import is_film
from agp_core.files.images import encode_png, open_image
from agp_core.questions.audit.report import Kind

_SPECK = np.pad([[True]], SIZE // 2)
"""A blank image counts as one speck, so that every measurement is defined."""
_ENOUGH_ROWS = 128
"""Tones are measured on about this many rows and columns of a large picture."""


class Picture:
    def __init__(self, png: bytes, kind: Kind = "line drawings") -> None:
        """A film is measured by its timing, and by the picture that it ends with."""
        self.film = open_animation(png, "A film") if is_film(png) else None
        self.png = encode_png(_unframed(self.film.still)) if self.film else png
        self.kind = kind

    @cached_property
    def pixels(self) -> NDArray[np.uint8]:
        """The shape is (rows, columns, 1) for a grey picture, and (rows, columns, 3) in colour."""
        return np.atleast_3d(np.asarray(open_image(self.png, "A picture")))

    @cached_property
    def digest(self) -> str:
        """This is equal for images with the same pixels."""
        return sha256(repr(self.pixels.shape).encode() + self.pixels.tobytes()).hexdigest()

    @cached_property
    def finish(self) -> dict[str, float]:
        """These measure how the image is presented, apart from what it shows."""
        rows, columns, channels = self.pixels.shape
        step = max(1, min(rows, columns) // _ENOUGH_ROWS)
        sample, grey = self.pixels[::step, ::step], self.pixels[..., channels // 2]
        frame = {
            "image size": np.log(rows * columns) / 2,
            "image shape": np.log(rows / columns),
            "bars": _bars(grey),
            **(_timing(self.film.delays) if self.film else {}),
        }
        if self.kind == "photographs":
            return frame | _exposure(sample)
        placing = self._placing() if self.kind == "line drawings" else _writing(self.png)
        return frame | placing | _tones(sample)

    @cached_property
    def drawing(self) -> Drawing:
        pixels = self.pixels
        # Finding the paper is slow, and needless for black on white at the renderer's size.
        if pixels.shape == (SIZE, SIZE, 1) and pixels.min() == 0 and np.mean(pixels == 255) > 0.6:
            return pixels[..., 0] <= 255 * (1 - INK_FROM)
        with suppress(InputError):
            return read_drawing(self.png, "A picture")
        return _SPECK

    @cached_property
    def shape(self) -> dict[str, float]:
        return measure_shape(*self._traced)

    @cached_property
    def points(self) -> NDArray[np.float64]:
        return standard_line(self._traced[2])

    @cached_property
    def prototype(self) -> ElasticPrototype:
        return prepare(self.drawing)

    @cached_property
    def _traced(self) -> tuple[Drawing, Graph, Strokes]:
        return trace_cropped(self.drawing)

    def _placing(self) -> dict[str, float]:
        points = np.array(np.nonzero(self.drawing))
        low, high = points.min(axis=1), points.max(axis=1)
        box_offset = np.hypot(*((low + high) / 2 - (SIZE - 1) / 2))
        mass_offset = np.hypot(*(points.mean(axis=1) - (SIZE - 1) / 2))
        return {
            "size": (high - low + 1).max() / SIZE,
            "line width": np.log(line_width(self.drawing, self._traced[2])),
            "centring": min(box_offset, mass_offset) / SIZE,
        }


def prepare_together(pictures: list[Picture]) -> None:
    """Make the prototypes that these pictures lack, which is quicker than one at a time."""
    lacking = [picture for picture in pictures if "prototype" not in vars(picture)]
    for picture, prototype in zip(lacking, prepare_all([p.drawing for p in lacking]), strict=True):
        picture.prototype = prototype


def _unframed(still: Image.Image) -> NDArray[np.uint8]:
    """Plotting programs rule a line around their films, which would be measured as ink."""
    return np.asarray(ImageOps.crop(still, min(still.size) // 100))


def _timing(delays: tuple[int, ...]) -> dict[str, float]:
    return {"duration": np.log(sum(delays)), "frame rate": -np.log(np.median(delays))}


def _writing(png: bytes) -> dict[str, float]:
    """Measure against the picture's height, since its width goes with the length of the text."""
    ink = _SPECK
    with suppress(InputError):
        ink = read_ink(png, "A picture")
    rows = np.flatnonzero(ink.any(axis=1))
    width = ink.sum() / max(thin(ink, method="zhang").sum(), 1)
    return {"size": (np.ptp(rows) + 1) / len(ink), "line width": np.log(width / len(ink))}


def _tones(pixels: NDArray[np.uint8]) -> dict[str, float]:
    counts = np.bincount(pixels[..., pixels.shape[2] // 2].ravel())
    paper = counts.argmax()
    levels = np.flatnonzero(counts)
    return {
        "grey levels": np.log(len(levels)),
        "paper": paper / 255,
        "contrast": np.abs(levels - paper).max() / 255,
        "colour": float(_chroma(pixels).max()),
    }


def _exposure(pixels: NDArray[np.uint8]) -> dict[str, float]:
    grey = sum(np.moveaxis(pixels / 255, 2, 0)) / pixels.shape[2]
    return {
        "brightness": float(np.mean(grey)),
        "tonal range": float(np.std(grey)),
        "colour": float(_chroma(pixels).mean()),
    }


def _chroma(pixels: NDArray[np.uint8]) -> NDArray[np.float64]:
    channels = np.moveaxis(pixels, 2, 0).copy()
    return np.ptp(channels, axis=0) / 255


def _bars(grey: NDArray[np.uint8]) -> float:
    """Measure the share of an image that is padding: plain bands that end in a straight edge."""
    share = 0.0
    levels = grey.astype(np.int16)
    for rows in levels, levels[::-1], levels.T, levels.T[::-1]:
        unlike_edge = np.abs(rows - np.sort(rows[0])[rows.shape[1] // 2]) > 2
        depth = int(unlike_edge.any(axis=1).argmax())
        if unlike_edge[depth].mean() > 0.85:  # A drawing's margin ends in only a little ink.
            share += depth / len(rows)
    return share
