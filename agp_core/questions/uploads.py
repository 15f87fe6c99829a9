"""The pictures and strokes in a researcher's folder, zip or file are listed here, undecoded."""

import hashlib
import statistics
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from posixpath import basename, splitext
from typing import IO, BinaryIO

import numpy as np
from PIL import Image

from agp_core.drawings import Strokes, stroke_files
from agp_core.drawings.formats import Item, can_read, holds_many, read_items, stream_items
from agp_core.drawings.recordings import is_recording
from agp_core.errors import InputError, first_few
from agp_core.files.animations import open_animation
from agp_core.files.images import MAX_TOTAL_PIXELS, image_size, is_image
from agp_core.files.reading import Opener, Source, list_streams, natural, opened, read_whole

Streams = dict[str, Opener]
"""Each path of an upload has a function that opens the file."""

SHEET = 3.5
"""A picture with this many times the usual area, where nearly all are alike, is a contact sheet."""


@dataclass(frozen=True)
class Entry:
    """An entry is one picture or one drawing's strokes."""

    path: str
    streams: Streams
    item: Item | None = None
    """This is given where the file holds many, and so has been read already."""

    @property
    def name(self) -> str:
        return self.item.name if self.item else self.path

    @property
    def is_picture(self) -> bool:
        return isinstance(self.item.content, Image.Image) if self.item else _is_raster(self.path)

    def data(self, path: str | None = None) -> bytes:
        with self.streams[path or self.path]() as file:
            return read_whole(file, path or self.path)

    def content(self) -> Image.Image | Strokes:
        """Return what is to be redrawn, which a film cannot be."""
        if self.item:
            return self.item.content
        data = self.data()
        if self.is_picture and open_animation(data, self.path):
            raise InputError(
                f"{self.path}: a film is played as it is, so it cannot be redrawn in a look, or "
                "stand beside drawings or strokes. Give its strokes, or films for every source."
            )
        return read_items(self.path, data)[0].content

    def strokes_beside(self) -> Strokes | None:
        """Read the strokes that were saved beside a picture, in its pixels."""
        path = stroke_files.beside(self.path)
        if self.item or not self.is_picture or path not in self.streams:
            return None
        return stroke_files.read_strokes(self.data(path), path)

    @cached_property
    def summary(self) -> tuple[bytes, tuple[int, int] | None]:
        """This is a digest of the content, and a picture's width and height."""
        if self.item is None:
            data = self.data()
            size = image_size(data, self.path) if self.is_picture else None
        elif isinstance(content := self.item.content, Image.Image):
            data, size = content.tobytes(), content.size
        else:
            data, size = np.concatenate(content, axis=None).tobytes(), None
        return hashlib.sha256(data).digest(), size

    @property
    def size(self) -> tuple[int, int] | None:
        return self.summary[1]


@contextmanager
def open_upload(source: Source, name: str) -> Iterator[Streams]:
    """List a folder, a zip, or one file of pictures or strokes, which `name` then names."""
    with opened(source, name) as place:
        if isinstance(place, Path) or not can_read(name):
            yield list_streams(place, name, large=holds_many)
        else:
            yield {basename(name): lambda: nullcontext(_rewound(place))}


def _rewound(file: BinaryIO) -> IO[bytes]:
    file.seek(0)
    return file


def drawing_files(paths: Iterable[str], streams: Streams) -> list[str]:
    """Keep, in natural order, the paths that hold drawings which no picture beside them shows."""
    readable = [path for path in natural(paths) if can_read(path)]
    pictured = {stem(path) for path in readable if _is_raster(path)}
    return [
        path
        for path in readable
        if _is_raster(path) or not (stem(path) in pictured or _is_prose(path, streams))
    ]


def entries_in(path: str, streams: Streams, limit: int) -> list[Entry]:
    """List a file's drawings, or the first `limit` of them."""
    if not holds_many(path):
        return [Entry(path, streams)]
    with streams[path]() as file:
        return [Entry(path, streams, item) for item in stream_items(path, file, limit=limit)]


def stem(path: str) -> str:
    strokes = path.lower().endswith(stroke_files.SUFFIX)
    return path[: -len(stroke_files.SUFFIX)] if strokes else splitext(path)[0]


def survey_entries(entries: Iterable[Entry]) -> int:
    """Return the largest picture's pixel count. Every file that is no image is refused at once."""
    areas = [0]
    problems: list[str] = []
    for entry in entries:
        try:
            areas.append(_area(entry))
        except InputError as error:
            problems += error.problems
    if sum(areas) > MAX_TOTAL_PIXELS:
        limit = f"{MAX_TOTAL_PIXELS // 10**9} billion pixels"
        problems.append(f"The pictures hold more than the limit of {limit}. Scale them down.")
    if problems:
        raise InputError(*problems)
    return max(areas)


def contact_sheets(entries: Sequence[Entry]) -> set[str]:
    """Name the grids of samples, which scripts often save beside the samples themselves."""
    areas = [_area(entry) for entry in entries]
    usual = statistics.mode(areas) if areas else 0
    if not usual or areas.count(usual) < 0.8 * len(areas):
        return set()
    return {entry.name for entry in entries if _area(entry) > SHEET * usual}


def usual_edge(entries: Iterable[Entry]) -> int | None:
    """Return the median of the pictures' longer sides. Strokes have none."""
    edges = [max(entry.size) for entry in entries if entry.size]
    return int(statistics.median(edges)) if edges else None


def listed(names: Iterable[str], most: int = 5) -> str:
    return first_few(natural(names), most)


def _area(entry: Entry) -> int:
    return entry.size[0] * entry.size[1] if entry.size else 0


def _is_raster(path: str) -> bool:
    return is_image(path) and not path.lower().endswith(".svg")


def _is_prose(path: str, streams: Streams) -> bool:
    """Captions and logs are .txt files too, but no line at their top says START."""
    if not is_recording(path):
        return False
    with streams[path]() as file:
        return b"START" not in [line.strip(b'\xef\xbb\xbf",;\t ') for line in _top(file)]


def _top(file: IO[bytes]) -> list[bytes]:
    return file.read(500).replace(b"\0", b"").lstrip(b"\xff\xfe").upper().splitlines()[:5]
