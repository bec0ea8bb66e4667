"""Faults on a time axis."""

from collections import defaultdict
from itertools import cycle

from matplotlib.axes import Axes

from brokersim._json import JsonObject
from brokersim._plots.style import DASHES, GREY, LegendEntry, literal

# More full-height lines than this would hide the data, so they become ticks along the top.
MOST_LINES = 25


def mark_faults(ax: Axes, faults: list[JsonObject]) -> list[LegendEntry]:
    """A line for each strike and a band for its downtime. Returns one legend entry for each kind."""
    by_kind = defaultdict(list)
    for fault in faults:
        if fault["strikes"]:
            by_kind[fault["kind"]].append(fault)
    entries: list[LegendEntry] = []
    tick_rows = 0
    transform = ax.get_xaxis_transform()
    for (kind, group), dashes in zip(by_kind.items(), cycle(DASHES)):
        strikes = sorted({(strike["at"], strike["for"]) for fault in group for strike in fault["strikes"]})
        bottom, height = 0.0, 1.0
        if len(strikes) > MOST_LINES:
            tick_rows += 1
            bottom, height = 1 - 0.025 * tick_rows, 0.02
        downtimes = [strike for strike in strikes if strike[1] > 0]
        ax.broken_barh(downtimes, (bottom, height), transform=transform, color=GREY, alpha=0.16, linewidth=0, zorder=0)
        times = [at for at, _ in strikes]
        lines = ax.vlines(times, bottom, bottom + height, GREY, transform=transform, linewidth=0.8, ls=dashes, zorder=1)
        entries.append((lines, _label(kind, group)))
    return entries


def _label(kind: str, faults: list[JsonObject]) -> str:
    targets = {fault["target"] for fault in faults}
    target = targets.pop() if len(targets) == 1 else ""
    label = f"{kind} of {literal(target, 20)}" if target else kind
    listed = sum(len(fault["strikes"]) for fault in faults)
    fired = sum(fault["fired"] for fault in faults)
    if listed < fired:
        return f"{label} (first {listed:,} of {fired:,})"
    return label if fired == 1 else f"{label} ({fired:,} times)"
