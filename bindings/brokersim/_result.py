"""The result of one run. pandas and matplotlib are imported on first use, because they take a second to load."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from brokersim import _core
from brokersim._document import Document
from brokersim._json import JsonObject
from brokersim._progress import Progress, reporting
from brokersim._story import Story

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from brokersim._frames import TraceColumns


class Result(Document):
    """What became of every message. It prints as the summary of `brokersim run`."""

    def __init__(
        self, text: str, inputs: Sequence[Path], source: _core.Source, trace: TraceColumns | None = None
    ) -> None:
        """`source` is the scenario with its seed, for whatever needs the run repeated."""
        super().__init__(text, inputs)
        self._source = source
        self._trace: TraceColumns | DataFrame | None = trace

    def explain(self, message: str, *, progress: Progress = None) -> Story:
        """The life of a message such as `shop/1042`, by running again until its fate is settled."""
        return self._stories([message], progress)[0]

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
        """The messages that all queues hold, with the faults marked."""
        from brokersim._plots import run

        return run.plot_backlog(self.to_dict(), ax)

    def _stories(self, messages: Sequence[str], progress: Progress) -> list[Story]:
        with reporting(progress, "explain") as callback:
            return [Story(text, self._inputs) for text in _core.explain(self._source, messages, callback)]

    def _report_data(self) -> JsonObject:
        stories = self._stories(_core.examples_in(self._text), None)
        return self.to_dict() | {"stories": [story.to_dict() for story in stories]}
