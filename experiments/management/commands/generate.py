import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from agp_core.errors import InputError
from agp_core.generators import describe_generators
from agp_core.names import LOOKS, MATCHING, TASKS
from agp_core.questions import values
from agp_core.questions.origins import classifier_warnings, warnings_of
from agp_core.questions.values import MatchingRecipe, Recipe, new_seed
from experiments.access import find_owner
from experiments.database import prepare_database
from experiments.management.base import TuringCommand, add_owner, add_workers, progress_bar
from experiments.models import QuestionSet
from experiments.sets.naming import check_name
from experiments.sets.store import store_set


class Command(TuringCommand):
    help = "Generate a question set, as a zip or into the database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--corpus", required=True, help="sample, omniglot, omniglot-all, a name or a path")
        target = parser.add_mutually_exclusive_group(required=True)
        target.add_argument("--out", type=Path, metavar="FILE.zip")
        target.add_argument("--name", metavar="SET", help="store the set under this name")
        several = f"repeat it for a set with several models; default: {Recipe.generator}"
        add("--generator", action="append", help=f"{several}. {describe_generators()}")
        alone = f"may be repeated; {MATCHING} stands alone, and is not part of all"
        add("--task", choices=["all", *TASKS, MATCHING], action="append", help=alone)
        add("--ways", type=int, help=f"for {MATCHING}: the options; default: as many as fit, to 20")
        add("--questions", type=int, default=Recipe.questions, help="for each task")
        add("--set-size", type=int, default=Recipe.set_size, help="drawings on each side")
        add("--look", choices=LOOKS, default=Recipe.look)
        add("--seed", type=int, help="default: a random one, which the set records")
        add("--options", type=json.loads, default={}, metavar="JSON", help="generator's settings")
        add_workers(parser)
        add_owner(parser)

    def handle(self, *, out: Path | None, name: str, **options: Any) -> None:
        from agp_core.questions.archive import write_set
        from experiments.sets.origins import path_of

        if out is None:
            prepare_database()
            name, owner = check_name(QuestionSet, name), find_owner(options["owner"])
        elif out.is_dir() or not out.parent.is_dir():
            raise InputError(f"{out}: --out must name a file in a folder that exists.")
        seed = new_seed(options["seed"])
        made = (_dealt if MATCHING in (options["task"] or ()) else _generated)(seed, options)
        if out is None:
            store_set(made, name, owner, corpus_path=path_of(options["corpus"]))
        else:
            write_set(made, out)
        self.stdout.write(
            f"Generated {len(made.questions)} questions with seed {seed}: {out or name}"
        )
        self.warn(warnings_of(made.models) + classifier_warnings(made.origin))


def _generated(seed: int, options: dict[str, Any]) -> values.QuestionSet:
    from agp_core.questions.build import check_recipe, make_set
    from experiments.sets.attachments import resolve
    from experiments.sets.corpora import resolve_corpus

    if options["ways"] is not None:
        raise InputError(f"--ways is for --task {MATCHING}.")
    corpus, recipe = resolve_corpus(options["corpus"]), _recipe(seed, options)
    check_recipe(corpus, recipe)
    recipe = recipe.with_models(resolve)
    with progress_bar("question") as progress:
        return make_set(corpus, recipe, workers=options["workers"], progress=progress)


def _dealt(seed: int, options: dict[str, Any]) -> values.QuestionSet:
    from agp_core.questions.classifying import quick_classifiers, with_choices
    from agp_core.questions.matching import make_matching_set
    from experiments.sets.corpora import resolve_corpus

    if _recipe(seed, options) != Recipe(
        seed=seed, tasks=(MATCHING,), questions=options["questions"]
    ):
        raise InputError(
            f"--task {MATCHING} shows people's drawings as they are. It takes no other task, and "
            "no --generator, --options, --set-size or --look."
        )
    recipe = MatchingRecipe(seed=seed, questions=options["questions"], ways=options["ways"])
    made = make_matching_set(resolve_corpus(options["corpus"]), recipe)
    with progress_bar("answer") as progress:
        return with_choices(made, quick_classifiers(), progress=progress)


def _recipe(seed: int, options: dict[str, Any]) -> Recipe:
    tasks = options["task"] or ["all"]
    return Recipe(
        seed=seed,
        tasks=tuple(TASKS if "all" in tasks else tasks),
        settings=options["options"],
        generator=options["generator"] or Recipe.generator,
        **{key: options[key] for key in ("questions", "set_size", "look")},
    )
