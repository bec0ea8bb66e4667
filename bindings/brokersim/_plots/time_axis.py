"""The time axis of a run, which cuts short the long waits that would press its action flat."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from brokersim._json import JsonObject
from brokersim._plots import style
from brokersim._text import duration

# In parts of the axis.
WAIT_WIDTH = 0.045
TRICKLES_WIDTH = 0.3
NARROWEST_ACTION = 0.06
DIGIT_WIDTH = 0.013


def run_axes(ax: Axes | None, title: str, unit: str, result: JsonObject) -> Axes:
    ax = style.time_axes(ax, title, unit, result["virtual_seconds"])
    if close_up := result["plots"].get("close_up"):
        edges = [0.0, *close_up["ends"]]
        waits = np.split(close_up["waits"], np.flatnonzero(np.diff(close_up["waits"]) > 1) + 1)
        times = [0.0, *(edges[index] for wait in waits for index in (wait[0], wait[-1] + 1)), edges[-1]]
        trickles = sum(len(wait) > 1 for wait in waits)
        _cut_short(ax, times, [TRICKLES_WIDTH / trickles if len(wait) > 1 else WAIT_WIDTH for wait in waits])
    return ax


def _cut_short(ax: Axes, times: list[float], wait_widths: list[float]) -> None:
    """Action and waits take turns between the times. The data stays in seconds: only the scale bends."""
    lengths = np.diff(times)
    widths = np.zeros(len(lengths))
    widths[1::2] = wait_widths
    room = 1 - widths[1::2].sum() - NARROWEST_ACTION * len(widths[::2])
    widths[::2] = NARROWEST_ACTION + room * lengths[::2] / lengths[::2].sum()
    places = np.append(0, widths.cumsum())
    ax.set_xscale(
        "function", functions=(lambda it: np.interp(it, times, places), lambda it: np.interp(it, places, times))
    )
    ax.set(
        xlim=(0, times[-1]),
        xlabel="Virtual time (s); hatched stretches, in which little or nothing happens, are cut short",
    )

    ticks: dict[float, str] = {}
    free_from = -1.0
    for (start, end), width in zip(list(pairwise(times))[::2], widths[::2], strict=True):
        for tick in MaxNLocator(max(1, round(14 * width)), steps=[1, 2, 5, 10], min_n_ticks=1).tick_values(start, end):
            label = f"{tick:,.3f}".rstrip("0").rstrip(".")
            place, half_width = np.interp(tick, times, places), DIGIT_WIDTH * (len(label) + 1) / 2
            if start <= tick <= end and place - half_width >= free_from:
                ticks[tick], free_from = label, place + half_width
    ax.set_xticks(list(ticks), list(ticks.values()))

    for index in range(1, len(lengths), 2):
        ax.axvspan(times[index], times[index + 1], facecolor="none", edgecolor="#d0d0d0", hatch="///", lw=0, zorder=0)
        middle = places[index] + widths[index] / 2
        length = ax.text(middle, 0.5, duration(lengths[index]), transform=ax.transAxes, rotation=90, zorder=1)
        length.set(ha="center", va="center", size="small", bbox={"facecolor": "white", "edgecolor": "none", "pad": 1})
