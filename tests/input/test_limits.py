"""What is too large, too deep or without end is refused, and never crashes or hangs."""

import itertools
import json
import os
import re
from pathlib import Path

import pytest

import brokersim

JOBS = {
    "duration": "5s",
    "queues": [{"name": "q"}],
    "policies": [{"name": "limit", "pattern": "q", "definition": {"max-length": 10}}],
    "publishers": [
        {"name": "p", "routing_key": "q", "count": 5, "outbox": {"store": "durable"}, "classes": [{"name": "a"}]}
    ],
    "consumers": [{"name": "c", "queue": "q", "handler": {"failure_rate": 0.5, "give_up": {"after": 2}}}],
    "parameters": [{"name": "s", "component": "shovel", "value": {"src-queue": "a", "dest-queue": "b"}}],
    "downstreams": [{"name": "db"}],
    "faults": [{"kind": "latency_spike", "at": "1ms", "every": "1s", "delay": "1ms"}],
}
CATASTROPHIC = {"name": "slow", "pattern": "^(a+)+$", "definition": {"max-length": 1}}
LONG_NAME = "a" * 60 + "!"


def jobs(**changes):
    return brokersim.Scenario({**JOBS, **changes})


def named(count, **keys):
    return [{"name": f"n{index}", **keys} for index in range(count)]


def test_what_is_no_file_is_refused(refusal):
    os.mkfifo("pipe")
    Path("empty.yaml").touch()
    Path("huge.json").touch()
    os.truncate("huge.json", 1 << 30)
    assert "Is a directory" in refusal("run", ".")
    assert "nothing was written" in refusal("run", "pipe")
    assert "is empty" in refusal("script", "empty.yaml")
    assert "limit of 256 MiB" in refusal("audit", "huge.json")
    assert "limit of 256 MiB" in refusal(
        "audit", str(Path(__file__).parents[1] / "sim/export.json"), "--baseline=/dev/zero"
    )


def test_a_pipe_is_read(command):
    done = command("run", "/dev/stdin", "--json", input=json.dumps(JOBS))
    assert json.loads(done.stdout)["messages"]["produced"] == 5


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("s.json", "[" * 100_000, "nested more than 64 deep"),
        ("s.yaml", "[" * 10_000, "nested more than 64 deep"),
        ("s.yaml", "- " * 10_000, "nested more than 64 deep"),
        ("s.yaml", "[" * 4_000_000, "limit for YAML"),
        ("s.yaml", "a: &a [*a]", "contains it"),
        ("s.yaml", "{name: a}\n, 1\n", "not valid YAML"),
        (
            "s.yaml",
            f"a0: &a0 {'x' * 10_000}\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50)),
            "aliases expand to more than",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_documents_have_limits(refusal, name, text, cause):
    Path(name).write_text(text)
    assert cause in refusal("run", name)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"faults": [{}] * 10_001}, "faults: there are 10,001, and the limit is 10,000"),
        ({"queues": [{}] * 200_001}, "queues: there are 200,001"),
        ({"publishers": named(1, classes=named(10_000), must_reach=["q"] * 1000)}, "take from their clients"),
        ({"publishers": named(11, instances=10_000)}, "110,000 instances of clients"),
        ({"publishers": named(1, instances=10_000, callers=1_000_000)}, "10,000,000,000 callers and workers"),
        ({"consumers": named(1, instances=10_000, concurrency=100_000, queue="q")}, "callers and workers"),
        ({"publishers": named(1, classes=named(2000)), "consumers": named(501, queue="q")}, "a consumer and a class"),
        ({"publishers": named(1, instances=10_000), "faults": JOBS["faults"] * 501}, "a fault and an instance"),
        ({"queues": named(20_000), "policies": named(5001, pattern="", definition={})}, "a policy and a queue"),
        (
            {"queues": [{"name": LONG_NAME}], "policies": [CATASTROPHIC], "publishers": [], "consumers": []},
            "backtracks",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_counts_and_their_products_have_limits(changes, cause):
    with pytest.raises(brokersim.InputError, match=cause):
        jobs(**changes).run()


STEPS = {
    "shovel": {"from": "q", "to": "r"},
    "scale_consumer": {"name": "c", "instances": 2},
    "move_consumer": {"name": "c", "to": "r"},
    "rolling_restart": {},
    "upgrade": {"version": "4.3"},
}


def numeric_keys(reference):
    prefix = ""
    for line in reference.splitlines():
        if line.startswith("## "):
            prefix = line[3:].strip("`").replace("[]", "[0]") + "." if "`" in line else ""
        elif match := re.match(r"\| `(\S+)` \| (?:random )?(time|integer|size|number|fraction|rate|bandwidth)\b", line):
            yield prefix + match[1], {"time": "s", "rate": "/s", "bandwidth": "B/s"}.get(match[2], "")


def test_every_numeric_key_refuses_nonsense_and_handles_zero_and_the_tiny(command):
    keys = list(numeric_keys(command("keys").stdout))
    assert len(keys) > 70
    for path, unit in keys:
        is_real = path.startswith("programs") or ".when." in path
        scenario = jobs(programs=[{"name": "shop", "command": ["true"]}]) if is_real else jobs()
        if path.startswith("traffic."):
            scenario = brokersim.Scenario(queues=[{"name": "jobs"}], traffic={}, duration="1s")
        elif ".backlog." in path:
            scenario = scenario.set("queues[0].backlog", {"messages": 10})
        elif path.startswith("changes"):
            kind = next((kind for kind in STEPS if f".{kind}." in path), "rolling_restart")
            queues = [{"name": "q"}, {"name": "r"}]
            scenario = jobs(queues=queues, changes=[{kind: STEPS[kind]}])
        for number in ("-1e10", "nan", "inf", "1e999", "9223372036854775808"):
            with pytest.raises(brokersim.InputError, match="expected"):
                scenario.set(path, number + unit).run()
        for number in ("0", "1e-9"):
            try:
                messages = scenario.set(path, number + unit).run().to_dict()["messages"]
            except brokersim.InputError:
                continue
            fates = ("processed", "pending", "unmodelled", "failed", "lost")
            assert messages["produced"] == sum(messages[fate] for fate in fates), path


def test_python_values_have_limits():
    circular, deep, shared = {}, {}, ["x"]
    circular["a"] = circular
    for _ in range(10_000):
        deep = {"a": deep}
    for _ in range(30):
        shared = [shared] * 1000
    for value, cause in ((circular, "contain themselves"), (deep, "64 deep"), (shared, "5,000,000 values")):
        with pytest.raises(brokersim.InputError, match=cause):
            jobs(expect=value)
    with pytest.raises(brokersim.InputError, match="at most 64 parts"):
        jobs().set("a" + ".a" * 100_000, 1)


@pytest.mark.parametrize("seconds", [-1, float("nan"), float("inf"), 1e300])
def test_a_broker_refuses_an_impossible_wait_and_goes_on(seconds):
    broker = brokersim.Broker()
    with pytest.raises(brokersim.InputError, match="ms: expected a whole number"):
        broker.advance(seconds)
    assert broker.declare_queue("q") == "q"


def test_a_broker_stops_after_a_step_that_it_gave_up():
    broker = brokersim.Broker()
    broker.step("policy.set", **CATASTROPHIC)
    with pytest.raises(brokersim.InputError, match="backtracks"):
        broker.declare_queue(LONG_NAME)
    with pytest.raises(brokersim.InputError, match="cannot go on"):
        broker.declare_queue("q")


def test_a_sleep_through_endless_timers_is_refused():
    broker = brokersim.Broker()
    arguments = {
        "x-queue-type": "quorum",
        "x-message-ttl": 1,
        "x-dead-letter-exchange": "missing",
        "x-dead-letter-strategy": "at-least-once",
        "x-overflow": "reject-publish",
    }
    broker.publish(routing_key=broker.declare_queue("q", arguments=arguments))
    with pytest.raises(brokersim.InputError, match="timers fire"):
        broker.advance(3650 * 86400)


def test_an_endless_sweep_is_refused():
    with pytest.raises(brokersim.InputError, match="limit of 1,000,000 values"):
        jobs().sweep({"seed": itertools.count()})


def test_chains_beyond_any_use_are_refused(refusal):
    def chain(argument, **more):
        return [{"name": f"n{index}", "arguments": {argument: f"n{index + 1}", **more}} for index in range(1100)]

    Path("chain.json").write_text(
        json.dumps({"exchanges": [each | {"type": "direct"} for each in chain("alternate-exchange")]})
    )
    assert "limit of 1,000 exchanges in a row" in refusal("audit", "chain.json")
    queues = chain("x-dead-letter-routing-key", **{"x-dead-letter-exchange": "", "x-message-ttl": 0})
    with pytest.raises(brokersim.InputError, match="limit of 1,000 entries in x-death"):
        brokersim.Scenario({"queues": queues, "publishers": [{"name": "p", "routing_key": "n0", "count": 1}]}).run()
