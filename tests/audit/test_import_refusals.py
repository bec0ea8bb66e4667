"""What an import refuses is a severe finding. Each verdict here is that of a real RabbitMQ 4.2.5."""

import json
from pathlib import Path

import pytest
from audit_support import as_json
from command import launch

ABSENT = ...


def valid():
    return {
        "vhosts": [{"name": "v"}],
        "users": [{"name": "alice", "password_hash": "", "tags": []}],
        "permissions": [{"user": "alice", "vhost": "v", "configure": ".*", "read": ".*", "write": ".*"}],
        "exchanges": [{"vhost": "v", "name": "e", "type": "headers", "durable": True, "arguments": {}}],
        "queues": [{"vhost": "v", "name": "q", "durable": True, "auto_delete": False, "arguments": {}}],
        "bindings": [{"vhost": "v", "source": "e", "destination": "q", "destination_type": "queue", "routing_key": ""}],
        "policies": [{"vhost": "v", "name": "p", "pattern": "^q", "priority": 0, "definition": {"queue-version": 2}}],
        "parameters": [{"vhost": "v", "name": "limits", "component": "vhost-limits", "value": {"max-queues": 1}}],
    }


def write(tmp_path, section, changes):
    document = valid()
    entry = document[section][0] | changes
    document[section] = [{key: value for key, value in entry.items() if value is not ABSENT}]
    path = tmp_path / "definitions.json"
    path.write_text(json.dumps(document))
    return path


def refusals_in(path, *options):
    findings = as_json("audit", path, *options)["findings"]
    return [each["message"] for each in findings if (each["rule"], each["severity"]) == ("import-refused", "high")]


def operator_policy(definition):
    return {"component": "operator_policy", "value": {"pattern": "q", "priority": 0, "definition": definition}}


REFUSED = [
    ("vhosts", {"metadata": {"default_queue_type": "quorom"}}, "no type of queue"),
    ("users", {"tags": ABSENT}, 'no "tags"'),
    ("permissions", {"user": "nobody"}, "not in the list of users"),
    ("permissions", {"read": "*"}, '"read" must be a regular expression'),
    ("exchanges", {"type": ABSENT}, 'no "type"'),
    ("exchanges", {"type": "fanuot"}, "did you mean 'fanout'"),
    ("exchanges", {"vhost": ABSENT}, 'no "vhost"'),
    ("exchanges", {"arguments": None}, "must be an object"),
    ("queues", {"vhost": "other"}, "not in the list of vhosts"),
    ("queues", {"name": ABSENT}, 'no "name"'),
    ("queues", {"durable": "true"}, "true or false"),
    ("queues", {"arguments": {"x-message-ttl": "5"}}, "x-message-ttl"),
    ("queues", {"arguments": {"x-message-ttl": 5.0}}, "x-message-ttl"),
    ("queues", {"arguments": {"x-dead-letter-exchange": None}}, "is null"),
    ("queues", {"arguments": {"x-dead-letter-routing-key": "a"}}, "needs the argument"),
    ("queues", {"arguments": {"x-queue-type": "quorum", "x-max-priority": 5}}, "x-max-priority"),
    ("queues", {"arguments": {"x-queue-type": "stream", "x-max-age": "7days"}}, "x-max-age"),
    ("queues", {"durable": False, "arguments": {"x-queue-type": "quorum"}}, "non-durable"),
    ("bindings", {"destination_type": ABSENT}, "queue or exchange"),
    ("bindings", {"routing_key": 5}, "must be a string"),
    ("bindings", {"arguments": {"x-match": "some"}}, "x-match"),
    ("policies", {"definition": {}}, "has no keys"),
    ("policies", {"definition": {"max-priority": 5}}, "no policy key"),
    ("policies", {"definition": {"message-ttl": "5"}}, "message-ttl"),
    ("policies", {"definition": {"ha-sync-mode": "automatic"}}, "went with mirroring"),
    ("policies", {"definition": {"delayed-retry-type": "all"}}, "came with 4.3"),
    ("policies", {"definition": {"max-age": "7days"}}, "max-age"),
    ("policies", {"pattern": "*"}, "not a regular expression"),
    ("policies", {"apply-to": "queue"}, "apply-to"),
    ("policies", {"priority": "1"}, "not a number"),
    ("parameters", operator_policy({"dead-letter-exchange": "x"}), "an operator policy cannot set"),
    ("parameters", {"value": {"max-queues": 0}}, "max-queues"),
    ("parameters", {"component": "shovle"}, "did you mean 'shovel'"),
]


@pytest.mark.parametrize(("section", "changes", "reason"), REFUSED)
def test_what_an_import_refuses_is_severe(tmp_path, section, changes, reason):
    path = write(tmp_path, section, changes)
    [message] = refusals_in(path)
    assert reason in message
    assert "alice" not in launch("audit", path, "--all").stdout


@pytest.mark.parametrize(
    ("section", "changes"),
    [
        ("vhosts", {"metadata": {"default_queue_type": "undefined"}}),
        ("exchanges", {"durable": "true"}),
        ("queues", {"durable": ABSENT, "arguments": []}),
        ("queues", {"arguments": {"x-ha-policy": "all"}}),
        ("bindings", {"routing_key": ABSENT}),
        ("policies", {"priority": ABSENT, "definition": {"message-ttl": 10**12}}),
        ("policies", {"definition": {"max-age": "7D", "initial-cluster-size": 0}}),
        ("parameters", operator_policy({"max-length": 5})),
    ],
)
def test_what_an_import_takes_is_not_flagged(tmp_path, section, changes):
    assert refusals_in(write(tmp_path, section, changes)) == []


def test_a_misspelt_policy_key_is_named_in_an_export_and_in_a_scenario_that_imports_it(tmp_path):
    path = Path(__file__).parent / "exports/misspelt-policy-key.json"
    scenario = tmp_path / "scenario.yaml"
    scenario.write_text(f"definitions: {path}\n")
    for each in (path, scenario):
        [message] = refusals_in(each)
        assert "did you mean 'dead-letter-exchange'" in message
    scenario.write_text(f"definitions: {path}\npolicies: [{{name: p, definition: {{queue-version: 2}}}}]")
    assert refusals_in(scenario) == []


def test_the_rest_of_a_refused_queue_is_still_audited(tmp_path):
    path = write(tmp_path, "queues", {"arguments": {"x-max-length": "9", "x-message-ttl": 5}})
    assert {"import-refused", "ttl-without-dead-letter"} <= {
        each["rule"] for each in as_json("audit", path)["findings"]
    }


def test_4_3_refuses_a_transient_queue(tmp_path):
    path = write(tmp_path, "queues", {"durable": False})
    assert refusals_in(path) == []
    assert "transient_nonexcl_queues" in refusals_in(path, "--broker-version", "4.3")[0]


def test_the_lists_of_a_scenario_may_rely_on_its_defaults(tmp_path):
    path = tmp_path / "topology.yaml"
    path.write_text(
        "exchanges: [{name: e}]\nqueues: [{name: q}]\nbindings: [{source: e, destination: q, routing_key: 7}]"
    )
    assert refusals_in(path) == []
