"""Lists for paying judges. Being left out of the analysis never costs a judge their pay."""

from decimal import Decimal

from django import forms
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet

from agp_core.errors import InputError
from experiments.models import BonusList, Judge, Study, Trial


class BonusForm(forms.Form):
    each = forms.DecimalField(
        label="For each judge", min_value=0, max_value=1000, decimal_places=2, initial=0
    )
    per_correct = forms.DecimalField(
        label="For each correct answer", min_value=0, max_value=10, decimal_places=2, initial=0
    )


def payable(study: Study) -> QuerySet[Judge]:
    finishers = study.judges.filter(mode=Judge.Mode.REAL, finished_at__isnull=False)
    return finishers.order_by("finished_at")


def approval_list(study: Study) -> str:
    """One recruiter ID a line. A judge who came by an open link is known by their code."""
    people = payable(study).values_list("recruiter_id", "code")
    return "".join(f"{recruiter_id or code}\n" for recruiter_id, code in people)


def awaiting_bonus(study: Study) -> QuerySet[Judge]:
    return payable(study).filter(bonus_list=None)


@transaction.atomic
def make_bonus_list(study: Study, *, each: Decimal, per_correct: Decimal) -> BonusList:
    """List the finishers who are on no earlier list."""
    Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    right = Q(trials__kind=Trial.Kind.TEST, trials__identification=F("trials__machine_side"))
    bonuses, judges = BonusList.objects.create(study=study), []
    for judge in awaiting_bonus(study).annotate(correct=Count("trials", filter=right)):
        judge.bonus, judge.bonus_list = each + per_correct * judge.correct, bonuses
        if judge.bonus:
            judges.append(judge)
    if not judges:
        raise InputError("No judge is owed a bonus that is not on an earlier list.")
    Judge.objects.bulk_update(judges, ["bonus", "bonus_list"], batch_size=200)
    return bonuses


def bonus_text(bonuses: BonusList) -> str:
    """Lines of `id,amount` in whole currency and with no header, as Prolific takes them."""
    judges = bonuses.judges.order_by("finished_at")
    return "".join(f"{judge.recruiter_id or judge.code},{judge.bonus:.2f}\n" for judge in judges)
