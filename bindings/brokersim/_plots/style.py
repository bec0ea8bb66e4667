"""The look that all plots share."""

import math
import re
from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation

from brokersim._text import number, printable

# Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, RED, SKY, PURPLE, BLACK = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#000"
GREY, GRID = "#808080", "#e5e5e5"
SERIES: Final = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY)
FATES: Final = {"processed": GREEN, "acked": BLUE, "pending": SKY, "unmodelled": PURPLE, "failed": BLACK, "lost": RED}
DASHES: Final = ("-", "--", "-.", ":")

RUN_SIZE = (9.0, 3.6)

LegendEntry = tuple[Artist, str]


def shortened(name: str, longest: int) -> str:
    """Related names tend to differ at the end, so it is the middle that goes."""
    if len(name) <= longest:
        return name
    return name[: longest // 2] + "\N{HORIZONTAL ELLIPSIS}" + name[-(longest // 2 - 1) :]


def wrapped(name: str, width: int, most_lines: int = 3) -> list[str]:
    """A name on several lines, broken after a separator where it has one."""
    lines = [""]
    for piece in re.findall(rf"[^-_./ ]{{0,{width - 1}}}.", name, re.DOTALL):
        lines += [""] if len(lines[-1] + piece) > width else []
        lines[-1] += piece
    return lines if len(lines) <= most_lines else [*lines[: most_lines - 1], "\N{HORIZONTAL ELLIPSIS}" + lines[-1]]


def literal(name: str, longest: int = 40) -> str:
    """A user's name as a label. Between two dollar signs, matplotlib would read a formula."""
    return printable(shortened(name, longest)).replace("$", r"\$")


def size_with_legend(names: int) -> tuple[float, float]:
    """For a plot whose legend may need a row for each name."""
    return RUN_SIZE[0], RUN_SIZE[1] + 0.18 * max(0, names - 2)


def new_figure(size: tuple[float, float]) -> Figure:
    # Not at the top: reports bring their own figures, and so need no backend.
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def frame(ax: Axes, title: str) -> None:
    ax.set_title(title, loc="left", fontsize="medium", fontweight="bold")
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)


def axes(ax: Axes | None, size: tuple[float, float], title: str) -> Axes:
    """The given Axes, or those of a new figure."""
    if ax is None:
        ax = new_figure(size).add_subplot()
    frame(ax, title)
    return ax


def time_axes(ax: Axes | None, title: str, unit: str, seconds: float) -> Axes:
    ax = axes(ax, RUN_SIZE, title)
    ax.set(xlabel="Virtual time (s)", ylabel=unit, xlim=(0, seconds or 1))
    ax.grid(axis="y", color=GRID)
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


def legend_below(ax: Axes, entries: Sequence[LegendEntry]) -> None:
    under_the_label = ax.transAxes + ScaledTranslation(0, -0.45, ax.figure.dpi_scale_trans)
    legend(ax, entries, loc="upper left", bbox_to_anchor=(0, 0), bbox_transform=under_the_label, frameon=False)


def finish(ax: Axes, entries: Sequence[LegendEntry], highest: float) -> Axes:
    rows = math.ceil(len(entries) / _legend_columns(ax, [label for _, label in entries]))
    if rows > 2:
        count_scale(ax, highest)
        legend_below(ax, entries)
        return ax
    count_scale(ax, highest, legend_rows=rows)
    legend(ax, entries, loc="upper left", edgecolor="none", framealpha=0.9).set_in_layout(False)
    return ax


def announce(ax: Axes, text: str, *, in_corner: bool = False) -> None:
    """Says why a plot has nothing to show."""
    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.9}
    x, y, across, down = (0.98, 0.08, "right", "bottom") if in_corner else (0.5, 0.45, "center", "center")
    ax.text(x, y, text, transform=ax.transAxes, ha=across, va=down, bbox=box, in_layout=False)
