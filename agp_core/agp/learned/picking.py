"""One of several candidates is picked at random, with odds that make the picks like real ones."""

import numpy as np
import torch
from torch import Tensor, nn


class Picker(nn.Module):
    """The log odds are linear in the traits: the least tilt that gives the real means."""

    weights: Tensor
    sd: Tensor
    """Real characters' traits have these standard deviations."""

    def __init__(self, traits: int) -> None:
        super().__init__()
        self.register_buffer("weights", torch.zeros(traits))
        self.register_buffer("sd", torch.ones(traits))

    def measure(self, real: Tensor) -> None:
        self.sd = real.std(0) + 1e-3

    def log_odds(self, traits: Tensor) -> Tensor:
        return traits @ (self.weights / self.sd)

    def fit(self, wanted: Tensor, candidates: Tensor, offsets: Tensor, ridge: float) -> None:
        """Take mean traits, candidates (picks, candidates, traits), and other log odds of those."""
        centred = (candidates - wanted).div_(self.sd)
        weights = torch.zeros_like(self.weights, requires_grad=True)
        optimiser = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

        def dual() -> Tensor:
            optimiser.zero_grad()
            loss = (centred @ weights + offsets).logsumexp(1).mean() + ridge * weights @ weights
            loss.backward()
            return loss

        optimiser.step(dual)
        self.weights = weights.detach()


def picks(log_odds: Tensor, count: int, rng: np.random.Generator) -> list[int]:
    """Draw `count` different candidates."""
    return np.argsort(-log_odds.numpy() - rng.gumbel(size=len(log_odds)))[:count].tolist()
