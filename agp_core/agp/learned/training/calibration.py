"""The trained decoder's new examples are compared with people's, and the differences corrected.

How much noise gives people's variation cannot be read from the pairs alone, since the decoder
undoes some of it. So the controls are fitted by the method of simulated moments. They are
scattered, the model's differences from people are regressed on them, and those are minimised.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

from agp_core.agp.elastic import pair_costs, prepare_all
from agp_core.agp.learned.controls import Controls
from agp_core.agp.learned.examples import departures
from agp_core.agp.learned.habits import measure_habits
from agp_core.agp.learned.model import AgpVae
from agp_core.agp.learned.parts import Traced
from agp_core.agp.learned.training.data import Stage, TrainingSet
from agp_core.drawings import Drawing
from agp_core.drawings.ink import INK_FROM
from agp_core.drawings.render import render
from agp_core.drawings.shape import WORDS

ROUNDS = 3
TRIALS = 200
CHARACTERS = 4
"""Each trial of the controls draws two examples of this many characters."""
SCATTER = Controls._make([0.25] * len(Controls._fields))._replace(
    shared=0.6,
    start=0.12,
    tremor=0.4,
    waviness=0.4,
    ruling=0.4,
    bluntness=0.2,
    boldness=0.12,
    backlash=0.12,
)
CAUTION = 0.02
"""A move of one SCATTER costs as much as this much squared gap, in SDs."""
PICKS = 1200
TRIES = 12
RIDGE = 0.01


def calibrate(model: AgpVae, data: TrainingSet, rng: np.random.Generator, report: Stage) -> None:
    centre, trials = np.array(Controls()), data.scaled(TRIALS)
    for number in range(ROUNDS):
        moves, gaps = rng.standard_normal((trials, len(centre))).clip(-2, 2), []
        for move in moves:
            gaps.append(_gaps(model, data, rng, Controls(*(centre + move * SCATTER).tolist())))
            report((number + len(gaps) / trials) / ROUNDS)
        centre = centre + _best_move(moves, np.array(gaps)) * SCATTER
    model.controls = torch.tensor(centre).float()


def _best_move(moves: NDArray, gaps: NDArray) -> NDArray:
    """Take moves (trials, controls) and their gaps (trials, CHARACTERS, statistics)."""
    standardised = gaps.mean(1) / (gaps.std((0, 1)) + 1e-6)
    slopes = Ridge(len(SCATTER)).fit(moves, standardised)
    best = Ridge(CAUTION, fit_intercept=False).fit(slopes.coef_, -slopes.intercept_)
    return best.coef_.clip(-1.5, 1.5)


def _gaps(
    model: AgpVae, data: TrainingSet, rng: np.random.Generator, controls: Controls
) -> list[NDArray]:
    """Return the model's `_statistics` less people's, for each of some characters."""
    triples = [list(map(data.drawing, data.same_character(3, rng))) for _ in range(CHARACTERS)]
    traced = [Traced.of(given) for given, *_ in triples]
    habits = model.habits.of_others(measure_habits(traced), 2, rng)
    made = [each.penned() for each in model.write(traced, habits, controls, rng)]
    return [
        _statistics(triple[0], *made[2 * n : 2 * n + 2]) - _statistics(*triple)
        for n, triple in enumerate(triples)
    ]


def _statistics(*drawings: Drawing) -> NDArray:
    """Measure how two examples differ from the given drawing and each other, as judges see them."""
    given, first, second = shown = [render(d, "pen") <= 255 * (1 - INK_FROM) for d in drawings]
    measured = departures(given, [first, second]).numpy()
    spreads = np.sqrt(np.abs(measured[0] - measured[1])[: len(WORDS)])
    own, *others = prepare_all(shown)
    *from_given, apart = np.log(pair_costs([own, own, others[0]], [*others, others[1]]) + 0.01)
    distances = [min(from_given), max(from_given), apart, departures(first, [second])[0, -3]]
    # Distances stand twice, since there are few of them among so many measures of shape.
    overall = np.tile([*distances, *measured[:, -3:].mean(0)], 2)
    return np.concatenate([measured[:, : 2 * len(WORDS)].mean(0), spreads, overall])


def fit_picker(model: AgpVae, data: TrainingSet, rng: np.random.Generator, report: Stage) -> None:
    """Learn to pick among a writer's tries, so that the picks have the traits of people's."""
    real, tries, total = [], [], data.scaled(PICKS)
    for number in range(total):
        given, *others = map(data.drawing, data.same_character(7, rng))
        measured = departures(given, others + model.try_examples(given, TRIES, rng))
        real.append(measured[: len(others)])
        tries.append(measured[len(others) :])
        report(number / total)
    model.picker.measure(torch.cat(real))
    means = torch.stack([each.mean(0) for each in real])
    model.picker.fit(means.mean(0), torch.stack(tries), torch.zeros(()), RIDGE)
