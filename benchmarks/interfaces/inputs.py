"""The files that a researcher brings. Other people's drawings stand in for each model's."""

import os
import shutil
from collections import defaultdict
from pathlib import Path
from posixpath import dirname
from zipfile import ZipFile

OMNIGLOT = Path(os.environ["TURING_TEST_DATA"]).resolve() / "omniglot"
CORPUS = OMNIGLOT / "images_evaluation_10.zip"
STROKES = OMNIGLOT / "strokes_background_small2.zip"
SOURCES = ("people", "gan", "vae")
CLASSES = 20


def write_inputs(folder: Path, questions: int) -> None:
    """Each question takes one character. Every folder is written as a zip too."""
    files = {}
    for number, drawings in enumerate(_characters()[:questions], start=1):
        places = [f"{source}/c{number}" for source in SOURCES] + [f"answers/q{number:03}"]
        files |= {f"{places[n // 4]}/{n % 4}.png": drawings[n] for n in range(4 * len(places))}
        files |= {f"corpus/a{number % 5}/c{number}/{n}.png": it for n, it in enumerate(drawings)}
        files[f"queries/{number}.png"] = drawings[-1]
        if number <= CLASSES:
            files[f"support/{number}.png"] = drawings[-2]
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    for name in *SOURCES, "answers", "corpus":
        shutil.make_archive(str(folder / name), "zip", folder / name)


def _characters() -> list[list[bytes]]:
    characters = defaultdict(list)
    with ZipFile(CORPUS) as archive:
        for name in sorted(archive.namelist()):
            if name.endswith(".png"):
                characters[dirname(name)].append(archive.read(name))
    return list(characters.values())
