"""Many characters are described at once here, cheaply, for the prior to compare with real ones."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from agp_core.agp.learned.critic import TEXTURES, Critic
from agp_core.agp.learned.outlines import SAMPLES, Outline, Outlines
from agp_core.agp.learned.parts import bell, squared_distances
from agp_core.drawings.shape import WORDS

_CELLS = torch.linspace(-1.6, 1.6, 6)
_DIRECTIONS = torch.exp(2j * torch.pi * torch.arange(4) / 4)
_NEAR_COPY = torch.tensor([0.0, 0.8, 0.86, 0.92])
_AT_ONCE = 64
TEXTURE_AXES, LAYOUT_AXES = 24, 12
MEASURES = len(WORDS) + 5
OWN = MEASURES + TEXTURE_AXES + LAYOUT_AXES
ABSOLUTE, OF_STYLE, OF_NOVELTY = 1 + OWN + MEASURES, OWN + MEASURES, 2 * len(_NEAR_COPY) + 4
TRAITS = ABSOLUTE + OF_STYLE + OF_NOVELTY
LIKENESS = ABSOLUTE + OF_STYLE
"""This trait says how like the nearest given character's a layout is."""


class Looks(NamedTuple):
    """The first axis of each tensor is the character."""

    log_odds: Tensor
    own: Tensor
    """These OWN numbers are measures of shape, and then the main axes of texture and of layout."""
    layouts: Tensor
    lines: Tensor
    """These are SAMPLES points, centred and scaled to unit spread."""

    def traits(self, given: "Looks") -> Tensor:
        """Return ABSOLUTE traits, those OF_STYLE beside the given, and those OF_NOVELTY."""
        own, usual = self.own, given.own.mean(0)
        absolute = [self.log_odds[:, None], own, own[:, :MEASURES].square()]
        style = [own * usual, (own - usual)[:, :MEASURES].abs()]
        likeness, distances = self.layouts @ given.layouts.T, _distances(self.lines, given.lines)
        nearest = [0, min(1, len(given.own) - 1)]
        likest = likeness.sort(1, descending=True).values[:, nearest, None]
        novelty = [(likest - _NEAR_COPY).relu().flatten(1), distances.sort(1).values[:, nearest]]
        overall = [each.mean(1, keepdim=True) for each in (likeness, distances)]
        return torch.cat([*absolute, *style, *novelty, *overall], 1)


class Axes(nn.Module):
    """These are the first principal components of some features, each with an SD of 1."""

    mean: Tensor
    axes: Tensor

    def __init__(self, features: int, count: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("axes", torch.eye(features, count))

    def fit(self, features: Tensor) -> None:
        variances, axes = torch.linalg.eigh(features.T.cov().double())
        self.mean = features.mean(0)
        self.axes = (axes / (variances.abs() + 1e-5).sqrt())[:, -self.axes.shape[1] :].float()

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) @ self.axes


class Eye(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.critic = Critic()
        self.textures = Axes(TEXTURES, TEXTURE_AXES)
        self.layouts = Axes(len(_DIRECTIONS) * len(_CELLS) ** 2, LAYOUT_AXES)

    def fit_axes(self, real: Sequence[Outline]) -> None:
        outlines = Outlines(real)
        self.textures.fit(self.criticise(outlines.glances())[2])
        self.layouts.fit(layouts(*outlines.samples()).flatten(1))

    def criticise(self, glances: Tensor) -> list[Tensor]:
        """Run the critic on batches that fit the processor's cache."""
        return [*map(torch.cat, zip(*map(self.critic, glances.split(_AT_ONCE)), strict=True))]

    def forward(self, characters: Sequence[Outline]) -> Looks:
        outlines = Outlines(characters)
        log_odds, measures, textures = self.criticise(outlines.glances())
        points, headings = outlines.samples()
        maps = layouts(points, headings)
        own = [measures, _symmetry(maps), self.textures(textures), self.layouts(maps.flatten(1))]
        points = points - points.mean(1, keepdim=True)
        lines = points / (points.square().sum(2).mean(1).sqrt()[:, None, None] + 1)
        return Looks(log_odds, torch.cat(own, 1), maps.flatten(1), lines)


def layouts(points: Tensor, headings: Tensor) -> Tensor:
    """Map the ink by direction, row and column, to unit length: (characters, 4, 6, 6)."""
    points = points - points.mean(1, keepdim=True)
    spreads = points.std(1, keepdim=True) + 1
    points = points / (spreads * spreads.mean(2, keepdim=True)).sqrt()
    columns, rows = bell((points[..., None] - _CELLS).square(), 0.4).unbind(2)
    directions = (headings.square()[..., None] * _DIRECTIONS.conj()).real.relu().square()
    ink = (directions[..., None] * rows[:, :, None]).flatten(2).mT @ columns
    return functional.normalize(ink.sqrt().flatten(1)).unflatten(1, (4, len(_CELLS), -1))


def _symmetry(maps: Tensor) -> Tensor:
    """Compare each layout with its two mirror images and its half turn."""
    mirrored = maps[:, [0, 3, 2, 1]]
    images = torch.stack([mirrored.flip(2), mirrored.flip(3), maps.flip(2, 3)], 1)
    unlike = 2 * (1.02 - (images * maps[:, None]).sum((2, 3, 4))).log() + 3
    return torch.cat([unlike, unlike.amin(1, keepdim=True), unlike.amax(1, keepdim=True)], 1)


def _distances(lines: Tensor, others: Tensor) -> Tensor:
    """Return the log chamfer distance of every pair, shape (lines, others)."""
    squares = squared_distances(lines.flatten(0, 1)[None], others.flatten(0, 1)[None])
    squares = squares.view(len(lines), SAMPLES, len(others), SAMPLES)
    there, back = (squares.amin(axis).abs().sqrt() for axis in (3, 1))
    return (there.mean(1) + back.mean(2) + 0.01).log()
