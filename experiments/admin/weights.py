"""Training, uploading and downloading weights."""

from io import BytesIO
from pathlib import PurePath
from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.text import slugify

from experiments.admin.owned import OwnedAdmin
from experiments.admin.pages import form_page, page, researcher
from experiments.admin.set_forms import CorpusField
from experiments.models import Weights
from experiments.sets import training


class TrainForm(forms.Form):
    name = forms.CharField(max_length=100)
    model = forms.ChoiceField(widget=forms.RadioSelect)
    corpus = CorpusField(
        initial="omniglot",
        help_text="Training uses Omniglot's 30 background alphabets, and all of any other corpus. "
        "Keep some alphabets out of it, for questions.",
    )
    seed = forms.IntegerField(initial=0, min_value=0, max_value=2**63 - 1)
    options = forms.JSONField(
        required=False,
        widget=forms.TextInput,
        help_text='Optional JSON, such as {"steps": 1000} for elastic or {"epochs": 10} for a '
        "baseline.",
    )

    def __init__(self, *args: Any, user: User) -> None:
        from agp_core.training import TRAINERS

        super().__init__(*args)
        self.user, self.initial["options"] = user, {}
        models = {name: f"{name}: {one.description}" for name, one in TRAINERS.methods().items()}
        cast(forms.ChoiceField, self.fields["model"]).choices = models
        cast(CorpusField, self.fields["corpus"]).offer(user)

    def clean_options(self) -> dict[str, Any]:
        from agp_core.files.weights import is_storable

        options = self.cleaned_data["options"] or {}
        if not isinstance(options, dict) or not is_storable(options):
            raise forms.ValidationError('Give names with plain values, such as {"epochs": 10}.')
        return options

    def start(self) -> Weights:
        return training.start_training(**self.cleaned_data, owner=self.user)


class UploadForm(forms.Form):
    file = forms.FileField(help_text="A file that turing train wrote, or that a site gave you.")
    name = forms.CharField(max_length=100, required=False, help_text="Empty for the file's name.")

    def __init__(self, *args: Any, user: User) -> None:
        super().__init__(*args)
        self.user = user

    def start(self) -> Weights:
        from agp_core.files.reading import read_whole

        file = self.cleaned_data["file"]
        name = self.cleaned_data["name"] or PurePath(file.name).stem
        return training.store_weights(read_whole(file, file.name), file.name, name, self.user)


def train(request: HttpRequest) -> HttpResponse:
    lead = (
        "Training takes from minutes to over an hour, and keeps one job worker from other work "
        "meanwhile. You need it only for handwriting of your own, or for a trained baseline."
    )
    form = TrainForm(request.POST or None, user=researcher(request))
    return form_page(request, form, "Train a model", lead=lead, go="Train")


def upload(request: HttpRequest) -> HttpResponse:
    lead = "A weights file holds numbers and the record of their training, and no code."
    form = UploadForm(request.POST or None, request.FILES or None, user=researcher(request))
    return form_page(request, form, "Upload weights", lead=lead, go="Upload")


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(Weights.objects.visible_to(request.user).defer("data"), pk=pk)
    mine = stored.belongs_to(request.user)
    return page(request, "admin/weights/overview.html", stored.name, weights=stored, mine=mine)


def download(request: HttpRequest, pk: int) -> FileResponse:
    visible = Weights.objects.visible_to(request.user)
    stored = get_object_or_404(visible, pk=pk, status=Weights.Status.READY)
    name = f"{slugify(stored.name, allow_unicode=True) or 'weights'}.safetensors"
    return FileResponse(BytesIO(stored.data), as_attachment=True, filename=name)


@admin.register(Weights)
class WeightsAdmin(OwnedAdmin):
    own_urls = [
        path("train/", train, name="weights_train"),
        path("upload/", upload, name="weights_upload"),
        path("<int:pk>/", overview, name="weights_overview"),
        path("<int:pk>/download/", download, name="weights_download"),
    ]
    list_display = ["name", "model", "status", "owner", "created_at"]
    fields = ["name", "shared_with"]
    change_list_template = "admin/weights/list.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Weights]:
        return super().get_queryset(request).defer("data")

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:weights_train")

    def what_goes(self, obj: Weights) -> str:
        if obj.status == Weights.Status.TRAINING:
            return f"The training of “{obj}”, which stops."
        return f"The weights “{obj}”. Sets that were made with them stay."

    def dependants(self, obj: Weights) -> dict[str, QuerySet[Any]]:
        return {"Incomplete question sets still need them": training.sets_waiting_for(obj)}
