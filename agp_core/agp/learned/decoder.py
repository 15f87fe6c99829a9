"""The decoder is a flow from noise about a prototype to parts as a person would draw them.

It is trained by flow matching (Lipman et al., 2023): to give, anywhere on the straight path from
the noise to a person's own parts, the velocity that leads along it.
"""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from agp_core.agp.learned.encoder import KERNELS
from agp_core.agp.learned.habits import HABITS
from agp_core.agp.learned.network import (
    SHAPE_FEATURES,
    Transformer,
    by_run,
    nearness,
    shape_features,
)
from agp_core.agp.learned.parts import Batch
from agp_core.agp.learned.settings import LAYERS, RADIUS, RUN, SPACING, WIDTH
from agp_core.devices import fast_precision

SYMMETRIES = 8
GAINS = KERNELS + 2
"""There is a gain for the noise of each kernel, then for the parts' width, and for the contacts."""


@dataclass(frozen=True)
class Latent:
    """This is all that the decoder is told. The first axis of each tensor is the character."""

    prototype: Batch
    contacts: Tensor
    """This is the way from each part to other ink, with noise. Only strokes' ends are read."""
    log_gains: Tensor
    """These say how much of each kind of noise the encoder added."""
    habits: Tensor
    symmetry: Tensor
    """Training also shows turned and mirrored characters, numbered here. 0 is the right way up."""

    @cached_property
    def features(self) -> Tensor:
        ends = self.prototype.from_ends == 0
        near = nearness(self.contacts)
        return torch.cat(
            [(near * ends[..., :1])[:, ::RUN], (near * ends[..., 1:])[:, RUN - 1 :: RUN]], 2
        )

    @cached_property
    def conditions(self) -> Tensor:
        turned = nn.functional.one_hot(self.symmetry, SYMMETRIES)
        return torch.cat([self.prototype.log_length, self.habits, 2 * self.log_gains, turned], 1)


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        features, conditions = SHAPE_FEATURES + 6 * RUN + 8, 1 + HABITS + GAINS + SYMMETRIES + 8
        self.body = Transformer(features, conditions, width=WIDTH, layers=LAYERS)
        self.head = nn.Linear(WIDTH, 6 * RUN)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def velocity(self, means: Tensor, time: Tensor, latent: Latent) -> Tensor:
        """Take parts (characters, parts, 2) at times (characters,), and return the same shape."""
        batch = latent.prototype.at(means)
        to_prototype = (latent.prototype.means - means) / (1.5 * SPACING)
        to_blurred = torch.cat((batch.blurs @ means).chunk(2, 1), 2) - means.repeat(1, 1, 2)
        by_part = torch.cat([to_prototype, (2 * to_blurred).tanh()], 2)
        features = torch.cat([shape_features(batch), by_run(by_part), latent.features], 2)
        left = 1.01 - time[:, None]
        phases = left.log() * time.new_tensor([0.5, 1, 2, 4])
        conditions = torch.cat([latent.conditions, phases.sin(), phases.cos()], 1)
        with fast_precision(means.device) if self.training else nullcontext():
            runs = self.body(batch, features, conditions)
        moves, gates = self.head(runs).unflatten(2, (RUN, 6)).split([2, 4], 3)
        # A run moves much further as a whole than its parts move within it.
        moves = (moves + 3 * moves.mean(2, keepdim=True)).flatten(1, 2)
        # A gate can make a line exactly level or upright, which free moves are too coarse to do.
        straightening = (gates.flatten(1, 2) - 3).sigmoid() * to_blurred / (left[..., None] + 0.05)
        return moves + straightening.unflatten(2, (2, 2)).sum(2)

    def loss(
        self, start: Tensor, drawn: Tensor, latent: Latent, rng: np.random.Generator
    ) -> Tensor:
        """Compare the velocity with the true one in places, steps and bends, which lines show."""
        time = _late(torch.as_tensor(rng.random(len(start), np.float32), device=start.device))
        wanted = drawn - start
        errors = self.velocity(start + time[:, None, None] * wanted, time, latent) - wanted
        batch = latent.prototype
        errors = errors * batch.present[..., None]
        steps = errors.diff(dim=1) * batch.linked[..., None]
        bends = steps.diff(dim=1) * (batch.linked[:, 1:] * batch.linked[:, :-1])[..., None]
        places = errors.square().sum() * 6 / RADIUS
        robust = sum(((each.square() + 0.04).sqrt() - 0.2).sum() for each in (steps, bends))
        return (places + 1.5 * robust) / batch.present.sum()

    def decode(self, start: Tensor, latent: Latent, steps: int) -> Batch:
        """Follow the flow by the two-step method of Adams and Bashforth."""
        means, last, last_span = start, None, 1.0
        for time, end in pairwise(_late(torch.linspace(0, 1, steps + 1)).tolist()):
            velocity, span = (
                self.velocity(means, means.new_full((len(means),), time), latent),
                end - time,
            )
            change = 0 if last is None else (velocity - last) * span / (2 * last_span)
            means, last, last_span = means + span * (velocity + change), velocity, span
        return latent.prototype.at(means)


def _late(shares: Tensor) -> Tensor:
    """Crowd times towards the flow's end, where the line's fine detail is settled."""
    return 1 - (1 - shares) ** 1.6
