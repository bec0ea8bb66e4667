"""What docs/reference/changes.md says of planned changes."""

import pytest
from plans import NEW, OLD, QUORUM, cut_over, objections, policy, result_of, system, worker

import brokersim

DECLARE = {"declare_queue": {"name": "work2", "arguments": QUORUM}}
SHOVEL = {"shovel": {"from": "work", "to": "work2"}}
MOVE = {"move_consumer": {"name": "worker", "to": "work2"}}
RETRYING = {"confirm": {"strategy": "async"}, "retry": {"max_attempts": 10}}


def quick(**keys):
    return worker("2ms", on_stop="finish_buffer", **keys)


def test_a_step_without_at_follows_the_one_before():
    result = result_of(
        {"at": "1s"} | DECLARE, {"bind": NEW}, {"unbind": OLD}, SHOVEL, {"after": "5s", "delete_queue": "work"}
    )
    changes = result["changes"]
    assert [it["began_seconds"] for it in changes[:4]] == [1] * 4
    assert changes[4]["began_seconds"] == pytest.approx(changes[3]["ended_seconds"] + 5)
    assert (result["verdict"]["status"], result["messages"]["duplicates"]) == ("pass", 0)


@pytest.mark.parametrize("nodes", [1, 3])
@pytest.mark.parametrize("until", [12, None])
def test_a_cut_over_with_its_consumer_passes(nodes, until):
    steps = {"at": "1s"} | DECLARE, {"bind": NEW}, {"unbind": OLD}, MOVE, SHOVEL, {"delete_queue": "work"}
    result = result_of(*steps, until=until, consumers=[quick()], broker={"nodes": nodes})
    assert objections(result) == []
    assert result["messages"]["pending"] <= 1
    assert result["messages"]["duplicates"] == 0


def test_a_second_consumer_may_take_over_from_the_first():
    consumers = [quick(redeclare=False), quick(name="next", queue="work2", redeclare=False)]
    assert objections(result_of(*cut_over(), until=None, consumers=consumers)) == []


def test_a_consumer_that_declares_its_queue_brings_a_deleted_one_back():
    result = result_of(*cut_over(), consumers=[quick()], until=30)
    assert "A client or a shovel declared queue 'work' again after changes[4] had deleted it." in result["notes"]
    assert result["queues"]["work"]["processed"] > 4000


def test_what_a_moved_consumer_leaves_behind_fails_the_run():
    result = result_of({"at": "1s"} | DECLARE, {"bind": NEW}, {"unbind": OLD}, MOVE, consumers=[quick()])
    assert objections(result) == ["client_gone"]
    assert "left in queue 'work': a planned change moved it away" in result["verdict"]["objections"][0]["text"]


def test_a_deletion_that_does_not_wait_for_the_shovel_loses_the_rest():
    scenario = system(
        DECLARE, {"bind": NEW}, {"unbind": OLD}, SHOVEL, {"at": "100ms", "delete_queue": "work"}, backlog=50000
    )
    result = scenario.run()
    (cause,) = result.to_dict()["causes"]
    assert (cause["cause"], cause["count"] > 40000) == ("queue_deleted", True)
    assert "changes[4] (delete queue 'work') `after` it" in cause["prevented_by"]
    steps = [it["text"] for it in result.explain(cause["example"]).to_dict()["steps"]]
    assert "It is in the backlog of 'work' when the run starts." in steps
    assert steps[-2] == "Planned change: delete queue 'work'."


def test_unbinding_before_binding_loses_what_comes_between():
    result = result_of(DECLARE, {"at": "2s", "unbind": OLD}, {"at": "3s", "bind": NEW}, shop={"mandatory": False})
    assert result["lost_by_cause"] == {"unroutable": 100}
    assert "before changes[1] (unbind 'work' from 'in'" in result["causes"][0]["prevented_by"]


def test_a_route_that_a_fault_removes_after_a_change_is_owed():
    fault = {"kind": "queue_deleted", "target": "work2", "at": "11s", "for": "500ms"}
    result = result_of(
        *cut_over(), faults=[fault], consumers=[quick(queue="work2", redeclare=False)], shop={"mandatory": False}
    )
    assert result["lost_by_cause"]["route_removed"] == 50
    assert result["queues"]["work"]["lost"] == 0


def test_a_shovel_ends_under_a_load_that_goes_on():
    result = result_of(DECLARE, SHOVEL, shop={"rate": "3000/s", "confirm": {"strategy": "async"}}, until=3)
    assert result["changes"][1]["ended_seconds"] < 1
    assert (result["messages"]["lost"], result["messages"]["duplicates"]) == (0, 0)


def test_a_shovel_into_a_full_queue_never_lets_the_deletion_begin():
    small = {"name": "work2", "arguments": {"x-max-length": 100, "x-overflow": "reject-publish"}}
    result = result_of({"declare_queue": small}, {"unbind": OLD}, SHOVEL, {"delete_queue": "work"}, publishers=[])
    assert [it["status"] for it in result["changes"][2:]] == ["running", "not_begun"]
    assert (result["verdict"]["status"], result["messages"]["lost"]) == ("fail", 0)


def test_a_refused_step_fails_the_run_unless_expect_names_it():
    lazy = {"name": "try", "declare_queue": {"name": "work2", "arguments": QUORUM | {"x-max-priority": 5}}}
    result = system(lazy).run()
    assert (
        "the broker refuses changes[0] (declare queue 'work2'): 406 PRECONDITION_FAILED" in repr(result).split("\n")[0]
    )
    assert result_of(lazy, expect={"lost": 0})["expect"]["passed"] is False
    assert result_of(lazy, expect={"changes.try.status": "refused"})["expect"]["passed"] is True


def test_a_step_that_the_run_is_too_short_for_is_undecided():
    assert result_of({"at": "20s"} | DECLARE, duration="10s")["verdict"]["status"] == "undecided"
    assert result_of({"at": "2min"} | DECLARE, until=None)["verdict"]["status"] == "pass"


def test_a_step_waits_for_a_broker_that_is_down():
    result = result_of(
        {"at": "2s"} | DECLARE, faults=[{"kind": "broker_restart", "at": "1s", "for": "3s"}], shop=RETRYING
    )
    assert result["changes"][0]["began_seconds"] == pytest.approx(4, abs=0.02)


def scale(at, instances):
    return {"at": f"{at}s", "scale_consumer": {"name": "worker", "instances": instances}}


def test_scaling_changes_how_fast_a_queue_is_worked_off():
    result = result_of(
        scale(2, 4),
        scale(4, 0),
        scale(6, 2),
        consumers=[worker("10ms")],
        duration="8s",
        expect={"processed": {"min": 0}},
    )
    assert result["messages"]["processed"] == pytest.approx(100 * 2 * (1 + 4 + 0 + 2), rel=0.01)


def test_the_verdict_is_on_the_consumers_that_the_steps_leave():
    def kinds(first, last):
        return objections(result_of(scale(5, last), until=None, backlog=0, consumers=[worker("25ms", instances=first)]))

    assert (kinds(1, 4), kinds(4, 2), kinds(4, 0)) == ([], ["overload"], ["client_gone"])


def test_a_rolling_restart_stops_one_node_at_a_time():
    step = {"at": "1s", "rolling_restart": {"for": "5s", "pause": "3s"}}
    keys = {"broker": {"nodes": 3}, "until": 30, "consumers": [quick()], "shop": RETRYING}
    result = result_of(step, arguments=QUORUM, **keys)
    assert objections(result) == []
    assert result["changes"][0]["ended_seconds"] == pytest.approx(1 + 3 * 5 + 2 * 3, abs=0.1)
    assert result["publishers"]["shop"]["longest_confirm_gap_ms"] < 2000
    assert result_of(step, **keys)["publishers"]["shop"]["longest_confirm_gap_ms"] > 5000


def test_an_upgrade_brings_the_default_delivery_limit():
    scenario = brokersim.example("migrations/upgrade-3.13-to-4")
    assert scenario.run().to_dict()["queues"]["invoices.failed"]["ready"] > 0
    late = scenario.set("changes[0].at", "115s")
    assert list(late.run().to_dict()["lost_by_cause"]) == ["delivery_limit"]
    assert late.set("changes[1].upgrade.version", "3.13.7").run().to_dict()["messages"]["lost"] == 0


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("4.2", "3.13", "cannot be downgraded"),
        ("3.13", "4.3", "Upgrade to 4.2 first"),
        ("3.12.1", "4.1", "to 3.13 first"),
    ],
)
def test_an_upgrade_that_rabbitmq_does_not_allow_is_refused(old, new, error):
    assert error in result_of({"upgrade": new}, broker={"version": old})["changes"][0]["error"]


@pytest.mark.parametrize(
    ("step", "error"),
    [
        ({"at": "1s"}, "a step needs something to do"),
        ({"at": "1s", "after": "1s"} | DECLARE, "`at` or `after`, not both"),
        (DECLARE | {"bind": NEW}, "a step does one thing"),
        ({"delete_queue": "wrok"}, "there is no queue 'wrok' by then. Did you mean 'work'"),
        ({"unbind": OLD | {"routing_key": "x"}}, "It is bound to 'in' with the key 'work'"),
        ({"clear_policy": "cap"}, "there is no policy 'cap'"),
        (SHOVEL, "there is no queue 'work2' by then"),
        (MOVE, "there is no consumer 'worker'"),
        ({"set_policy": policy("cap", {"max-lenght": 1})}, "unknown policy key"),
    ],
)
def test_a_slip_is_refused_before_the_run(step, error):
    with pytest.raises(brokersim.InputError, match=error):
        result_of(step)


def test_a_slip_names_its_vhost_where_there_are_several():
    with pytest.raises(
        brokersim.InputError, match=r"there is no queue 'bills' in the vhost '/' by then\. Did you mean vhost: eu"
    ):
        result_of(
            {"delete_queue": "bills"}, queues=[{"name": "work"}, {"name": "dead"}, {"name": "bills", "vhost": "eu"}]
        )


def test_a_backlog_that_expires_is_told_in_counts():
    expiring = {"x-message-ttl": 50_000, "x-dead-letter-exchange": "dlx"}
    result = result_of(until=None, backlog=10_000, arguments=expiring, consumers=[worker("9ms")])
    shed = result["queues"]["work"]["dead_lettered"]
    assert f"dead-letters {shed:,} messages unhandled while the last" in result["verdict"]["objections"][0]["text"]


def test_a_hunt_strikes_the_steps_too():
    def causes(ack_mode):
        shovel = {"shovel": SHOVEL["shovel"] | {"ack_mode": ack_mode}}
        scenario = system(DECLARE, {"at": "1s"} | shovel, publishers=[], backlog=200, arguments=QUORUM)
        return {it["cause"] for it in scenario.hunt(kinds=["broker_kill"], budget=60).to_dict()["findings"]}

    assert causes("on-confirm") == set()
    assert causes("no-ack")


def test_plots_and_reports_show_the_steps():
    result = system(*cut_over()).run()
    ax = result.plot_backlog()
    assert "4: shovel 'work' into 'work2'" in [it.get_text() for it in ax.get_legend().get_texts()]
    assert {it.get_text(): it.get_position()[0] for it in ax.texts} == {"1": 1, "2": 2, "3": 4, "4": 6, "5": 10}
    assert result.depths["work"].iloc[0] == 3000
    assert "at 10 s: delete queue" in result._repr_html_()
