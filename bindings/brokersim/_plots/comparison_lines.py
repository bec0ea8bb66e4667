"""The runs of a comparison over time."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from brokersim._json import JsonObject
from brokersim._plots import series, style
from brokersim._plots.faults import mark_faults
from brokersim._text import number

COLORS = (style.RED, style.GREEN, style.ORANGE, style.BLUE, style.PURPLE, style.SKY, style.BLACK)
# A run that sends for so many times as long as the next longest would press all others flat.
STRAGGLING = 4

Span = tuple[float, float]


def has_casualties(runs: list[JsonObject]) -> bool:
    return any(run["result"]["messages"][fate] for run in runs for fate in ("lost", "failed"))


def plot_over_time(runs: list[JsonObject], rates: Axes, losses: Axes | None = None) -> list[style.LegendEntry]:
    timelines = [series.timeline_of(run["result"]) for run in runs]
    faults = _distinct_faults(runs)
    spans = [span for timeline in timelines if (span := _span_of(timeline, "sent"))] or [(0.0, 1.0)]
    start, end = _action_in(spans, faults)
    last = max(end for _, end in spans)
    _time_axes(rates, "Sending over time", "Messages per second", (start, end))
    if last > end:
        rates.set_xlabel(f"{rates.get_xlabel()}; the slowest run goes on until {number(last)} s")
    entries: list[style.LegendEntry] = []
    peaks = []
    for run, timeline, color, dashes in zip(runs, timelines, cycle(COLORS), cycle(style.DASHES)):
        edges, values = series.rate(timeline, "sent")
        line = rates.stairs(values, edges, baseline=None, color=color, linestyle=dashes, linewidth=1.6, zorder=2)
        entries.append((line, style.literal(run["label"])))
        peaks.append(values.max())
    _rate_scale(rates, peaks)
    if losses is not None:
        _plot_losses(losses, timelines, (start, end))
        mark_faults(losses, faults)
    return entries + mark_faults(rates, faults)


def _plot_losses(ax: Axes, timelines: list[pd.DataFrame], sending: Span) -> None:
    ends = [span[1] for timeline in timelines if (span := _span_of(timeline, "lost", "failed"))]
    _time_axes(ax, "Lost or failed over time", "Messages, running total", (sending[0], max([sending[1], *ends])))
    totals = []
    for timeline, color, dashes in zip(timelines, cycle(COLORS), cycle(style.DASHES)):
        times, lost = series.running_total(timeline, "lost", "failed")
        ax.plot(times, lost, color=color, linestyle=dashes, linewidth=1.6)
        totals.append(lost[-1])
    style.count_scale(ax, max(totals))


def _span_of(timeline: pd.DataFrame, *columns: str) -> Span | None:
    busy = timeline[timeline[list(columns)].any(axis="columns")]
    return None if busy.empty else (busy.index[0], busy.index[-1] + busy["seconds"].iloc[-1])


def _action_in(spans: list[Span], faults: list[JsonObject]) -> Span:
    """From the first send to the last, or without a straggler to a while after the others and the faults."""
    *others, longest = sorted(spans, key=lambda span: span[1] - span[0])
    if not others or longest[1] - longest[0] < STRAGGLING * (others[-1][1] - others[-1][0]):
        return min(start for start, _ in spans), max(end for _, end in spans)
    strikes = [it for fault in faults for it in fault["strikes"] if longest[0] <= it["at"] <= longest[1]]
    start = min([*(start for start, _ in others), *(it["at"] for it in strikes)])
    end = max([*(end for _, end in others), *(min(it["at"] + it["for"], longest[1]) for it in strikes)])
    margin = (end - start) / 4
    return min(start, max(longest[0], start - margin)), end + margin


def _time_axes(ax: Axes, title: str, unit: str, span: Span) -> None:
    start, end = span
    style.time_axes(ax, title, unit, end)
    margin = (end - start) / 50
    ax.set_xlim(max(0, start - margin), end + margin)
    ax.ticklabel_format(axis="x", useOffset=False, style="plain")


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
