"""Importing and listing corpora."""

from pathlib import PurePath
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from experiments.admin.intakes import visible_intakes
from experiments.admin.owned import OwnedAdmin
from experiments.admin.pages import page, refusals_on, researcher
from experiments.intake import jobs
from experiments.intake.files import Upload
from experiments.intake.new_corpora import receive_corpus
from experiments.models import Corpus, Intake


class CorpusForm(forms.Form):
    file = forms.FileField(
        help_text=(
            "A zip of pictures or stroke files, laid out as alphabet/character/drawing.png. "
            "Or QuickDraw, Sketch-RNN or NumPy files (.ndjson, .npz, .npy), one for each "
            "category: a single one, or several in a zip."
        ),
        widget=forms.FileInput({"accept": ".zip,.ndjson,.npz,.npy"}),
    )
    name = forms.CharField(max_length=100, required=False, help_text="Empty for the file's name.")


@admin.register(Corpus)
class CorpusAdmin(OwnedAdmin):
    list_display = ["name", "alphabets", "characters", "drawings", "owner", "created_at"]
    fields = ["name", "alphabets", "characters", "drawings", "shared_with"]
    readonly_fields = ["name", "alphabets", "characters", "drawings"]
    change_list_template = "admin/corpus_list.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Corpus]:
        return super().get_queryset(request).defer("archive")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        unfinished = visible_intakes(request).filter(status__in=Intake.UNFINISHED)
        coming = unfinished.filter(kind=Intake.Kind.CORPUS)
        return super().changelist_view(request, {"coming": coming})

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = CorpusForm(request.POST or None, request.FILES or None)
        if form.is_valid():
            with refusals_on(form):
                file = form.cleaned_data["file"]
                typed, user = form.cleaned_data["name"], researcher(request)
                name = typed or PurePath(file.name).stem
                deliberate = bool(typed) and user.is_superuser
                intake = receive_corpus(Upload(file.name, file), name, user, deliberate=deliberate)
                jobs.start(intake)
                return redirect(intake)
        lead = (
            "A corpus is the handwriting that sets are generated from. The sample digits and "
            "Omniglot are built in, so import one only to use your own."
        )
        return page(
            request, "admin/form.html", "Import a corpus", form=form, lead=lead, go="Import"
        )

    def what_goes(self, obj: Corpus) -> str:
        return f"The corpus “{obj}”. Sets and Try it pages that were made from it stay."

    def dependants(self, obj: Corpus) -> dict[str, QuerySet[Any]]:
        return {
            "Incomplete question sets still need it": obj.questionset_set.all(),
            "Weights are being trained on it": obj.weights_set.all(),
        }
