"""Image files in, plain pixels out, and the one encoder."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from agp_core.drawings import SIZE, Drawing
from agp_core.drawings.files import Files
from agp_core.errors import InputError

MAX_PIXELS = 64 * 10**6
MAX_TOTAL_PIXELS = 20 * 10**9
MIN_CONTRAST = 24
"""Grey levels between ink and paper, below which an image is blank."""

T = TypeVar("T")

_MAX_THREADS = 4
_THREADS_PAY_FROM = 200 * 200
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
_SUFFIXES = (".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".gif", ".bmp", ".tif", ".tiff")
_OTHER_PICTURES = (".heic", ".heif", ".avif", ".jxl", ".svg", ".eps", ".psd", ".pgm", ".ppm")


def is_image(path: str) -> bool:
    """True also of pictures that we cannot read, so that they are refused and not passed over."""
    return path.lower().endswith(_SUFFIXES + _OTHER_PICTURES)


def encode_png(array: NDArray[np.uint8] | NDArray[np.bool_]) -> bytes:
    """A PNG without metadata. Its header depends on the array's shape and type alone."""
    out = BytesIO()
    Image.fromarray(array).save(out, "PNG")
    return out.getvalue()


def open_image(data: bytes, name: str, *, enough: int | None = None) -> Image.Image:
    """An upright image on white, without metadata: "RGB" if it shows colour, otherwise "L".

    With `enough`, a large JPEG is decoded faster, at a smaller size of at least that many pixels.
    """
    with _decoding(data, name) as image:
        if enough:
            image.draft(None, (enough, enough))
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        plain = _without_idle_colour(_on_white(_eight_bit(image)))
    plain.info = {}
    return plain


def read_drawing(data: bytes, name: str) -> Drawing:
    """The ink in an image of any size, be it dark on light or light on dark."""
    grey = open_image(data, name, enough=10 * SIZE).convert("L")
    counts = np.array(grey.histogram())
    cut = _split_level(counts)
    if cut is None:
        raise InputError(f"{name}: blank. It shows no drawing.")
    if counts[: cut + 1].sum() > counts[cut + 1 :].sum():
        grey, cut = ImageOps.invert(grey), 254 - cut
    ink = _shrunk_ink(grey, cut) if max(grey.size) > SIZE else _enlarged_ink(grey, cut)
    if not ink.any():
        raise InputError(f"{name}: blank. Its marks are too small to be a drawing.")
    drawing = np.zeros((SIZE, SIZE), bool)
    top, left = (SIZE - ink.shape[0]) // 2, (SIZE - ink.shape[1]) // 2
    drawing[top : top + ink.shape[0], left : left + ink.shape[1]] = ink
    return drawing


def survey(files: Files, name: str) -> float:
    """Pixels per image, from the headers alone. Refuses what would take hours to decode."""
    total = 0
    for path, read in files.items():
        # A file's own faults are listed when it is decoded.
        with suppress(InputError), _decoding(read(), path) as image:
            total += image.width * image.height
        if total > MAX_TOTAL_PIXELS:
            raise InputError(
                f"{name}: its images hold more than the limit of {MAX_TOTAL_PIXELS // 10**9} "
                "billion pixels in all. Scale them down."
            )
    return total / max(len(files), 1)


def map_images(
    work: Callable[[str], T], names: Iterable[str], pixels: float, problems: list[str]
) -> Iterator[T]:
    """Apply `work` in order, adding each refusal to `problems` and going on.

    Pillow lets other threads run while it codes an image, which pays if images have many `pixels`.
    """

    def attempt(name: str) -> T | InputError:
        try:
            return work(name)
        except InputError as error:
            return InputError(*error.problems)  # Without the traceback, which holds the pixels.

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
    try:
        for result in (pool.map if pixels > _THREADS_PAY_FROM else map)(attempt, names):
            if isinstance(result, InputError):
                problems += result.problems
            else:
                yield result
    finally:
        pool.shutdown(cancel_futures=True)


def scaled(image: Image.Image, edge: int, method: Image.Resampling) -> Image.Image:
    """The image in proportion, with its longer side `edge` pixels long."""
    width, height = (max(1, round(side * edge / max(image.size))) for side in image.size)
    return image.resize((width, height), method, reducing_gap=3)


@contextmanager
def _decoding(data: bytes, name: str) -> Iterator[Image.Image]:
    try:
        image = Image.open(BytesIO(data), formats=_FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(
            f"{name}: larger than the limit of {MAX_PIXELS // 10**6} million pixels. Scale it down."
        ) from error
    except UnidentifiedImageError as error:
        raise InputError(f"{name}: not a PNG, JPEG, WebP, GIF, BMP or TIFF image.") from error
    except Exception as error:  # Pillow's decoders raise a dozen kinds on a broken file.
        raise InputError(f"{name}: a damaged image ({error}).") from error


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep greys at 255, which turns most of them white."""
    if not image.mode.startswith(("I", "F")):
        return image
    levels = np.nan_to_num(np.asarray(image, np.float32))
    white = next((top for top in (1, 255, 65535) if levels.max() <= top), levels.max())
    if "transparency" in image.info:
        levels = np.where(levels == image.info["transparency"], white, levels)
    return Image.fromarray(np.rint(levels.clip(0) * (255 / white)).astype(np.uint8))


def _on_white(image: Image.Image) -> Image.Image:
    if not image.has_transparency_data:
        return image.convert("L" if image.mode in ("1", "L") else "RGB")
    layer = image.convert("RGBA")
    flat = Image.new("RGB", image.size, "white")
    flat.paste(layer, mask=layer)
    alpha = layer.getchannel("A")
    if np.min(flat.getextrema()) > 255 - MIN_CONTRAST and np.min(alpha.getextrema()) == 0:
        return ImageOps.invert(alpha)  # White ink on a clear ground would vanish.
    return flat


def _without_idle_colour(image: Image.Image) -> Image.Image:
    if image.mode == "L":
        return image
    red, green, blue = image.split()
    return red if red.tobytes() == green.tobytes() == blue.tobytes() else image


def _split_level(counts: NDArray[np.int64]) -> int | None:
    """The lightest grey of the darker class by Otsu's method, or None without two classes."""
    dark = np.cumsum(counts, dtype=float)
    mass = np.cumsum(counts * np.arange(256), dtype=float)
    light = dark[-1] - dark
    gap = (mass[-1] - mass) / np.maximum(light, 1) - mass / np.maximum(dark, 1)
    spread = dark * light * gap**2
    best = np.flatnonzero(spread == spread.max())
    cut = int(best[len(best) // 2])
    return cut if spread[cut] > 0 and gap[cut] >= MIN_CONTRAST else None


def _enlarged_ink(grey: Image.Image, cut: int) -> NDArray[np.bool_]:
    return np.asarray(scaled(grey, SIZE, Image.Resampling.BICUBIC)) <= cut


def _shrunk_ink(grey: Image.Image, cut: int) -> NDArray[np.bool_]:
    """Ink is found before shrinking, or a fine pen on a large scan would fade into the paper."""
    ink = grey.point([255 * (level <= cut) for level in range(256)])
    cover = np.asarray(scaled(ink, SIZE, Image.Resampling.BOX))
    # Half of what the line covers where it is full, which for a fine line is part of a pixel.
    return cover > (np.percentile(cover[cover > 0], 60) / 2 if cover.any() else 0)
