import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from agp_core.questions.values import QuestionSet
from experiments.management.base import TuringCommand, progress_bar


class Command(TuringCommand):
    help = "Test a question set with a machine judge, and look for leaks, before judges are paid."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("set", metavar="SET_OR_PATH", help="a stored set, a folder or a zip")
        parser.add_argument(
            "--corpus",
            help="the set's corpus, to count copies where no reference is shown",
        )
        parser.add_argument("--json", action="store_true", help="print one JSON document")

    def handle(self, *args: Any, **options: Any) -> None:
        from agp_core.questions.audit import audit_set
        from experiments.sets.corpora import resolve_corpus

        question_set = _open_set(options["set"])
        corpus = resolve_corpus(options["corpus"]) if options["corpus"] else None
        with progress_bar("step") as progress:
            audit = audit_set(question_set, corpus=corpus, progress=progress)
        self.stdout.write(json.dumps(audit.as_dict()) if options["json"] else audit.as_text())


def _open_set(spec: str) -> QuestionSet:
    path = Path(spec).expanduser()
    if spec and (path.exists() or path.suffix.lower() == ".zip"):
        from agp_core.questions.archive import read_set

        return read_set(path)

    from experiments.database import prepare_database
    from experiments.sets import store

    prepare_database()
    return store.load_set(store.find_set(spec))
