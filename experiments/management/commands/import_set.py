from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from experiments.access import find_owner
from experiments.database import prepare_database
from experiments.management.base import TuringCommand, add_owner
from experiments.sets.store import store_set


class Command(TuringCommand):
    help = "Store a question set from a folder or zip."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--name", required=True, metavar="SET")
        add_owner(parser)

    def handle(self, *, path: Path, name: str, owner: str | None, **options: Any) -> None:
        from agp_core.questions.archive import read_set

        questions = read_set(path)
        prepare_database()
        stored = store_set(questions, name, find_owner(owner))
        self.stdout.write(f"Stored the set “{stored}”: {stored.size:,} questions.")
