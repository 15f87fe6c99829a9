"""The paper's prototypes: fit a Gaussian mixture to the ink, then sample new points from it."""

import numpy as np

from agp_core.agp.mixtures import Floats, fit_mixtures
from agp_core.drawings import Drawing
from agp_core.errors import InputError


def ink_points(drawing: Drawing) -> Floats:
    """The (row, column) of every inked pixel, shape (n, 2)."""
    points = np.argwhere(drawing)
    if not len(points):
        raise InputError("The drawing is blank: it has no ink.")
    return points.astype(float)


def sample_prototypes(
    drawing: Drawing,
    *,
    count: int = 1,
    components: int = 10,
    density: int = 300,
    rng: np.random.Generator,
) -> Floats:
    """`count` prototypes, each of `density` points from a mixture of its own.

    Shape (count, density, 2), as (row, column) in the drawing's pixels. The drawing may have
    any size. One with fewer inked pixels than `components` gets a component for each.
    """
    points = ink_points(drawing)
    mixtures = fit_mixtures(points, min(components, len(points)), count=count, rng=rng)
    return mixtures.sample(density, rng=rng)
