"""One figure for a comparison: bars for the totals above, lines over time below."""

from itertools import cycle

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.ticker import FuncFormatter, MaxNLocator

from brokersim._json import JsonObject
from brokersim._plots import style
from brokersim._plots.comparison_lines import COLORS, has_casualties, plot_over_time
from brokersim._text import number

# Counts are told apart by shade and hatching, because colour stands for the run.
HARMS = {
    "lost": ("#111111", ""),
    "failed": ("#666666", "xxxx"),
    "stuck": ("#666666", "////"),
    "unmodelled": ("#666666", "...."),
    "pending": ("#b0b0b0", "////"),
    "duplicates": ("#b0b0b0", ""),
}
LINES_HEIGHT = 3.4
TRADE_OFF_SIZE = (11.0, 4.6)
MARKERS = "osD^v"
LATENCY = "latency_p99_ms"


def figure_size(comparison: JsonObject) -> tuple[float, float]:
    return 12.0, _bars_height(comparison["runs"]) + LINES_HEIGHT + 0.8


def plot_comparison(comparison: JsonObject, figure: Figure | None) -> Figure:
    runs = comparison["runs"]
    if figure is None:
        figure = style.new_figure(figure_size(comparison))
    which = f", seed {comparison['over_seeds']['first_seed']} alone" if "over_seeds" in comparison else ""
    figure.suptitle(style.literal(comparison["name"], 80) + which, fontweight="bold")
    rows = figure.add_gridspec(2, 1, height_ratios=[_bars_height(runs), LINES_HEIGHT], hspace=0.06)
    # A panel in which no run has a figure is left out.
    panels = [_latency_bars] * any(_latency_of(run)["p99"] for run in runs)
    panels += [_harm_bars] * any(run["result"]["messages"][harm] for run in runs for harm in HARMS)
    throughput, *others = _row_of_axes(figure, rows[0], 1 + len(panels))
    _throughput_bars(throughput, runs, comparison.get("recommendation", {}).get("cell"))
    for draw, ax in zip(panels, others, strict=True):
        draw(ax, runs)
    entries = plot_over_time(runs, *_row_of_axes(figure, rows[1], 1 + has_casualties(runs)))
    place = "outside lower center" if figure.get_constrained_layout() else "lower center"
    style.legend(figure, entries, loc=place, frameon=False, handlelength=3)
    return figure


def plot_trade_off(comparison: JsonObject, figure: Figure | None) -> Figure:
    """A point for each run, with 95% intervals if there are several seeds. A harm that no run has gets no panel."""
    if figure is None:
        figure = style.new_figure(TRADE_OFF_SIZE)
    sweep = comparison.get("over_seeds")
    seeds = "one seed" if sweep is None else f"means of {sweep['seeds']} seeds with 95% intervals"
    figure.suptitle(f"{style.literal(comparison['name'], 60)}: {seeds}", fontweight="bold")
    points = _points(comparison)
    panels = [it for it in (*HARMS, LATENCY) if any(point.get(it, {}).get("mean") for point in points)] or ["lost"]
    for ax, metric in zip(_row_of_axes(figure, figure.add_gridspec()[0], len(panels)), panels, strict=True):
        marks = _scatter(ax, points, metric)
    entries = [(mark, style.literal(run["label"])) for mark, run in zip(marks, comparison["runs"], strict=True)]
    place = "outside lower center" if figure.get_constrained_layout() else "lower center"
    style.legend(figure, entries, loc=place, frameon=False)
    return figure


def _points(comparison: JsonObject) -> list[JsonObject]:
    if "over_seeds" in comparison:
        return [cell["metrics"] for cell in comparison["over_seeds"]["cells"]]
    runs = (
        {"throughput": run["throughput"], LATENCY: run.get("latency_ms", {}).get("p99"), **run["result"]["messages"]}
        for run in comparison["runs"]
    )
    return [{name: {"mean": value, "low": None, "high": None} for name, value in run.items()} for run in runs]


def _arms(figures: JsonObject) -> list[list[float]] | None:
    return (
        None if figures["high"] is None else [[figures["mean"] - figures["low"]], [figures["high"] - figures["mean"]]]
    )


def _scatter(ax: Axes, points: list[JsonObject], metric: str) -> list[Artist]:
    style.frame(ax, "Latency until processed, p99" if metric == LATENCY else metric.capitalize())
    marks: list[Artist] = []
    for point, color, marker in zip(points, cycle(COLORS), cycle(MARKERS)):
        speed, count = point["throughput"], point[metric]
        mean = np.nan if count["mean"] is None else count["mean"]
        # Hollow, so that runs with the same figures all show.
        marks += ax.plot(
            speed["mean"], mean, marker, color=color, markersize=10, fillstyle="none", mew=2, clip_on=False
        )
        ax.errorbar(speed["mean"], mean, _arms(count), _arms(speed), color=color, capsize=3, linewidth=1)
    fastest = max(point["throughput"]["high"] or point["throughput"]["mean"] for point in points)
    highest = max(point[metric]["high"] or point[metric]["mean"] or 0 for point in points)
    unit = "Milliseconds" if metric == LATENCY else "Messages in a run"
    ax.set(xlabel="Throughput (messages per second)", ylabel=unit, xlim=(0, 1.08 * fastest or 1))
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    ax.grid(color=style.GRID)
    style.count_scale(ax, highest)
    if not highest:
        style.announce(ax, "0 in every run")
    return marks


def _row_of_axes(figure: Figure, row: SubplotSpec, count: int) -> list[Axes]:
    cells = row.subgridspec(1, count)
    return [figure.add_subplot(cells[index]) for index in range(count)]


def _harms_of(runs: list[JsonObject]) -> list[str]:
    return [harm for harm in HARMS if harm == "lost" or any(run["result"]["messages"][harm] for run in runs)]


def _bars_height(runs: list[JsonObject]) -> float:
    return 0.8 + len(runs) * 0.22 * max(2, len(_harms_of(runs)))


def _bar_axes(ax: Axes, runs: list[JsonObject], title: str, unit: str, highest: float) -> None:
    style.frame(ax, title)
    ax.set_yticks(range(len(runs)), [style.literal(run["label"], 24) for run in runs])
    ax.tick_params(axis="y", length=0)
    ax.set(xlabel=unit, xlim=(0, 1.3 * highest or 1), ylim=(len(runs) - 0.5, -0.5))
    ax.xaxis.set_major_locator(MaxNLocator(3, integer=highest >= 2 or highest == 0, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))


def _throughput_bars(ax: Axes, runs: list[JsonObject], recommended: int | None) -> None:
    values = [run["throughput"] for run in runs]
    _bar_axes(ax, runs, "Throughput", "Messages per second", 1.25 * max(values))
    bars = ax.barh(range(len(runs)), values, height=0.65, color=COLORS)
    words = ["recommended" if index == recommended else _flaw_of(run) for index, run in enumerate(runs)]
    texts = [number(value) + f"\n{word}" * bool(word) for value, word in zip(values, words, strict=True)]
    for index, label in enumerate(ax.bar_label(bars, texts, padding=3, fontsize="small")):
        label.set_fontweight("bold" if index == recommended else "normal")


def _flaw_of(run: JsonObject) -> str:
    status: str = run.get("status", "pass")
    return {"pass": "", "fail": "fails"}.get(status, status)


def _latency_of(run: JsonObject) -> JsonObject:
    """A result that was stored without the time from when a message was due has that from its sending."""
    latency: JsonObject = run.get("publish_latency_ms") or run["confirm_latency_ms"]
    return latency


def _latency_bars(ax: Axes, runs: list[JsonObject]) -> None:
    latencies = [_latency_of(run) for run in runs]
    medians, tails = ([latency[key] or 0 for latency in latencies] for key in ("p50", "p99"))
    since = "due" if "publish_latency_ms" in runs[0] else "sent"
    _bar_axes(ax, runs, "Latency, median / p99", f"Milliseconds from {since} to confirmed", 1.45 * max(tails))
    bars = ax.barh(range(len(runs)), tails, height=0.65, color=COLORS, alpha=0.35)
    ax.barh(range(len(runs)), medians, height=0.65, color=COLORS)
    labels = ["no confirms" if it["p50"] is None else f"{number(it['p50'])} / {number(it['p99'])}" for it in latencies]
    ax.bar_label(bars, labels, padding=3, fontsize="small")


def _harm_bars(ax: Axes, runs: list[JsonObject]) -> None:
    counts = {harm: [run["result"]["messages"][harm] for run in runs] for harm in _harms_of(runs)}
    _bar_axes(ax, runs, "Loss and duplicates", "Messages", 1.3 * max(map(max, counts.values())))
    height = 0.76 / len(counts)
    for index, (harm, values) in enumerate(counts.items()):
        positions = np.arange(len(runs)) + (index - (len(counts) - 1) / 2) * height
        color, hatch = HARMS[harm]
        bars = ax.barh(positions, values, height, color=color, hatch=hatch, edgecolor="white", linewidth=0)
        labels = ax.bar_label(bars, [f"{harm}: {value:,}" for value in values], padding=3, fontsize="small")
        for label, value in zip(labels, values, strict=True):
            label.set_color("black" if value else "#767676")
