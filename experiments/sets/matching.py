"""What a stored matching set says of its questions: their options, and the classifiers' answers."""

from functools import lru_cache
from typing import NamedTuple

from django.db.models import Count, Q

from agp_core.names import SCORED_CLASSIFIERS
from agp_core.questions.origins import recorded_choices
from experiments.models import Question, QuestionSet

CAPTIONS = {"reference": "Drawing", "human": "Right option", "machine": "Wrong options"}


class Characters(NamedTuple):
    """What one question shows. Where it has no corpus keys, it is taken to share nothing."""

    alphabet: str
    asked: str
    shown: frozenset[str]


@lru_cache(maxsize=32)
def characters_in(test_key: str, people: int) -> dict[int, Characters]:
    """Describe each question that a source is in. A study's random key keeps databases apart."""
    found = {}
    questions = Question.objects.filter(question_set__sources=people)
    for key, group, given in questions.values_list("pk", "group", "given"):
        characters = [each.rpartition("/")[0] for each in given if "/" in each] or [str(key)]
        alphabet = group or characters[0].partition("/")[0]
        found[key] = Characters(alphabet, characters[0], frozenset(characters))
    return found


def ways_in(stored: QuestionSet) -> dict[int, int]:
    """Count the options of each question, by its key."""
    options = Count("pictures", filter=Q(pictures__source__isnull=False))
    return dict(stored.questions.annotate(ways=options).values_list("pk", "ways"))


def classifier_hits(stored: QuestionSet) -> dict[str, dict[int, bool]]:
    """Say, for each classifier that has answered every question, which ones it got right."""
    names, recorded = (
        dict(stored.questions.values_list("pk", "name")),
        recorded_choices(stored.origin),
    )
    return {
        method: {key: recorded[method][name] == 1 for key, name in names.items()}
        for method in SCORED_CLASSIFIERS
        if names and set(names.values()) <= recorded.get(method, {}).keys()
    }


def accuracies(stored: QuestionSet) -> dict[str, float]:
    return {name: sum(hits.values()) / len(hits) for name, hits in classifier_hits(stored).items()}
