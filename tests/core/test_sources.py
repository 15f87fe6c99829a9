import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from scipy import ndimage

from agp_core.drawings import omniglot, sample
from agp_core.drawings.sources import open_corpus
from tests.core.saving import corpus_files, problems, under, unzipped, zipped


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The folder behind a server on loopback, which stands in for Omniglot's address."""
    files = corpus_files(alphabets=1)
    zips = {
        name: zipped(under(f"{name[:-4]}/{name[7]}", files)).getvalue() for name in omniglot.SHA256
    }
    folder = unzipped(zips, tmp_path / "served")
    sums = {name: hashlib.sha256(data).hexdigest() for name, data in zips.items()}
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(omniglot, "URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(omniglot, "SHA256", sums)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder
        server.shutdown()


def test_omniglot_is_both_halves_downloaded_once(served, tmp_path):
    steps = []
    corpus = open_corpus("omniglot", cache=tmp_path / "cache", progress=lambda *s: steps.append(s))
    assert (corpus.name, list(corpus.alphabets)) == ("omniglot", ["bA1", "eA1"])
    assert steps[-1] == ((served / "images_evaluation.zip").stat().st_size,) * 2
    for path in served.iterdir():
        path.unlink()
    assert list(open_corpus("omniglot", cache=tmp_path / "cache")) == list(corpus)


def test_a_download_with_the_wrong_checksum_is_not_kept(served, tmp_path):
    (served / "images_background.zip").write_bytes(zipped(corpus_files()).getvalue())
    assert "wrong checksum" in problems(open_corpus, "omniglot", cache=tmp_path / "cache")[0]
    assert not list((tmp_path / "cache").iterdir())


def test_a_failed_download_says_where_to_put_the_file(served, tmp_path):
    (served / "images_evaluation.zip").unlink()
    [problem] = problems(open_corpus, "omniglot", cache=tmp_path / "cache")
    assert problem.startswith("images_evaluation.zip: the download failed")
    assert str(tmp_path / "cache") in problem


def test_a_damaged_copy_in_the_cache_is_fetched_again(served, tmp_path):
    cache = unzipped({"images_background.zip": b"half"}, tmp_path / "cache")
    assert len(open_corpus("omniglot", cache=cache)) == 12


def test_the_published_files_download_and_open(served, tmp_path, monkeypatch, data):
    name = "images_background_small1.zip"
    (served / name).write_bytes((data / "omniglot" / name).read_bytes())
    published = "f38eb80f801274ac2b4dff5b24289016bfaba4a7d5bb50deebf27104ad6cb8a4"
    monkeypatch.setattr(omniglot, "SHA256", {name: published})
    corpus = open_corpus("omniglot", cache=tmp_path / "cache")
    assert corpus.alphabets["Greek"]["character01"][0] == "Greek/character01/0394_01.png"


def test_anything_else_is_a_path(tmp_path):
    assert len(open_corpus(str(unzipped(corpus_files(), tmp_path)))) == 12
    assert "omniglott: no such corpus" in problems(open_corpus, "omniglott")[0]


def test_the_sample_uses_each_digit_image_once():
    sources = [glyph.pixels.tobytes() for _, glyph in sample._glyphs()]
    assert len(set(sources)) == len(open_corpus("sample")) == 6 * 19 * 20


def test_sample_drawings_are_fine_lines_clear_of_the_edge():
    corpus = open_corpus("sample")
    for key in list(corpus)[::11]:
        drawing = corpus.drawing(key)
        assert (drawing.shape, drawing.dtype) == ((105, 105), bool)
        assert 100 < drawing.sum() == drawing[1:-1, 1:-1].sum()
        assert ndimage.distance_transform_edt(drawing).max() < 7


def test_characters_within_a_sample_alphabet_can_be_told_apart():
    corpus = open_corpus("sample")
    characters = corpus.alphabets["Mirrored"].values()
    ink = np.array([[corpus.drawing(key) for key in keys] for keys in characters], np.float32)
    blurred = ndimage.gaussian_filter(ink, (0, 0, 5, 5))[..., ::3, ::3]
    first, second = (half.mean(1).reshape(len(ink), -1) for half in np.split(blurred, 2, axis=1))
    nearest = np.linalg.norm(first[:, None] - second, axis=2).argmin(1)
    assert nearest.tolist() == list(range(len(ink)))
