import json

import pytest
from command import launch

SIMPLE = "spring.rabbitmq.listener.simple."
SCENARIO = """\
queues:
  - {{name: work, arguments: {{x-dead-letter-exchange: "", x-dead-letter-routing-key: parked}}}}
  - {{name: parked}}
publishers: [{{name: p, routing_key: work, count: 1, client: spring-boot-{boot}, spring_config: {file}}}]
consumers:
  - {{name: c, queue: work, client: spring-boot-{boot}, spring_config: {file}, handler: {{failure_rate: 1}}}}
duration: 1min
"""
NESTED = """\
spring:
  rabbitmq:
    addresses: amqp://app:hunter2@mq.internal
    password: hunter2
    listener:
      simple:
        prefetch: 7
        retry:
          enabled: true
          max-attempts: 5
          initial-interval: 5000
"""


class Project:
    def __init__(self, folder):
        self.folder = folder

    def write(self, text, file="application.properties", boot=3):
        (self.folder / file).write_bytes(text.encode())
        (self.folder / "s.yaml").write_text(SCENARIO.format(boot=boot, file=file))
        return self

    def call(self, command, *changes, flags=("--json",)):
        sets = [part for change in changes for part in ("--set", change)]
        return launch(command, "s.yaml", *sets, *flags, cwd=self.folder)

    def json(self, command, *changes):
        done = self.call(command, *changes)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def rows(self, *changes):
        return {row["path"]: row for row in self.json("show", *changes)["settings"]}

    def value(self, path, *changes):
        return self.rows(*changes)[path]["value"]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def told(row):
    return row["value"], row["origin"], row["where"]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("application.yml", NESTED),
        ("application.yaml", "\ufeff" + NESTED.replace("\n", " # note\r\n")),
        ("application.yml", f"{SIMPLE}retry: {{enabled: yes, maxAttempts: 5, initial_interval: PT5S}}\n"),
        (
            "application.properties",
            f"\ufeff# note\r\nwait=5s\r\n{SIMPLE}retry.enabled : true\r\n{SIMPLE}retry.\\\r\n  MAXATTEMPTS 5\r\n"
            f"{SIMPLE}retry.initialInterval=${{WAIT:${{wait}}}}\r\n",
        ),
    ],
)
def test_each_way_to_write_five_attempts_five_seconds_apart(project, file, text):
    result = project.write(text, file).json("run")
    assert result["consumers"]["c"]["handler_calls"] == 5
    assert result["virtual_seconds"] == pytest.approx(20, abs=0.3)
    assert result["queues"]["parked"]["ready"] == 1


def test_boot_4_ignores_max_attempts_and_says_so(project):
    result = project.write(NESTED, "application.yml", boot=4).json("run")
    assert result["consumers"]["c"]["handler_calls"] == 4
    assert any(note.startswith("application.yml:10:") and "max-retries" in note for note in result["notes"])
    project.write(NESTED.replace("max-attempts", "max-retries"), "application.yml", boot=4)
    assert project.json("run")["consumers"]["c"]["handler_calls"] == 6


def test_the_scenario_beats_the_spring_file_which_beats_the_preset(project):
    rows = project.write(NESTED, "application.yml").rows("consumers.c.handler.retry.max_attempts=2")
    assert told(rows["consumers.c.handler.retry.max_attempts"]) == (2, "set", "--set")
    assert told(rows["consumers.c.handler.failure_rate"]) == (1, "scenario", "s.yaml:6")
    assert told(rows["consumers.c.prefetch"]) == (7, "spring", "application.yml:7")
    assert told(rows["consumers.c.handler.retry.max_interval"]) == ("10s", "preset", "spring-boot-3")
    assert told(rows["consumers.c.fetch"]) == ("push", "default", None)
    assert project.json("show")["notes"] == []
    assert "consumers.c.prefetch" not in project.json("run")["assumed"]


@pytest.mark.parametrize(
    ("lines", "path", "value"),
    [
        ("S.acknowledge-mode=NONE", "consumers.c.prefetch", 0),
        ("S.acknowledge-mode=manual", "consumers.c.scope", "single"),
        ("S.acknowledge-mode=manual S.default-requeue-rejected=false", "consumers.c.handler.on_failure", "hold"),
        ("S.default-requeue-rejected=false", "consumers.c.handler.on_failure", "nack"),
        ("S.prefetch=0", "consumers.c.prefetch", 1),
        ("S.prefetch=", "consumers.c.prefetch", 250),
        ("S.prefetch=2 S.batch-size=3", "consumers.c.prefetch", 3),
        ("S.batch-size=3 S.consumer-batch-enabled=true", "consumers.c.batch.size", 3),
        ("listener.type=direct listener.direct.consumers-per-queue=4", "consumers.c.concurrency", 4),
        ("listener.type=direct", "consumers.c.after_close", "handle"),
        ("requested-heartbeat=7", "consumers.c.heartbeat", "7s"),
        ("requested-heartbeat=2m", "consumers.c.heartbeat", "60s"),
        ("publisher-confirm-type=correlated", "publishers.p.confirm.strategy", "async"),
        ("publisher-returns=true", "publishers.p.mandatory", True),
        ("template.mandatory=true", "publishers.p.on_return", "ignore"),
        ("template.retry.enabled=true", "publishers.p.retry.max_attempts", 3),
    ],
)
def test_what_keys_come_to(project, lines, path, value):
    assert project.write(properties(lines)).value(path) == value


def properties(lines):
    return "".join(f"spring.rabbitmq.{line.replace('S.', 'listener.simple.')}\n" for line in lines.split())


@pytest.mark.parametrize(
    ("lines", "note"),
    [
        ("S.retry.max-attempts=5", "without listener.simple.retry.enabled"),
        ("S.retry.max-retries=5 S.retry.enabled=true", "Spring Boot 3 reads max-attempts"),
        ("S.prefetch=5 S.acknowledge-mode=none", "acknowledge-mode none"),
        ("S.prefech=5", f"Did you mean {SIMPLE}prefetch?"),
        ("listener.prefetch=5", f"Did you mean {SIMPLE}prefetch?"),
        ("S.retry.initial-interval=30s S.retry.enabled=true", "every wait is 10s"),
        ("S.retry.max-interval=30s S.retry.enabled=true", "never grow"),
        ("S.default-requeue-rejected=true S.retry.enabled=true", "the recoverer decides"),
        ("S.prefetch=1 S.prefetch=2", "line 2 sets it too"),
        ("S.prefetch=${PREFETCH:5}", "default of ${PREFETCH}"),
        ("listener.direct.prefetch=5", "listener.type is simple"),
        ("publisher-confirms=true", "publisher-confirm-type"),
        ("publisher-confirm-type=simple", "waitForConfirms"),
        ("requested-heartbeat=0", "the broker's 60s"),
        ("channel-rpc-timeout=1s", "not modelled"),
    ],
)
def test_a_key_without_effect_is_flagged_once(project, lines, note):
    [flagged] = project.write(properties(lines)).json("show")["notes"]
    assert flagged.startswith("application.properties:1: spring.rabbitmq.")
    assert note in flagged


def test_profiles_choose_documents_and_files(project):
    project.write(
        f"spring.profiles: {{active: '${{PROFILE:a}}', group: {{a: [c]}}}}\nversion: @project.version@\n"
        f"{SIMPLE}prefetch: 1\n---\nspring.config.activate.on-profile: c & !b\n{SIMPLE}prefetch: 2\n",
        "application.yml",
    )
    (project.folder / "application-x.properties").write_text(f"{SIMPLE}prefetch=9\n")
    prefetch = "consumers.c.prefetch"
    assert told(project.rows()[prefetch]) == (2, "spring", "application.yml:6")
    assert project.value(prefetch, "consumers.c.spring_profiles=[a, b]") == 1
    assert project.value(prefetch, "consumers.c.spring_profiles=a,x") == 9
    assert project.value(prefetch, "consumers.c.spring_variables.PROFILE=x") == 9
    notes = " ".join(project.json("show", "consumers.c.spring_profiles=pord")["notes"])
    assert "no file for the profile 'pord'" in notes
    assert "application.yml:5: spring.config.activate.on-profile does not hold" in notes


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("application.yml", NESTED, None),
        ("application.yml", "spring.rabbitmq: {password:hunter2, pasword: hunter2}", None),
        ("application.yml", 'a: 1\n---\npassword: "\\hunter2"', "application.yml:3: not valid YAML"),
        ("application.yml", "password=hunter2", "ends in .properties"),
        ("application.yml", "a: 1\n---\nspring.profiles: dev", ":3: Spring Boot 3 and 4 refuse"),
        ("application.properties", properties("password=hunter2 S.prefetch=${spring.rabbitmq.password}"), ":2: "),
        ("application.properties", properties("password=${SECRET} S.prefetch=${N}"), "spring_variables: {N: VALUE}"),
        ("application.properties", "a=${a}\n" + properties("S.prefetch=${a}"), "without end"),
        ("application.properties", properties("S.retry.enabled=true S.retry.max-interval=1.5s"), "PT1.5S"),
    ],
)
def test_mistakes_name_their_line_and_no_output_has_a_secret(project, file, text, message):
    project.write(text, file)
    for command in ("run", "show"):
        done = project.call(command, "consumers.c.handler.failure_rate=0")
        assert done.returncode == (2 if message else 0)
        assert (message or "") in done.stderr
        assert "hunter2" not in done.stdout + done.stderr
        assert "mq.internal" not in done.stdout + done.stderr


def test_a_file_without_rabbitmq_keys_is_flagged(project):
    [note] = project.write("server.port=8080\n").json("show")["notes"]
    assert "sets no spring.rabbitmq key" in note


def test_a_spring_file_needs_a_spring_preset(project):
    assert "spring-boot-4" in project.write("").call("run", "consumers.c.client=null").stderr


def test_show_tells_where_each_delivery_limit_comes_from(project):
    def quorum(name, **arguments):
        return {"name": name, "vhost": "/", "durable": True, "arguments": {"x-queue-type": "quorum", **arguments}}

    policy = {"name": "five", "vhost": "/", "pattern": "^ruled", "definition": {"delivery-limit": 5}}
    queues = [quorum("plain"), quorum("ruled", **{"x-delivery-limit": 50}), quorum("ruled2", **{"x-delivery-limit": 2})]
    export = {"rabbitmq_version": "4.2.5", "queues": queues, "policies": [policy]}
    (project.folder / "export.json").write_text(json.dumps(export))
    (project.folder / "s.yaml").write_text("definitions: export.json\nbroker: {nodes: 1}\n")
    rows = project.rows()
    assert told(rows["queues.plain.delivery-limit"])[:2] == (20, "version")
    assert told(rows["queues.ruled.delivery-limit"]) == (5, "policy", "'five', export.json:1")
    assert rows["queues.ruled.delivery-limit"]["remark"] == "50 from export.json:1 has no effect"
    assert told(rows["queues.ruled2.delivery-limit"]) == (2, "definitions", "export.json:1")
    assert told(project.rows("broker.default_delivery_limit=3")["queues.plain.delivery-limit"]) == (3, "set", "--set")
    assert told(rows["broker.version"]) == ("4.2", "definitions", "export.json:1")
    assert told(project.rows("broker.version=3.13")["queues.plain.delivery-limit"]) == (None, "version", "3.13")
    assert "a nack does not count" in project.rows("broker.version=4.3")["queues.plain.delivery-limit"]["remark"]
    lines = [" ".join(line.split()) for line in project.call("show", flags=()).stdout.splitlines()]
    assert any(line.startswith("delivery-limit 20 RabbitMQ 4.2") for line in lines)
