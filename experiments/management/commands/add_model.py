import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from agp_core.errors import InputError
from agp_core.generators import describe_generators
from agp_core.questions.origins import NOTES, warnings_of
from agp_core.questions.values import Model
from experiments.intake.further_models import add_now, check_model_name
from experiments.lookup import find_stored
from experiments.management.base import TuringCommand, add_set_corpus, add_workers, progress_bar
from experiments.models import QuestionSet
from experiments.sets.attachments import resolve
from experiments.sets.store import load_set


class Command(TuringCommand):
    help = "Add a model to a stored set, from its answers to the prompts or from a generator."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("set_name", metavar="SET")
        add("name", metavar="NAME", help="what the model is called in results")
        add("path", type=Path, nargs="?", metavar="PATH", help="a folder or zip of q001/*")
        add("--generator", metavar="G", help=f"in place of PATH. {describe_generators()}")
        add("--options", type=json.loads, default={}, metavar="JSON", help="generator's settings")
        add_set_corpus(parser)
        add_workers(parser)

    def handle(self, *, path: Path | None, generator: str | None, **options: Any) -> None:
        from agp_core.questions.adding import add_generator
        from agp_core.questions.answers import add_answers
        from experiments.sets.origins import corpus_for_pen, named_corpus, usable_corpus

        if (path is None) == (generator is None) or (path and options["options"]):
            raise InputError("Give either the PATH of answers, or --generator and any --options.")
        stored = find_stored(QuestionSet, options["set_name"])
        name, loaded = check_model_name(stored, options["name"]), load_set(stored)
        corpus = named_corpus(options["corpus"]) or (
            corpus_for_pen(stored) if path else usable_corpus(stored, loaded)
        )
        with progress_bar("question") as progress:
            if path:
                grown = add_answers(loaded, name, path, corpus=corpus, progress=progress)
            else:
                model = resolve(Model(str(generator), options["options"]))
                grown = add_generator(
                    *(loaded, name, model.generator),
                    corpus=corpus,
                    settings=model.settings,
                    attachments=model.attachments,
                    workers=options["workers"],
                    progress=progress,
                )
        add_now(stored, name, grown)
        self.stdout.write(f"Added “{name}” to “{stored}”. Its models: {', '.join(grown.models)}.")
        for note in grown.models[name].get(NOTES, []):
            self.stdout.write(note)
        self.warn(warnings_of({name: grown.models[name]}))
