"""Times runs and hunts of whole systems against the pipeline, on one core, with the `brokersim` on the PATH.

python benchmarks/systems.py [FOLDER]

A folder keeps the scenarios. Times are CPU time, and each ratio is to the pipeline in the same run of this script.
"""

import json
import os
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

from timing import timed

PIPELINE = Path(__file__).resolve().parent / "pipeline.yaml"
WEAK_PATH = 37
QUORUM = {"x-queue-type": "quorum", "x-delivery-limit": -1}
WEAKNESSES: dict[str, tuple[str, dict[str, Any]]] = {
    "none": ("queues", {}),
    "early-ack": ("consumers", {"ack": "before_handler"}),
    "outbox-in-memory": ("publishers", {"outbox": {"store": "memory"}}),
    "marked-on-send": ("publishers", {"outbox": {"store": "durable", "mark": "on_send"}}),
    "classic": ("queues", {"arguments": {}}),
    "ttl": ("queues", {"arguments": QUORUM | {"x-message-ttl": 300_000}}),
    "delivery-limit": ("queues", {"arguments": QUORUM | {"x-delivery-limit": 1}}),
    "length-limit": ("queues", {"arguments": QUORUM | {"x-max-length": 2000}}),
}


def paths(count: int, weakness: str = "none") -> dict[str, Any]:
    """Each path has a careful publisher of 1 to 20 messages a second, a quorum queue and a consumer."""
    rates = random.Random(5)
    system: dict[str, Any] = {
        "duration": "1min",
        "exchanges": [{"name": "events", "type": "topic"}],
        "queues": [{"name": f"q{path}", "arguments": QUORUM} for path in range(count)],
        "bindings": [
            {"source": "events", "destination": f"q{path}", "routing_key": f"s{path}.*"} for path in range(count)
        ],
        "publishers": [
            {
                "name": f"p{path}",
                "exchange": "events",
                "routing_key": f"s{path}.made",
                "persistent": True,
                "rate": {"poisson": f"{rates.choice([1, 2, 5, 20])}/s"},
                "mandatory": True,
                "confirm": {"strategy": "async"},
                "outbox": {"store": "durable"},
            }
            for path in range(count)
        ],
        "consumers": [
            {"name": f"c{path}", "queue": f"q{path}", "prefetch": 20, "handler": {"time": {"exponential": "10ms"}}}
            for path in range(count)
        ],
        "expect": {"lost": 0},
    }
    part, change = WEAKNESSES[weakness]
    system[part][WEAK_PATH] |= change
    return system


def wide() -> dict[str, Any]:
    """Every other queue has a publisher that sends as fast as it can, and a consumer."""
    queues = range(1000)
    return {
        "exchanges": [{"name": "x", "type": "topic"}],
        "queues": [{"name": f"q{queue}"} for queue in queues],
        "bindings": [
            {"source": "x", "destination": f"q{queue}", "routing_key": f"k{queue}.{key}.#"}
            for queue in queues
            for key in range(10)
        ],
        "publishers": [
            {
                "name": f"p{queue}",
                "exchange": "x",
                "routing_key": f"k{queue}.3.a",
                "count": 4000,
                "persistent": True,
                "confirm": {"strategy": "async"},
            }
            for queue in queues[::2]
        ],
        "consumers": [
            {"name": f"c{queue}", "queue": f"q{queue}", "prefetch": 100, "handler": {"time": {"exponential": "20us"}}}
            for queue in queues[::2]
        ],
    }


def seconds_a_call(file: Path, *changes: str) -> float:
    """The best of three runs."""
    runs = [timed("run", file, "--json", *(word for change in changes for word in ("--set", change))) for _ in range(3)]
    calls: int = sum(consumer["handler_calls"] for consumer in json.loads(runs[0][1])["consumers"].values())
    return min(seconds for seconds, _ in runs) / calls


def main(folder: Path) -> None:
    def written(name: str, scenario: dict[str, Any]) -> Path:
        (folder / f"{name}.json").write_text(json.dumps(scenario))
        return folder / f"{name}.json"

    plain = seconds_a_call(PIPELINE, "publishers.p.count=2000000")
    crowd = ("consumers.c.instances=5000", "consumers.c.prefetch=1", "consumers.c.handler.time={exponential: 1s}")
    print("| System | Cost of a message against the pipeline's |\n|---|--:|")
    for name, file, changes in (
        ("1,000 paths", written("none-1000", paths(1000)), ()),
        ("1,000 queues, 10,000 topic bindings and 1,000 clients", written("wide", wide()), ()),
        ("5,000 consumers of one queue", PIPELINE, ("publishers.p.count=1000000", *crowd)),
    ):
        print(f"| {name} | {seconds_a_call(file, *changes) / plain:.1f}x |", flush=True)
    print("\n| A hunt, in millions of the pipeline's messages | 100 paths | 1,000 paths |\n|---|--:|--:|")
    for weakness in WEAKNESSES:
        files = [written(f"{weakness}-{count}", paths(count, weakness)) for count in (100, 1000)]
        cells = [f"{timed('hunt', file, '--jobs', 1)[0] / plain / 1e6:.0f}" for file in files]
        print(f"| {weakness} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
