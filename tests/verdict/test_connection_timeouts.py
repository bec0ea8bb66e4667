"""What the verdict and the advice say when a timeout, a deletion or a missing mirror ends a client's work."""

import pytest

import brokersim

BACKLOG = [{"name": "p", "routing_key": "q", "count": 500, "size": "10KiB"}]
STEADY = {"name": "p", "exchange": "x", "rate": "1/s", "count": 30}
FANOUT = {"exchanges": [{"name": "x", "type": "fanout"}], "bindings": [{"source": "x", "destination": "q"}]}


def run(publishers, consumer, **rest):
    consumers = [{"name": "c", "queue": "q", **consumer}]
    document = {"queues": [{"name": "q"}], "publishers": publishers, "consumers": consumers, **rest}
    return brokersim.Scenario(document).run().to_dict()


def test_calls_that_always_outlast_the_send_timeout_are_a_livelock():
    result = run(BACKLOG, {"handler": {"time": "45s"}})
    assert (result["outcome"], "consumers.c.prefetch" in result["looping"]["prevented_by"]) == ("livelock", True)


@pytest.mark.parametrize("manner", ["reset", "close"])
def test_calls_that_always_outlast_the_idle_timeout_are_a_livelock(manner):
    consumer = {"heartbeat": 0, "prefetch": 1, "handler": {"time": "10min"}}
    network = {"idle_timeout": "350s", "after_idle_timeout": manner}
    assert run([BACKLOG[0] | {"count": 3}], consumer, network=network)["outcome"] == "livelock"


def test_a_consumer_that_gets_some_acks_through_finishes():
    result = run(BACKLOG, {"handler": {"time": "10s"}}, duration="3h")
    assert result["consumers"]["c"]["connections_lost"] > 0
    assert result["messages"]["processed"] == 500


@pytest.mark.parametrize("client", ["java", "spring-boot-3", "amqp091-go"])
def test_a_library_that_reads_ahead_is_not_cut_off(client):
    result = run(BACKLOG, {"client": client, "ack": "no_ack", "handler": {"time": "10s"}}, duration="2h")
    assert result["messages"]["processed"] == 500


def test_java_is_cut_off_once_its_work_pool_is_full():
    result = run([BACKLOG[0] | {"count": 3000}], {"client": "java", "handler": {"time": "10s"}}, duration="2min")
    assert result["consumers"]["c"]["connections_lost"] > 0


def test_a_consumer_that_an_idle_timeout_strands_is_told_why():
    publishers = [{"name": "p", "routing_key": "q", "rate": {"at": ["0s", "11min"]}}]
    result = run(publishers, {"heartbeat": 0}, network={"idle_timeout": "350s"})
    assert "network.idle_timeout" in str(result["waiting"])


def test_a_consumer_that_starts_again_restores_its_binding_to_a_deleted_exchange():
    faults = [
        {"kind": "exchange_deleted", "target": "x", "at": "10500ms", "for": "forever"},
        {"kind": "consumer_crash", "at": "15500ms", "for": "1s"},
    ]
    assert run([STEADY], {}, faults=faults, **FANOUT)["messages"]["processed"] == 24


def test_a_publisher_without_a_channel_is_advised_to_open_another():
    faults = [{"kind": "exchange_deleted", "target": "x", "at": "10500ms", "for": "5s"}]
    result = run([STEADY | {"client": "java", "declare": False}], {}, faults=faults, **FANOUT)
    advice = {cause["cause"]: cause["prevented_by"] for cause in result["causes"]}
    assert "publishers.p.on_channel_error: reopen" in advice["not_connected"]


@pytest.mark.parametrize("client", ["java", "spring-boot-3"])
def test_a_mirrored_queue_keeps_its_consumers(client):
    result = run(
        [{"name": "p", "node": "node2", "routing_key": "q", "start": "60s", "count": 20}],
        {"client": client, "node": "node2"},
        broker={"nodes": 3, "version": "3.13"},
        policies=[{"name": "ha", "pattern": ".*", "definition": {"ha-mode": "all"}}],
        faults=[{"kind": "broker_restart", "target": "node1", "at": "10s", "for": "40s"}],
    )
    assert result["messages"]["processed"] == 20


def test_the_path_may_drop_an_unread_connection_whose_client_has_crashed():
    result = brokersim.Scenario(
        broker={"nodes": 3},
        network={"idle_timeout": "5s"},
        queues=[{"name": "q", "arguments": {"x-queue-type": "quorum"}}],
        publishers=[{"name": "p", "routing_key": "q", "count": 1000, "start": "1s", "node": "node1"}],
        faults=[
            {"kind": "broker_kill", "target": ["node2", "node3"], "at": "500ms", "for": "2min"},
            {"kind": "publisher_crash", "at": "2s", "for": "1min"},
        ],
    ).run()
    # The channel has credit for 400, and the rest are never read.
    assert result.to_dict()["lost_by_cause"] == {"died_with_channel": 400, "idle_timeout": 600}
