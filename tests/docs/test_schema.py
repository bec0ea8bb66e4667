"""The JSON Schema agrees with the reader of scenarios."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

import brokersim

ROOT = Path(__file__).parents[2]
SCHEMA_FILE = ROOT / "scenarios/scenario.schema.json"
SCHEMA = json.loads(SCHEMA_FILE.read_text(encoding="utf-8"))
VALIDATOR = Draft7Validator(SCHEMA)
PARTS = dict.fromkeys(["top", "queue", "publisher", "consumer", "fault"], "")
EXPORT = {
    "exchanges": [{"name": "x", "type": "x-random"}],
    "queues": [{"name": "q", "arguments": {"x-custom": 1}}],
    "policies": [{"name": "cap", "pattern": "", "definition": {"max-length": 1}}],
}
SCENARIO = """\
queues: [{{name: q, {queue}}}]
publishers: [{{name: p, routing_key: q, {publisher}}}]
consumers: [{{name: c, queue: q, {consumer}}}]
faults: [{{kind: broker_kill, at: 1s, {fault}}}]
{top}
"""


def mistakes_in(document):
    return [f"{error.json_path}: {error.message}" for error in VALIDATOR.iter_errors(document)]


@pytest.fixture
def scenario_with(tmp_path):
    def write(part, text):
        path = tmp_path / "scenario.yaml"
        path.write_text(SCENARIO.format(**PARTS | {part: text}), encoding="utf-8")
        (tmp_path / "times.csv").write_text("1\n")
        (tmp_path / "export.json").write_text(json.dumps(EXPORT))
        return path

    return write


def test_the_committed_schema_is_current_and_valid():
    """The command fails on a key whose type the schema does not know."""
    printed = subprocess.run(["brokersim", "schema"], check=True, stdout=subprocess.PIPE).stdout
    assert printed == SCHEMA_FILE.read_bytes()
    Draft7Validator.check_schema(SCHEMA)


def test_every_example_is_valid():
    paths = [*ROOT.glob("scenarios/**/*.yaml"), *ROOT.glob("notebooks/data/*.yaml")]
    assert paths
    found = {path.name: mistakes_in(yaml.safe_load(path.read_bytes())) for path in paths}
    assert {name: mistakes for name, mistakes in found.items() if mistakes} == {}


def test_every_key_has_its_help_and_a_default_that_is_valid():
    for key in json.loads(subprocess.check_output(["brokersim", "keys", "--json"])):
        schema = SCHEMA
        for part in filter(None, [*key["section"].split("."), key["key"]]):
            schema = schema["properties"][part.removesuffix("[]")]
            schema = schema["items"] if part.endswith("[]") else schema
        assert schema["description"] == key["help"]
        assert schema.get("default") == (key["default"] and yaml.safe_load(key["default"]))
        assert "default" not in schema or VALIDATOR.evolve(schema=schema).is_valid(schema["default"])


@pytest.mark.parametrize(
    ("part", "text"),
    [
        ("top", "$schema: scenario.schema.json"),
        ("top", "name: 2024"),
        ("top", "broker:"),
        ("top", "policies:"),
        ("top", "broker: {version: 4.2, fsync: 0, memory_alarm: {bytes: 1 GB}, disk_alarm: none}"),
        ("top", "network: {rtt: 300µs, bandwidth: 1 Gbit/s, socket_buffer: 4096}"),
        ("top", "exchanges: [{name: x, type: x-consistent-hash, arguments: []}]"),
        ("top", "expect: {lost: 0, duplicates: {max: 5}, publishers: {p: {throughput: {min: 1}}}}"),
        ("top", "definitions: export.json\npolicies: [{name: cap, remove: yes}]"),
        ("top", "definitions: export.json\nexchanges: [{name: x, type: x-random}]"),
        ("queue", "durable: Off, arguments: {x-max-length: 1e3, x-queue-type: classic}"),
        ("publisher", "count: 1_000, size: 1kb, persistent: yes, mandatory: 'True', connection: 404"),
        ("publisher", "count: 1e6, start: 1.5 s, until: .5min, ttl: '0', must_reach: q"),
        ("publisher", "size: {lognormal: {median: 1KiB, sigma: 0.5}}, start: {uniform: [0, 5ms]}"),
        ("publisher", "size: {normal: [100, 10]}, start: {exponential: {mean: 1s}}, ttl: {exponential: [1s]}"),
        ("publisher", "rate: 30 / min, retry: none, outbox: false, confirm: {strategy: none}"),
        ("publisher", "rate: {poisson: 1e3/s}, retry: {jitter: 10%}, client: pika"),
        ("publisher", "rate: {burst: {size: 100, every: {exponential: 1s}}}"),
        ("publisher", "rate: {ramp: {from: 0, to: 900/s, over: 1min}}"),
        ("publisher", "rate: {at: [0, 3s]}, retry: "),
        ("publisher", "rate: 2000 msg/s, start: 1.5 seconds, size: 1Ki, retry: 'No', outbox: None"),
        ("publisher", "rate: 5 per hour, start: 100\N{NO-BREAK SPACE}ms, retry: off"),
        ("publisher", "rate: {file: times.csv}"),
        ("publisher", "classes: [{name: 1, size: 1MB, must_reach: [q]}, {name: b, exchange: ''}], order: [1, b]"),
        ("consumer", "concurrency: unlimited, prefetch: '10', priority: -1, handler: {failure_rate: 1e-3}"),
        ("consumer", "handler: {give_up: {after: 3}}, classes: [{name: default, give_up: {settle: reject}}]"),
        ("fault", "for: forever, target: [node1]"),
        ("fault", "for: {uniform: {min: 1s, max: 3min}}, target: node1"),
    ],
)
def test_it_accepts_what_the_reader_accepts(scenario_with, part, text):
    path = scenario_with(part, text)
    brokersim.load(path)
    assert mistakes_in(yaml.safe_load(path.read_bytes())) == []


@pytest.mark.parametrize(
    ("part", "text", "named"),
    [
        ("top", "publisher: []", "publisher"),
        ("top", "broker: {node: 3}", "node"),
        ("top", "duration: 60", "duration"),
        ("top", "duration: '60'", "duration"),
        ("top", "exchanges: [{name: x, type: topics}]", "topics"),
        ("top", "policies: [{name: p, definition: {}}]", "pattern"),
        ("top", "policies: [{name: p, pattern: '', definition: {max-lenght: 1}}]", "max-lenght"),
        ("top", "bindings: [{source: amq.topic}]", "destination"),
        ("queue", "arguments: {x-max-lenght: 1}", "x-max-lenght"),
        ("queue", "durable: maybe", "maybe"),
        ("publisher", "confirm: {strategy: asynch}", "asynch"),
        ("publisher", "client: spring", "spring"),
        ("publisher", "count: 1.5", "count"),
        ("publisher", "rate: 100", "rate"),
        ("publisher", "rate: {poison: 100/s}", "poison"),
        ("publisher", "rate: {burst: {size: 100}}", "every"),
        ("publisher", "retry: true", "retry"),
        ("publisher", "retry: {attempts: 3}", "attempts"),
        ("publisher", "size: {uniform: [1]}", "uniform"),
        ("publisher", "classes: [{name: a, rate: 1/s}]", "rate"),
        ("consumer", "ack: auto", "auto"),
        ("consumer", "concurrency: many", "many"),
        ("consumer", "handler: {failure_rate: 10}", "failure_rate"),
        ("consumer", "handler: {time: {exponentail: 1ms}}", "exponentail"),
        ("consumer", "classes: [{name: default, prefetch: 1}]", "prefetch"),
        ("fault", "for: ever", "ever"),
    ],
)
def test_it_names_the_mistakes_that_the_reader_refuses(scenario_with, part, text, named):
    path = scenario_with(part, text)
    with pytest.raises(brokersim.InputError):
        brokersim.load(path)
    assert named in "\n".join(mistakes_in(yaml.safe_load(path.read_bytes())))
