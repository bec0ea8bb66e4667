"""The life of one message."""

from __future__ import annotations

from typing import TYPE_CHECKING

from brokersim import _core
from brokersim._document import Reportable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class Story(Reportable):
    """What happened to a message, and why. It prints as `brokersim explain` does."""

    def __repr__(self) -> str:
        return _core.tell(self._text).rstrip("\n")

    @property
    def steps(self) -> DataFrame:
        """One row for each sentence: its `seconds`, `event` and `text`."""
        from pandas import DataFrame

        return DataFrame(self.to_dict()["steps"], columns=["seconds", "event", "text"])

    def plot(self, ax: Axes | None = None) -> Axes:
        """A sequence chart, with a lane for the publisher, the exchanges, and each queue and consumer."""
        from brokersim._plots.sequence import plot_sequence

        return plot_sequence(self.to_dict(), ax)
