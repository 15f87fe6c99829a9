"""From a corpus and a recipe to questions. The same seed always gives the same bytes."""

from dataclasses import dataclass

from agp_core.drawings import Drawing, Strokes
from agp_core.drawings.corpus import Corpus
from agp_core.drawings.restoring import people_pen
from agp_core.errors import InputError, unknown
from agp_core.generators import GENERATORS
from agp_core.names import LOOKS, MAX_SET_SIZE, TASKS, Progress
from agp_core.questions.attachments import pinned
from agp_core.questions.generating import draw, generate, load, unrecordable, with_recordings
from agp_core.questions.origins import NULL_CONTROL
from agp_core.questions.parallel import make_all
from agp_core.questions.sampling import Hand, deal, shortfalls
from agp_core.questions.seen import seen_alphabets, warned
from agp_core.questions.values import Question, QuestionSet, Recipe, model_name_problems

MAX_QUESTIONS_PER_TASK = 1000
MAX_SEED = 2**63 - 1


@dataclass(frozen=True)
class _Order:
    """All that one question needs, so that worker processes are not sent the corpus."""

    recipe: Recipe
    position: int
    hand: Hand
    drawings: dict[str, Drawing]
    recordings: dict[str, Strokes | None]


def check_recipe(corpus: Corpus | None, recipe: Recipe) -> None:
    """Refuse a recipe that cannot be made, with every reason. Loads no generator."""
    problems = [
        *(problem for task in recipe.tasks for problem in unknown("task", task, TASKS)),
        *unknown("look", recipe.look, LOOKS),
        *_generator_problems(recipe),
        *out_of_range("number of questions per task", recipe.questions, 1, MAX_QUESTIONS_PER_TASK),
        *out_of_range("set size", recipe.set_size, 1, MAX_SET_SIZE),
        *out_of_range("seed", recipe.seed, 0, MAX_SEED),
        *unrecordable(recipe.settings),
    ]
    if not recipe.tasks or len(set(recipe.tasks)) < len(recipe.tasks):
        problems.append("Choose at least one task, and each task only once.")
    if corpus is not None and not problems:
        problems = shortfalls(corpus, recipe)
    if problems:
        raise InputError(*problems)


def make_question(corpus: Corpus, recipe: Recipe, position: int) -> Question:
    """The set's question at `position`, counted from 1, exactly as `make_set` makes it.

    Pass the same `corpus` object for a whole set, and its drawings are sampled only once.
    """
    recipe = _checked(corpus, recipe)
    if problems := out_of_range("position", position, 1, recipe.total):
        raise InputError(*problems)
    return _make(_order(corpus, recipe, position))


def make_set(
    corpus: Corpus, recipe: Recipe, *, workers: int | None = None, progress: Progress | None = None
) -> QuestionSet:
    """Make every question. By default, on all cores once that is seen to save time."""
    recipe = _checked(corpus, recipe)
    for model in recipe.models.values():
        load(model)
    orders = (_order(corpus, recipe, position) for position in range(1, recipe.total + 1))
    questions = make_all(_make, orders, recipe.total, workers=workers, progress=progress)
    origins = {
        name: warned(model.origin, seen_alphabets(model, corpus, questions))
        for name, model in recipe.models.items()
    }
    return QuestionSet(questions, recipe.origin(corpus.name), origins)


def _checked(corpus: Corpus, recipe: Recipe) -> Recipe:
    """Return the recipe with its trained files read, if it can be made."""
    if isinstance(recipe.settings, dict):
        recipe = recipe.with_models(pinned)
    check_recipe(corpus, recipe)
    return recipe


def _generator_problems(recipe: Recipe) -> list[str]:
    names, known = recipe.generators, GENERATORS.methods()
    problems = [problem for name in names for problem in unknown("generator", name, known)]
    if not names or len(set(names)) < len(names):
        return ["Choose at least one generator, and each generator only once.", *problems]
    if len(names) == 1 or problems:
        return problems
    settings = recipe.settings if isinstance(recipe.settings, dict) else {}
    if not all(name in names and isinstance(own, dict) for name, own in settings.items()):
        example = f'{{"{names[0]}": {{...}}}}'
        return [f"With several generators, put each one's settings under its name: {example}."]
    return model_name_problems(names)


def out_of_range(what: str, value: int, low: int, high: int) -> list[str]:
    if isinstance(value, int) and low <= value <= high:
        return []
    return [f"The {what} must be a whole number from {low} to {high:,}, not {value!r}."]


def _order(corpus: Corpus, recipe: Recipe, position: int) -> _Order:
    hand = deal(corpus, recipe)[position - 1]
    keys = hand.given + hand.human + hand.stand_ins
    recordings = {key: corpus.strokes(key) for key in hand.human + hand.stand_ins}
    return _Order(recipe, position, hand, {key: corpus.drawing(key) for key in keys}, recordings)


def _make(order: _Order) -> Question:
    recipe, hand, drawings = order.recipe, order.hand, order.drawings
    shown = () if hand.task == "unconstrained" else hand.given
    people = (draw(drawings[key], recipe.look) for key in hand.human)
    human = with_recordings(people, map(order.recordings.get, hand.human), recipe.look)
    question = Question(
        name=f"q{order.position:03}",
        task=hand.task,
        reference=tuple(draw(drawings[key], recipe.look).png for key in shown),
        human=tuple(each.png for each in human),
        models={},
        strokes={png: strokes for png, strokes in human if strokes},
        given=hand.given + hand.stand_ins,
        human_sources=hand.human,
    )
    for name, model in recipe.models.items():
        keys = question.given if model.generator == NULL_CONTROL else hand.given
        given = [drawings[key] for key in keys]
        made = generate(model, question, given, seed=recipe.seed, position=order.position)
        pen = people_pen(given)
        drawn = [draw(each, recipe.look, pen=pen) for each in made]
        if model.generator == NULL_CONTROL:
            drawn = with_recordings(drawn, map(order.recordings.get, hand.stand_ins), recipe.look)
        question = question.with_model(name, drawn)
    return question
