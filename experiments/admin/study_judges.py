"""A study's judges as they come and go, and paying them."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.http import content_disposition_header

from experiments.admin.pages import refusals_on, study_page, visible_study
from experiments.judging import payments, roster
from experiments.models import Judge

JUDGES_PER_PAGE = 50


def judges(request: HttpRequest, pk: int) -> HttpResponse:
    study = visible_study(request, pk)
    mode = Judge.Mode.SIMULATED if request.GET.get("judges") == "simulated" else Judge.Mode.REAL
    group, search = request.GET.get("show", ""), request.GET.get("q", "").strip()
    found = roster.find(study, mode, group=group, search=search)
    listed = Paginator(found, JUDGES_PER_PAGE).get_page(request.GET.get("page"))
    return study_page(
        request,
        study,
        "judges",
        simulated=mode == Judge.Mode.SIMULATED,
        counts=roster.head_count(study, mode),
        group=group,
        search=search,
        listed=listed,
        rows=roster.with_progress(study, list(listed)),
    )


def judge(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    study = visible_study(request, pk)
    found = get_object_or_404(study.judges, name=name)
    if request.method == "POST":
        found.delete()
        messages.success(request, f"Erased {name} and all their answers.")
        return redirect("admin:study_judges", pk)
    (row,) = roster.with_progress(study, [found])
    return study_page(request, study, "judge", judge=row, problems=found.problems.order_by("pk"))


def pay(request: HttpRequest, pk: int) -> HttpResponse:
    study, form = visible_study(request, pk), payments.BonusForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            payments.make_bonus_list(study, **form.cleaned_data)
            return redirect("admin:study_payments", pk)
    lists = study.bonus_lists.annotate(people=Count("judges"), total=Sum("judges__bonus"))
    return study_page(
        request,
        study,
        "payments",
        form=form,
        approvals=payments.approval_list(study),
        payable=payments.payable(study).count(),
        awaiting=payments.awaiting_bonus(study).count(),
        lists=lists.order_by("-pk"),
    )


def approvals(request: HttpRequest, pk: int) -> HttpResponse:
    study = visible_study(request, pk)
    return _text_file(payments.approval_list(study), f"{study.slug}-approvals.txt")


def bonuses(request: HttpRequest, pk: int, list_id: int) -> HttpResponse:
    study = visible_study(request, pk)
    listed = get_object_or_404(study.bonus_lists, pk=list_id)
    name = f"{study.slug}-bonuses-{listed.created_at:%Y%m%d-%H%M%S}.txt"
    return _text_file(payments.bonus_text(listed), name)


def _text_file(text: str, name: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(text, content_type="text/plain; charset=utf-8", headers=headers)


urls = [
    path("<int:pk>/judges/", judges, name="study_judges"),
    path("<int:pk>/judges/<slug:name>/", judge, name="study_judge"),
    path("<int:pk>/payments/", pay, name="study_payments"),
    path("<int:pk>/payments/approvals/", approvals, name="study_approvals"),
    path("<int:pk>/payments/bonuses/<int:list_id>/", bonuses, name="study_bonuses"),
]
