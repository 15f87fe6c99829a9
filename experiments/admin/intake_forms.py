"""The forms that take a researcher's own pictures."""

import re
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib.auth.models import User

from agp_core.errors import InputError
from agp_core.names import LOOKS, MATCHES, MAX_SET_SIZE
from agp_core.questions.origins import MACHINE
from agp_core.questions.values import MAX_MODELS, Model, check_new_model, new_seed
from experiments.admin.set_forms import GeneratorOptions
from experiments.intake import further_models, new_sets
from experiments.intake.files import Upload, received
from experiments.models import Intake, QuestionSet

if TYPE_CHECKING:
    from agp_core.questions.folders import Options


class PicturesField(forms.FileField):
    """Takes a zip or one file. The page's script adds a picker for a folder beside it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(widget=forms.FileInput({"data-folder": True}), **options)


def upload_of(file: Any) -> Upload:
    return received(file.name, file.file)


class UploadForm(forms.Form):
    use_required_attribute = False  # Either of a field's two pickers will do.
    file = PicturesField(
        label="The set",
        help_text="A folder for each question, holding the folders human, machine and, if both "
        "sides were shown something, reference.",
    )
    name = forms.CharField(max_length=100, required=False, help_text="Empty for the file's name.")
    ticket = forms.CharField(max_length=40, required=False, widget=forms.HiddenInput)

    def store(self, user: User) -> QuestionSet:
        upload = upload_of(self.cleaned_data["file"])
        name = self.cleaned_data["name"] or PurePath(upload.name).stem
        return new_sets.import_zip(upload, name, user, self.cleaned_data["ticket"])


class DealForm(forms.Form):
    name = forms.CharField(label="Name of the set", max_length=100)
    match = forms.ChoiceField(label="Pairing", choices=MATCHES, initial="auto", required=False)
    look = forms.ChoiceField(
        choices={"": "As they are, at one size"} | LOOKS,
        required=False,
        help_text="Line drawings can all be redrawn alike, so that size and line tell nothing.",
    )
    set_size = forms.IntegerField(
        label="Pictures on each side",
        required=False,
        min_value=1,
        max_value=MAX_SET_SIZE,
        help_text="Empty for 4, or fewer if categories have fewer.",
    )
    questions = forms.IntegerField(
        label="Questions at most", required=False, min_value=1, help_text="Empty for all."
    )
    seed = forms.IntegerField(
        required=False, min_value=0, help_text="Empty for a random one, which the set records."
    )

    def options(self) -> "Options":
        from agp_core.questions.folders import Options

        given = self.cleaned_data
        return Options(
            seed=new_seed(given["seed"]),
            set_size=given["set_size"],
            questions=given["questions"],
            look=given["look"] or None,
            match=given["match"] or "auto",
        )


class FoldersForm(DealForm):
    """It has a pair of fields for each model that was sent. The page's script adds more."""

    use_required_attribute = False
    human = PicturesField(label="People's pictures")
    reference = PicturesField(
        label="References", required=False, help_text="Optional: what both sides were shown."
    )

    def __init__(self, data: Any = None, files: Any = None) -> None:
        super().__init__(data, files)
        sent = (re.fullmatch(r"machine_([0-9]{1,2})", key) for key in files or ())
        self.numbers = sorted({1, 2, *(int(found[1]) for found in sent if found)})[:MAX_MODELS]
        for number in self.numbers:
            self.fields[f"machine_{number}"] = PicturesField(label="Pictures", required=False)
            self.fields[f"model_{number}"] = forms.CharField(
                label="Name",
                max_length=100,
                required=False,
                help_text="Optional. Several models go by their folders' names.",
            )

    def sources(self) -> list[forms.BoundField]:
        return [self["name"], self["human"]]

    def models(self) -> list[list[forms.BoundField]]:
        return [[self[f"machine_{number}"], self[f"model_{number}"]] for number in self.numbers]

    def choices(self) -> list[forms.BoundField]:
        return [self[name] for name in ("match", "look", "set_size", "questions", "seed")]

    def receive(self, user: User) -> Intake:
        given = self.cleaned_data
        sent = [number for number in self.numbers if given[f"machine_{number}"]]
        if lost := [
            given[f"model_{n}"] for n in self.numbers if n not in sent and given[f"model_{n}"]
        ]:
            raise InputError(f"Choose the pictures of “{lost[0]}”, or clear its name.")
        machines = [upload_of(given[f"machine_{number}"]) for number in sent]
        names: list[str] = []
        for number, upload in zip(sent, machines, strict=True):
            default = PurePath(upload.name).stem if len(sent) > 1 else MACHINE
            names.append(check_new_model(names, given[f"model_{number}"] or default))
        references = [upload_of(given["reference"])] if given["reference"] else []
        uploads = [upload_of(given["human"]), *machines, *references]
        return new_sets.receive_folders(given["name"], uploads, names, self.options(), user)


class AnswersForm(forms.Form):
    use_required_attribute = False
    name = forms.CharField(label="Name of the model", max_length=100)
    file = PicturesField(
        label="Its answers", help_text="A folder for each question, named as in the prompts."
    )

    def receive(self, stored: QuestionSet, user: User) -> Intake:
        name, upload = self.cleaned_data["name"], upload_of(self.cleaned_data["file"])
        return further_models.receive_answers(stored, name, upload, user)


class GeneratorForm(GeneratorOptions):
    prefix = "built"
    generator = forms.ChoiceField(widget=forms.RadioSelect)
    name = forms.CharField(
        label="Name of the model", max_length=100, required=False, help_text="Empty for its own."
    )

    def __init__(self, *args: Any, user: User) -> None:
        super().__init__(*args, user=user)
        self.order_fields(["generator", *self.options, "name", "settings"])

    def receive(self, stored: QuestionSet, user: User) -> Intake:
        generator = self.cleaned_data["generator"]
        model = Model(generator, self.settings_of([generator]))
        name = self.cleaned_data["name"] or generator
        return further_models.receive_generator(stored, name, model, user)
