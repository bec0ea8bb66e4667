"""The consistent-hash and delayed-message exchanges under load."""

import json

import pytest
from command import launch

HASH = """\
exchanges: [{name: h, type: x-consistent-hash, arguments: {hash-property: message_id}}]
queues: [{name: a}, {name: b}, {name: first}]
bindings: [{source: h, destination: a, routing_key: "1"}, {source: h, destination: b, routing_key: "1"}]
publishers: [{name: p, exchange: h, routing_key: k, count: 1000}]
"""
DELAY = """\
exchanges: [{name: later, type: x-delayed-message, arguments: {x-delayed-type: direct}}]
queues: [{name: work, arguments: {x-queue-type: quorum}}]
bindings: [{source: later, destination: work, routing_key: k}]
publishers:
  - name: p
    exchange: later
    routing_key: k
    count: 100
    rate: 20/s
    size: 100
    persistent: true
    headers: {x-delay: 25000}
    confirm: {strategy: single}
consumers: [{name: c, queue: work}]
faults: [{kind: broker_kill, at: 5s, for: 5s}]
"""


@pytest.fixture
def call(tmp_path):
    def call(text, *changes, command="run"):
        (tmp_path / "s.yaml").write_text(text)
        return launch(command, tmp_path / "s.yaml", "--json", *[part for each in changes for part in ("--set", each)])

    return call


@pytest.fixture
def run(call):
    return lambda text, *changes: json.loads(call(text, *changes).stdout)


def bound(*pairs):
    return "bindings=" + json.dumps([{"source": "h", "destination": queue, "routing_key": key} for queue, key in pairs])


@pytest.mark.parametrize(
    ("changes", "share"),
    [
        ([], 0.5),
        (["publishers.p.declare_on=publish", "publishers.p.declare_queues=[a]"], 0.5),
        (["exchanges.h.arguments.hash-property=correlation_id"], 0.5),
        ([bound(("a", "1"), ("b", "3"))], 0.25),
        ([bound(("a", "1"), ("b", "1"), ("a", "9"))], 0.5),
        (["publishers.p.classes=[{name: x, share: 0.1}, {name: y}]"], 0.5),
        (
            [
                "publishers.p={name: p, routing_key: first, count: 1000}",
                "consumers=[{name: c, queue: first}]",
                "consumers.c.handler.publish.exchange=h",
            ],
            0.5,
        ),
    ],
)
def test_ids_spread_messages_by_the_weights(run, changes, share):
    result = run(HASH, *changes)
    ready = [result["queues"][name]["ready"] for name in "ab"]
    assert (sum(ready), result["messages"]["lost"]) == (1000, 0)
    assert ready[0] / 1000 == pytest.approx(share, abs=0.05)


def test_messages_of_one_second_share_a_timestamp(run):
    paced = ("publishers.p.rate={burst: {size: 10, every: 1s}}", "exchanges.h.arguments.hash-property=timestamp")
    ready = run(HASH, *paced)["queues"]["a"]["ready"]
    assert ready % 10 == 0
    assert 300 < ready < 700


def test_messages_without_the_hashed_header_all_go_one_way(run):
    result = run(HASH, "exchanges.h.arguments={hash-header: user}")
    assert sorted(result["queues"][name]["ready"] for name in "ab") == [0, 1000]


def test_removing_one_of_two_bindings_takes_the_queue_off_the_ring(run):
    fault = "faults=[{kind: binding_removed, target: a, routing_key: '9', at: 0s}]"
    result = run(HASH, bound(("a", "1"), ("b", "1"), ("a", "9")), fault, "publishers.p.start=1s")
    assert result["queues"]["b"]["ready"] == 1000


@pytest.mark.parametrize(
    ("changes", "lost"),
    [
        ([], range(15, 41)),
        (["faults.0.at=7.1s"], [0]),
        (["faults.0.kind=broker_restart"], [0]),
        (["faults.0.kind=power_loss", "faults.0.at=20s"], [100]),
        (["faults.0.kind=power_loss", "faults.0.at=41s", "publishers.p.headers.x-delay=60000"], [0]),
        (["publishers.p.size=64KiB"], [0]),
        (["broker.nodes=3", "publishers.p.node=node2", "faults.0.target=node2"], range(15, 41)),
        (["broker.nodes=3", "publishers.p.node=node2", "faults.0.target=node3"], [0]),
    ],
)
def test_a_delayed_message_is_confirmed_before_it_is_written(run, changes, lost):
    result = run(DELAY, *changes)
    messages = result["messages"]
    assert messages["confirmed_lost"] in lost
    assert messages["processed"] + result["lost_by_cause"].get("delay_not_written", 0) == 100


def test_a_kill_routes_again_what_was_just_routed(run):
    burst = ("publishers.p.rate=null", "publishers.p.count=20", "publishers.p.headers.x-delay=2500", "faults.0.at=3.2s")
    messages = run(DELAY, *burst)["messages"]
    assert (messages["processed"], messages["duplicates"]) == (20, 20)


def test_delayed_messages_wait_for_their_node(run):
    cluster = (
        "broker.nodes=3",
        "publishers.p.node=node2",
        "faults=[{kind: broker_restart, target: node2, at: 9s, for: 60s}]",
    )
    assert run(DELAY, *cluster)["consumers"]["c"]["latency_ms"]["p50"] > 60_000


def test_the_delayed_message_plugin_cannot_run_on_4_3(call, tmp_path):
    done = call(DELAY, "broker.version=4.3")
    assert done.returncode == 2
    assert "exchange 'later' needs the delayed-message plugin" in done.stderr
    exchange = {"name": "later", "vhost": "/", "type": "x-delayed-message", "arguments": {"x-delayed-type": "direct"}}
    (tmp_path / "export.json").write_text(json.dumps({"rabbitmq_version": "4.2.5", "exchanges": [exchange]}))
    audit = launch("audit", tmp_path / "export.json", "--broker-version", "4.3")
    assert audit.returncode == 1
    assert "cannot run on 4.3" in " ".join(audit.stdout.split())
