"""The look that all plots share."""

import math
from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import FuncFormatter, MaxNLocator

from brokersim._text import number, printable

# Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, RED, SKY, PURPLE, BLACK = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#000"
GREY = "#808080"
DASHES: Final = ("-", "--", "-.", ":")

RUN_SIZE = (9.0, 3.6)

LegendEntry = tuple[Artist, str]


def literal(name: str, longest: int = 40) -> str:
    """A user's name as a label. Between two dollar signs, matplotlib would read a formula."""
    if len(name) > longest:
        # Related names tend to differ at the end.
        name = name[: longest // 2] + "\N{HORIZONTAL ELLIPSIS}" + name[-(longest // 2 - 1) :]
    return printable(name).replace("$", r"\$")


def new_figure(size: tuple[float, float]) -> Figure:
    # Not at the top: reports bring their own figures, and so need no backend.
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def frame(ax: Axes, title: str) -> None:
    ax.set_title(title, loc="left", fontsize="medium", fontweight="bold")
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)


def time_axes(ax: Axes | None, title: str, unit: str, seconds: float) -> Axes:
    if ax is None:
        ax = new_figure(RUN_SIZE).add_subplot()
    frame(ax, title)
    ax.set(xlabel="Virtual time (s)", ylabel=unit, xlim=(0, seconds or 1))
    ax.grid(axis="y", color="#e5e5e5")
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    return ax


def count_scale(ax: Axes, highest: float, legend_rows: int = 0) -> None:
    """From just under 0, so that a line at 0 shows, to high enough for a legend above the lines."""
    top = (highest or 1) * (1.08 + 0.14 * legend_rows)
    ax.set_ylim(-0.02 * top, top)
    ax.yaxis.set_major_locator(MaxNLocator(6, integer=top >= 1, steps=[1, 2, 5, 10]))


def legend(owner: Axes | Figure, entries: Sequence[LegendEntry], **options: Any) -> Legend:
    """In as many columns as fit."""
    columns = _legend_columns(owner, [label for _, label in entries])
    handles = [handle for handle, _ in entries]
    # The labels go in afterwards, because matplotlib hides one that starts with an underscore.
    box: Legend = owner.legend(handles, ["label"] * len(entries), fontsize="small", ncols=columns, **options)
    for text, (_, label) in zip(box.get_texts(), entries, strict=True):
        text.set_text(label)
    return box


def _legend_columns(owner: Axes | Figure, labels: Sequence[str]) -> int:
    letters_per_inch, letters_per_handle = 15, 9
    room = owner.bbox.width / owner.figure.dpi * letters_per_inch
    widths = [len(label) + letters_per_handle for label in labels]
    fitting = (n for n in range(len(labels), 1, -1) if sum(map(max, np.array_split(widths, n))) <= room)
    return next(fitting, 1)


def finish(ax: Axes, entries: Sequence[LegendEntry], highest: float) -> Axes:
    columns = _legend_columns(ax, [label for _, label in entries])
    count_scale(ax, highest, legend_rows=math.ceil(len(entries) / columns))
    legend(ax, entries, loc="upper left", edgecolor="none", framealpha=0.9).set_in_layout(False)
    return ax


def announce(ax: Axes, text: str) -> None:
    """Says why a plot has nothing to show."""
    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.9}
    ax.text(0.5, 0.45, text, transform=ax.transAxes, ha="center", va="center", bbox=box, in_layout=False)
