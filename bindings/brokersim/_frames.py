"""Results as data frames."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from brokersim._json import JsonObject

TraceColumns = dict[str, tuple[NDArray[Any], list[str] | None]]


def timeline_frame(result: JsonObject) -> pd.DataFrame:
    series = dict(result["timeline"])
    interval = series.pop("interval_seconds")
    length = result["virtual_seconds"]
    rows = max(1, math.ceil(round(length / interval, 9)))
    counts = pd.DataFrame(series, dtype="int64")
    # What happens at the very last instant would have an interval of no length to itself.
    by_row = counts.groupby(np.minimum(counts.index, rows - 1))
    frame = by_row.sum().reindex(range(rows), fill_value=0)
    frame["queued"] = by_row["queued"].last().reindex(range(rows), method="ffill")
    starts = np.round(np.arange(rows) * interval, 9)
    frame.insert(0, "seconds", np.round(np.diff(starts, append=length), 9))
    frame.index = pd.Index(starts, name="time")
    return frame


def trace_frame(columns: TraceColumns) -> pd.DataFrame:
    data = {
        column: values if names is None else _categorical(values, names) for column, (values, names) in columns.items()
    }
    return pd.DataFrame(data, copy=False)


def _categorical(codes: NDArray[Any], names: list[str]) -> "pd.Categorical[str]":
    # Two publishers may each have a class of one name, and an empty name is a missing value.
    positions = {name: position for position, name in enumerate(dict.fromkeys(filter(None, names)))}
    # The code -1 picks the entry added at the end.
    recoded = np.array([*(positions.get(name, -1) for name in names), -1], dtype=codes.dtype)[codes]
    return pd.Categorical.from_codes(recoded, categories=pd.Index(list(positions), dtype=str))


def comparison_frame(comparison: JsonObject) -> pd.DataFrame:
    rows = [
        {
            "label": run["label"],
            "throughput": run["throughput"],
            "confirm_p50_ms": run["confirm_latency_ms"]["p50"],
            "confirm_p99_ms": run["confirm_latency_ms"]["p99"],
            **run["result"]["messages"],
            "outcome": run["result"]["outcome"],
            "expectations_met": run["result"]["expect"]["passed"],
        }
        for run in comparison["runs"]
    ]
    types = {"confirm_p50_ms": "float64", "confirm_p99_ms": "float64", "expectations_met": "boolean"}
    return pd.DataFrame(rows).astype(types).set_index("label")
