"""The ways from publishers to consumers. All lengths are in inches."""

from itertools import pairwise
from statistics import fmean
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from brokersim._json import JsonObject
from brokersim._plots import style
from brokersim._plots.graph import Arrow, Box, Graph, graphs_of
from brokersim._plots.layers import arrange, stack

FONT_SIZE = 8
LETTER, LINE = 0.072, 0.145
# What still has legible text when it is shrunk to the width of a page.
WIDEST = 13.5
COLORS = {"publisher": style.SKY, "exchange": style.ORANGE, "queue": style.GREY, "consumer": style.GREEN}
DASHES = {"dead_letter": "--", "alternate": ":", "republish": "-."}

# Along the way of the messages, and across it.
Point = tuple[float, float]


def figure_size(result: JsonObject) -> tuple[float, float]:
    return _fitting_drawing(result).figure_size


def plot_topology(result: JsonObject, ax: Axes | None) -> Axes:
    drawing = _fitting_drawing(result)
    graph = drawing.graph
    title = "Routes at the start, and counts at the end" + ": the worst few" * bool(graph.left_out)
    ax = style.axes(ax, drawing.figure_size, title)
    ax.spines[:].set_visible(False)
    ax.set(xticks=[], yticks=[])
    ax.set_xlabel(drawing.caption, loc="left", fontsize="small")
    drawing.set_limits(ax)
    if not graph.boxes:
        style.announce(ax, "No client uses the broker")
    for arrow, path in zip(graph.arrows, drawing.paths, strict=True):
        drawing.draw_arrow(ax, arrow, path)
    for index, box in enumerate(graph.boxes):
        drawing.draw_box(ax, index, box)
    return ax


def _fitting_drawing(result: JsonObject) -> "_Drawing":
    """As much as fits the width of a page. Routes that are too long for it run downwards."""
    drawing = _Drawing(Graph([], [], []), runs_down=False)
    for graph in graphs_of(result):
        for runs_down in (False, True):
            drawing = _Drawing(graph, runs_down=runs_down)
            if drawing.figure_size[0] <= WIDEST:
                return drawing
    return drawing


class _Drawing:
    def __init__(self, graph: Graph, *, runs_down: bool) -> None:
        self.graph = graph
        self._runs_down = runs_down
        queue_indent = 2 if any(box.kind == "exchange" for box in graph.boxes) else 1
        layers = arrange(
            [queue_indent * (box.kind == "queue") for box in graph.boxes],
            [(arrow.start, arrow.end) for arrow in graph.arrows],
        )
        self.paths = layers.paths
        # An arrow's label stands on its first waypoint.
        self._lines = dict(enumerate(box.name + box.details for box in graph.boxes))
        self._lines |= {path[1]: arrow.lines for arrow, path in zip(graph.arrows, self.paths, strict=True)}
        self._centres: dict[int, Point] = {}
        self._sizes: dict[int, Point] = {}
        self._length = self._low = self._high = 0.0
        for layer in layers.columns:
            self._place(layer)
        width, height = self._turned((self._length, self._high - self._low))
        width = max(style.RUN_SIZE[0], width + 0.1)
        self.caption = fill(f"Not drawn: {', '.join(graph.left_out)}", int(13 * width)) if graph.left_out else ""
        self.figure_size = width, max(1.2, height + 0.5 + 0.2 * len(self.caption.splitlines()))

    def _turned(self, point: Point) -> Point:
        """From along and across to x and y, or back."""
        return (point[1], point[0]) if self._runs_down else point

    def _place(self, layer: list[int]) -> None:
        sizes = [self._turned(self._room_for(point)) for point in layer]
        length = max((along for along, _ in sizes), default=0)
        breadths = [across + 0.14 for _, across in sizes]
        levels = stack(breadths, list(map(self._level_for, layer)))
        for point, breadth, level in zip(layer, breadths, levels, strict=True):
            self._centres[point] = (self._length + 0.13 + length / 2, level)
            self._sizes[point] = (length, breadth - 0.14)
            self._low, self._high = min(self._low, level - breadth / 2), max(self._high, level + breadth / 2)
        self._length += length + 0.26

    def _level_for(self, point: int) -> float:
        """That of its neighbours in the layer before, which makes arrows straight."""
        pairs = [pair for path in self.paths for pair in pairwise(path) if point in pair]
        levels = [self._centres[other][1] for pair in pairs for other in pair if other in self._centres]
        return fmean(levels or [0])

    def _room_for(self, point: int) -> Point:
        """As a width and a height."""
        lines = self._lines.get(point, [])
        width, height = LETTER * max(map(len, lines), default=0), LINE * len(lines)
        if point < len(self.graph.boxes):
            return width + 0.16, height + 0.1
        return width, height if self._runs_down else 2 * LINE + 0.1

    def set_limits(self, ax: Axes) -> None:
        left, top = self._turned((0, self._low))
        _, bottom = self._turned((self._length, self._high))
        ax.set(xlim=(left, left + self.figure_size[0] - 0.1), ylim=(bottom + 0.05, top - 0.05))

    def draw_box(self, ax: Axes, index: int, box: Box) -> None:
        (x, y), (width, height) = self._turned(self._centres[index]), self._turned(self._sizes[index])
        outline = FancyBboxPatch(
            (x - width / 2, y - height / 2),
            width,
            height,
            f"round,pad=0,rounding_size={0.12 if box.kind == 'exchange' else 0.02}",
            facecolor=to_rgba(COLORS.get(box.kind, "white"), 0.2),
            edgecolor=style.RED if box.is_harmed else "#555555",
            linewidth=2.5 if box.is_harmed else 0.8,
            linestyle="--" if box.kind == "missing" else "-",
        )
        ax.add_patch(outline)
        lines = self._lines[index]
        for row, line in enumerate(lines):
            at = y + LINE * (row - (len(lines) - 1) / 2)
            weight = "bold" if row < len(box.name) else "normal"
            ax.text(x, at, style.literal(line), ha="center", va="center", fontsize=FONT_SIZE, fontweight=weight)

    def draw_arrow(self, ax: Axes, arrow: Arrow, path: list[int]) -> None:
        heading = 1 if self._centres[path[0]][0] < self._centres[path[1]][0] else -1
        vertices, codes = [self._side(path[0], path[1], heading)], [Path.MOVETO]
        for one, other in pairwise(path):
            start, end = vertices[-1], self._side(other, one, -heading)
            middle = (start[0] + end[0]) / 2
            vertices += [(middle, start[1]), (middle, end[1]), end]
            codes += [Path.CURVE4] * 3
            # The last piece is straight, so that the head points into its box.
            if other == path[-1]:
                vertices[-1] = (end[0] - 0.07 * heading, end[1])
                vertices.append(end)
            else:
                vertices.append(self._side(other, one, heading))
            codes.append(Path.LINETO)
        color, dashes = style.BLUE if arrow.kind in DASHES else "#555555", DASHES.get(arrow.kind, "-")
        route = Path(list(map(self._turned, vertices)), codes)
        ax.add_patch(FancyArrowPatch(path=route, arrowstyle="-|>", mutation_scale=9, color=color, ls=dashes, zorder=0))
        x, y = self._turned(self._centres[path[1]])
        label = ax.text(x, y - 0.02, "\n".join(map(style.literal, arrow.lines)), fontsize=FONT_SIZE, color=color)
        label.set(ha="center", va="bottom", linespacing=1)
        if self._runs_down:
            label.set(va="center", bbox={"facecolor": "white", "edgecolor": "none", "pad": 1})

    def _side(self, point: int, neighbour: int, side: int) -> Point:
        """At a box, arrows keep apart by leaning towards where they lead."""
        (along, across), (length, breadth) = self._centres[point], self._sizes[point]
        room = breadth / 2 - 0.08 if point < len(self.graph.boxes) else 0
        lean = max(-room, min(room, 0.4 * (self._centres[neighbour][1] - across)))
        return along + side * length / 2, across + lean
