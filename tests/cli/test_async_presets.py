"""What the presets for aio-pika and amqp091-go do where the two libraries differ from AMQP's defaults."""

import json

import pytest
from command import launch

SCENARIO = """\
queues: [{name: q}]
publishers: [{name: p, routing_key: q, count: 20, rate: 1/s, persistent: true}]
consumers: [{name: c, queue: q}]
duration: 2min
"""


@pytest.fixture
def run(tmp_path):
    def run(*changes):
        (tmp_path / "s.yaml").write_text(SCENARIO)
        done = launch("run", tmp_path / "s.yaml", "--json", *[part for each in changes for part in ("--set", each)])
        return json.loads(done.stdout)

    return run


def test_aio_pika_drops_a_message_whose_callback_fails(run):
    assert run("consumers.c.client=aio-pika", "consumers.c.handler.fail_first=1")["lost_by_cause"] == {"rejected": 20}


def test_aio_pika_confirms_but_raises_nothing_for_a_return(run):
    assert run("publishers.p.client=aio-pika")["messages"]["confirmed"] == 20
    assert run("publishers.p.client=aio-pika", "publishers.p.routing_key=typo")["lost_by_cause"] == {"unroutable": 20}


@pytest.mark.parametrize(
    "faults",
    [
        ["faults=[{kind: connection_reset, target: c, at: 4.5s}]"],
        [
            "broker.nodes=3",
            "consumers.c.node=node2",
            "publishers.p.node=node2",
            "publishers.p.start=30s",
            "faults=[{kind: broker_restart, target: node1, at: 1s, for: 20s}]",
        ],
    ],
)
def test_aio_pika_comes_back_and_amqp091_go_does_not(run, faults):
    assert run("consumers.c.client=aio-pika", *faults)["messages"]["processed"] == 20
    gone = run("consumers.c.client=amqp091-go", *faults)
    assert gone["outcome"] == "stalled"
    assert gone["messages"]["stuck"] >= 15


def test_amqp091_go_gives_up_a_silent_broker_after_15_seconds(run):
    def processed(silence):
        fault = f"faults=[{{kind: black_hole, target: c, direction: to_client, at: 4.5s, for: {silence}}}]"
        return run("consumers.c.client=amqp091-go", fault)["messages"]["processed"]

    assert (processed("8s"), processed("17s")) == (20, 5)
