"""The tables of a report."""

import json
from collections import defaultdict

from brokersim._digest import finished_as
from brokersim._json import JsonObject
from brokersim._report.markup import MOST_ROWS, Cell, Html, bullets, folded, join, table
from brokersim._text import number

# Each table has its worst rows first, and folds the others away.
WORST_ROWS = 6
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
    if result["messages"].get("acked"):
        keys = ("produced", *(["processed"] if result["messages"]["processed"] else []), "acked", *keys[2:])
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
        # A check with a `why` stands for an objection, which the page has given in words.
        if "why" not in check
    ]
    return table(["Path", "Expected", "Actual", "Result"], rows, WORST_ROWS)


CAUSE_HEADER = ("Messages", "Fate", "Cause", "Example", "Prevented by")


def causes(result: JsonObject) -> Html:
    return table(CAUSE_HEADER, [_cause_row(cause) for cause in result["causes"]], WORST_ROWS)


def causes_by_run(runs: list[JsonObject]) -> Html:
    rows = [[run["label"], *_cause_row(cause)] for run in runs for cause in run["result"]["causes"]]
    return table(["Run", *CAUSE_HEADER], rows)


def _cause_row(cause: JsonObject) -> list[Cell]:
    example = f"{cause['example']} at {cause['example_seconds']:.3f} s"
    if cause["example_queue"] != "(unrouted)":
        example += f", meant for queue {cause['example_queue']}"
    if cause["trigger"]:
        example += f". Trigger: {cause['trigger']}"
    return [cause["count"], cause["fate"], f"{cause['cause']}: {cause['meaning']}", example, cause["prevented_by"]]


def pending(places: list[JsonObject]) -> Html:
    rows = [[place[key] for key in ("place", "name", "stuck", "moving", "parked")] for place in places]
    return table(["Place", "Name", "Stuck", "Still in progress", "Parked (no consumer)"], rows, WORST_ROWS)


def stoppages(result: JsonObject) -> Html:
    return table(["Who", "Why"], _stoppage_rows(result), WORST_ROWS)


def stoppages_by_run(runs: list[JsonObject]) -> Html:
    return table(["Run", "Who", "Why"], [[run["label"], *row] for run in runs for row in _stoppage_rows(run["result"])])


def _stoppage_rows(result: JsonObject) -> list[list[Cell]]:
    rows: list[list[Cell]] = [[wait["who"], wait["why"]] for wait in result["waiting"]]
    if (loop := result["looping"])["message"]:
        how = "is resent and returned" if loop["queue"] == "(unrouted)" else f"comes back to {loop['queue']}"
        rows.insert(0, [loop["message"], f"it {how} without end"])
    return rows


def duplicates(result: JsonObject) -> Html:
    return table(["Duplicates", "Cause"], [[count, it] for it, count in result["duplicates_by_cause"].items() if count])


def retries(result: JsonObject) -> Html:
    clients = [(name, kind, it) for kind in ("publisher", "consumer") for name, it in result[f"{kind}s"].items()]
    rows = [
        [name, kind, "; ".join(map(number, it["retry_schedule_ms"])), it.get("peak_calls_per_second")]
        for name, kind, it in sorted(clients, key=lambda client: -sum(client[2]["retry_schedule_ms"]))
        if it["retry_schedule_ms"]
    ]
    return table(["Client", "Kind", "Waits before each further attempt (ms)", "Peak calls/s"], rows, WORST_ROWS)


def downstreams(result: JsonObject) -> Html:
    keys = ("calls", "refused", "timed_out", "peak_calls_per_second", "longest_wait_ms")
    rows = [[name, *(it[key] for key in keys)] for name, it in result["downstreams"].items()]
    return table(["Downstream", "Calls", "Refused", "Timed out", "Peak calls/s", "Longest wait (ms)"], rows)


def publishers(result: JsonObject, names: list[str]) -> Html:
    header = ["Publisher", "Strategy", "Lost", "Msg/s", "Confirm p50 (ms)", "p99 (ms)", "Wait p99 (ms)"]
    mishaps = ("nacked", "returned", "timed_out", "gave_up")
    counts = [
        "attempts",
        "confirmed",
        *(key for key in mishaps if any(it[key] for it in result["publishers"].values())),
    ]
    rows = [
        [name, it["strategy"], result["plots"]["flows"][name]["lost"], it["throughput"]]
        + [*_percentiles(it["confirm_latency_ms"]), it["wait_ms"]["p99"]]
        + [it[key] for key in counts]
        for name, it in _in_order(result["publishers"], names)
    ]
    return table(header + [key.replace("_", " ").capitalize() for key in counts], rows, WORST_ROWS)


def consumers(result: JsonObject, names: list[str]) -> Html:
    rows = [
        [name]
        + [it[key] for key in ("queue", "throughput", "processed", "handler_calls", "handler_failures")]
        + _percentiles(it["latency_ms"])
        for name, it in _in_order(result["consumers"], names)
    ]
    header = ["Consumer", "Queue", "Msg/s", "Processed", "Calls", "Failures", "Latency p50 (ms)", "p99 (ms)"]
    return table(header, rows, WORST_ROWS)


def queues(result: JsonObject, names: list[str]) -> Html:
    keys = (*reversed(FATES), "duplicates", "dead_lettered", "ready", "unacked", "max_depth")
    rows = [[name, *(it[key] for key in keys)] for name, it in _in_order(result["queues"], names)]
    titles = (finished_as(result) if key == "processed" else key.replace("_", " ") for key in keys)
    return table(["Queue", *(title.capitalize() for title in titles)], rows, WORST_ROWS)


def programs(result: JsonObject) -> Html:
    keys = ("ended", "starts", "connections", "published", "confirmed", "delivered", "acked", "channel_errors")
    rows = [[name, *(it[key] for key in keys)] for name, it in result.get("programs", {}).items()]
    return table(["Program", *(key.replace("_", " ").capitalize() for key in keys)], rows)


def _in_order(figures: JsonObject, names: list[str]) -> list[tuple[str, JsonObject]]:
    return [(name, figures[name]) for name in names]


FAULT_HEADER = ("Fault", "Target", "When", "Publishes at risk", "Queued at risk", "Deliveries at risk", "Recovered")


def faults(worst_first: list[JsonObject]) -> Html:
    return table(FAULT_HEADER, [_fault_row(fault) for fault in worst_first], WORST_ROWS)


def faults_by_run(runs: list[JsonObject]) -> Html:
    rows = [[run["label"], *_fault_row(fault)] for run in runs for fault in run["result"]["faults"]]
    return table(["Run", *FAULT_HEADER], rows)


def _fault_row(fault: JsonObject) -> list[Cell]:
    struck = "never fired"
    if fault["strikes"]:
        first = fault["strikes"][0]
        struck = f"at {number(first['at'])} s" + (f" for {number(first['for'])} s" if first["for"] else "")
        struck = struck if fault["fired"] == 1 else f"{fault['fired']:,} times, first {struck}"
        struck += "; it hit no message" if fault["met_nothing"] else ""
    caught = [fault["caught"][key] for key in ("publishes", "queued", "deliveries")]
    drained = (
        "not by the end" if fault["drain_seconds"] is None else f"{number(fault['drain_seconds'])} s after it ended"
    )
    return [fault["kind"], fault["target"], struck, *caught, drained if fault["fired"] and any(caught) else ""]


def not_modelled(result: JsonObject) -> Html:
    names = defaultdict(list)
    for it in result["not_modelled"]:
        names[it["kind"], it["effect"]].append(it["name"])
    return bullets([_one_or_many(f"{kind}: {effect}", of_kind) for (kind, effect), of_kind in names.items()])


def _one_or_many(text: str, names: list[str]) -> Html | str:
    if len(names) > 1:
        return folded(f"{text} ({len(names):,} of them)", bullets(names, len(names)))
    return f"{text} ({names[0]})"


def assumed(result: JsonObject, lines: list[str]) -> Html:
    """`lines` say the same in short."""
    settings = list(result["assumed"].items())
    every_one = table(["Setting left out", "Value used"], settings, len(settings))
    if len(settings) <= MOST_ROWS:
        return every_one
    return join([bullets(lines, WORST_ROWS), folded(f"All {len(settings):,} settings, one by one", every_one)])


def _percentiles(latency: JsonObject) -> list[Cell]:
    return [latency["p50"], latency["p99"]]
