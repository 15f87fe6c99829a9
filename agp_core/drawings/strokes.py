"""The strokes that a pen probably made: the skeleton's edges, joined where they run straight on."""

from collections import defaultdict
from itertools import combinations

import numpy as np

from agp_core.drawings import Drawing
from agp_core.drawings.curves import Curve, length, resample, smooth
from agp_core.drawings.skeleton import Edge, Graph, trace

Tip = tuple[int, int]
"""An edge's index, and 0 for its start or 1 for its end."""

SHARPEST_TURN = np.radians(55)
"""A stroke carries on through a junction if it has to turn less than this."""
PIXEL_BLUR = 1.6
"""Enough smoothing, in pixels, to remove the grid's staircase and little else."""


def find_strokes(drawing: Drawing) -> list[Curve]:
    """Smooth curves with a point about every pixel. A blank drawing has none."""
    return join_edges(trace(drawing))


def join_edges(graph: Graph) -> list[Curve]:
    partners = _partners(graph)
    tips = [(index, side) for index in range(len(graph.edges)) for side in (0, 1)]
    unused = set(range(len(graph.edges)))
    strokes = []
    for first in sorted(tips, key=lambda tip: tip in partners):
        chain = []
        tip: Tip | None = first
        while tip and tip[0] in unused:
            unused.remove(tip[0])
            chain.append(_leaving(graph, tip))
            tip = partners.get((tip[0], 1 - tip[1]))
        if chain:
            strokes.append(smooth(resample(_bridged(graph, chain), 1.0), PIXEL_BLUR))
    return strokes


def line_width(drawing: Drawing, strokes: list[Curve]) -> float:
    """The mean width of the ink along a drawing's strokes."""
    return float(drawing.sum() / sum(length(stroke) + 2 for stroke in strokes))


def _leaving(graph: Graph, tip: Tip) -> Edge:
    edge = graph.edges[tip[0]]
    return edge.reversed() if tip[1] else edge


def _partners(graph: Graph) -> dict[Tip, Tip]:
    """Pairs the edges at each node, straightest first."""
    meeting = defaultdict(list)
    for index, edge in enumerate(graph.edges):
        meeting[edge.start].append((index, 0))
        meeting[edge.end].append((index, 1))
    partners: dict[Tip, Tip] = {}
    for tips in meeting.values():
        heading = {tip: _heading(graph, _leaving(graph, tip)) for tip in tips}
        turns = [
            (abs((heading[a] - heading[b]) % (2 * np.pi) - np.pi), a, b)
            for a, b in combinations(tips, 2)
        ]
        for turn, a, b in sorted(turns):
            if (turn < SHARPEST_TURN or len(tips) == 2) and not partners.keys() & {a, b}:
                partners[a], partners[b] = b, a
    return partners


def _heading(graph: Graph, edge: Edge) -> float:
    """The direction in which an edge leaves its start, once clear of the junction's ink."""
    last = len(edge.path) - 1
    near = min(int(graph.radii[edge.start] * 0.7), last // 3)
    return float(np.arctan2(*(edge.path[min(near + 7, last)] - edge.path[near])))


def _bridged(graph: Graph, chain: list[Edge]) -> Curve:
    """One path along the edges, skipping the dent that thinning makes at each junction."""
    degrees = graph.degrees()
    pieces = []
    for position, edge in enumerate(chain):
        most = (len(edge.path) - 1) // 2
        head, tail = (
            min(int(graph.radii[node]), most) if degrees[node] > 2 else 0
            for node in (edge.start, edge.end)
        )
        first = head if position > 0 else 0
        last = len(edge.path) - (tail if position < len(chain) - 1 else 0)
        pieces.append(edge.path[first:last])
    return np.concatenate(pieces)
