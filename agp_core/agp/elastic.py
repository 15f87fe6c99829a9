"""Elastic prototypes: a drawing's Gaussian parts may move to meet another's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from skimage.morphology import skeletonize

from agp_core.agp.prototypes import ink_points
from agp_core.drawings import Drawing

PARTS = 48
BATCH = 32


@dataclass(frozen=True)
class ElasticPrototype:
    places: NDArray
    features: NDArray
    modes: NDArray


def prepare(drawing: Drawing) -> ElasticPrototype:
    """Cover the drawing's skeleton with parts."""
    points = ink_points(skeletonize(drawing))
    points -= points.mean(axis=0)
    points /= np.sqrt((points.std(axis=0) + 2) * (points.std() + 2))
    ink = points[:, 0] + 1j * points[:, 1]
    seeds, gaps = [np.abs(ink).argmax()], np.full(len(ink), np.inf)
    for _ in range(PARTS - 1):
        gaps = np.minimum(gaps, np.abs(ink - ink[seeds[-1]]))
        seeds.append(gaps.argmax())
    offsets = ink - ink[seeds, None]
    window = np.exp(-(np.abs(offsets / 0.16) ** 2) / 2)
    window /= window.sum(axis=1, keepdims=True)
    lean = (window * offsets).sum(axis=1)
    offsets -= lean[:, None]
    axis = (window * offsets**2).sum(axis=1) / ((window * np.abs(offsets) ** 2).sum(axis=1) + 1e-4)
    features = np.stack([1.5 * axis, lean / 0.16], axis=1).view(float)
    places = points[seeds]
    kernel = np.exp(_closeness(places / 0.8, places / 0.8)) / 2 + places @ places.T / 3 + 1
    values, vectors = np.linalg.eigh(kernel)
    modes = vectors[:, -14:] * np.sqrt(values[-14:].clip(0))
    return ElasticPrototype(*(part.astype(np.float32) for part in (places, features, modes)))


def pair_costs(first: Sequence[ElasticPrototype], second: Sequence[ElasticPrototype]) -> NDArray:
    """The cost of matching `first[i]` with `second[i]`, for each i."""
    costs = np.empty(len(first))
    for start in range(0, len(first), BATCH):
        batch = slice(start, start + BATCH)
        a, b = first[batch], second[batch]
        costs[batch] = _one_way(a, b) + _one_way(b, a)
    return costs


def cost_matrix(rows: Sequence[ElasticPrototype], columns: Sequence[ElasticPrototype]) -> NDArray:
    """The cost of every pair, shape (len(rows), len(columns))."""
    costs = [pair_costs([row] * len(columns), columns) for row in rows]
    return np.reshape(costs, (len(rows), len(columns)))


def _closeness(a: NDArray, b: NDArray) -> NDArray:
    return a @ b.mT - (a * a).sum(-1)[..., None] / 2 - (b * b).sum(-1)[..., None, :] / 2


def _one_way(moving: Sequence[ElasticPrototype], fixed: Sequence[ElasticPrototype]) -> NDArray:
    start, goal = (np.stack([p.places for p in side]) for side in (moving, fixed))
    likeness = _closeness(*(np.stack([p.features for p in side]) for side in (moving, fixed)))
    modes, places = np.stack([p.modes for p in moving]), start
    for width in np.geomspace(0.5, 0.15, 7).tolist():
        affinity = np.exp((_closeness(places / width, goal / width) + likeness).clip(-30))
        shares = sum(affinity / (affinity.sum(axis, keepdims=True) + 0.005) for axis in (1, 2))
        shares *= 0.02 / width**2
        mass = np.sum(shares, axis=2, keepdims=True)
        system = modes.mT @ (mass * modes) + np.eye(14, dtype=np.float32)
        places = start + modes @ np.linalg.solve(system, modes.mT @ (shares @ goal - mass * start))
    logs = _closeness(places / 0.2, goal / 0.2) + likeness
    return -sum(np.log(np.exp(logs.max(axis)) + 0.005).mean(axis=1) for axis in (1, 2))
