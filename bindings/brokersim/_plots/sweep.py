"""A sweep's metric along one path: as lines, or as a heat map."""

import math
from dataclasses import dataclass
from itertools import cycle, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import FuncFormatter

from brokersim._core import InputError
from brokersim._json import JsonObject
from brokersim._plots import style
from brokersim._text import number

MARKERS = "osD^v"
LINES_SIZE = (9.0, 4.2)
MOST_TICKS = 16
MOST_LEGEND_ENTRIES = 14
FAILED, BEHIND, OPEN = "failed on some seed", "leaves work that others do", "untested or undecided"
# The marker and the hatching of each.
FLAWS = {FAILED: ("x", "//"), BEHIND: ("v", "--"), OPEN: ("s", "..")}


@dataclass(frozen=True)
class _Layout:
    """The cells in rows, each of which runs along one axis."""

    metric: str
    axis: JsonObject
    others: list[JsonObject]
    rows: dict[tuple[str, ...], list[JsonObject]]
    best: JsonObject | None

    def figures(self, cells: list[JsonObject], name: str) -> list[float]:
        return [math.nan if (value := cell["metrics"][self.metric][name]) is None else value for cell in cells]


def _layout(sweep: JsonObject, metric: str | None, x: str | None) -> _Layout:
    metric = sweep["objective"]["metric"] if metric is None else metric
    if metric not in sweep["cells"][0]["metrics"]:
        raise InputError(f"the sweep has no metric {metric!r}; it has {', '.join(sweep['cells'][0]['metrics'])}")
    axes = sweep["vary"] or [{"path": "scenario", "values": ["as written"], "labels": ["as written"]}]
    paths = [axis["path"] for axis in axes]
    if x is not None and x not in paths:
        raise InputError(f"the sweep does not vary {x!r}; it varies {', '.join(paths)}")
    along = 0 if x is None else paths.index(x)
    rows: dict[tuple[str, ...], list[JsonObject]] = {}
    for labels, cell in zip(product(*(axis["labels"] for axis in axes)), sweep["cells"], strict=True):
        rows.setdefault(labels[:along] + labels[along + 1 :], []).append(cell)
    best = None if sweep["best"] is None else sweep["cells"][sweep["best"]["cell"]]
    return _Layout(metric, axes[along], axes[:along] + axes[along + 1 :], rows, best)


def _unit(metric: str) -> str:
    if "throughput" in metric or metric.endswith("offered"):
        return "Messages per second"
    if "_ms" in metric:
        return "Milliseconds"
    if metric.endswith("per_second"):
        return "Calls per second"
    if metric.endswith("seconds"):
        return "Virtual seconds"
    return "Messages in a run" if "." not in metric else "Mean for a run"


def _flaw_of(cell: JsonObject) -> str | None:
    """A key of FLAWS, if the cell has runs and does not qualify."""
    status = cell.get("status", "fail" if cell["passed"] < cell["finished"] else "pass")
    if status == "pass" or not cell["finished"]:
        return None
    return {"fail": FAILED, "behind": BEHIND}.get(status, OPEN)


def _label_ticks(ax: Axes, axis: JsonObject, positions: list[float]) -> None:
    step = math.ceil(len(positions) / MOST_TICKS)
    labels = [style.literal(label, 28) for label in axis["labels"]][::step]
    is_crowded = max(map(len, labels)) * len(labels) > 90
    ax.set_xticks(positions[::step], labels, rotation=25 if is_crowded else 0, ha="right" if is_crowded else "center")
    ax.set_xlabel(style.literal(axis["path"], 80))


def _positions(ax: Axes, values: list[object]) -> list[float]:
    """Numbers stand where they belong, on a log scale if they span that much. Anything else is evenly spaced."""
    numbers = [float(value) for value in values if isinstance(value, int | float) and not isinstance(value, bool)]
    if len(numbers) < len(values):
        return [float(index) for index in range(len(values))]
    if min(numbers) > 0 and max(numbers) >= 20 * min(numbers):
        ax.set_xscale("log")
        ax.minorticks_off()
    return numbers


def plot_lines(sweep: JsonObject, metric: str | None, x: str | None, ax: Axes | None) -> Axes:
    layout = _layout(sweep, metric, x)
    ax = style.axes(
        ax, LINES_SIZE, style.literal(layout.metric, 60) + (", with 95% intervals" if sweep["seeds"] > 1 else "")
    )
    positions = _positions(ax, layout.axis["values"])
    order = np.argsort(positions)
    entries: list[style.LegendEntry] = []
    tops = [0.0]
    for (labels, cells), color, marker in zip(layout.rows.items(), cycle(style.SERIES), cycle(MARKERS)):
        mean, low, high = (np.array(layout.figures(cells, name)) for name in ("mean", "low", "high"))
        (line,) = ax.plot(np.array(positions)[order], mean[order], color=color, marker=marker, linewidth=1.6)
        ax.errorbar(positions, mean, [mean - low, high - mean], color=color, linestyle="none", capsize=3, linewidth=1)
        tops += [top for top in np.fmax(mean, high) if not math.isnan(top)]
        names = (f"{axis['path'].rsplit('.')[-1]} = {label}" for axis, label in zip(layout.others, labels, strict=True))
        entries += [(line, style.literal(", ".join(names), 60))] if labels else []
    if len(entries) > MOST_LEGEND_ENTRIES:
        entries = [(Line2D([], [], color=style.GREY), f"{len(entries)} lines; the heat map names them")]
    entries += _mark_cells(ax, layout, positions)
    _label_ticks(ax, layout.axis, positions)
    ax.set_ylabel(_unit(layout.metric))
    ax.grid(axis="y", color=style.GRID)
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    if len(tops) == 1:
        style.announce(ax, "No run has this figure")
    elif not any(tops):
        style.announce(ax, "0 in every run")
    if not entries:
        style.count_scale(ax, max(tops))
        return ax
    return style.finish(ax, entries, max(tops))


def _mark_cells(ax: Axes, layout: _Layout, positions: list[float]) -> list[style.LegendEntry]:
    entries: list[style.LegendEntry] = []
    points = [
        (position, mean, cell)
        for cells in layout.rows.values()
        for position, mean, cell in zip(positions, layout.figures(cells, "mean"), cells, strict=True)
    ]
    for label, marker, chosen in (
        *((flaw, marker, [it for it in points if _flaw_of(it[2]) == flaw]) for flaw, (marker, _) in FLAWS.items()),
        ("best", "o", [point for point in points if point[2] is layout.best]),
    ):
        if chosen:
            across, up, _ = zip(*chosen, strict=True)
            (marks,) = ax.plot(across, up, marker, color="black", markersize=13, fillstyle="none", clip_on=False)
            entries.append((marks, label))
    return entries


def heatmap_size(sweep: JsonObject, x: str | None = None) -> tuple[float, float]:
    return 9.0, min(2.2 + 0.45 * len(_layout(sweep, None, x).rows), 14.0)


def plot_heatmap(sweep: JsonObject, metric: str | None, x: str | None, ax: Axes | None) -> Axes:
    layout = _layout(sweep, metric, x)
    ax = style.axes(
        ax,
        heatmap_size(sweep, x),
        style.literal(layout.metric, 60) + f", mean of {sweep['seeds']} seeds" * (sweep["seeds"] > 1),
    )
    means = np.ma.masked_invalid([layout.figures(cells, "mean") for cells in layout.rows.values()])
    highest = float(means.filled(0).max()) or 1
    image = ax.imshow(means, cmap="cividis", vmin=0, vmax=highest, aspect="auto")
    formatter = FuncFormatter(lambda value, _: number(value))
    ax.figure.colorbar(image, ax=ax, label=_unit(layout.metric), format=formatter)
    _label_ticks(ax, layout.axis, [float(index) for index in range(means.shape[1])])
    step = math.ceil(len(layout.rows) / (2 * MOST_TICKS))
    ax.set_yticks(range(0, len(layout.rows), step), [style.literal(", ".join(row)) for row in layout.rows][::step])
    ax.set_ylabel("\n".join(style.literal(axis["path"]) for axis in layout.others))
    has_room = means.shape[1] <= 12 and step == 1
    entries: dict[str, Patch] = {}
    for row, cells in enumerate(layout.rows.values()):
        for column, cell in enumerate(cells):
            mean = cell["metrics"][layout.metric]["mean"]
            ink = "white" if mean is not None and mean < 0.5 * highest else "black"
            corner = (column - 0.5, row - 0.5)
            if flaw := _flaw_of(cell):
                _, hatch = FLAWS[flaw]
                ax.add_patch(Rectangle(corner, 1, 1, fill=False, hatch=hatch, edgecolor=ink, linewidth=0, alpha=0.35))
                entries[flaw] = Patch(fill=False, hatch=2 * hatch)
            elif cell is layout.best:
                ax.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor=style.RED, linewidth=3, zorder=3))
                entries["best"] = Patch(fill=False, edgecolor=style.RED, linewidth=2)
            if has_room:
                text = "error" if cell["error"] else number(mean)
                ax.text(column, row, text, ha="center", va="center", color=ink, fontsize="small")
    if entries:
        keys: list[style.LegendEntry] = [(patch, label) for label, patch in entries.items()]
        style.legend_below(ax, keys)
    return ax
