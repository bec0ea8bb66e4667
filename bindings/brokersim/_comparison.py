"""Several runs side by side."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from brokersim import _core
from brokersim._document import Reportable
from brokersim._recommendation import Recommendation, recommendation_in
from brokersim._sweep import Sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class Comparison(Reportable):
    """Runs of several strategies or scenarios. It prints as the summary of `brokersim compare`."""

    def __repr__(self) -> str:
        return _core.summarize_comparison(self._text).rstrip("\n")

    @property
    def recommendation(self) -> Recommendation | None:
        """Which strategy or scenario to use and why. None only for a result that an earlier release stored."""
        return recommendation_in(self.to_dict())

    @property
    def over_seeds(self) -> Sweep | None:
        """With `seeds` above 1, the means and intervals of each run. `to_frame` and `plot` show the first seed."""
        sweep = self.to_dict().get("over_seeds")
        return None if sweep is None else Sweep(json.dumps(sweep), self._inputs)

    def to_frame(self) -> DataFrame:
        """One row for each run: throughput, latencies, the counts of messages, the outcome and the status."""
        from brokersim._frames import comparison_frame

        return comparison_frame(self.to_dict())

    def plot(self, figure: Figure | None = None) -> Figure:
        """Throughput, latency and harm for each run, and below them throughput and loss over time."""
        from brokersim._plots.comparison import plot_comparison

        return plot_comparison(self.to_dict(), figure)

    def plot_trade_off(self, figure: Figure | None = None) -> Figure:
        """Throughput against latency and each harm that occurred, with intervals if there are several seeds."""
        from brokersim._plots.comparison import plot_trade_off

        return plot_trade_off(self.to_dict(), figure)
