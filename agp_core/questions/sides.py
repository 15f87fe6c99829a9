"""Bring a question's two sides to one size, one mode and one encoder."""

import numpy as np
from PIL import Image

from agp_core.drawings.images import encode_png, open_image
from agp_core.drawings.ink import scaled

MAX_EDGE = 512


def open_stimulus(data: bytes, name: str) -> Image.Image:
    image = open_image(data, name, enough=2 * MAX_EDGE)
    return scaled(image, min(max(image.size), MAX_EDGE), Image.Resampling.LANCZOS)


def encode_alike(
    human: list[Image.Image], machine: list[Image.Image]
) -> tuple[tuple[bytes, ...], tuple[bytes, ...]]:
    """The finer side is scaled down to the coarser, as scaling up would leave a tell-tale blur."""
    edge = min(max(max(image.size) for image in side) for side in (human, machine))
    images = [scaled(image, edge, Image.Resampling.LANCZOS) for image in human + machine]
    size = max(image.width for image in images), max(image.height for image in images)
    mode = "RGB" if any(image.mode == "RGB" for image in images) else "L"
    files = tuple(encode_png(np.asarray(_padded(image, size).convert(mode))) for image in images)
    return files[: len(human)], files[len(human) :]


def _padded(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Centred on more of its own paper, whose colour is the median along the border."""
    if image.size == size:
        return image
    pixels = np.atleast_3d(np.asarray(image))
    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    page = Image.new(image.mode, size, tuple(np.median(border, axis=0).astype(int).tolist()))
    page.paste(image, ((size[0] - image.width) // 2, (size[1] - image.height) // 2))
    return page
