"""Ids, exit status, baselines, proof files and the two forms of output."""

from pathlib import Path

import pytest
from audit_support import as_json, assert_proved, bind, exchange, policy, queue, write_definitions
from command import launch

SEVERE = [queue("a", message_ttl=5), queue("b", dlx="gone")]


def ids_of(report):
    return [finding["id"] for finding in report["findings"]]


@pytest.mark.parametrize(("level", "status"), [("high", 0), ("medium", 1), ("low", 1), ("never", 0), ("severe", 2)])
def test_the_threshold_sets_the_exit_status(tmp_path, level, status):
    path = write_definitions(tmp_path, [queue("q", auto_delete=True)])
    assert launch("audit", path, "--fail-on", level).returncode == status


def test_findings_do_not_depend_on_the_order_in_the_file(tmp_path):
    cycle = [queue("x", message_ttl=5, dlx="", key="y"), queue("y", message_ttl=5, dlx="", key="x")]
    objects = [*SEVERE, *cycle, policy("p", "a", max_length=5), policy("o", "a", max_length=6)]
    forward = as_json("audit", write_definitions(tmp_path, objects))
    assert "dead-letter-cycle:/:x" in ids_of(forward)
    assert as_json("audit", write_definitions(tmp_path, reversed(objects))) == forward


def test_counts_are_those_of_the_lists_in_the_file(tmp_path):
    objects = [queue("q"), queue("q"), exchange("amq.topic", "topic"), bind("amq.topic", "gone"), policy("p", "q")]
    counts = as_json("audit", write_definitions(tmp_path, objects))["counts"]
    assert counts == {"exchanges": 1, "queues": 2, "bindings": 1, "policies": 1}


def test_a_baseline_accepts_old_findings_and_not_new_ones(tmp_path):
    baseline = tmp_path / "accepted.txt"
    path = write_definitions(tmp_path, SEVERE)
    assert launch("audit", path).returncode == 1
    assert launch("audit", path, "--write-baseline", baseline).returncode == 0
    assert launch("audit", path, "--baseline", baseline).returncode == 0

    write_definitions(tmp_path, [SEVERE[0], queue("new", durable=False)])
    process = launch("audit", path, "--baseline", baseline)
    assert process.returncode == 1
    assert "no longer found: dead-letter-exchange-missing:/:b" in process.stdout
    report = as_json("audit", path, "--baseline", baseline)
    assert {finding["object"]: finding["accepted"] for finding in report["findings"]} == {"a": True, "new": False}
    assert report["stale_baseline"] == ["dead-letter-exchange-missing:/:b"]


def test_bad_files_are_refused_and_the_input_is_kept(tmp_path):
    path = write_definitions(tmp_path, SEVERE)
    before = path.read_text()
    for option, file in [("--baseline", tmp_path / "absent"), ("--baseline", path), ("--write-baseline", path)]:
        assert launch("audit", path, option, file).returncode == 2
    assert launch("audit", path, "--prove", path).returncode == 2
    assert path.read_text() == before


def test_awkward_names_survive_in_ids_baselines_and_proofs(tmp_path):
    names = ["../up", "a b", "a_b", "A_b", 'q": {#', "*", "true", "007", "é\n\\", "a.b[0]", "x" * 255]
    path = write_definitions(tmp_path, [queue(name, message_ttl=5) for name in names], vhost="/my host")
    findings = as_json("audit", path, "--prove", tmp_path / "proofs", "--write-baseline", tmp_path / "b")["findings"]
    assert len(list((tmp_path / "proofs").iterdir())) == len(names)
    for finding in findings:
        assert list(assert_proved(finding)["queues"]) == [finding["object"]]
    assert launch("audit", path, "--baseline", tmp_path / "b").returncode == 0


def test_a_proof_fails_once_the_fix_is_made(tmp_path):
    path = write_definitions(tmp_path, [queue("q", durable=False), queue("bystander")])
    proof = Path(as_json("audit", path, "--prove", tmp_path / "proofs")["findings"][0]["proof"])
    assert "bystander" not in proof.read_text()
    assert launch("run", proof, "--set", "queues.q.durable=true").returncode == 1


def test_a_finding_that_no_run_can_show_gets_a_reason_and_no_file(tmp_path):
    path = write_definitions(tmp_path, [queue("q"), policy("mirror", "^other", ha_mode="all")])
    process = launch("audit", path, "--prove", tmp_path / "proofs")
    assert "Without a proof" in process.stdout
    assert "policy-matches-nothing:/:mirror" in process.stdout
    assert not list((tmp_path / "proofs").iterdir())


def test_secrets_reach_no_output(tmp_path):
    value = {"src-uri": "amqp://alice:hunter2@far", "src-queue": "a", "dest-uri": "amqp://alice:hunter2@away"}
    shovel = ("parameters", {"name": "mover", "component": "shovel", "value": value})
    users = [{"name": "alice", "password_hash": "hunter2"}]
    path = write_definitions(tmp_path, [*SEVERE, shovel], users=users)
    text = launch("audit", path, "--all", "--prove", tmp_path / "proofs").stdout
    assert "shovel: mover" in text
    text += launch("audit", path, "--json").stdout + launch("init", path).stdout
    text += "".join(proof.read_text() for proof in (tmp_path / "proofs").iterdir())
    assert "alice" not in text
    assert "hunter2" not in text


def test_a_scenario_is_audited_with_its_changes_to_the_imports(tmp_path):
    write_definitions(tmp_path, SEVERE)
    scenario = tmp_path / "scenario.yaml"
    scenario.write_text("definitions: definitions.json\nqueues: [{name: a, remove: true}, {name: c, durable: false}]")
    assert ids_of(as_json("audit", scenario)) == ["dead-letter-exchange-missing:/:b", "queue-not-durable:/:c"]


def test_many_findings_of_one_rule_take_a_few_lines(tmp_path):
    path = write_definitions(tmp_path, [queue(f"q{index}", message_ttl=5) for index in range(300)])
    assert len(launch("audit", path).stdout.splitlines()) < 20
    assert launch("audit", path, "--all").stdout.count("id: ttl-without-dead-letter") == 300


def test_an_edited_proof_is_kept_and_an_outdated_one_replaced(tmp_path):
    def prove(ttl):
        path = write_definitions(tmp_path, [queue("a", message_ttl=ttl), queue("b", message_ttl=ttl)])
        return as_json("audit", path, "--prove", tmp_path / "proofs")["findings"]

    edited, untouched = (Path(finding["proof"]) for finding in prove(111))
    edited.write_text(fixed := edited.read_text().replace("x-message-ttl: 111", "x-max-priority: 3"))
    assert [finding["proof_is_edited"] for finding in prove(222)] == [True, False]
    assert edited.read_text() == fixed
    assert "x-message-ttl: 222" in untouched.read_text()
