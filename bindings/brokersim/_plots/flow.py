"""A Sankey diagram: from publishers to fates, and on to causes and places."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from brokersim._digest import digest_of
from brokersim._frames import fates_frame
from brokersim._json import JsonObject
from brokersim._plots import style

MOTIONS = {"moving": "in progress", "parked": "parked (no consumer)"}
MOST_PUBLISHERS = 8
MOST_DETAILS = 5
# In parts of the height of all messages. One loss in a million must still show.
THINNEST = 0.006
LABEL_HEIGHT = 0.075
GAP = 0.025
BAR_WIDTH = 0.03
# On a line of a label, in each column.
LETTERS = (28, 28, 40)

# A column and a label.
Node = tuple[int, str]


@dataclass(frozen=True)
class Band:
    source: Node
    target: Node
    fate: str
    count: int


def figure_size(result: JsonObject) -> tuple[float, float]:
    return style.RUN_SIZE[0], 1.0 + 2.3 * _Layout(_bands(result)).height


def plot_flow(result: JsonObject, ax: Axes | None) -> Axes:
    ax = style.axes(ax, figure_size(result), f"What became of {result['messages']['produced']:,} messages")
    bands = _bands(result)
    layout = _Layout(bands)
    ax.spines[:].set_visible(False)
    ax.set_yticks([])
    ax.set_xticks(range(3), ["Publisher", "Fate", "Cause or place"])
    ax.tick_params(length=0)
    longest = max((len(name) for column, name in layout.tops if column == 0), default=0)
    left = 0.75 if longest <= 16 else 1.35
    ax.set(
        xlim=(-left, 3.35 + left - 0.75),
        ylim=(layout.height, -GAP),
        xlabel="Messages; the thinnest bands are widened to show",
    )
    if not bands:
        style.announce(ax, "No message was produced")

    across = np.linspace(0, 1, 40)
    bend = across * across * (3 - 2 * across)
    leaving, arriving = dict(layout.tops), dict(layout.tops)
    for band in bands:
        start, end, thickness = leaving[band.source], arriving[band.target], layout.thickness(band)
        leaving[band.source] += thickness
        arriving[band.target] += thickness
        top = start + (end - start) * bend
        ax.fill_between(band.source[0] + across, top, top + thickness, color=style.FATES[band.fate], alpha=0.45, lw=0)
    for node in layout.tops:
        _draw_node(ax, node, layout, bands)
    return ax


def _draw_node(ax: Axes, node: Node, layout: "_Layout", bands: list[Band]) -> None:
    column, name = node
    own = [band for band in bands if node == (band.target if column else band.source)]
    top, height = layout.tops[node], layout.heights[node]
    color = style.FATES[own[0].fate] if column else style.GREY
    ax.add_patch(Rectangle((column - BAR_WIDTH / 2, top), BAR_WIDTH, height, color=color, lw=0))
    lines = style.wrapped(name.removeprefix(f"{own[0].fate}:") if column == 2 else name, LETTERS[column], 2)
    label = "\n".join(style.literal(line, 50) for line in lines)
    ax.annotate(
        f"{label}: {sum(band.count for band in own):,}",
        (column, top + height / 2),
        (7 if column else -7, 0),
        textcoords="offset points",
        ha="left" if column else "right",
        va="center",
        fontsize="small",
        bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1},
    )


def _bands(result: JsonObject) -> list[Band]:
    flows = result["plots"]["flows"]
    named = list(flows)
    if len(flows) > MOST_PUBLISHERS:
        # In a crowd, only the worst have a name. They stand at the bottom, where the bad fates are.
        ranked = digest_of(result)["publishers"][: MOST_PUBLISHERS - 1]
        named = [name for name in reversed(ranked) if flows[name]["processed"] < sum(flows[name].values())]
    others = f"{len(flows) - len(named):,} {'others' if named else 'publishers'}"
    counts: Counter[tuple[Node, Node, str]] = Counter()
    for name in [*(name for name in flows if name not in named), *named]:
        for fate in style.FATES:
            counts[(0, name if name in named else others), (1, fate), fate] += flows[name].get(fate, 0)

    fates = fates_frame(result).sort_values("messages", ascending=False, kind="stable")
    details = fates["cause"].fillna(fates["motion"].replace(MOTIONS) + " " + fates["place"])
    for fate in ("pending", "failed", "lost"):
        rows = list(zip(details[fates["fate"] == fate], fates["messages"][fates["fate"] == fate], strict=True))
        shown = len(rows) if len(rows) <= MOST_DETAILS else MOST_DETAILS - 1
        for rank, (detail, count) in enumerate(rows):
            rest = f"{len(rows) - shown} other {'places' if fate == 'pending' else 'causes'}"
            counts[(1, fate), (2, f"{fate}:{detail if rank < shown else rest}"), fate] += count
    return [Band(*key, count) for key, count in counts.items() if count]


class _Layout:
    """Each node has at least the room of its label."""

    def __init__(self, bands: list[Band]) -> None:
        self._total = sum(band.count for band in bands if band.source[0] == 0)
        fates = [(1, fate) for fate in style.FATES if any(band.fate == fate for band in bands)]
        ends = [node for band in bands for node in (band.source, band.target) if node[0] != 1]
        self.heights = {
            node: max(
                sum(self.thickness(band) for band in bands if band.source == node),
                sum(self.thickness(band) for band in bands if band.target == node),
            )
            for node in fates + ends
        }
        self.tops: dict[Node, float] = {}
        bottoms = [0.0, 0.0, 0.0]
        for node, height in self.heights.items():
            column = node[0]
            margin = max(0, LABEL_HEIGHT * (1 if len(node[1]) <= LETTERS[column] else 1.6) - height) / 2
            if column == 2:
                fate = next(band.source for band in bands if band.target == node)
                bottoms[column] = max(bottoms[column], self.tops[fate] - margin)
            self.tops[node] = bottoms[column] + margin
            bottoms[column] += height + 2 * margin + (GAP if column == 2 else 2 * GAP)
        self.height = max(1.0, *bottoms)

    def thickness(self, band: Band) -> float:
        return max(THINNEST, band.count / self._total)
