from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from experiments.lookup import find_stored
from experiments.management.base import TuringCommand, add_set_corpus
from experiments.models import QuestionSet
from experiments.sets.store import load_set


class Command(TuringCommand):
    help = "Write all that a model needs to answer a stored set, and nothing of the human side."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="SET")
        parser.add_argument("--out", type=Path, required=True, metavar="FILE.zip")
        add_set_corpus(parser)

    def handle(self, *, name: str, out: Path, **options: Any) -> None:
        from agp_core.questions.prompts import write_checked_prompts, write_prompts
        from experiments.sets.origins import named_corpus, usable_corpus

        stored = find_stored(QuestionSet, name)
        loaded = load_set(stored)
        if corpus := named_corpus(options["corpus"]):
            write_prompts(loaded, out, corpus=corpus)
        else:
            corpus = usable_corpus(stored, loaded)
            write_checked_prompts(loaded, out, corpus)
        self.stdout.write(f"Wrote {stored.size:,} prompts to {out}")
        if corpus is None and stored.origin.get("corpus"):
            self.stdout.write("The set's corpus is gone or changed, so they hold its references.")
