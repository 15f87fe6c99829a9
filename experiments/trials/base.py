"""What a trial type must say about itself, and the values that it exchanges with the site."""

import random
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from django.db.models import QuerySet

from agp_core.names import TASKS
from experiments.models import Picture, QuestionSet, Role, Study
from experiments.sets.pictures import Place, by_place

T = TypeVar("T")

MAX_NUMBER = 2**31 - 1
"""An integer column holds no more than this."""


class Candidate(NamedTuple):
    """One question under one model, which a judge could be given. Rows are named by their keys."""

    question: int
    condition: int
    task: str
    people: int
    model: int
    human_digests: tuple[str, ...]
    model_digests: tuple[str, ...]
    reference_digests: tuple[str, ...]


class Planned(NamedTuple):
    """A trial that is not stored yet."""

    role: str
    candidate: Candidate
    layout: dict[str, Any]
    """Each place on the screen has a source, or None for the references, and shows all its
    pictures. Or it has a list of [source, index], and shows just those, in that order."""
    asks: dict[str, str]
    """Each ask has its right answer, or "" if there is none."""


class Deck(NamedTuple):
    """What one judge's test trials are dealt from."""

    pool: list[Candidate]
    counts: Counter[str]
    """The study's tally says how often each was dealt to others."""
    size: int
    """The judge gets up to this many."""
    unseen: Callable[[], Iterator[Candidate]]
    """This offers the least dealt first, and none that repeats what the judge has been dealt."""
    ranked: Callable[[], list[Candidate]]
    """This lists them all: the least dealt first, but repeats last."""


@dataclass(frozen=True)
class Protocol:
    description: str
    settings: dict[str, Any]
    """A new study's fields start with these values."""


class TrialType(ABC):
    # Required

    asks: tuple[str, ...]
    """A trial can have these asks, in this order."""
    places: tuple[str, ...]
    """A trial in the judge API has a list of pictures under each of these names."""
    phrases: dict[str, str]
    """In this type's studies, these also replace any other phrases of the same names."""
    protocols: dict[str, Protocol]

    @abstractmethod
    def plan(self, study: Study, role: str, dealt: Sequence[Candidate]) -> Iterator[Planned]:
        """Lay out one judge's trials of one role. They are dealt in random order."""

    @abstractmethod
    def read(self, ask: str, choice: Any) -> str:
        """Return what to store for a judge's choice, which is never empty, or raise InputError."""

    @abstractmethod
    def guess(self, ask: str, rng: random.Random) -> Any:
        """Return a random choice, as a simulated judge sends it."""

    @abstractmethod
    def summary(self, study: Study) -> str:
        """Say in a few words what a trial of this study asks."""

    # Required of a type that is scored

    key_column = ""
    """The response table holds the first ask's right answer in this column."""
    procedure = ""
    """The methods section describes a trial in this sentence."""

    # Optional: which designs and sets it takes

    unused_settings: frozenset[str] = frozenset()
    own_settings: frozenset[str] = frozenset()
    """Every type that does not name these fields of `Study` hides them, and refuses them."""
    tasks: tuple[str, ...] = tuple(TASKS)
    """It can show questions of these tasks."""
    plays_films = False
    """Whether it can show uploaded films. If so, it runs for them the protocols of `sent_as`."""
    hides_makers = True
    """Whether a hint of who made a picture, or a careless judge, could bias the result."""

    def faults(self, study: Study, sets: Sequence[QuestionSet]) -> Iterable[str]:
        """List the reasons why this type cannot run the design."""
        return ()

    def check_pictures(self, sets: Iterable[QuestionSet]) -> None:  # noqa: B027
        """Refuse sets whose pictures do not suit. This may be slow, and runs in no transaction."""

    def why_no_weak_model(self, study: Study) -> str:
        """Say why this study cannot be given a weak model as its control, if it cannot."""
        if study.frozen or study.control_set or not self.scored:
            return "Only a draft that has no control set yet can be given a weak model."
        return ""

    def adapt(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Suit the settings of a protocol of the type that this is sent as."""
        return settings

    # Optional: dealing

    shows_whole_sets = True
    """Whether a judge gets all of a small set, even where its own questions share drawings."""

    def deal(self, study: Study, deck: Deck) -> list[Planned]:
        """Choose and lay out a judge's test trials."""
        return list(self.plan(study, Role.TEST, shuffled(islice(deck.unseen(), deck.size))))

    def tally(self, trials: Iterable[tuple[int, Any, int | None]]) -> Counter[str]:
        """Add up test trials, each a question, a layout and a weight, under keys for `deal`."""
        return Counter()

    # Optional: what judges get and send

    sent_as: dict[str, str] = {}
    """The judge API may call it by another `type`, whose ES module shows it unless a `variant`
    names its own. If it has no scoring of its own, the response table calls it by that type too."""
    phrases_by_subject: dict[str, dict[str, str]] = {}
    """These replace some of the phrases in a study whose subject is not handwriting."""
    watching_seconds = 0
    """A trial takes about this long before it can be answered."""

    def list_pictures(self, pictures: QuerySet[Picture]) -> defaultdict[Place, list[Any]]:
        """List the key and the size of each file that judges get for these pictures."""
        return by_place(pictures, "pk", "size")

    def read_pictures(self, pictures: QuerySet[Picture]) -> dict[int, bytes]:
        """Fetch those files, by key."""
        return {key: bytes(png) for key, png in pictures.values_list("pk", "png")}

    def check(self, value: str, layout: str) -> None:  # noqa: B027
        """Refuse a value from `read` that this one trial does not offer. Its layout is JSON."""

    def as_sent(self, value: str) -> Any:
        """Turn a stored value back into the choice that the judge API has for it."""
        return value

    # Optional: results and methods

    outcome = "verdict"
    """This module of `experiments.studies.outcomes` plans its studies."""
    right_answers = True
    """Whether a judgement in a test trial can be right or wrong, and so earn a bonus."""
    balance = "with the machine's side balanced"
    """It says in these words how the right answers are spread."""

    def details(self, study: Study) -> Iterable[str]:
        """Give any further sentences for the methods section and the preregistration."""
        return ()

    def columns(self, study: Study) -> dict[str, tuple[Any, str]]:
        """Give further columns of the response table: an expression on `Trial`, and a dtype."""
        return {}

    def question_columns(self, study: Study) -> dict[str, Mapping[int, float]]:
        """Give further columns of the response table, each as numbers by the question's key."""
        return {}

    # Optional: rehearsal

    rehearsed_accuracy = 0.5

    def rehearsed_answer(self, layout: dict[str, Any], expected: str) -> str:
        """Return the answer that a simulated judge gives as often as its accuracy says."""
        return expected

    def rehearsal_notes(self, study: Study, accuracy: float) -> Iterable[str]:
        """Say what the report on simulated judges should find, where that needs saying."""
        return ()

    # Optional: collecting work instead of judgements

    scored = True
    """Whether the first ask is a judgement, which the statistics score."""
    participant = "judge"
    results = "analytics"
    """The admin shows the answers on the page `study_RESULTS`, under `results_title`."""
    results_title = "Results"
    makes_pictures = False
    """Whether answers can become a set's pictures, which their makers must then not judge."""
    max_answers: int | None = None
    """A study stores no more than this many trials' answers, where answers are large."""


def shuffled(items: Iterable[T]) -> list[T]:
    items = list(items)
    random.Random().shuffle(items)  # Seeded afresh, so that one plan says nothing of the next.
    return items
