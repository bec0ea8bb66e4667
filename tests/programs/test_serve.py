"""`serve`, as docs/reference/serve.md describes it."""

import json
import socket
import sys
import time
from pathlib import Path

import pika
import pytest
from command import launch

import brokersim

EXPORT = Path(__file__).parents[1] / "sim/export.json"
PERSISTENT = pika.BasicProperties(delivery_mode=2)


def connect(url, name=None):
    parameters = pika.URLParameters(url)
    parameters.client_properties = {"connection_name": name} if name else None
    channel = pika.BlockingConnection(parameters).channel()
    channel.confirm_delivery()
    return channel


def depth(channel, queue):
    return channel.queue_declare(queue, passive=True).method.message_count


@pytest.fixture
def broker():
    with brokersim.serve() as server:
        yield server


def test_the_clock_leaps_and_the_dead_letter_has_the_brokers_time(broker):
    channel = connect(broker.url + "?heartbeat=1")
    channel.queue_declare("due")
    late = {"x-message-ttl": 1_800_000, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "due"}
    channel.queue_declare("waiting", arguments=late)
    channel.basic_publish("", "waiting", b"x")
    broker.advance("29min")
    assert depth(channel, "due") == 0
    channel.basic_publish("brokersim.control", "advance", b"1min")
    [death] = channel.basic_get("due")[1].headers["x-death"]
    assert death["time"].timestamp() == pytest.approx(time.time() + 1800, abs=20)


@pytest.mark.parametrize("kind", ["broker_restart", "broker_kill"])
def test_a_stopped_broker_refuses_and_keeps_only_what_is_persistent(broker, kind):
    channel = connect(broker.url)
    channel.queue_declare("q", durable=True)
    channel.basic_publish("", "q", b"kept", PERSISTENT)
    channel.basic_publish("", "q", b"gone")
    broker.strike(kind, downtime="1h")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", broker.port))
    with pytest.raises(pika.exceptions.AMQPConnectionError):
        depth(channel, "q")
    broker.advance("1h")
    assert depth(connect(broker.url), "q") == 1


def test_a_fault_strikes_the_named_connection_and_spares_the_one_that_asks(broker):
    asker, one, other = connect(broker.url), connect(broker.url, "one"), connect(broker.url)
    for body, victim, survivor in [
        ("{kind: connection_reset, target: one}", one, other),
        ("connection_reset", other, asker),
    ]:
        asker.basic_publish("brokersim.control", "fault", body)
        with pytest.raises(pika.exceptions.StreamLostError):
            victim.queue_declare("q")
        survivor.queue_declare("q")


@pytest.mark.parametrize(
    ("verb", "body", "reason"),
    [
        ("advnce", "1s", "Did you mean"),
        ("advance", "soon", "advance"),
        ("fault", "{kind: connection_reset, target: nobody}", "no connection"),
        ("fault", "consumer_crash", "strikes a process"),
        ("fault", "{kind: partition, target: node1}", "needs broker.nodes above 1"),
    ],
)
def test_a_wrong_request_closes_the_channel_with_its_reason(broker, verb, body, reason):
    with pytest.raises(pika.exceptions.ChannelClosedByBroker, match=reason):
        connect(broker.url).basic_publish("brokersim.control", verb, body)


def test_an_alarm_blocks_a_publisher_until_it_is_over(broker):
    connection = pika.BlockingConnection(pika.URLParameters(broker.url))
    told = []
    connection.add_on_connection_blocked_callback(lambda *_: (told.append("blocked"), broker.advance("1h")))
    connection.add_on_connection_unblocked_callback(lambda *_: told.append("unblocked"))
    channel = connection.channel()
    broker.strike("memory_alarm", downtime="1h")
    channel.basic_publish("", "q", b"x")
    for _ in range(100):
        connection.process_data_events(0 if len(told) == 2 else 0.05)
    assert told == ["blocked", "unblocked"]


def test_a_quorum_queue_outlives_its_leader_in_a_cluster():
    with brokersim.serve(brokersim.Scenario(broker={"nodes": 3})) as broker:
        first = connect(broker.nodes["node1"])
        first.queue_declare("quorum", durable=True, arguments={"x-queue-type": "quorum"})
        first.queue_declare("classic", durable=True)
        first.basic_publish("", "quorum", b"x")
        broker.strike("broker_kill", target="node1", downtime="1h")
        broker.advance("10s")
        second = connect(broker.url)
        assert second.basic_get("quorum")[2] == b"x"
        with pytest.raises(pika.exceptions.NackError):
            second.basic_publish("", "classic", b"x")


def test_closed_channels_are_forgotten_without_harm_to_those_in_use(broker):
    keeper = connect(broker.url)
    keeper.queue_declare("q", durable=True, arguments={"x-queue-type": "quorum", "x-delivery-limit": -1})
    keeper.basic_publish("", "q", b"x")
    for _ in range(30):
        with pika.BlockingConnection(pika.URLParameters(broker.url)) as connection:
            for _ in range(40):
                with connection.channel() as channel:
                    assert channel.basic_get("q")[2] == b"x"
    assert keeper.basic_get("q")[1].headers["x-delivery-count"] == 1200


def test_a_command_gets_the_url_and_what_it_declared_can_be_audited(tmp_path):
    code = """if True:
        import os, sys, pika
        channel = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"])).channel()
        channel.exchange_declare("shop", "topic", durable=True)
        channel.queue_declare("jobs", durable=True, arguments={"x-dead-letter-exchange": "missing"})
        channel.queue_bind("jobs", "shop", "#")
        channel.queue_bind(channel.queue_declare("", exclusive=True).method.queue, "shop", "#")
        channel.queue_delete("jobs")
        sys.exit(7)"""
    done = launch("serve", "--definitions-out", tmp_path / "d.json", "--", sys.executable, "-c", code)
    assert (done.returncode, "stores nothing" in done.stderr) == (7, True)
    declared = json.loads((tmp_path / "d.json").read_text())
    assert [it["name"] for it in declared["exchanges"] + declared["queues"]] == ["shop", "jobs"]
    assert [it["destination"] for it in declared["bindings"]] == ["jobs"]
    assert "missing" in launch("audit", tmp_path / "d.json").stdout


def test_it_starts_from_an_export_and_a_taken_port_is_named():
    queue = json.loads(EXPORT.read_text())["queues"][0]
    with brokersim.serve(EXPORT, logins={"app": "pw"}) as broker:
        url = f"amqp://app:pw@127.0.0.1:{broker.port}/{queue['vhost'].replace('/', '%2F')}"
        assert depth(connect(url), queue["name"]) == 0
        done = launch("serve", "--port", broker.port)
    assert (done.returncode, "Address already in use" in done.stderr) == (2, True)


def test_a_route_beyond_the_limit_closes_only_its_channel():
    chain = [{"name": f"x{n}", "type": "fanout"} for n in range(1100)]
    links = [{"source": f"x{n}", "destination": f"x{n + 1}", "destination_type": "exchange"} for n in range(1099)]
    with brokersim.serve(brokersim.Scenario(exchanges=chain, bindings=links)) as broker:
        other = connect(broker.url)
        with pytest.raises(pika.exceptions.ChannelClosedByBroker, match="1,000 exchanges"):
            connect(broker.url).basic_publish("x0", "", b"x")
        other.queue_declare("q")


def test_a_channel_that_deletes_its_own_queue_hears_of_that_before_the_cancel(broker):
    channel = connect(broker.url)
    channel.queue_declare("q")
    channel.basic_consume("q", print)
    order = []
    channel._impl.add_on_cancel_callback(lambda _: order.append("cancel"))
    channel._impl.queue_delete("q", callback=lambda _: order.append("delete-ok"))
    channel.queue_declare("fence")
    assert order == ["delete-ok", "cancel"]
