"""Tracing finds the strokes that a pen probably made.

The ink is thinned to a centre line, which is read as a graph of ends and junctions. The graph's
edges are then joined wherever they run straight on.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.morphology import remove_small_holes, skeletonize

from agp_core.drawings import Drawing, Stroke, Strokes
from agp_core.drawings.strokes import length, resample, smooth

Pixel = tuple[int, int]
Tip = tuple[int, int]
"""A tip is an edge's index, and 0 for its start or 1 for its end."""

SHARPEST_TURN = np.radians(55)
"""A stroke carries on through a junction if it has to turn less than this."""
PIXEL_BLUR = 1.6
"""Smoothing over this many pixels removes the grid's staircase and little else."""
PINHOLE = 2
"""Holes of up to this many pixels are flaws in the ink, not loops."""


@dataclass(frozen=True)
class Edge:
    start: int
    end: int
    path: Stroke
    """The path runs from `start` to `end`. A dot is one point, and a ring ends where it starts."""

    def reversed(self) -> "Edge":
        return Edge(self.end, self.start, self.path[::-1])


@dataclass(frozen=True)
class Graph:
    nodes: NDArray[np.float64]
    """These are x and y, shape (nodes, 2). Nodes that no edge names were merged or pruned."""
    radii: NDArray[np.float64]
    """The largest disc of ink around each node has this radius."""
    edges: tuple[Edge, ...]

    def degrees(self) -> Counter[int]:
        return Counter(node for edge in self.edges for node in (edge.start, edge.end))


def thin(drawing: Drawing, *, pinhole: int = PINHOLE, method: str = "lee") -> Drawing:
    """Return the centre line, one pixel wide, after filling holes of up to `pinhole` pixels."""
    filled = remove_small_holes(drawing, max_size=pinhole) if pinhole else drawing
    return skeletonize(filled, method=method)


def trace(drawing: Drawing) -> Graph:
    """Return the centre line's graph, without the whiskers and split crossings of thinning."""
    links = _links(thin(drawing))
    paths = _paths(links)
    pixels = sorted({path[at] for path in paths for at in (0, -1)})
    number = {pixel: index for index, pixel in enumerate(pixels)}
    depth = ndimage.distance_transform_edt(np.pad(drawing, 1))[1:-1, 1:-1]
    graph = Graph(
        nodes=np.array(pixels, dtype=float).reshape(-1, 2)[:, ::-1],
        radii=np.array([depth[pixel] for pixel in pixels]),
        edges=tuple(Edge(number[p[0]], number[p[-1]], np.array(p, float)[:, ::-1]) for p in paths),
    )
    return _round_dots(_merge_junctions(_prune_whiskers(graph)))


def _links(skeleton: Drawing) -> dict[Pixel, list[Pixel]]:
    """Return each pixel's neighbours. A diagonal counts only where no square step leads there."""
    pixels = [(row, column) for row, column in np.argwhere(skeleton).tolist()]
    links: dict[Pixel, list[Pixel]] = {pixel: [] for pixel in pixels}
    for row, column in pixels:
        ahead = [(row, column + 1), (row + 1, column)]
        if (row + 1, column) not in links:
            ahead += [(row + 1, c) for c in (column - 1, column + 1) if (row, c) not in links]
        for other in ahead:
            if other in links:
                links[row, column].append(other)
                links[other].append((row, column))
    return links


def _paths(links: dict[Pixel, list[Pixel]]) -> list[list[Pixel]]:
    """Walk every link once, using them up: first from ends and forks, then round the rings."""
    stops = {pixel for pixel, others in links.items() if len(others) != 2}
    paths = [[pixel] for pixel, others in links.items() if not others]
    for start in [*sorted(stops), *links]:
        while links[start]:
            path = [start]
            while len(path) == 1 or (path[-1] not in stops and path[-1] != start):
                step = links[path[-1]].pop()
                links[step].remove(path[-1])
                path.append(step)
            paths.append(path)
    return paths


def _prune_whiskers(graph: Graph) -> Graph:
    """Drop dead ends that never leave the ink around their junction."""
    degrees = graph.degrees()
    kept = []
    for edge in sorted(graph.edges, key=lambda edge: length(edge.path)):
        tip, root = sorted((edge.start, edge.end), key=degrees.__getitem__)
        if degrees[tip] == 1 and degrees[root] > 2 and length(edge.path) <= graph.radii[root]:
            degrees[root] -= 1
        else:
            kept.append(edge)
    return Graph(graph.nodes, graph.radii, tuple(kept))


def _merge_junctions(graph: Graph) -> Graph:
    """Make one node of junctions that lie in the same blot of ink."""
    degrees = graph.degrees()
    leader = np.arange(len(graph.nodes))
    kept = []
    for edge in graph.edges:
        ends = [edge.start, edge.end]
        if min(degrees[end] for end in ends) > 2 and length(edge.path) < graph.radii[ends].sum():
            leader[leader == leader[edge.end]] = leader[edge.start]
        else:
            kept.append(edge)
    members = defaultdict(list)
    for node, first in enumerate(leader):
        members[first].append(node)
    nodes, radii = graph.nodes.copy(), graph.radii.copy()
    for first, group in members.items():
        nodes[first] = graph.nodes[group].mean(axis=0)
        radii[first] = (np.hypot(*(graph.nodes[group] - nodes[first]).T) + graph.radii[group]).max()
    edges = [Edge(int(leader[e.start]), int(leader[e.end]), e.path) for e in kept]
    return Graph(nodes, radii, tuple(_reaching(edge, nodes) for edge in edges))


def _reaching(edge: Edge, nodes: NDArray[np.float64]) -> Edge:
    path = edge.path.copy()
    path[0], path[-1] = nodes[edge.start], nodes[edge.end]
    return Edge(edge.start, edge.end, path)


def _round_dots(graph: Graph) -> Graph:
    """Thinning leaves a short dash where the pen made a dot."""
    degrees = graph.degrees()
    nodes, edges = graph.nodes.copy(), list(graph.edges)
    for index, edge in enumerate(edges):
        ends = [edge.start, edge.end]
        if all(degrees[end] == 1 for end in ends) and length(edge.path) <= graph.radii[ends].max():
            nodes[edge.start] = edge.path.mean(axis=0)
            edges[index] = Edge(edge.start, edge.start, nodes[[edge.start]])
    return Graph(nodes, graph.radii, tuple(edges))


def find_strokes(drawing: Drawing) -> Strokes:
    """Return smooth strokes with a point about every pixel. A blank drawing has none."""
    return join_edges(trace(drawing))


def join_edges(graph: Graph, *, blur: float = PIXEL_BLUR) -> Strokes:
    """Return the graph's strokes, smoothed over `blur` pixels."""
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
            strokes.append(smooth(resample(_bridged(graph, chain), 1.0), blur))
    return strokes


def line_width(drawing: Drawing, strokes: Strokes) -> float:
    """Return the mean width of the ink along a drawing's strokes."""
    return float(drawing.sum() / sum(length(stroke) + 2 for stroke in strokes))


def _leaving(graph: Graph, tip: Tip) -> Edge:
    edge = graph.edges[tip[0]]
    return edge.reversed() if tip[1] else edge


def _partners(graph: Graph) -> dict[Tip, Tip]:
    """Pair the edges at each node, straightest first."""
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
    """Return the direction in which an edge leaves its start, once clear of the junction's ink."""
    last = len(edge.path) - 1
    near = min(int(graph.radii[edge.start] * 0.7), last // 3)
    across, down = edge.path[min(near + 7, last)] - edge.path[near]
    return float(np.arctan2(down, across))


def _bridged(graph: Graph, chain: list[Edge]) -> Stroke:
    """Return one path along the edges, skipping the dent that thinning makes at each junction."""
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
