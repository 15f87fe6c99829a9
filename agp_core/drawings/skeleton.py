"""A drawing's centre line, as a graph of ends and junctions with the paths between them."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.morphology import remove_small_holes, skeletonize

from agp_core.drawings import Drawing
from agp_core.drawings.curves import Curve, length

Pixel = tuple[int, int]

PINHOLE = 2
"""Holes of up to this many pixels are flaws in the ink, not loops."""


@dataclass(frozen=True)
class Edge:
    start: int
    end: int
    path: Curve
    """Runs from node `start` to node `end`. A dot is one point; a ring ends where it starts."""

    def reversed(self) -> "Edge":
        return Edge(self.end, self.start, self.path[::-1])


@dataclass(frozen=True)
class Graph:
    nodes: NDArray[np.float64]
    """Shape (nodes, 2): row and column. Nodes that no edge names were merged or pruned."""
    radii: NDArray[np.float64]
    """For each node, the radius of the largest disc of ink around it."""
    edges: tuple[Edge, ...]

    def degrees(self) -> Counter[int]:
        return Counter(node for edge in self.edges for node in (edge.start, edge.end))


def thin(drawing: Drawing) -> Drawing:
    """The centre line, one pixel wide."""
    return skeletonize(remove_small_holes(drawing, max_size=PINHOLE), method="lee")


def trace(drawing: Drawing) -> Graph:
    """The graph of the centre line, without the whiskers and split crossings that thinning adds."""
    links = _links(thin(drawing))
    paths = _paths(links)
    pixels = sorted({path[at] for path in paths for at in (0, -1)})
    number = {pixel: index for index, pixel in enumerate(pixels)}
    depth = ndimage.distance_transform_edt(np.pad(drawing, 1))[1:-1, 1:-1]
    graph = Graph(
        nodes=np.array(pixels, dtype=float).reshape(-1, 2),
        radii=np.array([depth[pixel] for pixel in pixels]),
        edges=tuple(Edge(number[p[0]], number[p[-1]], np.array(p, dtype=float)) for p in paths),
    )
    return _round_dots(_merge_junctions(_prune_whiskers(graph)))


def _links(skeleton: Drawing) -> dict[Pixel, list[Pixel]]:
    """Each pixel's neighbours. A diagonal counts only where no square step leads there."""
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
    """Walks every link once, using them up: first from ends and forks, then round the rings."""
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
    """Drops dead ends that never leave the ink around their junction."""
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
    """Makes one node of junctions that lie in the same blot of ink."""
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
