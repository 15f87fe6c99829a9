from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from agp_core.errors import InputError
from experiments.database import database_exists, prepare_database
from experiments.management.base import TuringCommand
from experiments.operations.backup import back_up, describe


class Command(TuringCommand):
    help = "Write everything to one new file. Judges can go on answering meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> str:
        if not database_exists():
            raise InputError("There is no database to back up. Is TURING_DATA_DIR right?")
        prepare_database()
        return f"Backed up to {file} ({describe(back_up(file))})."
