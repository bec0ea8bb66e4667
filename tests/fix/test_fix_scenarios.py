"""`brokersim fix` on scenarios: it cures, changes no more than it must, and says when it cannot."""

import json
import pickle
from pathlib import Path

import pytest
import yaml
from command import launch

import brokersim

ROOT = Path(__file__).parents[2]
ADVICE = sorted((ROOT / "tests/remedies/cases").glob("*.yaml"))
WEAKNESSES = sorted(path for path in (ROOT / "scenarios/weaknesses").glob("*.yaml") if "-fixed" not in path.name)
LOAD = {"count", "rate", "until", "size", "instances", "time", "failure_rate", "fail_first", "downstream"}


def advice(name):
    return next(path for path in ADVICE if path.stem == name)


def fix(path, out, *options):
    done = launch("fix", path, "--out", out, "--json", *options)
    assert done.returncode in (0, 1), done.stderr
    return done.returncode, json.loads(done.stdout)


def premises_of(path):
    scenario = yaml.safe_load(path.read_text())
    clients = scenario["publishers"] + scenario.get("consumers", [])
    loads = [{key: value for key, value in (it | it.get("handler", {})).items() if key in LOAD} for it in clients]
    return loads, [scenario.get(key) for key in ("faults", "expect", "duration", "downstreams")]


def with_settings(scenario, settings):
    for setting in settings:
        for path, value in setting["set"].items():
            scenario = scenario.set(path, value)
    return scenario


@pytest.mark.parametrize("path", ADVICE, ids=lambda path: path.stem)
def test_it_cures_a_run_with_no_setting_to_spare(path, tmp_path):
    status, report = fix(path, tmp_path / "fixed.yaml")
    assert (status, report["status"]) == (0, "cured")
    result = brokersim.load(tmp_path / "fixed.yaml").run().to_dict()
    objections = [it["kind"] for it in result["verdict"]["objections"]]
    assert objections == (["nothing_finished"] if path.stem == "full-dead-letter-queue" else [])
    assert report["after"]["figures"]["duplicates"] == result["messages"]["duplicates"]
    assert premises_of(tmp_path / "fixed.yaml") == premises_of(path)
    for spare in report["settings"]:
        rest = with_settings(brokersim.load(path), [it for it in report["settings"] if it is not spare])
        runs = [rest.run(seed=result["seed"] + number).to_dict() for number in range(3)]
        assert any(run["verdict"]["status"] != "pass" or run["messages"]["parked"] for run in runs), spare


@pytest.mark.parametrize("path", WEAKNESSES, ids=lambda path: path.stem)
def test_it_cures_a_planted_weakness_for_another_hunt_too(path, tmp_path):
    status, report = fix(path, tmp_path / "fixed.yaml", "--hunt", "--budget", 400)
    assert (status, report["status"]) == (0, "cured")
    assert launch("hunt", tmp_path / "fixed.yaml", "--budget", 400, "--seed", 77).returncode == 0
    assert premises_of(tmp_path / "fixed.yaml") == premises_of(path)


def test_it_parks_only_what_no_handler_finishes_and_says_so_first():
    hopeless = brokersim.fix(advice("full-dead-letter-queue"))
    assert "15 more messages are parked in a queue without a consumer" in repr(hopeless).splitlines()[0]
    assert not brokersim.fix(brokersim.load(advice("full-dead-letter-queue")).set("expect.lost", 0)).passed
    for name in ("celery", "wrong-consumer", "ignored-nack"):
        figures = brokersim.fix(advice(name)).to_dict()["after"]["figures"]
        assert figures["processed"] == figures["produced"]


def test_without_a_cure_it_says_so_first_and_keeps_what_helps(tmp_path):
    options = ("--set", "expect.processed=11", "--out", tmp_path / "fixed.yaml")
    done = launch("fix", advice("ignored-nack"), *options)
    assert done.returncode == 1
    assert done.stdout.startswith("ignored-nack: NOT CURED: messages.processed is 10; expected 11")
    assert brokersim.load(tmp_path / "fixed.yaml").run().to_dict()["messages"]["lost"] == 0


def test_a_loss_that_expect_allows_is_left_and_named():
    report = brokersim.fix(brokersim.load(advice("ignored-nack")).set("expect.lost.max", 10))
    assert (report.passed, report.settings) == (True, [])
    assert "only since `expect` allows" in repr(report).splitlines()[0]


def test_it_writes_over_no_input_and_its_file_runs_from_elsewhere(tmp_path):
    export = tmp_path / "export.json"
    export.write_text(json.dumps({"queues": [{"name": "q", "durable": True, "arguments": {"x-max-length": 1}}]}))
    scenario = tmp_path / "s.yaml"
    scenario.write_text("definitions: export.json\npublishers: [{name: p, routing_key: q, count: 5}]\n")
    (tmp_path / "plan").mkdir()
    (tmp_path / "plan/changed.json").symlink_to(export)
    texts = [export.read_text(), scenario.read_text()]
    for options in (("--out", scenario), ("--out", export), ("--plan", tmp_path / "plan")):
        assert launch("fix", scenario, *options).returncode == 2
    for path in (scenario, export):
        with pytest.raises(brokersim.InputError):
            brokersim.fix(scenario).save(path)
    assert [export.read_text(), scenario.read_text()] == texts
    assert fix(scenario, tmp_path / "plan/fixed.yaml")[0] == 0
    assert launch("run", "fixed.yaml", "--set", "expect.lost=0", cwd=tmp_path / "plan").returncode == 0


def test_python_gives_what_the_command_does(tmp_path):
    path = advice("transient-exchange")
    report = pickle.loads(pickle.dumps(brokersim.fix(path)))
    assert report.to_json() == launch("fix", path, "--json").stdout
    report.save(tmp_path / "python.yaml")
    report.save_plan(tmp_path / "python")
    launch("fix", path, "--out", tmp_path / "command.yaml", "--plan", tmp_path / "command")
    assert (tmp_path / "python.yaml").read_text() == (tmp_path / "command.yaml").read_text()
    plans = [{it.name: it.read_text() for it in (tmp_path / name).iterdir()} for name in ("python", "command")]
    assert plans[0] == plans[1]


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_the_spring_keys_alone_cure_what_the_settings_do(version, tmp_path):
    properties = tmp_path / "application.properties"
    properties.write_text("spring.rabbitmq.template.retry.enabled=true\n")
    keys = {"client": f"spring-boot-{version}", "spring_config": str(properties)}
    document = {
        "queues": [{"name": "q"}],
        "publishers": [{"name": "p", "routing_key": "q", "count": 30, "rate": "1/s", **keys}],
        "consumers": [{"name": "c", "queue": "q"}],
        "faults": [{"kind": "broker_restart", "at": "5.5s", "for": "20s"}],
    }
    report = brokersim.fix(brokersim.Scenario(document))
    assert (report.to_dict()["status"], [it["code"] for it in report.to_dict()["clients"]]) == ("cured", [{}])
    report.save_plan(tmp_path)
    properties.write_text(properties.read_text() + (tmp_path / "clients.properties").read_text())
    assert brokersim.Scenario(document).run().to_dict()["messages"] == report.scenario.run().to_dict()["messages"]


@pytest.mark.parametrize("queue", [{"durable": False}, {"arguments": {"x-max-length": 2000}}])
def test_a_migration_runs_under_load_and_loses_nothing(queue):
    scenario = brokersim.Scenario(
        exchanges=[{"name": "in", "type": "topic"}],
        queues=[{"name": "work", **queue}],
        bindings=[{"source": "in", "destination": "work", "routing_key": key} for key in ("a.*", "b")],
        publishers=[
            {"name": "p", "exchange": "in", "routing_key": "b", "rate": "100/s", "until": "60s", "persistent": True}
            | {"confirm": {"strategy": "async"}, "outbox": {"store": "durable"}}
        ],
        consumers=[{"name": "c", "queue": "work", "prefetch": 5, "handler": {"time": "2ms"}}],
    )
    faults = [{"kind": "consumer_crash", "at": "1s", "for": "40s"}, {"kind": "broker_restart", "at": "30s"}]
    [migration] = brokersim.fix(scenario.set("faults", faults)).to_dict()["migrations"]
    result = scenario.set("queues.work.backlog", 1500).set("changes", migration["changes"]).run().to_dict()
    assert {step["status"] for step in result["changes"]} == {"done"}
    assert (result["verdict"]["status"], result["messages"]["processed"]) == ("pass", 7500)


@pytest.mark.parametrize(
    ("options", "complaint"), [(("--budget", 5), "needs --hunt"), (("--fail-on", "low"), "for an export")]
)
def test_an_option_that_would_do_nothing_is_refused(options, complaint):
    done = launch("fix", advice("celery"), *options)
    assert (done.returncode, complaint in done.stderr) == (2, True)


def test_a_stuck_message_is_better_than_a_lost_one():
    scenario = brokersim.Scenario(
        queues=[{"name": "q", "arguments": {"x-max-length": 5}}],
        publishers=[{"name": "p", "routing_key": "q", "count": 50, "start": "2s"}],
        consumers=[{"name": "c", "queue": "q", "prefetch": 1, "ack": "never"}],
        duration="1min",
    )
    report = brokersim.fix(scenario).to_dict()
    assert (report["status"], report["after"]["figures"]["lost"]) == ("not_cured", 0)


@pytest.mark.parametrize(
    ("keys", "fault", "failure_rate"),
    [
        ("G.group=g R.ttl=500", "consumer_crash", 0),
        ("G.group=g R.max-length=10", "consumer_crash", 0),
        ("G.group=g R.prefetch=1", "power_loss", 0),
        ("R.prefetch=1", "consumer_crash", 0),
        ("G.group=g G.consumer.max-attempts=1", None, 0.2),
    ],
)
def test_the_keys_of_a_cloud_stream_binding_alone_cure_it(keys, fault, failure_rate, tmp_path):
    properties = tmp_path / "application.properties"
    text = f"G.destination=x {keys} ".replace(" ", "\n").replace("G.", "spring.cloud.stream.bindings.bill-in-0.")
    properties.write_text(text.replace("R.", "spring.cloud.stream.rabbit.bindings.bill-in-0.consumer."))
    sender = {"persistent": True, "confirm": {"strategy": "async"}, "outbox": {"store": "durable"}}
    reader = {"client": "spring-boot-3", "spring_config": str(properties)}
    document = {
        "publishers": [{"name": "p", "exchange": "x", "count": 100, "rate": "50/s", "start": "100ms", **sender}],
        "consumers": [{"name": "c", "handler": {"time": "30ms", "failure_rate": failure_rate}, **reader}],
        "faults": [{"kind": fault, "at": "1s", "for": "3s"}] if fault else [],
    }
    report = brokersim.fix(brokersim.Scenario(document))
    assert (report.to_dict()["status"], [it["code"] for it in report.to_dict()["clients"]]) == ("cured", [{}])
    report.save_plan(tmp_path)
    properties.write_text(properties.read_text() + (tmp_path / "clients.properties").read_text())
    messages = brokersim.Scenario(document).run().to_dict()["messages"]
    assert (messages["lost"], messages["processed"]) == (0, 100)
