"""A shovel moves 20,000 messages into a quorum queue, and the broker is killed when about 8,000 have arrived.

Run as a program, this prints the simulated half of the table in docs/reference/shovels.md.
"""

import pytest

import brokersim

SOURCES = ["classic", "quorum"]
START_MS = 12_000


def run(mode, source, **keys):
    message = {"routing_key": "work", "size": 1000, "persistent": True}
    value = {"src-queue": "work", "dest-queue": "work2", "ack-mode": mode}
    scenario = {
        "network": {"rtt": "100us"},
        "queues": [
            {"name": "work", "arguments": {"x-queue-type": source}},
            {"name": "work2", "arguments": {"x-queue-type": "quorum"}},
        ],
        "parameters": [{"name": "mover", "component": "shovel", "start": f"{START_MS}ms", "value": value}],
        "publishers": [
            {"name": "backlog", "count": 20_000, "confirm": {"strategy": "async"}, **message},
            {
                "name": "live",
                "start": "10s",
                "rate": "100/s",
                "count": 900,
                "confirm": {"strategy": "single"},
                **message,
            },
        ],
    }
    return brokersim.Scenario(scenario | keys).run().to_dict()


def kills(mode, source, offsets_ms):
    """Gives the confirmed messages that are lost, and the duplicates, for each kill."""
    arrived = run(mode, source, duration=f"{START_MS + 250}ms")["queues"]["work2"]["ready"]
    moment = START_MS + round(250 * 8000 / arrived)
    faults = ([{"kind": "broker_kill", "at": f"{moment + offset}ms", "for": "4s"}] for offset in offsets_ms)
    counts = (run(mode, source, faults=each)["messages"] for each in faults)
    return [(each["confirmed_lost"], each["duplicates"]) for each in counts]


@pytest.mark.parametrize("source", SOURCES)
def test_on_confirm_repeats_less_than_a_prefetch_and_loses_nothing(source):
    lost, duplicates = zip(*kills("on-confirm", source, [-20, 0, 23]), strict=True)
    assert max(lost) == 0
    assert 0 < max(duplicates) <= 1000


def test_no_ack_loses_far_more_from_a_quorum_queue():
    [(classic, _)], [(quorum, _)] = (kills("no-ack", source, [0]) for source in SOURCES)
    assert 0 < 5 * classic < quorum


if __name__ == "__main__":
    for ack_mode in ("on-confirm", "on-publish", "no-ack"):
        for queue_type in SOURCES:
            print(ack_mode, queue_type, kills(ack_mode, queue_type, [-20, -7, 0, 9, 23]))
