"""The values that a search for a limit tried."""

import textwrap
from itertools import pairwise
from typing import Final

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from brokersim._json import JsonObject
from brokersim._plots import style
from brokersim._text import number

LIMIT_SIZE = (9.0, 4.4)

_UNITS: Final = {"time": " (s)", "size": " (bytes)", "rate": " (per second)", "bandwidth": " (bytes per second)"}
_FIGURES: Final = {
    "utilisation": "Load of the busiest client (% of capacity)",
    "max_depth": "Deepest queue (messages)",
    "lost": "Lost messages",
    "failed": "Failed messages",
}
_MARKS: Final = {"passes": (style.GREEN, "o"), "fails": (style.RED, "X"), "undecided": (style.GREY, "s")}


def plot_limit(limit: JsonObject, ax: Axes | None) -> Axes:
    text = ("on assumed values, " if limit["rests_on"] else "") + limit["text"]
    title = textwrap.wrap(
        style.literal(text if text.startswith(limit["path"]) else text[0].upper() + text[1:], 260), 90
    )
    ax = style.axes(ax, LIMIT_SIZE, "\n".join(title))
    ax.set_xlabel(style.literal(limit["path"], 70) + _UNITS.get(limit["type"], ""))
    ax.set_ylabel(_FIGURES.get(limit["figure"], style.literal(limit["figure"], 45)))
    tried = _near_the_answer(limit)
    if not tried:
        style.announce(ax, "No value was tried.")
        return ax
    _scale_values(ax, [it["value"] for it in tried], is_whole=limit["type"] == "integer")
    for one, other in pairwise(tried):
        if _outcome(one) == _outcome(other):
            ax.axvspan(one["value"], other["value"], color=_MARKS[_outcome(one)][0], alpha=0.08, linewidth=0)
    entries = _draw_figures(ax, tried, is_load=limit["figure"] == "utilisation")
    if limit["value"] is not None:
        entries.append((ax.axvline(limit["value"], color=style.BLACK, linewidth=1.2), f"limit: {limit['label']}"))
    if limit["as_written"] is not None and tried[0]["value"] <= limit["as_written"] <= tried[-1]["value"]:
        entries.append((ax.axvline(limit["as_written"], color=style.BLUE, linestyle=":"), "as written"))
    style.legend_below(ax, entries)
    _say_what_breaks(ax, limit)
    return ax


def _outcome(trial: JsonObject) -> str:
    return {"pass": "passes", "fail": "fails"}.get(trial["status"], "undecided")


def _near_the_answer(limit: JsonObject) -> list[JsonObject]:
    """Values far beyond a limit would squeeze the rest into a corner. Those that pass show the way there."""
    if limit["status"] != "boundary":
        return list(limit["tried"])
    near = (limit["value"] / 4, limit["value"] * 4)
    return [it for it in limit["tried"] if it["status"] == "pass" or near[0] <= it["value"] <= near[1]]


def _scale_values(ax: Axes, values: list[float], *, is_whole: bool) -> None:
    if values[0] > 0 and values[-1] / values[0] > 20:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if values[-1] / values[0] < 2000 else (1,)))
        ax.xaxis.set_minor_formatter(NullFormatter())
    else:
        ax.xaxis.set_major_locator(MaxNLocator(8, integer=is_whole, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))


def _draw_figures(ax: Axes, tried: list[JsonObject], *, is_load: bool) -> list[style.LegendEntry]:
    points = [(it["value"], (it["figure"] or 0) * (100 if is_load else 1), _outcome(it)) for it in tried]
    known = [point for point, it in zip(points, tried, strict=True) if it["figure"] is not None]
    ax.plot([x for x, _, _ in known], [y for _, y, _ in known], color=style.GREY, linewidth=1)
    entries: list[style.LegendEntry] = []
    for outcome, (color, marker) in _MARKS.items():
        if chosen := [(x, y) for x, y, its in points if its == outcome]:
            xs, ys = zip(*chosen, strict=True)
            entries.append((ax.scatter(xs, ys, color=color, marker=marker, linewidth=0, s=45, zorder=3), outcome))
    if is_load:
        entries.append((ax.axhline(100, color=style.GREY, linestyle="--", linewidth=1), "capacity"))
    style.count_scale(ax, max(100 if is_load else 0, *(y for _, y, _ in points)), legend_rows=1)
    ax.grid(axis="y", color=style.GRID)
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    return entries


def _say_what_breaks(ax: Axes, limit: JsonObject) -> None:
    if beyond := limit["beyond"]:
        text = textwrap.fill(style.literal(f"At {beyond['label']}: {beyond['text']}", 200), 115)
        box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.9}
        ax.text(0.01, 0.98, text, transform=ax.transAxes, va="top", fontsize="small", bbox=box, in_layout=False)
