"""A debt belongs to a path, and every hop follows the same rules."""

import json

import pytest
from judged import CAREFUL, QUORUM, counts, kinds, run

import brokersim


def dead_letters_to(exchange, key=None, **arguments):
    return {"x-dead-letter-exchange": exchange, **({"x-dead-letter-routing-key": key} if key else {}), **arguments}


def test_two_branches_that_meet_are_no_duplicates():
    result = run("branches-converge")
    assert counts(result, "processed", "duplicates") == (1000, 0)
    assert result["consumers"]["mailer"]["processed"] == 2000


def test_one_branch_never_pays_for_the_other():
    result = run("branches-converge", {"consumers.shipper.handler.publish.routing_key": "nowhere"})
    assert result["lost_by_cause"] == {"republish_unroutable": 1000}
    result = run("branches-converge", {"consumers.mailer.handler": {"failure_rate": 0.5, "on_failure": "ack"}})
    assert result["messages"]["lost"] == pytest.approx(750, abs=50)


def test_a_consumer_that_deduplicates_takes_both_branches():
    result = run("branches-converge", {"consumers.mailer.deduplicate": "durable"})
    assert (result["consumers"]["mailer"]["processed"], result["messages"]["lost"]) == (2000, 0)


def fanout(**keys):
    return {
        "exchanges": [{"name": "in", "type": "fanout"}],
        "bindings": [{"source": "in", "destination": "a"}, {"source": "in", "destination": "b"}],
        "publishers": [{"name": "p", "exchange": "in", "count": 10, "rate": "100/s", **CAREFUL}],
        **keys,
    }


def test_queues_that_share_a_dead_letter_queue_each_owe_it_the_message():
    def with_room_for(length):
        sources = [{"name": name, "arguments": dead_letters_to("", "dead", **{"x-message-ttl": 5})} for name in "ab"]
        dead = {"name": "dead", "arguments": {"x-max-length": length, "x-overflow": "reject-publish"}}
        return run(fanout(queues=[*sources, dead]))

    assert counts(with_room_for(20), "parked", "duplicates", "lost") == (10, 0, 0)
    assert counts(with_room_for(19), "parked", "lost") == (9, 1)


def test_a_retry_through_the_first_exchange_is_a_duplicate_for_the_others():
    queues = [
        {"name": "a", "arguments": dead_letters_to("", "wait")},
        {"name": "b"},
        {"name": "wait", "arguments": dead_letters_to("in", **{"x-message-ttl": 50})},
    ]
    consumers = [
        {"name": "ca", "queue": "a", "handler": {"fail_first": 2, "on_failure": "reject"}},
        {"name": "cb", "queue": "b"},
    ]
    result = run(fanout(queues=queues, consumers=consumers))
    assert counts(result, "processed", "duplicates") == (10, 20)
    assert result["queues"]["b"]["duplicates"] == 20


def test_handlers_that_publish_to_the_exchange_they_consume_from_make_new_branches():
    scenario = {
        "exchanges": [{"name": "events", "type": "topic"}],
        "queues": [{"name": name} for name in ("a", "b", "mail")],
        "bindings": [
            {"source": "events", "destination": queue, "routing_key": key}
            for queue, key in [("a", "order"), ("b", "order"), ("mail", "mail")]
        ],
        "publishers": [{"name": "p", "exchange": "events", "routing_key": "order", "count": 10}],
        "consumers": [
            *(
                {"name": name, "queue": name, "handler": {"publish": {"exchange": "events", "routing_key": "mail"}}}
                for name in "ab"
            ),
            {"name": "mailer", "queue": "mail"},
        ],
    }
    assert counts(run(scenario), "processed", "duplicates") == (10, 0)


AT_LEAST_ONCE = {**QUORUM, "x-dead-letter-strategy": "at-least-once", "x-overflow": "reject-publish"}
HANDLER = {"name": "relay", "queue": "wait", "handler": {"publish": {"exchange": "due", "confirm": True}}}
DELAYING = {"name": "due", "type": "x-delayed-message", "arguments": {"x-delayed-type": "fanout"}}


@pytest.mark.parametrize(
    "changes",
    [
        {"publishers.shop.exchange": "due"},
        {},
        {"queues.wait.arguments": dead_letters_to("due", **{"x-message-ttl": 100}, **AT_LEAST_ONCE)},
        {
            "queues.wait.arguments": {},
            "consumers": [{"name": "ca", "queue": "a"}, {"name": "cb", "queue": "b"}, HANDLER],
        },
        {"exchanges": [DELAYING], "publishers.shop.exchange": "due", "publishers.shop.headers": {"x-delay": 100}},
    ],
)
def test_a_removed_route_is_owed_at_every_hop(changes):
    result = run("route-removed-later", changes)
    assert result["lost_by_cause"] == {"route_removed": 400}
    assert (result["queues"]["b"]["lost"], result["consumers"]["cb"]["processed"]) == (400, 600)


def test_a_hop_that_lost_all_its_routes_has_the_same_cause():
    result = run("route-removed-later", {"faults[0].target": ["a", "b"]})
    assert result["lost_by_cause"] == {"route_removed": 400}


def test_an_alternate_exchange_stands_in_for_a_removed_route_at_a_later_hop():
    changes = {
        "exchanges.due.arguments": {"alternate-exchange": "amq.fanout"},
        "bindings": [{"source": "due", "destination": "b"}, {"source": "amq.fanout", "destination": "a"}],
    }
    result = run("route-removed-later", changes)
    assert (counts(result, "processed", "lost"), result["consumers"]["ca"]["processed"]) == ((1000, 0), 400)


def test_a_retry_that_misses_its_own_queue_is_lost():
    queues = [
        {"name": "a", "arguments": dead_letters_to("", "wait")},
        {"name": "b"},
        {"name": "wait", "arguments": dead_letters_to("in", **{"x-message-ttl": 1000})},
    ]
    consumers = [{"name": "ca", "queue": "a", "handler": {"fail_first": 1, "on_failure": "reject"}}]
    faults = [{"kind": "binding_removed", "target": "a", "at": "500ms", "for": "5s"}]
    assert run(fanout(queues=queues, consumers=consumers, faults=faults))["lost_by_cause"] == {"route_removed": 10}


def test_a_duplicate_does_not_reopen_a_paid_debt():
    assert counts(run("duplicate-reopens"), "processed", "lost") == (1, 0)


def test_a_failed_attempt_that_is_made_good_leaves_no_debt():
    result = run("failed-republish")
    assert (counts(result, "processed", "lost"), result["queues"]["retry"]["lost"]) == ((1, 0), 0)


def test_a_message_on_its_way_to_a_queue_that_it_must_reach_is_not_lost():
    scenario = {
        "duration": "1s",
        "queues": [{"name": "first"}, {"name": "second"}],
        "publishers": [{"name": "p", "routing_key": "first", "rate": "100/s", "must_reach": ["second"]}],
        "consumers": [
            {
                "name": "relay",
                "queue": "first",
                "concurrency": 9,
                "handler": {"time": "55ms", "publish": {"routing_key": "second"}},
            },
            {"name": "end", "queue": "second"},
        ],
    }
    assert counts(run(scenario), "processed", "moving", "lost") == (95, 5, 0)


def test_a_message_that_another_ack_covered_and_its_handler_could_not_pass_on_has_a_cause():
    assert set(run("covered-before-publishing")["lost_by_cause"]) == {"acked_by_another"}


def test_a_cause_is_an_event_in_the_story():
    assert run("wrong-cause")["lost_by_cause"] == {"not_written": 1}


def test_a_queue_that_expired_is_named_as_the_cause():
    (cause,) = run("expired-queue")["causes"]
    assert (cause["cause"], cause["example_queue"]) == ("queue_deleted", "q")
    assert "x-expires" in cause["meaning"]
    assert "x-expires" in cause["prevented_by"]


MIRRORED = {
    "broker": {"version": "3.13", "nodes": 3},
    "policies": [{"name": "ha", "pattern": "^jobs$", "definition": {"ha-mode": "all"}}],
    "queues": [{"name": "jobs"}],
    "publishers": [{"name": "p", "node": "node2", "routing_key": "jobs", "count": 300, "rate": "100/s"}],
    "consumers": [{"name": "c", "node": "node2", "queue": "jobs", "prefetch": 1, "handler": {"time": "20ms"}}],
    "faults": [{"kind": "broker_kill", "target": "node1", "at": "1s", "for": "1s"}],
}


@pytest.mark.parametrize("persistent", [False, True])
def test_a_mirrored_queue_whose_node_fails_is_neither_lost_nor_safe(persistent):
    result = run(MIRRORED, {"publishers.p.persistent": persistent})
    assert (kinds(result), result["messages"]["lost"]) == (["unmodelled"], 0)
    assert "mirrors are not simulated" in str(brokersim.Scenario(MIRRORED).run().explain("p/90"))


def test_mirrors_matter_only_when_they_would_take_over():
    assert kinds(run(MIRRORED, {"faults[0].target": "node3"})) == []
    assert kinds(run(MIRRORED, {"policies": []})) == ["lost"]


def federated(tmp_path):
    policy = {"vhost": "down", "name": "f", "pattern": "^events$", "definition": {"federation-upstream-set": "all"}}
    upstream = {"vhost": "down", "component": "federation-upstream", "name": "up", "value": {"uri": "amqp:///up"}}
    export = {
        "vhosts": [{"name": "up"}, {"name": "down"}],
        "exchanges": [{"vhost": vhost, "name": "events", "type": "topic", "durable": True} for vhost in ("up", "down")],
        "queues": [{"vhost": "down", "name": "jobs", "durable": True}],
        "bindings": [
            {
                "vhost": "down",
                "source": "events",
                "destination": "jobs",
                "destination_type": "queue",
                "routing_key": "job.*",
            }
        ],
        "policies": [policy],
        "parameters": [upstream],
    }
    (tmp_path / "export.json").write_text(json.dumps(export))
    return {
        "definitions": str(tmp_path / "export.json"),
        "publishers": [{"name": "p", "vhost": "up", "exchange": "events", "count": 5}],
    }


@pytest.mark.parametrize(
    ("vhost", "key", "fate"),
    [
        ("up", "job.new", "unmodelled"),
        ("up", "other", "lost"),
        ("down", "other", "unmodelled"),
        ("down", "job.new", "parked"),
    ],
)
def test_what_a_federation_link_would_carry_is_unmodelled(tmp_path, vhost, key, fate):
    result = run(federated(tmp_path), {"publishers.p.vhost": vhost, "publishers.p.routing_key": key})
    assert result["messages"][fate] == 5
