"""Predicted against measured throughput."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from brokersim._json import JsonObject
from brokersim._plots import style
from brokersim._text import number

BAND = 0.15
MOST_LABELS = 20


def plot_calibration(report: JsonObject, ax: Axes | None) -> Axes:
    if ax is None:
        ax = style.new_figure((5.6, 5.4)).add_subplot()
    rows = report["rows"]
    measured, predicted = (np.array([row["throughput"][key] for row in rows]) for key in ("measured", "predicted"))
    ends = np.array([min(*measured, *predicted) / 1.4, max(*measured, *predicted) * 1.4])

    band = ax.fill_between(ends, ends * (1 - BAND), ends * (1 + BAND), color=style.SKY, alpha=0.25, linewidth=0)
    (exact,) = ax.plot(ends, ends, color=style.GREY, linewidth=1)
    ax.scatter(measured, predicted, color=style.BLUE, s=22, zorder=3)
    for row in sorted(rows, key=lambda row: -abs(row["throughput"]["error"]))[:MOST_LABELS]:
        point = (row["throughput"]["measured"], row["throughput"]["predicted"])
        ax.annotate(str(row["line"]), point, xytext=(0, 4), ha="center", textcoords="offset points", fontsize="x-small")

    kind = "cross-validated error" if report["cross_validated"] else "error"
    style.frame(ax, f"Throughput: median {kind} {report['error']['throughput']['median']:.0%}")
    ax.set(xscale="log", yscale="log", xlim=ends, ylim=ends, aspect="equal")
    ax.set(xlabel="Measured (messages/s)", ylabel="Predicted (messages/s)")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if ends[1] < 100 * ends[0] else (1,)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
        axis.set_minor_formatter(NullFormatter())
    style.legend(ax, [(exact, "exact"), (band, f"within {BAND:.0%}")], loc="upper left", edgecolor="none")
    return ax
