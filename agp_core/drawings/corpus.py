"""People's drawings, laid out as alphabet/character/drawing.png."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from io import SEEK_END, BytesIO
from pathlib import Path

from agp_core.drawings import Drawing
from agp_core.drawings.files import (
    MAX_BYTES,
    Files,
    Source,
    list_files,
    natural,
    source_name,
    unreadable,
    write_zip,
    zip_stem,
)
from agp_core.drawings.images import encode_png, is_image, map_images, read_drawing, survey
from agp_core.errors import InputError

_LAYOUT = "alphabet/character/drawing.png"


class Corpus:
    """Drawings under keys such as "Greek/character01/0394_01.png", decoded when asked for."""

    def __init__(self, name: str, keys: Iterable[str], drawing: Callable[[str], Drawing]) -> None:
        self.name = name
        self.alphabets = _grouped(keys)
        """Alphabet → character → keys, each level in natural order."""
        self._drawing = drawing

    def drawing(self, key: str) -> Drawing:
        return self._drawing(key)

    def __iter__(self) -> Iterator[str]:
        for characters in self.alphabets.values():
            for keys in characters.values():
                yield from keys

    def __len__(self) -> int:
        return sum(1 for _ in self)


class FileCorpus(Corpus):
    """A corpus of image files."""

    def __init__(self, name: str, files: Files) -> None:
        super().__init__(name, files, lambda key: read_drawing(files[key](), key))
        self.files = files


def read_corpus(source: Source, *, name: str | None = None) -> FileCorpus:
    """Open a folder or zip and check its layout. The caller may close an open file afterwards."""
    label = name or source_name(source)
    files = list_files(_detached(source, label), label)
    images = {path: read for path, read in files.items() if is_image(path)}
    if not images:
        raise InputError(f"{label}: holds no images. Lay a corpus out as {_LAYOUT}.")
    return FileCorpus(name or zip_stem(label), _by_key(images, label))


def pack_corpus(corpus: Corpus) -> bytes:
    """Check every image, and return a small zip that `read_corpus` opens to the same drawings."""
    pixels = survey(corpus.files, corpus.name) if isinstance(corpus, FileCorpus) else 0
    problems: list[str] = []
    packed = list(
        map_images(lambda key: (key, encode_png(~corpus.drawing(key))), corpus, pixels, problems)
    )
    if problems:
        raise InputError(*problems)
    out = BytesIO()
    write_zip(packed, out)
    return out.getvalue()


def _detached(source: Source, name: str) -> Source:
    """A zip is held in memory, so that the corpus outlives the file and survives a fork."""
    try:
        if isinstance(source, Path):
            if source.is_dir():
                return source.resolve()
            with source.open("rb") as file:
                return _detached(file, name)
        if source.seek(0, SEEK_END) > MAX_BYTES:
            raise InputError(f"{name}: larger than the limit of {MAX_BYTES // 10**9} GB.")
        source.seek(0)
        return BytesIO(source.read())
    except OSError as error:
        raise unreadable(error.filename or name, error) from error


def _by_key(images: Files, name: str) -> Files:
    """Drop the enclosing folders, taking the depth of most images to be the drawings'."""
    depths = Counter(path.count("/") for path in images)
    depth = max(depths, key=lambda depth: (depths[depth], depth))
    if depth < 2:
        raise InputError(
            f"{name}: its images are not laid out as {_LAYOUT}, such as {min(images)}."
        )
    roots = {tuple(path.split("/")[:-3]) for path in images if path.count("/") == depth}
    enclosing = {root[:end] for root in roots for end in range(len(root) + 1)}
    paths: dict[str, str] = {}
    problems = []
    for path in sorted(images):
        parts = tuple(path.split("/"))
        if parts[:-1] in enclosing:
            continue  # A cover picture beside the alphabets.
        if path.count("/") != depth:
            problems.append(f"{path}: not laid out as {_LAYOUT}, like the other images.")
        elif (first := paths.setdefault("/".join(parts[-3:]), path)) != path:
            problems.append(f"{path}: the same drawing as {first}. Rename or remove one alphabet.")
    if {key.split("/")[1].lower() for key in paths} >= {"human", "machine"}:
        problems.append(f"{name}: this is a question set. Lay a corpus out as {_LAYOUT}.")
    if problems:
        raise InputError(*problems)
    return {key: images[path] for key, path in paths.items()}


def _grouped(keys: Iterable[str]) -> dict[str, dict[str, list[str]]]:
    tree: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key in keys:
        alphabet, character, file = key.split("/")
        tree[alphabet][character].append(file)
    return {
        alphabet: {
            character: [f"{alphabet}/{character}/{file}" for file in natural(characters[character])]
            for character in natural(characters)
        }
        for alphabet in natural(tree)
        for characters in [tree[alphabet]]
    }
