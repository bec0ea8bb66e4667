"""The result of one run. pandas and matplotlib are imported on first use, because they take a second to load."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from brokersim import _core
from brokersim._document import Reportable
from brokersim._json import JsonObject
from brokersim._progress import Progress, reporting
from brokersim._story import Story

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from brokersim._frames import TraceColumns


class Result(Reportable):
    """What became of every message. It prints as the summary of `brokersim run`."""

    def __init__(
        self, text: str, inputs: Sequence[Path], source: _core.Source, trace: TraceColumns | None = None
    ) -> None:
        """`source` is the scenario with its seed, for whatever needs the run repeated."""
        super().__init__(text, inputs)
        self._source = source
        self._trace: TraceColumns | DataFrame | None = trace

    def __repr__(self) -> str:
        return _core.summarize(self._text).rstrip("\n")

    def explain(self, message: str, *, progress: Progress = None) -> Story:
        """The life of a message such as `shop/1042`, by running again until its fate is settled."""
        return self._stories([message], progress)[0]

    @property
    def fates(self) -> DataFrame:
        """Messages by fate, and by cause or place. The column `messages` adds up to those produced."""
        from brokersim._frames import fates_frame

        return fates_frame(self.to_dict())

    @property
    def publishers(self) -> DataFrame:
        """The figures of each publisher."""
        from brokersim._frames import figures_frame

        return figures_frame(self.to_dict(), "publisher")

    @property
    def consumers(self) -> DataFrame:
        """The figures of each consumer."""
        from brokersim._frames import figures_frame

        return figures_frame(self.to_dict(), "consumer")

    @property
    def queues(self) -> DataFrame:
        """The figures of each queue."""
        from brokersim._frames import figures_frame

        return figures_frame(self.to_dict(), "queue")

    @property
    def latencies(self) -> DataFrame:
        """Each client's latency by percentile, as far into the tail as its messages can tell."""
        from brokersim._frames import latency_frame

        return latency_frame(self.to_dict())

    @property
    def depths(self) -> DataFrame:
        """Samples of what the six deepest queues held, ready or unacked, indexed by time."""
        from brokersim._frames import depth_frame

        return depth_frame(self.to_dict())

    @property
    def timeline(self) -> DataFrame:
        """Counts for each interval, indexed by its start. `seconds` is its length, `queued` the depth at its end."""
        from brokersim._frames import timeline_frame

        return timeline_frame(self.to_dict())

    @property
    def trace(self) -> DataFrame:
        """Every event of every message. If the run recorded none, the first use repeats the run with a trace."""
        from brokersim._frames import trace_frame

        if self._trace is None:
            with reporting(None, "trace") as callback:
                self._trace = _core.run_traced(self._source, callback)[1]
        if isinstance(self._trace, dict):
            self._trace = trace_frame(self._trace)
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
        """Queue depth, in all and for the deepest queues, with the faults marked."""
        from brokersim._plots import run

        return run.plot_backlog(self.to_dict(), ax)

    def plot_causes(self, ax: Axes | None = None) -> Axes:
        """Lost, failed and duplicated messages by cause."""
        from brokersim._plots.causes import plot_causes

        return plot_causes(self.to_dict(), ax)

    def plot_latency(self, ax: Axes | None = None) -> Axes:
        """Each client's latency by percentile."""
        from brokersim._plots.latency import plot_latency

        return plot_latency(self.to_dict(), ax)

    def plot_flow(self, ax: Axes | None = None) -> Axes:
        """The flow of messages from their publishers to their fates, and on to causes and places."""
        from brokersim._plots.flow import plot_flow

        return plot_flow(self.to_dict(), ax)

    def plot_topology(self, ax: Axes | None = None) -> Axes:
        """The ways that messages can take through exchanges and queues, and where they were lost or left."""
        from brokersim._plots.topology import plot_topology

        return plot_topology(self.to_dict(), ax)

    def plot_faults(self, ax: Axes | None = None) -> Axes:
        """When each kind of fault struck, and for how long."""
        from brokersim._plots.faults import plot_faults

        return plot_faults(self.to_dict(), ax)

    def _stories(self, messages: Sequence[str], progress: Progress) -> list[Story]:
        with reporting(progress, "explain") as callback:
            return [Story(text, self._inputs) for text in _core.explain(self._source, messages, callback)]

    def _report_data(self) -> JsonObject:
        stories = self._stories(_core.examples_in(self._text), None)
        return self.to_dict() | {"stories": [story.to_dict() for story in stories]}
