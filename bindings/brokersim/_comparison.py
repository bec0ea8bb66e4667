"""Several runs side by side."""

from __future__ import annotations

from typing import TYPE_CHECKING

from brokersim._document import Document

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class Comparison(Document):
    """Runs of several strategies or scenarios. It prints as the summary of `brokersim compare`."""

    def to_frame(self) -> DataFrame:
        """One row for each run: throughput, confirm latency, the counts of messages and the outcome."""
        from brokersim._frames import comparison_frame

        return comparison_frame(self.to_dict())

    def plot(self, figure: Figure | None = None) -> Figure:
        """Throughput, latency and harm for each run, and below them throughput and loss over time."""
        from brokersim._plots.comparison import plot_comparison

        return plot_comparison(self.to_dict(), figure)
