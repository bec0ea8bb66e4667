"""How long messages took, by percentile."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from numpy.typing import ArrayLike, NDArray

from brokersim._frames import latency_frame
from brokersim._json import JsonObject
from brokersim._plots import style
from brokersim._text import number

MOST_LINES = 6
TICKS = (0, 50, 90, 99, 99.9, 99.99)
MEASURES = {"confirm": "sent to confirmed", "end_to_end": "produced to processed"}


def figure_size(result: JsonObject) -> tuple[float, float]:
    return style.size_with_legend(min(MOST_LINES, len(result["publishers"]) + len(result["consumers"])))


def plot_latency(result: JsonObject, ax: Axes | None) -> Axes:
    ax = style.axes(ax, figure_size(result), "Latency")
    frame = latency_frame(result)
    groups = [group for _, group in frame.groupby(["measure", "client"], sort=False)]
    slowest = sorted(groups, key=lambda group: -group["ms"].max())[:MOST_LINES]
    ax.set(xlabel="Percentile of the messages that got that far (%)", ylabel="Milliseconds")
    ax.grid(color=style.GRID)
    ax.set_xticks(_stretched(TICKS), [f"{tick:g}" for tick in TICKS])
    ax.set_xlim(0, float(_stretched(max([50, *(group["percentile"].max() for group in slowest)]))) * 1.02)
    if not slowest:
        style.announce(ax, "No message was confirmed or processed")
        return ax

    entries: list[style.LegendEntry] = []
    for group, color, marker in zip(slowest, cycle(style.SERIES), cycle("osD^vP")):
        measure, client, count = group.iloc[0][["measure", "client", "count"]]
        dashes = "--" if measure == "confirm" else "-"
        (line,) = ax.plot(_stretched(group["percentile"]), group["ms"], color=color, ls=dashes, marker=marker, ms=3.5)
        entries.append((line, f"{style.literal(client, 48)}: {MEASURES[measure]} ({count:,})"))
    if len(groups) > MOST_LINES:
        style.frame(ax, f"Latency of the slowest {MOST_LINES} of {len(groups)} clients")
    _time_scale(ax, min(group["ms"].min() for group in slowest), slowest[0]["ms"].max())
    style.legend_below(ax, entries)
    return ax


def _stretched(percentiles: ArrayLike) -> NDArray[np.float64]:
    """Each further nine gets as much room as the last, because the tail is what matters."""
    return np.asarray(-np.log10(1 - np.asarray(percentiles) / 100))


def _time_scale(ax: Axes, lowest: float, highest: float) -> None:
    if lowest > 0 and highest > 20 * lowest:
        ax.set(yscale="log", ylabel="Milliseconds (log scale)")
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 3) if highest < 1000 * lowest else (1,)))
        ax.yaxis.set_minor_formatter(NullFormatter())
    else:
        ax.set_ylim(0, 1.1 * highest or 1)
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
