"""Loss, failure and duplicates by their cause."""

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from brokersim._json import JsonObject
from brokersim._plots import style
from brokersim._plots.run import no_loss
from brokersim._text import number

LOOKS = {
    "lost": (style.FATES["lost"], ""),
    "failed": (style.FATES["failed"], ""),
    "duplicates": (style.BLUE, "///"),
}


def figure_size(result: JsonObject) -> tuple[float, float]:
    return style.RUN_SIZE[0], max(2.0, 1.1 + 0.3 * len(bars_of(result)))


def plot_causes(result: JsonObject, ax: Axes | None) -> Axes:
    ax = style.axes(ax, figure_size(result), "Loss and duplicates by cause")
    bars = bars_of(result)
    for row, (harm, _, count) in enumerate(bars):
        color, hatch = LOOKS[harm]
        drawn = ax.barh(row, count, 0.7, color=color, hatch=hatch, edgecolor="white", linewidth=0)
        ax.bar_label(drawn, [f"{count:,} {'duplicate' if (count, harm) == (1, 'duplicates') else harm}"], padding=4)
    ax.set_yticks(range(len(bars)), [cause for _, cause, _ in bars])
    ax.tick_params(axis="y", length=0)
    ax.set(
        xlabel=f"Messages, of {result['messages']['produced']:,} produced",
        xlim=(0, 1.25 * max([1, *(count for _, _, count in bars)])),
        ylim=(max(len(bars), 2) - 0.5, -0.5),
    )
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    if not bars:
        style.announce(ax, no_loss(result))
    return ax


def bars_of(result: JsonObject) -> list[tuple[str, str, int]]:
    return [
        (harm, cause, count)
        for harm in LOOKS
        for cause, count in sorted(result[f"{harm}_by_cause"].items(), key=lambda item: -item[1])
        if count
    ]
