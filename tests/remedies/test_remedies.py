"""A remedy is applied as it is given, by `--set`, and must then work."""

import json
from pathlib import Path

import pytest
from command import launch

import brokersim

CASES = Path(__file__).parent / "cases"
SHOP = Path(__file__).parents[1] / "traffic" / "shop"
LATE_CONSUMER = {"start": "2s"}


def options_for(*holders):
    return [
        part
        for holder in holders
        for setting in holder["patch"]
        for path, value in setting["set"].items()
        for part in ("--set", f"{path}={json.dumps(value)}")
    ]


def answer(*arguments):
    done = launch(*arguments, "--json")
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def written(folder, scenario, name="scenario.json"):
    (folder / name).write_text(json.dumps(scenario))
    return folder / name


def cured(file):
    """The causes of a run, and the run with all their patches, which must lose nothing."""
    causes = answer("run", file)["causes"]
    assert causes
    after = answer("run", file, *options_for(*causes))
    assert after["causes"] == []
    return causes, after


def assignments(holder):
    return {path: value for setting in holder["patch"] for path, value in setting["set"].items()}


@pytest.mark.parametrize(
    ("case", "words", "processed"),
    [
        ("byte-limit", "x-max-length-bytes: 5000 on queue 'q' (needs a new queue)", 0),
        ("celery", "consumers.c.ack: after_handler; consumers.c.handler.on_failure: nack_requeue", 2000),
        ("full-dead-letter-queue", "x-max-length: 50 on queue 'dead' (needs a new queue)", 0),
        ("ignored-nack", "publishers.app.on_nack: retry", 10),
        (
            "too-few-attempts",
            "publishers.p.retry: {max_attempts: 10, initial_interval: 100ms, multiplier: 2, max_interval: 10s}",
            2000,
        ),
        ("transient-exchange", "durable: true on exchange 'x' (needs a new exchange)", 2000),
        ("wrong-consumer", "consumers.guilty.handler.on_failure: nack_requeue", 2),
    ],
)
def test_the_advice_works(case, words, processed):
    causes, after = cured(CASES / f"{case}.yaml")
    assert (causes[-1]["prevented_by"], after["messages"]["processed"]) == (words, processed)


def test_an_audit_names_both_limits_of_a_dead_letter_queue():
    file = CASES / "full-dead-letter-queue.yaml"
    finding = answer("audit", file)["findings"][0]
    assert "a TTL of 1d, a limit of 5 messages" in finding["message"]
    assert answer("run", file, *options_for(finding))["messages"]["lost"] == 0


def capped(policies=(), arguments=None, parameters=()):
    return {
        "queues": [{"name": "q", "arguments": arguments or {}}, {"name": "other"}],
        "policies": list(policies),
        "parameters": list(parameters),
        "publishers": [{"name": "p", "routing_key": "q", "count": 30}],
        "consumers": [{"name": "c", "queue": "q", **LATE_CONSUMER}],
    }


def test_a_new_policy_keeps_the_keys_of_the_one_that_it_hides_and_leaves_other_queues_alone(tmp_path):
    shared = {"name": "all", "pattern": ".*", "priority": 7, "definition": {"max-length": 5, "message-ttl": 60000}}
    (cause,), _ = cured(written(tmp_path, capped([shared])))
    (setting,) = cause["patch"]
    added = setting["set"]["policies[+]"]
    assert (added["pattern"], added["priority"], added["definition"]) == ("^q$", 8, shared["definition"])
    assert (setting["needs_new_queue"], setting["parks"]) == (False, False)


def test_a_limit_is_raised_wherever_it_is_lower(tmp_path):
    definition = {"pattern": "q", "apply-to": "queues", "definition": {"max-length": 7}}
    imposed = {"name": "cap", "component": "operator_policy", "value": definition}
    roomy = {"name": "roomy", "pattern": "q", "definition": {"max-length": 1000}}
    (cause,), _ = cured(written(tmp_path, capped([roomy], {"x-max-length": 5}, [imposed])))
    assert assignments(cause) == {
        "queues.q.arguments.x-max-length": 50,
        "parameters.cap.value.definition.max-length": 50,
    }
    assert cause["patch"][0]["needs_new_queue"]


@pytest.mark.parametrize("name", ["a.b", "a b=c", 'a"]=b', "a[1]", "é*(x", "+", "7"])
@pytest.mark.parametrize("vhosts", [["/"], ["prod"], ["/", "eu.west", "/crm"]])
def test_every_imported_queue_with_the_cause_is_covered(name, vhosts, tmp_path):
    queues = [{"name": name, "vhost": vhost, "durable": True, "arguments": {"x-max-length": 5}} for vhost in vhosts]
    export = {"vhosts": [{"name": vhost} for vhost in vhosts], "queues": queues}
    clients = [{"name": f"{name}{index}", "vhost": vhost} for index, vhost in enumerate(vhosts)]
    poison = {"prefetch": 1, "handler": {"failure_rate": 1, "on_failure": "reject"}, **LATE_CONSUMER}
    scenario = {
        "definitions": written(tmp_path, export, "export.json").name,
        "publishers": [client | {"routing_key": name, "count": 8} for client in clients],
        "consumers": [client | {"name": f"c{client['name']}", "queue": name, **poison} for client in clients],
    }
    causes, after = cured(written(tmp_path, scenario))
    assert {cause["cause"] for cause in causes} == {"overflow", "rejected"}
    assert after["messages"]["parked"] == 8 * len(vhosts)


def test_a_queue_and_a_consumer_from_a_spring_file(tmp_path):
    (tmp_path / "application.properties").write_text(
        "spring.cloud.stream.bindings.bill-in-0.destination=orders\n"
        "spring.cloud.stream.bindings.bill-in-0.group=billing\n"
        "spring.cloud.stream.rabbit.bindings.bill-in-0.consumer.max-length=5\n"
        "spring.cloud.stream.rabbit.bindings.bill-in-0.consumer.ttl=500\n"
    )
    biller = {"name": "biller", "client": "spring-boot-3", "spring_config": "application.properties"}
    scenario = {
        "publishers": [{"name": "shop", "exchange": "orders", "routing_key": "x", "count": 30}],
        "consumers": [biller | {"queue": "orders.billing", **LATE_CONSUMER}],
    }
    _, after = cured(written(tmp_path, scenario))
    assert after["messages"]["processed"] == 30


def test_clients_that_come_from_traffic(tmp_path):
    scenario = {
        "definitions": str(SHOP / "definitions.json"),
        "traffic": {},
        "duration": "10s",
        "faults": [{"kind": "broker_kill", "at": "5s", "for": "2s"}],
    }
    careless = ["confirm.strategy=none", "retry=null", "outbox=null", "rate=20/s"]
    run = ["run", written(tmp_path, scenario), *(part for key in careless for part in ("--set", f"publishers.*.{key}"))]
    causes = answer(*run)["causes"]
    assert "likewise for" in causes[0]["prevented_by"]
    left = answer(*run, *options_for(*causes))["causes"]
    assert {cause["cause"] for cause in causes} & {cause["cause"] for cause in left} == set()


def test_a_failure_that_passes_is_retried_and_not_parked(tmp_path):
    scenario = capped()
    scenario["consumers"][0]["handler"] = {"failure_rate": 0.5, "on_failure": "reject"}
    (cause,), after = cured(written(tmp_path, scenario))
    assert (after["messages"]["processed"], any(setting["parks"] for setting in cause["patch"])) == (30, False)


def test_it_says_when_no_setting_helps():
    scenario = capped() | {"faults": [{"kind": "queue_deleted", "target": "q", "at": "1s"}]}
    (cause,) = brokersim.Scenario(scenario).run().to_dict()["causes"]
    assert cause["patch"] == []
    assert cause["prevented_by"] == "no setting helps; nobody should have the permission to delete queue 'q'"


def test_a_loop_has_a_patch_too(tmp_path):
    scenario = capped()
    scenario["consumers"][0]["handler"] = {"failure_rate": 1, "time": "1ms"}
    file = written(tmp_path, scenario)
    after = answer("run", file, *options_for(answer("run", file)["looping"]))
    assert (after["outcome"], after["messages"]["parked"]) == ("drained", 30)


def test_the_patch_of_a_hunt_holds_for_all_its_schedules_and_not_only_the_shrunk_one(tmp_path):
    scenario = capped(arguments={"x-queue-type": "quorum"}) | {"expect": {"lost": 0, "failed": 0}}
    scenario["publishers"][0] |= {"client": "spring-boot-3", "rate": "10/s"}
    scenario["consumers"][0]["start"] = 0
    hunt = ["hunt", written(tmp_path, scenario), "--budget", 60, "--kinds", "broker_restart", "--max-downtime", "5min"]
    findings = answer(*hunt)["findings"]
    assert findings
    assert answer(*hunt, *options_for(*findings))["findings"] == []


def test_the_patches_of_an_audit_end_their_findings():
    file = SHOP / "definitions.json"
    mended = [finding for finding in answer("audit", file)["findings"] if finding["patch"]]
    left = answer("audit", file, *options_for(*mended))["findings"]
    assert mended
    assert {finding["id"] for finding in mended} & {finding["id"] for finding in left} == set()


def test_an_item_is_added_once_and_must_be_a_mapping(tmp_path):
    file = written(tmp_path, capped())
    added = ["--set", "queues[+]={name: new}"]
    assert list(answer("run", file, *added, *added)["queues"]) == ["q", "other", "new"]
    refused = launch("run", file, "--set", "queues[+]=new")
    assert (refused.returncode, "takes a mapping" in refused.stderr) == (2, True)
