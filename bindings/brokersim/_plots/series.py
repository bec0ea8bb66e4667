"""The lines of a plot, from a run's timeline."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from brokersim._frames import depth_frame, starting_depths, timeline_frame
from brokersim._json import JsonObject

Line = tuple[NDArray[np.float64], NDArray[np.float64]]

MOST_STEPS = 125
FEWEST_STEPS = 20
# With fewer messages than this in a step, one more or less looks like a change of rate.
MESSAGES_PER_STEP = 20


def timeline_of(result: JsonObject) -> pd.DataFrame:
    """The close-up if the run has one. Its column `is_wait` marks the long intervals."""
    close_up = result["plots"].get("close_up")
    if not close_up:
        return timeline_frame(result)
    edges = np.append(0.0, close_up["ends"])
    frame = pd.DataFrame(close_up["counts"], index=edges[:-1]).assign(seconds=np.diff(edges))
    return frame.assign(is_wait=np.isin(range(len(frame)), close_up["waits"]))


def depths_of(result: JsonObject) -> pd.DataFrame:
    close_up = result["plots"].get("close_up")
    if not close_up:
        return depth_frame(result)
    depths = {name: [starting_depths(result).get(name, 0), *it] for name, it in close_up["depths"].items()}
    return pd.DataFrame(depths, index=[0.0, *close_up["ends"]])


def rate(timeline: pd.DataFrame, column: str) -> Line:
    """The edges of the steps, and the messages a second in each."""
    is_wait = timeline["is_wait"].to_numpy() if "is_wait" in timeline else np.zeros(len(timeline), dtype=bool)
    size = _intervals_per_step(timeline["sent"].to_numpy()[~is_wait])
    numbers = np.round(_edges(timeline)[:-1] / timeline["seconds"].iloc[0]) if size > 1 else np.zeros(len(timeline))
    bounds = np.append(np.flatnonzero((numbers % size == 0) | is_wait | np.roll(is_wait, 1)), len(timeline))
    edges, totals = _edges(timeline)[bounds], np.append(0, timeline[column].cumsum())[bounds]
    widths, rates = np.diff(edges), _slopes(edges, totals)
    if len(widths) > 1 and widths[-1] < 0.999 * widths[0] and not is_wait[bounds[-3]]:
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


def level(timeline: pd.DataFrame, column: str, at_start: int) -> Line:
    return _edges(timeline), np.append(float(at_start), timeline[column])


def _edges(timeline: pd.DataFrame) -> NDArray[np.float64]:
    return np.append(0.0, timeline["seconds"].cumsum())


def _intervals_per_step(sent: NDArray[np.int64]) -> int:
    busy = np.flatnonzero(sent)
    per_message = (busy[-1] - busy[0] + 1) / sent.sum() if len(busy) else 0
    smooth = min(MESSAGES_PER_STEP * per_message, len(sent) // FEWEST_STEPS)
    # However few messages there are, the gap between two is not an outage.
    wanted = max(len(sent) / MOST_STEPS, smooth, 2 * per_message)
    # Round steps hold a whole number of messages at the round rates that people choose.
    sizes = [size for size in (1, 2, 5, 10, 25, 50, 100, 250) if size >= wanted] or [len(sent)]
    # Many slow publishers send in step, and a step that is shorter than their beat makes a steady load look jagged.
    steady = (size for size in sizes if size <= len(sent) // FEWEST_STEPS and _is_steady(sent, size))
    return next(steady, sizes[0])


def _is_steady(sent: NDArray[np.int64], size: int) -> bool:
    steps = np.add.reduceat(sent, np.arange(0, len(sent), size))
    steps = steps[steps > 0]
    return len(steps) < 2 or bool(np.median(np.abs(np.diff(steps))) <= 0.02 * np.median(steps))
