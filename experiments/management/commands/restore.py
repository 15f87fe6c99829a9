from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from experiments.database import prepare_database
from experiments.management.base import TuringCommand
from experiments.operations.backup import describe, restore


class Command(TuringCommand):
    help = "Fill an empty database from a backup."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="back up the present data, then replace it"
        )

    def handle(self, *, file: Path, replace: bool, **options: Any) -> str:
        prepare_database()
        counts, earlier = restore(file, replace=replace)
        note = f"\nThe data that was here before is in {earlier}" if earlier else ""
        return f"Restored {file} ({describe(counts)}).{note}"
