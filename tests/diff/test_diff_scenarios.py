"""`diff` on two scenarios, with their clients and Spring files."""

import pytest
from audit_support import as_json
from diff_support import assert_shown, ids_in

import brokersim

SYSTEM = """
exchanges: [{name: events, type: topic}]
queues: [{name: orders, arguments: {x-queue-type: quorum}}, {name: mails, arguments: {x-queue-type: quorum}}]
bindings:
  - {source: events, destination: orders, routing_key: "order.*"}
  - {source: events, destination: mails, routing_key: order.paid}
publishers:
  - name: shop
    exchange: events
    routing_key: order.paid
    rate: 100/s
    count: 100
    persistent: true
    confirm: {strategy: async}
    retry: {max_attempts: 1000, max_interval: 1s}
consumers:
  - {name: biller, queue: orders, instances: 4, prefetch: 10, handler: {time: 10ms}}
  - {name: mailer, queue: mails, prefetch: 10, ack: after_handler, handler: {time: 1ms}}
expect: {lost: 0}
"""
SPRING = """
queues: [{name: jobs}]
publishers:
  - {name: api, client: spring-boot-3, spring_config: application.yml, routing_key: jobs, rate: 50/s, count: 50}
consumers: [{name: worker, client: spring-boot-3, spring_config: application.yml, queue: jobs, handler: {time: 20ms}}]
"""
APPLICATION = """spring:
  rabbitmq:
    password: hunter2
    publisher-confirm-type: correlated
    listener:
      simple:
        concurrency: 4
        acknowledge-mode: auto
"""


def diff_of_folders(directory, *sides):
    for name, files in zip(("before", "after"), sides, strict=True):
        (directory / name).mkdir()
        for file, text in files.items():
            (directory / name / file).write_text(text)
    paths = [directory / name / "system.yaml" for name in ("before", "after")]
    account = as_json("diff", *paths, "--budget", 150, "--prove", directory / "proofs")
    for regression in account["regressions"]:
        assert_shown(regression)
    return account


def edited(text, edits):
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    return text


def diff_of_edit(directory, edits, start=SYSTEM):
    return diff_of_folders(directory, {"system.yaml": start}, {"system.yaml": edited(start, edits)})


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"strategy: async": "strategy: none"}, "new-cause:/:lost.connection_reset"),
        ({"max_attempts: 1000": "max_attempts: 1"}, "new-cause:/:failed.connection_reset"),
        ({"after_handler": "no_ack", "expect: {lost: 0}": "expect: {lost: {max: 999}}"}, "new-cause:/:lost.auto_ack"),
        ({"instances: 4": "instances: 3"}, "lower-capacity:/:shop/orders"),
        (
            {"prefetch: 10, handler: {time: 10ms}": "prefetch: 10, handler: {time: 50ms}"},
            "lower-capacity:/:shop/orders",
        ),
        ({"routing_key: order.paid\n": "routing_key: order.new\n"}, "flow-lost:/:shop/mails"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_change_to_a_client_is_a_regression(tmp_path, edits, expected):
    assert expected in ids_in(diff_of_edit(tmp_path, edits))


@pytest.mark.parametrize(
    "edits",
    [
        {"instances: 4": "instances: 8"},
        {"order.paid": "order.settled", "mails": "letters", "name: biller": "name: payer"},
        {"expect:": "faults: [{kind: queue_deleted, target: mails, at: 1ms}]\nexpect:"},
        {"rate: 100/s": "rate: 90/s", "prefetch: 10": "prefetch: 20"},
    ],
    ids=["more instances", "renamed", "another fault", "tuned"],
)
def test_what_is_no_worse_is_only_listed(tmp_path, edits):
    account = diff_of_edit(tmp_path, edits)
    assert ids_in(account) == []
    assert account["differences"]


def test_a_cause_that_another_consumer_had_is_new_for_this_one(tmp_path):
    start = edited(SYSTEM, {"instances: 4,": "instances: 4, ack: no_ack,"})
    account = diff_of_edit(tmp_path, {"after_handler": "no_ack"}, start)
    assert "mailer" in next(it["message"] for it in account["regressions"] if it["id"] == "new-cause:/:lost.auto_ack")


@pytest.mark.parametrize(
    ("edits", "rule", "line"),
    [
        ({"correlated": "none"}, "new-cause", 4),
        ({"concurrency: 4": "concurrency: 2"}, "lower-capacity", 7),
        ({"mode: auto": "mode: none"}, "new-cause", 8),
    ],
)
def test_a_change_to_a_spring_file_is_blamed_on_its_line(tmp_path, edits, rule, line):
    sides = ({"system.yaml": SPRING, "application.yml": text} for text in (APPLICATION, edited(APPLICATION, edits)))
    account = diff_of_folders(tmp_path, *sides)
    places = {(it["rule"], it["file"], it["line"]) for it in account["regressions"]}
    assert places == {(rule, str(tmp_path / "after/application.yml"), line)}
    assert "hunter2" not in str(account)


def test_python_gives_what_the_command_prints(tmp_path):
    account = diff_of_edit(tmp_path, {"instances: 4": "instances: 2"})
    found = brokersim.diff(account["before"], account["after"], budget=150, jobs=1, prove=tmp_path / "proofs")
    assert (found.to_dict(), found.passed) == (account, False)
    assert brokersim.diff(account["before"], account["after"], budget=150, accept=ids_in(account)).passed


@pytest.mark.parametrize(
    "start", [SYSTEM, SPRING.replace(" spring_config: application.yml,", "")], ids=["bound", "named"]
)
def test_a_publisher_that_no_longer_hears_of_returns(tmp_path, start):
    start = start.replace("count: 100", "count: 100\n    mandatory: true").replace("50}", "50, mandatory: true}")
    account = diff_of_edit(tmp_path, {"mandatory: true": "mandatory: false"}, start)
    assert ids_in(account) == ["new-cause:/:lost.route_removed"]


BOUND = """
publishers: [{name: api, exchange: orders, routing_key: paid, rate: 50/s, count: 50}]
consumers:
  - {name: worker, client: spring-boot-3, spring_config: application.yml, handler: {time: 1ms, failure_rate: 0.2}}
"""
BINDING = """spring.cloud.stream:
  bindings.bill-in-0: {destination: orders, group: billing, consumer: {max-attempts: 3, back-off-initial-interval: 1}}
  rabbit.bindings.bill-in-0.consumer: {auto-bind-dlq: true, binding-routing-key: paid}
"""


@pytest.mark.parametrize(
    ("edits", "is_worse"),
    [
        ({"key: paid": "key: sent"}, True),
        ({"attempts: 3": "attempts: 1"}, True),
        ({"attempts: 3": "attempts: 4"}, False),
    ],
    ids=["another key", "fewer attempts", "more attempts"],
)
def test_a_binding_of_cloud_stream_that_handles_less(tmp_path, edits, is_worse):
    system = BOUND + "exchanges: [{name: orders, type: topic}]"
    sides = ({"system.yaml": system, "application.yml": text} for text in (BINDING, edited(BINDING, edits)))
    assert ("flow-lost:/:api/orders.billing" in ids_in(diff_of_folders(tmp_path, *sides))) == is_worse
