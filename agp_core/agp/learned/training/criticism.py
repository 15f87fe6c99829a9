"""The critic learns to tell real characters from grafts, and to estimate their measures."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agp_core.agp.learned.critic import Critic
from agp_core.agp.learned.decoder import SYMMETRIES
from agp_core.agp.learned.outlines import Outline, Outlines
from agp_core.agp.learned.parts import Traced
from agp_core.agp.learned.prior import Prior
from agp_core.agp.learned.training.characters import GIVEN, episodes
from agp_core.agp.learned.training.data import Stage, TrainingSet, learning, rate
from agp_core.agp.learned.traits import Eye, layouts
from agp_core.devices import fast_precision
from agp_core.drawings.shape import WORDS, measure_shape, trace_cropped

EPISODES = 1500
GRAFTS_PER_HOST = 12
COPY = 0.87
"""A graft whose layout is more like a given one's than this is nearly real, and teaches nothing."""
SEAM_MISFITS = 6
"""Until their weights are learned, grafts are shortlisted by this many misfits, weighed alike."""
MEASURED = 12_000
PHASES = 6
"""Each phase but the first draws most on the grafts that fool the critic so far."""
STEPS = 1700
"""Each phase has this many."""
JUDGED, SIZED_UP = 48, 16
"""A step judges so many real characters and so many grafts, and measures so many pictures."""


def fit_eye(prior: Prior, data: TrainingSet, rng: np.random.Generator, report: Stage) -> None:
    prior.misfit_weights[:SEAM_MISFITS] = -2.5
    some = rng.integers(len(data.traced), size=data.scaled(MEASURED // 3))
    real = [Outline.of(data.traced[n].strokes).flipped(rng.choice([-1, 1], 2)) for n in some]
    grafts, measured = [], list(real)
    for episode in episodes(prior, data, data.scaled(EPISODES), GIVEN, rng):
        rows = (prior.shortlist(each, GRAFTS_PER_HOST, rng)[0] for each in episode.brood.offers)
        tried = [graft for row in rows for graft in row]
        likeness = layouts(*Outlines(tried).samples()).flatten(1) @ episode.brood.given.layouts.T
        grafts.append(_pictures(tried)[likeness.amax(1) <= max(COPY, likeness.amax(1).min())])
        measured += tried[:: len(tried) * 3 * EPISODES // (2 * MEASURED)]
        report(0.12 * len(grafts) / data.scaled(EPISODES))
    characters = torch.cat([_pictures([Outline.of(each.strokes)]) for each in data.traced])
    lessons = characters, torch.cat(grafts), *_measures(measured)
    _fit_critic(prior.eye, *lessons, data.scaled(STEPS), rng, lambda s: report(0.2 + 0.8 * s))
    prior.eye.fit_axes(real)


def _pictures(outlines: list[Outline]) -> Tensor:
    return Outlines(outlines).glances().mul_(255).byte()


def _measures(outlines: list[Outline]) -> tuple[Tensor, Tensor]:
    """Return pictures, and the standardised measures of the same characters at full size."""
    drawings = (Traced(each.strokes(), 0).brushed() for each in outlines)
    shapes = (measure_shape(*trace_cropped(drawing)) for drawing in drawings)
    values = torch.tensor([[shape[name] for name in WORDS] for shape in shapes]).float()
    pictures = torch.cat([_pictures([each]) for each in outlines])
    return pictures, (values - values.mean(0)) / (values.std(0) + 1e-3)


def _fit_critic(
    eye: Eye,
    characters: Tensor,
    grafts: Tensor,
    pictures: Tensor,
    measures: Tensor,
    steps: int,
    rng: np.random.Generator,
    report: Stage,
) -> None:
    chances = np.ones(len(grafts))
    optimiser = torch.optim.AdamW(eye.critic.parameters(), weight_decay=0.05, fused=True)
    for phase in range(PHASES):
        if phase:
            with fast_precision(grafts.device):
                log_odds = torch.cat([eye.critic(each / 255)[0] for each in grafts.split(128)])
            chances = log_odds.sigmoid().double().numpy() + 0.05
        hard = rng.choice(len(grafts), (steps, JUDGED), p=chances / chances.sum())
        with learning(eye.critic):
            for step, rows in enumerate(hard, phase * steps):
                real, sized = (
                    rng.integers(len(characters), size=JUDGED),
                    rng.integers(len(pictures), size=SIZED_UP),
                )
                optimiser.param_groups[0]["lr"] = 4e-3 * rate(step, PHASES * steps)
                optimiser.zero_grad()
                judged = torch.stack([characters[real], grafts[rows]], 1)
                _loss(eye.critic, judged, pictures[sized], measures[sized]).backward()
                optimiser.step()
                report(step / (PHASES * steps))


def _loss(critic: Critic, judged: Tensor, pictures: Tensor, measures: Tensor) -> Tensor:
    """Take pairs of a real character and a graft, and show them in every symmetry by turns."""
    turned = [
        (each.mT if turn > 3 else each).rot90(turn % 4, (3, 4)).flatten(0, 1)
        for turn, each in enumerate(judged.chunk(SYMMETRIES))
    ]
    with fast_precision(judged.device):
        log_odds, estimates, _ = critic(torch.cat([*turned, pictures]) / 255)
    real = torch.tensor([1.0, 0.0]).repeat(len(judged))
    judging = functional.binary_cross_entropy_with_logits(log_odds[: len(real)], real)
    return judging + functional.mse_loss(estimates[len(real) :], measures) / 2
