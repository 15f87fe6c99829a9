from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from agp_core.errors import InputError
from agp_core.names import LOOKS, MATCHES, Progress
from agp_core.questions import values
from agp_core.questions.origins import MACHINE, NOTES
from experiments.access import find_owner
from experiments.database import prepare_database
from experiments.lookup import stored_names
from experiments.management.base import TuringCommand, add_owner, progress_bar
from experiments.models import QuestionSet
from experiments.sets.naming import check_name
from experiments.sets.store import store_set

DEALING = ("reference", "set_size", "questions", "match", "seed")


class Command(TuringCommand):
    help = "Store a question set: from its own folder or zip, or from plain folders of pictures."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("path", type=Path, nargs="?", help="a folder or zip with a folder for each question")
        add("--name", required=True, metavar="SET")
        add("--human", type=Path, metavar="PATH", help="a folder, zip or file of people's pictures")
        add("--machine", action="append", metavar="[NAME=]PATH", help="repeat it for each model")
        add("--reference", type=Path, metavar="PATH", help="what both sides were shown")
        add("--set-size", type=int, help="pictures a side; default: 4, or what categories hold")
        add("--questions", type=int, metavar="N", help="at most; default: all")
        add("--match", choices=MATCHES, help="default: auto")
        add("--look", choices=LOOKS, help="redraw all sources alike")
        add("--seed", type=int, help="default: a random one, which the set records")
        add("--dry-run", action="store_true", help="say what would be done, and store nothing")
        add_owner(parser)

    def handle(self, *, name: str, owner: str | None, **options: Any) -> None:
        if stored_names(QuestionSet):  # A taken name is refused before the long work.
            check_name(QuestionSet, name)
        with progress_bar("question") as progress:
            made = _laid_out(options, progress) if options["path"] else _dealt(options, progress)
        if not options["path"]:
            self.stdout.write("\n".join([*made.origin[NOTES], f"Seed: {made.origin['seed']}"]))
        if options["dry_run"]:
            self.stdout.write(f"Nothing was stored of the {len(made.questions):,} questions.")
            return
        prepare_database()
        stored = store_set(made, name, find_owner(owner))
        self.stdout.write(f"Stored the set “{stored}”: {stored.size:,} questions.")


def _laid_out(options: dict[str, Any], progress: Progress) -> values.QuestionSet:
    from agp_core.questions.archive import read_set
    from agp_core.questions.redrawing import redraw_set

    if extra := [key for key in ("human", "machine", *DEALING) if options[key] is not None]:
        raise InputError(f"--{extra[0].replace('_', '-')} is for plain folders. Leave out PATH.")
    made = read_set(options["path"], progress=progress)
    return redraw_set(made, options["look"], progress=progress) if options["look"] else made


def _dealt(options: dict[str, Any], progress: Progress) -> values.QuestionSet:
    from agp_core.questions.folders import read_folders

    if not (options["human"] and options["machine"]):
        raise InputError("Give the PATH of a set, or both --human and --machine.")
    chosen = {key: options[key] for key in (*DEALING, "look") if options[key] is not None}
    return read_folders(options["human"], _models(options["machine"]), progress=progress, **chosen)


def _models(given: list[str]) -> dict[str, Path]:
    """A path may hold an equals sign too, as in runs/lr=0.1, so one that exists is taken whole."""
    from agp_core.files.reading import source_name

    models: dict[str, Path] = {}
    for spec in map(str, [given] if isinstance(given, str | Path) else given):
        name, equals, rest = spec.partition("=")
        named = equals and "/" not in name and not Path(spec).exists()
        if named and not rest:
            raise InputError(f"--machine {spec}: give a path after the equals sign.")
        path = Path(rest if named else spec).expanduser()
        if not named:
            own = source_name(path) if path.is_dir() else path.stem
            name = own if isinstance(given, list) and len(given) > 1 else MACHINE
        if name in models:
            raise InputError(
                f"Two models would be called “{name}”. Name them: --machine NAME=PATH."
            )
        models[name] = path
    return models
