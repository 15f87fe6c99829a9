"""The constants of elastic matching, tuned on Omniglot's background alphabets alone.

Lengths are in units of a drawing's spread, which is about a quarter of its width.
"""

# How much a difference in each feature counts: (when pairing parts, when scoring the match).
FEATURES = {
    "orientation": (1.4, 0.88),
    "hole": (2.4, 0.0),
    "hole_side": (3.1, 0.25),
    "opening": (1.2, 0.12),
    "opening_side": (1.7, 0.0),
    "wide_orientation": (0.88, 1.5),
    "wide_hole_side": (0.52, 2.4),
    "wide_opening": (0.38, 0.9),
    "crossing": (0.18, 0.47),
    "lean": (8.6, 0.0),
    "bend": (18.0, 8.7),
    "view": (2.1, 2.9),
    "view_side": (0.44, 3.9),
    "view_axis": (3.5, 3.3),
    "end": (2.4, 1.4),
    "end_distance": (0.4, 0.39),
    "fork": (1.3, 0.0),
    "piece_size": (2.0, 0.0),
    "place_in_piece": (1.0, 0.0),
}

# The logarithm of a part's importance is linear in these. A small, separate mark counts most.
IMPORTANCE = {"end": -0.85, "piece_size": -3.2, "view": 0.68, "hole": -0.97}

# For each measure of a whole drawing: (the charge for a difference, the allowance for having
# much of it). Without the allowance, simple examples would attract every sloppy query.
TOTALS = {"length": (2.4, 0.09), "ends": (1.2, 0.19), "pieces": (4.3, 0.07)}

# The prior on movement is a Gaussian process. These are the variances of its four terms.
SHIFT, LINEAR, SMOOTH, PER_PIECE = 4.7, 0.18, 1.6, 0.37
SMOOTH_LENGTH = 1.4

# Matching goes from broad and stiff to narrow and supple: (width, stiffness).
STAGES = ((0.79, 4.0), (0.3, 0.095))
STEPS_PER_STAGE = 2
OVERSHOOT = 1.33
INERTIA = 0.084
"""A part that claims much less than this of the other drawing stays where it is."""
STRAY = 4e-5
"""A part whose affinities add up to much less than this pulls on nothing."""

SCORING_WIDTH = 0.14
WORST_AFFINITY = 3e-4
SHARPNESS = 2.7
UNCLAIMED = 0.02
CROWDING_CHARGE = 1.2
MOVEMENT_CHARGE = 4.1

UNIT = 1.25
"""Puts two people's drawings of one character about 1.5 apart. It changes no ranking."""
