"""Cancels, several queues, global prefetch and orderly stops, as docs/reference/consumers.md describes them."""

import pytest
from judged import counts, kinds, run, worst

import brokersim

QUORUM = {"x-queue-type": "quorum"}
PATIENT = {
    "persistent": True,
    "confirm": {"strategy": "single"},
    "retry": {"max_attempts": 200, "multiplier": 1, "initial_interval": "1s"},
}


def restart(downtime="40s", **consumer):
    """The node of queue `work` restarts. The consumer is connected to another."""
    return {
        "broker": {"nodes": 3, "leaders": {"other": "node3"}},
        "duration": "10min",
        "queues": [{"name": "work"}, {"name": "other"}],
        "publishers": [{"name": "p", "node": "node2", "routing_key": "work", "count": 300, "rate": "10/s", **PATIENT}],
        "consumers": [{"name": "c", "node": "node2", "queue": "work", **consumer}],
        "faults": [{"kind": "broker_restart", "target": "node1", "at": "10050ms", "for": downtime}],
        "expect": {"lost": 0, "stuck": 0},
    }


def of_consumer(result, *names):
    return tuple(result["consumers"]["c"][name] for name in names)


def has_note(result, text):
    return any(text in note for note in result["notes"])


@pytest.mark.parametrize("client", ["pika", "java", "amqplib"])
def test_a_library_that_ignores_a_cancel_is_gone_with_its_channel_open(client):
    result = run(restart(client=client))
    assert counts(result, "processed", "stuck") == (101, 199)
    assert of_consumer(result, "cancels", "channel_errors", "connections_lost") == (1, 0, 0)
    assert "client_gone" in kinds(result)
    assert "the broker cancelled its subscription" in worst(result)["text"]
    assert kinds(run(restart(client=client, on_cancel="resubscribe"))) == []


def test_the_story_names_the_cancel_and_the_key():
    story = str(brokersim.Scenario(restart(client="pika")).run().explain("p/200"))
    assert "cancelled its subscription" in story
    assert "consumers.c.on_cancel: resubscribe" in story


@pytest.mark.parametrize("consumer", [{}, {"on_cancel": "crash"}, {"on_cancel": "reconnect"}])
def test_a_consumer_that_keeps_trying_comes_back(consumer):
    assert counts(run(restart(**consumer)), "processed") == (300,)


def test_a_cancel_that_leaves_no_work_undone_is_only_a_note():
    scenario = restart(client="pika")
    scenario["consumers"].append({"name": "spare", "node": "node3", "queue": "work"})
    result = run(scenario)
    assert kinds(result) == []
    assert has_note(result, "Consumer 'c' no longer consumes from 'work'")


@pytest.mark.parametrize("node", ["node1", "node2"])
@pytest.mark.parametrize(("downtime", "survives"), [("14s", True), ("17s", False)])
def test_spring_waits_15_seconds_for_its_queue(node, downtime, survives):
    result = run(restart(downtime, client="spring-boot-3", node=node))
    assert (kinds(result) == []) == survives
    assert has_note(result, "after 4 tries to subscribe") != survives


def test_spring_tries_for_ever_if_a_missing_queue_is_not_fatal():
    assert kinds(run(restart("2min", client="spring-boot-3", missing_queue={"fatal": False}))) == []


@pytest.mark.parametrize(("redeclare", "survives"), [(True, True), (False, False)])
def test_spring_declares_a_deleted_queue_only_with_an_admin(redeclare, survives):
    deletion = [{"kind": "queue_deleted", "target": "work", "at": "1s", "for": "20s"}]
    result = run(
        restart(client="spring-boot-3", redeclare=redeclare), {"faults": deletion, "publishers.p.start": "30s"}
    )
    assert counts(result, "processed") == (300 if survives else 0,)


def test_spring_works_through_its_buffer_after_a_cancel():
    changes = {"publishers.p.rate": None, "publishers.p.count": 20}
    slow = {"handler": {"time": "1s"}, "prefetch": 250}
    assert counts(run(restart("12s", client="spring-boot-3", **slow), changes), "duplicates") == (10,)
    assert counts(run(restart("12s", **slow), changes), "duplicates") == (1,)


def test_spring_goes_on_without_one_queue_and_looks_for_it_each_minute():
    scenario = restart(client="spring-boot-3", queue=["work", "other"])
    scenario["publishers"].append({"name": "late", "node": "node2", "routing_key": "other", "start": "30s", "count": 1})
    result = run(scenario)
    assert kinds(result) == []
    assert result["queues"]["other"]["max_depth"] <= 1
    assert 75_000 < result["consumers"]["c"]["latency_ms"]["max"] < 77_000


def test_a_cancel_that_is_ignored_leaves_the_other_queues_served():
    scenario = restart(client="java", queue=["work", "other"])
    scenario["publishers"].append({"name": "late", "node": "node2", "routing_key": "other", "start": "30s", "count": 5})
    result = run(scenario)
    assert (result["queues"]["other"]["processed"], result["queues"]["work"]["pending"]) == (5, 199)


@pytest.mark.parametrize(("client", "node"), [("celery", "node2"), ("java", "node1")])
def test_a_recovery_that_meets_a_queue_that_is_down_ends_there(client, node):
    result = run(restart(client=client, node=node))
    assert "client_gone" in kinds(result)
    assert "NOT_FOUND" in worst(result)["text"]


def test_celery_survives_a_deleted_queue():
    deletion = [{"kind": "queue_deleted", "target": "work", "at": "1s"}]
    result = run(restart(client="celery"), {"faults": deletion, "publishers.p.start": "10s"})
    assert counts(result, "processed") + of_consumer(result, "connections_lost") == (300, 1)


def test_the_consumer_timeout_of_4_3_is_a_cancel():
    scenario = {
        "broker": {"version": "4.3", "consumer_timeout": "10s"},
        "queues": [{"name": "work", "arguments": QUORUM}],
        "publishers": [{"name": "p", "routing_key": "work", "count": 3}],
        "consumers": [{"name": "c", "client": "java", "queue": "work", "prefetch": 1, "handler": {"time": "20s"}}],
    }
    result = run(scenario)
    assert of_consumer(result, "handler_calls") == (1,)
    assert "(the consumer timeout)" in worst(result)["text"]


def countdowns(version="3.13", arguments=None, **consumer):
    classes = [{"name": "eta", "count": 4}, {"name": "now", "count": 10}]
    worker = {"client": "celery", "handler": {"time": "1s"}, "classes": [{"name": "eta", "delay": "1h"}], **consumer}
    return {
        "broker": {"version": version, "consumer_timeout": "3h"},
        "duration": "2h",
        "queues": [{"name": "celery", "arguments": arguments or {}}],
        "publishers": [{"name": "p", "client": "celery", "routing_key": "celery", "count": 14, "classes": classes}],
        "consumers": [{"name": "c", "queue": "celery", **worker}],
    }


@pytest.mark.parametrize(
    ("scenario", "blocks"),
    [
        (countdowns(), False),
        (countdowns(arguments=QUORUM), True),
        (countdowns("4.2"), True),
        (countdowns("4.2", global_prefetch=True), False),
        (countdowns("4.3", global_prefetch=True), True),
        (countdowns(prefetch_grows=False), True),
    ],
)
def test_countdowns_block_celery_unless_its_prefetch_can_grow(scenario, blocks):
    result = run(scenario)
    assert counts(result, "processed") == (14,)
    assert (result["consumers"]["c"]["classes"]["now"]["latency_ms"]["p50"] > 20_000) == blocks


def test_a_prefetch_that_has_grown_shrinks_again():
    scenario = countdowns()
    scenario["publishers"].append({"name": "later", "routing_key": "celery", "start": "90min", "count": 20})
    assert run(scenario, {"duration": "5400500ms"})["queues"]["celery"]["unacked"] == 4


def test_celery_exits_on_the_consumer_timeout_unless_it_has_a_supervisor():
    changes = {"broker.consumer_timeout": "30min", "publishers.p.count": 1}
    result = run(countdowns("4.2"), changes)
    assert counts(result, "processed", "stuck") == (0, 1)
    assert "PRECONDITION_FAILED" in worst(result)["text"]
    assert counts(run(countdowns("4.2", restart_after="10s"), changes), "processed") == (1,)


def test_celery_finishes_its_running_task_when_a_channel_error_ends_it():
    changes = {"broker.consumer_timeout": "1min", "consumers.c.classes": [], "consumers.c.handler.time": "5min"}
    result = run(countdowns("4.2", restart_after="10s"), changes)
    assert counts(result, "processed", "lost") == (14, 0)
    assert result["consumers"]["c"]["breakdowns"] > 0


def two_queues(version="4.2", arguments=None, **consumer):
    return {
        "broker": {"version": version},
        "exchanges": [{"name": "x", "type": "fanout"}],
        "queues": [{"name": "a"}, {"name": "b", "arguments": arguments or {}}],
        "bindings": [{"source": "x", "destination": name} for name in "ab"],
        "publishers": [{"name": "p", "exchange": "x", "count": 10}],
        "consumers": [{"name": "c", "queue": ["a", "b"], "prefetch": 3, "handler": {"time": "1s"}, **consumer}],
    }


@pytest.mark.parametrize(("version", "is_global", "held"), [("4.2", False, 6), ("4.2", True, 3), ("4.3", True, 6)])
def test_a_prefetch_counts_for_each_queue_unless_it_is_global(version, is_global, held):
    result = run(two_queues(version, global_prefetch=is_global), {"duration": "500ms"})
    assert sum(queue["unacked"] for queue in result["queues"].values()) == held
    assert has_note(result, "has no global prefetch") == (version == "4.3")


def test_one_pool_serves_both_queues_and_neither_copy_is_a_duplicate():
    result = run(two_queues(deduplicate="memory"))
    assert counts(result, "processed", "duplicates") + of_consumer(result, "handler_calls") == (10, 0, 20)
    assert result["consumers"]["c"]["latency_ms"]["max"] == pytest.approx(20_000, rel=0.01)
    assert result["consumers"]["c"]["queues"] == ["a", "b"]


def test_a_quorum_queue_refuses_a_global_prefetch():
    result = run(two_queues(arguments=QUORUM, global_prefetch=True))
    assert counts(result, "processed") == (0,)
    assert "does not support global qos" in worst(result)["text"]


def test_a_queue_of_the_list_may_be_idle():
    assert kinds(run(two_queues(), {"bindings": [{"source": "x", "destination": "b"}]})) == []


def test_two_queues_together_can_overload_their_workers():
    changes = {"publishers.p.count": None, "duration": "5min"}
    assert set(kinds(run(two_queues(), {**changes, "publishers.p.rate": "0.7/s"}))) == {"overload"}
    assert kinds(run(two_queues(), {**changes, "publishers.p.rate": "0.4/s"})) == []


@pytest.mark.parametrize(
    ("consumer", "complaint"),
    [
        ({"queue": []}, "no queue"),
        ({"queue": ["a", "a"]}, "twice"),
        ({"queue": ["a", "z"]}, "'z'"),
        ({"fetch": "get"}, "one queue"),
    ],
)
def test_a_bad_list_of_queues_is_refused(consumer, complaint):
    with pytest.raises(brokersim.InputError, match=complaint):
        run(two_queues(**consumer))


def deploy(downtime="forever", **consumer):
    """Ten jobs of 4 s are prefetched, and SIGTERM comes 1 s into the first."""
    return {
        "queues": [{"name": "jobs"}],
        "publishers": [{"name": "p", "routing_key": "jobs", "count": 10}],
        "consumers": [{"name": "c", "queue": "jobs", "handler": {"time": "4s"}, **consumer}],
        "faults": [{"kind": "consumer_stop", "at": "1s", "for": downtime}],
    }


@pytest.mark.parametrize(
    ("consumer", "finished", "left", "interrupted"),
    [
        ({}, 0, 10, 1),
        ({"on_stop": "close"}, 1, 10, 0),
        ({"on_stop": "finish_call"}, 1, 9, 0),
        ({"on_stop": "finish_call", "grace_period": "2s"}, 0, 10, 1),
        ({"on_stop": "finish_call", "concurrency": 3, "prefetch": 2}, 3, 7, 0),
        ({"on_stop": "finish_buffer"}, 7, 3, 1),
        ({"on_stop": "finish_buffer", "prefetch": 3}, 3, 7, 0),
        ({"on_stop": "finish_buffer", "fetch": "get"}, 1, 9, 0),
        ({"on_stop": "finish_buffer", "batch": {"size": 20}, "grace_period": "1min"}, 10, 0, 0),
        ({"client": "spring-boot-3", "grace_period": "1h"}, 1, 9, 1),
        ({"client": "celery"}, 1, 9, 0),
        ({"client": "pika"}, 0, 10, 1),
    ],
)
def test_what_a_stop_finishes_and_what_it_leaves(consumer, finished, left, interrupted):
    result = run(deploy(**consumer))
    assert of_consumer(result, "processed", "interrupted_calls") == (finished, interrupted)
    assert result["queues"]["jobs"]["ready"] == left


def test_the_kill_loses_a_task_that_was_acknowledged_early():
    result = run(deploy("5s", client="celery", grace_period="2s"))
    assert counts(result, "lost", "processed") == (1, 9)
    assert has_note(result, "grace_period")


@pytest.mark.parametrize(("on_stop", "lost"), [("finish_call", 9), ("finish_buffer", 0)])
def test_without_acks_only_a_finished_buffer_is_safe(on_stop, lost):
    assert counts(run(deploy("5s", ack="no_ack", on_stop=on_stop, grace_period="1min")), "lost") == (lost,)


def test_the_downtime_counts_from_the_exit():
    result = run(deploy("5s", on_stop="finish_call"))
    assert counts(result, "processed", "duplicates") == (10, 0)
    assert result["consumers"]["c"]["latency_ms"]["max"] == pytest.approx(45_000, rel=0.01)


def test_a_shared_process_waits_for_its_slowest_consumer():
    scenario = deploy(on_stop="finish_call", connection="app")
    scenario["queues"].append({"name": "idle"})
    scenario["consumers"].insert(0, {"name": "quick", "queue": "idle", "connection": "app", "on_stop": "finish_call"})
    assert of_consumer(run(scenario), "processed", "interrupted_calls") == (1, 0)


def test_a_stop_is_not_over_while_the_process_winds_down():
    scenario = deploy("1s", on_stop="finish_call", grace_period="10min", handler={"time": "3min"})
    assert has_note(run(scenario, {"duration": "1min", "publishers.p.count": 1}), "was not over when the run ended")


def test_the_story_of_a_call_that_a_stop_repeats_names_the_key():
    story = str(brokersim.Scenario(deploy("5s", on_stop="close")).run().explain("p/1"))
    assert "consumers.c.on_stop: finish_call" in story


def test_a_hunt_finds_the_cancel_on_the_second_queue_of_a_consumer():
    scenario = restart(client="java", queue=["other", "work"], failover=False)
    found = brokersim.Scenario(scenario).set("faults", None).set("publishers.p.count", 30)
    assert "cancelled its subscription" in str(found.hunt(kinds=["broker_restart"]))


def test_a_process_that_a_cancel_ends_for_good_is_reported_with_that_cancel():
    result = run(restart(on_cancel="crash", max_restarts=0))
    assert kinds(result) == ["client_gone"]
    assert "cancelled its subscription" in worst(result)["text"]


def backlog(**consumer):
    """1,000 messages of 100 ms each, which one worker takes 100 s for."""
    return {
        "duration": "5min",
        "queues": [{"name": "work", "arguments": {"x-message-ttl": 60_000}}],
        "publishers": [{"name": "p", "routing_key": "work", "count": 1000}],
        "consumers": [{"name": "c", "queue": "work", "prefetch": 1, "handler": {"time": "100ms"}, **consumer}],
    }


def test_workers_are_added_ten_seconds_apart_while_they_are_busy():
    assert counts(run(backlog()), "lost")[0] == pytest.approx(400, abs=10)
    assert counts(run(backlog(max_concurrency=2)), "processed") == (1000,)
    # Workers join at 1.2, 11.2 and 21.2 s, so by then 512 messages are done, and four take 12.2 s for the rest.
    assert run(backlog(max_concurrency=4))["consumers"]["c"]["latency_ms"]["max"] == pytest.approx(33_400, rel=0.03)


def test_workers_that_share_a_channel_cannot_vary():
    with pytest.raises(brokersim.InputError, match="channel: per_worker"):
        run(backlog(max_concurrency=2, channel="shared"))


def test_queues_that_share_a_prefetch_take_turns():
    names = ["a", "b", "c"]
    consumer = {"queue": names, "prefetch": 1, "global_prefetch": True, "handler": {"time": "10ms"}, "start": "1s"}
    result = run(
        {
            "duration": "2s",
            "queues": [{"name": name} for name in names],
            "publishers": [{"name": f"to-{name}", "routing_key": name, "count": 200} for name in names],
            "consumers": [{"name": "worker", **consumer}],
        }
    )
    assert [result["queues"][name]["processed"] for name in names] == pytest.approx([30, 30, 30], abs=2)
