"""What users wrote cannot forge a line, steer a terminal or give a password away."""

import json
import os
import pickle
import re
from pathlib import Path

import pytest

import brokersim

ODD = "\nForged.\n\x1b[2J\x9b31m\u202e\r"
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|^Forged", re.MULTILINE)
SCENARIO = {
    "name": "s" + ODD,
    "queues": [{"name": "q" + ODD, "durable": False}],
    "publishers": [{"name": "p" + ODD, "routing_key": "q" + ODD, "count": 20, "rate": "100/s"}],
    "consumers": [{"name": "c" + ODD, "queue": "q" + ODD, "handler": {"time": "50ms"}}],
    "faults": [{"kind": "broker_kill", "at": "100ms"}],
    "expect": {"lost": 0},
}


@pytest.mark.parametrize(
    "line",
    [
        "run",
        "run --json",
        "show",
        "audit --all",
        "compare --strategies none,async",
        "sweep --seeds 1 --vary network.rtt=1ms,2ms",
        "hunt --kinds broker_kill",
        "explain MESSAGE",
        "estimate",
        "run --set queues.absent.durable=true",
    ],
)
def test_control_characters_in_names_are_escaped(command, line):
    Path("s.json").write_text(json.dumps(SCENARIO))
    name, *options = line.split()
    done = command(name, "s.json", *(option.replace("MESSAGE", f"p{ODD}/1") for option in options))
    assert r"\nForged.\n" in done.stdout + done.stderr
    assert not CONTROLS.search(done.stdout + done.stderr)


def test_json_keeps_the_name_as_it_is(command):
    Path("s.json").write_text(json.dumps(SCENARIO))
    assert list(json.loads(command("run", "s.json", "--json").stdout)["queues"]) == ["q" + ODD]


@pytest.mark.parametrize(("line", "status"), [("show s.json", 0), ("audit s.json", 1)])
def test_a_reader_that_leaves_early_changes_nothing(command, line, status):
    Path("s.json").write_text(json.dumps(SCENARIO))
    reader, writer = os.pipe()
    os.close(reader)
    done = command(*line.split(), stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, "")


@pytest.mark.parametrize(
    "line",
    [
        "spring.rabbitmq.password: {SEKRET}",
        "spring.rabbitmq.password: {SEKRET: SEKRET}",
        "spring.rabbitmq.pasword: {SEKRET}",
        "spring.rabbitmq.addresses: {amqp://app:SEKRET@host}",
        "spring.rabbitmq:\n  password:SEKRET: a",
    ],
)
def test_a_password_in_a_spring_file_reaches_no_output(command, line):
    Path("application.yml").write_text(line)
    client = "{name: c, queue: q, client: spring-boot-3, spring_config: application.yml}"
    Path("s.yaml").write_text(f"queues: [{{name: q}}]\nconsumers: [{client}]")
    for name in ("run", "show"):
        done = command(name, "s.yaml", "--json")
        assert done.returncode == 0
        assert "SEKRET" not in done.stdout + done.stderr
    assert b"SEKRET" not in pickle.dumps(brokersim.load("s.yaml"))


WITH_SECRETS = """
description: Mirrors amqp://app:SEKRET@old, ask ops@example.org
queues: [{name: q, durable: false}, {name: out}]
parameters:
  - {name: s, component: shovel, value: {src-queue: out, src-uri: "amqp://", dest-uri: ["amqp://app:SEKRET@far"]}}
  - {name: f, component: federation-upstream, value: {uri: "amqps://far?password=SEKRET"}}
publishers: [{name: p, routing_key: q, count: 20}]
consumers: [{name: c, queue: q, client: spring-boot-3, spring_config: a.yml, spring_variables: {DB_PASSWORD: SEKRET}}]
"""


def test_credentials_in_a_scenario_reach_no_output(command):
    Path("a.yml").write_text("spring.rabbitmq.password: ${DB_PASSWORD}")
    Path("s.yaml").write_text(WITH_SECRETS)
    change = ("--set", "parameters.s.value.src-uri=amqp://app:SEKRET@localhost")
    jobs = [("hunt", "s.yaml", "--out", "found.yaml"), ("show", "s.yaml"), ("run", "s.yaml", "--json")]
    text = "".join(done.stdout + done.stderr for done in (command(*job, *change) for job in jobs))
    assert "amqp://far" in Path("found.yaml").read_text()
    assert "SEKRET" not in text + Path("found.yaml").read_text()
    scenario = brokersim.load("s.yaml")
    assert b"SEKRET" not in pickle.dumps(scenario)
    assert b"ask ops@example.org" in pickle.dumps(scenario)


def test_an_error_hides_the_password_of_a_misplaced_uri(command):
    with pytest.raises(brokersim.InputError) as error:
        brokersim.load("amqp://app:SEKRET@host/?password=SEKRET")
    assert "SEKRET" not in str(error.value)
