"""The system that the planned changes were measured on, with RabbitMQ 4.2.5."""

import brokersim

QUORUM = {"x-queue-type": "quorum"}
OLD = {"source": "in", "destination": "work", "routing_key": "work"}
NEW = OLD | {"destination": "work2"}
SHOP = {
    "name": "shop",
    "exchange": "in",
    "routing_key": "work",
    "rate": "100/s",
    "size": 1000,
    "persistent": True,
    "mandatory": True,
    "confirm": {"strategy": "single"},
}


def system(*changes, until=12, backlog=3000, arguments=None, shop=None, **keys):
    """`work` has a backlog, and gets 100 messages a second."""
    defaults = {
        "exchanges": [{"name": "in"}, {"name": "dlx", "type": "fanout"}],
        "queues": [{"name": "work", "backlog": backlog, "arguments": arguments or {}}, {"name": "dead"}],
        "bindings": [OLD, {"source": "dlx", "destination": "dead"}],
        "publishers": [SHOP | ({"until": f"{until}s"} if until else {}) | (shop or {})],
        "changes": list(changes),
    }
    return brokersim.Scenario(**defaults | keys)


def result_of(*changes, **keys):
    return system(*changes, **keys).run().to_dict()


def reader(queue, start):
    return {"name": "reader", "queue": queue, "start": f"{start}s", "prefetch": 100}


def worker(time="20ms", **keys):
    return {"name": "worker", "queue": "work", "prefetch": 10, "handler": {"time": time}} | keys


def policy(name, definition, **keys):
    return {"name": name, "pattern": "^work$", "definition": definition} | keys


def cut_over(unbind_at=4):
    return [
        {"at": "1s", "declare_queue": {"name": "work2", "arguments": QUORUM}},
        {"at": "2s", "bind": NEW},
        {"at": f"{unbind_at}s", "unbind": OLD},
        {"at": "6s", "shovel": {"from": "work", "to": "work2"}},
        {"at": "10s", "delete_queue": "work"},
    ]


def objections(result):
    return [it["kind"] for it in result["verdict"]["objections"]]
