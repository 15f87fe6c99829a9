"""A corpus from what the user typed."""

from pathlib import Path

from agp_core.drawings.corpus import Corpus, read_corpus
from agp_core.errors import InputError
from agp_core.names import Progress


def open_corpus(
    spec: str, *, cache: Path | None = None, progress: Progress | None = None
) -> Corpus:
    """Open "sample", "omniglot" (downloaded into `cache`) or the path of a folder or zip."""
    if spec == "sample":
        from agp_core.drawings.sample import sample_corpus

        return sample_corpus()
    if spec == "omniglot":
        from agp_core.drawings.omniglot import omniglot_corpus

        return omniglot_corpus(cache=cache, progress=progress)
    path = Path(spec).expanduser()
    if not spec or not path.exists():
        raise InputError(f"{spec}: no such corpus. Give sample, omniglot, a folder or a zip.")
    return read_corpus(path)
