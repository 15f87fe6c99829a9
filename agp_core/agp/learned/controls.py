"""A few controls say how the trained networks are used. Training calibrates them last."""

from typing import NamedTuple

from agp_core.agp.learned.decoder import GAINS


class Controls(NamedTuple):
    """The defaults are where calibration starts. The first GAINS are the encoder's log gains."""

    stretch: float = 0.9
    shear: float = 0.5
    bands: float = 0.9
    broad: float = 0.4
    local: float = 0.0
    along_stroke: float = 0.0
    wobble: float = -0.4
    part_width: float = -0.9
    contacts: float = -1.0
    by_length: float = -0.4
    """The kernels' log gains change by this times the log of the character's relative length."""
    trust: float = 0.1
    """The decoder is told of this much less log gain, and so keeps closer to the prototype."""
    shared: float = 0.0
    """The given drawing is a noisy example too, so its new ones share noise, at these log odds."""
    start: float = 0.0
    """This is the log gain of the flow's own noise."""
    tremor: float = 0.0
    waviness: float = 0.0
    ruling: float = 0.0
    """The decoder is asked for so many SDs more of these three habits."""
    bluntness: float = 0.0
    """This is for `Parts.along`."""
    boldness: float = 0.2
    backlash: float = 0.5
    """These two are for `Parts.finished`."""

    @property
    def log_gains(self) -> tuple[float, ...]:
        return self[:GAINS]
