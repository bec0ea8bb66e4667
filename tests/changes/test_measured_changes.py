"""Each row that was measured on RabbitMQ 4.2.5 for a planned change over a live backlog."""

import pytest
from plans import OLD, QUORUM, cut_over, objections, policy, reader, result_of, system, worker

DLX = {"dead-letter-exchange": "dlx"}


@pytest.mark.parametrize(("unbind_at", "duplicates"), [(4, 200), (2.05, 5)])
def test_classic_to_quorum_through_a_new_queue(unbind_at, duplicates):
    result = result_of(*cut_over(unbind_at), consumers=[reader("work2", 12)])
    messages = result["messages"]
    assert (objections(result), messages["lost"], messages["duplicates"]) == ([], 0, duplicates)
    assert (messages["confirmed"], messages["reordered"]) == (pytest.approx(4201, abs=1), pytest.approx(3200, abs=1))
    assert result["queues"]["work"]["max_depth"] == 3200 + duplicates
    assert 6 < result["changes"][3]["ended_seconds"] < 6.7
    assert result["changes"][4]["effect"] == "it was empty"


@pytest.mark.parametrize(("exchange", "lost", "returned", "depth"), [("in", 3092, 399, 201), ("", 3093, 199, 401)])
def test_delete_and_redeclare_under_the_same_name(exchange, lost, returned, depth):
    quorum = {"name": "work", "arguments": QUORUM}
    result = result_of(
        {"at": "1s", "declare_queue": quorum},
        {"at": "1s", "delete_queue": {"name": "work", "if_empty": True}},
        {"at": "2s", "delete_queue": "work"},
        {"at": "4s", "declare_queue": quorum},
        {"at": "6s", "bind": OLD},
        until=8,
        shop={"exchange": exchange},
        consumers=[worker(on_cancel="ignore")],
    )
    errors = [it["error"] for it in result["changes"]]
    assert errors[0].startswith("406 PRECONDITION_FAILED - inequivalent arg 'x-queue-type' for queue 'work'")
    assert errors[1:] == ["406 PRECONDITION_FAILED - queue 'work' not empty", "", "", ""]
    assert objections(result)[:2] == ["change_refused"] * 2
    assert result["lost_by_cause"] == {"queue_deleted": pytest.approx(lost, abs=3)}
    assert result["consumers"]["worker"]["processed"] == pytest.approx(108, abs=2)
    assert result["publishers"]["shop"]["returned"] == pytest.approx(returned, abs=1)
    assert result["queues"]["work"]["ready"] == pytest.approx(depth, abs=1)
    assert (result["messages"]["duplicates"], result["publishers"]["shop"]["channel_errors"]) == (0, 0)


@pytest.mark.parametrize(
    ("kind", "overflow", "extra", "depth", "lost", "dead", "nacked"),
    [
        ("classic", "drop-head", {}, 1000, 2601, 0, 0),
        ("classic", "drop-head", DLX, 1000, 0, 2600, 0),
        ("classic", "reject-publish", {}, 1000, 2200, 0, 401),
        ("classic", "reject-publish", DLX, 1000, 0, 2200, 401),
        ("quorum", "drop-head", {}, 1000, 2601, 0, 0),
        ("quorum", "drop-head", DLX, 1000, 0, 2601, 0),
        ("quorum", "reject-publish", {}, 3200, 0, 0, 401),
        ("quorum", "reject-publish", DLX, 3201, 0, 0, 400),
    ],
)
def test_a_max_length_policy_on_a_backlog(kind, overflow, extra, depth, lost, dead, nacked):
    cap = policy("cap", {"max-length": 1000, "overflow": overflow} | extra)
    result = result_of({"at": "2s", "set_policy": cap}, until=6, arguments={"x-queue-type": kind})
    queues = result["queues"]
    found = queues["work"]["ready"], result["messages"]["lost"], queues["dead"]["ready"]
    assert (*found, result["publishers"]["shop"]["nacked"]) == pytest.approx((depth, lost, dead, nacked), abs=1)
    assert (result["messages"]["lost"] == 0) == (lost == 0)


@pytest.mark.parametrize("kind", ["classic", "quorum"])
def test_the_policy_trims_a_backlog_without_a_publisher(kind):
    cap = policy("cap", {"max-length": 1000} | DLX)
    result = result_of({"at": "2s", "set_policy": cap}, publishers=[], arguments={"x-queue-type": kind})
    assert (result["queues"]["work"]["ready"], result["queues"]["dead"]["ready"]) == (1000, 2000)


@pytest.mark.parametrize(("extra", "lost", "dead"), [({}, 708, 0), (DLX, 0, 711)])
def test_a_ttl_policy_spares_the_messages_before_it(extra, lost, dead):
    ttl = policy("ttl", {"message-ttl": 5000} | extra)
    result = result_of({"at": "8s", "set_policy": ttl}, until=20, consumers=[reader("work", 20)])
    assert result["queues"]["work"]["max_depth"] == 5000
    assert (result["messages"]["lost"], result["queues"]["dead"]["ready"]) == pytest.approx((lost, dead), rel=0.03)


def test_a_ttl_policy_expires_nothing_of_an_old_backlog():
    ttl = policy("ttl", {"message-ttl": 5000} | DLX)
    result = result_of({"at": "8s", "set_policy": ttl}, publishers=[], consumers=[reader("work", 20)])
    assert result["messages"]["processed"] == 3000


def killed_shovels(ack_mode, kind):
    return [
        result_of(
            {"declare_queue": {"name": "work2", "arguments": QUORUM}},
            {"at": "2s", "shovel": {"from": "work", "to": "work2", "ack_mode": ack_mode}},
            until=9,
            backlog=20000,
            arguments={"x-queue-type": kind},
            faults=[{"kind": "broker_kill", "at": f"{at}s", "for": "4s"}],
        )
        for at in (2.15, 2.23, 2.31, 2.4, 2.48)
    ]


@pytest.mark.parametrize("kind", ["classic", "quorum"])
def test_a_shovel_that_confirms_loses_nothing_in_a_kill(kind):
    results = killed_shovels("on-confirm", kind)
    assert [it["messages"]["confirmed_lost"] for it in results] == [0] * 5
    assert all(it["changes"][1]["ended_seconds"] > 6 for it in results)
    assert 0 < max(it["messages"]["duplicates"] for it in results) <= 3100


@pytest.mark.parametrize("kind", ["classic", "quorum"])
def test_a_shovel_without_acks_loses_messages_in_a_kill(kind):
    results = killed_shovels("no-ack", kind)
    assert all(it["messages"]["confirmed_lost"] > 0 for it in results)
    assert "changes[1].shovel.ack_mode: on-confirm" in results[0]["causes"][0]["prevented_by"]


def rejecter():
    return worker("10ms", classes=[{"name": "bad", "failure_rate": 1, "on_failure": "reject"}])


EVERY_TENTH = {"classes": [{"name": "good", "count": 9}, {"name": "bad", "count": 1}]}


@pytest.mark.parametrize("kind", ["classic", "quorum"])
def test_a_higher_policy_hides_the_dead_letter_exchange(kind):
    scenario = system(
        {"at": "4s", "set_policy": policy("cap", {"max-length": 100000}, priority=10)},
        {"at": "10s", "clear_policy": "cap"},
        until=None,
        duration="14s",
        shop=EVERY_TENTH,
        arguments={"x-queue-type": kind},
        policies=[policy("dlx", DLX)],
        consumers=[rejecter()],
    )
    result = scenario.run().to_dict()
    assert (result["messages"]["lost"], result["queues"]["dead"]["ready"]) == pytest.approx((59, 78), abs=2)
    assert result["changes"][0]["effect"] == "it changed queue 'work', and took away dead-letter-exchange"
    assert "in the policy of changes[0]" in result["causes"][0]["prevented_by"]
    for path, value in result["causes"][0]["patch"][0]["set"].items():
        scenario = scenario.set(path, value)
    assert scenario.run().to_dict()["messages"]["lost"] == 0


@pytest.mark.parametrize(("kind", "dead", "lost"), [("classic", 0, 59), ("quorum", 59, 0)])
def test_a_policy_with_a_key_that_the_type_lacks(kind, dead, lost):
    result = result_of(
        {"set_policy": policy("dlx", DLX | {"delivery-limit": 50}, **{"apply-to": "queues"})},
        until=None,
        duration="6s",
        shop=EVERY_TENTH,
        arguments={"x-queue-type": kind},
        consumers=[rejecter()],
    )
    assert (result["queues"]["dead"]["ready"], result["messages"]["lost"]) == pytest.approx((dead, lost), abs=1)
    assert result["changes"][0]["effect"] == ("it changed no queue" if lost else "it changed queue 'work'")
