import json
from pathlib import Path

import pytest
import yaml
from command import launch

WEAKNESSES = Path(__file__).parents[2] / "scenarios" / "weaknesses"
CAUSES = {
    "ack-multiple": "acked_by_another",
    "at-most-once-dead-letters": "dead_letter_not_written",
    "auto-ack": "auto_ack",
    "classic-queue": "not_synced",
    "delivery-limit": "delivery_limit",
    "drop-head": "overflow",
    "early-ack": "early_ack",
    "no-confirms": "broker_down",
    "outbox-in-memory": "publisher_crash",
    "outbox-marked-on-send": "broker_down",
    "swallowed-exception": "failure_acked",
    "transient-messages": "not_persistent",
    "transient-queue": "queue_not_durable",
    "ttl-without-dead-letters": "expired",
    "unconfirmed-second-hop": "not_written",
}
# Few schedules find these, so a small budget has to go to the kinds that matter.
KINDS = {"classic-queue": "consumer_crash,power_loss", "unconfirmed-second-hop": "broker_kill"}


def hunt(name, *arguments, count=40, budget=100, sets=()):
    changes = [part for change in (f"publishers.shop.count={count}", *sets) for part in ("--set", change)]
    done = launch("hunt", WEAKNESSES / f"{name}.yaml", "--json", "--budget", budget, *changes, *arguments)
    assert done.returncode in (0, 1), done.stderr + done.stdout
    found = json.loads(done.stdout)
    assert done.returncode == (found["verdict"]["status"] != "pass")
    return found


def causes(found):
    return [finding["cause"] for finding in found["findings"]]


def test_every_weakness_is_listed():
    assert {path.stem for path in WEAKNESSES.iterdir()} == {name + end for name in CAUSES for end in ("", "-fixed")}


@pytest.mark.parametrize("name", CAUSES)
def test_a_planted_weakness_is_found_shrunk_and_replayed(name, tmp_path):
    kinds = ["--kinds", KINDS[name]] if name in KINDS else []
    found = hunt(name, "--out", tmp_path, *kinds, count=400, budget=200)
    assert CAUSES[name] in causes(found)
    for number, finding in enumerate(found["findings"], 1):
        replay = json.loads(launch("run", tmp_path / f"breach-{number}.yaml", "--json").stdout)
        assert replay["expect"]["passed"] is False
        assert len(replay["faults"]) == len(finding["faults"])
        if finding["cause"] == CAUSES[name]:
            assert replay[finding["kind"] + "_by_cause"][CAUSES[name]] > 0
            assert 1 <= len(replay["faults"]) <= 2
            assert replay["messages"]["produced"] < 400


@pytest.mark.parametrize("name", CAUSES)
def test_its_repair_passes_every_schedule(name):
    assert hunt(f"{name}-fixed", count=400)["tried"]["passed"] == 100


def test_a_second_hop_is_blamed_on_its_handler():
    (finding,) = hunt("unconfirmed-second-hop", "--kinds", "broker_kill")["findings"]
    assert "consumers.worker.handler" in finding["prevented_by"]


def test_a_crashed_publisher_is_told_to_keep_its_outbox_whatever_took_the_last_copy():
    findings = hunt("outbox-in-memory", "--kinds", "publisher_crash,broker_kill", budget=400)["findings"]
    assert {finding["prevented_by"] for finding in findings} == {"publishers.shop.outbox.store: durable"}
    assert len(findings) > 1


def test_one_message_is_enough_where_one_can_be_lost():
    (finding,) = hunt("early-ack")["findings"]
    assert (finding["messages"], [fault["kind"] for fault in finding["faults"]]) == (1, ["consumer_crash"])


def test_it_aims_at_a_window_that_random_times_would_miss():
    rare = ["publishers.shop.rate=1/min", "duration=2h"]
    assert causes(hunt("early-ack", "--kinds", "consumer_crash", budget=60, sets=rare)) == ["early_ack"]


def test_one_kill_finds_the_microseconds_between_a_confirm_and_a_delivery():
    assert "queue_not_durable" in causes(hunt("transient-queue", "--max-faults", 1, budget=400))


def test_an_outage_outlasts_the_retry_budget_unless_that_is_ruled_out():
    patient = ["publishers.shop.outbox=null", "publishers.shop.while_disconnected=fail"]
    patient.append("publishers.shop.retry={max_attempts: 11, initial_interval: 1min, multiplier: 1}")
    kinds = ["--kinds", "broker_restart"]
    assert hunt("no-confirms-fixed", *kinds, sets=patient)["findings"][0]["kind"] == "failed"
    assert causes(hunt("no-confirms-fixed", *kinds, "--max-downtime", "1min", sets=patient)) == []


def test_any_number_of_threads_finds_the_same():
    assert hunt("no-confirms", "--jobs", 1) == hunt("no-confirms", "--jobs", 5)


def test_topology_is_deleted_only_on_request():
    assert "queue_deleted" in hunt("early-ack-fixed")["tried"]["not_tried"]
    assert hunt("early-ack-fixed", "--kinds", "queue_deleted")["findings"][0]["faults"][0]["target"] == "orders"


def test_a_short_duration_hides_no_fault_and_makes_no_breach():
    endless = ["duration=200ms", "expect={lost: 0, pending: 0}"]
    found = hunt("early-ack-fixed", count="null", sets=endless)
    assert (found["tried"]["passed"], found["tried"]["messages"]) == (100, 40)


def test_what_fails_a_run_without_faults_fails_the_hunt():
    slow = ["duration=1s", "consumers.worker.handler.time=10min", "consumers.worker.prefetch=1", "expect.processed=40"]
    found = hunt("early-ack-fixed", "--kinds", "connection_reset", budget=10, sets=slow)
    assert "messages.processed" in causes(found)


def test_an_undecided_schedule_is_neither_breach_nor_pass():
    cut_short = ["duration=1s", "publishers.shop.rate={at: [0s, 500ms, 2s]}"]
    found = hunt("early-ack-fixed", budget=10, sets=cut_short)
    assert (found["findings"], found["tried"]["undecided"], found["verdict"]["status"]) == ([], 1, "undecided")


def test_it_goes_by_expect_and_by_loss_without_one():
    assert causes(hunt("early-ack-fixed", sets=["expect.duplicates=0"])) == ["messages.duplicates"]
    assert causes(hunt("early-ack", sets=["expect=null"])) == ["early_ack"]


def test_a_stall_is_a_breach():
    found = hunt("early-ack-fixed", "--kinds", "connection_reset", sets=["publishers.shop.reconnect=false"])
    assert "stalled" in causes(found)


def test_the_scenarios_own_faults_are_tried_and_shrunk():
    own = "faults=[{kind: connection_reset, every: 30ms, count: 4}, {kind: consumer_crash, at: 13ms}]"
    (finding,) = hunt("early-ack", budget=2, sets=[own])["findings"]
    assert len(finding["faults"]) == 1


def test_what_fails_under_its_own_faults_does_not_pass_a_hunt():
    own = "faults=[{kind: queue_deleted, target: orders, at: 50ms}]"
    assert hunt("early-ack-fixed", budget=5, sets=["consumers.worker.handler.time=20ms", own])["findings"]


def test_a_breach_without_faults_needs_none():
    found = hunt("delivery-limit", budget=5, sets=["consumers.worker.handler.failure_rate=1"])
    assert (found["findings"][0]["faults"], found["findings"][0]["messages"]) == ([], 1)


def test_the_written_scenario_passes_once_it_is_repaired(tmp_path):
    hunt("early-ack", "--out", tmp_path / "found.yaml", "--kinds", "consumer_crash", sets=["expect.processed=40"])
    assert yaml.safe_load((tmp_path / "found.yaml").read_text())["expect"] == {"lost": 0}
    assert launch("run", tmp_path / "found.yaml", "--set", "consumers.worker.ack=after_handler").returncode == 0


@pytest.mark.parametrize("out", ["found.yaml", "../elsewhere/found.yaml", "../found.json"])
def test_the_written_scenario_finds_its_files_from_any_directory(tmp_path, out):
    home = tmp_path / "home"
    for directory in (home, tmp_path / "elsewhere"):
        directory.mkdir()
    (home / "export.json").write_text('{"queues": [{"name": "007", "vhost": "/", "durable": true}]}')
    (home / "times.csv").write_text("0\n0.5\n1\n")
    (home / "in.yaml").write_text(
        "definitions: export.json\npublishers: [{name: 'no', routing_key: '007', rate: {file: times.csv}}]\n"
    )
    assert launch("hunt", "in.yaml", "--budget", 20, "--out", out, cwd=home).returncode == 1
    replay = launch("run", home / out, "--json", cwd="/")
    assert (replay.returncode, json.loads(replay.stdout)["name"]) == (1, "in")


def test_finding_nothing_says_what_was_tried_and_writes_nothing(tmp_path):
    done = launch("hunt", WEAKNESSES / "auto-ack-fixed.yaml", "--budget", 20, "--out", tmp_path / "found.yaml")
    assert "no breach found in 20 schedules. That is no proof" in done.stdout
    assert "Not tried: partition" in done.stdout
    assert (done.returncode, list(tmp_path.iterdir())) == (0, [])


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--kinds", "power_los"], "power_loss"),
        (["--kinds", "partition"], "can be hit by any of these"),
        (["--budget", "0"], "--budget"),
        (["--time-limit", "5"], "--time-limit"),
        (["--set", "publishers.shop.count=0"], "nothing to hunt"),
        (["--set", "expect.lots=0"], "lost"),
        (["--out", "/nonexistent/found.yaml"], "cannot write"),
    ],
)
def test_a_mistake_exits_2(arguments, complaint):
    done = launch("hunt", WEAKNESSES / "auto-ack.yaml", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


def test_a_consumer_that_dies_while_its_queue_is_out_of_reach_keeps_no_messages():
    pause = "{kind: broker_pause, target: [node1, node2], at: 1ms, for: 227s}"
    changes = ["--set", f"faults=[{pause}, {{kind: consumer_crash, at: 175s}}]", "--set", "publishers.shop.count=1"]
    result = json.loads(launch("run", WEAKNESSES / "outbox-marked-on-send-fixed.yaml", "--json", *changes).stdout)
    assert (result["outcome"], result["queues"]["orders"]["unacked"]) == ("drained", 0)
