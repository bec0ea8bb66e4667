"""Runs scenarios with imported traffic, and makes up the files of small systems."""

import json
from pathlib import Path

from command import launch

SHOP = Path(__file__).parent / "shop"
SCRAPES = ["per-object-1.prom", "per-object-2.prom"]
USUAL = ["queues.json", "consumers.json", *SCRAPES]


def write(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def shop(directory, files=USUAL, traffic=None, **keys):
    """A scenario of the measured shop. A file is one of its own, or a path."""
    traffic = {"files": [str(SHOP / name) for name in files], **(traffic or {})}
    return write(directory / "shop.json", {"definitions": str(SHOP / "definitions.json"), "traffic": traffic, **keys})


def as_json(*arguments):
    process = launch(*arguments, "--json")
    assert process.returncode in (0, 1), process.stderr
    return json.loads(process.stdout)


def refusal(*arguments):
    process = launch(*arguments)
    assert process.returncode == 2, process.stdout
    return process.stderr


def settings(scenario, *assignments):
    """The effective values, by path."""
    shown = as_json("show", scenario, *(word for each in assignments for word in ("--set", each)))
    return {row["path"]: row["value"] for row in shown["settings"]}


def published(result):
    """What each queue was owed per second."""
    fates = ("processed", "pending", "lost", "handed_on")
    return {name: sum(it[fate] for fate in fates) / result["virtual_seconds"] for name, it in result["queues"].items()}


def live_queue(name, publish, *, deliver=None, ack=None, redeliver=0, consumers=1, ready=0, unacked=0, vhost="/"):
    """An item of /api/queues after 1,000 seconds at these rates."""
    deliver = (publish if consumers else 0) if deliver is None else deliver
    rates = {"publish": publish, "deliver": deliver, "ack": deliver if ack is None else ack, "redeliver": redeliver}
    stats = {key: 1000 * rate for key, rate in rates.items()} | {
        f"{key}_details": {"rate": it} for key, it in rates.items()
    }
    stats["deliver"] += unacked
    levels = {"messages": ready + unacked, "messages_ready": ready, "messages_unacknowledged": unacked}
    sizes = {"message_bytes": 500 * (ready + unacked), "messages_details": {"rate": 0}}
    return {"name": name, "vhost": vhost, "consumers": consumers, "message_stats": stats, **levels, **sizes}


def system(directory, live, *, exchanges=None, bindings=(), arguments=None, parameters=(), **keys):
    """A scenario for the queues of `live`. A binding is a source, a destination, a key and perhaps headers."""
    exchanges = exchanges or {}
    export = {
        "rabbit_version": "4.2.5",
        "queues": [
            {"name": it["name"], "vhost": it["vhost"], "arguments": (arguments or {}).get(it["name"], {})}
            for it in live
        ],
        "exchanges": [{"name": name, "type": kind} for name, kind in exchanges.items()],
        "bindings": [
            {
                "source": source,
                "destination": to,
                "destination_type": "exchange" if to in exchanges else "queue",
                "routing_key": key,
                "arguments": headers[0] if headers else {},
            }
            for source, to, key, *headers in bindings
        ],
        "parameters": list(parameters),
    }
    write(directory / "export.json", export)
    write(directory / "queues.json", live)
    return write(
        directory / "system.json", {"definitions": "export.json", "traffic": {"files": ["queues.json"]}, **keys}
    )
