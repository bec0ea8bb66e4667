"""Times `limit` on a system of 100 queues, with the `brokersim` on the PATH. It exits 1 if a question takes over 10 s.

python benchmarks/limits.py [FOLDER]

A folder keeps the scenarios.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from experiments import timed

QUEUES = 100
MOST_SECONDS = 10


def system() -> dict[str, Any]:
    """About 2,000 messages a second at random, unevenly spread, with consumers that are from 20% to 50% busy."""
    rates = [400 / (queue + 1) for queue in range(QUEUES)]
    return {
        "queues": [
            {
                "name": f"q{queue}",
                "arguments": {"x-queue-type": "quorum" if queue % 2 else "classic", "x-max-length": 20_000},
            }
            for queue in range(QUEUES)
        ],
        "publishers": [
            {"name": f"p{queue}", "routing_key": f"q{queue}", "rate": {"poisson": f"{rate:.3f}/s"}, "persistent": True}
            for queue, rate in enumerate(rates)
        ],
        "consumers": [
            {
                "name": f"c{queue}",
                "queue": f"q{queue}",
                "instances": 8,
                "prefetch": 10,
                "handler": {"time": {"exponential": f"{8 / rate * (0.2 + 0.003 * (queue * 37 % 101)):.4f}s"}},
            }
            for queue, rate in enumerate(rates)
        ],
    }


def export() -> dict[str, Any]:
    """Quorum queues behind one exchange."""
    names = [f"q{queue}" for queue in range(QUEUES)]
    return {
        "rabbit_version": "4.2.5",
        "exchanges": [{"name": "in", "vhost": "/", "type": "topic", "durable": True}],
        "queues": [
            {"name": name, "vhost": "/", "durable": True, "arguments": {"x-queue-type": "quorum"}} for name in names
        ],
        "bindings": [
            {"source": "in", "vhost": "/", "destination": name, "destination_type": "queue", "routing_key": name}
            for name in names
        ],
    }


IMPORTED = {"definitions": "export.json", "traffic": {}, "broker": {"memory_high_watermark": "400MB"}}
OUTAGE = ("--set", "faults=[{kind: consumer_crash, at: 5s, for: 1min}]", "--set", "expect={alarms.raised: 0}")
QUESTIONS = (
    ("imported.json", "--max", "traffic.scale"),
    ("imported.json", "--min", "consumers.*.instances", "--set", "traffic.scale=30"),
    ("imported.json", "--max", "faults[0].for", *OUTAGE),
    ("imported.json", "--min", "broker.memory_high_watermark", *OUTAGE),
    ("written.json", "--min", "consumers.c30.instances"),
    ("written.json", "--max", "publishers.p8.rate"),
    ("written.json", "--max", "consumers.c60.handler.time"),
    ("written.json", "--max", "faults[0].for", "--set", "faults=[{kind: consumer_crash, target: c1, at: 5s}]"),
)


def main(folder: Path) -> bool:
    for file, document in {"written.json": system(), "imported.json": IMPORTED, "export.json": export()}.items():
        (folder / file).write_text(json.dumps(document))
    met = True
    for file, *question in QUESTIONS:
        seconds, output = timed("limit", folder / file, *question)
        found = json.loads(output)
        print(f"{file:18}{' '.join(question[:2]):40}{seconds:5.1f} s  {found['label'] or found['status']}", flush=True)
        met &= seconds <= MOST_SECONDS
    return met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(sys.argv[1] if sys.argv[1:] else scratch)) else 1)
