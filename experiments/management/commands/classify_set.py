from argparse import ArgumentParser
from typing import Any

from agp_core.names import SCORED_CLASSIFIERS
from agp_core.questions.origins import classifier_warnings
from experiments.lookup import find_stored
from experiments.management.base import TuringCommand, progress_bar
from experiments.management.classifiers import (
    add_trained_files,
    check_trained_files,
    chosen_classifier,
)
from experiments.models import QuestionSet
from experiments.sets.matching import accuracies


class Command(TuringCommand):
    help = "Let classifiers answer a stored matching set, so that results put them beside people."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name", metavar="SET")
        add("--method", choices=SCORED_CLASSIFIERS, help="default: any quick ones that are missing")
        add_trained_files(parser)

    def handle(self, *, name: str, **options: Any) -> str:
        from experiments.sets.classifying import classify_stored

        stored, method = find_stored(QuestionSet, name), options["method"]
        check_trained_files(options)
        chosen = {method: chosen_classifier(options)} if method else None
        with progress_bar("question") as progress:
            classify_stored(stored, chosen, progress=progress)
        self.warn(classifier_warnings(stored.origin))
        return "\n".join(f"{each}: {share:.2%} right" for each, share in accuracies(stored).items())
