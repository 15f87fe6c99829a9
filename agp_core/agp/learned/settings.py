"""These are `agp-vae`'s settings. What it knows of handwriting is in its weights.

Lengths are in pixels of a character at the standard size, which is about as people draw them.
"""

# From a drawing to parts, and back.
RADIUS = 25.0
"""At the standard size, the ink's root mean square distance from its centre is this."""
SMALLEST_RADIUS = 6.0
"""A smaller mark is enlarged only as much as one of this radius."""
SPACING = 2.1
PART_SD = 0.9
"""Each part is a round Gaussian this wide, which hides the given writer's tremor."""
RUN = 4
"""The network reads and writes this many consecutive parts at a time."""
MOST_RUNS = 64
TRACING_BLUR = 0.7
SHARPENING, SHARPENING_REACH = 0.4, 2.5
"""Thinning rounds every corner, and the renderer will thin again. An unsharp mask undoes one."""
CORNER = (0.8, 1.5)
"""Strokes are cut where they turn by more than an angle drawn from this range, in radians."""
PEN = 5.0
BOLDNESS_REACH = 4.0
"""Curves are deepened by an unsharp mask over this many parts."""

# The encoder's covariance is a sum of kernels of these widths, with learned amplitudes.
BAND = 14.0
ACROSS_PAGE = (30.0, 12.0)
ALONG_STROKE = (24.0, 7.0)
CONTACT_SD = 1.5
"""At a gain of 1, the gap between a stroke's end and other ink is known to within this."""
WARP_STEPS = 3

# The decoder.
WIDTH = 128
LAYERS = 4
HEADS = 4
FLOW_STEPS = 6
QUICK_FLOW_STEPS = 4
"""These suffice below half of the usual noise."""
START_SHARE, START_SD = 0.7, 0.2
"""The flow starts from the prototype, with this share of its noise again and this much tremor."""
EXAMPLES_TRIED = 7
"""Each new example is picked from this many."""

# New characters.
CUTS = 7
"""A character is cut at this many places from each of its four sides."""
MOST_CROSSINGS = 4
REPLACED = (0.25, 0.7)
"""A graft replaces between these shares of its host's ink."""
FLIPPED = 0.3
"""This share of the grafts is offered in a mirror, or upside down."""
GENERATIONS = 2
GRAFTS_TRIED = 44
"""Each generation tries this many grafts on the best of the last."""
FINALISTS = 3
"""This many of a host's grafts are redrawn, and one of them is picked."""
RESERVED = 0.15
"""One finalist comes from this share of the grafts: those that are least like the given."""
GRAFT_TEMPERATURE = 0.3
"""A graft is new already, so it is redrawn with this share of an example's noise."""
GLANCE = 48
"""The critic sees a character at this many pixels a side."""
HOST_WEIGHT = 35.0
"""A graft loses this much log odds for lying one SD from its host in every trait."""
