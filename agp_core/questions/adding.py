"""A generator joins a set that has been made, with the pictures that it would have had in it."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PIL import Image

from agp_core.drawings import Drawing, Strokes
from agp_core.drawings.corpus import Corpus
from agp_core.drawings.restoring import people_pen
from agp_core.errors import InputError
from agp_core.files.images import open_image
from agp_core.names import Progress
from agp_core.questions.attachments import pinned
from agp_core.questions.finishing import as_stimulus, look_of, spread, why_not_redrawn
from agp_core.questions.generating import draw, generate, load, unrecordable, with_recordings
from agp_core.questions.given import check_given, given_drawings, prompts_of
from agp_core.questions.origins import NOTES, NULL_CONTROL, has_null_control
from agp_core.questions.parallel import make_all
from agp_core.questions.sampling import Hand
from agp_core.questions.seen import seen_alphabets, warned
from agp_core.questions.sides import like_people
from agp_core.questions.stand_ins import deal_stand_ins
from agp_core.questions.values import Model, Question, QuestionSet, check_new_model


@dataclass(frozen=True, kw_only=True)
class Order:
    """All that a generator needs to answer one more question of a set."""

    question: Question
    name: str
    model: Model
    given: list[Drawing]
    look: str | None
    seed: int
    position: int
    recordings: list[Strokes | None] | None = None
    """A null control's drawings have these strokes."""


def add_generator(
    question_set: QuestionSet,
    name: str,
    generator: str,
    *,
    corpus: Corpus | None = None,
    settings: dict[str, Any] | None = None,
    attachments: dict[str, bytes | None] | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> QuestionSet:
    """Return the set with one more model, which a built-in or installed generator draws.

    Pass the `corpus` that the set was made from. Without it, the generator gets the references.
    """
    name = check_new_model(question_set.models, name)
    model = pinned(Model(generator, {} if settings is None else settings, attachments or {}))
    origin = check_generator(question_set, model, corpus)
    load(model)
    questions, prompts = question_set.questions, prompts_of(question_set)
    look, seed = look_of(question_set.origin, questions[0].human[0]), seed_of(question_set.origin)
    if corpus is not None and generator == NULL_CONTROL:
        hands = tuple(Hand(q.task, q.given, q.human_sources, ()) for q in prompts)
        dealt = zip(prompts, deal_stand_ins(corpus, hands, seed), strict=True)
        questions = prompts = tuple(replace(q, given=q.given + keys) for q, keys in dealt)
    orders = (
        Order(
            question=question,
            name=name,
            model=model,
            given=given_drawings(prompt, corpus),
            look=look,
            seed=seed,
            position=position,
            recordings=_recordings(prompt, corpus) if generator == NULL_CONTROL else None,
        )
        for position, (question, prompt) in enumerate(zip(questions, prompts, strict=True), 1)
    )
    made = make_all(fill, orders, len(questions), workers=workers, progress=progress)
    origin = warned(origin, seen_alphabets(model, corpus, prompts))
    return replace(question_set, questions=made, models=question_set.models | {name: origin})


def _recordings(prompt: Question, corpus: Corpus | None) -> list[Strokes | None] | None:
    stand_ins = prompt.given[-len(prompt.human) :]
    return None if corpus is None else list(map(corpus.strokes, stand_ins))


def check_generator(
    question_set: QuestionSet, model: Model, corpus: Corpus | None
) -> dict[str, Any]:
    """Refuse a generator that could not answer the set, or else return its model's origin."""
    if problems := unrecordable(model.settings):
        raise InputError(*problems)
    if any(question.moves for question in question_set.questions):
        raise InputError("The set holds films, and a generator makes none. Upload a model's films.")
    prompts = prompts_of(question_set)
    check_given(prompts, corpus, question_set.origin.get("corpus"))
    from_corpus = corpus is not None and all(question.given for question in prompts)
    if model.generator == NULL_CONTROL:
        _check_null_control(question_set, from_corpus)
    if from_corpus:
        return model.origin
    if bare := [q.name for q in prompts if not q.reference and not (corpus and q.given)]:
        raise InputError(f"{bare[0]} has no references, so a generator has nothing to draw from.")
    shown = [(q.name, open_image(q.reference[0], q.name)) for q in spread(prompts) if q.reference]
    if cause := why_not_redrawn(shown):
        raise InputError(f"Generators draw single line drawings, unlike the references of {cause}.")
    return model.origin | {NOTES: ["The generator was given the set's references."]}


def _check_null_control(question_set: QuestionSet, from_corpus: bool) -> None:
    if has_null_control(question_set.models):
        raise InputError("The set already has a null control.")
    if not from_corpus or not all(question.human_sources for question in question_set.questions):
        raise InputError("A null control needs the corpus that the set was generated from.")


def seed_of(origin: dict[str, Any]) -> int:
    """Return a set's seed. An uploaded set may record none, or anything."""
    seed = origin.get("seed")
    return seed if isinstance(seed, int) and seed >= 0 else 0


def fill(order: Order) -> Question:
    """Return the order's question with the generator's answers."""
    question = order.question
    # A generated question keeps its name, and so its chance, when others are dropped from its set.
    number = re.fullmatch(r"q([0-9]{3,9})", question.name)
    position = int(number[1]) if number else order.position
    made = generate(order.model, question, order.given, seed=order.seed, position=position)
    if order.look:
        pen = people_pen(order.given)
        drawn = [draw(each, order.look, pen=pen) for each in made]
        if order.recordings:
            drawn = with_recordings(drawn, order.recordings, order.look)
        return question.with_model(order.name, drawn)
    inked = [Image.fromarray(~m).convert("L") if isinstance(m, np.ndarray) else m for m in made]
    return question.with_model(
        order.name, like_people(list(map(as_stimulus, inked)), question.human)
    )
