"""An export is read as the broker that wrote it has it. The files of exports/ with a version are from real brokers."""

import json
from pathlib import Path

import pytest
from audit_support import as_json, assert_proved, bind, exchange, policy, queue, write_definitions
from command import launch

EXPORTS = Path(__file__).parent / "exports"


def labels_of(report):
    return [f"{finding['id']} {finding['severity']}" for finding in report["findings"]]


def run_with(tmp_path, definitions, **scenario):
    path = tmp_path / "scenario.json"
    path.write_text(json.dumps({"definitions": str(definitions), **scenario}))
    return as_json("run", path)


def type_of(tmp_path, definitions):
    path = tmp_path / "scenario.json"
    path.write_text(json.dumps({"definitions": str(definitions)}))
    [row] = [
        row for row in as_json("show", path)["settings"] if row["owner"].startswith("queues") and row["key"] == "type"
    ]
    return row["value"]


def changed(tmp_path, name, change):
    document = json.loads((EXPORTS / name).read_text())
    change(document)
    path = tmp_path / name
    path.write_text(json.dumps(document))
    return path


def test_what_rabbitmqctl_leaves_out_is_no_finding():
    report = as_json("audit", EXPORTS / "internal-exchanges.json")
    assert {finding["severity"] for finding in report["findings"]} <= {"low"}
    assert "'dlx' as fanout, 'unrouted' as fanout" in report["notes"][0]
    assert report["counts"] == {"exchanges": 2, "queues": 3, "bindings": 4, "policies": 0}


def test_dead_letters_and_unrouted_messages_arrive_through_internal_exchanges(tmp_path):
    result = run_with(
        tmp_path,
        EXPORTS / "internal-exchanges.json",
        publishers=[
            {"name": key, "exchange": "orders", "routing_key": key, "count": 5} for key in ("order.a", "audit", "odd")
        ],
        consumers=[{"name": "c", "queue": "billing", "handler": {"failure_rate": 1, "on_failure": "reject"}}],
    )
    assert (result["messages"]["lost"], result["messages"]["parked"]) == (0, 15)
    assert [result["queues"][name]["ready"] for name in ("dead", "strays")] == [5, 5]


def test_init_takes_a_route_through_queues_that_the_export_has(tmp_path):
    assert "amq.gen" not in launch("init", EXPORTS / "internal-exchanges.json").stdout


@pytest.mark.parametrize(
    ("keys", "kind"),
    [
        (["dead", "strays"], "fanout"),
        (["order.#", "x"], "topic"),
        (["order.*.old", "strays"], "topic"),
        (["k", "j"], "direct"),
    ],
)
def test_the_type_of_an_internal_exchange_follows_from_its_bindings(tmp_path, keys, kind):
    def rebind(document):
        document["queues"][0]["arguments"]["x-dead-letter-routing-key"] = "k"
        document["bindings"][1].update(source="dlx", routing_key=keys[0])
        document["bindings"][2].update(routing_key=keys[1])

    assert f"'dlx' as {kind}" in as_json("audit", changed(tmp_path, "internal-exchanges.json", rebind))["notes"][0]


def test_the_management_api_leaves_nothing_out_so_a_missing_exchange_is_a_mistake(tmp_path):
    path = changed(tmp_path, "internal-exchanges.json", lambda export: export["exchanges"][1].update(internal=False))
    assert "dead-letter-exchange-missing:/:billing high" in labels_of(as_json("audit", path))


def test_a_queue_has_its_live_type_and_the_audit_says_what_an_import_would_do(tmp_path):
    path = EXPORTS / "classic-in-quorum-vhost.json"
    assert type_of(tmp_path, path) == "classic"
    [finding] = as_json("audit", path)["findings"]
    assert finding["message"] == "is classic on the live broker, and an import would make it quorum"


@pytest.mark.parametrize(("version", "kind"), [("3.13.7", "quorum"), ("3.12.0", "classic")])
def test_a_quorum_queue_without_the_argument_is_believed_where_a_broker_can_have_one(tmp_path, version, kind):
    def make_quorum(document):
        document.update(rabbitmq_version=version)
        document["vhosts"][0]["metadata"] = {}
        document["queues"][0]["type"] = "quorum"

    path = changed(tmp_path, "classic-in-quorum-vhost.json", make_quorum)
    assert type_of(tmp_path, path) == kind
    assert labels_of(as_json("audit", path)) == ["queue-type-ignored:/:orders high"]


def test_the_default_type_counts_only_in_metadata(tmp_path):
    path = EXPORTS / "default-type-outside-metadata.json"
    assert type_of(tmp_path, path) == "classic"
    assert "only in `metadata`" in as_json("audit", path)["notes"][0]


@pytest.mark.parametrize("options", [[], ["--broker-version", "4.2"]])
def test_a_cluster_made_before_4_2_loses_transient_exchanges(tmp_path, options):
    [finding] = as_json("audit", EXPORTS / "transient-exchange-4.1.json", "--prove", tmp_path, *options)["findings"]
    assert finding["id"] == "exchange-not-durable:/:events"
    assert assert_proved(finding)["messages"]["lost"] > 0


def test_khepri_keeps_transient_exchanges(tmp_path):
    assert as_json("audit", EXPORTS / "transient-exchange-4.1.json", "--broker-version", "4.3")["findings"] == []
    path = write_definitions(tmp_path, [exchange("e", durable=False), queue("q"), bind("e", "q")])
    assert as_json("audit", path)["findings"] == []


def test_mirrored_queues_are_severe_from_4_0_on():
    assert launch("audit", EXPORTS / "mirrored.json").returncode == 0
    first = as_json("audit", EXPORTS / "mirrored.json", "--broker-version", "4.2")["findings"][0]
    assert (first["id"], first["severity"]) == ("mirroring-removed:/:ha", "high")
    assert "'orders' will have no mirrors" in first["message"]


def test_a_policy_that_drops_messages_of_queues_to_come_is_found_and_proved(tmp_path):
    report = as_json("audit", EXPORTS / "policies-only.json", "--prove", tmp_path)
    assert labels_of(report) == ["policy-drops-messages:/:tidy high"]
    assert "expired" in assert_proved(report["findings"][0])["lost_by_cause"]


@pytest.mark.parametrize(
    ("severity", "objects"),
    [
        ("high", [policy("p", r"^orders\.", max_length=5)]),
        ("high", [policy("p", r"^q\d+$", scope="quorum_queues", delivery_limit=3)]),
        ("medium", [policy("p", "", message_ttl=5, dead_letter_exchange="elsewhere")]),
        ("medium", [policy("p", "", message_ttl=5), queue("q", dlx="", key="q")]),
        (None, [policy("p", "", max_length=5, overflow="reject-publish")]),
        (None, [policy("p", "", message_ttl=5), policy("o", "", 1, queue_version=2)]),
        (None, [policy("p", "", scope="exchanges", message_ttl=5)]),
        (None, [policy("p", "", message_ttl=5), queue("q")]),
    ],
)
def test_a_policy_is_judged_for_the_queues_that_clients_declare(tmp_path, severity, objects):
    findings = as_json("audit", write_definitions(tmp_path, objects))["findings"]
    assert {each["id"]: each["severity"] for each in findings}.get("policy-drops-messages:/:p") == severity


@pytest.mark.parametrize("name", ["repeated-comment.json", "powershell.json"])
def test_an_export_is_read_however_it_was_saved(name):
    assert as_json("audit", EXPORTS / name)["counts"]["queues"] == 1
