"""A corpus is people's drawings, by alphabet and character, with their strokes where known."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from io import SEEK_END, BytesIO
from pathlib import Path
from posixpath import splitext
from typing import BinaryIO

from agp_core.drawings import Drawing, Strokes, stroke_files
from agp_core.drawings.canvas import item_drawing, item_strokes, strokes_of_picture
from agp_core.drawings.categories import read_categories
from agp_core.drawings.formats import Item, can_read, holds_many, read_items
from agp_core.drawings.ink import read_drawing
from agp_core.drawings.recordings import starts_as_recording
from agp_core.errors import InputError
from agp_core.files.images import encode_png, is_image, map_images, survey
from agp_core.files.reading import (
    MAX_BYTES,
    MAX_FILES,
    Files,
    Opener,
    Source,
    as_files,
    list_streams,
    natural,
    opened,
    source_name,
    zip_stem,
)
from agp_core.files.writing import write_zip
from agp_core.names import Progress

_LAYOUT = "alphabet/character/drawing.png"

Character = list[str]
"""A character is listed as the keys of its drawings."""


class Corpus:
    """Drawings have keys such as "Greek/character01/0394_01.png", and are decoded on demand."""

    def __init__(
        self,
        name: str,
        keys: Iterable[str],
        drawing: Callable[[str], Drawing],
        strokes: Callable[[str], Strokes | None] = lambda key: None,
        *,
        note: str = "",
    ) -> None:
        self.name = name
        self.alphabets = _grouped(keys)
        """This leads from alphabet to character to keys, each level in natural order."""
        self.drawing = drawing
        self.strokes = strokes
        """This gives a drawing's recorded strokes in its own pixels, or None if there are none."""
        self.note = note
        """This tells the user what was left out of the files, if anything was."""
        self.files: Files = {}
        """These are the drawings' files, where each drawing has one of its own."""

    def __iter__(self) -> Iterator[str]:
        for characters in self.alphabets.values():
            for keys in characters.values():
                yield from keys

    def __len__(self) -> int:
        return sum(1 for _ in self)


class FileCorpus(Corpus):
    """This corpus has a file for each drawing, and may have recordings of its pictures."""

    def __init__(self, name: str, files: Files, recordings: Files | None = None) -> None:
        # A key names a picture, so that it stays the same once the corpus is packed.
        self._paths = {path if _is_picture(path) else f"{path}.png": path for path in files}
        super().__init__(name, self._paths, self._drawing, self._strokes)
        self.files = files
        self._recordings = recordings or {}

    def _drawing(self, key: str) -> Drawing:
        if self._paths[key] == key:
            return read_drawing(self.files[key](), key)
        return item_drawing(self._item(key))

    def _item(self, key: str) -> Item:
        return read_items(self._paths[key], self.files[self._paths[key]]())[0]

    def _strokes(self, key: str) -> Strokes | None:
        if self._paths[key] != key:
            return item_strokes(self._item(key))
        for path in stroke_files.beside(key), splitext(key)[0] + ".txt":
            data = self._recordings[path]() if path in self._recordings else None
            if data is not None and (not path.endswith(".txt") or starts_as_recording(data)):
                return strokes_of_picture(path, data, self.files[key]())
        return None


def read_corpus(source: Source, *, name: str | None = None) -> Corpus:
    """Open a folder, a zip or one file of many drawings. An open file may be closed afterwards."""
    own_name = source_name(source)
    label = name or own_name
    with opened(source, label) as place:
        if not isinstance(place, Path) and holds_many(own_name):
            file = place
            return _of_categories(name or splitext(label)[0], {own_name: lambda: nullcontext(file)})
        held = place if isinstance(place, Path) else _in_memory(place, label)
        streams = list_streams(held, label, large=holds_many)
    many = {path: opener for path, opener in streams.items() if holds_many(path)}
    files = as_files({path: streams[path] for path in streams if path not in many})
    drawings = _drawing_files(files)
    if many and _deep_enough(drawings) <= len(many):
        return _of_categories(name or zip_stem(label), many)
    if not drawings:
        raise InputError(
            f"{label}: holds no images or strokes. Lay a corpus out as {_LAYOUT}, "
            "or bring an .ndjson, .npz or .npy file for each category."
        )
    recordings = {"/".join(path.split("/")[-3:]): files[path] for path in files.keys() - drawings}
    return FileCorpus(name or zip_stem(label), _by_key(drawings, label), recordings)


def pack_corpus(corpus: Corpus, *, progress: Progress | None = None) -> bytes:
    """Check every drawing, and return a small zip that `read_corpus` opens to the same ones."""

    def pack(key: str) -> Iterable[tuple[str, bytes]]:
        files = {key: encode_png(~corpus.drawing(key))}
        if strokes := corpus.strokes(key):
            files[stroke_files.beside(key)] = stroke_files.write_strokes(strokes)
        return files.items()

    largest, total = survey(corpus.files, corpus.name), len(corpus)
    packed: dict[str, bytes] = {}
    # Pictures whose names differ only in their suffix share one file of strokes.
    for done, files in enumerate(map_images(pack, corpus, largest), start=1):
        packed.update(files)
        if progress:
            progress(done, total)
    if len(packed) > MAX_FILES:
        raise InputError(f"{corpus.name}: over the limit of {MAX_FILES:,} pictures and recordings.")
    out = BytesIO()
    write_zip(packed.items(), out)
    return out.getvalue()


def _of_categories(name: str, files: dict[str, Opener]) -> Corpus:
    items, note = read_categories(files, name)
    return Corpus(
        name,
        items,
        lambda key: item_drawing(items[key]),
        lambda key: item_strokes(items[key]),
        note=note,
    )


def _is_picture(path: str) -> bool:
    return is_image(path) and not path.lower().endswith(".svg")


def _deep_enough(paths: Iterable[str]) -> int:
    return sum(path.count("/") >= 2 for path in paths)


def _drawing_files(files: Files) -> Files:
    """Leave out notes, and strokes that only record a picture."""
    readable = {path: read for path, read in files.items() if can_read(path)}
    images = {path: read for path, read in readable.items() if is_image(path)}
    # Among strokes, a lone picture is a cover.
    if _deep_enough(images) > 1 or (images and len(readable) <= len(images) + 1):
        return images
    return {
        path: read
        for path, read in readable.items()
        if not path.lower().endswith(".txt") or starts_as_recording(read())
    }


def _in_memory(file: BinaryIO, name: str) -> BinaryIO:
    """Return a copy of the zip, so that the corpus outlives the file and survives a fork."""
    if file.seek(0, SEEK_END) > MAX_BYTES:
        raise InputError(f"{name}: larger than the limit of {MAX_BYTES // 10**9} GB.")
    file.seek(0)
    return BytesIO(file.read())


def _by_key(images: Files, name: str) -> Files:
    """Drop the enclosing folders, taking the depth of most images to be the drawings'."""
    paths = [tuple(path.split("/")) for path in sorted(images)]
    depths = Counter(map(len, paths))
    depth = max(depths, key=lambda depth: (depths[depth], depth))
    if depth < 3:
        raise InputError(f"{name}: its images, such as {min(images)}, are not in {_LAYOUT} form.")
    drawings = [parts for parts in paths if len(parts) == depth]
    if {parts[-2].lower() for parts in drawings} >= {"human", "machine"}:
        raise InputError(f"{name}: this is a question set. Lay a corpus out as {_LAYOUT}.")
    alphabets = sorted({parts[:-2] for parts in drawings})
    # A picture in an enclosing folder is a cover, not a drawing that was mislaid.
    enclosing = {folder[:end] for folder in alphabets for end in range(len(folder))}
    problems = _namesakes(alphabets) + [
        f"{'/'.join(parts)}: out of place. The other images are laid out as {_LAYOUT}."
        for parts in paths
        if len(parts) != depth and parts[:-1] not in enclosing
    ]
    if problems:
        raise InputError(*problems)
    return {"/".join(parts[-3:]): images["/".join(parts)] for parts in drawings}


def _namesakes(alphabets: list[tuple[str, ...]]) -> list[str]:
    first: dict[str, tuple[str, ...]] = {}
    return [
        f"{'/'.join(folder)}: {'/'.join(other)} has the same name. Merge them or rename one."
        for folder in alphabets
        if (other := first.setdefault(folder[-1], folder)) != folder
    ]


def _grouped(keys: Iterable[str]) -> dict[str, dict[str, Character]]:
    tree: dict[str, dict[str, Character]] = defaultdict(lambda: defaultdict(list))
    for key in keys:
        alphabet, character, _ = key.split("/")
        tree[alphabet][character].append(key)
    return {
        alphabet: {name: natural(tree[alphabet][name]) for name in natural(tree[alphabet])}
        for alphabet in natural(tree)
    }
