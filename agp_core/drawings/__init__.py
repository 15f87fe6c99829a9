"""Drawings: reading them, thinning them and rendering them for judges."""

import numpy as np
from numpy.typing import NDArray

SIZE = 105

Drawing = NDArray[np.bool_]
"""Shape (SIZE, SIZE), True where there is ink."""
