"""Which question, and which of its sources, each file of a set belongs to."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from agp_core.errors import InputError
from agp_core.files.images import is_image
from agp_core.files.reading import Files, natural
from agp_core.questions.origins import MACHINE

TEXT_FILE = "prompt.txt"

_ROLES = ("reference", "human", MACHINE)
_LAYOUT = "question/human/, question/machine/ and, if there is one, question/reference/"


@dataclass
class Folder:
    """The paths of one question's files."""

    reference: list[str] = field(default_factory=list)
    human: list[str] = field(default_factory=list)
    models: dict[str, list[str]] = field(default_factory=dict)
    text: str | None = None


def model_folders(names: list[str]) -> dict[str, str]:
    """Name the folder, within a question's, that each model's pictures are written to."""
    return {name: f"models/{name}" if len(names) > 1 else MACHINE for name in names}


def find_root(files: Files, name: str) -> list[str]:
    """Find the enclosing folders: those that most images with a role have above their question."""
    paths = [path.split("/") for path in sorted(files)]
    paths = [parts for parts in paths if len(parts) > 1 and _word(parts[-2]) in _ROLES]
    if not paths:
        raise InputError(f"{name}: holds no questions. Put each one's images in {_LAYOUT}.")
    # A model may be called "human" or "machine" too.
    certain = [parts for parts in paths if len(parts) < 3 or _word(parts[-3]) != "model"]
    return list(Counter(tuple(parts[:-3]) for parts in certain or paths).most_common(1)[0][0])


def find_folders(files: Files, root: list[str], lone: str) -> tuple[dict[str, Folder], list[str]]:
    """Sort the files by question, and list images out of place. One at the top is called `lone`."""
    paths = {path: path.split("/") for path in natural(files)}
    at_top = any(len(parts) == 2 and _word(parts[0]) in _ROLES for parts in paths.values())
    folders: dict[str, Folder] = defaultdict(Folder)
    texts, strays = {}, []
    for path, parts in paths.items():
        inner = parts[len(root) :] if parts[: len(root)] == root else []
        if at_top and inner and (len(inner) == 1 or _source(inner[:-1])):
            inner = [lone, *inner]
        if source := _source(inner[1:-1]):
            images = _images_of(folders[inner[0]], *source)
            if is_image(path):
                images.append(path)
        elif len(inner) == 2 and inner[1].lower() == TEXT_FILE:
            texts[inner[0]] = path
        elif is_image(path) and parts[:-1] != root[: len(parts) - 1]:
            strays.append(path)
    for name, folder in folders.items():
        folder.text = texts.get(name)
    human = "/".join([*root, "QUESTION", "human"])
    return dict(folders), [
        f"{path}: out of place. Images go in {human}, machine, models/NAME or reference."
        for path in strays
    ]


def _word(folder: str) -> str:
    """Our own folders may be named in any letter case, singular or plural."""
    return folder.strip().lower().removesuffix("s")


def _source(folders: list[str]) -> tuple[str, str] | None:
    """Read the folders within a question's as a role, and the name that a model would have."""
    if len(folders) == 2 and _word(folders[0]) == "model":
        return MACHINE, folders[1]
    if len(folders) == 1 and _word(folders[0]) in _ROLES:
        return _word(folders[0]), MACHINE
    return None


def _images_of(folder: Folder, role: str, model: str) -> list[str]:
    if role == MACHINE:
        return folder.models.setdefault(model, [])
    return folder.human if role == "human" else folder.reference
