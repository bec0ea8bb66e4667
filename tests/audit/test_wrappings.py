"""Definitions where people keep them, and files that only look as if they had some."""

import base64
import json
from pathlib import Path

import pytest
from audit_support import as_json
from command import launch

EXPORTS = Path(__file__).parent / "exports"
JOBS = {"name": "jobs", "vhost": "/", "durable": False, "auto_delete": False, "arguments": {}}
DEFINITIONS = json.dumps({"users": [{"name": "a", "password": "SEKRET", "tags": ""}], "queues": [JOBS]})
SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n"
ENCODED = base64.b64encode(DEFINITIONS.encode()).decode()


def resource(kind, cluster="broker", **spec):
    spec["rabbitmqClusterReference"] = {"name": cluster}
    return {"apiVersion": "rabbitmq.com/v1beta1", "kind": kind, "metadata": {"name": "other"}, "spec": spec}


def stream_of(*documents):
    return "\n---\n".join(map(json.dumps, documents))


def config_map(definitions, **metadata):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"d.json": json.dumps(definitions)}}


def write(tmp_path, text, name="given.yaml"):
    path = tmp_path / name
    path.write_text(text)
    return path


WRAPPED = {
    **{name: (EXPORTS / name).read_text() for name in ("configmap.yaml", "values.yaml", "operator.yaml")},
    "secret.yaml": SECRET + f"data:\n  password: U0VLUkVU\n  load_definition.json: {ENCODED}",
    "plain-secret.yaml": SECRET + f"stringData:\n  defs: |\n    {DEFINITIONS}",
    "rendered-chart.yaml": f"---\napiVersion: v1\nkind: Service\n---\n# empty\n---\n{SECRET}data: {{d: '{ENCODED}'}}",
    "list.json": json.dumps({"apiVersion": "v1", "kind": "List", "items": [resource("Queue", name="jobs")]}),
    "applied.json": json.dumps(config_map({"queues": [JOBS]}, annotations={"last": '{"queues": [{"name": "old"}]}'})),
    "two-files.yaml": stream_of(config_map({"vhosts": [{"name": "/"}]}), config_map({"queues": [JOBS]})),
    "subchart.yaml": f"rabbitmq:\n  definitions:\n    queues: [{json.dumps(JOBS)}]",
    "fragments.yaml": f"definitions:\n  queues: |-\n    {json.dumps(JOBS)}",
}


@pytest.mark.parametrize("name", WRAPPED)
def test_every_command_finds_the_definitions_in_a_wrapping(tmp_path, name):
    path = write(tmp_path, WRAPPED[name], name)
    report = as_json("audit", path)
    assert [each["id"] for each in report["findings"] if each["severity"] == "high"] == ["queue-not-durable:/:jobs"]
    assert report["counts"]["queues"] == 1
    assert launch("init", path, "--out", tmp_path / "first.yaml").returncode == 0
    result = as_json("run", tmp_path / "first.yaml", "--set", "publishers.*.count=5")
    assert list(result["queues"]) == ["jobs"]
    assert "SEKRET" not in json.dumps([report, result])
    assert "brokersim init" in launch("run", path).stderr


def test_the_resources_of_the_operator_make_one_topology(tmp_path):
    shop = {"vhost": "shop"}
    text = stream_of(
        {
            "apiVersion": "rabbitmq.com/v1beta1",
            "kind": "RabbitmqCluster",
            "spec": {"image": "rabbitmq:4.3.1-management"},
        },
        resource("Vhost", name="shop", defaultQueueType="quorum"),
        resource("User"),
        resource("Exchange", name="in", type="fanout", durable=True, **shop),
        resource("Queue", name="replicated", durable=True, **shop),
        resource("Queue", name="brief", type="classic", durable=True, autoDelete=True, **shop),
        resource("Queue", name="capped", durable=True, arguments={"x-max-priority": 3}),
        resource("Binding", source="in", destination="replicated", destinationType="queue", **shop),
        resource("Policy", name="p", pattern="^brief", applyTo="queues", definition={"message-ttl": 5}, **shop),
        resource("OperatorPolicy", name="o", pattern="^capped", definition={"max-length": 5}),
        resource("Shovel", name="mover", srcQueue="capped"),
        resource("Federation", name="far"),
        resource("SuperStream", name="log", partitions=2),
    )
    report = as_json("audit", write(tmp_path, text), "--fail-on", "never")
    assert report["version"] == "4.3"
    assert {each["id"] for each in report["findings"] if each["severity"] != "low"} == {
        "delivery-limit-without-dead-letter:shop:replicated",
        "length-limit-without-dead-letter:/:capped",
        "queue-auto-delete:shop:brief",
        "ttl-without-dead-letter:shop:brief",
    }
    assert {each["name"] for each in report["not_modelled"]} == {"mover", "far", "log-0", "log-1"}


def test_the_image_of_a_chart_gives_the_version(tmp_path):
    path = write(tmp_path, WRAPPED["values.yaml"] + "image: {repository: bitnami/rabbitmq, tag: 3.13.7-debian-12}")
    assert as_json("audit", path)["version"] == "3.13"


REFUSED = {
    "main.tf": ((EXPORTS / "main.tf").read_text(), "Terraform"),
    "overview.json": ((EXPORTS / "api-overview.json").read_text(), "/api/overview"),
    "queues.json": (json.dumps([JOBS]), "a listing"),
    "page.json": (json.dumps({"items": [JOBS], "page_count": 1}), "a listing"),
    "denied.json": ('{"error": "not_authorized", "reason": "Login failed"}', "an error from the management API"),
    "queues.txt": ("Listing queues for vhost / ...\nname\tmessages\njobs\t5\n", "a listing"),
    "rabbitmq.conf": ("# mine\ndefault_pass = SEKRET\nload_definitions = /d.json\n", "a rabbitmq.conf"),
    "advanced.config": ("[\n  {rabbit, [{heartbeat, 5}]}\n].\n", "advanced.config"),
    "compose.yaml": ("services:\n  mq:\n    image: rabbitmq:4\n", "Compose"),
    "application.yml": ("spring:\n  rabbitmq: {password: SEKRET}\n", "spring_config"),
    "scrape.prom": ('# TYPE rabbitmq_queues gauge\nrabbitmq_queues{a="b"} 4\n', "Prometheus"),
    "template.yaml": ("apiVersion: v1\ndata:\n  d: {{ .Values.definitions | toJson }}\n", "helm template"),
    "service.yaml": ("apiVersion: v1\nkind: Service\n---\n" + SECRET, "Kubernetes manifest without"),
    "users.yaml": (stream_of(resource("User")), "Kubernetes manifest without"),
    "values.yaml": ("replicaCount: 3\n", "Helm values without"),
}


@pytest.mark.parametrize("name", REFUSED)
@pytest.mark.parametrize("command", ["audit", "init", "run"])
def test_a_file_of_another_kind_is_named_with_the_way_to_an_export(tmp_path, command, name):
    text, kind = REFUSED[name]
    process = launch(command, write(tmp_path, text, name))
    assert process.returncode == 2
    assert kind in process.stderr
    assert "rabbitmqctl export_definitions" in process.stderr
    assert "SEKRET" not in process.stderr


@pytest.mark.parametrize(
    "document",
    [{}, {"rabbit_version": "4.2.5"}, {"vhosts": [{"name": "/"}], "queues": []}, {"name": "empty"}, {"other": 1}],
)
def test_an_audit_of_nothing_never_passes(tmp_path, document):
    process = launch("audit", write(tmp_path, json.dumps(document), "d.json"), "--fail-on", "never")
    assert process.returncode == 2
    assert "nothing to audit" in process.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (stream_of(resource("Queue", name="a"), resource("Queue", "second", name="b")), "one cluster at a time"),
        (stream_of(resource("Queue", name="a"), resource("queue", name="b")), "Did you mean 'Queue'?"),
        (SECRET + "data: {a: [}", "not valid YAML"),
        (
            stream_of(config_map({"queues": [JOBS]}), config_map({"queues": [JOBS | {"durable": True}]})),
            "other settings",
        ),
        (
            SECRET + 'stringData:\n  d.json: |\n    {"queues": [{"name": "a"},\n    ]}',
            "given.yaml (d.json):2: not valid",
        ),
    ],
)
def test_a_wrapping_that_cannot_be_read_as_one_topology_is_refused(tmp_path, text, cause):
    process = launch("audit", write(tmp_path, text))
    assert process.returncode == 2
    assert cause in process.stderr
