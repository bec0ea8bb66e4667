"""Shovels, written and imported. What a test says of RabbitMQ was seen on one 4.2.5 node, unless it needs a cluster."""

import json
import pickle

import pytest
from command import launch
from judged import CAREFUL, QUORUM, counts, kinds, run

import brokersim

MODES = ["on-confirm", "on-publish", "no-ack"]
FULL = {"x-max-length": 10, "x-overflow": "reject-publish"}


def shovel(name="mover", beside=None, **value):
    value = {key.replace("_", "-"): item for key, item in value.items() if item is not None}
    return {"name": name, "component": "shovel", "value": value, **(beside or {})}


def moving(mode="on-confirm", source=None, destination=None, beside=None, value=None, **keys):
    """100 messages in a second go from queue a through a shovel to queue b and its consumer."""
    return {
        "queues": [{"name": "a", "arguments": source or {}}, {"name": "b", "arguments": destination or {}}],
        "parameters": [shovel(beside=beside, **{"src_queue": "a", "dest_queue": "b", **(value or {})}, ack_mode=mode)],
        "publishers": [{"name": "api", "routing_key": "a", "rate": "100/s", "count": 100, **CAREFUL}],
        "consumers": [{"name": "worker", "queue": "b"}],
        **keys,
    }


def causes(result):
    return {cause: count for cause, count in result["lost_by_cause"].items() if count}


def advice(result):
    return result["causes"][0]["prevented_by"]


@pytest.mark.parametrize("mode", MODES)
def test_a_healthy_shovel_moves_everything_in_order_and_ignores_the_network(mode):
    result = run(moving(mode, network={"rtt": "200ms"}))
    assert counts(result, "processed", "duplicates", "reordered") == (100, 0, 0)
    assert (kinds(result), result["outcome"], result["not_modelled"]) == ([], "drained", [])
    assert result["consumers"]["shovel/mover"]["processed"] == 100
    assert result["consumers"]["worker"]["latency_ms"]["p50"] < 220


def test_moving_a_message_does_not_finish_it():
    assert counts(run(moving(consumers=[])), "processed", "parked") == (0, 100)


def test_a_copy_that_the_destination_has_already_is_a_duplicate():
    scenario = moving(bindings=[{"source": "amq.fanout", "destination": name} for name in "ab"])
    result = run(scenario, {"publishers.api.exchange": "amq.fanout"})
    assert counts(result, "processed", "duplicates") == (100, 100)


@pytest.mark.parametrize("mode", MODES)
def test_only_on_confirm_loses_nothing_when_the_broker_is_killed(mode):
    faults = [{"kind": "broker_kill", "at": "1050ms"}]
    scenario = moving(mode, QUORUM, QUORUM, {"start": "1s"}, faults=faults)
    result = run(scenario, {"publishers.api.count": 5000, "publishers.api.rate": "10000/s"})
    assert result["messages"]["processed"] + result["messages"]["lost"] == 5000
    if mode == "on-confirm":
        assert (result["messages"]["lost"], kinds(result)) == (0, [])
    elif mode == "no-ack":
        assert advice(result) == "parameters.mover.value.ack-mode: on-confirm"


@pytest.mark.parametrize(("mode", "lost"), [("on-confirm", 0), ("on-publish", 0), ("no-ack", 100)])
def test_an_alarm_leaves_deliveries_in_the_shovels_memory(mode, lost):
    alarm = {"kind": "memory_alarm", "at": "1500ms", "for": "2s"}
    scenario = moving(mode, beside={"start": "2s"}, faults=[alarm])
    assert counts(run(scenario), "processed", "lost") == (100, 0)
    result = run(scenario, {"faults": [alarm, {"kind": "broker_restart", "at": "3s"}]})
    assert counts(result, "processed", "lost") == (100 - lost, lost)


def test_a_full_destination_loses_or_loops():
    careless = run(moving("on-publish", destination=FULL, consumers=[]))
    assert causes(careless) == {"queue_full": 90}
    assert advice(careless).startswith("parameters.mover.value.ack-mode: on-confirm")
    limited = run(moving(source={"x-queue-type": "quorum"}, destination=FULL, consumers=[]))
    assert limited["messages"]["lost"] == 90
    looping = run(moving(destination=FULL, consumers=[]))
    assert (looping["outcome"], *counts(looping, "lost", "stuck")) == ("livelock", 0, 90)


def test_a_refusal_that_is_made_good_leaves_no_debt():
    result = run(moving(destination=FULL), {"consumers.worker.start": "300ms"})
    assert (*counts(result, "processed", "duplicates"), kinds(result)) == (100, 0, [])


def test_a_deleted_destination_is_owed_and_not_declared_again():
    result = run(moving(consumers=[], faults=[{"kind": "queue_deleted", "target": "b", "at": "0s", "for": "505ms"}]))
    assert causes(result) == {"route_removed": 51}
    assert result["queues"]["b"]["lost"] == 51


def test_it_restarts_at_once_and_then_after_its_delay():
    resets = [{"kind": "connection_reset", "target": "shovel/mover", "at": at} for at in ("205ms", "505ms")]
    assert run(moving(faults=resets[:1]))["consumers"]["worker"]["latency_ms"]["max"] < 20
    assert 4900 < run(moving(faults=resets))["consumers"]["worker"]["latency_ms"]["max"] < 5100
    stays_down = run(moving(value={"reconnect_delay": 0}, faults=resets[:1]))
    assert (stays_down["messages"]["processed"], kinds(stays_down)) == (21, ["client_gone"])


def test_it_declares_a_deleted_source_again():
    result = run(moving(faults=[{"kind": "queue_deleted", "target": "a", "at": "505ms"}]))
    assert result["messages"]["processed"] == 100


def test_faults_of_all_clients_leave_it_alone():
    result = run(moving("no-ack", faults=[{"kind": "consumer_crash", "at": "505ms"}]))
    assert result["consumers"]["shovel/mover"]["latency_ms"]["max"] < 20


@pytest.mark.parametrize(("kind", "wait"), [("broker_restart", 0), ("broker_kill", 0), ("power_loss", 60)])
def test_another_node_takes_it_over(kind, wait):
    faults = [{"kind": kind, "target": "node3", "at": "505ms", "for": "forever"}]
    result = run(moving(beside={"node": "node3"}, broker={"nodes": 3}, faults=faults))
    assert counts(result, "processed", "lost") == (100, 0)
    assert wait - 1 < result["consumers"]["worker"]["latency_ms"]["max"] / 1000 < wait + 1


@pytest.mark.parametrize(("limit", "moved"), [("queue-length", 51), (20, 20)])
def test_it_deletes_itself(limit, moved):
    result = run(moving(beside={"start": "505ms"}, value={"src_delete_after": limit}))
    assert (*counts(result, "processed", "parked", "duplicates"), kinds(result)) == (moved, 100 - moved, 0, [])
    assert any("deleted itself" in note for note in result["notes"])


def test_what_is_published_while_it_is_down_misses_its_own_queue():
    fault = {"kind": "connection_reset", "target": "shovel/mover", "at": "505ms", "for": "2s"}
    scenario = moving(value={"src_queue": None, "src_exchange": "amq.direct", "src_exchange_key": "a"})
    assert run(scenario, {"publishers.api.exchange": "amq.direct"})["messages"]["processed"] == 100
    result = run(scenario, {"publishers.api.exchange": "amq.direct", "faults": [fault]})
    assert causes(result) == {"route_removed": 49}
    assert "src-queue" in advice(result)


def test_it_replays_dead_letters_with_their_history():
    scenario = {
        "queues": [{"name": "b", "arguments": {"x-dead-letter-exchange": "amq.fanout"}}, {"name": "a"}],
        "bindings": [{"source": "amq.fanout", "destination": "a"}],
        "parameters": [shovel(src_queue="a", dest_exchange="")],
        "publishers": [{"name": "api", "routing_key": "b", "count": 10, **CAREFUL}],
        "consumers": [{"name": "worker", "queue": "b", "handler": {"fail_first": 3, "on_failure": "reject"}}],
    }
    assert counts(run(scenario), "processed", "duplicates") == (10, 0)
    poison = {"consumers.worker.handler": {"failure_rate": 1, "on_failure": "reject"}, "duration": "2s"}
    assert run(scenario, poison)["outcome"] == "livelock"


def export(directory, **value):
    """Vhosts shop and bank each have an exchange `orders` with a queue `in`. The shovel is defined in shop."""
    both = [{"vhost": vhost} for vhost in ("shop", "bank")]
    binding = {"source": "orders", "destination": "in", "destination_type": "queue", "routing_key": "new"}
    value = {"src_uri": "amqp://app:SEKRET@localhost/shop", "dest_uri": "amqp:///bank", "src_queue": "in", **value}
    document = {
        "rabbit_version": "4.2.5",
        "vhosts": [{"name": name} for name in ("/", "shop", "bank")],
        "exchanges": [{"name": "orders", "type": "direct", "durable": True, **vhost} for vhost in both],
        "queues": [{"name": "in", "durable": True, **vhost} for vhost in both],
        "bindings": [binding | vhost for vhost in both],
        "parameters": [shovel(beside={"vhost": "shop"}, **value)],
    }
    (directory / "export.json").write_text(json.dumps(document))
    publisher = {"name": "api", "vhost": "shop", "exchange": "orders", "routing_key": "new", "count": 50, **CAREFUL}
    return {
        "definitions": str(directory / "export.json"),
        "publishers": [publisher | {"rate": "100/s"}],
        "consumers": [{"name": "worker", "vhost": "bank", "queue": "in"}],
    }


def test_an_imported_shovel_keeps_exchange_and_key_in_another_vhost(tmp_path):
    result = run(export(tmp_path))
    assert (result["queues"]["bank/in"]["processed"], kinds(result)) == (50, [])
    unbound = run(export(tmp_path, dest_exchange_key="old"))
    assert causes(unbound) == {"republish_unroutable": 50}
    faults = [{"kind": "binding_removed", "target": "bank/in", "at": "255ms"}]
    assert causes(run(export(tmp_path), {"faults": faults})) == {"route_removed": 24}


def test_a_hash_of_the_id_spreads_what_a_shovel_brings_from_another_vhost():
    far = {"vhost": "far"}
    hashing = {"name": "shards", "type": "x-consistent-hash", "arguments": {"hash-property": "message_id"}}
    result = run(
        moving(
            value={"dest_uri": "amqp:///far", "dest_queue": None, "dest_exchange": "shards"},
            exchanges=[hashing | far],
            queues=[{"name": "a"}, {"name": "b"} | far, {"name": "c"} | far],
            bindings=[{"source": "shards", "destination": name, "routing_key": "1"} | far for name in "bc"],
            consumers=[],
        )
    )
    assert 30 < result["queues"]["far/b"]["pending"] < 70


def test_a_uri_without_a_path_means_the_root_vhost(tmp_path):
    result = run(export(tmp_path, dest_uri="amqp://", dest_queue="in") | {"consumers": []})
    assert result["queues"]["in"]["pending"] == 50


@pytest.mark.parametrize(
    "value",
    [
        {"dest_uri": "amqp://app:SEKRET@far/bank"},
        {"dest_uri": ["amqp:///bank", "amqp://localhost:5673/bank"]},
        {"dest_uri": "amqp:///nowhere"},
        {"dest_protocol": "amqp10"},
        {"src_protocol": "amqp10", "src_queue": None, "src_address": "/queues/in"},
        {"ack_mode": "sometimes"},
    ],
)
def test_other_brokers_and_protocols_stay_unmodelled(tmp_path, value):
    scenario = brokersim.Scenario(export(tmp_path, **value) | {"consumers": []})
    result = scenario.run().to_dict()
    assert result["messages"]["unmodelled"] == 50
    assert "SEKRET" not in json.dumps(result) + str(pickle.dumps(scenario))


def test_one_key_of_an_imported_shovel_can_be_set(tmp_path):
    scenario = export(tmp_path, dest_uri="amqp://rabbit/bank")
    assert run(scenario, {"parameters.mover.value.dest-uri": "amqp:///bank"})["messages"]["processed"] == 50


@pytest.mark.parametrize("mode", MODES)
def test_a_missing_destination_exchange_never_passes(tmp_path, mode):
    result = run(export(tmp_path, dest_exchange="gone", ack_mode=mode) | {"consumers": [], "duration": "1min"})
    assert kinds(result)
    assert (result["messages"]["lost"] > 0) == (mode != "on-confirm")
    assert any("no exchange 'gone'" in note for note in result["notes"])


def test_an_idle_imported_shovel_is_no_objection(tmp_path):
    result = run(export(tmp_path), {"publishers.api.vhost": "bank"})
    assert (result["messages"]["processed"], kinds(result), result["outcome"]) == (50, [], "drained")


def test_the_other_commands_follow_a_shovel(tmp_path):
    path = tmp_path / "scenario.json"
    path.write_text(json.dumps(export(tmp_path, ack_mode="no-ack", dest_publish_properties={"delivery_mode": 1})))
    story = launch("explain", path, "api/1").stdout
    assert "'shovel/shop/mover' publishes a copy onward" in story
    assert "a shovel takes it" in launch("estimate", path).stdout
    shown = launch("show", path).stdout
    assert "no-ack" in shown
    hunted = launch("hunt", path, "--kinds", "broker_restart", "--budget", "30", "--json")
    assert hunted.returncode == 1, hunted.stderr
    assert "SEKRET" not in story + shown + hunted.stdout


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"src_exchange": "amq.topic"}, "either a src-queue or a src-exchange"),
        ({"dest_queue": None, "dest_exchange": "amq.topik"}, "Did you mean 'amq.topic'"),
        ({"prefetch": 5}, "unknown key 'prefetch'"),
        ({"dest_uri": "amqp:///other"}, "no vhost 'other'"),
        ({"dest_queue": "c", "dest_predeclared": True}, "no queue 'c'"),
    ],
)
def test_a_slip_in_a_written_shovel_is_refused(value, message):
    with pytest.raises(brokersim.InputError, match=message):
        run(moving(value=value))
