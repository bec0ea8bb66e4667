"""The tables of a report."""

import json

from brokersim._json import JsonObject
from brokersim._report.markup import Cell, Html, table
from brokersim._text import number

FATES = ("processed", "pending", "unmodelled", "failed", "lost")


def messages(result: JsonObject) -> Html:
    keys: tuple[str, ...] = (
        "produced",
        *FATES,
        "confirmed",
        "confirmed_lost",
        "duplicates",
        "reordered",
        "dead_lettered",
    )
    keys += ("not_produced",) if result["messages"]["not_produced"] else ()
    return table([key.replace("_", " ").capitalize() for key in keys], [[result["messages"][key] for key in keys]])


def expectations(result: JsonObject) -> Html:
    rows = [
        [
            check["path"],
            check["expected"] + (", unless expect names it" if check["implied"] else ""),
            check["actual"] if isinstance(check["actual"], str) else json.dumps(check["actual"]),
            "met" if check["passed"] else "FAILED",
        ]
        for check in sorted(result["expect"]["checks"], key=lambda check: check["passed"])
    ]
    return table(["Path", "Expected", "Actual", "Result"], rows)


CAUSE_HEADER = ("Messages", "Fate", "Cause", "Example", "Prevented by")


def causes(result: JsonObject) -> Html:
    return table(CAUSE_HEADER, [_cause_row(cause) for cause in result["causes"]])


def causes_by_run(runs: list[JsonObject]) -> Html:
    rows = [[run["label"], *_cause_row(cause)] for run in runs for cause in run["result"]["causes"]]
    return table(["Run", *CAUSE_HEADER], rows)


def _cause_row(cause: JsonObject) -> list[Cell]:
    example = f"{cause['example']} at {cause['example_seconds']:.3f} s"
    if cause["example_queue"] != "(unrouted)":
        example += f", owed to {cause['example_queue']}"
    if cause["trigger"]:
        example += f". Trigger: {cause['trigger']}"
    return [cause["count"], cause["fate"], f"{cause['cause']}: {cause['meaning']}", example, cause["prevented_by"]]


def pending(result: JsonObject) -> Html:
    places = sorted(result["pending_by_place"], key=lambda place: -place["stuck"])
    rows = [[place[key] for key in ("place", "name", "stuck", "moving", "parked")] for place in places]
    return table(["Place", "Name", "Stuck", "Moving", "Parked"], rows)


def stoppages(result: JsonObject) -> Html:
    return table(["Who", "Why"], _stoppage_rows(result))


def stoppages_by_run(runs: list[JsonObject]) -> Html:
    return table(["Run", "Who", "Why"], [[run["label"], *row] for run in runs for row in _stoppage_rows(run["result"])])


def _stoppage_rows(result: JsonObject) -> list[list[Cell]]:
    rows: list[list[Cell]] = [[wait["who"], wait["why"]] for wait in result["waiting"]]
    if (loop := result["looping"])["message"]:
        how = "is resent and returned" if loop["queue"] == "(unrouted)" else f"comes back to {loop['queue']}"
        rows.append([loop["message"], f"it {how} without end"])
    return rows


def duplicates(result: JsonObject) -> Html:
    return table(["Duplicates", "Cause"], [[count, it] for it, count in result["duplicates_by_cause"].items() if count])


def retries(result: JsonObject) -> Html:
    rows = [
        [name, kind, "; ".join(map(number, it["retry_schedule_ms"])), it.get("peak_calls_per_second")]
        for kind in ("publisher", "consumer")
        for name, it in result[f"{kind}s"].items()
        if it["retry_schedule_ms"]
    ]
    return table(["Client", "Kind", "Waits before each further attempt (ms)", "Peak calls/s"], rows)


def downstreams(result: JsonObject) -> Html:
    keys = ("calls", "refused", "timed_out", "peak_calls_per_second", "longest_wait_ms")
    rows = [[name, *(it[key] for key in keys)] for name, it in result["downstreams"].items()]
    return table(["Downstream", "Calls", "Refused", "Timed out", "Peak calls/s", "Longest wait (ms)"], rows)


def alarms(result: JsonObject) -> Html:
    it = result["alarms"]
    return table(["Times raised", "In force (s)"], [[it["raised"], it["seconds"]]] if it["raised"] else [])


def publishers(result: JsonObject) -> Html:
    header = ["Publisher", "Strategy", "Msg/s", "Confirm p50 (ms)", "p99 (ms)", "Wait p99 (ms)"]
    counts = ("attempts", "confirmed", "nacked", "returned", "timed_out", "gave_up")
    rows = [
        [name, it["strategy"], it["throughput"], *_percentiles(it["confirm_latency_ms"]), it["wait_ms"]["p99"]]
        + [it[key] for key in counts]
        for name, it in result["publishers"].items()
    ]
    return table(header + [key.replace("_", " ").capitalize() for key in counts], rows)


def consumers(result: JsonObject) -> Html:
    rows = [
        [name]
        + [it[key] for key in ("queue", "throughput", "processed", "handler_calls", "handler_failures")]
        + _percentiles(it["latency_ms"])
        for name, it in result["consumers"].items()
    ]
    return table(["Consumer", "Queue", "Msg/s", "Processed", "Calls", "Failures", "Latency p50 (ms)", "p99 (ms)"], rows)


def queues(result: JsonObject) -> Html:
    """The worst first, so that what a long table folds away is the least interesting."""
    keys = (*reversed(FATES), "duplicates", "dead_lettered", "ready", "unacked", "max_depth")
    rows = [[name, *(it[key] for key in keys)] for name, it in result["queues"].items()]
    rows.sort(key=lambda row: row[1:], reverse=True)
    return table(["Queue", *(key.replace("_", " ").capitalize() for key in keys)], rows)


FAULT_HEADER = ("Fault", "Target", "Struck", "Publishes caught", "Queued", "Deliveries", "Backlog drained")


def faults(result: JsonObject) -> Html:
    return table(FAULT_HEADER, [_fault_row(fault) for fault in result["faults"]])


def faults_by_run(runs: list[JsonObject]) -> Html:
    rows = [[run["label"], *_fault_row(fault)] for run in runs for fault in run["result"]["faults"]]
    return table(["Run", *FAULT_HEADER], rows)


def _fault_row(fault: JsonObject) -> list[Cell]:
    struck = "never fired"
    if fault["strikes"]:
        first = fault["strikes"][0]
        struck = f"at {number(first['at'])} s" + (f" for {number(first['for'])} s" if first["for"] else "")
        struck = struck if fault["fired"] == 1 else f"{fault['fired']:,} times, first {struck}"
        struck += "; met nothing" if fault["met_nothing"] else ""
    caught = [fault["caught"][key] for key in ("publishes", "queued", "deliveries")]
    drained = "not by the end" if fault["drain_seconds"] is None else f"{number(fault['drain_seconds'])} s after"
    return [fault["kind"], fault["target"], struck, *caught, drained if fault["fired"] and any(caught) else ""]


def not_modelled(result: JsonObject) -> Html:
    return table(["Kind", "Name", "Effect"], [[it["kind"], it["name"], it["effect"]] for it in result["not_modelled"]])


def assumed(result: JsonObject) -> Html:
    return table(["Setting left out", "Value used"], list(result["assumed"].items()))


def headlines(runs: list[JsonObject]) -> Html:
    counts = ("produced", "lost", "failed", "duplicates", "pending")
    rows = [
        [run["label"], run["throughput"], *_percentiles(run["confirm_latency_ms"])]
        + [run["result"]["messages"][key] for key in counts]
        + [run["result"]["outcome"], {None: "-", True: "met", False: "FAILED"}[run["result"]["expect"]["passed"]]]
        for run in runs
    ]
    header = ["Run", "Msg/s", "Confirm p50 (ms)", "p99 (ms)", *map(str.capitalize, counts), "Outcome", "Expectations"]
    return table(header, rows)


def _percentiles(latency: JsonObject) -> list[Cell]:
    return [latency["p50"], latency["p99"]]
