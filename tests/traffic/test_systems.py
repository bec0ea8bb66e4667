"""Made-up systems, each with one difficulty."""

import random

import pytest
from traffic_support import as_json, live_queue, published, settings, system

import brokersim

ROUTINGS = {
    "overlapping topics": (
        {"e": "topic"},
        [("e", "a", "*.x.#"), ("e", "b", "#.y"), ("e", "c", "#")],
        {"a": 30, "b": 25, "c": 40},
        40,
    ),
    "a chain of exchanges": (
        {"e": "topic", "f": "topic"},
        [("e", "f", "eu.*"), ("f", "a", "*.new"), ("f", "b", "*.old"), ("e", "c", "eu.#")],
        {"a": 10, "b": 20, "c": 30},
        30,
    ),
    "headers": (
        {"e": "headers"},
        [("e", "a", "", {"x-match": "all", "kind": 7}), ("e", "b", "", {"x-match": "any", "urgent": True})],
        {"a": 10, "b": 10},
        10,
    ),
    "a hash": ({"e": "x-consistent-hash"}, [("e", "a", "1"), ("e", "b", "1")], {"a": 12, "b": 8}, 20),
    "a fan-out and more by name": ({"e": "fanout"}, [("e", "a", ""), ("e", "b", "")], {"a": 10, "b": 25}, 25),
    "pairs that the widest first would miss": (
        {"e": "direct"},
        [("e", queue, key) for key, pair in {"1": "bc", "2": "ab", "3": "cd"}.items() for queue in pair],
        dict.fromkeys("abcd", 10),
        20,
    ),
}


@pytest.mark.parametrize(("exchanges", "bindings", "rates", "total"), ROUTINGS.values(), ids=ROUTINGS)
def test_each_queue_gets_its_rate_from_the_fewest_publishes(tmp_path, exchanges, bindings, rates, total):
    live = [live_queue(name, rate) for name, rate in rates.items()]
    result = as_json("run", system(tmp_path, live, exchanges=exchanges, bindings=bindings, duration="20s"))
    assert published(result) == pytest.approx(rates, rel=0.03)
    assert result["messages"]["produced"] / 20 == pytest.approx(total, rel=0.03)
    assert result["verdict"]["status"] == "pass"


@pytest.mark.parametrize("seed", range(5))
def test_any_mix_of_topics_gives_each_queue_its_rate(tmp_path, seed):
    draw = random.Random(seed)
    patterns = {f"q{index}": [draw.choice("ab**") for _ in range(3)] for index in range(12)}
    keys = [([draw.choice("ab") for _ in range(3)], draw.randint(5, 20)) for _ in range(6)]
    rates = {
        name: sum(rate for key, rate in keys if all(word in ("*", own) for word, own in zip(pattern, key, strict=True)))
        for name, pattern in patterns.items()
    }
    bindings = [("e", name, ".".join(pattern)) for name, pattern in patterns.items()]
    live = [live_queue(name, rate) for name, rate in rates.items()]
    result = as_json("run", system(tmp_path, live, exchanges={"e": "topic"}, bindings=bindings, duration="30s"))
    assert published(result) == pytest.approx(rates, rel=0.05)


def test_a_made_up_key_is_one_that_the_retry_loop_knows(tmp_path):
    live = [live_queue("work", 20, deliver=25, ack=20), live_queue("wait", 0, consumers=0, ready=5)]
    scenario = system(
        tmp_path,
        live,
        exchanges={"in": "topic", "retry": "direct"},
        bindings=[("in", "work", "job.*"), ("retry", "wait", "job.print")],
        arguments={
            "work": {"x-dead-letter-exchange": "retry"},
            "wait": {"x-dead-letter-exchange": "in", "x-message-ttl": 1000},
        },
    )
    result = as_json("run", scenario)
    assert result["consumers"]["work"]["handler_calls"] / 60 == pytest.approx(25, rel=0.05)
    assert result["verdict"]["status"] == "pass"


def test_what_a_shovel_moves_is_not_published_again(tmp_path):
    value = {"src-uri": "amqp://", "dest-uri": "amqp://", "src-queue": "old", "dest-queue": "new"}
    shovel = {"name": "move", "vhost": "/", "component": "shovel", "value": value}
    result = as_json("run", system(tmp_path, [live_queue("old", 10), live_queue("new", 15)], parameters=[shovel]))
    assert result["consumers"]["new"]["processed"] / 60 == pytest.approx(15, rel=0.02)


def test_publishes_that_no_counter_has_still_arrive(tmp_path):
    result = as_json("run", system(tmp_path, [live_queue("mqtt", 0, deliver=10)]))
    assert published(result)["mqtt"] == pytest.approx(10, rel=0.02)


def test_only_the_active_consumer_counts_for_the_handler_time(tmp_path):
    live = [live_queue("q", 10, consumers=3, ready=500, unacked=20)]
    values = settings(system(tmp_path, live, arguments={"q": {"x-single-active-consumer": True}}))
    assert [values[f"consumers.q.{key}"] for key in ("instances", "prefetch", "handler.time")] == [3, 20, "100ms"]


def test_consumers_that_take_nothing_do_not_pass(tmp_path):
    result = as_json("run", system(tmp_path, [live_queue("q", 10, deliver=0, ready=500, unacked=20)]))
    assert result["verdict"]["status"] == "fail"


def test_a_queue_that_fills_without_a_consumer_is_said_first(tmp_path):
    result = as_json("run", system(tmp_path, [live_queue("q", 10, consumers=0, ready=500)]))
    assert result["queues"]["q"]["ready"] == 1100
    assert result["rests_on"] == ["that queues which get publishes and have no consumer may fill up ('q')"]


def test_queues_of_one_name_have_their_vhost_in_their_consumer_s_name(tmp_path):
    live = [live_queue("q", 10, vhost="eu"), live_queue("q", 20, vhost="us")]
    scenario = system(tmp_path, live, consumers=[{"name": "q", "vhost": "us", "instances": 3}])
    consumers = as_json("run", scenario)["consumers"]
    assert {name: (it["processed"], len(it["instances"])) for name, it in consumers.items()} == {
        "eu/q": (600, 1),
        "us/q": (1200, 3),
    }


def test_messages_that_wait_for_a_ttl_of_their_own_go_on(tmp_path):
    live = [live_queue("later", 10, consumers=0, ready=20), live_queue("work", 0, deliver=10)]
    arguments = {"later": {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "work"}}
    result = as_json("run", system(tmp_path, live, arguments=arguments))
    assert result["assumed"]["publishers.to-later.ttl"] == "2000ms"
    assert result["consumers"]["work"]["processed"] / 60 == pytest.approx(10, rel=0.05)


def test_a_placeholder_takes_one_route_to_each_queue_if_there_are_too_many():
    bindings = [{"source": "x", "destination": f"q{key % 2}", "routing_key": f"k{key}"} for key in range(20_001)]
    queues = [{"name": "q0"}, {"name": "q1"}]
    scenario = brokersim.Scenario(exchanges=[{"name": "x"}], queues=queues, bindings=bindings, traffic={})
    result = scenario.run().to_dict()
    assert [queue["processed"] for queue in result["queues"].values()] == [60, 60]
    assert any("20,001 routes" in note for note in result["notes"])
