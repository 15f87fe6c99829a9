"""Uploading sets and plain folders, redrawing a set, and adding and removing its models."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.http import require_POST

from agp_core.names import LOOKS
from experiments.admin import intake_forms as forms
from experiments.admin.pages import (
    page,
    refusals_as_messages,
    refusals_on,
    researcher,
    set_download,
    visible_set,
)
from experiments.intake import jobs, new_sets
from experiments.intake.membership import remove_model
from experiments.models import Intake, QuestionSet
from experiments.sets.store import load_set

Status = Intake.Status
ACTIONS = {"cancel": jobs.cancel, "resume": jobs.resume, "discard": jobs.discard}


def visible_intakes(request: HttpRequest) -> QuerySet[Intake]:
    """A new model is the business of all who share its set, and a new set of its owner alone."""
    sets = QuestionSet.objects.visible_to(request.user)
    models = Q(kind__in=Intake.MODEL_KINDS)
    own = Q() if request.user.is_superuser else Q(owner=request.user)
    shown = Intake.objects.filter(status__in=[*Intake.UNFINISHED, Status.DONE])
    return shown.filter(models & Q(question_set__in=sets) | ~models & own).defer("preview")


def _go_to(request: HttpRequest, place: Any) -> HttpResponse:
    """Redirect, or tell the script that sent the form where to go."""
    response = redirect(place)
    return JsonResponse({"url": response.url}) if "X-Upload" in request.headers else response


def _sent(request: HttpRequest) -> tuple[Any, ...]:
    return (request.POST, request.FILES) if request.method == "POST" else ()


def upload(request: HttpRequest) -> HttpResponse:
    form = forms.UploadForm(*_sent(request))
    if form.is_valid():
        with refusals_on(form):
            return _go_to(request, form.store(researcher(request)))
    return page(request, "admin/set/upload.html", "Upload a set", form=form)


def progress(request: HttpRequest) -> JsonResponse:
    reading = Intake.objects.filter(
        kind=Intake.Kind.ZIP, owner=researcher(request), status=Status.HELD
    )
    found = reading.filter(options__ticket=request.GET.get("ticket", "").replace("\0", ""))
    return JsonResponse(found.values("done", "size").last() or {})


def folders(request: HttpRequest) -> HttpResponse:
    form = forms.FoldersForm(*_sent(request))
    if form.is_valid():
        with refusals_on(form):
            return _go_to(request, form.receive(researcher(request)))
    return page(request, "admin/set/folders.html", "Start from your own folders", form=form)


def intake_page(request: HttpRequest, pk: int) -> HttpResponse:
    intake = get_object_or_404(visible_intakes(request), pk=pk)
    if intake.kind == Intake.Kind.CORPUS and intake.status == Status.DONE:
        messages.success(request, intake.options["outcome"])
        return redirect("admin:experiments_corpus_changelist")
    if intake.kind in Intake.MODEL_KINDS or intake.status == Status.DONE:
        stored = intake.question_set if intake.kind in Intake.MODEL_KINDS else intake.made
        if stored is None:
            raise Http404
        return redirect(stored)
    if intake.status == Status.PREVIEW:
        return _preview(request, intake)
    return page(request, "admin/set/intake.html", intake.name, intake=intake)


def _preview(request: HttpRequest, intake: Intake) -> HttpResponse:
    initial = intake.options["deal"] | {"name": intake.name}
    form = forms.DealForm(request.POST or None, initial=initial)
    if form.is_valid():
        name, options = form.cleaned_data["name"], form.options()
        with refusals_on(form):
            if "store" in request.POST and new_sets.confirm(intake, name, options):
                jobs.start(intake)
                return redirect(intake)
            new_sets.deal_again(intake, name, options)
            if "store" in request.POST:
                messages.warning(request, "The options had changed. Check the new preview first.")
            return redirect(intake)
    return page(request, "admin/set/preview.html", "Preview", intake=intake, form=form)


@require_POST
def act(request: HttpRequest, pk: int) -> HttpResponse:
    intake = get_object_or_404(visible_intakes(request), pk=pk)
    if action := ACTIONS.get(request.POST.get("action", "")):
        action(intake)
    if intake.question_set and intake.kind in Intake.MODEL_KINDS:
        return redirect(intake.question_set)
    if intake.status != Status.DISCARDED:
        return redirect(intake)
    listed = "corpus" if intake.kind == Intake.Kind.CORPUS else "questionset"
    return redirect(f"admin:experiments_{listed}_changelist")


def prompts(request: HttpRequest, pk: int) -> HttpResponseBase:
    from agp_core.questions.prompts import write_checked_prompts
    from experiments.sets.origins import usable_corpus

    stored = visible_set(request, pk)
    with refusals_as_messages(request):
        loaded = load_set(stored)
        corpus = usable_corpus(stored, loaded, serving=True)
        return set_download(
            stored, "-prompts", lambda out: write_checked_prompts(loaded, out, corpus)
        )
    return redirect(stored)


def add_model(request: HttpRequest, pk: int) -> HttpResponse:
    stored, built_in = visible_set(request, pk), "built_in" in request.POST
    answers = forms.AnswersForm(*(() if built_in else _sent(request)))
    generator = forms.GeneratorForm(request.POST if built_in else None, user=researcher(request))
    form = generator if built_in else answers
    if form.is_valid():
        with refusals_on(form):
            jobs.start(form.receive(stored, researcher(request)))
            return _go_to(request, stored)
    context = {"set": stored, "answers": answers, "generator": generator}
    return page(request, "admin/set/add_model.html", f"Add a model to {stored}", **context)


def remove(request: HttpRequest, pk: int, source: int) -> HttpResponse:
    stored = visible_set(request, pk)
    if not stored.belongs_to(request.user):
        raise PermissionDenied
    model = stored.model_sources().filter(pk=source).first()
    if model is None:
        messages.warning(request, "That model has been removed already.")
    elif request.method == "POST":
        with refusals_as_messages(request):
            remove_model(stored, model.name)
            messages.success(request, f"Removed “{model}”.")
    else:
        return page(request, "admin/set/remove_model.html", f"Remove “{model}”?", set=stored)
    return redirect(stored)


@require_POST
def redraw(request: HttpRequest, pk: int) -> HttpResponse:
    stored = visible_set(request, pk)
    look = next((each for each in LOOKS if each == stored.origin.get("look")), "pen")
    with refusals_as_messages(request):
        intake = new_sets.receive_redrawing(stored, look, researcher(request))
        jobs.start(intake)
        return redirect(intake)
    return redirect(stored)


urls = [
    path("upload/", upload, name="set_upload"),
    path("upload/progress/", progress, name="set_upload_progress"),
    path("folders/", folders, name="set_folders"),
    path("incoming/<int:pk>/", intake_page, name="set_intake"),
    path("incoming/<int:pk>/act/", act, name="set_intake_act"),
    path("<int:pk>/prompts/", prompts, name="set_prompts"),
    path("<int:pk>/models/add/", add_model, name="set_add_model"),
    path("<int:pk>/models/<int:source>/remove/", remove, name="set_remove_model"),
    path("<int:pk>/redraw/", redraw, name="set_redraw"),
]
