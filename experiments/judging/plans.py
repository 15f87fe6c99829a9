"""Planning one judge's trials: which questions, in what order, on which sides."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, cycle, zip_longest
from typing import NamedTuple, TypeVar

from django.db.models import Count, QuerySet

from experiments.models import Judge, Question, Study, Trial

T = TypeVar("T")

# Judges must not be able to predict sides, so this is the system's generator and takes no seed.
rng = random.SystemRandom()


class Candidate(NamedTuple):
    pk: int
    question_set: int
    task: str


def least_filled_condition(study: Study, holders: QuerySet[Judge]) -> int:
    filled = Counter(dict(holders.values_list("condition").annotate(Count("pk"))))
    return min(_shuffled(_test_sets(study)), key=filled.__getitem__)


def plan_trials(judge: Judge, holders: QuerySet[Judge]) -> list[Trial]:
    study = judge.study
    pool = _candidates([judge.condition_id] if judge.condition_id else _test_sets(study))
    if study.trials_per_judge and study.trials_per_judge < len(pool):
        pool = _least_answered(pool, holders)[: study.trials_per_judge]
    practice = _drawn(study.practice_set_id, study.practice_trials, avoid=[])
    controls = _drawn(study.control_set_id, study.control_trials, avoid=practice)
    counted = _sided(pool, Trial.Kind.TEST) + _sided(controls, Trial.Kind.CONTROL)
    trials = _shuffled(_sided(practice, Trial.Kind.PRACTICE)) + _shuffled(counted)
    for position, trial in enumerate(trials, start=1):
        trial.judge, trial.position = judge, position
        trial.asks_preference = study.ask_preference
    return trials


def _test_sets(study: Study) -> list[int]:
    return list(study.conditions.values_list("question_set", flat=True))


def _candidates(sets: list[int]) -> list[Candidate]:
    rows = Question.objects.filter(question_set__in=sets).values_list("pk", "question_set", "task")
    return _shuffled(map(Candidate._make, rows))


def _drawn(question_set: int | None, count: int, *, avoid: list[Candidate]) -> list[Candidate]:
    if not question_set or not count:
        return []
    return [question for question in _candidates([question_set]) if question not in avoid][:count]


def _least_answered(pool: list[Candidate], holders: QuerySet[Judge]) -> list[Candidate]:
    """The sets take turns, each offering its least-answered question."""
    trials = Trial.objects.filter(judge__in=holders)
    answered = Counter(dict(trials.values_list("question").annotate(Count("*"))))
    by_set = defaultdict(list)
    for question in sorted(pool, key=lambda question: answered[question.pk]):
        by_set[question.question_set].append(question)
    queues = sorted(by_set.values(), key=lambda queue: sum(answered[each.pk] for each in queue))
    return [question for question in chain.from_iterable(zip_longest(*queues)) if question]


def _sided(questions: list[Candidate], kind: str) -> list[Trial]:
    """Put the machine on each side equally often: overall, in each set and in each task."""
    grouped = sorted(_shuffled(questions), key=lambda each: (each.question_set, each.task))
    return [
        Trial(question_id=question.pk, kind=kind, machine_side=side)
        for question, side in zip(grouped, cycle(_shuffled("AB")))
    ]


def _shuffled(items: Iterable[T]) -> list[T]:
    items = list(items)
    rng.shuffle(items)
    return items
