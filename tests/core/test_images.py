from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageCms, ImageDraw, ImageOps, PngImagePlugin
from scipy import ndimage

from agp_core.drawings.ink import read_drawing
from agp_core.errors import InputError
from agp_core.files.images import encode_png, open_image
from tests.core.saving import pixels, png_claiming, problems, saved, scribble

PLAIN = scribble()
INK = np.asarray(PLAIN) == 0
FORMATS = ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF"]


def on_clear(colour, mode="RGBA"):
    image = Image.new("RGBA", PLAIN.size, colour)
    image.putalpha(ImageOps.invert(PLAIN))
    return image.convert(mode)


def deep(ink, paper, dtype=np.uint16):
    return Image.fromarray(np.where(INK, ink, paper).astype(dtype))


def clear_palette():
    image = Image.fromarray(INK.astype(np.uint8))
    image.putpalette([0] * 6)
    return saved(image, transparency=0)


def turned(format):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(PLAIN.rotate(90), format, exif=exif)


SAVED = {
    **{format: saved(PLAIN.convert("RGB"), format) for format in FORMATS},
    **{f"rotated {format}": turned(format) for format in ["JPEG", "PNG", "WEBP", "TIFF"]},
    "1-bit": saved(PLAIN.convert("1")),
    "fax": saved(PLAIN.convert("1"), "TIFF", compression="group4"),
    "palette": saved(PLAIN.convert("P")),
    "clear palette": clear_palette(),
    "black on clear": saved(on_clear("black")),
    "white on clear": saved(on_clear("white")),
    "grey on clear": saved(on_clear("black", "LA")),
    "16-bit": saved(deep(1000, 65535)),
    "16-bit on clear": saved(deep(1000, 0), transparency=0),
    "16-bit big-endian": saved(deep(1000, 65535, ">u2"), "TIFF"),
    "float": saved(deep(0, 1, np.float32), "TIFF"),
    "CMYK JPEG": saved(PLAIN.convert("CMYK"), "JPEG"),
    "CMYK TIFF": saved(PLAIN.convert("CMYK"), "TIFF"),
    "broken profile": saved(PLAIN.convert("RGB"), icc_profile=b"nonsense"),
    "animation": saved(PLAIN, "GIF", save_all=True, append_images=[scribble(1)]),
}


def strays(drawing, truth, reach=2):
    """Pixels of either drawing that lie far from the other's ink."""
    near = [ndimage.binary_dilation(ink, iterations=reach) for ink in (drawing, truth)]
    return (drawing & ~near[1]).sum() + (truth & ~near[0]).sum()


@pytest.mark.parametrize("kind", SAVED)
def test_however_an_image_is_saved_it_shows_the_same(kind):
    image = open_image(SAVED[kind], kind)
    assert image.mode in ("L", "RGB")
    assert np.abs(np.asarray(image.convert("L"), int) - np.asarray(PLAIN)).mean() < 2
    assert (read_drawing(SAVED[kind], kind) == INK).all()


@given(arrays(np.uint8, st.sampled_from([(1, 1), (7, 3), (4, 5, 3)])))
def test_encoding_and_opening_keep_every_pixel(array):
    image = open_image(encode_png(array), "a.png")
    assert image.convert("RGB").tobytes() == Image.fromarray(array).convert("RGB").tobytes()


def test_nothing_but_pixels_survives():
    text = PngImagePlugin.PngInfo()
    text.add_text("Software", "a model")
    image = open_image(saved(PLAIN, pnginfo=text, dpi=(300, 300)), "a.png")
    assert not image.info
    assert encode_png(np.asarray(image)) == encode_png(np.asarray(PLAIN))


def test_a_colour_profile_is_applied_before_it_is_dropped():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    data = saved(Image.new("RGB", (2, 2), "red"), icc_profile=swapped)
    assert open_image(data, "a.png").getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=2)


@pytest.mark.parametrize(("ink", "paper"), [(255, 0), (200, 60), (170, 230), (0, 90)])
def test_ink_is_found_whatever_its_shade(ink, paper):
    assert (read_drawing(saved(deep(ink, paper, np.uint8)), "a.png") == INK).all()


@pytest.mark.parametrize(("side", "width"), [(28, 1), (64, 2), (256, 1), (500, 20), (2000, 2)])
def test_a_line_stays_whole_at_any_size(side, width):
    drawing = read_drawing(saved(scribble(0, (side, side), width)), "a.png")
    assert ndimage.label(drawing, np.ones((3, 3)))[1] == 1
    assert strays(drawing, INK, reach=5 if side == 28 else 4) == 0


@pytest.mark.parametrize(("ink", "paper"), [(0, 255), (255, 0), (60, 220)])
@pytest.mark.parametrize("side", [20, 105, 400])
def test_a_crop_that_is_mostly_ink_is_not_read_in_negative(ink, paper, side):
    ring = Image.new("L", (800, 800), paper)
    ImageDraw.Draw(ring).ellipse((0, 0, 799, 799), outline=ink, width=220)
    drawing = read_drawing(saved(ring.resize((side, side), Image.Resampling.BOX), "PNG"), "ring")
    assert 0.55 < drawing.mean() < 0.7 and not drawing[52, 52] and not drawing[0, 0]


def test_a_wide_image_keeps_its_proportions():
    page = Image.new("L", (420, 210), 255)
    page.paste(0, (190, 85, 230, 125))
    rows, columns = read_drawing(saved(page), "a.png").nonzero()
    assert np.ptp(rows) == pytest.approx(np.ptp(columns), abs=1)
    assert (rows.mean(), columns.mean()) == pytest.approx((52, 52), abs=1)


@pytest.mark.parametrize("ink", [0.15, 0.6])
def test_the_shadow_on_a_photographed_page_is_not_ink(ink):
    page = np.where(np.asarray(scribble(0, (900, 900), 9)) == 0, ink, 1)
    photo = page * np.linspace(120, 235, 900) + np.random.default_rng(0).normal(0, 3, page.shape)
    data = saved(Image.fromarray(photo.clip(0, 255).astype(np.uint8)), "JPEG")
    assert strays(read_drawing(data, "a.jpg"), INK, reach=3) == 0


@pytest.mark.parametrize("size", [(1, 1), (105, 105), (400, 3)])
@pytest.mark.parametrize("colour", ["white", "black", "#0000"])
def test_a_blank_image_is_no_drawing(size, colour):
    assert problems(read_drawing, saved(Image.new("RGBA", size, colour)), "a.png") == [
        "a.png: blank. It shows no drawing."
    ]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("size", [(8001, 8000), (10_000, 10_000), (10**5, 10**5), (1, 10**7)])
def test_a_huge_image_is_refused_from_its_header(size):
    assert "a.png: larger than the limit" in problems(open_image, png_claiming(*size), "a.png")[0]


def test_other_formats_and_cut_files_are_refused_by_name():
    assert "a.png: not a PNG" in problems(open_image, saved(PLAIN, "EPS"), "a.png")[0]
    assert "a.png: not a PNG" in problems(open_image, b"", "a.png")[0]
    assert "a.png: a damaged image" in problems(open_image, saved(PLAIN)[:150], "a.png")[0]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("format", FORMATS)
@given(position=st.integers(0, 130), byte=st.integers(0, 255))
def test_a_corrupted_image_is_read_or_refused(format, position, byte):
    data = bytearray(SAVED[format])
    data[position] = byte
    with suppress(InputError):
        assert read_drawing(bytes(data), "a").shape == (105, 105)


@given(arrays(bool, (105, 105), fill=st.just(False)).filter(np.any))
def test_a_black_and_white_drawing_of_our_size_is_read_exactly(ink):
    assert (pixels(encode_png(~ink)) == ~ink).all()
    assert (read_drawing(encode_png(~ink), "a.png") == ink).all()
