"""Which drawings each question of a set gives to the generator, and which it shows as human.

A judge who met a drawing twice would know that a person drew it. So drawings are dealt as from a
deck: one that went to a side never comes up again, and a reference never goes to a side. Only when
a task can deal no further question is its deck shuffled anew.
"""

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, zip_longest
from typing import TypeVar

import numpy as np

from agp_core.drawings.corpus import Character, Corpus
from agp_core.errors import InputError
from agp_core.questions.values import Recipe

MAX_GIVEN = 10
MIN_GIVEN = 2
"""For new characters: a single one shows nothing of an alphabet's style."""
NULL_CONTROL = "human"

T = TypeVar("T")
Pool = list[list[Character]]
"""The characters that one question may use, by alphabet."""


@dataclass(frozen=True)
class Hand:
    """One question's drawings, as corpus keys."""

    task: str
    given: tuple[str, ...]
    human: tuple[str, ...]
    stand_ins: tuple[str, ...]
    """For the null control, further people's drawings that take the machine's side."""


def deal(corpus: Corpus, recipe: Recipe) -> tuple[Hand, ...]:
    """Every question's drawings. Remembered, since a job worker asks once for each question."""
    tasks = tuple(recipe.tasks)
    return _deal(corpus, recipe.seed, tasks, recipe.questions, recipe.set_size, _shown(recipe))


def shortfalls(corpus: Corpus, recipe: Recipe) -> list[str]:
    """Why the corpus is too small, for each task that it is too small for. Decodes nothing."""
    shown = _shown(recipe)
    return [
        _too_small(corpus, task, shown) for task in recipe.tasks if not _pools(corpus, task, shown)
    ]


def _shown(recipe: Recipe) -> int:
    return recipe.set_size * (2 if recipe.generator == NULL_CONTROL else 1)


def _too_small(corpus: Corpus, task: str, shown: int) -> str:
    need = {
        "exemplars": f"a character with {shown + 1} different drawings",
        "alphabet": f"an alphabet with {shown + MIN_GIVEN} different characters",
        "unconstrained": f"{shown + MIN_GIVEN} different characters",
    }[task]
    return (
        f"{corpus.name}: too small for the {task} task, which needs {need}. "
        "Lower the set size, leave the task out or add drawings."
    )


def _pools(corpus: Corpus, task: str, shown: int) -> list[list[Pool]]:
    """The pools that are large enough for a question, in groups to take turns between."""
    alphabets = [list(characters.values()) for characters in corpus.alphabets.values()]
    if task == "exemplars":
        groups = [[[[keys]] for keys in alphabet if len(keys) > shown] for alphabet in alphabets]
        return [group for group in groups if group]
    pools = [[alphabet] for alphabet in alphabets] if task == "alphabet" else [alphabets]
    return [[pool] for pool in pools if sum(map(len, pool)) >= shown + MIN_GIVEN]


@lru_cache(maxsize=2)
def _deal(
    corpus: Corpus, seed: int, tasks: tuple[str, ...], questions: int, set_size: int, shown: int
) -> tuple[Hand, ...]:
    demand = questions * sum(shown + (1 if task == "exemplars" else MAX_GIVEN) for task in tasks)
    dealer = _Dealer(corpus, np.random.default_rng(seed), shown, sparing=2 * demand > len(corpus))
    return tuple(
        Hand(task, tuple(given), tuple(sides[:set_size]), tuple(sides[set_size:]))
        for task in tasks
        for given, sides in dealer.deal(task, questions)
    )


@dataclass
class _Deck:
    """What has been dealt. It goes by content, since a corpus may hold a drawing twice."""

    on_a_side: set[bytes] = field(default_factory=set)
    seen: set[bytes] = field(default_factory=set)
    references: dict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))
    """Given drawings, by their character's folder."""

    def record(self, given: dict[bytes, str], sides: dict[bytes, str]) -> None:
        self.on_a_side.update(sides)
        self.seen.update(given, sides)
        for key in given.values():
            self.references[_folder(key)][key] = None


@dataclass
class _Dealer:
    corpus: Corpus
    rng: np.random.Generator
    shown: int
    sparing: bool
    """Whether to give the same drawings again, to keep the others for the sides."""
    history: _Deck = field(default_factory=_Deck)
    turns: Counter[str] = field(default_factory=Counter)
    digests: dict[str, bytes] = field(default_factory=dict)

    def deal(self, task: str, count: int) -> list[tuple[list[str], list[str]]]:
        hands = list(self._until_empty(task, self.history, count))
        while len(hands) < count:
            more = list(self._until_empty(task, _Deck(), count - len(hands)))
            if not more:
                raise InputError(_too_small(self.corpus, task, self.shown))
            hands += more
        return hands

    def _until_empty(
        self, task: str, deck: _Deck, count: int
    ) -> Iterator[tuple[list[str], list[str]]]:
        pools = deque(self._interleaved(_pools(self.corpus, task, self.shown)))
        while pools and count:
            pool = pools.popleft()
            given, sides = self._hand(task, pool, deck)
            if len(sides) < self.shown or len(given) < (1 if task == "exemplars" else MIN_GIVEN):
                continue
            deck.record(given, sides)
            self.history.record(given, sides)
            self.turns.update({_folder(key) for key in sides.values()})
            pools.append(pool)
            count -= 1
            # Shuffled, so that the null control's two sides are sampled alike.
            yield list(given.values()), list(self._shuffled(list(sides.values())))

    def _hand(
        self, task: str, pool: Pool, deck: _Deck
    ) -> tuple[dict[bytes, str], dict[bytes, str]]:
        if task == "exemplars":
            keys = pool[0][0]
            sides = self._pick(([key] for key in self._shuffled(keys)), self.shown, deck.seen, {})
            return self._pick([self._givable(keys, deck)], 1, deck.on_a_side, sides), sides
        neglected = sorted(self._interleaved(pool), key=lambda keys: self.turns[_folder(keys[0])])
        sides = self._pick(map(self._shuffled, neglected), self.shown, deck.seen, {})
        taken = {_folder(key) for key in sides.values()}
        others = (keys for keys in self._interleaved(pool) if _folder(keys[0]) not in taken)
        offers = (self._givable(keys, deck) for keys in others)
        return self._pick(offers, MAX_GIVEN, deck.on_a_side, sides), sides

    def _pick(
        self, offers: Iterable[Iterable[str]], count: int, spent: set[bytes], held: dict[bytes, str]
    ) -> dict[bytes, str]:
        """From each offer the first drawing that is neither spent nor held, up to `count`."""
        picked: dict[bytes, str] = {}
        for offer in offers:
            for key in offer:
                digest = self._digest(key)
                if digest not in spent and digest not in held and digest not in picked:
                    picked[digest] = key
                    break
            if len(picked) == count:
                break
        return picked

    def _givable(self, keys: Character, deck: _Deck) -> Iterator[str]:
        earlier = deck.references[_folder(keys[0])] if self.sparing else {}
        return chain(earlier, self._shuffled(keys))

    def _digest(self, key: str) -> bytes:
        if key not in self.digests:
            self.digests[key] = hashlib.sha256(np.packbits(self.corpus.drawing(key)).data).digest()
        return self.digests[key]

    def _shuffled(self, items: list[T]) -> Iterator[T]:
        return (items[index] for index in self.rng.permutation(len(items)))

    def _interleaved(self, groups: list[list[T]]) -> Iterator[T]:
        """In random order, but one from every group before a second from any."""
        rows = zip_longest(*map(self._shuffled, self._shuffled(groups)))
        return (item for row in rows for item in row if item is not None)


def _folder(key: str) -> str:
    return key.rpartition("/")[0]
