"""`brokersim fix` on exports. Its scripts run in bash, against a `rabbitmqctl` that only records its calls."""

import json
import os
import re
import subprocess

import pytest
from command import launch

import brokersim

AWKWARD = ["a.b", "it's $(touch hit) `touch hit`", '-x"\\', "größe (1)|*", "tab\there"]
HIDDEN = {"name": "all", "pattern": "", "apply-to": "queues", "priority": 5, "definition": {"message-ttl": 60000}}


def export_of(folder, queues, vhost="/", **lists):
    lists["queues"] = [{"durable": True, "auto_delete": False, "arguments": {}} | queue for queue in queues]
    export = {key: [entry | {"vhost": vhost} for entry in entries] for key, entries in lists.items()}
    export |= {"rabbit_version": "4.2.5", "vhosts": [{"name": vhost}]}
    export["users"] = [{"name": "admin", "password_hash": "s3cret", "tags": []}]
    (folder / "export.json").write_text(json.dumps(export))
    return folder / "export.json"


def calls_of(script):
    """The words of each call, and what it read."""
    recorder = script.parent / "rabbitmqctl"
    recorder.write_text('#!/bin/sh\nprintf "%s\\0" "$@" "$(cat)"; printf "\\1"\n')
    recorder.chmod(0o755)
    environment = os.environ | {"PATH": f"{script.parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", script],
        input="",
        capture_output=True,
        encoding="utf-8",
        env=environment,
        cwd=script.parent,
        check=True,
    )
    return [call.split("\0")[:-1] for call in done.stdout.split("\1")[:-1]]


@pytest.mark.parametrize("vhost", ["/", "o'brien; touch hit", "new\nline"])
def test_the_commands_carry_any_name_and_keep_the_hidden_policy(vhost, tmp_path):
    safe = {"name": "aXb", "arguments": {"x-message-ttl": 1, "x-dead-letter-exchange": "amq.fanout"}}
    policies = [HIDDEN | {"pattern": "^(?!aXb|kept|.*parked)"}]
    bindings = [{"source": "amq.fanout", "destination": "kept", "destination_type": "queue", "routing_key": ""}]
    queues = [safe, {"name": "kept"}, *({"name": name} for name in AWKWARD)]
    export = export_of(tmp_path, queues, vhost, policies=policies, bindings=bindings)
    done = launch("fix", export, "--out", tmp_path / "fixed.json", "--plan", tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert brokersim.audit(tmp_path / "fixed.json").passed

    live = {"all": policies[0]}
    for verb, *words, _ in (call for call in calls_of(tmp_path / "apply.sh") if call[0] == "set_policy"):
        assert (verb, words[:2]) == ("set_policy", ["-p", vhost])
        live[words[-3]] = {"pattern": words[-2], "priority": int(words[5]), "definition": json.loads(words[-1])}
    for name in [*AWKWARD, "aXb"]:
        matching = sorted((it for it in live.values() if re.search(it["pattern"], name)), key=lambda it: it["priority"])
        keys = matching[-1]["definition"] if matching else {}
        assert ("dead-letter-exchange" in keys, keys.get("message-ttl")) == (
            (True, 60000) if name in AWKWARD else (False, None)
        )
    assert len(calls_of(tmp_path / "undo.sh")) == len(calls_of(tmp_path / "apply.sh"))
    assert not (tmp_path / "hit").exists()


def test_no_output_has_a_secret_or_an_unchanged_object(tmp_path):
    ends = {"src-uri": "amqp://u:s3cret@far", "src-queue": "there", "dest-uri": "amqp://", "dest-queue": "fine"}
    shovel = {"name": "in", "component": "shovel", "value": ends | {"ack-mode": "no-ack"}}
    export = export_of(tmp_path, [{"name": "fine"}, {"name": "jobs", "durable": False}], parameters=[shovel])
    done = launch("fix", export, "--out", tmp_path / "plan/fixed.json", "--plan", tmp_path / "plan", "--json")
    report = json.loads(done.stdout)
    assert "s3cret" not in done.stdout + "".join(path.read_text() for path in (tmp_path / "plan").iterdir())
    assert {key: [it["name"] for it in entries] for key, entries in report["definitions"].items()} == {
        "queues": ["jobs"]
    }
    assert [(it["name"], it["needs"]) for it in report["migrations"]] == [("jobs", "durable: true")]
    [command] = report["commands"]
    assert ("on-confirm" in command["command"], "no-ack" in command["undo"]) == (True, True)
    assert "amqp://" not in command["command"] + command["undo"]


def test_a_command_that_trims_a_backlog_is_marked():
    scenario = brokersim.Scenario(
        queues=[{"name": "q"}],
        policies=[{"name": "cap", "pattern": "^q$", "definition": {"max-length": 5}}],
        publishers=[{"name": "p", "routing_key": "q", "count": 50}],
    )
    [command] = brokersim.fix(scenario).commands
    assert command["warnings"] == []
    assert command["undo_warnings"] == [
        "It trims a live backlog: the oldest messages beyond 5 messages are dropped from queue 'q'."
    ]


def test_a_baseline_and_a_severity_choose_the_findings(tmp_path):
    export = export_of(tmp_path, [{"name": "jobs", "durable": False}, {"name": "brief", "auto_delete": True}])
    (tmp_path / "accepted.txt").write_text("queue-not-durable:/:jobs\n")
    assert brokersim.fix(export, baseline=tmp_path / "accepted.txt").to_dict()["status"] == "nothing_to_fix"
    report = brokersim.fix(export, baseline=tmp_path / "accepted.txt", fail_on="medium").to_dict()
    assert [it["name"] for it in report["migrations"]] == ["brief"]


def test_an_export_of_nothing_or_with_a_hunt_is_refused(tmp_path):
    assert launch("fix", export_of(tmp_path, [])).returncode == 2
    done = launch("fix", export_of(tmp_path, [{"name": "q"}]), "--hunt")
    assert (done.returncode, "brokersim init" in done.stderr) == (2, True)


def test_a_type_that_only_the_file_lacks_changes_only_the_file(tmp_path):
    export = export_of(tmp_path, [{"name": "q", "type": "quorum"}])
    export.write_text(export.read_text().replace('{"name": "/"}', '{"name": "/", "limits": []}'))
    assert not brokersim.audit(export).passed
    report = brokersim.fix(export)
    report.save(tmp_path / "fixed.json")
    assert (report.commands, report.to_dict()["migrations"]) == ([], [])
    assert brokersim.audit(tmp_path / "fixed.json").passed


def test_a_skipped_policy_is_restored_with_a_warning_and_its_new_queue_is_spared(tmp_path):
    policy = HIDDEN | {"definition": {"max-length": 10, "max-age": "1h"}}
    report = brokersim.fix(export_of(tmp_path, [{"name": "q"}], policies=[policy]))
    assert report.passed
    assert [warning for command in report.commands for warning in command["warnings"]] == [
        "It trims a live backlog: the oldest messages beyond 10 messages are dead-lettered from queue 'q'."
    ]
    assert report.commands[0]["text"] == "add queue 'q.parked'"


@pytest.mark.parametrize("limit", ["message-ttl", "max-length", "expires"])
def test_a_policy_for_all_queues_cannot_drop_what_is_parked(limit, tmp_path):
    export = export_of(
        tmp_path,
        [{"name": "q", "arguments": {"x-queue-type": "quorum", "x-dead-letter-exchange": "dlx"}}],
        exchanges=[{"name": "dlx", "type": "direct", "durable": True}],
        policies=[HIDDEN | {"definition": {limit: 60000}}],
    )
    assert launch("fix", export, "--out", tmp_path / "fixed.json").returncode == 0
    findings = json.loads(launch("audit", tmp_path / "fixed.json", "--json").stdout)["findings"]
    assert "dlx.unrouted" in (tmp_path / "fixed.json").read_text()
    assert [it["id"] for it in findings if it["object"] == "dlx.unrouted" and it["severity"] != "low"] == []


def test_a_key_that_was_taken_away_on_purpose_is_no_new_problem(tmp_path):
    queues = [
        {"name": "dead"},
        {"name": "q", "arguments": {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead"}},
    ]
    export = export_of(tmp_path, queues, policies=[HIDDEN])
    assert brokersim.fix(export, fail_on="medium").passed
