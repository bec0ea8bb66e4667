"""The result of one run. pandas and matplotlib are imported on first use, because they take a second to load."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from brokersim._document import Document

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from brokersim._frames import TraceColumns


class Result(Document):
    """What became of every message. It prints as the summary of `brokersim run`."""

    def __init__(self, text: str, inputs: Sequence[Path], trace: Callable[[], TraceColumns]) -> None:
        super().__init__(text, inputs)
        self._trace: Callable[[], TraceColumns] | DataFrame = trace

    @property
    def timeline(self) -> DataFrame:
        """Counts for each interval, indexed by its start. `seconds` is its length, `queued` the depth at its end."""
        from brokersim._frames import timeline_frame

        return timeline_frame(self.to_dict())

    @property
    def trace(self) -> DataFrame:
        """Every event of every message. If the run recorded none, the first use repeats the run with a trace."""
        from brokersim._frames import trace_frame

        if callable(self._trace):
            self._trace = trace_frame(self._trace())
        return self._trace

    def plot_throughput(self, ax: Axes | None = None) -> Axes:
        """Messages sent, confirmed and processed each second, with the faults marked."""
        from brokersim._plots import run

        return run.plot_throughput(self.to_dict(), ax)

    def plot_loss(self, ax: Axes | None = None) -> Axes:
        """The running totals of lost, failed and duplicated messages, with the faults marked."""
        from brokersim._plots import run

        return run.plot_loss(self.to_dict(), ax)

    def plot_backlog(self, ax: Axes | None = None) -> Axes:
        """The messages that all queues hold, with the faults marked."""
        from brokersim._plots import run

        return run.plot_backlog(self.to_dict(), ax)
