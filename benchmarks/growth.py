"""Times `audit` and `diff` on exports of two sizes. A file of four times the size may take four times as long.

python benchmarks/growth.py [QUEUES]
"""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from timing import timed

Object = dict[str, Any]
FACTOR = 4


def export(queues: int, policies: list[Object], dead_letter_keys: list[str], arguments: Object) -> Object:
    """Each queue has a topic binding. The dead-letter exchange has a queue for each of its keys."""
    usual = {"vhost": "/", "durable": True, "auto_delete": False, "arguments": {}}
    routes = [("events", f"q{index}", f"k{index}.*") for index in range(queues)]
    routes += [("dead", f"parked{index}", key) for index, key in enumerate(dead_letter_keys)]
    return {
        "rabbit_version": "4.2.5",
        "exchanges": [usual | {"name": name, "type": "topic"} for name in ("events", "dead")],
        "queues": [
            usual | {"name": to, "arguments": arguments if source == "events" else {}} for source, to, _ in routes
        ],
        "bindings": [
            {"vhost": "/", "source": source, "destination": to, "destination_type": "queue", "routing_key": key}
            for source, to, key in routes
        ],
        "policies": [
            {"vhost": "/", "name": f"p{index}", "apply-to": "queues"} | it for index, it in enumerate(policies)
        ],
    }


def own_policies(queues: int, is_after: bool) -> Object:
    """Every second policy matches nothing. The change lowers every limit."""
    limit = {"max-length": 10 if is_after else 20, "dead-letter-exchange": "dead"}
    patterns = [f"^(q|old){index}$" if index % 2 else f"^gone\\.{index}\\..*" for index in range(queues)]
    return export(queues, [{"pattern": pattern, "definition": limit} for pattern in patterns], ["#"], {})


def one_parking_queue(queues: int, is_after: bool) -> Object:
    """The change takes every route away from the dead letters."""
    return export(queues, [], ["none" if is_after else "#"], {"x-dead-letter-exchange": "dead"})


def own_parking_queues(queues: int, is_after: bool) -> Object:
    """The change narrows the route of each queue's dead letters."""
    keys = [f"k{index}.{'paid' if is_after else '*'}" for index in range(queues)]
    return export(queues, [], keys, {"x-dead-letter-exchange": "dead"})


SHAPES: dict[str, Callable[[int, bool], Object]] = {
    "A policy for each queue": own_policies,
    "One dead-letter exchange, with one queue": one_parking_queue,
    "One dead-letter exchange, with a queue for each": own_parking_queues,
}


def main(folder: Path, queues: int) -> None:
    print(f"| Export | `audit`, {queues:,} queues | {FACTOR} times as many | `diff` | {FACTOR} times as many |")
    print("|---|---|---|---|---|")
    before, after = folder / "before.json", folder / "after.json"
    for name, shape in SHAPES.items():
        times = []
        for size in (queues, FACTOR * queues):
            before.write_text(json.dumps(shape(size, False)))
            after.write_text(json.dumps(shape(size, True)))
            times.append((timed("audit", after)[0], timed("diff", before, after, "--jobs", 1)[0]))
        cells = (f"{small:.2f} s | {large / small:.1f}x" for small, large in zip(*times, strict=True))
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
