"""Each rule fires on a small topology with a proof that runs, and stays quiet on sound ones."""

import pytest
from audit_support import (
    AT_LEAST_ONCE,
    QUORUM,
    as_json,
    assert_proved,
    bind,
    exchange,
    policy,
    queue,
    shovel,
    write_definitions,
)
from command import launch

PARKING = [exchange("dlx"), queue("parked"), bind("dlx", "parked")]
KEYED_PARKING = [exchange("dlx", "direct"), queue("parked"), bind("dlx", "parked", "order.new")]
RETRY = [
    exchange("jobs", "topic"),
    exchange("later"),
    queue("wait", message_ttl=5000, dlx="jobs"),
    bind("later", "wait"),
    bind("jobs", "work", "job.*"),
]


def fed(key, kind="topic"):
    return [exchange("in", kind), bind("in", "q", key)]


# (id and severity, the cause that the proof must show or None, topology)
RISKS = [
    ("dead-letter-exchange-missing:/:q high", "dead_letter_exchange_missing", [queue("q", dlx="gone")]),
    ("dead-letter-exchange-missing:/:q high", None, [queue("q", dlx="gone", **AT_LEAST_ONCE)]),
    ("dead-letter-unroutable:/:q high", "dead_letter_unroutable", [queue("q", dlx="dlx"), exchange("dlx")]),
    ("dead-letter-unroutable:/:q high", "dead_letter_unroutable", [queue("q", dlx="", key="nobody")]),
    ("dead-letter-unroutable:/:q high", "dead_letter_unroutable", [queue("q", dlx=""), *fed("k")]),
    ("dead-letter-unroutable:/:q high", "dead_letter_unroutable", [queue("q", dlx="dlx", key="k"), *KEYED_PARKING]),
    ("dead-letter-unroutable:/:q high", None, [queue("q", dlx="dlx"), *fed("user.*"), *KEYED_PARKING]),
    (
        "dead-letter-unroutable:/:q high",
        "dead_letter_unroutable",
        [queue("q", dlx="dlx"), *fed("order.new", "direct"), bind("in", "q", "order.old"), *KEYED_PARKING],
    ),
    ("dead-letter-partly-routable:/:q medium", None, [queue("q", dlx="dlx"), *fed("order.*"), *KEYED_PARKING]),
    (
        "dead-letter-partly-routable:/:q medium",
        "dead_letter_unroutable",
        [queue("q", dlx="h", key="k"), exchange("h", "headers"), queue("p"), bind("h", "p", kind="bad")],
    ),
    ("ttl-without-dead-letter:/:q high", "expired", [queue("q", message_ttl=0)]),
    ("ttl-without-dead-letter:/:q high", "expired", [queue("q"), policy("p", "", message_ttl=10**10)]),
    ("length-limit-without-dead-letter:/:q high", "overflow", [queue("q", max_length=10**8)]),
    ("length-limit-without-dead-letter:/:q high", "overflow", [queue("q", max_length_bytes=10**9, **QUORUM)]),
    ("delivery-limit-without-dead-letter:/:q high", "delivery_limit", [queue("q", delivery_limit=3, **QUORUM)]),
    ("delivery-limit-without-dead-letter:/:q medium", "delivery_limit", [queue("q", **QUORUM)]),
    ("dead-letter-cycle:/:q high", "dead_letter_cycle", [queue("q", message_ttl=100, dlx="")]),
    ("dead-letter-cycle:/:q high", "dead_letter_cycle", [queue("q", max_length=5, dlx="")]),
    ("dead-letter-cycle:/:q high", None, [queue("q", message_ttl=100, dlx="", **AT_LEAST_ONCE)]),
    ("dead-letter-cycle:/:wait high", "dead_letter_cycle", [*RETRY, queue("work", message_ttl=100, dlx="later")]),
    ("dead-letter-cycle:/:wait medium", "dead_letter_cycle", [*RETRY, queue("work", dlx="later", **QUORUM)]),
    ("dead-letter-cycle:/:q low", None, [queue("q", message_ttl=100, dlx="dlx"), bind("dlx", "q"), *PARKING]),
    ("dead-letter-self-cycle:/:parked medium", None, [*PARKING, policy("p", "", dead_letter_exchange="dlx")]),
    ("retry-loop:/:wait medium", None, [*RETRY, queue("work", dlx="later")]),
    (
        "dead-letter-target-refuses:/:p medium",
        "dead_letter_refused",
        [queue("q", dlx="", key="p"), queue("p", max_length=5, overflow="reject-publish")],
    ),
    ("dead-letter-target-drops:/:p medium", "expired", [queue("q", dlx="", key="p"), queue("p", message_ttl=9)]),
    (
        "at-least-once-ignored:/:q high",
        "dead_letter_not_written",
        [queue("q", dlx="dlx", dead_letter_strategy="at-least-once", **QUORUM), *PARKING],
    ),
    ("at-least-once-ignored:/:q high", "rejected", [queue("q", **AT_LEAST_ONCE)]),
    ("dead-letter-at-most-once:/:q low", "dead_letter_not_written", [queue("q", dlx="dlx"), *PARKING]),
    (
        "dead-letter-at-most-once:/:q low",
        "dead_letter_not_written",
        [queue("q", dlx="", key="p", **QUORUM), queue("p", **QUORUM)],
    ),
    ("dead-letter-at-most-once:/:q low", None, [queue("q", dlx="", key="p"), queue("p", **QUORUM)]),
    ("queue-expires:/:q medium", "queue_deleted", [queue("q", expires=3_600_000, message_ttl=1000)]),
    ("queue-expires:/:q medium", "queue_deleted", [queue("q", expires=100_000, message_ttl=1000, **QUORUM)]),
    ("queue-auto-delete:/:q medium", "queue_deleted", [queue("q", auto_delete=True)]),
    ("queue-not-durable:/:q high", "queue_not_durable", [queue("q", durable=False)]),
    ("queue-type-ignored:/:q high", "not_synced", [queue("q", extra={"type": "quorum"})]),
    ("reject-publish:/:q low", "queue_full", [queue("q", max_length=5, overflow="reject-publish")]),
    ("reject-publish:/:q medium", "queue_full", [queue("q", max_length=5, overflow="reject-publish", **QUORUM)]),
    ("overflow-ignored:/:q medium", "overflow", [queue("q", max_length=5, overflow="reject-publish-dlx", **QUORUM)]),
    ("argument-misspelt:/:q/x-dead-leter-exchange high", "rejected", [queue("q", dead_leter_exchange="dlx")]),
    ("argument-misspelt:/:q/x-mesage-ttl medium", None, [queue("q", mesage_ttl=1000)]),
    ("argument-misspelt:/:q/max-length medium", None, [queue("q", extra={"arguments": {"max-length": 5}})]),
    ("argument-misspelt:/:e/x-alternate-exchange high", "unroutable", [exchange("e", x_alternate_exchange="dlx")]),
    (
        "policy-shadowed:/:all high",
        "rejected",
        [queue("q"), policy("all", "^q", dead_letter_exchange="dlx"), policy("one", "^q", 1, queue_mode="lazy")],
    ),
    ("policy-skipped:/:p high", None, [queue("q"), policy("p", "", max_length=5, delivery_limit=3)]),
    ("policy-tie:/:b medium", None, [queue("q"), policy("a", "", message_ttl=500), policy("b", "", message_ttl=900)]),
    (
        "policy-tie:/:b high",
        "rejected",
        [queue("q"), policy("a", "q", max_length=5, dead_letter_exchange="dlx"), policy("b", "q", max_length=5)],
    ),
    ("policy-matches-nothing:/:p medium", None, [queue("q", **QUORUM), policy("p", "^qq", delivery_limit=3)]),
    ("exchange-unbound:/:e medium", "unroutable", [exchange("e")]),
    ("unroutable-without-alternate:/:in low", "unroutable", [queue("q"), *fed("*")]),
    ("alternate-exchange-missing:/:e high", "unroutable", [exchange("e", alternate_exchange="gone")]),
    ("alternate-exchange-unroutable:/:e high", "unroutable", [exchange("e", alternate_exchange="a"), exchange("a")]),
    ("alternate-exchange-unroutable:/:e medium", None, [exchange("e", alternate_exchange="dlx"), *KEYED_PARKING]),
    (
        "binding-dead-end:/:e->end high",
        "unroutable",
        [
            exchange("e", "topic", alternate_exchange="dlx"),
            exchange("end"),
            bind("e", "end", "a.*", "exchange"),
            *PARKING,
        ],
    ),
    ("binding-dangling:/:e->gone high", "unroutable", [exchange("e"), bind("e", "gone")]),
    ("binding-dangling:/:dlx->gone high", "never_routed", [*PARKING, bind("dlx", "gone")]),
    ("binding-dangling:/:gone->q high", "unroutable", [queue("q"), bind("gone", "q")]),
    ("shovel-unconfirmed:/:s high", None, [queue("q"), shovel("s", src_queue="q", dest_queue="r", ack_mode="no-ack")]),
    (
        "shovel-unconfirmed:/:far high",
        None,
        [queue("q"), shovel("far", src_queue="q", dest_uri="amqp://far", ack_mode="on-publish")],
    ),
    ("shovel-from-exchange:/:s high", "route_removed", [*PARKING, shovel("s", src_exchange="dlx", dest_queue="r")]),
    (
        "shovel-unroutable:/:s high",
        "republish_unroutable",
        [queue("q"), *KEYED_PARKING, shovel("s", src_queue="q", dest_exchange="dlx")],
    ),
    (
        "shovel-unroutable:/:s medium",
        "republish_unroutable",
        [queue("q"), *fed("order.*"), *KEYED_PARKING, shovel("s", src_queue="q", dest_exchange="dlx")],
    ),
    ("shovel-cannot-run:/:s high", None, [queue("q"), shovel("s", src_queue="q", dest_exchange="gone")]),
    (
        "shovel-never-reconnects:/:s medium",
        None,
        [queue("q"), shovel("s", src_queue="q", dest_queue="r", reconnect_delay=0)],
    ),
]


@pytest.mark.parametrize(("label", "cause", "objects"), RISKS, ids=[risk[0] for risk in RISKS])
def test_a_risk_is_found_and_proved(tmp_path, label, cause, objects):
    findings = as_json("audit", write_definitions(tmp_path, objects), "--prove", tmp_path / "proofs")["findings"]
    by_label = {f"{finding['id']} {finding['severity']}": finding for finding in findings}
    assert label in by_label
    result = assert_proved(by_label[label])
    assert cause is None or cause in result["lost_by_cause"]


def test_the_manual_lists_exactly_the_rules_tested_here():
    listed = {row["rule"] for row in as_json("keys", "audit-rules") if row["group"] != "Migrations"}
    tested_elsewhere = {"exchange-not-durable", "import-refused", "mirroring-removed", "policy-drops-messages"}
    assert listed == {label.split(":")[0] for label, _, _ in RISKS} | tested_elsewhere


SAFE_SOURCE = {"dlx": "dlx", **AT_LEAST_ONCE}
FLAWLESS = {
    "plain queue": [queue("q")],
    "shovel between queues": [queue("q"), queue("r"), shovel("s", src_queue="q", dest_queue="r")],
    "shovel into a fanout": [queue("q"), *PARKING, shovel("s", src_queue="q", dest_exchange="dlx")],
    "catch-all topic": [queue("q"), *fed("#")],
    "wildcards that cover every length": [queue("q"), *fed("*.#"), bind("in", "q", "")],
    "alternate by policy": [queue("q"), *fed("k"), *PARKING, policy("p", "", 0, "exchanges", alternate_exchange="dlx")],
    "at least once": [queue("q", message_ttl=5, **SAFE_SOURCE), *PARKING],
    "no delivery limit": [queue("q", delivery_limit=-1, **QUORUM)],
    "stream with retention": [queue("q", queue_type="stream", max_length_bytes=10**9)],
    "own argument": [queue("q", owner_team="billing")],
    "dead letters caught by an alternate": [
        queue("q", **SAFE_SOURCE),
        exchange("dlx", "direct", alternate_exchange="rest"),
        exchange("rest"),
        queue("parked"),
        bind("rest", "parked"),
    ],
    "dead letters through two exchanges": [
        queue("q", **(SAFE_SOURCE | {"dlx": "first"})),
        exchange("first", internal=True),
        bind("first", "dlx", to="exchange"),
        *PARKING,
    ],
}


@pytest.mark.parametrize("objects", FLAWLESS.values(), ids=FLAWLESS)
def test_a_flawless_topology_has_no_finding(tmp_path, objects):
    assert as_json("audit", write_definitions(tmp_path, objects))["findings"] == []


SOUND = {
    "retry loop entered by rejecting": [*RETRY, queue("work", dlx="later")],
    "delay queue": [queue("delay", message_ttl=5, dlx="", key="q"), queue("q")],
    "dead letters keep their key": [queue("q", dlx="dlx"), *fed("order.new"), *KEYED_PARKING],
    "dead-letter queue kept out of the general policy": [
        queue("q"),
        *PARKING,
        policy("all", "", dead_letter_exchange="dlx"),
        policy("end", "^parked$", 1, queue_mode="lazy"),
    ],
    "keys limited by an earlier exchange": [
        exchange("in", "direct"),
        exchange("spread"),
        bind("in", "spread", "order.new", "exchange"),
        queue("q", dlx="dlx"),
        bind("spread", "q"),
        *KEYED_PARKING,
    ],
}


@pytest.mark.parametrize("objects", SOUND.values(), ids=SOUND)
def test_a_common_pattern_is_not_severe(tmp_path, objects):
    process = launch("audit", write_definitions(tmp_path, objects))
    assert process.returncode == 0, process.stdout
    assert "routable (" not in process.stdout.replace("unroutable-without-alternate", "")


def test_a_full_quorum_queue_is_not_said_to_refuse_dead_letters(tmp_path):
    objects = [queue("q", dlx="", key="p"), queue("p", max_length=5, overflow="reject-publish", **QUORUM)]
    rules = {finding["rule"] for finding in as_json("audit", write_definitions(tmp_path, objects))["findings"]}
    assert "reject-publish" in rules
    assert "dead-letter-target-refuses" not in rules


def test_an_export_before_4_0_is_told_when_the_default_limit_begins(tmp_path):
    path = write_definitions(tmp_path, [queue("q", **QUORUM)], rabbit_version="3.13.1")
    today = as_json("audit", path)
    assert (today["version"], today["findings"]) == ("3.13", [])
    assert "--broker-version 4.2" in today["notes"][-1]
    [finding] = as_json("audit", path, "--broker-version", "4.2", "--prove", tmp_path)["findings"]
    assert "on 3.13.1 this begins with the upgrade" in finding["message"]
    assert "delivery_limit" in assert_proved(finding)["lost_by_cause"]


SLOW_RETRY = {"delayed_retry_type": "all", "delayed_retry_min": 60_000}


@pytest.mark.parametrize(
    ("version", "rule", "objects"),
    [
        ("3.13.7", "exchange-not-durable", [exchange("x", durable=False), queue("q"), bind("x", "q")]),
        ("3.13.7", "delivery-limit-without-dead-letter", [queue("q", delivery_limit=-1, **QUORUM)]),
        ("3.13.7", "policy-skipped", [queue("q"), policy("p", "", max_length=5, queue_leader_locator="balanced")]),
    ],
)
def test_a_risk_of_one_version_is_proved_there_and_absent_from_4_3(tmp_path, version, rule, objects):
    path = write_definitions(tmp_path, objects, rabbit_version=version)
    findings = {finding["rule"]: finding for finding in as_json("audit", path, "--prove", tmp_path)["findings"]}
    assert_proved(findings[rule])
    assert rule not in {finding["rule"] for finding in as_json("audit", path, "--broker-version", "4.3")["findings"]}


@pytest.mark.parametrize(
    ("version", "cause", "declared"),
    [
        ("4.3.0", "delivery_limit", queue("q", **QUORUM)),
        ("4.3.0", "delivery_limit", queue("q", **QUORUM, **SLOW_RETRY)),
        ("4.3.0", "queue_not_durable", queue("q", durable=False)),
        ("3.13.7", "not_synced", queue("q", extra={"type": "quorum"})),
    ],
)
def test_a_proof_suits_the_version(tmp_path, version, cause, declared):
    path = write_definitions(tmp_path, [declared], rabbit_version=version)
    [finding] = as_json("audit", path, "--prove", tmp_path)["findings"]
    assert cause in assert_proved(finding)["lost_by_cause"]


def test_an_approximated_version_is_named(tmp_path):
    process = launch("audit", write_definitions(tmp_path, [queue("q")], rabbit_version="4.0.5"))
    assert "RabbitMQ 4.0.5 is only approximated, by the rules of 4.2" in process.stdout


def test_an_operator_policy_counts_in_settings_and_proofs(tmp_path):
    value = {"pattern": "", "apply-to": "queues", "definition": {"max-length": 5}}
    limit = ("parameters", {"name": "cap", "component": "operator_policy", "value": value})
    report = as_json("audit", write_definitions(tmp_path, [queue("q"), limit]), "--prove", tmp_path)
    assert report["counts"]["policies"] == 0
    assert "overflow" in assert_proved(report["findings"][0])["lost_by_cause"]
