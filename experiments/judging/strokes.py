"""Checking the pen paths that a browser sends. static/drawing/pad.js keeps to the same limits."""

import json
from typing import Any

from agp_core.errors import InputError

CANVAS = 105
MAX_STROKES = 50
MAX_POINTS = 3_000
MAX_NUMBER = 2**31 - 1
"""The most that an integer column holds."""


def read_strokes(strokes: Any) -> str:
    """Compact JSON of a drawing: a list of strokes, each a list of [x, y, ms]."""
    if not strokes:
        raise InputError("The drawing is empty. Please draw something first.")
    if not isinstance(strokes, list) or not all(isinstance(s, list) and s for s in strokes):
        raise InputError("A drawing must be a list of strokes, each a list of points.")
    if len(strokes) > MAX_STROKES or sum(map(len, strokes)) > MAX_POINTS:
        raise InputError(f"A drawing may have {MAX_STROKES} strokes and {MAX_POINTS:,} points.")
    return json.dumps([list(map(_point, stroke)) for stroke in strokes], separators=(",", ":"))


def _point(point: Any) -> list[float]:
    match point:
        case [int() | float() as x, int() | float() as y, int() | float() as ms] if (
            0 <= x <= CANVAS and 0 <= y <= CANVAS and ms >= 0
        ):
            return [round(x, 2), round(y, 2), round(min(ms, MAX_NUMBER))]
    raise InputError(f"A point must be [x, y, ms], with x and y from 0 to {CANVAS}.")
