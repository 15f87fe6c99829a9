"""Planning one judge's trials: which questions, in what order, on which sides."""

import random
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from itertools import cycle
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
    human_digest: str


def least_filled_condition(study: Study, holders: QuerySet[Judge]) -> int:
    filled = Counter(dict(holders.values_list("condition").annotate(Count("pk"))))
    return min(_shuffled(_test_sets(study)), key=filled.__getitem__)


def plan_trials(judge: Judge, holders: QuerySet[Judge]) -> list[Trial]:
    study = judge.study
    pool = _candidates([judge.condition_id] if judge.condition_id else _test_sets(study))
    share = study.trials_per_judge or len(pool)
    no_repeats = study.assignment == Study.Assignment.COUNTERBALANCED
    if no_repeats or share < len(pool):
        pool = _least_answered(pool, holders, no_repeats=no_repeats)[:share]
    practice = _drawn(study.practice_set_id, study.practice_trials, seen=pool)
    controls = _drawn(study.control_set_id, study.control_trials, seen=pool + practice)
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


def _candidates(sets: list[int]) -> list[Candidate]:
    rows = Question.objects.filter(question_set__in=sets).values_list(*Candidate._fields)
    return _shuffled(map(Candidate._make, rows))


def _drawn(question_set: int | None, count: int, *, seen: list[Candidate]) -> list[Candidate]:
    """New questions, and where possible ones whose human drawings are new too."""
    if not question_set or not count:
        return []
    questions, sides = set(seen), {question.human_digest for question in seen}
    new = [question for question in _candidates([question_set]) if question not in questions]
    return sorted(new, key=lambda question: question.human_digest in sides)[:count]


def _least_answered(
    pool: list[Candidate], holders: QuerySet[Judge], *, no_repeats: bool
) -> list[Candidate]:
    """The sets take turns, each offering its least-answered question."""
    trials = Trial.objects.filter(judge__in=holders, rejected=False)
    answered = Counter(dict(trials.values_list("question").annotate(Count("pk"))))
    by_set: dict[int, deque[Candidate]] = defaultdict(deque)
    for question in sorted(pool, key=lambda question: answered[question.pk]):
        by_set[question.question_set].append(question)
    turns = deque(sorted(by_set.values(), key=lambda queue: sum(answered[q.pk] for q in queue)))
    chosen, sides = [], set()
    while turns:
        question = turns[0].popleft()
        taken = not (no_repeats and question.human_digest in sides)
        if taken:
            chosen.append(question)
            sides.add(question.human_digest)
        if not turns[0]:
            turns.popleft()
        elif taken:
            turns.rotate(-1)
    return chosen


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
