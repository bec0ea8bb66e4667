"""Simulates each kind of row in faults.csv. Run it to print the table of faults.md."""

import csv
import json
import statistics
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

FAULT_TIMES = 20
SETTINGS = ["experiment", "fault", "queue", "connected_to", "strategy", "n", "republish", "size_bytes"]
FIGURES = [
    "missing",
    "confirmed_missing",
    "duplicates",
    "republished",
    "nacked",
    "unconfirmed_present",
    "flagged_redelivered",
    "confirm_gap_ms",
]
FAULTS = {
    "broker_restart": {"kind": "broker_restart"},
    "broker_sigkill": {"kind": "broker_kill"},
    "connection_cut": {"kind": "connection_reset"},
    "consumer_sigkill": {"kind": "consumer_crash", "target": "c", "for": "forever"},
    "leader_restart": {"kind": "broker_restart", "target": "node1"},
    "leader_sigkill": {"kind": "broker_kill", "target": "node1"},
    "leader_freeze": {"kind": "broker_pause", "target": "node1"},
    "majority_sigkill": {"kind": "broker_kill", "target": ["node2", "node3"]},
}
CALL_SECONDS = 0.00104
CONSUMER_START = 5


@dataclass
class Figure:
    name: str
    observed: list
    simulated: list
    is_forbidden: bool

    @property
    def matches(self):
        if self.is_forbidden:
            return not any(self.simulated)
        ours, theirs = statistics.median(self.simulated), statistics.median(self.observed)
        is_near = abs(ours - theirs) <= 3 and self.name != "confirm_gap_ms"
        return min(self.observed) <= ours <= max(self.observed) or theirs / 2 <= ours <= 2 * theirs or is_near


def kinds():
    """The rows, by what was done. Idle times that differ only by noise are one kind."""
    groups = defaultdict(list)
    with Path(__file__).with_name("faults.csv").open() as file:
        for row in csv.DictReader(file):
            idle = min((0, 250, 950, 3500), key=lambda typical: abs(typical - float(row["idle_ms"] or 0)))
            name = " ".join(row[key] for key in SETTINGS if row[key])
            groups[f"{name} idle {idle}" if row["experiment"] == "acks" else name].append(row)
    return groups


def median_of(rows, column):
    return statistics.median(float(row[column] or 0) for row in rows)


def publishing(rows, part):
    """`part`, from 0 to 1, places the fault within the span in which the real ones struck."""
    row = rows[0]
    first, last = {"paced": (0.9, 1.4), "saturated": (0.6, 0.9), "cluster": (1.4, 1.6)}[row["experiment"]]
    at = first + part * (last - first)
    publisher = {"confirm": {"strategy": row["strategy"], "window": max(1, int(row["n"]))}}
    if row["offered_per_s"]:
        publisher["rate"] = row["offered_per_s"] + "/s"
    if row["republish"] == "1":
        publisher["retry"] = {"max_attempts": 100, "initial_interval": 0}
    if row["experiment"] != "cluster":
        # It stopped at the fault, except to send again what was unconfirmed.
        return publisher | {"until": f"{at + 0.2}s", "reconnect": row["republish"] == "1"}, [], {"at": f"{at}s"}
    publisher |= {
        "count": int(row["sent"]),
        "node": "node1" if row["connected_to"] == "leader" else "node2",
        "reconnect_interval": "10ms",
    }
    return publisher, [], {"at": f"{at}s", "for": f"{median_of(rows, 'outage_ms')}ms"}


def consuming(rows, part):
    row = rows[0]
    sent = int(row["sent"])
    publisher = {"count": sent, "confirm": {"strategy": "async"}}
    consumer = {
        "name": "c",
        "queue": "q",
        "start": f"{CONSUMER_START}s",
        "reconnect": False,
        "prefetch": int(row["n"]),
        "ack": "no_ack" if row["strategy"] == "auto_ack" else "after_handler",
        "handler": {"time": f"{CALL_SECONDS}s"},
    }
    if idle := median_of(rows, "idle_ms") / 1000:
        handled = int(row["processed"])
        publisher["classes"] = [{"name": "handled", "count": handled}, {"name": "left", "count": sent - handled}]
        consumer["classes"] = [{"name": "left", "delay": "1d"}]
        after = handled * CALL_SECONDS + idle + 0.02 * (part - 0.5)
    else:
        after = (0.5 if row["experiment"] == "consumer" else 3) + 0.05 * (part - 0.5)
    drain = {"name": "drain", "queue": "q", "start": "20s", "prefetch": 1000}
    return publisher, [consumer, drain], {"at": f"{CONSUMER_START + after}s"}


def scenario_for(rows, index):
    row = rows[0]
    setup = consuming if row["experiment"] in ("consumer", "acks") else publishing
    publisher, consumers, timing = setup(rows, (index + 0.5) / FAULT_TIMES)
    message = {"routing_key": "q", "size": int(row["size_bytes"]), "persistent": row["queue"] != "classic_transient"}
    return {
        "seed": index + 1,
        "duration": "60s",
        "broker": {"nodes": 3 if row["experiment"] == "cluster" else 1},
        "network": {"rtt": f"{float(row['added_rtt_ms']) + 0.1}ms"},
        "queues": [{"name": "q", "arguments": {"x-queue-type": "quorum" if row["queue"] == "quorum" else "classic"}}],
        "publishers": [{"name": "p"} | message | publisher],
        "consumers": consumers,
        "faults": [timing | FAULTS[row["fault"]]],
    }


def simulate(scenario):
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(scenario, file)
        file.flush()
        result = json.loads(subprocess.check_output(["brokersim", "run", file.name, "--json"]))
    messages, publisher = result["messages"], result["publishers"]["p"]
    found = result["queues"]["q"]["ready"] - messages["duplicates"]
    unsent = sum(place["stuck"] + place["moving"] for place in result["pending_by_place"])
    return {
        "missing": messages["lost"] + messages["failed"],
        "confirmed_missing": messages["confirmed_lost"],
        "duplicates": messages["duplicates"],
        "republished": publisher["attempts"] - (messages["produced"] - unsent),
        "nacked": publisher["nacked"],
        "unconfirmed_present": found - (messages["confirmed"] - messages["confirmed_lost"]),
        "flagged_redelivered": result["consumers"].get("drain", {}).get("redelivered"),
        "confirm_gap_ms": publisher["longest_confirm_gap_ms"],
    }


def is_forbidden(row, figure):
    is_stored = row["queue"] != "classic_transient"
    if figure == "confirmed_missing":
        return is_stored or row["fault"] == "connection_cut" or row["strategy"] == "none"
    if figure == "missing":
        return row["strategy"] == "manual_ack" or (row["republish"] == "1" and is_forbidden(row, "confirmed_missing"))
    return figure in ("duplicates", "republished") and row["republish"] == "0"


def compare(rows):
    runs = [simulate(scenario_for(rows, index)) for index in range(FAULT_TIMES)]
    return [
        Figure(name, [float(row[name]) for row in rows], [run[name] for run in runs], is_forbidden(rows[0], name))
        for name in FIGURES
        if rows[0][name]
    ]


def cell(figure):
    low, high, ours = min(figure.observed), max(figure.observed), statistics.median(figure.simulated)
    seen = f"{low:.0f}" if low == high else f"{low:.0f}-{high:.0f}"
    return "0" if high == ours == 0 else f"{ours:.0f} ({seen})" + ("" if figure.matches else " **miss**")


if __name__ == "__main__":
    print("| Kind | " + " | ".join(name.replace("_", " ") for name in FIGURES) + " |")
    print("|---" * (len(FIGURES) + 1) + "|")
    for kind, of_kind in kinds().items():
        cells = {figure.name: cell(figure) for figure in compare(of_kind)}
        print(f"| {kind} | " + " | ".join(cells.get(name, "") for name in FIGURES) + " |", flush=True)
