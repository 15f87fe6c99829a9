"""A round puts a few new questions to the generator, and scores how well a judge could do on them.

The judge's accuracy will not do as a score. It takes dozens of questions to measure, and it stays
at 100% over most of a range. A judge trained once will not do either, since it rewards overshooting
what it learned to catch. So a round asks whether its own questions agree on which way each of the
audit's statistics leans, as they must for any judge to learn from them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from agp_core.drawings.corpus import Corpus
from agp_core.errors import InputError
from agp_core.questions.audit.examination import Examined, Order, examine
from agp_core.questions.audit.judge import contrasts
from agp_core.questions.build import make_question
from agp_core.questions.origins import MACHINE
from agp_core.questions.tuning.ranges import Range, Values
from agp_core.questions.tuning.report import Round
from agp_core.questions.values import Question, Recipe

SPAN = 0.6
"""A setting is assessed from this share of the rounds, the nearest first."""
NEIGHBOURS = 4
"""A setting counts as reliable if this many rounds at and around it all succeeded."""


def answer(corpus: Corpus, recipe: Recipe, values: Values, position: int) -> Question | str:
    """Make one question with these settings, or say why the generator could not."""
    try:
        return make_question(corpus, replace(recipe, settings=recipe.settings | values), position)
    except Exception as error:  # A plug-in may raise anything at a setting that it cannot take.
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return cause.removeprefix(f"q{position:03}: ")


def play(corpus: Corpus, recipe: Recipe, values: Values, positions: Iterable[int]) -> Round:
    """One failure fails the round, as it would fail a set."""
    examined = []
    for position in positions:
        question = answer(corpus, recipe, values, position)
        if isinstance(question, str):
            return Round(values, failure=question)
        digests, human, models = examine(Order(question))
        examined.append(Examined(question, digests, human, models[MACHINE]))
    signs = np.sign(contrasts(examined)[1])
    return Round(values, discrepancy(signs), signs.mean(axis=0).tolist())


def discrepancy(signs: NDArray[np.float64]) -> float:
    """Estimate the mean squared lean of the statistics, from shape (questions, statistics).

    This is the mean product over pairs of different questions, so it is unbiased: 0 on average
    where the sides are alike, and 1 where every statistic always tells them apart.
    """
    products = signs.sum(axis=0) ** 2 - (signs**2).sum(axis=0)
    return float(products.mean() / (len(signs) * (len(signs) - 1)))


def winner(ranges: Sequence[Range], rounds: Sequence[Round]) -> Values:
    """Choose the setting, of those that worked, at which the statistics lean least.

    Scores are flat around the best setting, where the leans themselves cross zero. So smoothing the
    leans finds it more closely than HOO's own choice. A judge goes by the strongest cues, which the
    fourth power stresses.
    """
    spans = [each.high - each.low for each in ranges]
    points = np.array([[each.values[r.name] for r in ranges] for each in rounds]) / spans
    worked = np.array([not each.failure for each in rounds])
    if not worked.any():
        raise InputError(f"The generator failed in every round. In the first: {rounds[0].failure}")
    played = [each for each in rounds if not each.failure]
    leans = np.array([each.leans for each in played])

    def rank(point: NDArray[np.float64]) -> tuple[bool, float]:
        nearest = np.linalg.norm(points - point, axis=1).argsort(kind="stable")[:NEIGHBOURS]
        return not worked[nearest].all(), np.sum(_local_fit(points[worked] - point, leans) ** 4)

    ranks = list(map(rank, points[worked]))
    return played[ranks.index(min(ranks))].values


def _local_fit(offsets: NDArray[np.float64], leans: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give the leans at offset 0 by LOESS: a linear fit with tricube weights."""
    distances = np.linalg.norm(offsets, axis=1)
    reach = np.quantile(distances, SPAN) + 1e-9
    roots = (1 - (distances / reach) ** 3).clip(0) ** 1.5
    design = np.column_stack([np.ones(len(offsets)), offsets])
    return (np.linalg.pinv(design * roots[:, None])[0] * roots) @ leans
