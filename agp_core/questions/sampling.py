"""Which drawings each question of a set gives to the generator, and which it shows as human.

The deal has two aims, and a step for each.

1. The given drawings and the human side must come from one distribution, or a judge could find
   the human side by its alphabet. So a question's characters are chosen first, and only then split
   between the two at random.
2. A judge who met a drawing twice would know that a person drew it. So each place is then filled
   with the least used drawing, and the sides of all questions are filled before the given drawings.
   Where the corpus runs short, it is the given drawings that repeat.

The second step may exchange a character for another of its stratum: one of the same alphabet with
as many drawings. That cannot undo the first step, since it treats all of them alike.

Dots and straight lines are taken out of the corpus before either step, and so from every role.
"""

import hashlib
import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, zip_longest
from posixpath import dirname
from typing import TypeVar

import numpy as np

from agp_core.drawings.corpus import Corpus
from agp_core.errors import InputError
from agp_core.names import TASKS
from agp_core.questions.origins import NULL_CONTROL
from agp_core.questions.values import Recipe

MAX_GIVEN = 10
MIN_GIVEN = 2
"""New characters need at least this many, since one shows nothing of an alphabet's style."""

# A reference for new examples has no other character to turn to, so it is set aside early.
_FILLING_ORDER = (
    ("exemplars", "sides"),
    ("exemplars", "given"),
    ("alphabet", "sides"),
    ("unconstrained", "sides"),
    ("alphabet", "given"),
    ("unconstrained", "given"),
)

T = TypeVar("T")


@dataclass(frozen=True)
class Hand:
    """One question's drawings, as corpus keys."""

    task: str
    given: tuple[str, ...]
    human: tuple[str, ...]
    stand_ins: tuple[str, ...]
    """For the null control, further people's drawings take the machine's side."""


@dataclass(eq=False)
class _Stock:
    """The drawings of some characters, and how many places they have to fill so far."""

    characters: list[list[str]]
    stratum: "_Stock | None" = None
    """A single character also counts towards its stratum."""
    places: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.size = sum(map(len, self.characters))

    def has_room(self, shown: int) -> bool:
        """Say whether it can serve one more side, and still have drawings left to give."""
        count = len(self.characters)
        kept = count if self.size > count else min(count, MAX_GIVEN)
        return not self.places or self.places["sides"] + min(shown, count) + kept <= self.size


_Places = dict[str, list[_Stock]]
"""The stock that fills each of a question's places, under the roles "sides" and "given"."""
_Uses = Counter[tuple[str, str]]
"""How often each drawing has been dealt, by role and key."""


def deal(corpus: Corpus, recipe: Recipe) -> tuple[Hand, ...]:
    """Deal every question's drawings. The result is kept, since a worker asks once a question."""
    tasks = tuple(recipe.tasks)
    return _deal(corpus, recipe.seed, tasks, recipe.questions, recipe.set_size, _shown(recipe))


def shortfalls(corpus: Corpus, recipe: Recipe) -> list[str]:
    """Say why the corpus is too small, for each task that it is too small for. Decodes nothing."""
    return _shortfalls(corpus, recipe.tasks, _shown(recipe))


def _shown(recipe: Recipe) -> int:
    return recipe.set_size * (2 if NULL_CONTROL in recipe.generators else 1)


def _shortfalls(corpus: Corpus, tasks: Iterable[str], shown: int) -> list[str]:
    alphabets, needed = corpus.alphabets.values(), shown + MIN_GIVEN
    drawings = [len(keys) for alphabet in alphabets for keys in alphabet.values()]
    enough = {
        "exemplars": any(count > shown for count in drawings),
        "alphabet": any(len(alphabet) >= needed for alphabet in alphabets),
        "unconstrained": len(drawings) >= needed,
    }
    needs = {
        "exemplars": f"a character with {shown + 1} different drawings",
        "alphabet": f"an alphabet with {needed} different characters",
        "unconstrained": f"{needed} different characters",
    }
    return [
        f"{corpus.name}: too small for the {task} task, which needs {needs[task]}. "
        "Lower the set size, leave the task out or add drawings."
        for task in tasks
        if not enough[task]
    ]


@lru_cache(maxsize=2)
def _deal(
    corpus: Corpus, seed: int, tasks: tuple[str, ...], questions: int, set_size: int, shown: int
) -> tuple[Hand, ...]:
    if problems := _shortfalls(corpus, tasks, shown):
        raise InputError(*problems)

    def attempt(corpus: Corpus) -> tuple[Hand, ...]:
        if problems := _shortfalls(corpus, tasks, shown):
            raise InputError(*problems, "Copies, dots and single straight lines do not count.")
        rng = np.random.default_rng(seed)
        planner = _Planner(corpus, rng, shown)
        dealt = _fill({task: planner.plan(task, questions) for task in TASKS if task in tasks}, rng)
        return tuple(
            Hand(task, keys[shown:], keys[:set_size], keys[set_size:shown])
            for task in tasks
            for keys in map(tuple, dealt[task])
        )

    corpus = fit_to_judge(corpus)
    hands = attempt(corpus)
    # Decoding is slow, so the whole corpus is searched for copies only once some have been dealt.
    keys = {key for hand in hands for key in hand.given + hand.human + hand.stand_ins}
    if len(_without_copies(corpus, keys)) == len(keys):
        return hands
    return attempt(
        Corpus(corpus.name, _without_copies(corpus, corpus), corpus.drawing, corpus.strokes)
    )


@lru_cache(maxsize=2)
def fit_to_judge(corpus: Corpus) -> Corpus:
    from agp_core.drawings.plain import without_plain  # `shortfalls` must not load scikit-image.

    return Corpus(corpus.name, without_plain(corpus), corpus.drawing, corpus.strokes)


def _without_copies(corpus: Corpus, keys: Iterable[str]) -> list[str]:
    by_ink = {hashlib.sha256(np.packbits(corpus.drawing(key)).data).digest(): key for key in keys}
    return list(by_ink.values())


class _Planner:
    """The first step: which characters each question uses, and for what."""

    def __init__(self, corpus: Corpus, rng: np.random.Generator, shown: int) -> None:
        self.rng, self.shown = rng, shown
        self.strata = [_strata(alphabet.values()) for alphabet in corpus.alphabets.values()]

    def plan(self, task: str, count: int) -> list[_Places]:
        """Choose each question's places. Pools take turns, and one that is used up waits."""
        wanted = self.shown + (1 if task == "exemplars" else MAX_GIVEN)
        pools, plans = self._pools(task), []
        for _ in range(count):
            pool = min(pools, key=lambda pool: _rounds(list(chain(*pool)), wanted))
            pools.remove(pool)
            pools.append(pool)
            stocks = pool[0] * wanted if task == "exemplars" else self._characters(pool, wanted)
            stocks = _shuffled(stocks, self.rng)
            plans.append({"sides": stocks[: self.shown], "given": stocks[self.shown :]})
            for role, places in plans[-1].items():
                for stock in places:
                    stock.places[role] += 1
                    if stock.stratum:
                        stock.stratum.places[role] += 1
        return plans

    def _pools(self, task: str) -> list[list[list[_Stock]]]:
        """List what one question may draw on: a character, an alphabet or all, by alphabet."""
        if task == "unconstrained":
            return [self.strata]
        if task == "alphabet":
            needed = self.shown + MIN_GIVEN
            large = [[strata] for strata in self.strata if len(_spread(strata)) >= needed]
            return _shuffled(large, self.rng)
        alphabets = [
            [_Stock([keys], stratum) for stratum in strata for keys in stratum.characters]
            for strata in self.strata
        ]
        characters = _interleaved(alphabets, self.rng)
        return [[[stock]] for stock in characters if stock.size > self.shown]

    def _characters(self, pool: list[list[_Stock]], wanted: int) -> list[_Stock]:
        """Choose up to `wanted` characters across the pool's alphabets, and give their strata."""
        offered = _interleaved([_spread(strata) for strata in pool], self.rng)
        rounds = {stratum: _rounds([stratum], 1) for stratum in chain(*pool)}
        roomy = [stratum for stratum in offered if stratum.has_room(self.shown)]
        choices = roomy if len(roomy) >= self.shown + MIN_GIVEN else offered
        return sorted(choices, key=rounds.__getitem__)[:wanted]


class _Deck:
    """One stock's drawings, from which the least used is always dealt next."""

    def __init__(self, stock: _Stock, role: str, uses: _Uses, rng: np.random.Generator) -> None:
        self.role, self.uses = role, uses
        self.heap = []
        for character in stock.characters:
            keys = _shuffled(character, rng)
            if role == "sides" and len(keys) > 1:  # One is kept back, to be given.
                keys.remove(min(keys, key=lambda key: (uses["sides", key], -uses["given", key])))
            # Among drawings that are used alike, every character has a turn before any has two.
            keys.sort(key=lambda key: self._card(key, 0)[:2])
            self.heap += [self._card(key, turn + rng.random()) for turn, key in enumerate(keys)]
        heapq.heapify(self.heap)

    def deal(self, held: list[str], unit: Callable[[str], str]) -> str:
        """Deal a drawing whose `unit` differs from that of every drawing in `held`."""
        passed, taken = [], set(map(unit, held))
        while unit(self.heap[0][-1]) in taken:
            passed.append(heapq.heappop(self.heap))
        *_, turn, key = heapq.heappop(self.heap)
        self.uses[self.role, key] += 1
        for card in *passed, self._card(key, turn):
            heapq.heappush(self.heap, card)
        return key

    def _card(self, key: str, turn: float) -> tuple[int, int, float, str]:
        return self.uses["sides", key], self.uses["given", key], turn, key


def _fill(plans: dict[str, list[_Places]], rng: np.random.Generator) -> dict[str, list[list[str]]]:
    """The second step: give each question's keys by task, with its sides before its given."""
    dealt: dict[str, list[list[str]]] = {task: [[] for _ in plans[task]] for task in plans}
    uses: _Uses = Counter()
    for task, role in _FILLING_ORDER:
        decks: dict[_Stock, _Deck] = {}
        # A question holds no character twice or, for new examples, no drawing twice.
        unit = str if task == "exemplars" else dirname
        for places, keys in zip(plans.get(task, []), dealt.get(task, []), strict=True):
            start = len(keys)
            for stock in places[role]:
                if stock not in decks:
                    decks[stock] = _Deck(stock, role, uses, rng)
                keys.append(decks[stock].deal(keys, unit))
            # The least used came first, and must fall to either side of the null control.
            keys[start:] = _shuffled(keys[start:], rng)
    return dealt


def _strata(alphabet: Iterable[list[str]]) -> list[_Stock]:
    by_size = defaultdict(list)
    for keys in alphabet:
        by_size[len(keys)].append(keys)
    return [_Stock(characters) for characters in by_size.values()]


def _spread(strata: list[_Stock]) -> list[_Stock]:
    """List each stratum once for each of its characters."""
    return [stratum for stratum in strata for _ in stratum.characters]


def _rounds(stocks: list[_Stock], wanted: int) -> tuple[int, int]:
    """Count how often `wanted` more places would use the stocks up: by sides alone, and in all."""
    size = sum(stock.size for stock in stocks)
    sides = sum(stock.places["sides"] for stock in stocks)
    places = sum(stock.places.total() for stock in stocks)
    return (sides + wanted - 1) // size, (places + wanted - 1) // size


def _shuffled(items: list[T], rng: np.random.Generator) -> list[T]:
    return [items[index] for index in rng.permutation(len(items))]


def _interleaved(groups: list[list[T]], rng: np.random.Generator) -> list[T]:
    """Order the items at random, but with one from every group before a second from any."""
    rows = zip_longest(*(_shuffled(group, rng) for group in _shuffled(groups, rng)))
    return [item for row in rows for item in row if item is not None]
