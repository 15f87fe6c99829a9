"""These are the numbers that `turing train elastic` fits, with their shapes and starting values.

Positive numbers are kept as logarithms. Lengths are in units of a drawing's spread.
"""

from functools import cache
from pathlib import Path

import numpy as np

from agp_core.agp.elastic.arrays import Array
from agp_core.agp.elastic.features import COARSE, FEATURES, FINE, MEDIUM
from agp_core.files.shipped import SHIPPED_WEIGHTS
from agp_core.files.weights import Arrays, read_arrays

STAGES, STEPS_PER_STAGE = 3, 2
"""Registration takes this many steps of EM. Each stage has its own prior on the displacement."""
DESCRIPTOR_SIZE = 24
APPEARANCE_GROUPS, GROUP_SIZE = 8, 6
RESIDUALS = APPEARANCE_GROUPS + 15
"""A part is charged for this many differences from its partner; see `costs`."""

DESCRIPTORS = {
    "pairing": DESCRIPTOR_SIZE,
    "scoring": DESCRIPTOR_SIZE,
    "appearance": APPEARANCE_GROUPS * GROUP_SIZE,
    "summary": DESCRIPTOR_SIZE,
}
LOG_WEIGHTS = {
    "precision": APPEARANCE_GROUPS * GROUP_SIZE,
    "sensitivity": RESIDUALS,
    "importance": RESIDUALS,
    "rigid_importance": 1,
    "allowance": 2,
}
OUTPUTS = DESCRIPTORS | LOG_WEIGHTS
"""One linear map takes a part's features to all these, which have so many rows each."""

Parameters = dict[str, Array]


def neutral_parameters() -> Arrays:
    """Return every parameter at a value that assumes only that matching runs coarse to fine."""
    steps, outputs = STAGES * STEPS_PER_STAGE, sum(OUTPUTS.values())
    values = {
        "linear_map": np.zeros((outputs, FEATURES)),
        "intercepts": np.zeros((outputs, 1)),
        # Registration
        "log_prior_variances": np.log(np.geomspace([0.1] * 4, [10] * 4, STAGES)),
        "log_prior_length": 0,
        "log_widths": np.log(np.geomspace(COARSE, MEDIUM, steps)),
        "log_step_sizes": np.zeros(steps),
        "log_outlier_mass": np.log(0.001),
        "log_inertia": np.log(0.1),
        # Costs
        "log_rigid_width": np.log(COARSE),
        "log_neighbourhood_width": np.log(FINE),
        "log_position_width": np.log(FINE),
        "log_orientation_width": 0,
        "log_unclaimed_mass": np.log(0.01),
        "affine_modes": np.eye(4),
        "log_steepness": np.full((RESIDUALS, 1), np.log(2)),
        # The scale of costs
        "cost_slope": 1,
        "cost_intercept": 0,
    }
    return {name: np.array(value, np.float32) for name, value in values.items()}


def read_parameters(weights: str | Path | bytes) -> Arrays:
    """Read a file that `turing train elastic` wrote, or its bytes."""
    arrays = read_arrays(weights, "elastic", like=neutral_parameters())
    return {name: array.astype(np.float32) for name, array in arrays.items()}


@cache
def shipped_parameters() -> Arrays:
    return read_parameters(SHIPPED_WEIGHTS["elastic"])
