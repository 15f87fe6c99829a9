"""Joining a study, and leaving it."""

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils.crypto import constant_time_compare, get_random_string

from experiments.judging.places import at_work, place_holders
from experiments.judging.plans import least_filled_condition, plan_trials
from experiments.judging.recruiters import Arrival
from experiments.judging.refusal import Refusal
from experiments.models import Judge, Study, Trial

# What a flood of joins can store in one study. Joins that never answer make way for new ones.
MAX_SILENT_RUNS = 3_000
MAX_TRIALS = 2_000_000
MAX_DRAWINGS = 50_000


@transaction.atomic
def enrol(study: Study, arrival: Arrival, browser_key: str = "") -> Judge:
    """Start a run with all its trials planned, or find the one that this person already has."""
    # Joins take turns, on every server, so that the quota and the balance hold.
    study = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    if known := earlier_run(study, arrival, browser_key):
        return known
    check_admission(study, arrival)
    holders = place_holders(study, arrival.mode)
    between = study.assignment == Study.Assignment.BETWEEN
    judge = Judge.objects.create(
        study=study,
        name=_pseudonym(arrival.mode),
        mode=arrival.mode,
        recruiter_id=arrival.recruiter_id,
        recruiter_details=arrival.details,
        browser_key=browser_key,
        condition_id=least_filled_condition(study, holders) if between else None,
    )
    trials = plan_trials(judge, holders)
    _make_room(study, arrival.mode, len(trials))
    Trial.objects.bulk_create(trials)
    return judge


def find_judge(token: str) -> Judge:
    return Judge.objects.select_related("study").get(token=token)


def earlier_run(study: Study, arrival: Arrival, browser_key: str = "") -> Judge | None:
    runs = study.judges.filter(mode=arrival.mode)
    if arrival.recruiter_id:
        return runs.filter(recruiter_id__iexact=arrival.recruiter_id).first()
    return runs.filter(browser_key=browser_key, recruiter_id="").first() if browser_key else None


def check_admission(study: Study, arrival: Arrival) -> None:
    if arrival.mode != Judge.Mode.REAL:
        return
    if study.status != Study.Status.OPEN:
        raise Refusal("closed" if study.frozen else "not_open")
    if study.quota and place_holders(study, arrival.mode).count() >= study.quota:
        raise Refusal("full", 409)
    if arrival.recruiter_id and _drew_for(study, arrival.recruiter_id):
        raise Refusal("drew")


def _drew_for(study: Study, recruiter_id: str) -> bool:
    """Whoever drew for a set would know their own drawings in it."""
    if study.collects_drawings:
        return False
    drawers = Judge.objects.filter(study__in=study.all_sets().values("drawn_in"))
    return drawers.filter(recruiter_id__iexact=recruiter_id).exists()


def _pseudonym(mode: str) -> str:
    prefix = "judge" if mode == Judge.Mode.REAL else mode
    return f"{prefix}-{get_random_string(8, 'abcdefghjkmnpqrstuvwxyz23456789')}"


def _make_room(study: Study, mode: str, trials_each: int) -> None:
    runs = study.judges.filter(mode=mode)
    stored = runs.count()
    full = stored * trials_each > (MAX_DRAWINGS if study.collects_drawings else MAX_TRIALS)
    if stored <= MAX_SILENT_RUNS and not full:
        return
    answered = Exists(Trial.objects.filter(judge=OuterRef("pk"), answered_at__isnull=False))
    silent = runs.filter(~answered, status__in=Judge.UNDER_WAY)
    if full or silent.count() > MAX_SILENT_RUNS:
        expired = silent.exclude(at_work(study)).order_by("joined_at").first()
        if expired is None:
            raise Refusal("full", 429)
        expired.delete()


@transaction.atomic
def withdraw(judge: Judge, browser_key: str) -> None:
    """Erase a judge's answers. The run stays, empty, so that its ID cannot start again."""
    # A recruiter's ID leads to the token and can be guessed, so that alone erases nothing.
    if judge.recruiter_id and not (
        browser_key and constant_time_compare(browser_key, judge.browser_key)
    ):
        raise Refusal("withdraw_elsewhere")
    Judge.objects.filter(pk=judge.pk).update(status=Judge.Status.WITHDRAWN, broken_rule="")
    judge.trials.all().delete()
    judge.problems.all().delete()
