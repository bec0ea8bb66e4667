"""Runs scenarios and reads their verdicts."""

from pathlib import Path

import brokersim

CASES = Path(__file__).parent / "cases"
QUORUM = {"x-queue-type": "quorum", "x-delivery-limit": -1}
CAREFUL = {"persistent": True, "confirm": {"strategy": "async"}, "outbox": {"store": "durable"}}


def run(scenario, changes=None):
    """`scenario` is the name of a case, or a mapping."""
    loaded = brokersim.load(CASES / f"{scenario}.yaml") if isinstance(scenario, str) else brokersim.Scenario(scenario)
    for path, value in (changes or {}).items():
        loaded = loaded.set(path, value)
    return loaded.run().to_dict()


def kinds(result):
    return [objection["kind"] for objection in result["verdict"]["objections"]]


def worst(result):
    return result["verdict"]["objections"][0]


def counts(result, *names):
    return tuple(result["messages"][name] for name in names)


def pipeline(**keys):
    """A safe publisher, queue and consumer, with 100 messages a second for a minute."""
    return {
        "queues": [{"name": "jobs", "arguments": QUORUM}],
        "publishers": [{"name": "api", "routing_key": "jobs", "rate": "100/s", **CAREFUL}],
        "consumers": [{"name": "worker", "queue": "jobs", "prefetch": 10, "handler": {"time": "2ms"}}],
        "expect": {"lost": 0},
        **keys,
    }
