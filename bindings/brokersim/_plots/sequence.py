"""A message's story as a sequence chart."""

import numpy as np
from matplotlib.axes import Axes

from brokersim._json import JsonObject
from brokersim._plots import style

HARMFUL = {"dropped", "handler_failed", "failed_after_effect", "nacked", "returned", "timed_out", "gave_up", "held"}
KINDS = ("publisher", "exchange", "queue", "consumer")
BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 1}


def figure_size(story: JsonObject) -> tuple[float, float]:
    return max(style.RUN_SIZE[0], 1.5 + 1.3 * len(story["lanes"])), 1.3 + 0.27 * len(_drawn_steps(story))


def headline(story: JsonObject) -> str:
    detail = story["cause"] or story["motion"]
    return f"{story['message']}: {story['fate']}" + (f" ({detail})" if detail else "")


def plot_sequence(story: JsonObject, ax: Axes | None) -> Axes:
    ax = style.axes(ax, figure_size(story), style.literal(headline(story), 90))
    lanes, steps = story["lanes"], _drawn_steps(story)
    order = np.argsort([KINDS.index(lane["kind"]) for lane in lanes], kind="stable")
    columns = np.argsort(order)
    ax.spines[:].set_visible(False)
    # The room on the right is for the labels of the last lane.
    ax.set(xlim=(-0.25, len(lanes) - 0.1), ylim=(len(steps) - 0.4, -0.9), ylabel="Virtual time (s), not to scale")
    ax.set_xticks(columns, [_lane_label(lane, 22 if len(lanes) < 6 else 14) for lane in lanes], fontsize="small")
    ax.set_yticks(range(len(steps)), [f"{step['seconds']:.6f}" for step in steps], fontsize="small")
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.grid(axis="x", color="#c8c8c8")
    for row, step in enumerate(steps):
        if step["from"] is None:
            _band(ax, row, step)
        else:
            _arrow(ax, row, step, int(columns[step["from"]]), int(columns[step["to"]]))
    return ax


def _drawn_steps(story: JsonObject) -> list[JsonObject]:
    """A fault's label says how long it lasts."""
    return [step for step in story["steps"] if step["event"] != "fault_over"]


def _lane_label(lane: JsonObject, longest: int) -> str:
    return f"{lane['kind']}\n{style.literal(lane['name'], longest)}" if lane["name"] else "broker's\nexchanges"


def _band(ax: Axes, row: int, step: JsonObject) -> None:
    color = {"fault": style.ORANGE, "bystander": style.PURPLE, "change": style.SKY}.get(step["event"], style.GREY)
    ax.axhspan(row - 0.4, row + 0.4, color=color, alpha=0.25, linewidth=0)
    text = ("fault: " if step["event"] == "fault" else "") + style.literal(step["label"], 100)
    ax.text(0.5, row, text, transform=ax.get_yaxis_transform(), ha="center", va="center", fontsize="small")


def _arrow(ax: Axes, row: int, step: JsonObject, start: int, end: int) -> None:
    is_harm, is_success = step["event"] in HARMFUL, step["event"].startswith("processed")
    color = style.RED if is_harm else style.GREEN if is_success else style.BLUE
    if start == end:
        ax.plot(start, row, marker="X" if is_harm else "s" if is_success else "o", color=color, markersize=7)
    else:
        arrow = {"arrowstyle": "-|>", "color": color, "shrinkA": 0, "shrinkB": 0, "lw": 1.4}
        ax.annotate("", (end, row), (start, row), arrowprops=arrow)
    ax.annotate(
        step["label"],
        (max(start, end), row),
        (8, 0),
        textcoords="offset points",
        va="center",
        fontsize="small",
        bbox=BACKING,
    )
