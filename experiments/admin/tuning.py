"""The pages that tune a generator."""

import json
from base64 import b64encode
from typing import Any, cast

from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path

from agp_core.names import TASKS
from agp_core.questions.tuning.ranges import DEFAULT_BUDGET, MAX_BUDGET, MIN_BUDGET, read_range
from agp_core.questions.values import Recipe, new_seed
from experiments.admin.pages import page, refusals_on, researcher
from experiments.admin.set_forms import RECIPE_FIELDS, CorpusField, GenerateForm, GeneratorOptions
from experiments.models import Search
from experiments.tuning import searches


class TuneForm(GeneratorOptions):
    generator = forms.ChoiceField(initial=Recipe.generator)
    ranges = forms.CharField(
        label="Settings to tune",
        widget=forms.Textarea({"rows": 2}),
        help_text="One to a line, such as temperature=0.2:1.5. End a line with :int or :float to "
        "insist on whole or real numbers.",
    )
    corpus = CorpusField(help_text="For tuning, Omniglot gives its background alphabets.")
    task = forms.ChoiceField(choices=list(TASKS.items()))
    budget = forms.IntegerField(
        label="Rounds", initial=DEFAULT_BUDGET, min_value=MIN_BUDGET, max_value=MAX_BUDGET
    )
    questions = forms.IntegerField(
        label="Fresh questions to check the winner on", initial=Recipe.questions, min_value=1
    )
    set_size = GenerateForm.base_fields["set_size"]
    look = GenerateForm.base_fields["look"]
    seed = forms.IntegerField(required=False, min_value=0, help_text="Empty for a random one.")

    def __init__(self, *args: Any, user: User) -> None:
        super().__init__(*args, user=user)
        cast(CorpusField, self.fields["corpus"]).offer(user)
        self.fields["settings"].label = "Fixed settings"
        self.fields["settings"].help_text = 'Optional JSON, such as {"steps": 20}.'
        self.order_fields(["generator", "ranges", "settings", *self.options])

    def start(self) -> Search:
        from agp_core.questions.tuning.checks import check_tuning

        given = self.cleaned_data
        ranges = [read_range(line) for line in given["ranges"].splitlines() if line.strip()]
        recipe = Recipe(
            seed=new_seed(given["seed"]),
            generator=given["generator"],
            settings=self.settings_of([given["generator"]]),
            tasks=(given["task"],),
            **{key: given[key] for key in RECIPE_FIELDS},
        )
        check_tuning(None, recipe, ranges, given["budget"])
        return searches.start(given["corpus"], recipe, ranges, given["budget"], self.user)


def tune(request: HttpRequest) -> HttpResponse:
    form = TuneForm(request.POST or None, user=researcher(request))
    if form.is_valid():
        with refusals_on(form):
            return redirect(form.start())
    earlier = Search.objects.filter(owner=form.user).defer("rounds", "result", "plot")
    context = {"form": form, "earlier": earlier.order_by("-pk")}
    return page(request, "admin/tuning/new.html", "Tune a generator", **context)


def tuning(request: HttpRequest, pk: int) -> HttpResponse:
    search = get_object_or_404(Search, owner=request.user, pk=pk)
    if "delete" in request.POST:
        search.delete()
        return redirect("admin:tune")
    if request.method == "POST":
        (searches.stop if "stop" in request.POST else searches.resume)(search)
        return redirect(search)
    return page(
        request,
        "admin/tuning/search.html",
        str(search),
        search=search,
        result=search.result,
        options=json.dumps(search.result.get("options")),
        json=json.dumps(search.result),
        plot=b64encode(search.plot).decode(),
    )


urls = [path("tune/", tune, name="tune"), path("tune/<int:pk>/", tuning, name="tuning")]
