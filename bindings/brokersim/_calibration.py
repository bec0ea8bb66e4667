"""A timing profile fitted to, or checked against, measurements of a real broker."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from brokersim import _core
from brokersim._document import Document
from brokersim._progress import Progress, reporting

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class Calibration(Document):
    """What `calibrate` found. It prints as the summary of `brokersim calibrate`."""

    def __repr__(self) -> str:
        return _core.summarize_calibration(self._text).rstrip("\n")

    def to_frame(self) -> DataFrame:
        """One row for each measurement, with columns such as `throughput.measured` and `throughput.predicted`."""
        import pandas as pd

        rows = [{key: value for key, value in row.items() if value is not None} for row in self.to_dict()["rows"]]
        return pd.json_normalize(rows).set_index("line")

    def plot(self, ax: Axes | None = None) -> Axes:
        """Predicted against measured throughput, each point labelled with its line in the file."""
        from brokersim._plots.calibration import plot_calibration

        return plot_calibration(self.to_dict(), ax)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the profile, for `broker.profile`."""
        if "profile" not in self.to_dict():
            raise _core.InputError("check=True fits nothing, so there is no profile to save")
        _core.write_file(path, _core.profile_of(self._text), self._inputs)


def calibrate(
    measurements: str | os.PathLike[str],
    *,
    profile: str | os.PathLike[str] | None = None,
    check: bool = False,
    progress: Progress = None,
) -> Calibration:
    """Fits a timing profile to a CSV file such as `brokersim measure` writes.

    The fit starts from `profile`, or from the built-in one. With `check`, that profile is only compared with the file.
    """
    with reporting(progress, "calibrating") as callback:
        text = _core.calibrate(measurements, profile, check, callback)
    return Calibration(text, [Path(path).absolute() for path in (measurements, profile) if path is not None])
