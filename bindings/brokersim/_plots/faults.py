"""Faults and planned changes on a time axis."""

from collections import defaultdict
from itertools import cycle

from matplotlib.axes import Axes

from brokersim._json import JsonObject
from brokersim._plots.style import (
    BLACK,
    DASHES,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    RUN_SIZE,
    LegendEntry,
    announce,
    axes,
    literal,
)
from brokersim._plots.time_axis import run_axes

# More full-height lines than this would hide the data, so they become ticks along the top.
MOST_LINES = 25
MOST_LABELS = 12


def mark_faults(ax: Axes, faults: list[JsonObject]) -> list[LegendEntry]:
    """A line for each strike and a band for its downtime. Returns one legend entry for each kind, or one for all."""
    by_kind = _by_kind(faults)
    if len(by_kind) > len(DASHES):
        by_kind = {f"{len(by_kind)} kinds of fault": [fault for group in by_kind.values() for fault in group]}
    entries: list[LegendEntry] = []
    tick_rows = 0
    transform = ax.get_xaxis_transform()
    for (kind, group), dashes in zip(by_kind.items(), cycle(DASHES)):
        strikes = _strikes(group)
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


def mark_alarms(ax: Axes, alarms: JsonObject) -> list[LegendEntry]:
    """A band for each alarm that the backlog raised. One that a fault raised is marked as that fault."""
    entries: list[LegendEntry] = []
    for cause, color in (("memory", RED), ("disk", ORANGE)):
        spans = [(period["at"], period["for"]) for period in alarms.get("periods", []) if period["cause"] == cause]
        if spans:
            bands = ax.broken_barh(spans, (0, 1), transform=ax.get_xaxis_transform(), color=color, alpha=0.2, zorder=0)
            entries.append((bands, f"{cause} alarm"))
    return entries


def mark_events(ax: Axes, result: JsonObject, *, lists_steps: bool = False) -> list[LegendEntry]:
    return mark_faults(ax, result["faults"]) + _mark_changes(ax, result, lists_steps)


def listed_steps(result: JsonObject) -> list[tuple[int, float, str]]:
    """The number, start and text of each step that began, if a legend has room for them."""
    steps = [
        (number, it["began_seconds"], literal(it["text"], 60) + (" (refused)" if it["status"] == "refused" else ""))
        for number, it in enumerate(result.get("changes", []), 1)
        if it["began_seconds"] is not None
    ]
    return steps if len(steps) <= MOST_LABELS else []


def _mark_changes(ax: Axes, result: JsonObject, lists_steps: bool) -> list[LegendEntry]:
    spans = [
        (began, max(0.0, (result["virtual_seconds"] if ended is None else ended) - began))
        for began, ended in ((it["began_seconds"], it["ended_seconds"]) for it in result.get("changes", []))
        if began is not None
    ]
    if not spans:
        return []
    transform = ax.get_xaxis_transform()
    top = 1.0 if len(spans) <= MOST_LINES else 0.03
    lasting = [span for span in spans if span[1] > 0]
    ax.broken_barh(lasting, (0, top), transform=transform, color=PURPLE, alpha=0.1, linewidth=0, zorder=0)
    lines = ax.vlines([it[0] for it in spans], 0, top, PURPLE, transform=transform, linewidth=0.8, ls=":", zorder=1)
    if lists_steps and (steps := listed_steps(result)):
        _number_steps(ax, steps)
        return [(lines, f"{number}: {text}") for number, _, text in steps]
    return [(lines, "planned change" if len(spans) == 1 else f"{len(spans):,} planned changes")]


def _number_steps(ax: Axes, steps: list[tuple[int, float, str]]) -> None:
    """Each number stands on its own line. Those of steps that are close in time are stacked."""
    across = ax.get_xaxis_transform() - ax.transAxes
    row, free_from = 0, 0.0
    for number, began, _ in sorted(steps, key=lambda step: step[1]):
        place = across.transform((began, 0))[0]
        row = row + 1 if place < free_from else 0
        free_from = place + 0.025
        style = {"fontsize": "x-small", "color": PURPLE, "ha": "center", "bbox": {"fc": "white", "lw": 0, "pad": 1}}
        ax.text(began, 0.07 + 0.06 * row, str(number), style, transform=ax.get_xaxis_transform())


def figure_size(result: JsonObject) -> tuple[float, float]:
    return RUN_SIZE[0], 1.1 + 0.24 * max(2, len(_by_kind(result["faults"])))


def plot_faults(result: JsonObject, ax: Axes | None) -> Axes:
    ax = run_axes(axes(ax, figure_size(result), ""), "Faults", "", result)
    by_kind = _by_kind(result["faults"])
    for row, group in enumerate(by_kind.values()):
        strikes = _strikes(group)
        ax.broken_barh(strikes, (row - 0.3, 0.6), color=ORANGE, alpha=0.55, linewidth=0)
        ax.vlines([at for at, _ in strikes], row - 0.38, row + 0.38, BLACK, linewidth=1, clip_on=False)
    ax.set_yticks(range(len(by_kind)), [_label(kind, group) for kind, group in by_kind.items()], fontsize="small")
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(max(1, len(by_kind)) - 0.4, -0.6)
    if not by_kind:
        announce(ax, "No fault struck")
    return ax


def _by_kind(faults: list[JsonObject]) -> dict[str, list[JsonObject]]:
    by_kind = defaultdict(list)
    for fault in faults:
        if fault["strikes"]:
            by_kind[fault["kind"]].append(fault)
    return by_kind


def _strikes(faults: list[JsonObject]) -> list[tuple[float, float]]:
    return sorted({(strike["at"], strike["for"]) for fault in faults for strike in fault["strikes"]})


def _label(kind: str, faults: list[JsonObject]) -> str:
    targets = {fault["target"] for fault in faults}
    target = targets.pop() if len(targets) == 1 else ""
    label = f"{kind} of {literal(target, 20)}" if target else kind
    listed = sum(len(fault["strikes"]) for fault in faults)
    fired = sum(fault["fired"] for fault in faults)
    if listed < fired:
        return f"{label} (first {listed:,} of {fired:,})"
    return label if fired == 1 else f"{label} ({fired:,} times)"
