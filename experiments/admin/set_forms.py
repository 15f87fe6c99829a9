"""The forms that make a question set."""

from dataclasses import replace
from typing import Any, cast

from django import forms
from django.contrib.auth.models import User

from agp_core.errors import InputError
from agp_core.files.shipped import SHIPPED_WEIGHTS
from agp_core.generators import GENERATORS
from agp_core.names import LOOKS, MAX_SET_SIZE, MAX_WAYS, TASKS
from agp_core.questions.attachments import WEIGHTS
from agp_core.questions.values import MatchingRecipe, Recipe, new_seed
from agp_core.registry import Method
from experiments.models import Corpus, QuestionSet, Weights
from experiments.sets.generation import start_dealing, start_generating

RECIPE_FIELDS = ("questions", "set_size", "look")
BUILT_IN = {
    "sample": "Sample: handwritten digits, built in",
    "omniglot": "Omniglot, downloaded on first use: questions use its 20 evaluation alphabets",
    "omniglot-all": "Omniglot: all 50 alphabets, with Latin and Greek",
}


class CorpusField(forms.ChoiceField):
    """Cleans to a stored corpus that the researcher may see, or to a built-in one's name."""

    def offer(self, user: User) -> None:
        self.stored = {each.name: each for each in Corpus.objects.visible_to(user).defer("archive")}
        labels = {name: f"{name}: {each.drawings:,} drawings" for name, each in self.stored.items()}
        self.choices = list((BUILT_IN | labels).items())

    def clean(self, value: Any) -> Corpus | str:
        name = super().clean(value)
        return self.stored.get(name, name)


def _option_fields(generators: dict[str, Method]) -> dict[str, forms.Field]:
    """Make a menu for each option that any generator declares."""
    fields: dict[str, forms.Field] = {}
    for option in dict.fromkeys(key for one in generators.values() for key in one.options):
        takers = {n: one.options[option] for n, one in generators.items() if option in one.options}
        fields[option] = forms.ChoiceField(
            label=f"{option.capitalize()}, for {' and '.join(takers)} only",
            choices={value: words for each in takers.values() for value, words in each.items()},
            required=False,
        )
    return fields


def _with_weights(name: str, method: Method, user: User, *, always: bool) -> Method:
    """Offer the researcher's own weights. One who has none is not asked, unless `always`."""
    ready = Weights.objects.visible_to(user).filter(model=name, status=Weights.Status.READY)
    if not (own := dict(ready.values_list("digest", "name"))) and not always:
        return method
    return replace(method, options=method.options | {WEIGHTS: {"": "The shipped ones", **own}})


class GeneratorOptions(forms.Form):
    """This fills a form's `generator` field, and adds the generators' settings."""

    settings = forms.JSONField(
        label="Further settings",
        required=False,
        widget=forms.TextInput,
        help_text='Optional JSON, such as {"spread": 0.2}. '
        'With several generators: {"affine": {"spread": 0.2}}.',
    )

    def __init__(self, *args: Any, user: User) -> None:
        super().__init__(*args)
        self.user = user
        # A stale form must not fall back on the shipped weights once the chosen ones are gone.
        always = bool(self.data.get(self.add_prefix(WEIGHTS)))
        self.methods = {
            name: _with_weights(name, method, user, always=always)
            if name in SHIPPED_WEIGHTS
            else method
            for name, method in GENERATORS.methods().items()
        }
        generators = [(name, f"{name}: {one.description}") for name, one in self.methods.items()]
        cast(forms.ChoiceField, self.fields["generator"]).choices = generators
        self.options = _option_fields(self.methods)
        self.fields |= self.options
        self.initial["settings"] = {}

    def settings_of(self, generators: list[str]) -> dict[str, Any]:
        """Return one generator's settings, or those of several under their names."""
        typed = self.cleaned_data["settings"] or {}
        settings = typed if len(generators) > 1 else {generators[0]: typed}
        if not isinstance(settings, dict) or not all(
            isinstance(s, dict) for s in settings.values()
        ):
            raise InputError(
                f"The further settings are not as in the examples. {self['settings'].help_text}"
            )
        for key in self.options:
            if value := self.cleaned_data[key]:
                takers = [g for g in generators if value in self.methods[g].options.get(key, ())]
                if not takers:
                    raise InputError(f"The generator {generators[0]} has no {key} “{value}”.")
                settings |= {name: settings.get(name, {}) | {key: value} for name in takers}
        return settings if len(generators) > 1 else settings[generators[0]]


class GenerateForm(GeneratorOptions):
    name = forms.CharField(max_length=100, help_text="Results call a set's only model by it.")
    corpus = CorpusField(help_text="The source of the references and the human side.")
    generator = forms.MultipleChoiceField(
        label="Generators",
        initial=[Recipe.generator],
        widget=forms.CheckboxSelectMultiple,
        help_text="Each becomes a model of the set, and all answer the same prompts.",
    )
    tasks = forms.MultipleChoiceField(
        choices=list(TASKS.items()), initial=list(TASKS), widget=forms.CheckboxSelectMultiple
    )
    questions = forms.IntegerField(
        label="Questions for each task", initial=Recipe.questions, min_value=1
    )
    set_size = forms.IntegerField(
        label="Drawings on each side", initial=Recipe.set_size, min_value=1, max_value=MAX_SET_SIZE
    )
    look = forms.ChoiceField(choices=list(LOOKS.items()), initial=Recipe.look)
    seed = forms.IntegerField(
        required=False, min_value=0, help_text="Empty for a random one, which the set records."
    )

    def __init__(self, *args: Any, user: User) -> None:
        super().__init__(*args, user=user)
        cast(CorpusField, self.fields["corpus"]).offer(user)
        self.order_fields(
            ["name", "corpus", "generator", *self.options, "tasks", *RECIPE_FIELDS, "seed"]
        )

    def start(self) -> QuestionSet:
        from agp_core.questions.build import check_recipe
        from experiments.sets.corpora import load_corpus

        given, corpus = self.cleaned_data, self.cleaned_data["corpus"]
        recipe = Recipe(
            seed=new_seed(given["seed"]),
            generator=tuple(given["generator"]),
            settings=self.settings_of(given["generator"]),
            tasks=tuple(given["tasks"]),
            **{key: given[key] for key in RECIPE_FIELDS},
        )
        check_recipe(load_corpus(corpus.pk) if isinstance(corpus, Corpus) else None, recipe)
        return start_generating(given["name"], corpus, recipe, self.user)


class MatchingForm(forms.Form):
    name = forms.CharField(max_length=100)
    corpus = CorpusField(help_text="A question's options all come from its drawing's alphabet.")
    questions = forms.IntegerField(initial=MatchingRecipe.questions, min_value=1)
    ways = forms.IntegerField(
        label="Options in a question",
        required=False,
        min_value=2,
        max_value=MAX_WAYS,
        help_text=f"Empty for {MAX_WAYS}, or as many as the largest alphabet has characters.",
    )
    seed = GenerateForm.base_fields["seed"]

    def __init__(self, *args: Any, user: User) -> None:
        super().__init__(*args)
        self.user = user
        cast(CorpusField, self.fields["corpus"]).offer(user)

    def start(self) -> QuestionSet:
        from agp_core.questions.matching import check_matching
        from experiments.sets.corpora import load_corpus

        given, corpus = self.cleaned_data, self.cleaned_data["corpus"]
        seed = new_seed(given["seed"])
        recipe = MatchingRecipe(seed=seed, questions=given["questions"], ways=given["ways"])
        check_matching(load_corpus(corpus.pk) if isinstance(corpus, Corpus) else None, recipe)
        return start_dealing(given["name"], corpus, recipe, self.user)
