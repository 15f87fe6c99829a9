from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from agp_core.questions.values import QuestionSet
from experiments.access import find_set, find_study
from experiments.database import prepare_database
from experiments.management.base import TuringCommand
from experiments.models import Study
from experiments.sets.collected.drawings import export_drawings
from experiments.sets.store import store_set
from experiments.studies.collecting import choose_drawings


class Command(TuringCommand):
    help = "Export a drawing study's accepted drawings, or build a question set from them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        target = parser.add_mutually_exclusive_group(required=True)
        target.add_argument("--out", type=Path, metavar="FILE.zip", help="in Omniglot's layout")
        target.add_argument("--name", metavar="SET", help="store a new set under this name")
        parser.add_argument("--machine", metavar="SET", help="default: the study's own set")

    def handle(
        self, *, slug: str, out: Path | None, name: str, machine: str, **options: Any
    ) -> str:
        from agp_core.files.writing import replacing

        prepare_database()
        study = find_study(slug, results="drawings")
        if out is None:
            return _build(study, name, machine)
        with replacing(out) as file:
            return f"Wrote {export_drawings(study, file):,} drawings to {out}"


def _build(study: Study, name: str, machine_name: str | None) -> str:
    from experiments.sets.collected.questions import collected_question

    machine = find_set(machine_name) if machine_name else study.sets.get()
    models, chosen = machine.model_origins(), choose_drawings(study, machine)
    questions = [collected_question(each, list(models)) for each in chosen.drawings]
    made = QuestionSet(tuple(questions), chosen.origin, models)
    stored = store_set(made, name, study.owner, drawn_in=study)
    enough = f"{stored.size} of {machine.size} prompts had enough drawings."
    return f"Stored the set “{stored}”: {enough}\n{chosen.shortfall}".strip()
