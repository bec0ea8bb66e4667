"""A directed graph laid out from left to right, after Sugiyama, Tagawa and Toda."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from statistics import fmean

SWEEPS = 4


@dataclass(frozen=True)
class Layers:
    """Nodes keep their numbers and stand in even columns. Higher numbers are waypoints, which edges pass through."""

    columns: list[list[int]]
    # For each edge, from its source through at least one waypoint to its target.
    paths: list[list[int]]


def arrange(indents: Sequence[int], edges: Sequence[tuple[int, int]]) -> Layers:
    """A node that nothing leads to stands as far right as if `indents[node]` others did. No edge may be a loop."""
    node_count = len(indents)
    backward = _backward_edges(node_count, edges)
    forward = [(end, start) if (start, end) in backward else (start, end) for start, end in edges]
    before: dict[int, list[int]] = {node: [] for node in range(node_count)}
    for start, end in forward:
        before[end].append(start)
    column_of: dict[int, int] = {}
    for node in TopologicalSorter(before).static_order():
        column_of[node] = max((column_of[other] + 2 for other in before[node]), default=2 * indents[node])

    paths = []
    for edge, (start, end) in zip(edges, forward, strict=True):
        waypoints = {len(column_of) + step: at for step, at in enumerate(range(column_of[start] + 1, column_of[end]))}
        column_of |= waypoints
        paths.append([start, *waypoints, end][:: -1 if edge in backward else 1])
    columns: list[list[int]] = [[] for _ in range(max(column_of.values(), default=-1) + 1)]
    for point in sorted(column_of):
        columns[column_of[point]].append(point)
    _untangle(columns, paths)
    return Layers(columns, paths)


def stack(heights: Sequence[float], wanted: Sequence[float]) -> list[float]:
    """Centres in the given order, without overlaps, and as near to the wanted ones as least squares can put them."""
    offsets = [bottom - height / 2 for bottom, height in zip(accumulate(heights), heights, strict=True)]
    # Each block is a run of neighbours that touch, as the shifts that its members want.
    blocks: list[list[float]] = []
    for offset, level in zip(offsets, wanted, strict=True):
        blocks.append([level - offset])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    shifts = [fmean(block) for block in blocks for _ in block]
    return [offset + shift for offset, shift in zip(offsets, shifts, strict=True)]


def _backward_edges(node_count: int, edges: Sequence[tuple[int, int]]) -> set[tuple[int, int]]:
    """Those that close a cycle in a depth-first search."""
    backward, visited = set(), set()

    def visit(node: int, ancestors: frozenset[int]) -> None:
        visited.add(node)
        for start, end in edges:
            if start == node and end in ancestors:
                backward.add((start, end))
            elif start == node and end not in visited:
                visit(end, ancestors | {node})

    for node in range(node_count):
        if node not in visited:
            visit(node, frozenset())
    return backward


def _untangle(columns: list[list[int]], paths: list[list[int]]) -> None:
    """Sorts each column by the mean place of its neighbours in the one before, sweeping to and fro."""
    neighbours = defaultdict(list)
    for path in paths:
        for one, other in pairwise(path):
            neighbours[one].append(other)
            neighbours[other].append(one)
    for sweep in range(2 * SWEEPS + 1):
        for fixed, free in pairwise(columns[:: -1 if sweep % 2 else 1]):
            places = {point: (place + 0.5) / len(fixed) for place, point in enumerate(fixed)}
            wanted = {
                point: fmean([places[it] for it in neighbours[point] if it in places] or [(place + 0.5) / len(free)])
                for place, point in enumerate(free)
            }
            free.sort(key=wanted.__getitem__)
