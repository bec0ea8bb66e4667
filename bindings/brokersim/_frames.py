"""Results as data frames."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from brokersim import _core
from brokersim._json import JsonObject

TraceColumns = dict[str, tuple[NDArray[Any], list[str] | None]]

PLACES = {"publisher": "with", "network": "on the way from", "queue": "in", "consumer": "with consumers of"}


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


def starting_depths(result: JsonObject) -> dict[str, int]:
    return dict(result["plots"]["depth"].get("at_start", {}))


def depth_frame(result: JsonObject) -> pd.DataFrame:
    depth = result["plots"]["depth"]
    at_start = starting_depths(result)
    frame = pd.DataFrame({name: [at_start.get(name, 0), *it] for name, it in depth["queues"].items()}, dtype="int64")
    times = np.round(np.arange(len(frame)) * depth["interval_seconds"], 9)
    # The last sample is taken when the run ends.
    times[-1:] = result["virtual_seconds"]
    frame.index = pd.Index(times, name="time")
    return frame.groupby(level="time").last()


def latency_frame(result: JsonObject) -> pd.DataFrame:
    latency = result["plots"]["latency"]
    rows = [
        (measure, client, it["count"], percentile, milliseconds)
        for measure, clients in (("confirm", "publishers"), ("end_to_end", "consumers"))
        for client, it in latency[clients].items()
        for percentile, milliseconds in zip(latency["percentiles"], it["ms"], strict=False)
        # A hundred messages say nothing of the slowest in a thousand.
        if percentile <= 50 or round(it["count"] * (100 - percentile), 6) >= 100
    ]
    return pd.DataFrame(rows, columns=["measure", "client", "count", "percentile", "ms"])


def fates_frame(result: JsonObject) -> pd.DataFrame:
    counts = result["messages"]
    rows = [{"fate": fate, "messages": counts.get(fate, 0)} for fate in ("processed", "acked")]
    rows += [
        {"fate": "pending", "messages": it[motion], "motion": motion, "place": _place(it)}
        for it in result["pending_by_place"]
        for motion in ("moving", "parked", "stuck")
    ]
    rows += [{"fate": "unmodelled", "messages": counts["unmodelled"]}]
    rows += [it | {"messages": it["count"]} for it in result["causes"]]
    texts = ["cause", "motion", "place", "example", "trigger", "prevented_by"]
    frame = pd.DataFrame([row for row in rows if row["messages"]], columns=["fate", "messages", *texts])
    return frame.astype({"messages": "int64"} | dict.fromkeys(texts, "string"))


def _place(pending: JsonObject) -> str:
    return f"{PLACES[pending['place']]} '{pending['name']}'"


def figures_frame(result: JsonObject, kind: str) -> pd.DataFrame:
    """A row for each publisher, consumer or queue. `latency_ms` and its like get a column for each percentile."""
    figures = result[f"{kind}s"]
    rows = [{key: value for key, value in it.items() if key not in ("instances", "classes")} for it in figures.values()]
    return pd.json_normalize(rows, sep="_").set_axis(pd.Index(list(figures), name=kind))


def trace_frame(columns: TraceColumns) -> pd.DataFrame:
    data = {
        column: values if names is None else _categorical(values, names) for column, (values, names) in columns.items()
    }
    version = np.full(len(data["time"]), _core.format_version, np.int8)
    return pd.DataFrame({**data, "format_version": version}, copy=False)


def _categorical(codes: NDArray[Any], names: list[str]) -> "pd.Categorical[str]":
    return pd.Categorical.from_codes(codes, categories=pd.Index(names, dtype=str))


def comparison_frame(comparison: JsonObject) -> pd.DataFrame:
    rows = [
        {
            "label": run["label"],
            "throughput": run["throughput"],
            "confirm_p50_ms": run["confirm_latency_ms"]["p50"],
            "confirm_p99_ms": run["confirm_latency_ms"]["p99"],
            "publish_p50_ms": run.get("publish_latency_ms", {}).get("p50"),
            "publish_p99_ms": run.get("publish_latency_ms", {}).get("p99"),
            "latency_p99_ms": run.get("latency_ms", {}).get("p99"),
            **run["result"]["messages"],
            "outcome": run["result"]["outcome"],
            "expectations_met": run["result"]["expect"]["passed"],
            "status": run.get("status"),
        }
        for run in comparison["runs"]
    ]
    types = {name: "float64" for name in rows[0] if name.endswith("_ms")} | {"expectations_met": "boolean"}
    return pd.DataFrame(rows).astype(types).set_index("label")
