"""Pen recordings from what the user typed."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from agp_core.bpl.recordings import Recording, read_recording
from agp_core.drawings import omniglot
from agp_core.drawings.files import list_files, natural, opened
from agp_core.errors import InputError
from agp_core.names import Progress

SHA256 = {
    "strokes_background_small1.zip": (
        "8cb3960fb6cf4ccf5f064ad83169f828c36c36782a0f6e7faacb7ecfae4468a2"
    ),
    "strokes_background_small2.zip": (
        "345bf2141efbea062833dbb2828abbc23d9e07825e46f2afdd4daecddfed6e78"
    ),
}


def find_sources(
    spec: str, *, cache: Path | None = None, progress: Progress | None = None
) -> list[Path]:
    """The path of a folder or zip; or for "omniglot", its two small splits, downloaded once."""
    if spec == "omniglot":
        return [omniglot.fetch(name, sha256, cache, progress) for name, sha256 in SHA256.items()]
    path = Path(spec).expanduser()
    if not spec or not path.exists():
        raise InputError(f"{spec}: no such recordings. Give omniglot, a folder or a zip.")
    return [path]


def read_recordings(
    sources: Sequence[Path], *, progress: Progress | None = None
) -> Iterator[Recording]:
    """Every .txt file's recording, once: Omniglot's small splits share two alphabets."""
    seen = set()
    for source in sources:
        with opened(source, str(source)) as place:
            files = list_files(place, str(source))
            names = natural(name for name in files if _is_recording(name))
            if not names:
                raise InputError(
                    f"{source}: holds no pen recordings. They are .txt files, "
                    "as in Omniglot's strokes_background.zip."
                )
            for done, name in enumerate(names, start=1):
                recording = read_recording(files[name](), name)
                if (key := hash(tuple(stroke.tobytes() for stroke in recording))) not in seen:
                    seen.add(key)
                    yield recording
                if progress:
                    progress(done, len(names))


def _is_recording(name: str) -> bool:
    file = name.lower().rpartition("/")[2]
    return file.endswith(".txt") and not file.startswith(("readme", "licen"))
