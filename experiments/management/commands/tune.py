import json
import sys
from argparse import ArgumentParser
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agp_core.errors import InputError
from agp_core.files.writing import check_writable, replacing
from agp_core.generators import describe_generators
from agp_core.names import LOOKS, TASKS
from agp_core.questions.tuning.ranges import DEFAULT_BUDGET, read_range
from agp_core.questions.values import Recipe, new_seed
from experiments.management.base import TuringCommand, progress_bar

if TYPE_CHECKING:
    from agp_core.questions.tuning.report import Tuning

PLOTS = (".svg", ".png", ".pdf")


class Command(TuringCommand):
    help = "Find the settings at which a machine judge catches a generator least."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, default = parser.add_argument, "default: %(default)s"
        add(
            "--generator",
            default=Recipe.generator,
            help=f"{default}. {describe_generators()}; or a plug-in",
        )
        add("--corpus", required=True, help="omniglot (its background), sample, a name or a path")
        add("--task", choices=TASKS, default="exemplars", help=default)
        ending = "may be repeated; end it with :int or :float to insist on whole or real numbers"
        add("--setting", action="append", required=True, metavar="NAME=LOW:HIGH", help=ending)
        add("--options", type=json.loads, default={}, metavar="JSON", help="fixed settings")
        add("--budget", type=int, default=DEFAULT_BUDGET, help=f"rounds of 4 questions; {default}")
        add("--questions", type=int, default=Recipe.questions, help=f"for the check; {default}")
        add("--set-size", type=int, default=Recipe.set_size, help="drawings on each side")
        add("--look", choices=LOOKS, default=Recipe.look)
        add("--seed", type=int, help="default: a random one, which is printed")
        add("--plot", type=Path, metavar="FILE", help=f"write the plot as {', '.join(PLOTS)}")
        add("--json", action="store_true", help="print one JSON document")

    def handle(self, *, plot: Path | None, **options: Any) -> None:
        if plot and plot.suffix.lower() not in PLOTS:
            raise InputError(f"{plot}: --plot must name a file that ends in {' or '.join(PLOTS)}.")
        if plot:
            check_writable(plot)
        with redirect_stdout(sys.stderr):  # A plug-in may print.
            tuning = _tune(options)
        self.announce(json.dumps(tuning.as_dict()) if options["json"] else tuning.as_text())
        if plot:
            from experiments.tuning.plot import plot as drawn

            with replacing(plot) as file:
                file.write(drawn(tuning, plot.suffix[1:].lower()))


def _tune(options: dict[str, Any]) -> "Tuning":
    from agp_core.questions.tuning.checks import check_tuning
    from experiments.sets.attachments import resolve
    from experiments.sets.corpora import resolve_corpus

    ranges, budget = [read_range(text) for text in options["setting"]], options["budget"]
    recipe = Recipe(
        seed=new_seed(options["seed"]),
        tasks=(options["task"],),
        settings=options["options"],
        **{key: options[key] for key in ("generator", "questions", "set_size", "look")},
    )
    check_tuning(None, recipe, ranges, budget)
    corpus = resolve_corpus(options["corpus"], "training")

    from agp_core.questions.tuning.run import tune_generator

    resolved = recipe.with_models(resolve)
    with progress_bar("question") as progress:
        tuning = tune_generator(corpus, resolved, ranges, budget=budget, progress=progress)
    return replace(tuning, recipe=recipe)  # The printed options name files as they were typed.
