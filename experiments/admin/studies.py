"""Listing studies, starting one, and editing its design."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from experiments.admin import analytics, study_drawings, study_judges, study_overview
from experiments.admin.owned import OwnedAdmin
from experiments.admin.pages import page, refusals_on, researcher
from experiments.admin.study_design import fieldsets_of
from experiments.admin.study_forms import PHRASE_FIELDS, DesignForm, NewStudyForm, usable_sets
from experiments.models import Judge, Study
from experiments.studies import lifecycle, tally
from experiments.trials import DEFAULT_PROTOCOL


@admin.register(Study)
class StudyAdmin(OwnedAdmin):
    own_urls = [
        *study_overview.urls,
        *study_judges.urls,
        *study_drawings.urls,
        *analytics.study_urls,
    ]
    list_display = ["slug", "title", "status", "finished", "owner", "created_at"]
    search_fields = ["slug", "title"]
    form = DesignForm
    empty_value_display = "None"
    change_form_template = "admin/study/design.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Study]:
        done = Q(judges__mode=Judge.Mode.REAL, judges__status=Judge.Status.FINISHED)
        studies = super().get_queryset(request).annotate(finishers=Count("judges", filter=done))
        return studies.order_by("-created_at")

    @admin.display(description="Finished judges", ordering="finishers")
    def finished(self, obj: Any) -> int:
        return obj.finishers

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        protocol = request.GET.get("protocol", DEFAULT_PROTOCOL)
        sets = usable_sets(researcher(request))
        ticked = request.GET.getlist("set") or ([str(sets[0].pk)] if len(sets) == 1 else [])
        initial = {"protocol": protocol, "chosen_sets": ticked}
        form = NewStudyForm(request.POST or None, initial=initial)
        form.fields["chosen_sets"].queryset = sets  # type: ignore[attr-defined]
        if form.is_valid():
            with refusals_on(form):
                given = {name: value for name, value in form.cleaned_data.items() if value}
                slug, chosen = given.pop("slug"), list(given.pop("chosen_sets"))
                owner = researcher(request)
                return redirect(lifecycle.create_study(slug, chosen, owner=owner, **given))
        return page(request, "admin/study/new.html", "Create a study", form=form, sets=sets)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        return fieldsets_of(obj)

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kw: Any
    ) -> Any:
        form: Any = super().get_form(request, obj, change, **kw)
        form.user = request.user
        return form

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        frozen = ["slug", *lifecycle.DESIGN_FIELDS] if obj and obj.frozen else []
        planned = ["quota"] if obj and obj.schedule else []
        return super().get_readonly_fields(request, obj) + frozen + planned

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        team = set(form.instance.shared_with.all())
        super().save_related(request, form, formsets, change)
        # Whoever has left the team may have kept a link to the pictures.
        someone_left = team - set(form.instance.shared_with.all()) or "owner" in form.changed_data
        if someone_left or form.cleaned_data["revoke_links"]:
            lifecycle.revoke_links(form.instance)
            messages.info(request, "Earlier preview and machine judges' links no longer work.")
        if form.new_example is not None:
            lifecycle.set_example(form.instance, form.new_example)
        changed = set(form.changed_data) - set(PHRASE_FIELDS)
        if lifecycle.settle_edit(form.instance, form.cleaned_data["chosen_sets"], changed):
            messages.info(request, "Previews and rehearsals of the earlier design were discarded.")

    def delete_model(self, request: HttpRequest, obj: Study) -> None:
        tally.delete_runs(obj, obj.judges.all())
        obj.delete()

    def what_goes(self, obj: Study) -> str:
        judges = obj.judges.filter(mode=Judge.Mode.REAL).count()
        return (
            f"The study “{obj.slug}”, its real judges ({judges:,}) and all their answers, for good."
        )

    def why_it_stays(self, obj: Study) -> list[str]:
        return ["The study is open. Close it first."] if obj.status == Study.Status.OPEN else []

    def dependants(self, obj: Study) -> dict[str, QuerySet[Any]]:
        return {"Question sets were built from its drawings": obj.built_sets.all()}
