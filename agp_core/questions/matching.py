"""Matching questions: one drawing, and up to 20 others of which one shows the same character.

The drawing is the question's only reference, and the right option its only human picture. The wrong
options stand where a model's pictures would, under the name `OTHERS`. People drew all of them, so
they are shown as the corpus has them, and pass through no renderer.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from typing import Any

import numpy as np

from agp_core.classifiers.episodes import Episode
from agp_core.drawings import Drawing
from agp_core.drawings.corpus import Character, Corpus
from agp_core.errors import InputError
from agp_core.files.images import encode_png
from agp_core.names import MATCHING, MAX_WAYS, Progress
from agp_core.questions.build import MAX_QUESTIONS_PER_TASK, MAX_SEED, out_of_range
from agp_core.questions.origins import CHOICES, CHOSEN_SEEN, CHOSEN_WITH, CLASSIFIED
from agp_core.questions.parallel import counted
from agp_core.questions.values import OTHERS, MatchingRecipe, Question, QuestionSet

OFFICIAL_RUNS = "Omniglot's runs"
_WRITER = re.compile(r"_(\d+)\.\w+$")
_RUN = re.compile(r"run(\d+)")


def check_matching(corpus: Corpus | None, recipe: MatchingRecipe) -> None:
    """Refuse a recipe that cannot be dealt, with every reason."""
    problems = [
        *out_of_range("number of questions", recipe.questions, 1, MAX_QUESTIONS_PER_TASK),
        *out_of_range("seed", recipe.seed, 0, MAX_SEED),
        *([] if recipe.ways is None else out_of_range("number of ways", recipe.ways, 2, MAX_WAYS)),
    ]
    if problems:
        raise InputError(*problems)
    if corpus is not None:
        _alphabets(corpus, recipe)


def make_matching_set(
    corpus: Corpus, recipe: MatchingRecipe, *, progress: Progress | None = None
) -> QuestionSet:
    """Deal every question. The same corpus and recipe always give the same bytes."""
    check_matching(corpus, recipe)
    questions = matching_questions(corpus, recipe, range(1, recipe.questions + 1))
    return QuestionSet(counted(questions, recipe.questions, progress), recipe.origin(corpus.name))


def matching_questions(
    corpus: Corpus, recipe: MatchingRecipe, positions: Sequence[int]
) -> Iterator[Question]:
    """Deal the questions at these positions, counted from 1.

    The alphabets take turns, and so do the characters within each.
    """
    alphabets, ways = _alphabets(corpus, recipe)
    picture = cache(lambda key: _png(corpus.drawing(key)))
    order = np.random.default_rng([recipe.seed]).permutation(len(alphabets))
    for position in positions:
        lap, turn = divmod(position - 1, len(alphabets))
        characters = alphabets[order[turn]]
        turns = np.random.default_rng([recipe.seed, 0, turn + 1]).permutation(len(characters))
        rng = np.random.default_rng([recipe.seed, position])
        shown, right, *wrong = _deal(characters, int(turns[lap % len(turns)]), ways, rng)
        pictures = list(map(picture, (shown, right, *wrong)))
        yield _question(f"q{position:03}", [shown, right, *wrong], pictures)


def _alphabets(corpus: Corpus, recipe: MatchingRecipe) -> tuple[list[list[Character]], int]:
    """Return the alphabets that are large enough, and the number of ways."""
    alphabets = [
        [keys for keys in characters.values() if len(keys) > 1]
        for characters in corpus.alphabets.values()
    ]
    most = max(map(len, alphabets), default=0)
    ways = recipe.ways or max(min(most, MAX_WAYS), 2)
    if most < ways:
        raise InputError(
            f"{corpus.name}: {ways} ways need an alphabet of {ways} characters with two or more "
            f"drawings each, but its largest has {most}."
        )
    return [characters for characters in alphabets if len(characters) >= ways], ways


def _deal(
    characters: list[Character], target: int, ways: int, rng: np.random.Generator
) -> list[str]:
    """Return the keys of the drawing, of its right option, and then of the wrong options."""
    hands = [hand for hand in _by_writer(characters) if target in hand and len(hand) >= ways]
    if hands:
        hand = hands[rng.integers(len(hands))]
    else:
        hand = {number: keys[rng.integers(len(keys))] for number, keys in enumerate(characters)}
    right = hand.pop(target)
    others = [key for key in characters[target] if key != right]
    wrong = sorted(rng.choice(list(hand), ways - 1, replace=False))
    return [others[rng.integers(len(others))], right, *(hand[number] for number in wrong)]


def _by_writer(characters: list[Character]) -> list[dict[int, str]]:
    """List each writer's drawing of each character, if files end in the writer, as in Omniglot."""
    hands: dict[str, dict[int, str]] = defaultdict(dict)
    for number, keys in enumerate(characters):
        for key in keys:
            writer = _WRITER.search(key)
            if writer is None or number in hands[writer[1]]:
                return []
            hands[writer[1]][number] = key
    return list(hands.values())


def set_of_runs(runs: Sequence[Episode], *, progress: Progress | None = None) -> QuestionSet:
    """Make a question of each trial in runs that are laid out as Omniglot's official ones."""
    if odd := [run.name for run in runs if not 2 <= len(run.examples) <= MAX_WAYS]:
        raise InputError(f"{odd[0]}: judges can choose among 2 to {MAX_WAYS} training images.")
    questions = (question for run in runs for question in _run_questions(run))
    total = sum(len(run.queries) for run in runs)
    if not total or len({run.name for run in runs}) < len(runs):
        raise InputError("The runs need test images, and folders with different names.")
    origin = {"corpus": OFFICIAL_RUNS, "software_version": version("visual-turing-test")}
    return QuestionSet(counted(questions, total, progress), origin)


def _run_questions(run: Episode) -> Iterator[Question]:
    """Omniglot's runs come in twos, which show the same 20 characters by different writers."""
    number = _RUN.fullmatch(run.name)
    official = number and len(run.examples) == MAX_WAYS
    alphabet = f"alphabet{(int(number[1]) + 1) // 2:02}" if number and official else run.name
    options = list(map(_png, run.examples))
    for item, (query, answer) in enumerate(zip(run.queries, run.answers, strict=True), 1):
        name = f"{run.name}-item{item:02}"
        classes = [answer, *(each for each in range(len(options)) if each != answer)]
        keys = [f"{alphabet}/class{each + 1:02}/{run.name}" for each in classes]
        shown = f"{alphabet}/class{answer + 1:02}/{name}"
        yield _question(name, [shown, *keys], [_png(query), *(options[each] for each in classes)])


def pictures_digest(questions: Sequence[Question]) -> str:
    each = (sha256(b"".join([it.name.encode(), *it.pictures])).digest() for it in questions)
    return sha256(b"".join(sorted(each))).hexdigest()


def without_stale_choices(origin: dict[str, Any], questions: Sequence[Question]) -> dict[str, Any]:
    """Classifiers' choices say nothing about a set whose files were edited after its export."""
    if CHOICES not in origin or origin.get(CLASSIFIED) == pictures_digest(questions):
        return origin
    stale = (CHOICES, CHOSEN_WITH, CHOSEN_SEEN, CLASSIFIED)
    return {key: value for key, value in origin.items() if key not in stale}


def _question(name: str, keys: list[str], pictures: list[bytes]) -> Question:
    """Both lists hold the drawing, its right option, and then the wrong options."""
    return Question(
        name=name,
        task=MATCHING,
        reference=(pictures[0],),
        human=(pictures[1],),
        models={OTHERS: tuple(pictures[2:])},
        given=(keys[0], *keys[2:]),
        human_sources=(keys[1],),
    )


def _png(drawing: Drawing) -> bytes:
    return encode_png(np.where(drawing, 0, 255).astype(np.uint8))
