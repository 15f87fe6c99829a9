"""HOO chooses the rounds' settings, and the winner is audited on questions that no round met."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import fmean

import numpy as np
from threadpoolctl import threadpool_limits

from agp_core.drawings.corpus import Corpus
from agp_core.hoo import HOO
from agp_core.names import Progress
from agp_core.questions.attachments import pinned
from agp_core.questions.audit import audit_set
from agp_core.questions.build import MAX_QUESTIONS_PER_TASK, MAX_SEED
from agp_core.questions.generating import load
from agp_core.questions.origins import MACHINE
from agp_core.questions.sampling import Hand, deal, fit_to_judge, shortfalls
from agp_core.questions.seen import seen_alphabets
from agp_core.questions.tuning.checks import check_tuning
from agp_core.questions.tuning.ranges import DEFAULT_BUDGET, Range, values_at
from agp_core.questions.tuning.report import Round, Tuning
from agp_core.questions.tuning.rounds import answer, play, winner
from agp_core.questions.values import QuestionSet, Recipe

QUESTIONS = 4
"""Each round has this many."""
NOISE = 0.1
"""This is twice the standard deviation of a round's discrepancy on Omniglot's background."""
PENALTY = 0.1
"""A failed round counts as this much worse than the average so far. Were it far worse, one failure
would close a large cell for good, and with it any best setting that lies near the failing ones."""


def tune_generator(
    corpus: Corpus,
    recipe: Recipe,
    ranges: Sequence[Range],
    *,
    budget: int = DEFAULT_BUDGET,
    progress: Progress | None = None,
) -> Tuning:
    """Search `ranges` for `budget` rounds, then check the winner on the questions of `recipe`.

    The recipe has one generator and one task, and its own settings stay fixed. The same recipe
    gives the same result. Progress is counted in questions.
    """
    tuner = Tuner(corpus, recipe, ranges, budget=budget)
    advance = progress or (lambda done, total: None)
    searched = budget * QUESTIONS
    total = searched + recipe.questions
    rounds = []
    for played in tuner.rounds():
        rounds.append(played)
        advance(len(rounds) * QUESTIONS, total)
    return tuner.conclude(rounds, progress=lambda done, _: advance(searched + done, total))


class Tuner:
    """This does the work of `tune_generator` in steps, which different processes may take."""

    def __init__(
        self, corpus: Corpus, recipe: Recipe, ranges: Sequence[Range], *, budget: int
    ) -> None:
        check_tuning(corpus, recipe, ranges, budget)
        model = recipe.models[MACHINE]
        generator = load(replace(model, settings=model.settings | {r.name: r.low for r in ranges}))
        self.corpus, self.recipe, self.budget = corpus, recipe, budget
        self.ranges = [each.for_generator(generator) for each in ranges]
        rest = _without(corpus, deal(corpus, recipe))
        self.held_out = len(rest) >= len(corpus) / 4 and not shortfalls(rest, recipe)
        self.searched = rest if self.held_out else corpus

    def rounds(self, earlier: Sequence[Round] = ()) -> Iterator[Round]:
        """Play the rounds that are left after `earlier`, which lead HOO to where it was."""
        search = HOO(
            [each.bounds for each in self.ranges],
            weights=[each.weight for each in self.ranges],
            budget=self.budget,
            noise=NOISE,
            rng=np.random.default_rng([self.recipe.seed, 1]),
        )
        scores: list[float] = []
        for number in range(self.budget):
            point = search.ask().tolist()
            played = earlier[number] if number < len(earlier) else self._play(number, point)
            if played.discrepancy is None:
                search.tell(1 - fmean(scores or [NOISE]) - PENALTY)
            else:
                search.tell(1 - played.discrepancy)
                scores.append(played.discrepancy)
            if number >= len(earlier):
                yield played

    def conclude(self, rounds: Sequence[Round], *, progress: Progress | None = None) -> Tuning:
        """Choose the winner and audit it. Questions that it fails on are left out, and counted."""
        with threadpool_limits(1):
            best = winner(self.ranges, rounds)
        answers = []
        for position in range(1, self.recipe.questions + 1):
            answers.append(answer(self.corpus, self.recipe, best, position))
            if progress:
                progress(position, self.recipe.questions)
        check = None
        if questions := tuple(each for each in answers if not isinstance(each, str)):
            made = QuestionSet(questions, self.recipe.origin(self.corpus.name))
            check = audit_set(made, corpus=self.corpus).tasks[self.recipe.tasks[0]]
        seen = seen_alphabets(pinned(self.recipe.models[MACHINE]), self.corpus, questions)
        return Tuning(
            recipe=self.recipe,
            corpus=self.corpus.name,
            ranges=self.ranges,
            rounds=list(rounds),
            best=best,
            check=check,
            check_failures=[each for each in answers if isinstance(each, str)],
            held_out=self.held_out,
            seen=frozenset(seen),
        )

    def _play(self, number: int, point: list[float]) -> Round:
        """A long search takes several deals, each with a seed of its own."""
        per_deal = min(self.budget, MAX_QUESTIONS_PER_TASK // QUESTIONS)
        deals, turn = divmod(number, per_deal)
        seed = int(np.random.default_rng([self.recipe.seed, 2, deals]).integers(MAX_SEED))
        recipe = replace(self.recipe, seed=seed, questions=per_deal * QUESTIONS)
        deal(self.searched, recipe)  # A fault of the corpus must not pass for the generator's.
        positions = range(turn * QUESTIONS + 1, (turn + 1) * QUESTIONS + 1)
        return play(self.searched, recipe, values_at(self.ranges, point), positions)


@lru_cache(maxsize=1)
def _without(corpus: Corpus, hands: tuple[Hand, ...]) -> Corpus:
    """Keep the same object from step to step, so that its deal is kept too."""
    dealt = {key for hand in hands for key in hand.given + hand.human}
    keys = [key for key in fit_to_judge(corpus) if key not in dealt]
    return Corpus(corpus.name, keys, corpus.drawing, corpus.strokes)
