"""`audit --to` lists all that stops a move to quorum queues or to a later version."""

import json

import pytest
from audit_support import QUORUM, as_json, assert_proved, bind, exchange, policy, queue, write_definitions
from command import launch

import brokersim

DEAD = [exchange("dlx"), queue("dead", delivery_limit=-1, **QUORUM), bind("dlx", "dead")]
AWKWARD = [
    queue("a", durable=False, auto_delete=True, max_priority=5, queue_mode="lazy", dlx="dlx"),
    queue("b", queue_master_locator="min-masters", dlx="dlx"),
    queue("c", dlx="dlx"),
    *DEAD,
]
AWKWARD_BLOCKERS = {
    "property-refused:/:a/non-durable",
    "property-refused:/:a/auto-delete",
    "argument-refused:/:a/x-max-priority",
    "argument-refused:/:a/x-queue-mode",
    "argument-refused:/:b/x-queue-master-locator",
}


def move_of(path, *options):
    return as_json("audit", path, *options)["migration"]


def ids(findings):
    return {each["id"] for each in findings}


def statuses(move):
    return {each["name"]: each["status"] for each in move["queues"]}


def change(move, rule):
    [finding] = [each for each in move["changes"] if each["rule"] == rule]
    return finding


def test_every_refusal_of_every_queue_is_listed_with_what_is_ready(tmp_path):
    path = write_definitions(tmp_path, AWKWARD)
    move = move_of(path, "--to", "quorum")
    assert ids(move["blockers"]) == AWKWARD_BLOCKERS
    assert statuses(move) == {"a": "blocked", "b": "blocked", "c": "ready"}
    done = launch("audit", path, "--to", "quorum")
    assert done.returncode == 1
    assert "5 blockers" in done.stdout.splitlines()[0]
    assert "Ready to move (1): c" in done.stdout
    assert "x-queue-leader-locator" in done.stdout
    assert set(launch("audit", path, "--to", "quorum", "--all").stdout.split()) > AWKWARD_BLOCKERS
    assert {"global-qos", "redeclaration"} < set(move["checklist"])


def test_a_move_can_be_limited_to_some_queues(tmp_path):
    path = write_definitions(tmp_path, AWKWARD)
    assert launch("audit", path, "--to", "quorum", "--queue", "c").returncode == 0
    assert set(statuses(move_of(path, "--to", "quorum", "--queues", "b*,c"))) == {"b", "c"}


def test_a_skipped_policy_names_its_keys_the_loss_and_its_successor(tmp_path):
    old = policy("ha", "^work", 5, ha_mode="all", queue_mode="lazy", dead_letter_exchange="dlx")
    objects = [queue("work"), old, policy("cap", "^work", max_length=9), *DEAD]
    path = write_definitions(tmp_path, objects, rabbit_version="3.13.7")
    move = move_of(path, "--to", "quorum", "--prove", tmp_path)
    skipped = change(move, "policy-skipped")
    assert (move["blockers"], skipped["severity"], skipped["cause"]) == ([], "high", "ha")
    for part in ("ha-mode, queue-mode", 'loses dead-letter-exchange "dlx"', "'cap' takes over with max-length 9"):
        assert part in skipped["message"]
    assert move["queues"][0]["after"]["effective_policy_definition"] == {"max-length": 9}
    assert "overflow" in assert_proved(change(move, "length-limit-without-dead-letter"))["lost_by_cause"]


def test_a_policy_key_that_an_argument_repeats_is_no_loss(tmp_path):
    objects = [queue("q", dlx="dlx"), policy("p", "^q", queue_mode="lazy", dead_letter_exchange="dlx"), *DEAD]
    move = move_of(write_definitions(tmp_path, objects), "--to", "quorum")
    assert (change(move, "policy-skipped")["severity"], statuses(move)) == ("low", {"q": "ready"})


def test_an_operator_policy_for_classic_queues_ends(tmp_path):
    value = policy("cap", "^q", scope="classic_queues", max_length=5)[1]
    objects = [queue("q"), ("parameters", {"name": "cap", "component": "operator_policy", "value": value})]
    finding = change(move_of(write_definitions(tmp_path, objects), "--to", "quorum"), "policy-out-of-scope")
    assert (finding["cause"], finding["severity"]) == ("operator/cap", "high")
    assert "loses max-length 5" in finding["message"]


@pytest.mark.parametrize(
    ("objects", "rule", "severity"),
    [
        ([queue("q")], "delivery-limit-without-dead-letter", "medium"),
        ([queue("q", dlx="dlx")], "delivery-limit-changes", "low"),
        ([queue("q", dlx="missing")], "delivery-limit-changes", "medium"),
        ([queue("q", dlx="dlx", max_length=5, overflow="reject-publish-dlx")], "overflow-changes", "high"),
        ([queue("q", max_length=5, overflow="reject-publish"), policy("p", "^q", overflow="drop-head")],
         "overflow-changes", "high"),
        ([queue("q"), policy("p", "^q", delivery_limit=3)], "policy-takes-over", "medium"),
        ([queue("q", message_deduplication=True)], "deduplication-ends", "high"),
        ([policy("p", "^later", queue_mode="lazy", message_ttl=5)], "policy-classic-only", "medium"),
    ],
)  # fmt: skip
def test_silent_changes_are_no_blockers(tmp_path, objects, rule, severity):
    move = move_of(write_definitions(tmp_path, objects + DEAD), "--to", "quorum")
    assert (move["blockers"], change(move, rule)["severity"]) == ([], severity)


def test_what_was_wrong_before_does_not_stop_the_move(tmp_path):
    objects = [queue("ttl", message_ttl=5, dlx="missing"), queue("bad", message_ttl="soon")]
    path = write_definitions(tmp_path, objects, rabbit_version="3.13.7")
    assert launch("audit", path).returncode == 1
    assert launch("audit", path, "--to", "quorum").returncode == 0
    assert statuses(move_of(path, "--to", "quorum")) == {"ttl": "ready", "bad": "refused_already"}
    assert "An import refuses 'bad' already" in as_json("audit", path, "--to", "quorum")["notes"][0]


@pytest.fixture
def old_broker(tmp_path):
    delayed = ("exchanges", {"name": "later", "type": "x-delayed-message", "arguments": {"x-delayed-type": "direct"}})
    objects = [queue("mirrored"), queue("replies", durable=False), queue("safe", **QUORUM), delayed]
    return write_definitions(tmp_path, [*objects, policy("ha", "^mirrored", ha_mode="all")], rabbit_version="3.13.7")


def test_each_version_has_its_own_list(old_broker):
    near = move_of(old_broker, "--to", "4.2")
    assert ids(near["blockers"]) == {"mirroring-removed:/:ha"}
    assert {"mirrors-lost:/:mirrored", "delivery-limit-without-dead-letter:/:safe"} < ids(near["changes"])
    assert "128 MiB to 16 MiB" in near["checklist"]["max-message-size"]
    assert "no direct upgrade" not in near["checklist"]["upgrade-path"]
    far = move_of(old_broker, "--to", "4.3")
    assert ids(far["blockers"]) - ids(near["blockers"]) == {
        "plugin-removed:/:later",
        "property-refused:/:replies/non-durable",
    }
    assert "consumer-timeout-changes:/:mirrored" in ids(far["changes"])
    assert "go through 4.2" in far["checklist"]["upgrade-path"]
    assert "khepri_db" in far["checklist"]["metadata-store"]


def test_the_configuration_can_permit_what_a_version_refuses(old_broker, tmp_path):
    config = tmp_path / "rabbitmq.conf"
    config.write_text("deprecated_features.permit.transient_nonexcl_queues = true\nmax_message_size = 134217728\n")
    move = move_of(old_broker, "--to", "4.3", "--set", f"broker.config={config}")
    assert ids(move["blockers"]) == {"mirroring-removed:/:ha", "plugin-removed:/:later"}
    assert not {"max-message-size", "transient-queues"} & set(move["checklist"])


def test_a_queue_that_becomes_quorum_misses_no_mirrors(old_broker):
    move = move_of(old_broker, "--to", "quorum", "--to", "4.2")
    assert move == move_of(old_broker, "--to", "4.2,quorum")
    assert "mirrors-lost:/:mirrored" not in ids(move["changes"])


def test_the_version_option_gives_the_list_after_the_plain_audit(old_broker):
    report = as_json("audit", old_broker, "--broker-version", "4.3")
    assert report["migration"] == move_of(old_broker, "--to", "4.3")
    assert "queue-not-durable:/:replies" in ids(report["findings"])
    assert "migration" not in as_json("audit", old_broker)


def test_a_release_without_quorum_ttl_blocks(tmp_path):
    path = write_definitions(tmp_path, [queue("q", message_ttl=5), queue("r")], rabbit_version="3.9.13")
    assert ids(move_of(path, "--to", "quorum")["blockers"]) == {"version-too-old:/:q"}


def test_setting_the_type_gives_the_whole_list_too(tmp_path):
    path = write_definitions(tmp_path, AWKWARD)
    options = [word for name in "ab" for word in ("--set", f"queues.{name}.arguments.x-queue-type=quorum")]
    assert ids(move_of(path, *options)["blockers"]) == AWKWARD_BLOCKERS
    scenario = tmp_path / "scenario.yaml"
    scenario.write_text("definitions: definitions.json\npublishers: [{name: p, routing_key: c, count: 1}]\n")
    assert ids(move_of(scenario, *options)["blockers"]) == AWKWARD_BLOCKERS
    run = launch("run", scenario, *options)
    assert run.returncode == 2
    assert all(each.rsplit("/", 1)[1] in run.stderr for each in AWKWARD_BLOCKERS)


def test_a_scenario_that_converts_its_imports_gets_the_list(tmp_path):
    write_definitions(tmp_path, AWKWARD)
    scenario = tmp_path / "scenario.yaml"
    scenario.write_text("definitions: definitions.json\nqueues: [{name: a, arguments: {x-queue-type: quorum}}]\n")
    assert {each["cause"] for each in move_of(scenario)["blockers"]} == {"non-durable", "auto-delete"}
    assert launch("audit", scenario).returncode == 1


def test_a_remedy_can_be_tried_or_a_blocker_accepted(tmp_path):
    path = write_definitions(tmp_path, [queue("q", queue_mode="lazy")])
    command = ["audit", path, "--to", "quorum"]
    assert launch(*command, "--set", "queues.q.arguments.x-queue-mode=null").returncode == 0
    launch(*command, "--write-baseline", tmp_path / "accepted.txt")
    assert launch(*command, "--baseline", tmp_path / "accepted.txt").returncode == 0
    assert launch(*command).returncode == 1


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--to", "quorom"], "expected quorum or a RabbitMQ version"),
        (["--to", "3.13"], "cannot be downgraded"),
        (["--to", "4.2,4.3"], "one version"),
        (["--to", "quorum", "--queues", "nope"], "no queue is called 'nope'"),
        (["--queues", "a"], "needs --to"),
    ],
)
def test_a_wrong_question_is_an_error(tmp_path, options, complaint):
    done = launch("audit", write_definitions(tmp_path, AWKWARD), *options)
    assert done.returncode == 2
    assert complaint in " ".join(done.stderr.split())


def test_python_gives_what_the_command_gives(old_broker):
    report = brokersim.audit(old_broker, to=["quorum", "4.3"])
    command = ["audit", old_broker, "--to", "quorum,4.3"]
    assert report.to_dict() == json.loads(launch(*command, "--json").stdout)
    assert repr(report).split() == launch(*command).stdout.split()
    assert not report.passed
    assert brokersim.audit(old_broker, to="quorum", queues="replies", set={"queues.replies.durable": True}).passed


def test_queues_with_the_same_change_share_a_heading(tmp_path):
    path = write_definitions(tmp_path, [queue("a"), queue("b"), queue("c")])
    assert "delivery-limit-without-dead-letter (3)" in launch("audit", path, "--to", "quorum").stdout
