"""Storing an answer, and finishing a run."""

from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

from django.db import connection
from django.utils import timezone

from agp_core.errors import InputError
from agp_core.names import ASKS
from agp_core.stats.exclusions import Conduct
from experiments.judging.commits import commit, turn_to_write
from experiments.judging.enrolment import find_judge
from experiments.judging.places import close_if_filled
from experiments.judging.strokes import MAX_NUMBER, read_strokes
from experiments.models import Judge, Trial

ASKED_WHERE = {
    "identification": "kind != 'drawing'",
    "preference": "asks_preference",
    "drawing": "kind = 'drawing'",
}

# Nearly every request is an answer, and building these queries through the ORM would cost
# several times what running them does.
STORE = {
    ask: f"""
        UPDATE experiments_trial
        SET {ask} = %s, {ask}_ms = %s, answered_at = %s, focus_losses = focus_losses + %s
        WHERE position = %s AND {ask} = '' AND {asked}
        AND judge_id = (
            SELECT id FROM experiments_judge WHERE token = %s AND status IN ('active', 'trouble')
        )"""
    for ask, asked in ASKED_WHERE.items()
}
OPEN = " OR ".join(f"{asked} AND {ask} = ''" for ask, asked in ASKED_WHERE.items())
ANY_OPEN = f"""
    SELECT 1 FROM experiments_trial
    WHERE judge_id = (SELECT id FROM experiments_judge WHERE token = %s)
    AND ({OPEN})
    ORDER BY position DESC LIMIT 1"""


@dataclass(frozen=True)
class Answer:
    position: int
    ask: str
    choice: str
    ms: int | None = None
    focus_losses: int = 0


def read_answer(body: dict[str, Any]) -> Answer:
    position, ask, choice = body.get("position"), body.get("ask"), body.get("choice")
    ms, focus_losses = body.get("ms"), body.get("focus_losses", 0)
    if type(position) is not int or not 1 <= position <= MAX_NUMBER:
        raise InputError("position must be a whole number from 1.")
    if ask == "drawing":
        choice = read_strokes(choice)
    elif ask not in ASKS:
        raise InputError("ask must be identification, preference or drawing.")
    elif choice not in ("A", "B"):
        raise InputError("choice must be A or B.")
    if ms is not None and not (type(ms) in (int, float) and ms >= 0):
        raise InputError("ms must be a number from 0.")
    if type(focus_losses) is not int or focus_losses < 0:
        raise InputError("focus_losses must be a whole number from 0.")
    # A judge who comes back after a month still gave an answer: cap the time, keep the choice.
    ms = None if ms is None else round(min(ms, MAX_NUMBER))
    return Answer(position, ask, choice, ms, min(focus_losses, 1000))


def record_answer(token: str, answer: Answer) -> None:
    """Return once the answer, or an earlier one to the same ask, is committed."""
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    values = [answer.choice, answer.ms, now, answer.focus_losses, answer.position, token]
    if commit(STORE[answer.ask], values) == 0:
        _check_repeat(token, answer)
    with connection.cursor() as cursor:
        cursor.execute(ANY_OPEN, [token])
        more = cursor.fetchone()
    if not more:
        finish(find_judge(token))


def _check_repeat(token: str, answer: Answer) -> None:
    judge = find_judge(token)
    if not judge.trials.filter(position=answer.position).exclude(**{answer.ask: ""}).exists():
        raise InputError(f"This run does not ask for {answer.ask} at position {answer.position}.")


def finish(judge: Judge) -> None:
    """Mark a run whose every answer is stored. Doing so twice changes nothing."""
    broken_rule = judge.study.rules.broken_by(_conduct(judge))
    with turn_to_write():
        Judge.objects.filter(pk=judge.pk, status__in=Judge.UNDER_WAY).update(
            status=Judge.Status.FINISHED, finished_at=timezone.now(), broken_rule=broken_rule
        )
    close_if_filled(judge.study)


def _conduct(finisher: Judge) -> Conduct:
    fields = ("kind", "machine_side", "identification", "identification_ms")
    trials = finisher.trials.values_list(*fields, named=True)
    tests = [trial for trial in trials if trial.kind == Trial.Kind.TEST]
    controls = [t.identification == t.machine_side for t in trials if t.kind == Trial.Kind.CONTROL]
    times = [trial.identification_ms for trial in tests if trial.identification_ms is not None]
    return Conduct(
        finished=True,
        control_accuracy=fmean(controls) if controls else None,
        median_ms=median(times) if times else None,
        answers=len(tests),
        answers_a=sum(trial.identification == "A" for trial in tests),
    )
