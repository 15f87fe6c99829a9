"""Running a program: a fresh token, the global warp, and ink."""

import numpy as np

from agp_core.bpl.ink import SPACING, draw
from agp_core.bpl.model import Model
from agp_core.bpl.programs import Program, paths_of
from agp_core.bpl.tokens import STRETCH, STRETCH_LIMITS, Rig, further_tokens
from agp_core.drawings import SIZE, Drawing
from agp_core.drawings.curves import centred, extent, resample

_LARGEST = SIZE - 8


def write(program: Program, model: Model, rng: np.random.Generator) -> Drawing:
    """Another token of the program's type, in the middle of the canvas and whole."""
    rig = Rig(program)
    token = rig.posed(further_tokens(rig, model).sample(rng))
    stretch = (1 + STRETCH @ rng.standard_normal(2)).clip(*STRETCH_LIMITS)
    paths = [path * stretch for path in paths_of(token)]
    paths = centred(paths, scale=_LARGEST / max(extent(paths), _LARGEST))
    return draw([resample(path, SPACING) for path in paths])
