"""The lines of a plot, from a run's timeline."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Line = tuple[NDArray[np.float64], NDArray[np.float64]]

MOST_STEPS = 125
FEWEST_STEPS = 20
# With fewer messages than this in a step, one more or less looks like a change of rate.
MESSAGES_PER_STEP = 20


def rate(timeline: pd.DataFrame, column: str) -> Line:
    """The edges of the steps, and the messages a second in each."""
    counts = timeline[column].to_numpy()
    starts = np.arange(0, len(timeline), _intervals_per_step(timeline))
    seconds = np.add.reduceat(timeline["seconds"].to_numpy(), starts)
    # A short last step joins the one before it: alone, it holds too few messages to give a rate.
    if len(starts) > 1 and seconds[-1] < 0.999 * seconds[0]:
        starts = starts[:-1]
    edges = _edges(timeline)[[*starts, -1]]
    widths = np.diff(edges)
    return edges, np.divide(np.add.reduceat(counts, starts), widths, out=np.zeros(len(widths)), where=widths > 0)


def running_total(timeline: pd.DataFrame, *columns: str) -> Line:
    return _edges(timeline), np.append(0.0, timeline[list(columns)].sum(axis="columns").cumsum())


def level(timeline: pd.DataFrame, column: str) -> Line:
    return _edges(timeline), np.append(0.0, timeline[column])


def _edges(timeline: pd.DataFrame) -> NDArray[np.float64]:
    return np.append(0.0, timeline["seconds"].cumsum())


def _intervals_per_step(timeline: pd.DataFrame) -> int:
    sent = timeline["sent"].to_numpy()
    busy = np.flatnonzero(sent)
    sparse = math.ceil(MESSAGES_PER_STEP * (busy[-1] - busy[0] + 1) / sent.sum()) if len(busy) else 1
    wanted = max(math.ceil(len(sent) / MOST_STEPS), min(sparse, len(sent) // FEWEST_STEPS))
    # Round steps hold a whole number of messages at the round rates that people choose.
    return next(size for size in (1, 2, 5, 10, 25, 50) if size >= wanted)
