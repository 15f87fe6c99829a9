"""Prototypes of one character that vary as different people's ideas of its shape do."""

import numpy as np
from numpy.typing import NDArray

from agp_core.agp.parts import EXTENT, Means, Parts

ASPECT = 0.08
SLANT = 0.06
TILT = 0.035
PROPORTION = 0.13
"""SD of the log stretch of a band of rows or columns."""
STRETCH = 0.17
"""SD of the log length of a run of parts."""
TURN = 0.07
"""SD of its direction, in radians."""
DRIFT = 2.0
"""SD, in pixels, of where a loose piece is put."""
RUN = 1.0


def vary(parts: Parts, count: int, rng: np.random.Generator) -> Means:
    """`count` prototypes, shape (count, parts)."""
    means = parts.means + _reshaping(parts, count, rng) + _drift(parts, count, rng)
    rows, columns = (_reproportioned(axis, rng) for axis in (means.real, means.imag))
    aspect, slant, tilt = rng.normal(0, [[[ASPECT]], [[SLANT]], [[TILT]]], (3, count, 1))
    rows, columns = rows * np.exp(aspect / 2), columns * np.exp(-aspect / 2)
    return rows + tilt * columns + 1j * (columns + slant * rows)


def smooth_noise(places: NDArray, count: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Unit Gaussian noise, shape (count, places), alike where places are under 1 apart."""
    knots = np.arange(-1, places.max(initial=0) + 2, 0.7)
    bumps = np.exp(-((places - knots[:, None]) ** 2))
    return rng.standard_normal((count, len(knots))) @ (bumps / np.linalg.norm(bumps, axis=0))


def _reshaping(parts: Parts, count: int, rng: np.random.Generator) -> Means:
    """Stretches and turns runs of parts. A run ends at a bend, so straight lines stay straight."""
    steps = parts.steps(parts.means)
    wide = np.convolve(np.pad(steps, 2), np.ones(5), mode="valid")[: len(steps)]
    bends = np.abs(np.angle(wide * np.roll(wide, 1).conj()))
    lifts = np.diff(parts.stroke[parts.links], prepend=0)
    places = np.cumsum(RUN * bends + np.abs(steps) / EXTENT + 3 * lifts)
    stretch, turn = (smooth_noise(places, count, rng) for _ in range(2))
    return parts.follow(steps * (np.exp(STRETCH * stretch + 1j * TURN * turn) - 1))


def _drift(parts: Parts, count: int, rng: np.random.Generator) -> Means:
    from scipy.sparse.csgraph import connected_components
    near = np.abs(parts.means - parts.means[:, None]) < 3.5
    pieces, piece = connected_components(near | (parts.stroke == parts.stroke[:, None]))
    return (rng.normal(0, DRIFT, (count, pieces, 2)) @ np.array([1, 1j]))[:, piece]


def _reproportioned(axis: NDArray, rng: np.random.Generator) -> NDArray[np.float64]:
    """Widens some bands and narrows others, which leaves level and upright lines as they are."""
    waves = np.array([1, 2]) * np.pi / EXTENT * 1.2
    phases = axis[..., None] * waves
    sine, cosine = rng.normal(0, PROPORTION, (2, len(axis), 1, 2)) / waves / np.sqrt(2)
    return axis + (sine * np.sin(phases) + cosine * np.cos(phases)).sum(axis=2)
