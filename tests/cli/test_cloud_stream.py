"""Bindings of Spring Cloud Stream on the rabbit binder."""

import json

import pytest
from spring_project import Application

SCENARIO = """\
publishers: [{name: p, exchange: orders, routing_key: k, count: 1}]
consumers: [{name: c, client: spring-boot-3, spring_config: application.properties, handler: {failure_rate: 1}}]
duration: 1min
"""
OUTPUT = "publishers=[{name: p, count: 100, client: spring-boot-3, spring_config: application.properties}]"
SUCCEEDS = "consumers.c.handler.failure_rate=0"
SECTIONS = {
    "IN.": "spring.cloud.stream.bindings.bill-in-0.",
    "RABBIT.": "spring.cloud.stream.rabbit.bindings.bill-in-0.consumer.",
    "OUT.": "spring.cloud.stream.bindings.order-out-0.",
    "SEND.": "spring.cloud.stream.rabbit.bindings.order-out-0.producer.",
    "STREAM.": "spring.cloud.stream.",
}
PARKS = "RABBIT.auto-bind-dlq=true"
REJECTS = "RABBIT.republish-to-dlq=false"
ONCE = "IN.consumer.max-attempts=1"


@pytest.fixture
def application(tmp_path):
    def make(lines="", start="IN.destination=orders IN.group=billing"):
        text = "\n".join(f"{start} {lines}".split())
        for short, section in SECTIONS.items():
            text = text.replace(short, section)
        return Application(tmp_path).write({"application.properties": text, "s.yaml": SCENARIO})

    return make


def test_three_calls_and_then_the_dead_letter_queue(tmp_path):
    file = """\
spring:
  rabbitmq: {host: localhost}
  cloud.stream:
    bindings.bill-in-0: {destination: orders, group: billing, consumer: {max-attempts: 3, concurrency: 4}}
    rabbit.bindings.bill-in-0.consumer: {auto-bind-dlq: true, prefetch: 5}
"""
    scenario = """\
queues:
  - {name: orders.billing, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: orders.billing.dlq}}
  - {name: orders.billing.dlq}
publishers: [{name: shop, routing_key: orders.billing, count: 1}]
consumers:
  - {name: c, queue: orders.billing, client: spring-boot-3, spring_config: application.yml, handler: {failure_rate: 1}}
expect: {consumers.c.handler_calls: 3, parked: 1}
"""
    project = Application(tmp_path).write({"application.yml": file, "s.yaml": scenario})
    assert project.json("run")["consumers"]["c"]["retry_schedule_ms"] == pytest.approx([1000, 2000])
    settings = project.settings()
    assert (settings["consumers.c.prefetch"], settings["consumers.c.concurrency"]) == (5, 4)


# Each row was observed with Cloud Stream 4.3.0 and 5.0.0 on RabbitMQ 4.2.5.
@pytest.mark.parametrize(("boot", "attempts"), [(3, 3), (4, 4)])
@pytest.mark.parametrize(
    ("lines", "calls", "parked", "unacked"),
    [
        ("", None, 0, 0),
        (PARKS, None, 1, 0),
        (f"{PARKS} {REJECTS}", None, 1, 0),
        (f"{PARKS} RABBIT.acknowledge-mode=manual", None, 1, 0),
        ("RABBIT.acknowledge-mode=manual", None, 0, 1),
        (f"{ONCE} RABBIT.requeue-rejected=true", 1, 0, 0),
        (
            f"{ONCE} {REJECTS} RABBIT.requeue-rejected=true RABBIT.quorum.enabled=true RABBIT.quorum.delivery-limit=4",
            5,
            0,
            0,
        ),
    ],
)
def test_what_becomes_of_a_message_that_always_fails(application, boot, attempts, lines, calls, parked, unacked):
    result = application(lines).json("run", f"consumers.c.client=spring-boot-{boot}")
    assert result["consumers"]["c"]["handler_calls"] == (calls or attempts)
    assert (result["messages"]["parked"], result["queues"]["orders.billing"]["unacked"]) == (parked, unacked)
    assert result["messages"]["lost"] == 1 - parked - unacked


def test_the_queues_own_dead_letter_exchange_is_used_only_without_republishing(application):
    arguments = "{x-dead-letter-exchange: '', x-dead-letter-routing-key: dead}"
    queues = f"queues=[{{name: dead}}, {{name: orders.billing, arguments: {arguments}}}]"
    assert application().json("run", queues)["messages"]["lost"] == 1
    assert "there is no exchange 'DLX'" in application().notes(queues)
    assert application(REJECTS).json("run", queues)["queues"]["dead"]["ready"] == 1


def test_a_dead_letter_queue_with_a_ttl_brings_the_message_back(application):
    project = application(f"{ONCE} {PARKS} {REJECTS} RABBIT.dlq-ttl=5000 RABBIT.dlq-dead-letter-exchange=")
    result = project.json("run", "consumers.c.handler={fail_first: 2}")
    assert result["messages"]["processed"] == 1
    assert result["virtual_seconds"] == pytest.approx(10, abs=0.3)


def bindings_in(settings):
    found = [value for path, value in settings.items() if path.startswith("bindings[")]
    return sorted(f"{each['source']} {each['queue']} {each['routing_key']}" for each in found)


@pytest.mark.parametrize(
    ("lines", "bindings"),
    [
        ("", ["orders orders.billing #"]),
        ("RABBIT.queue-name-group-only=true", ["orders billing #"]),
        ("RABBIT.binding-routing-key=a,z", ["orders orders.billing a,z"]),
        (
            "RABBIT.binding-routing-key=a,z RABBIT.binding-routing-key-delimiter=,",
            ["orders orders.billing a", "orders orders.billing z"],
        ),
        (
            f"{PARKS} RABBIT.prefix=q. IN.consumer.partitioned=true STREAM.instance-index=1",
            [
                "q.DLX q.orders.billing.dlq q.orders.billing",
                "q.DLX q.orders.billing.dlq q.orders.billing-1",
                "q.orders q.orders.billing-1 orders-1",
            ],
        ),
        (
            f"{PARKS} RABBIT.dead-letter-exchange=x RABBIT.dead-letter-queue-name=d "
            f"RABBIT.dead-letter-routing-key=k {REJECTS}",
            ["orders orders.billing #", "x d k"],
        ),
    ],
)
def test_the_binder_declares_its_bindings(application, lines, bindings):
    assert bindings_in(application(lines).settings("publishers=[]")) == bindings


@pytest.mark.parametrize(
    ("lines", "path", "value"),
    [
        ("", "consumers.c.prefetch", 1),
        ("spring.rabbitmq.listener.simple.prefetch=9", "consumers.c.prefetch", 1),
        ("STREAM.rabbit.default.consumer.prefetch=9", "consumers.c.prefetch", 9),
        ("STREAM.rabbit.default.consumer.prefetch=9 RABBIT.prefetch=3", "consumers.c.prefetch", 3),
        ("STREAM.rabbit.bindings[bill-in-0].consumer.prefetch=3", "consumers.c.prefetch", 3),
        ("STREAM.default.consumer.maxAttempts=7", "consumers.c.handler.retry.max_attempts", 7),
        ("IN.consumer.back-off-initial-interval=250", "consumers.c.handler.retry.initial_interval", "250ms"),
        ("IN.consumer.batch-mode=true RABBIT.enable-batching=true RABBIT.batch-size=4", "consumers.c.batch.size", 4),
        ("RABBIT.acknowledge-mode=none", "consumers.c.ack", "no_ack"),
        ("RABBIT.container-type=direct", "consumers.c.after_close", "handle"),
        ("RABBIT.recovery-interval=2000", "consumers.c.reconnect_interval", "2s"),
        ("", "consumers.c.missing_queue.fatal", False),
        ("RABBIT.queue-declaration-retries=9", "consumers.c.missing_queue.attempts", 10),
        ("IN.destination=orders,b IN.consumer.multiplex=true", "consumers.c.queue", ["orders.billing", "b.billing"]),
        ("RABBIT.ttl=100", 'queues["orders.billing"].message-ttl', "100ms"),
        ("RABBIT.durable-subscription=false", 'queues["orders.billing"].auto_delete', True),
        ("RABBIT.delayed-exchange=true", "exchanges.orders.type", "x-delayed-message"),
        (f"{PARKS} spring.rabbitmq.publisher-confirm-type=simple", "consumers.c.handler.republish.confirm", True),
        (
            "IN.binder=b STREAM.binders.a.type=kafka STREAM.binders.b.type=rabbit "
            "spring.rabbitmq.requested-heartbeat=9 "
            "STREAM.binders.b.environment.spring.rabbitmq.requested-heartbeat=7",
            "consumers.c.heartbeat",
            "7s",
        ),
    ],
)
def test_what_keys_come_to(application, lines, path, value):
    assert application(lines).settings()[path] == value


@pytest.mark.parametrize(
    ("lines", "named"),
    [
        ("IN.error-handler-definition=log", "error-handler-definition"),
        ("IN.consumer.retryable-exceptions.java.io.IOException=false", "retryable-exceptions"),
        ("IN.consumer.retry-template-name=t", "retry-template-name"),
        ("IN.consumer.auto-startup=false", "auto-startup"),
        ("IN.destination=orders,b", "several queues"),
        ("RABBIT.transacted=true", "transacted"),
        ("RABBIT.container-type=stream", "container-type"),
        ("RABBIT.exclusive=true IN.consumer.concurrency=2", "exclusive"),
        ("spring.cloud.function.definition=ship STREAM.bindings.ship-out-0.destination=x", "no function 'bill'"),
        ("STREAM.bindings.ship-in-0.group=g", "bill-in-0 (queue orders.billing), ship-in-0 (queue ship-in-0.g)"),
    ],
)
def test_what_only_the_code_knows_is_refused_by_name(application, lines, named):
    assert named in application(lines).refusal()


@pytest.mark.parametrize(
    ("lines", "note"),
    [
        ("IN.consumer.prefetch=5", "Did you mean spring.cloud.stream.rabbit.bindings.bill-in-0.consumer.prefetch?"),
        ("RABBIT.max-attempts=5", "Did you mean spring.cloud.stream.bindings.bill-in-0.consumer.max-attempts?"),
        ("RABBIT.dlq-ttl=5", "dlq-ttl has no effect without auto-bind-dlq"),
        ("RABBIT.requeue-rejected=true", "requeue-rejected has no effect without max-attempts: 1"),
        ("STREAM.binding.x.group=g", "binding.x.group has no effect"),
        ("OUT.destination=x", "no client of the scenario stands for it"),
    ],
)
def test_a_key_without_effect_is_flagged(application, lines, note):
    assert note in application(lines).notes()


def test_a_consumer_is_matched_by_its_queue_or_names_its_binding(application):
    project = application("RABBIT.prefetch=3 STREAM.bindings.ship-in-0.group=g")
    assert project.settings("consumers.c.queue=orders.billing")["consumers.c.prefetch"] == 3
    other = ("consumers.c.queue=q", "queues=[{name: q}]", "publishers=[]")
    assert "spring_binding" in project.refusal(*other)
    assert project.settings(*other, "consumers.c.spring_binding=bill-in-0")["consumers.c.prefetch"] == 3
    assert project.settings(*other, "consumers.c.spring_binding=none")["consumers.c.prefetch"] == 250
    assert "bill-in-0" in project.refusal(*other, "consumers.c.spring_binding=bil-in-0")


def test_a_renamed_binding_and_one_of_another_binder(application):
    lines = "spring.cloud.function.definition=a|b STREAM.function.bindings.ab-in-0=work"
    lines += " STREAM.bindings.log-in-0.binder=kafka"
    project = application(lines, "STREAM.bindings.work.destination=orders STREAM.bindings.work.group=g")
    assert project.settings()["consumers.c.queue"] == "orders.g"


def test_an_input_without_a_group_loses_what_comes_while_it_is_away(application):
    project = application(start="IN.destination=orders")
    changes = ("publishers.p={name: p, exchange: orders, count: 100, rate: 10/s}", SUCCEEDS)
    assert project.json("run", *changes)["messages"]["lost"] == 0
    assert project.json("run", *changes, "faults=[{kind: consumer_crash, at: 2s, for: 3s}]")["messages"]["lost"] >= 29


def test_the_definitions_say_what_a_queue_is(application):
    project = application("RABBIT.ttl=100")
    project.write({"export.json": json.dumps({"queues": [{"name": "orders.billing", "vhost": "/", "durable": True}]})})
    assert project.settings("definitions=export.json")['queues["orders.billing"].message-ttl'] is None
    assert "which the broker refuses" in project.notes("definitions=export.json")


def test_an_output_spreads_its_messages_over_the_partitions_of_its_groups(application):
    lines = (
        "OUT.producer.required-groups=g OUT.producer.partition-key-expression=payload OUT.producer.partition-count=2"
    )
    result = application(lines, "OUT.destination=o").json("run", OUTPUT, "consumers=[]")
    depths = [result["queues"][f"o.g-{index}"]["ready"] for index in range(2)]
    assert sum(depths) == 100
    assert min(depths) > 30


@pytest.mark.parametrize(
    ("lines", "key", "value"),
    [
        ("", "routing_key", "orders"),
        ("SEND.routing-key-expression='a.b'", "routing_key", "a.b"),
        ("SEND.delivery-mode=NON_PERSISTENT", "persistent", False),
        ("SEND.delay-expression=500", "headers", {"x-delay": 500}),
        ("SEND.declare-exchange=false", "declare", False),
        ("OUT.producer.required-groups=x,y", "declare_queues", ["orders.x", "orders.y"]),
        ("SEND.transacted=true", "confirm.strategy", "transaction"),
        ("spring.rabbitmq.publisher-confirm-type=correlated", "confirm.strategy", "none"),
        ("spring.rabbitmq.publisher-confirm-type=correlated SEND.use-confirm-header=true", "confirm.strategy", "async"),
        ("spring.rabbitmq.publisher-returns=true OUT.producer.error-channel-enabled=true", "mandatory", True),
        ("spring.rabbitmq.template.retry.enabled=true", "retry.max_attempts", 3),
    ],
)
def test_what_the_keys_of_an_output_come_to(application, lines, key, value):
    assert application(f"OUT.destination=orders {lines}").settings(OUTPUT)[f"publishers.p.{key}"] == value


@pytest.mark.parametrize(
    "line",
    [
        "routing-key-expression=headers.type",
        "delay-expression=headers.d",
        "batching-enabled=true",
        "producer-type=stream_sync",
    ],
)
def test_an_output_that_a_run_cannot_follow_is_refused(application, line):
    assert line.split("=")[0] in application(f"OUT.destination=orders SEND.{line}").refusal(OUTPUT)


def test_two_bindings_that_declare_one_queue_differently_are_refused(application):
    project = application(f"{PARKS} OUT.destination=orders OUT.producer.required-groups=billing")
    assert "keeps whichever comes first" in project.refusal(OUTPUT)


def test_a_function_hands_its_result_on(application):
    project = application(
        "STREAM.bindings.bill-out-0.destination=bills STREAM.bindings.bill-out-0.producer.required-groups=g"
    )
    assert project.json("run", SUCCEEDS)["queues"]["bills.g"]["ready"] == 1


def test_no_output_has_the_password_of_a_binder(application):
    project = application(
        "STREAM.binders.rabbit.environment.spring.rabbitmq.password=hunter2 STREAM.kafka.binder.jaas.options.x=hunter2"
    )
    for command in ("run", "show"):
        assert "hunter2" not in json.dumps(project.json(command))
