"""The lines of a plot, from a run's timeline."""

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
    bounds = np.append(np.arange(0, len(timeline), _intervals_per_step(timeline)), len(timeline))
    edges, totals = _edges(timeline)[bounds], np.append(0, counts.cumsum())[bounds]
    widths, rates = np.diff(edges), _slopes(edges, totals)
    if len(widths) > 1 and widths[-1] < 0.999 * widths[0]:
        # A short last step holds too few messages to give a rate. It joins the one before it, unless it is only
        # the moment in which the run winds down.
        winds_down = widths[-1] < widths[0] / 2 and rates[-1] <= rates[-2]
        dropped = -1 if winds_down else -2
        edges, totals = np.delete(edges, dropped), np.delete(totals, dropped)
    return edges, _slopes(edges, totals)


def _slopes(edges: NDArray[np.float64], totals: NDArray[np.int64]) -> NDArray[np.float64]:
    slopes = np.zeros(len(edges) - 1)
    np.divide(np.diff(totals), np.diff(edges), out=slopes, where=np.diff(edges) > 0)
    return slopes


def running_total(timeline: pd.DataFrame, *columns: str) -> Line:
    return _edges(timeline), np.append(0.0, timeline[list(columns)].sum(axis="columns").cumsum())


def level(timeline: pd.DataFrame, column: str) -> Line:
    return _edges(timeline), np.append(0.0, timeline[column])


def _edges(timeline: pd.DataFrame) -> NDArray[np.float64]:
    return np.append(0.0, timeline["seconds"].cumsum())


def _intervals_per_step(timeline: pd.DataFrame) -> int:
    sent = timeline["sent"].to_numpy()
    busy = np.flatnonzero(sent)
    per_message = (busy[-1] - busy[0] + 1) / sent.sum() if len(busy) else 0
    smooth = min(MESSAGES_PER_STEP * per_message, len(sent) // FEWEST_STEPS)
    # However few messages there are, the gap between two is not an outage.
    wanted = max(len(sent) / MOST_STEPS, smooth, 2 * per_message)
    # Round steps hold a whole number of messages at the round rates that people choose.
    return next((size for size in (1, 2, 5, 10, 25, 50, 100, 250) if size >= wanted), len(sent))
