"""The prior over new characters breeds grafts of the given ones, and picks among them."""

from collections.abc import Sequence
from itertools import cycle, islice, product

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from agp_core.agp.learned import settings
from agp_core.agp.learned.grafts import MISFITS, Donors, Grafts
from agp_core.agp.learned.outlines import Outline
from agp_core.agp.learned.picking import Picker, picks
from agp_core.agp.learned.traits import LIKENESS, TRAITS, Eye

_FLIPS = list(product((1, -1), repeat=2))[1:]


class Prior(nn.Module):
    misfit_weights: Tensor
    """These foretell a graft's log odds without drawing it."""
    far_enough: Tensor
    """Few characters lie nearer than this elastic cost to others of their alphabet."""

    def __init__(self) -> None:
        super().__init__()
        self.eye, self.picker = Eye(), Picker(TRAITS)
        self.register_buffer("misfit_weights", torch.zeros(MISFITS))
        self.register_buffer("far_enough", torch.zeros(()))

    def shortlist(
        self, grafts: Grafts, count: int, rng: np.random.Generator
    ) -> tuple[list[Outline], NDArray[np.float64]]:
        """Return `count` promising grafts, some of them flipped, and their misfits."""
        misfits = grafts.misfits()
        chosen = np.resize(
            picks(torch.tensor(misfits).float() @ self.misfit_weights, count, rng), count
        )
        flips = np.where(rng.random((count, 1)) < settings.FLIPPED, rng.choice(_FLIPS, count), 1)
        return [*map(Outline.flipped, map(grafts.outline, chosen), flips)], misfits[chosen]


class Brood:
    """A question's hosts are chosen here, and each is given as many grafts as the others.

    Dots and dashes may allow no graft. There are then no `hosts`.
    """

    def __init__(
        self, prior: Prior, given: list[Outline], count: int, rng: np.random.Generator
    ) -> None:
        self.prior, self.rng = prior, rng
        self.donors, self.given = Donors(given, rng), prior.eye(given)
        order = rng.permutation(len(given)).tolist()
        offers = ((n, found) for n in order if (found := Grafts(given[n], n, self.donors, rng)))
        chosen = list(islice(cycle(offers), count))
        self.hosts, self.offers = [host for host, _ in chosen], [found for _, found in chosen]
        self.grafts: list[list[Outline]] = [[] for _ in chosen]
        self.misfits = np.empty((count, 0, MISFITS))
        self.traits, self.offsets = torch.empty(count, 0, TRAITS), torch.empty(count, 0)

    def breed(self, generations: int = settings.GENERATIONS) -> None:
        """Graft on the hosts, and then on each host's best graft so far."""
        self._add(self.offers)
        for _ in range(generations - 1):
            parents = zip(self._best(self._scores(), 1), self.hosts, self.offers, strict=True)
            self._add([Grafts(p, n, self.donors, self.rng) or old for (p,), n, old in parents])

    def finalists(self) -> list[list[Outline]]:
        """Return each host's best grafts. The last is a reserve, from the most novel."""
        scores, likeness = self._scores(), self.traits[..., LIKENESS]
        novel = likeness <= likeness.quantile(settings.RESERVED, 1, keepdim=True)
        best = self._best(scores, settings.FINALISTS - 1)
        reserves = self._best(scores.where(novel, -np.inf), 1)
        return [first + last for first, last in zip(best, reserves, strict=True)]

    def log_odds(self, outlines: Sequence[Outline]) -> Tensor:
        """Take as many outlines for each host, in order, and return shape (hosts, outlines)."""
        traits, offsets = self._examine(outlines)
        return self.prior.picker.log_odds(traits) + offsets

    def _scores(self) -> Tensor:
        return self.prior.picker.log_odds(self.traits) + self.offsets

    def _best(self, scores: Tensor, count: int) -> list[list[Outline]]:
        rows = zip(self.grafts, scores, strict=True)
        return [[grafts[n] for n in picks(row, count, self.rng)] for grafts, row in rows]

    def _add(self, offers: list[Grafts]) -> None:
        shortlists = [self.prior.shortlist(o, settings.GRAFTS_TRIED, self.rng) for o in offers]
        outlines, misfits = zip(*shortlists, strict=True)
        traits, offsets = self._examine([each for row in outlines for each in row])
        self.grafts = [old + new for old, new in zip(self.grafts, outlines, strict=True)]
        self.misfits = np.concatenate([self.misfits, misfits], 1)
        self.traits = torch.cat([self.traits, traits], 1)
        self.offsets = torch.cat([self.offsets, offsets], 1)

    def _examine(self, outlines: Sequence[Outline]) -> tuple[Tensor, Tensor]:
        """Return traits, and the log odds that the picker adds to, with a row for each host.

        Hosts are real characters of the corpus in use, so grafts that keep their traits suit it
        even where it is unlike the training corpus.
        """
        looks = self.prior.eye(outlines)
        by_host = (len(self.hosts), -1)
        departures = looks.own.unflatten(0, by_host) - self.given.own[self.hosts, None]
        offsets = looks.log_odds.view(by_host) - settings.HOST_WEIGHT * departures.abs().mean(2)
        return looks.traits(self.given).unflatten(0, by_host), offsets
