"""The ways from publishers to consumers. All lengths are in inches."""

from itertools import pairwise
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from brokersim._json import JsonObject
from brokersim._plots import style
from brokersim._plots.graph import Arrow, Box, graph_of
from brokersim._plots.layers import arrange, stack

FONT_SIZE = 8
LETTER, LINE = 0.072, 0.145
COLORS = {"publisher": style.SKY, "exchange": style.ORANGE, "queue": style.GREY, "consumer": style.GREEN}
DASHES = {"dead_letter": "--", "alternate": ":", "republish": "-."}

Point = tuple[float, float]


def figure_size(result: JsonObject) -> tuple[float, float]:
    return _Drawing(result).figure_size


def plot_topology(result: JsonObject, ax: Axes | None) -> Axes:
    drawing = _Drawing(result)
    ax = style.axes(ax, drawing.figure_size, "Routes at the start, and counts at the end")
    ax.set_axis_off()
    ax.set(xlim=(0, drawing.figure_size[0] - 0.1), ylim=(drawing.bottom + 0.05, drawing.top - 0.05))
    if not drawing.boxes:
        style.announce(ax, "No client uses the broker")
    for arrow, path in zip(drawing.arrows, drawing.paths, strict=True):
        drawing.draw_arrow(ax, arrow, path)
    for index, box in enumerate(drawing.boxes):
        drawing.draw_box(ax, index, box)
    return ax


class _Drawing:
    def __init__(self, result: JsonObject) -> None:
        self.boxes, self.arrows = graph_of(result)
        queue_indent = 2 if any(box.kind == "exchange" for box in self.boxes) else 1
        layers = arrange(
            [queue_indent * (box.kind == "queue") for box in self.boxes],
            [(arrow.start, arrow.end) for arrow in self.arrows],
        )
        self.paths = layers.paths
        # An arrow's label stands on its first waypoint.
        self._lines = dict(enumerate(box.lines for box in self.boxes))
        self._lines |= {path[1]: arrow.lines for arrow, path in zip(self.arrows, self.paths, strict=True)}
        self._centres: dict[int, Point] = {}
        self._half_widths: dict[int, float] = {}
        self.width = self.top = self.bottom = 0.0
        for column in layers.columns:
            self._place(column)
        self.figure_size = max(style.RUN_SIZE[0], self.width + 0.1), max(1.2, self.bottom - self.top + 0.5)

    def _place(self, column: list[int]) -> None:
        width = max((LETTER * len(line) for point in column for line in self._lines.get(point, [])), default=0)
        width += 0.12 if any(point < len(self.boxes) for point in column) else 0
        heights = [self._height_of(point) + 0.14 for point in column]
        for point, height, y in zip(column, heights, stack(heights, list(map(self._level_for, column))), strict=True):
            self._centres[point] = (self.width + 0.13 + width / 2, y)
            self._half_widths[point] = width / 2
            self.top, self.bottom = min(self.top, y - height / 2), max(self.bottom, y + height / 2)
        self.width += width + 0.26

    def _level_for(self, point: int) -> float:
        """That of its neighbours to the left, which makes arrows straight."""
        pairs = [pair for path in self.paths for pair in pairwise(path) if point in pair]
        levels = [self._centres[other][1] for pair in pairs for other in pair if other in self._centres]
        return fmean(levels or [0])

    def _height_of(self, point: int) -> float:
        return LINE * len(self._lines.get(point, [])) + 0.1 if point < len(self.boxes) else 2 * LINE + 0.1

    def draw_box(self, ax: Axes, index: int, box: Box) -> None:
        (x, y), half_width, height = self._centres[index], self._half_widths[index], self._height_of(index)
        outline = FancyBboxPatch(
            (x - half_width, y - height / 2),
            2 * half_width,
            height,
            f"round,pad=0,rounding_size={0.12 if box.kind == 'exchange' else 0.02}",
            facecolor=to_rgba(COLORS.get(box.kind, "white"), 0.2),
            edgecolor=style.RED if box.is_harmed else "#555555",
            linewidth=2.5 if box.is_harmed else 0.8,
            linestyle="--" if box.kind == "missing" else "-",
        )
        ax.add_patch(outline)
        for row, line in enumerate(box.lines):
            at = y + LINE * (row - (len(box.lines) - 1) / 2)
            weight = "normal" if row else "bold"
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
        route = Path(vertices, codes)
        ax.add_patch(FancyArrowPatch(path=route, arrowstyle="-|>", mutation_scale=9, color=color, ls=dashes, zorder=0))
        x, y = self._centres[path[1]]
        label = "\n".join(map(style.literal, arrow.lines))
        ax.text(x, y - 0.02, label, ha="center", va="bottom", fontsize=FONT_SIZE, color=color, linespacing=1)

    def _side(self, point: int, neighbour: int, side: int) -> Point:
        """At a box, arrows keep apart by leaning towards where they lead."""
        x, y = self._centres[point]
        room = self._height_of(point) / 2 - 0.08 if point < len(self.boxes) else 0
        lean = max(-room, min(room, 0.4 * (self._centres[neighbour][1] - y)))
        return x + side * self._half_widths[point], y + lean
