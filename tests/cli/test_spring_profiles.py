"""Which documents and files count, and what each version of Spring Boot makes of a key."""

import pytest
from spring_project import Application

PREFETCH = "spring.rabbitmq.listener.simple.prefetch"
SCENARIO = """\
queues: [{name: q}]
publishers: [{name: p, routing_key: q, count: 1, client: spring-boot-BOOT, spring_config: FILE}]
consumers: [{name: c, queue: q, client: spring-boot-BOOT, spring_config: FILE}]
"""
PROPERTIES = "application.properties"
YAML = "application.yml"
OLD_WAY = "consumers.c.spring_variables={spring.config.use-legacy-processing: %s}"


def sets(number):
    """A line that is valid in both formats."""
    return f"{PREFETCH}: {number}\n"


@pytest.fixture
def application(tmp_path):
    def make(files, boot=3):
        profiles = {"application-a.properties": sets(11), "application-b.yml": sets(12)}
        scenario = SCENARIO.replace("BOOT", str(boot)).replace("FILE", next(iter(files)))
        return Application(tmp_path).write({**profiles, **files, "s.yaml": scenario})

    return make


@pytest.mark.parametrize(
    ("files", "prefetch"),
    [
        ({PROPERTIES: "spring.profiles.active[0]=a\n" + sets(1)}, 11),
        ({PROPERTIES: "spring.profiles.active[1]=a\nspring.profiles.active[0]=b"}, 11),
        ({PROPERTIES: "spring.profiles.include[0]=b"}, 12),
        ({PROPERTIES: "spring.profiles.default[0]=b"}, 12),
        ({PROPERTIES: "spring.profiles.active=x\nspring.profiles.group[x][0]=a\nspring.profiles.group[x][1]=b"}, 12),
        ({PROPERTIES: "spring.profiles.include=a\n#---\nspring.profiles.include=x"}, 11),
        ({PROPERTIES: "spring.profiles.active=x\n#---\nspring.config.activate.on-profile[0]=x\n" + sets(2)}, 2),
        ({YAML: "spring.profiles: {active: [a], include: [b]}"}, 11),
        ({YAML: sets(1), PROPERTIES: sets(2)}, 2),
        ({YAML: sets(1), "config/application.yml": sets(2)}, 2),
        ({YAML: "server.port: 1", "bootstrap.yml": sets(2)}, 2),
        ({YAML: sets(1), "bootstrap.yml": sets(2)}, 1),
        ({"application-x.yml": "server.port: 1", YAML: "spring.profiles.active: a\n" + sets(1)}, 1),
        ({"application-x.yml": sets(3)}, 3),
        ({"orders.conf": sets(3)}, 3),
        ({YAML: "spring.config.import: classpath:mq/x.yml\n" + sets(1), "mq/x.yml": sets(2)}, 2),
        ({YAML: "spring.config.import: [x.yml, 'optional:y.yml']", "x.yml": sets(2), "y.yml": sets(3)}, 3),
        ({YAML: "spring.config.import: classpath:/mq/", "mq/application.properties": sets(2)}, 2),
        ({YAML: "spring.config.import: x-${STAGE:one}.yml", "x-one.yml": sets(2)}, 2),
        ({YAML: "spring.config.import: x.yml", "x.yml": "spring.config.import: application.yml\n" + sets(2)}, 2),
        ({YAML: "spring: {config.import: x.yml, profiles.active: a}", "x.yml": sets(2), "x-a.yml": sets(3)}, 3),
        ({YAML: "spring.config.import: optional:file:.env[.properties]\n" + sets("${N}"), ".env": "N=4"}, 4),
    ],
)
def test_what_counts_in_boot_3(application, files, prefetch):
    assert application(files).settings()["consumers.c.prefetch"] == prefetch


@pytest.mark.parametrize("boot", [1, 2])
@pytest.mark.parametrize(
    ("files", "prefetch"),
    [
        ({YAML: f"spring.profiles.active: x\n---\nspring.profiles: x\n{sets(2)}---\nspring.profiles: y\n{sets(3)}"}, 2),
        ({YAML: f"{sets(1)}---\nspring.profiles: '!x'\n{sets(2)}"}, 2),
        ({YAML: "spring.profiles.active: x", "application-x.yml": "spring.profiles.include: a\n" + sets(2)}, 11),
    ],
)
def test_what_counts_before_boot_2_4(application, boot, files, prefetch):
    assert application(files, boot).settings()["consumers.c.prefetch"] == prefetch


def test_boot_2_asks_when_its_releases_disagree(application):
    text = f"spring.profiles.active: y,x\n---\nspring.profiles: x\n{sets(2)}---\nspring.profiles: y\n{sets(3)}"
    project = application({YAML: text}, 2)
    assert "prefetch depends on the order of profiles" in project.refusal()
    project.write({"s.yaml": "queues: [{name: q}]\nconsumers: [{name: c, queue: q, client: spring-boot-2}]"})
    for is_old, prefetch in [("true", 2), ("false", 3)]:
        assert (
            project.settings(f"consumers.c.spring_config={YAML}", OLD_WAY % is_old)["consumers.c.prefetch"] == prefetch
        )


@pytest.mark.parametrize(
    ("variables", "prefetch"),
    [
        ("SPRING_PROFILES_ACTIVE: b", 12),
        ("SPRING_RABBITMQ_LISTENER_SIMPLE_PREFETCH: 5", 5),
        (f"{PREFETCH}: ''", 250),
        ("spring.main.cloud-platform: kubernetes", 2),
    ],
)
def test_variables_override_the_files(application, variables, prefetch):
    platform = "---\nspring.config.activate.on-cloud-platform: kubernetes\n" + sets(2)
    project = application({YAML: "spring.main.cloud-platform: none\n" + sets(1) + platform})
    assert project.settings(f"consumers.c.spring_variables={{{variables}}}")["consumers.c.prefetch"] == prefetch


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("spring.config.import: optional:configserver:http://me:hunter2@host", "spring.config.import"),
        ("spring.config.import: classpath:gone.yml", "gone.yml"),
        ("a: 1\n---\nspring.config.activate.on-cloud-platform: heroku\n" + sets(2), "on-cloud-platform"),
        ("a: 1\n---\nspring: {config.activate.on-profile: x, profiles.include: a}", "spring.profiles.include"),
        ("spring.rabbitmq.listener.simple.retry: {enabled: true, stateless: false}", "retry.stateless"),
        ("spring.rabbitmq.listener.simple.auto-startup: false", "auto-startup"),
        ("spring.rabbitmq.cache.connection.mode: connection", "cache.connection.mode"),
        ("spring.rabbitmq.max-inbound-message-body-size: 1KB", "max-inbound-message-body-size"),
        ("spring.rabbitmq: {requested-channel-max: 2, listener.simple.concurrency: 3}", "requested-channel-max"),
    ],
)
def test_what_a_run_cannot_follow_is_refused_by_name(application, text, named):
    refusal = application({YAML: text}).refusal()
    assert named in refusal
    assert "hunter2" not in refusal


def test_a_refusal_says_how_to_go_on(application):
    project = application({YAML: "spring.config.import: configserver:http://host\n" + sets(2)})
    advice = project.refusal().split("`spring_variables: ")[1].split("`")[0]
    changes = [f"{client}.spring_variables={advice}" for client in ("consumers.c", "publishers.p")]
    assert project.settings(*changes)["consumers.c.prefetch"] == 2


def test_max_concurrency_counts_unless_the_scenario_fixes_the_workers(application):
    project = application({YAML: "spring.rabbitmq.listener.simple.max-concurrency: 5"})
    assert project.settings()["consumers.c.max_concurrency"] == 5
    assert project.settings("consumers.c.concurrency=2").get("consumers.c.max_concurrency", 0) == 0


def test_settings_from_elsewhere_are_named(application):
    project = application({YAML: sets(1), "bootstrap.yml": "spring.cloud.config.uri: http://me:hunter2@host"})
    assert "spring.cloud.config.uri" in project.refusal()
    assert "hunter2" not in project.refusal()
    project.write({"bootstrap.yml": "spring.cloud.config.enabled: false"})
    assert "SPRING_CONFIG_NAME" in project.refusal("consumers.c.spring_variables.SPRING_CONFIG_NAME=x")


def test_a_short_shutdown_phase_cuts_the_stop_short(application):
    project = application({YAML: "spring.lifecycle.timeout-per-shutdown-phase: 2s"})
    assert project.settings()["consumers.c.stop_timeout"] == "2s"


def test_limits_that_the_scenario_stays_within_are_no_obstacle(application):
    limits = "max-inbound-message-body-size: 2KB, requested-channel-max: 3, listener.simple.concurrency: 3"
    project = application({YAML: f"spring.rabbitmq: {{{limits}, cache.channel: {{size: 2, checkout-timeout: 1s}}}}"})
    assert project.json("run")["messages"]["processed"] == 1
    assert "checkout-timeout" in project.refusal("publishers.p.callers=3")


@pytest.mark.parametrize(
    ("boot", "lines", "path", "value"),
    [
        (1, "", "consumers.c.prefetch", 1),
        (1, "listener.prefetch=7", "consumers.c.prefetch", 7),
        (1, "listener.retry.enabled=true listener.retry.max-attempts=5", "consumers.c.handler.retry.max_attempts", 5),
        (2, "listener.prefetch=7", "consumers.c.prefetch", 250),
        (2, "listener.simple.retry.enabled=true", "consumers.c.handler.retry.max_attempts", 3),
        (2, "listener.simple.transaction-size=300", "consumers.c.prefetch", 300),
        (2, "publisher-confirms=true", "publishers.p.confirm.strategy", "async"),
        (2, "publisher-confirms=false", "publishers.p.confirm.strategy", "none"),
        (2, "publisher-confirm-type=correlated", "publishers.p.confirm.strategy", "async"),
        (2, "publisher-confirms=true channel-rpc-timeout=1s", "publishers.p.confirm.strategy", "none"),
        (2, "listener.simple.missing-queues-fatal=false", "consumers.c.missing_queue.fatal", False),
        (2, "listener.simple.force-stop=true", "consumers.c.on_stop", "finish_buffer"),
        (3, "listener.simple.force-stop=true", "consumers.c.on_stop", "finish_call"),
        (3, "", "publishers.p.declare_on", "connection"),
        (3, "dynamic=false", "publishers.p.declare", False),
        (3, "publisher-confirms=true", "publishers.p.confirm.strategy", "none"),
    ],
)
def test_each_version_reads_its_own_keys(application, boot, lines, path, value):
    text = "".join(f"spring.rabbitmq.{line}\n" for line in lines.split())
    assert application({PROPERTIES: text}, boot).settings()[path] == value
