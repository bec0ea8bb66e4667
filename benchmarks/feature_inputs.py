"""The files that benchmarks/features.py times the features on."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import brokersim

Object = dict[str, Any]

ROOT = Path(__file__).resolve().parents[1]
PIPELINE = ROOT / "benchmarks" / "pipeline.yaml"


def definitions(queues: int) -> Object:
    """An export with ten topic bindings a queue. Every tenth queue has a risk for an audit to find."""
    services = range(queues // 20)
    durable = {"vhost": "/", "durable": True, "auto_delete": False}

    def arguments(queue: int) -> Object:
        return {"x-queue-type": "quorum"} if queue % 10 else {"x-max-length": 50}

    return {
        "rabbit_version": "4.2.5",
        "vhosts": [{"name": "/"}],
        "policies": [
            {
                "vhost": "/",
                "name": f"dead{digit}",
                "pattern": f"^q.*{digit}$",
                "apply-to": "queues",
                "definition": {"dead-letter-exchange": "dead", "dead-letter-routing-key": "dead"},
            }
            for digit in range(1, 10)
        ],
        "exchanges": [
            {"name": name, "type": "topic", **durable, "internal": False, "arguments": {}}
            for name in ("dead", *(f"x{service}" for service in services))
        ],
        "queues": [
            {"name": "parked", **durable, "arguments": {}},
            *({"name": f"q{queue}", **durable, "arguments": arguments(queue)} for queue in range(queues)),
        ],
        "bindings": [
            _binding("dead", "parked", "#"),
            *(
                _binding(f"x{queue // 20}", f"q{queue}", f"k{queue}.{key}.#")
                for queue in range(queues)
                for key in range(10)
            ),
        ],
    }


def _binding(source: str, destination: str, key: str) -> Object:
    return {
        "source": source,
        "vhost": "/",
        "destination": destination,
        "destination_type": "queue",
        "routing_key": key,
        "arguments": {},
    }


def clients(queues: int) -> Object:
    """One client for ten queues. They send so little that the time goes to everything but the simulation."""
    used = range(1, queues, 20)
    return {
        "publishers": [
            {
                "name": f"p{queue}",
                "exchange": f"x{queue // 20}",
                "routing_key": f"k{queue}.3.a",
                "count": 10,
                "persistent": True,
                "confirm": {"strategy": "async"},
            }
            for queue in used
        ],
        "consumers": [
            {"name": f"c{queue}", "queue": f"q{queue}", "prefetch": 10, "handler": {"time": "1ms"}} for queue in used
        ],
        "expect": {"lost": 0},
    }


def queue_statistics(export: Object) -> list[Object]:
    """A reply of /api/queues. The rates differ, and add up to less than the broker can take at any size."""

    def of(number: int, queue: Object) -> Object:
        rate = {"rate": 50 / number}
        counts = dict.fromkeys(("publish", "deliver_get", "deliver", "ack"), 1000)
        statistics = counts | {f"{key}_details": rate for key in counts}
        return queue | {"consumers": 2, "messages": 0, "messages_ready": 0, "message_stats": statistics}

    return [of(number, queue) for number, queue in enumerate(export["queues"][1:], 1)]


def steps(count: int) -> Iterator[Object]:
    yield {"op": "queue.declare", "queue": "q", "durable": True}
    for tag in range(1, count // 3 + 1):
        yield {"op": "basic.publish", "routing_key": "q", "body": "text"}
        yield {"op": "basic.get", "queue": "q"}
        yield {"op": "basic.ack", "delivery_tag": tag}


def _yaml(document: Object) -> str:
    """With a line for each item of a list, as people write it."""
    return "".join(
        f"{key}:\n" + "".join(f"  - {json.dumps(item)}\n" for item in value)
        if isinstance(value, list)
        else f"{key}: {json.dumps(value)}\n"
        for key, value in document.items()
    )


def write(folder: Path, scale: int) -> None:
    """A scale of 1 is the usual size."""
    queues = 1000 * scale
    export = definitions(queues)
    whole = {key: export[key] for key in ("exchanges", "queues", "bindings", "policies")} | clients(queues)
    header, *rows = (ROOT / "notebooks" / "data" / "timings.csv").read_text().splitlines(keepends=True)
    small = definitions(queues // 10)
    narrowed = [
        it | {"routing_key": it["routing_key"][:-1] + "*"} if place % 100 == 11 else it
        for place, it in enumerate(small["bindings"])
    ]
    shop = {"name": "shop", "env": {"COUNT": 1000 * scale}}
    program = str(ROOT / "tests/programs/pika_no_confirms/fixed.py")
    files = {
        "changed-export.json": json.dumps(small | {"bindings": narrowed}),
        "queues.json": json.dumps(queue_statistics(small)),
        "traffic.yaml": _yaml({"definitions": "small-export.json", "traffic": {"files": ["queues.json"]}}),
        "backlog.yaml": _yaml({"queues": [{"name": "q", "backlog": 200_000 * scale}]}),
        "real.yaml": _yaml({"programs": [shop | {"command": [sys.executable, program]}]}),
        "virtual.yaml": _yaml({"programs": [shop | {"python": program}]}),
        "export.json": json.dumps(export),
        "small-export.json": json.dumps(small),
        "imports.yaml": _yaml({"definitions": "export.json"} | clients(queues)),
        "whole.json": json.dumps(whole),
        "whole.yaml": _yaml(whole),
        "script.json": json.dumps({"steps": list(steps(10_000 * scale))}),
        "timings.csv": header + "".join(rows * scale),
    }
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    brokersim.load(PIPELINE).set("publishers.p.count", 125_000 * scale).save(folder / "pipeline.yaml")
