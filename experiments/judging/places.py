"""Who counts towards the quota and the balance: usable finishers, and places that are held."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from experiments.models import Judge, Study, Trial

FIRST_ANSWER_WITHIN = timedelta(minutes=5)
USABLE = Q(status=Judge.Status.FINISHED, broken_rule="", excluded_reason="")


def at_work(study: Study) -> Q:
    """Judges who joined or answered a short while ago."""
    now, hold = timezone.now(), timedelta(minutes=study.hold_minutes)
    answered = Exists(Trial.objects.filter(judge=OuterRef("pk"), answered_at__gte=now - hold))
    joined = Q(joined_at__gte=now - min(hold, FIRST_ANSWER_WITHIN))
    return Q(status=Judge.Status.ACTIVE, excluded_reason="") & (joined | Q(answered))


def place_holders(study: Study, mode: str) -> QuerySet[Judge]:
    return study.judges.filter(USABLE | at_work(study), mode=mode)


def close_if_filled(study: Study) -> None:
    if study.quota and study.judges.filter(USABLE, mode=Judge.Mode.REAL).count() >= study.quota:
        Study.objects.filter(pk=study.pk, status=Study.Status.OPEN).update(
            status=Study.Status.CLOSED
        )
