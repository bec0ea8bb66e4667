"""The most or the least of one key that still passes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from brokersim import _core
from brokersim._document import Reportable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class Limit(Reportable):
    """It prints as the summary of `brokersim limit`."""

    def __repr__(self) -> str:
        return _core.summarize_limit(self._text).rstrip("\n")

    @property
    def value(self) -> float | None:
        """The limit, in seconds for a time and in bytes for a size. None if there is none, and `status` says why."""
        value: float | None = self.to_dict()["value"]
        return value

    @property
    def status(self) -> str:
        """`boundary` or `least_possible` with a value; otherwise what was found instead, such as `nothing_passes`."""
        return str(self.to_dict()["status"])

    @property
    def breaks_first(self) -> str | None:
        """What goes wrong just beyond the limit."""
        beyond = self.to_dict()["beyond"]
        return None if beyond is None else str(beyond["text"])

    @property
    def complete(self) -> bool:
        """False if it was interrupted."""
        return bool(self.to_dict()["complete"])

    def to_frame(self) -> DataFrame:
        """One row for each value that was tried."""
        from pandas import DataFrame

        columns = ["value", "label", "status", "problem", "figure", "utilisation", "busiest", "seeds"]
        return DataFrame([it | {"seeds": len(it["runs"])} for it in self.to_dict()["tried"]], columns=columns)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Each value that was tried, against the figure that shows how close it comes to breaking."""
        from brokersim._plots.limit import plot_limit

        return plot_limit(self.to_dict(), ax)
