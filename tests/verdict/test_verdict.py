"""A pass means that the system did its job, and a healthy system passes."""

import pytest
from command import launch
from judged import CAREFUL, CASES, QUORUM, counts, kinds, pipeline, run, worst

import brokersim

NO_CONFIRMS = {"publishers.api.confirm.strategy": "none"}


@pytest.mark.parametrize(
    ("case", "kind", "words"),
    [
        ("overload", "overload", "consumer 'worker' cannot keep up"),
        ("dead-publisher", "stalled", "'api': it lost its connection, and does not reconnect"),
        ("endless-timeouts", "livelock", "api/1 comes back without end"),
        ("fault-not-over", "fault_not_over", "1,100 of 6,100 messages lost"),
        ("fault-never-fired", "fault_never_fired", "faults[0] (broker_kill) never fired"),
        ("wrong-queue", "unreachable_consumer", "consumer 'worker'"),
    ],
)
def test_a_broken_system_fails_and_its_first_line_says_why(case, kind, words):
    assert worst(run(case))["kind"] == kind
    for changes, status in [([], 1), (["--set", "expect=null"], 0)]:
        done = launch("run", CASES / f"{case}.yaml", *changes)
        assert done.returncode == status
        assert words in done.stdout.splitlines()[0]


@pytest.mark.parametrize(("case", "outcome"), [("dead-publisher", "stalled"), ("endless-timeouts", "livelock")])
def test_what_cannot_go_on_is_stuck_and_not_moving(case, outcome):
    result = run(case)
    assert (result["outcome"], result["messages"]["moving"]) == (outcome, 0)


def test_a_stall_names_the_publisher_whose_channel_has_stopped():
    assert [wait["who"] for wait in run("stall-without-reason")["waiting"]] == ["p"]


def test_a_fault_goes_by_its_name_in_a_path():
    assert run("fault-name-in-path")["expect"]["passed"] is True
    assert run("fault-name-in-path", {"expect": {"faults.out.fired": 2}})["expect"]["passed"] is False


@pytest.mark.parametrize(
    "arguments",
    [{}, {"x-message-ttl": 432000000}, {"x-message-ttl": 600000, "x-dead-letter-exchange": "amq.fanout"}],
)
def test_parked_dead_letters_are_no_backlog_whatever_their_ttl(arguments):
    result = run("drain-time", {"queues.dlq.arguments": arguments})
    assert result["faults"][0]["drain_seconds"] == pytest.approx(10.6, abs=0.1)


def test_a_loss_fails_unless_expect_allows_it():
    lossy = run("loss-passes", NO_CONFIRMS)
    causes = {f"lost_by_cause.{cause}": {"min": 1} for cause in lossy["lost_by_cause"]}
    assert (kinds(lossy), lossy["expect"]["passed"], len(causes)) == (["lost"], False, 2)
    for expect, passes in [
        ({"confirmed_lost": 0}, False),
        (dict([next(iter(causes.items()))]), False),
        ({"processed": {"min": 1}}, False),
        (causes, True),
        ({"lost": {"max": 5000}}, True),
    ]:
        assert run("loss-passes", {**NO_CONFIRMS, "expect": expect})["expect"]["passed"] is passes, expect


@pytest.mark.parametrize("case", ["overload", "wrong-queue"])
@pytest.mark.parametrize("name", ["processed", "parked", "pending", "consumers.worker.processed"])
def test_naming_the_progress_accepts_work_left_undone(case, name):
    assert run(case, {"expect": {name: {"min": 0}}})["expect"]["passed"] is True


@pytest.mark.parametrize("case", ["fault-not-over", "fault-never-fired"])
def test_naming_the_progress_accepts_nothing_undecided(case):
    assert run(case, {"expect": {"pending": {"min": 0}, "outcome": "time_limit"}})["expect"]["passed"] is False


def test_playing_out_leaves_the_counts_as_they_were_at_the_end():
    assert counts(run("fault-not-over"), "produced", "moving", "lost") == (600, 500, 0)


def test_playing_out_keeps_to_the_limits_of_expect():
    assert run("fault-not-over", {"expect": {"lost": {"max": 1100}}})["expect"]["passed"] is True
    assert kinds(run("fault-not-over", {"expect": {"lost": {"max": 1099}}})) == ["fault_not_over"]


def test_the_load_goes_on_while_a_fault_is_played_out():
    crash = pipeline(faults=[{"kind": "consumer_crash", "at": "55s", "for": "1min"}])
    assert kinds(run(crash)) == []
    assert "overflow" in worst(run(crash, {"queues.jobs.arguments.x-max-length": 1000}))["text"]


def test_a_parked_messages_ttl_is_not_played_out():
    scenario = pipeline(faults=[{"kind": "consumer_crash", "at": "55s", "for": "1min"}])
    scenario["queues"] = [
        {"name": "jobs", "arguments": {**QUORUM, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead"}},
        {"name": "dead", "arguments": {"x-message-ttl": 90000}},
    ]
    result = run(scenario, {"consumers.worker.handler": {"time": "2ms", "failure_rate": 0.1, "on_failure": "reject"}})
    assert result["messages"]["parked"] > 400
    assert kinds(result) == []


def test_a_batch_that_is_filling_at_the_end_is_not_stuck():
    scenario = pipeline(faults=[{"kind": "connection_reset", "target": "worker", "at": "59.9s", "for": "1.03s"}])
    assert kinds(run(scenario, {"consumers.worker.batch": {"size": 7}})) == []


@pytest.mark.parametrize(
    ("changes", "subject"),
    [
        ({"consumers.worker.handler.time": "11ms"}, "worker"),
        ({"consumers.worker.handler.time": "11ms", "consumers.worker.prefetch": 0}, "worker"),
        ({"consumers.worker.handler.time": "11ms", "consumers.worker.ack": "no_ack"}, "worker"),
        ({"consumers.worker.handler.time": "11ms", "queues.jobs.arguments.x-message-ttl": 8000}, "worker"),
        ({"consumers.worker.handler.time": "1.1s", "publishers.api.rate": "1/s"}, "worker"),
        ({"consumers.worker.handler.time": "10s", "publishers.api.count": 6000, "duration": "1h"}, "worker"),
        ({"publishers.api.confirm.strategy": "single", "network.rtt": "11ms"}, "api"),
        ({"publishers.api.rate": {"burst": {"size": 11000, "every": "20s"}}}, "worker"),
        (
            {
                "consumers.worker.handler.time": "7ms",
                "faults": [{"kind": "consumer_crash", "every": "10s", "at": "1s", "for": "4s"}],
            },
            "worker",
        ),
        (
            {
                "consumers.worker.instances": 2,
                "consumers.worker.handler.time": "15ms",
                "faults": [{"kind": "consumer_crash", "instance": 2, "at": "50s", "for": "forever"}],
            },
            "worker",
        ),
        (
            {
                "downstreams": [{"name": "db", "time": "11ms", "capacity": 1}],
                "consumers.worker.handler": {"downstream": "db"},
                "consumers.worker.concurrency": "unlimited",
                "consumers.worker.prefetch": 0,
            },
            "db",
        ),
    ],
)
def test_a_backlog_that_keeps_growing_is_an_overload(changes, subject):
    objection = worst(run(pipeline(), changes))
    assert (objection["kind"], objection["subject"]) == ("overload", subject)


@pytest.mark.parametrize(
    "changes",
    [
        {"consumers.worker.handler.time": "9.8ms"},
        {"consumers.worker.start": "59s"},
        {"consumers.worker.handler.time": "20ms", "publishers.api.until": "40s", "duration": "1min"},
        {"consumers.worker.handler.time": "9ms", "faults": [{"kind": "consumer_crash", "at": "20s", "for": "35s"}]},
        {"publishers.api.rate": {"burst": {"size": 5000, "every": "19.9s"}}},
        {"publishers.api.rate": {"ramp": {"from": "0/s", "to": "450/s", "over": "1min"}}},
        {
            "consumers.worker.handler.time": "15s",
            "consumers.worker.concurrency": "unlimited",
            "consumers.worker.prefetch": 0,
        },
        {"consumers.worker.batch": {"size": 500}, "consumers.worker.prefetch": 1000},
        {"faults": [{"kind": "broker_kill", "every": "19.9s", "for": "2s"}]},
    ],
)
def test_a_backlog_that_will_go_again_is_none(changes):
    assert kinds(run(pipeline(), changes)) == []


@pytest.mark.parametrize("interval", ["100ms", "5s"])
def test_a_client_that_is_still_reconnecting_when_the_load_ends_is_not_overloaded(interval):
    scenario = brokersim.load(CASES / "reconnecting-at-the-end.yaml").set("publishers.p.reconnect_interval", interval)
    (cell,) = scenario.sweep({}, seeds=6).to_dict()["cells"]
    assert (cell["status"], cell["passed"]) == ("pass", 6)


def test_a_handler_that_awaits_a_confirm_at_the_end_jams_nothing():
    changes = {"consumers.worker.handler.publish": {"routing_key": "dead", "confirm": True}, "network.rtt": "100ms"}
    result = run(with_dead_letters(), {**changes, "publishers.api.rate": {"at": ["0s"] * 50}, "duration": "1s"})
    assert (result["messages"]["stuck"], kinds(result)) == (0, [])


def with_dead_letters():
    scenario = pipeline()
    scenario["queues"] = [
        {"name": "jobs", "arguments": {**QUORUM, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead"}},
        {"name": "dead"},
    ]
    return scenario


def test_a_consumer_that_rejects_everything_fails():
    result = run(with_dead_letters(), {"consumers.worker.handler": {"failure_rate": 1, "on_failure": "reject"}})
    assert (kinds(result), result["messages"]["lost"]) == (["nothing_finished"], 0)


def test_a_consumer_that_only_hands_messages_on_passes():
    result = run(with_dead_letters(), {"consumers.worker.handler.publish": {"routing_key": "dead"}})
    assert (kinds(result), result["messages"]["processed"]) == ([], 0)


def test_consumers_that_are_idle_by_design_pass():
    scenario = with_dead_letters()
    scenario["exchanges"] = [
        {"name": "in", "type": "direct", "arguments": {"alternate-exchange": "rest"}},
        {"name": "rest", "type": "fanout"},
    ]
    scenario["queues"].append({"name": "unrouted"})
    scenario["bindings"] = [
        {"source": "in", "destination": "jobs", "routing_key": "jobs"},
        {"source": "rest", "destination": "unrouted"},
    ]
    scenario["consumers"] += [
        {"name": "standby", "queue": "jobs"},
        {"name": "undertaker", "queue": "dead"},
        {"name": "sweeper", "queue": "unrouted"},
    ]
    result = run(scenario, {"publishers.api.exchange": "in", "queues.jobs.arguments.x-single-active-consumer": True})
    assert [name for name, seen in result["consumers"].items() if seen["processed"]] == ["worker"]
    assert kinds(result) == []


@pytest.mark.parametrize(("kind", "client"), [("consumer_crash", "worker"), ("publisher_crash", "api")])
def test_a_client_that_is_gone_fails_only_with_work_left(kind, client):
    def gone_at(time):
        return run(pipeline(faults=[{"kind": kind, "at": time, "for": "forever"}]), {"publishers.api.count": 500})

    assert ("client_gone", client) in [
        (each["kind"], each["subject"]) for each in gone_at("2s")["verdict"]["objections"]
    ]
    assert kinds(gone_at("10s")) == []


def test_calls_that_all_fail_by_chance_are_a_livelock_too():
    changes = {"downstreams.db.time": {"normal": {"mean": "2s", "stddev": "10ms"}}, "duration": "10min"}
    assert worst(run("endless-timeouts", changes))["kind"] == "livelock"


def test_a_recorded_load_that_is_cut_short_is_undecided():
    scenario = pipeline(publishers=[{"name": "api", "routing_key": "jobs", "rate": {"at": ["1s", "2h"]}, **CAREFUL}])
    cut = run(scenario, {"duration": "1h"})
    assert (cut["verdict"]["status"], kinds(cut), cut["expect"]["passed"]) == ("undecided", ["load_cut_short"], False)
    assert kinds(run(scenario, {"duration": "3h"})) == []


def verdict_of(path):
    return brokersim.load(path).run().to_dict()["verdict"]


@pytest.mark.parametrize("path", sorted((CASES.parent / "healthy").iterdir()), ids=lambda path: path.stem)
def test_a_healthy_system_passes_however_it_looks_at_the_end(path):
    assert verdict_of(path) == {"status": "pass", "objections": []}


@pytest.mark.parametrize("path", sorted((CASES.parent / "broken").iterdir()), ids=lambda path: path.stem)
def test_a_broken_system_fails_for_the_reason_that_its_file_is_named_after(path):
    verdict = verdict_of(path)
    assert (verdict["status"], verdict["objections"][0]["kind"]) == ("fail", path.name.split(".")[0])


def test_an_alarm_that_full_queues_raise_is_blamed_on_the_consumers():
    (objection,) = verdict_of(CASES.parent / "broken/overload.behind-an-alarm.yaml")["objections"]
    assert objection["text"].startswith("the consumers cannot keep up")


def test_harm_on_a_second_branch_can_be_allowed_too():
    scenario = brokersim.load(CASES.parent / "broken/lost.behind-an-allowed-overflow.yaml")
    for limit, passes in [(251, True), (250, False)]:
        expect = {"lost_by_cause.overflow": {"max": 1000}, "lost_by_cause.auto_ack": {"max": limit}}
        assert scenario.set("expect", expect).run().to_dict()["expect"]["passed"] is passes
