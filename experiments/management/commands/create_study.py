import math
import tomllib
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import BooleanField

from agp_core.errors import InputError
from experiments.access import find_owner
from experiments.database import prepare_database
from experiments.management.base import TuringCommand, add_owner
from experiments.models import Study
from experiments.sets.store import find_set
from experiments.studies import lifecycle
from experiments.studies.protocols import PROTOCOLS
from experiments.studies.review import describe, warnings

SETTINGS = (*lifecycle.DESIGN_FIELDS, *lifecycle.QUOTA_FIELDS, *lifecycle.ENDING_FIELDS)


class Command(TuringCommand):
    help = "Create a study from stored question sets, and print its link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("slug", help="the study's short name, which ends its link")
        add("--set", action="append", required=True, dest="sets", metavar="SET")
        add("--protocol", choices=PROTOCOLS, default="agp")
        add("--open", action="store_true", help="admit judges at once, which freezes the design")
        add("--title", help="what judges see")
        add("--recruiter", choices=Study.Recruiter.values)
        add("--quota", type=int, help="close after this many usable judges")
        add("--design", type=Path, metavar="FILE.toml", help="any of: " + ", ".join(SETTINGS))
        add_owner(parser)

    def handle(self, *, slug: str, sets: list[str], design: Path | None, **options: Any) -> None:
        prepare_database()
        settings = _read_design(design) if design else {}
        flags = {key: options[key] for key in ("title", "recruiter", "quota", "protocol")}
        settings |= {key: value for key, value in flags.items() if value is not None}
        stored = [find_set(name) for name in dict.fromkeys(sets)]
        with transaction.atomic():
            owner = find_owner(options["owner"])
            study = lifecycle.create_study(slug, stored, owner=owner, **settings)
            if options["open"]:
                lifecycle.open_study(study)
        for warning in warnings(study, stored):
            self.stderr.write(f"Note: {warning}", self.style.WARNING)
        self.stdout.write(describe(study))


def _read_design(path: Path) -> dict[str, Any]:
    try:
        design = tomllib.loads(path.read_text(encoding="utf-8-sig"), parse_float=_finite)
    except ValueError as error:
        raise InputError(f"{path}: this is not TOML in UTF-8: {error}") from error
    if unknown := [key for key in design if key not in SETTINGS]:
        raise InputError(
            f"{path}: unknown settings: {', '.join(unknown)}. Choose from: {', '.join(SETTINGS)}."
        )
    return {key: _setting(key, value) for key, value in design.items()}


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a number")
    return number


def _setting(key: str, value: Any) -> Any:
    field = Study._meta.get_field(key)
    # TOML has no null.
    if (value is False or value == "") and not isinstance(field, BooleanField):
        return None if field.null else ""
    return find_set(str(value)) if field.is_relation else value
