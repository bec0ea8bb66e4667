"""One figure for a comparison: bars for the totals above, lines over time below."""

from itertools import cycle

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.ticker import FuncFormatter, MaxNLocator

from brokersim._frames import timeline_frame
from brokersim._json import JsonObject
from brokersim._plots import series, style
from brokersim._plots.faults import mark_faults
from brokersim._text import number

COLORS = (style.RED, style.GREEN, style.ORANGE, style.BLUE, style.PURPLE, style.SKY, style.BLACK)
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


def figure_size(comparison: JsonObject) -> tuple[float, float]:
    return 12.0, _bars_height(comparison["runs"]) + LINES_HEIGHT + 0.8


def plot_comparison(comparison: JsonObject, figure: Figure | None) -> Figure:
    runs = comparison["runs"]
    if figure is None:
        figure = style.new_figure(figure_size(comparison))
    which = f", seed {comparison['over_seeds']['first_seed']} alone" if "over_seeds" in comparison else ""
    figure.suptitle(style.literal(comparison["name"], 80) + which, fontweight="bold")
    rows = figure.add_gridspec(2, 1, height_ratios=[_bars_height(runs), LINES_HEIGHT], hspace=0.06)
    throughput, latency, harm = _row_of_axes(figure, rows[0], 3)
    _throughput_bars(throughput, runs)
    _latency_bars(latency, runs)
    _harm_bars(harm, runs)

    rates, losses = _row_of_axes(figure, rows[1], 2)
    entries = _lines(rates, losses, runs)
    faults = _distinct_faults(runs)
    mark_faults(losses, faults)
    entries += mark_faults(rates, faults)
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
    harms = [it for it in HARMS if it in ("lost", "duplicates") or any(point[it]["mean"] for point in points)]
    for ax, harm in zip(_row_of_axes(figure, figure.add_gridspec()[0], len(harms)), harms, strict=True):
        marks = _scatter(ax, points, harm)
    entries = [(mark, style.literal(run["label"])) for mark, run in zip(marks, comparison["runs"], strict=True)]
    place = "outside lower center" if figure.get_constrained_layout() else "lower center"
    style.legend(figure, entries, loc=place, frameon=False)
    return figure


def _points(comparison: JsonObject) -> list[JsonObject]:
    if "over_seeds" in comparison:
        return [cell["metrics"] for cell in comparison["over_seeds"]["cells"]]
    runs = ({"throughput": run["throughput"], **run["result"]["messages"]} for run in comparison["runs"])
    return [{name: {"mean": value, "low": None, "high": None} for name, value in run.items()} for run in runs]


def _arms(figures: JsonObject) -> list[list[float]] | None:
    return (
        None if figures["high"] is None else [[figures["mean"] - figures["low"]], [figures["high"] - figures["mean"]]]
    )


def _scatter(ax: Axes, points: list[JsonObject], harm: str) -> list[Artist]:
    style.frame(ax, harm.capitalize())
    marks: list[Artist] = []
    for point, color, marker in zip(points, cycle(COLORS), cycle(MARKERS)):
        speed, count = point["throughput"], point[harm]
        # Hollow, so that runs with the same figures all show.
        marks += ax.plot(
            speed["mean"], count["mean"], marker, color=color, markersize=10, fillstyle="none", mew=2, clip_on=False
        )
        ax.errorbar(speed["mean"], count["mean"], _arms(count), _arms(speed), color=color, capsize=3, linewidth=1)
    fastest = max(point["throughput"]["high"] or point["throughput"]["mean"] for point in points)
    highest = max(point[harm]["high"] or point[harm]["mean"] for point in points)
    ax.set(xlabel="Throughput (messages per second)", ylabel="Messages in a run", xlim=(0, 1.08 * fastest or 1))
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
    return [
        harm for harm in HARMS if harm in ("lost", "duplicates") or any(run["result"]["messages"][harm] for run in runs)
    ]


def _bars_height(runs: list[JsonObject]) -> float:
    return 0.8 + len(runs) * 0.22 * len(_harms_of(runs))


def _bar_axes(ax: Axes, runs: list[JsonObject], title: str, unit: str, highest: float) -> None:
    style.frame(ax, title)
    ax.set_yticks(range(len(runs)), [style.literal(run["label"], 24) for run in runs])
    ax.tick_params(axis="y", length=0)
    ax.set(xlabel=unit, xlim=(0, 1.3 * highest or 1), ylim=(len(runs) - 0.5, -0.5))
    ax.xaxis.set_major_locator(MaxNLocator(4, integer=highest >= 2 or highest == 0, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))


def _throughput_bars(ax: Axes, runs: list[JsonObject]) -> None:
    values = [run["throughput"] for run in runs]
    _bar_axes(ax, runs, "Throughput", "Messages per second", max(values))
    bars = ax.barh(range(len(runs)), values, height=0.65, color=COLORS)
    ax.bar_label(bars, [number(value) for value in values], padding=3, fontsize="small")


def _latency_bars(ax: Axes, runs: list[JsonObject]) -> None:
    latencies = [run["confirm_latency_ms"] for run in runs]
    medians, tails = ([latency[key] or 0 for latency in latencies] for key in ("p50", "p99"))
    _bar_axes(ax, runs, "Confirm latency, median / p99", "Milliseconds", 1.15 * max(tails))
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


def _lines(rates: Axes, losses: Axes, runs: list[JsonObject]) -> list[style.LegendEntry]:
    seconds = max(run["result"]["virtual_seconds"] for run in runs)
    style.time_axes(rates, "Sending over time", "Messages per second", seconds)
    style.time_axes(losses, "Lost or failed over time", "Messages, running total", seconds)
    entries: list[style.LegendEntry] = []
    peaks, totals = [], []
    for run, color, dashes in zip(runs, cycle(COLORS), cycle(style.DASHES)):
        timeline = timeline_frame(run["result"])
        edges, values = series.rate(timeline, "sent")
        rates.stairs(values, edges, baseline=None, color=color, linestyle=dashes, linewidth=1.6, zorder=2)
        times, lost = series.running_total(timeline, "lost", "failed")
        (line,) = losses.plot(times, lost, color=color, linestyle=dashes, linewidth=1.6)
        entries.append((line, style.literal(run["label"])))
        peaks.append(values.max())
        totals.append(lost[-1])
    _rate_scale(rates, peaks)
    style.count_scale(losses, max(totals))
    if not any(totals):
        style.announce(losses, "No loss in any run")
    return entries


def _rate_scale(ax: Axes, peaks: list[float]) -> None:
    """Logarithmic if the slowest run would otherwise lie flat on the axis."""
    slowest = min((peak for peak in peaks if peak > 0), default=0)
    if max(peaks) <= 20 * slowest:
        style.count_scale(ax, max(peaks))
        return
    linear_below = 10 ** np.floor(np.log10(slowest / 2))
    ax.set_yscale("symlog", linthresh=linear_below, linscale=0.5)
    ax.set(ylim=(-0.1 * linear_below, 2 * max(peaks)), ylabel="Messages per second (log scale)")
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))


def _distinct_faults(runs: list[JsonObject]) -> list[JsonObject]:
    """Runs usually share their faults, and each should be drawn and counted once."""
    faults = (fault for run in runs for fault in run["result"]["faults"] if fault["strikes"])
    by_first_strike = {
        (fault["kind"], fault["target"], fault["strikes"][0]["at"], fault["strikes"][0]["for"]): fault
        for fault in sorted(faults, key=lambda fault: fault["fired"])
    }
    return list(by_first_strike.values())
