"""A grid of settings times seeds."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from brokersim import _core
from brokersim._document import Reportable
from brokersim._recommendation import Recommendation, recommendation_in

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class Sweep(Reportable):
    """Means and intervals for each cell of a grid. It prints as the summary of `brokersim sweep`."""

    def __repr__(self) -> str:
        return _core.summarize_sweep(self._text).rstrip("\n")

    @property
    def complete(self) -> bool:
        """False if it was interrupted."""
        return bool(self.to_dict()["complete"])

    @property
    def recommendation(self) -> Recommendation | None:
        """Which cell to use and why. None only for a result that an earlier release stored."""
        return recommendation_in(self.to_dict())

    @property
    def best(self) -> dict[str, Any] | None:
        """The values, by path, of the recommended cell. None if no cell qualifies."""
        best = self.to_dict()["best"]
        return None if best is None else dict(best["values"])

    def to_frame(self) -> DataFrame:
        """One row for each cell and metric, with the columns of `--csv`."""
        from brokersim._sweep_frames import summary_frame

        return summary_frame(self.to_dict())

    @property
    def runs(self) -> DataFrame:
        """One row for each run: its cell's values, its seed, its outcome, its status, and every metric."""
        from brokersim._sweep_frames import runs_frame

        return runs_frame(self.to_dict())

    def save_csv(self, path: str | os.PathLike[str]) -> None:
        """Writes what `--csv` does."""
        _core.write_file(path, _core.sweep_csv(self._text), self._inputs)

    def plot(self, metric: str | None = None, *, x: str | None = None, ax: Axes | None = None) -> Axes:
        """A metric along the path `x`, with its intervals, and a line for each combination of the other paths.

        By default these are the metric that decides the best cell, and the first path.
        """
        from brokersim._plots.sweep import plot_lines

        return plot_lines(self.to_dict(), metric, x, ax)

    def plot_heatmap(self, metric: str | None = None, *, x: str | None = None, ax: Axes | None = None) -> Axes:
        """The means of a metric, with a column for each value of `x` and a row for each combination of the rest."""
        from brokersim._plots.sweep import plot_heatmap

        return plot_heatmap(self.to_dict(), metric, x, ax)
