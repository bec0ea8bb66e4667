"""What publishers declare, and exchanges that are missing."""

import pytest
from judged import counts, kinds, run

import brokersim

DELETED = {"kind": "exchange_deleted", "target": "events", "at": "1050ms", "for": "1s"}
TRANSACTION = {"strategy": "transaction", "window": 1}


def events(*faults, queue=None, **publisher):
    """Four messages a second, so that a closed channel is open again in time for the next."""
    return {
        "exchanges": [{"name": "events", "type": "fanout"}],
        "queues": [{"name": "audit", "arguments": queue or {}}],
        "bindings": [{"source": "events", "destination": "audit"}],
        "publishers": [{"name": "api", "exchange": "events", "rate": "4/s", "count": 20, **publisher}],
        "faults": list(faults),
    }


@pytest.mark.parametrize(
    ("confirm", "fate"),
    [
        ({"strategy": "none"}, "lost"),
        ({"strategy": "single"}, "failed"),
        ({"strategy": "async"}, "failed"),
        ({"strategy": "batch", "window": 1}, "failed"),
        (TRANSACTION | {"commit_after": "10ms"}, "failed"),
        (TRANSACTION | {"when_closed": "skip_commit"}, "failed"),
        (TRANSACTION | {"commit_after": "10ms", "when_closed": "skip_commit"}, "lost"),
    ],
)
def test_who_learns_of_a_missing_exchange(confirm, fate):
    for_good = run(events(exchange="other", declare=False, confirm=confirm))
    assert (for_good["messages"][fate], kinds(for_good)) == (20, [fate])
    assert "an exchange 'other' that exists" in for_good["causes"][0]["prevented_by"]
    assert counts(run(events(DELETED, declare=False, confirm=confirm)), fate, "parked") == (4, 16)


def test_a_retry_outlasts_the_deletion():
    result = run(events(DELETED, declare=False, confirm={"strategy": "async"}, retry={"max_attempts": 6}))
    assert (*counts(result, "parked", "duplicates"), kinds(result)) == (20, 0, [])


@pytest.mark.parametrize(
    ("keys", "causes"),
    [
        ({"declare_on": "connection"}, {"channel_error": 4}),
        ({}, {"channel_error": 1, "route_removed": 3}),
        ({"declare_on": "publish"}, {"route_removed": 4}),
        ({"declare_queues": ["audit"]}, {"channel_error": 1}),
        ({"declare_queues": ["audit"], "declare_on": "publish"}, {}),
    ],
)
def test_an_exchange_comes_back_without_its_bindings_unless_they_are_declared_too(keys, causes):
    result = run(events(DELETED, **keys))
    assert {cause: count for cause, count in result["lost_by_cause"].items() if count} == causes
    patch = {
        path: value for cause in result["causes"] for each in cause["patch"] for path, value in each["set"].items()
    }
    assert counts(run(events(DELETED, **keys), patch), "lost", "failed") == (0, 0)


@pytest.mark.parametrize(
    ("when", "kind", "is_kept"),
    [("publish", "classic", True), ("publish", "quorum", False), ("channel", "classic", False)],
)
def test_a_declaration_renews_the_lease_of_a_classic_queue_only(when, kind, is_kept):
    scenario = events(
        queue={"x-queue-type": kind, "x-expires": 1000}, declare_queues="audit", declare_on=when, count=40
    )
    result = run(scenario | {"consumers": [{"name": "late", "queue": "audit", "start": "10100ms"}]})
    assert (result["messages"]["processed"] == 40) == is_kept


def test_each_declaration_before_a_publish_takes_a_round_trip():
    scenario = events(confirm={"strategy": "single"}, declare_queues="audit") | {"network": {"rtt": "10ms"}}
    speeds = [
        run(scenario, {"publishers.api.rate": None, "publishers.api.declare_on": when})["publishers"]["api"][
            "throughput"
        ]
        for when in ("channel", "publish")
    ]
    assert speeds == pytest.approx([100, 25], rel=0.1)


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        (events(exchange="event"), "Did you mean 'events'"),
        (events(declare_queues="audits"), "Did you mean 'audit'"),
        (events(declare_queues="audit", declare=False), "declares nothing"),
        (events(DELETED | {"target": "amq.topic"}), "no exchange 'amq.topic'"),
        (events({"kind": "exchange_deleted", "at": "1s"}), "needs a 'target'"),
    ],
)
def test_a_slip_is_refused(scenario, message):
    with pytest.raises(brokersim.InputError, match=message):
        run(scenario)
