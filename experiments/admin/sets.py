"""Generating, seeing and downloading question sets."""

from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Max, QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from agp_core.classifiers import DEFAULT_METHOD, TAKE_WEIGHTS
from agp_core.questions.origins import (
    MACHINE,
    NOTES,
    classifier_warnings,
    recorded_digests,
    warnings_of,
)
from agp_core.questions.values import OTHERS
from experiments.admin import intakes
from experiments.admin.owned import OwnedAdmin
from experiments.admin.pages import (
    form_page,
    page,
    refusals_as_messages,
    researcher,
    set_download,
    visible_set,
)
from experiments.admin.set_audit import audit_page
from experiments.admin.set_forms import GenerateForm, MatchingForm
from experiments.intake.new_sets import gains_by_redrawing
from experiments.models import Intake, QuestionSet, Source, Study, Weights
from experiments.sets import generation
from experiments.sets.matching import CAPTIONS, accuracies
from experiments.sets.pictures import sheet_of, with_picture_bytes
from experiments.sets.store import delete_set, load_set
from experiments.sets.tasks import classify_with

SHEET_QUESTIONS = 30
SHEET_BYTES = 8_000_000


def generate(request: HttpRequest) -> HttpResponse:
    form = GenerateForm(request.POST or None, user=researcher(request))
    lead = "The model sees only the references. Both sides are then drawn by one renderer."
    return form_page(request, form, "Generate a set", lead=lead, go="Generate")


def deal(request: HttpRequest) -> HttpResponse:
    form = MatchingForm(request.POST or None, user=researcher(request))
    lead = (
        "Judges see one drawing, and pick its character among others. For Omniglot's official "
        "runs, choose “Upload a set” instead, and give it all_runs.zip."
    )
    return form_page(request, form, "Matching questions", lead=lead, go="Deal")


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    stored = visible_set(request, pk)
    questions = with_picture_bytes(stored.questions.order_by("position"))
    largest = questions.aggregate(most=Max("picture_bytes"))["most"] or 1
    per_page = max(1, min(SHEET_QUESTIONS, SHEET_BYTES // largest))
    sheet = Paginator(questions, per_page).get_page(request.GET.get("page"))
    prefetch_related_objects([stored], "sources")
    sources = list(stored.sources.all())
    matching = stored.is_matching
    pictures = sheet_of([question.pk for question in sheet], sources, CAPTIONS if matching else {})
    coming = list(_unfinished(request).filter(question_set=stored, kind__in=Intake.MODEL_KINDS))
    classifying = matching and generation.is_in_hand(classify_with, stored.pk)
    return page(
        request,
        "admin/set/overview.html",
        stored.name,
        set=stored,
        sheet=sheet,
        rows=[(question, pictures[question.pk]) for question in sheet],
        mine=stored.belongs_to(request.user),
        models=[source for source in sources if not source.is_human],
        matching=matching,
        **(_classifiers(request, stored) if matching else {}),
        classifying=classifying,
        coming=coming,
        live=_live_state(stored, sources, coming, classifying),
        notes=_notes(stored, sources),
        warnings=warnings_of({source.name: source.origin for source in sources})
        + classifier_warnings(stored.origin),
        redrawable=gains_by_redrawing(stored),
    )


def _classifiers(request: HttpRequest, stored: QuestionSet) -> dict[str, Any]:
    digests = recorded_digests(stored.origin)
    return {
        "classifiers": [
            (name, share, digests.get(name)) for name, share in accuracies(stored).items()
        ],
        "weights": _classifier_weights(request),
        "replaced": DEFAULT_METHOD in digests,
    }


def _classifier_weights(request: HttpRequest) -> QuerySet[Weights]:
    visible = Weights.objects.visible_to(request.user).defer("data")
    return visible.filter(model__in=TAKE_WEIGHTS, status=Weights.Status.READY)


@require_POST
def classify(request: HttpRequest, pk: int) -> HttpResponse:
    stored, chosen = visible_set(request, pk), request.POST.get("weights")
    weights = [each for each in _classifier_weights(request) if str(each.pk) == chosen]
    if not stored.is_matching or stored.status != QuestionSet.Status.READY:
        messages.error(request, "Only a complete matching set has questions for a classifier.")
    elif chosen == "shipped":
        classify_with.enqueue(stored.pk, None)
    elif not weights:
        messages.error(request, "Those weights are gone, or are no longer shared with you.")
    else:
        classify_with.enqueue(stored.pk, weights[0].pk)
    return redirect(stored)


def _unfinished(request: HttpRequest) -> QuerySet[Intake]:
    return intakes.visible_intakes(request).filter(status__in=Intake.UNFINISHED)


def _live_state(
    stored: QuestionSet, sources: list[Source], coming: list[Intake], classifying: bool
) -> str:
    """Name what the page is waiting for. It reloads when that changes."""
    running = [each.pk for each in coming if each.status == Intake.Status.RUNNING]
    unaudited = stored.status == QuestionSet.Status.READY and not stored.audit
    waiting = running or unaudited or classifying or stored.status == QuestionSet.Status.GENERATING
    return f"{stored.status} {len(sources)} {running}" if waiting else ""


def _notes(stored: QuestionSet, sources: list[Source]) -> list[str]:
    """An uploaded set.json may hold anything in the place of a list of sentences."""
    origins = [("", stored.origin), *((f"{each}: ", each.origin) for each in sources)]
    listed = ((who, origin.get(NOTES)) for who, origin in origins)
    return [f"{who}{note}" for who, notes in listed if isinstance(notes, list) for note in notes]


def download(request: HttpRequest, pk: int) -> HttpResponseBase:
    from agp_core.questions.archive import write_set

    stored = visible_set(request, pk)
    with refusals_as_messages(request):
        return set_download(stored, "", lambda out: write_set(load_set(stored), out))
    return redirect(stored)


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    generation.cancel(stored := visible_set(request, pk))
    return redirect(stored)


@require_POST
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    generation.resume(stored := visible_set(request, pk))
    return redirect(stored)


@admin.register(QuestionSet)
class QuestionSetAdmin(OwnedAdmin):
    own_urls = [
        path("generate/", generate, name="set_generate"),
        path("matching/", deal, name="set_deal"),
        *intakes.urls,
        path("<int:pk>/", overview, name="set_overview"),
        path("<int:pk>/audit/", audit_page, name="set_audit"),
        path("<int:pk>/download/", download, name="set_download"),
        path("<int:pk>/classify/", classify, name="set_classify"),
        path("<int:pk>/cancel/", cancel, name="set_cancel"),
        path("<int:pk>/resume/", resume, name="set_resume"),
    ]
    list_display = ["name", "status", "size", "models", "owner", "created_at"]
    search_fields = ["name"]
    fields = ["name", "shared_with"]
    change_list_template = "admin/set/list.html"

    @admin.display(description="Models")
    def models(self, obj: QuestionSet) -> str:
        own = [source for source in obj.sources.all() if not source.is_human]
        if [source.name for source in own] == [OTHERS] and obj.is_matching:
            return "none: matching"
        if [source.name for source in own] == [MACHINE]:
            return str(obj.origin.get("generator") or "uploaded")
        return ", ".join(map(str, own))

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).prefetch_related("sources")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        coming = _unfinished(request).exclude(kind__in=[*Intake.MODEL_KINDS, Intake.Kind.CORPUS])
        return super().changelist_view(request, {"coming": coming})

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:set_generate")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # Exports of a study that has opened must go on naming its conditions as they did.
        named = ["name"] if obj and _studies_using(obj).exclude(opened_at=None).exists() else []
        return super().get_readonly_fields(request, obj) + named

    def what_goes(self, obj: QuestionSet) -> str:
        return f"The set “{obj}” and all its pictures."

    def dependants(self, obj: QuestionSet) -> dict[str, QuerySet[Any]]:
        return {"Studies use it": _studies_using(obj)}

    def delete_model(self, request: HttpRequest, obj: QuestionSet) -> None:
        delete_set(obj)


def _studies_using(stored: QuestionSet) -> QuerySet[Study]:
    return Study.objects.filter(pk__in=stored.conditions.values("study"))
