"""Reviewing a drawing study's drawings, and choosing them for a new set's human side."""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction

from agp_core.errors import InputError, first_few
from agp_core.questions.origins import NOTES
from experiments.models import Picture, QuestionSet, Study, Trial
from experiments.sets.collected.drawings import accepted, drawings_of, look_of
from experiments.sets.generation import queue_set
from experiments.sets.pictures import by_place
from experiments.studies import lending, places, tally

MOST_NAMED = 30


class Supply(NamedTuple):
    """These trials hold the accepted drawings for one prompt."""

    question: int
    name: str
    trials: list[int]
    needed: int

    @property
    def enough(self) -> bool:
        return len(self.trials) >= self.needed


class Choice(NamedTuple):
    """A new set is built from these drawings, and records this origin."""

    drawings: list[dict[str, Any]]
    origin: dict[str, Any]
    shortfall: str


def review_drawings(study: Study, *, reject: Collection[int], accept: Collection[int]) -> None:
    """Reject and accept trials. A rejected drawing's prompt is offered to someone else."""
    with places.study_lock(study):
        for chosen, rejected in ((reject, True), (accept, False)):
            drawn = drawings_of(study).filter(pk__in=chosen).values("pk")
            if Trial.objects.filter(pk__in=drawn).update(rejected=rejected):
                tally.forget(study)


def choose_drawings(study: Study, machine: QuestionSet) -> Choice:
    """Pair each of `machine`'s questions with drawings, leaving out those that have too few."""
    prompts = study.sets.get()
    if _prompts_of(machine) != _prompts_of(prompts):
        raise InputError(
            f"The set “{machine}” has other references than the participants saw. Generate it "
            f"with the corpus, the seed and the other settings of “{prompts}”."
        )
    supplies = supplies_of(study, machine)
    chosen = [
        {"question": each.question, "trials": random.sample(each.trials, each.needed)}
        for each in supplies
        if each.enough
    ]
    if not chosen:
        raise InputError("No prompt has enough accepted drawings yet to fill one side.")
    origin = machine.origin | {"drawn_in": study.slug, "look": look_of(machine)}
    if short := shortfall(supplies):
        earlier = origin.get(NOTES)
        origin[NOTES] = [*(earlier if isinstance(earlier, list) else []), short]
    return Choice(chosen, origin, short)


def supplies_of(study: Study, machine: QuestionSet) -> list[Supply]:
    drawn = defaultdict(list)
    for position, trial in accepted(study).values_list("question__position", "pk"):
        drawn[position].append(trial)
    people = machine.sources.get(is_human=True)
    sides = by_place(people.pictures.all(), "digest")
    questions = machine.questions.order_by("position").values_list("pk", "name", "position")
    return [
        Supply(question, name, drawn[position], len(sides[question, people.pk]))
        for question, name, position in questions
    ]


def shortfall(supplies: Sequence[Supply]) -> str:
    """Name the prompts that have too few drawings to fill a side, if there are any."""
    short = [f"{it.name} ({len(it.trials)} of {it.needed})" for it in supplies if not it.enough]
    if not short:
        return ""
    return (
        f"Too few accepted drawings leave out {len(short):,} of {len(supplies):,} prompts: "
        f"{first_few(short, MOST_NAMED)}."
    )


@transaction.atomic
def start_building(study: Study, machine: QuestionSet, name: str, builder: User) -> QuestionSet:
    """Queue the set. Like the drawings, it is the study's owner's, and the builder shares in it."""
    lending.check_reuse(study, [machine], builder)
    if builder != study.owner:
        lending.refuse(lending.withheld([machine], study.owner, lender=builder), study.owner)
    chosen = choose_drawings(study, machine)
    built = queue_set(
        name,
        machine.model_origins(),
        owner=study.owner,
        size=len(chosen.drawings),
        origin=chosen.origin,
        chosen_drawings=chosen.drawings,
        drawn_in=study,
    )
    if not built.belongs_to(builder):
        built.shared_with.add(builder)
    return built


def _prompts_of(stored: QuestionSet) -> list[tuple[Any, ...]]:
    shown = by_place(Picture.objects.filter(question__question_set=stored, source=None), "digest")
    questions = stored.questions.order_by("position")
    return [(each.position, each.task, each.text, shown[each.pk, None]) for each in questions]
