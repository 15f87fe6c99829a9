"""A question, a set of them, and the recipe that makes a set."""

import secrets
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, NamedTuple

from agp_core.errors import InputError
from agp_core.files.chunks import is_film
from agp_core.names import MATCHING, TASKS
from agp_core.questions.origins import MACHINE, has_null_control, reconciled, without_model

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Strokes = list[NDArray[np.float64]]

OTHERS = "others"
"""A matching set has no model. Its wrong options stand in the place of one, under this name."""
MAX_MODELS = 50
MAX_MODEL_NAME_LENGTH = 100
MAX_GROUP_LENGTH = 200


class Drawn(NamedTuple):
    """A finished picture, with its strokes in its own pixels where they are known."""

    png: bytes
    strokes: "Strokes | None" = None


@dataclass(frozen=True, kw_only=True)
class Question:
    """One prompt and every source's answer. Pictures are PNG files, as many from each source."""

    name: str
    task: str
    reference: tuple[bytes, ...]
    human: tuple[bytes, ...]
    models: dict[str, tuple[bytes, ...]] = field(hash=False)
    """Each model's pictures are under its name."""
    text: str = ""
    """Judges see this line, such as the word that was to be written."""
    group: str = ""
    """This is the category or writer that the question comes from, if no corpus key says so."""
    strokes: dict[bytes, "Strokes"] = field(default_factory=dict, hash=False)
    """Where a picture's strokes are known, they are under its bytes, and in its pixels."""
    given: tuple[str, ...] = ()
    """Corpus keys of every drawing that the generator saw."""
    human_sources: tuple[str, ...] = ()
    """Corpus keys of the drawings behind `human`, in order."""

    def __post_init__(self) -> None:
        sides = {"people": self.human} | self.models
        kinds = {is_film(png): side for side, pngs in sides.items() for png in pngs}
        if len(kinds) > 1:
            raise InputError(
                f"{self.name}: has a film from {kinds[True]} and a still picture from "
                f"{kinds[False]}, and judges could go by that alone. Give films for all, or none."
            )

    @property
    def moves(self) -> bool:
        """Its sides are films."""
        return any(map(is_film, self.human))

    @property
    def machine(self) -> tuple[bytes, ...]:
        """The pictures of the only model."""
        if len(self.models) != 1:
            raise InputError(f"{self.name} has several models: {', '.join(self.models)}. Pick one.")
        return next(iter(self.models.values()))

    @property
    def pictures(self) -> tuple[bytes, ...]:
        return sum(self.models.values(), self.reference + self.human)

    def only(self, *models: str) -> "Question":
        """Leave out the other models' pictures and strokes."""
        alone = replace(self, models={model: self.models[model] for model in models})
        known = [picture for picture in alone.pictures if picture in self.strokes]
        return replace(alone, strokes={picture: self.strokes[picture] for picture in known})

    def with_model(self, name: str, answers: Sequence[Drawn]) -> "Question":
        known = {png: strokes for png, strokes in answers if strokes is not None}
        models = self.models | {name: tuple(png for png, _ in answers)}
        return replace(self, models=models, strokes=self.strokes | known)

    def with_pictures(
        self, reference: Sequence[Drawn], human: Sequence[Drawn], models: dict[str, list[Drawn]]
    ) -> "Question":
        """Put other pictures in the place of all."""
        everything = [*reference, *human, *(each for side in models.values() for each in side)]
        return replace(
            self,
            reference=tuple(each.png for each in reference),
            human=tuple(each.png for each in human),
            models={name: tuple(each.png for each in side) for name, side in models.items()},
            strokes={png: strokes for png, strokes in everything if strokes is not None},
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Question) and self._without_arrays() == other._without_arrays()

    def _without_arrays(self) -> dict[str, Any]:
        """Arrays compare point by point, and not as a whole."""
        strokes = {png: [each.tolist() for each in drawn] for png, drawn in self.strokes.items()}
        return vars(self) | {"strokes": strokes}


@dataclass(frozen=True)
class QuestionSet:
    """Questions that the same models have all answered.

    The generator and settings of an only model are in both `origin` and `models`. Give them in
    either, and the other is filled in.
    """

    questions: tuple[Question, ...]
    origin: dict[str, Any] = field(default_factory=dict)
    """What `set.json` records of the whole set, such as its look, seed and corpus."""
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Each model's own origin is under its name. By default, the models are the questions'."""

    @property
    def is_matching(self) -> bool:
        return any(each.task == MATCHING for each in self.questions)

    def __post_init__(self) -> None:
        models = self.models or {name: {} for each in self.questions[:1] for name in each.models}
        problems = model_name_problems(models) + [
            f"{each.name}: needs pictures from each of the set's models ({', '.join(models)}), "
            "and from no other."
            for each in self.questions
            if not models or each.models.keys() != models.keys()
        ]
        if len(kinds := {each.moves: each.name for each in self.questions}) > 1:
            problems.append(
                f"{kinds[True]} has films and {kinds[False]} still pictures. Make a set of each."
            )
        if self.is_matching and any(each.task != MATCHING for each in self.questions):
            problems.append("Matching questions need a set of their own, with no other task.")
        if problems:
            raise InputError(*problems)
        origin, models = reconciled(self.origin, models)
        object.__setattr__(self, "origin", origin)
        object.__setattr__(self, "models", models)

    def only(self, *models: str) -> "QuestionSet":
        """View the set as if it had no other models."""
        if strange := [model for model in models if model not in self.models]:
            known = ", ".join(self.models)
            raise InputError(f"The set has no model called {strange[0]!r}. Choose from: {known}.")
        kept = {model: self.models[model] for model in models}
        questions = tuple(question.only(*models) for question in self.questions)
        if has_null_control(self.models) and not has_null_control(kept):
            questions = tuple(map(without_stand_ins, questions))
        return QuestionSet(questions, without_model(self.origin), kept)


def refuse_matching(tasks: Iterable[str]) -> None:
    """Guard work that needs a machine's side."""
    if MATCHING in tasks:
        raise InputError(
            "This is a matching set, in which people drew every picture. It takes no models, has "
            "no prompts, and has no machine's side to audit or redraw. Use it in a study with the "
            "protocol matching."
        )


def without_stand_ins(question: Question) -> Question:
    """Leave a null control's own drawings out of those that generators are given."""
    return replace(question, given=question.given[: -len(question.human)])


def model_name_problems(names: Iterable[str]) -> list[str]:
    """Check the names of one set's models, which become folders and cells of response tables."""
    problems, seen = [], set()
    for name in names:
        if not _is_model_name(name):
            problems.append(
                f"{name!r}: cannot be a model's name. Use up to {MAX_MODEL_NAME_LENGTH} characters "
                "and no slash, start with a letter or digit, and end in no space, dot or colon."
            )
        elif name.casefold() in seen:
            problems.append(f"{name}: two models have this name, in whatever letter case.")
        seen.add(name.casefold())
    return problems


def check_new_model(models: Iterable[str], name: str) -> str:
    """Return the name for a further model of a set, as it is stored, if it is usable and free."""
    taken, name = list(models), unicodedata.normalize("NFC", name.strip())
    if name.casefold() in map(str.casefold, taken):
        raise InputError(f"The set already has a model called “{name}”. Choose another name.")
    if len(taken) >= MAX_MODELS:
        raise InputError(f"The set already has {MAX_MODELS} models, which is the limit.")
    if problems := model_name_problems([name]):
        raise InputError(*problems)
    return name


def _is_model_name(name: str) -> bool:
    return (
        len(name) <= MAX_MODEL_NAME_LENGTH
        and name[:1].isalnum()
        and name.isprintable()
        and unicodedata.is_normalized("NFC", name)
        and not name.endswith((" ", ".", ":"))
        and not {"/", "\\"} & set(name)
        and name.lower() not in ("thumbs.db", "desktop.ini")  # These are skipped in a zip.
    )


def new_seed(chosen: int | None = None) -> int:
    """Sets with one seed share their human sides, so a seed that nobody chose is random."""
    return secrets.randbelow(10**9) if chosen is None else chosen


@dataclass(frozen=True)
class Model:
    """A generator, and all that it is run with."""

    generator: str
    settings: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, bytes | None] = field(default_factory=dict, repr=False)

    @property
    def origin(self) -> dict[str, Any]:
        return {"generator": self.generator, "settings": self.settings}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """With a corpus, everything that decides a generated set."""

    seed: int
    generator: str | tuple[str, ...] = "agp-vae"
    """Several generators give one set, with a model for each that is named after it."""
    tasks: tuple[str, ...] = tuple(TASKS)
    questions: int = 100
    """For each task."""
    set_size: int = 4
    look: str = "pen"
    settings: dict[str, Any] = field(default_factory=dict)
    """Keyword options for the generator. With several, each one's are under its name."""
    attachments: dict[str, Any] = field(default_factory=dict, repr=False)
    """Files that a generator gets in place of the settings that name them. Never recorded."""

    def __post_init__(self) -> None:
        """A recipe that was stored as JSON comes back with lists."""
        if isinstance(self.tasks, list):
            object.__setattr__(self, "tasks", tuple(self.tasks))
        if isinstance(self.generator, list | tuple):
            names = tuple(self.generator)
            object.__setattr__(self, "generator", names[0] if len(names) == 1 else names)

    @property
    def total(self) -> int:
        return self.questions * len(self.tasks)

    @property
    def generators(self) -> tuple[str, ...]:
        return self.generator if isinstance(self.generator, tuple) else (self.generator,)

    @property
    def models(self) -> dict[str, Model]:
        """Each generator with its own settings, under the name that its model gets."""
        if isinstance(self.generator, str):
            return {MACHINE: Model(self.generator, self.settings, self.attachments)}
        return {
            name: Model(name, self.settings.get(name, {}), self.attachments.get(name, {}))
            for name in self.generator
        }

    def with_models(self, change: Callable[[Model], Model]) -> "Recipe":
        """Change each generator's settings or attachments."""
        models = {name: change(model) for name, model in self.models.items()}
        settings = {name: model.settings for name, model in models.items()}
        files = {name: model.attachments for name, model in models.items()}
        if isinstance(self.generator, str):
            return replace(self, settings=settings[MACHINE], attachments=files[MACHINE])
        return replace(self, settings=self.settings | settings, attachments=files)

    def origin(self, corpus: str) -> dict[str, Any]:
        return (self.models[MACHINE].origin if isinstance(self.generator, str) else {}) | {
            "look": self.look,
            "seed": self.seed,
            "corpus": corpus,
            "software_version": version("visual-turing-test"),
        }

    def model_origins(self) -> dict[str, dict[str, Any]]:
        return {name: model.origin for name, model in self.models.items()}


@dataclass(frozen=True, kw_only=True)
class MatchingRecipe:
    """With a corpus, everything that decides a set of matching questions."""

    seed: int
    questions: int = 100
    ways: int | None = None
    """Each question has this many options: by default 20, or all that the largest alphabet has."""

    def origin(self, corpus: str) -> dict[str, Any]:
        software = version("visual-turing-test")
        return {"seed": self.seed, "corpus": corpus, "software_version": software}
