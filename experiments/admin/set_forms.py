"""The forms that make a question set."""

from typing import Any, cast

from django import forms
from django.contrib.auth.models import User

from agp_core.names import LOOKS, MAX_SET_SIZE, TASKS
from agp_core.questions.values import Recipe, new_seed
from experiments.models import Corpus, QuestionSet
from experiments.sets.generation import start_generating

BUILT_IN = {
    "sample": "Sample: handwritten digits, built in",
    "omniglot": "Omniglot: 50 alphabets, downloaded on first use",
}


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Zip file",
        help_text="A folder for each question, holding the folders human, machine and, if both "
        "sides were shown something, reference.",
        widget=forms.FileInput({"accept": ".zip"}),
    )
    name = forms.CharField(max_length=100, required=False, help_text="Empty for the file's name.")


class GenerateForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Results name the condition after it.")
    corpus = forms.ChoiceField(help_text="The source of the references and the human side.")
    generator = forms.ChoiceField(initial=Recipe.generator, widget=forms.RadioSelect)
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
        from agp_core.generators import available

        super().__init__(*args)
        self.user = user
        self.corpora = Corpus.objects.visible_to(user).defer("archive")
        stored = {each.name: f"{each}: {each.drawings:,} drawings" for each in self.corpora}
        generators = [(name, f"{name}: {about}") for name, about in available().items()]
        cast(forms.ChoiceField, self.fields["corpus"]).choices = list((BUILT_IN | stored).items())
        cast(forms.ChoiceField, self.fields["generator"]).choices = generators

    def start(self) -> QuestionSet:
        from agp_core.questions.build import check_recipe
        from experiments.sets.corpora import load_corpus

        given = dict(self.cleaned_data)
        name, corpus, seed = given.pop("name"), given.pop("corpus"), given.pop("seed")
        given["tasks"] = tuple(given["tasks"])
        recipe = Recipe(seed=new_seed() if seed is None else seed, **given)
        stored = self.corpora.filter(name=corpus).first()
        check_recipe(load_corpus(stored.pk) if stored else None, recipe)
        return start_generating(name, stored or corpus, recipe, self.user)
