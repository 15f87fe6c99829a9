"""Planning one judge's trials: which questions, in what order, on which sides."""

import random
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from itertools import cycle
from typing import TypeVar

from django.db.models import Count, QuerySet

from experiments.judging.repeats import Candidate, Seen, candidates
from experiments.models import Judge, Study, Trial

T = TypeVar("T")

# Judges must not be able to predict sides, so this is the system's generator and takes no seed.
rng = random.SystemRandom()


def least_filled_condition(study: Study, holders: QuerySet[Judge]) -> int:
    filled = Counter(dict(holders.values_list("condition").annotate(Count("pk"))))
    return min(_shuffled(_test_sets(study)), key=filled.__getitem__)


def plan_trials(judge: Judge, holders: QuerySet[Judge]) -> list[Trial]:
    study = judge.study
    pool = _shuffled(candidates([judge.condition_id] if judge.condition_id else _test_sets(study)))
    share = study.trials_per_judge or len(pool)
    counterbalanced = study.assignment == Study.Assignment.COUNTERBALANCED
    if counterbalanced or share < len(pool):
        fresh, repeating = _least_answered(pool, holders)
        pool = (fresh if counterbalanced else fresh + repeating)[:share]
    controls = _drawn(study.control_set_id, study.control_trials, beside=pool)
    practice = _drawn(study.practice_set_id, study.practice_trials, beside=pool + controls)
    if study.collects_drawings:
        counted = [Trial(question_id=question.pk, kind=Trial.Kind.DRAWING) for question in pool]
    else:
        counted = _sided(pool, Trial.Kind.TEST) + _sided(controls, Trial.Kind.CONTROL)
    trials = _shuffled(_sided(practice, Trial.Kind.PRACTICE)) + _shuffled(counted)
    for position, trial in enumerate(trials, start=1):
        trial.judge, trial.position = judge, position
        trial.asks_preference = study.ask_preference
    return trials


def _test_sets(study: Study) -> list[int]:
    return list(study.conditions.values_list("question_set", flat=True))


def _drawn(question_set: int | None, count: int, *, beside: list[Candidate]) -> list[Candidate]:
    """Other questions than those `beside`, that repeat the fewest of their drawings."""
    if not question_set or not count:
        return []
    others = set(candidates([question_set])) - set(beside)
    return sorted(_shuffled(others), key=Seen(beside).repeats_in)[:count]


def _least_answered(
    pool: list[Candidate], holders: QuerySet[Judge]
) -> tuple[list[Candidate], list[Candidate]]:
    """The sets take turns, each offering its least-answered question.

    Questions that repeat a drawing from another set's earlier offers are returned apart.
    """
    trials = Trial.objects.filter(judge__in=holders, rejected=False)
    answered = Counter(dict(trials.values_list("question").annotate(Count("pk"))))
    by_set: dict[int, deque[Candidate]] = defaultdict(deque)
    for question in sorted(pool, key=lambda question: answered[question.pk]):
        by_set[question.question_set].append(question)
    turns = deque(sorted(by_set.values(), key=lambda queue: sum(answered[q.pk] for q in queue)))
    seen = {question_set: Seen() for question_set in by_set}
    fresh, repeating = [], []
    while turns:
        question = turns[0].popleft()
        if any(seen[other].repeats_in(question) for other in seen.keys() - {question.question_set}):
            repeating.append(question)
        else:
            fresh.append(question)
            seen[question.question_set].add(question)
            turns.rotate(-1)
        turns = deque(filter(None, turns))
    return fresh, repeating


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
