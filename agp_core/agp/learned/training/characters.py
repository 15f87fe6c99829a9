"""The prior learns which grafts pass for further characters of the given ones' alphabet.

Each episode is a question: given characters, other real ones, and grafts of the given.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from agp_core.agp.elastic import cost_matrix, prepare_all
from agp_core.agp.learned.grafts import MISFITS
from agp_core.agp.learned.outlines import Outline
from agp_core.agp.learned.prior import Brood, Prior
from agp_core.agp.learned.settings import GENERATIONS
from agp_core.agp.learned.training.data import Stage, TrainingSet
from agp_core.agp.learned.traits import ABSOLUTE, OF_NOVELTY, OF_STYLE
from agp_core.errors import InputError

GIVEN = 10
HOSTS = 4
ROUNDS = ((100, 1), (150, GENERATIONS), (300, GENERATIONS))
"""Each round has so many episodes and generations, and breeds with the last round's picker."""
RIDGE = 0.03
EMPHASIS = 3
"""The critic's odds and the traits of novelty count this many times as much as the others."""
MARGIN = 1.1
"""Picks are asked for this much more log odds than real characters get, as the critic errs."""
PROMISING = 0.85
"""The misfits' weights foretell which of a host's grafts outscore this share of the others."""
TOO_NEAR = 0.08
"""This share of real characters lies nearer to the given ones than `Prior.far_enough`."""
NEARNESS_EPISODES = 60


@dataclass(frozen=True)
class Episode:
    brood: Brood
    given: list[Outline]
    others: list[Outline]


def episodes(
    prior: Prior, data: TrainingSet, count: int, hosts: int, rng: np.random.Generator
) -> Iterator[Episode]:
    """Each is mirrored at random, so that no slant or balance is taken to hold for every corpus."""
    for _ in range(20 * count):
        flip = rng.choice([-1, 1], 2)
        given, others = (
            [Outline.of(data.traced[n].strokes).flipped(flip) for n in side]
            for side in _question(data, rng)
        )
        if (brood := Brood(prior, given, hosts, rng)).hosts:
            yield Episode(brood, given, others)
            if not (count := count - 1):
                return
    raise InputError("These characters are too simple to cut in two, and so to train agp-vae on.")


def _question(data: TrainingSet, rng: np.random.Generator) -> list[list[int]]:
    """Draw GIVEN drawings from one alphabet, and as many of its other characters."""
    characters = data.alphabets[rng.integers(len(data.alphabets))]
    if len(characters) < 3:
        characters = [each for alphabet in data.alphabets for each in alphabet]
    order = rng.permutation(len(characters))
    sides = np.split(order, [min(GIVEN, len(order) - 1)])
    return [[rng.choice(characters[n]) for n in np.resize(side, GIVEN)] for side in sides]


def fit_picker(prior: Prior, data: TrainingSet, rng: np.random.Generator, report: Stage) -> None:
    for number, (count, generations) in enumerate(ROUNDS):
        rows = []
        for episode in episodes(prior, data, data.scaled(count), HOSTS, rng):
            (brood := episode.brood).breed(generations)
            misfits = torch.from_numpy(brood.misfits)
            rows.append((_wanted(prior, episode), brood.traits, brood.offsets, misfits))
        wanted, traits, offsets, misfits = map(torch.cat, zip(*rows, strict=True))
        prior.picker.measure(wanted)
        prior.picker.sd[[0, *range(-OF_NOVELTY, 0)]] /= EMPHASIS
        wanted[:, 0] += MARGIN
        prior.picker.fit(wanted.mean(0), traits, offsets, RIDGE)
        if number == 0:
            _fit_misfits(prior, misfits, prior.picker.log_odds(traits) + offsets)
        report((number + 1) / len(ROUNDS))
    prior.far_enough = torch.tensor(_far_enough(data, rng))


def _wanted(prior: Prior, episode: Episode) -> Tensor:
    """Picks should have the traits of the given, but lie only as near them as other real ones.

    In style they aim halfway, since the given are nearer to their own mean than others are.
    """
    given = episode.brood.given
    shares = torch.tensor([0, 0.5, 1]).repeat_interleave(
        torch.tensor([ABSOLUTE, OF_STYLE, OF_NOVELTY])
    )
    return given.traits(given).lerp(prior.eye(episode.others).traits(given), shares)


def _fit_misfits(prior: Prior, misfits: Tensor, log_odds: Tensor) -> None:
    """Learn to shortlist. The grafts were shortlisted once already, so this adds to the weights."""
    promising = log_odds >= log_odds.quantile(PROMISING, 1, keepdim=True)
    if promising.all():  # All tie, as grafts of a few dots do.
        return
    centred = (misfits - misfits.mean(1, keepdim=True)).reshape(-1, MISFITS)
    model = LogisticRegression(max_iter=300).fit(centred.numpy(), promising.ravel().numpy())
    prior.misfit_weights += torch.from_numpy(model.coef_[0]).float()


def _far_enough(data: TrainingSet, rng: np.random.Generator) -> float:
    nearest = []
    for _ in range(data.scaled(NEARNESS_EPISODES)):
        given, others = (prepare_all([*map(data.drawing, side)]) for side in _question(data, rng))
        nearest.append(cost_matrix(others, given).min(1))
    return float(np.quantile(nearest, TOO_NEAR))
