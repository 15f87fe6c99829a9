"""A classifier answers a matching set's questions, from the very pictures that judges see."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from agp_core.classifiers import TAKE_WEIGHTS, make_classifier
from agp_core.classifiers.base import OneShotClassifier
from agp_core.drawings.fingerprints import any_recognised
from agp_core.drawings.ink import read_drawing
from agp_core.files.reading import digest_of, read_file
from agp_core.files.shipped import SHIPPED_WEIGHTS
from agp_core.files.weights import read_weights
from agp_core.names import QUICK_CLASSIFIERS, Progress
from agp_core.questions.matching import pictures_digest
from agp_core.questions.origins import (
    CHOICES,
    CHOSEN_SEEN,
    CHOSEN_WITH,
    CLASSIFIED,
    recorded_choices,
    recorded_digests,
    recorded_seen,
)
from agp_core.questions.parallel import in_workers, workers_for
from agp_core.questions.values import Question, QuestionSet


def quick_classifiers() -> dict[str, OneShotClassifier]:
    return {name: make_classifier(name) for name in QUICK_CLASSIFIERS}


def with_choices(
    question_set: QuestionSet,
    classifiers: Mapping[str, OneShotClassifier],
    *,
    progress: Progress | None = None,
) -> QuestionSet:
    """Return the set with these classifiers' choices in its origin, under their names."""
    choices = recorded_choices(question_set.origin)
    choices |= choices_of(classifiers, question_set, progress=progress)
    seen = {name: _has_seen(name, each, question_set) for name, each in classifiers.items()}
    recorded = {
        CHOICES: choices,
        CHOSEN_SEEN: recorded_seen(question_set.origin) | seen,
        CLASSIFIED: pictures_digest(question_set.questions),
    }
    return replace(question_set, origin=with_digests(question_set.origin | recorded, classifiers))


def fingerprints_of(method: str, classifier: OneShotClassifier) -> dict[str, str]:
    """Return the fingerprints of the alphabets that a classifier was trained on, if any."""
    given = getattr(classifier, "weights", None) if method in TAKE_WEIGHTS else None
    weights = given or SHIPPED_WEIGHTS.get(method)
    return read_weights(weights).record.get("fingerprints", {}) if weights else {}


def _has_seen(method: str, classifier: OneShotClassifier, question_set: QuestionSet) -> bool:
    """A matching set shows the corpus's own drawings, so the corpus need not be at hand."""
    pictures = {png for question in question_set.questions for png in question.pictures}
    drawings = (read_drawing(png, "A picture") for png in pictures)
    return any_recognised(drawings, fingerprints_of(method, classifier))


def with_digests(
    origin: dict[str, Any], classifiers: Mapping[str, OneShotClassifier]
) -> dict[str, Any]:
    """Record which weights or library each of these classifiers was given, if any."""
    digests = {
        name: each for name, each in recorded_digests(origin).items() if name not in classifiers
    }
    for name, classifier in classifiers.items():
        given = getattr(classifier, "weights", None) or getattr(classifier, "library", None)
        if isinstance(given, str | Path):
            given = read_file(Path(given).expanduser())
        if isinstance(given, bytes):
            digests[name] = digest_of(given)
    rest = {key: value for key, value in origin.items() if key != CHOSEN_WITH}
    return rest | ({CHOSEN_WITH: digests} if digests else {})


def choices_of(
    classifiers: Mapping[str, OneShotClassifier],
    question_set: QuestionSet,
    *,
    progress: Progress | None = None,
) -> dict[str, dict[str, int]]:
    """Give each one's choice by question name: 1 is the right option, and 2 the first wrong one.

    A classifier gets the options sorted by their bytes, so that a tie does not favour the right
    one, and questions with the same options need only one fit.
    """
    alike: dict[tuple[bytes, ...], list[Question]] = defaultdict(list)
    for question in question_set.questions:
        alike[tuple(sorted(question.human + question.machine))].append(question)
    groups = list(alike.items()) if classifiers else []
    pictures = sum(len(options) + len(questions) for options, questions in groups)
    choices: dict[str, dict[str, int]] = {name: {} for name in classifiers}
    done = 0
    for answers in in_workers(partial(_choose, classifiers), groups, workers_for(pictures)):
        for (name, asked), choice in answers.items():
            choices[name][asked] = choice
        done += len(answers) // len(classifiers)
        if progress:
            progress(done, len(question_set.questions))
    return choices


def _choose(
    classifiers: Mapping[str, OneShotClassifier], group: tuple[tuple[bytes, ...], list[Question]]
) -> dict[tuple[str, str], int]:
    """Answer questions that share their options, by the classifier's name and the question's."""
    options, questions = group
    examples = [read_drawing(png, f"An option of {questions[0].name}") for png in options]
    queries = [read_drawing(question.reference[0], question.name) for question in questions]
    return {
        (name, question.name): 1 + (question.human + question.machine).index(options[chosen])
        for name, classifier in classifiers.items()
        for question, chosen in zip(
            questions, classifier.fit(examples, range(len(options))).predict(queries), strict=True
        )
    }
