"""What docs/scripts.md and docs/semantics.md promise, checked through the `brokersim` on PATH."""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from command import launch

DOCS = Path(__file__).resolve().parents[2] / "docs/reference"

Fields = dict[str, Any]
Play = Callable[[list[Fields]], list[list[Fields]]]


def manual_block(language: str) -> str:
    return (DOCS / "scripts.md").read_text(encoding="utf-8").split(f"```{language}\n")[1].split("```")[0]


@pytest.fixture
def example(tmp_path: Path) -> Path:
    path = tmp_path / "full-queue.yaml"
    path.write_text(manual_block("yaml"))
    return path


@pytest.fixture
def play(tmp_path: Path) -> Play:
    def frames_of(steps: list[Fields]) -> list[list[Fields]]:
        path = tmp_path / "script.json"
        path.write_text(json.dumps({"steps": steps}))
        result = launch("script", path, "--json")
        assert result.returncode == 0, result.stderr
        return [step["frames"] for step in json.loads(result.stdout)["steps"]]

    return frames_of


def test_json_has_the_frames_of_each_step(example: Path) -> None:
    fetched = {"method": "basic.get-ok", "connection": "worker", "delivery_tag": 1, "redelivered": False}
    fetched |= {"message_count": 0, "exchange": "", "routing_key": "jobs", "body": "first", "properties": {}}
    frames = [
        {"method": "queue.declare-ok", "queue": "jobs", "message_count": 0, "consumer_count": 0},
        {"method": "confirm.select-ok"},
        {"method": "basic.ack", "delivery_tag": 1},
        {"method": "basic.nack", "delivery_tag": 2},
        fetched,
    ]
    assert json.loads(launch("script", example, "--json").stdout) == {
        "format_version": 1,
        "steps": [{"frames": [frame]} for frame in frames],
    }


@pytest.mark.parametrize(("method", "status"), [("basic.nack", 0), ("basic.ack", 1)])
def test_expect_sets_the_exit_status(example: Path, method: str, status: int) -> None:
    expect = f"expect: [{{method: {method}, delivery_tag: 2}}]"
    example.write_text(example.read_text().replace("body: second", f"body: second, {expect}"))
    result = launch("script", example)
    assert result.returncode == status
    assert ("step 4: expected basic.ack" in result.stderr) == bool(status)


@pytest.mark.parametrize(
    ("heading", "options", "answer"),
    [
        ("", [], "queue.declare-ok"),
        ("version: 4.3\n", [], "connection.close"),
        ("version: 4.3\npermit_transient_queues: true\n", [], "queue.declare-ok"),
        ("version: 3.13\n", ["--broker-version", "4.3.1"], "connection.close"),
    ],
)
def test_version_decides_on_a_transient_queue(example: Path, heading: str, options: list[str], answer: str) -> None:
    example.write_text(heading + example.read_text())
    result = json.loads(launch("script", example, "--json", *options).stdout)
    assert result["steps"][0]["frames"][0]["method"] == answer
    assert "notes" not in result


@pytest.mark.parametrize(("asked", "used"), [("3.9", "3.13"), ("4.0.5", "4.2"), ("4.10", "4.3"), ("5.0.0-rc.1", "4.3")])
def test_an_approximated_version_is_named(example: Path, asked: str, used: str) -> None:
    example.write_text(f"version: {asked}\n" + example.read_text())
    assert f"RabbitMQ {asked} is only approximated, by the rules of {used}." in launch("script", example).stdout


@pytest.mark.parametrize("text", ["4", "latest", "4.x", "4.2x", "-4.2"])
def test_a_version_that_is_none_is_refused_with_its_line(example: Path, text: str) -> None:
    example.write_text(f"version: {text}\n" + example.read_text())
    result = launch("script", example)
    assert result.returncode == 2
    assert "full-queue.yaml:1" in result.stderr


DELAYED: list[Fields] = [
    {"op": "exchange.declare", "exchange": "x", "type": "x-delayed-message", "arguments": {"x-delayed-type": "fanout"}},
    {"op": "queue.declare", "queue": "q"},
    {"op": "queue.bind", "queue": "q", "exchange": "x"},
    {"op": "basic.consume", "queue": "q", "no_ack": True},
]


def publish_delayed(ms: int) -> Fields:
    return {"op": "basic.publish", "exchange": "x", "body": str(ms), "properties": {"headers": {"x-delay": ms}}}


def sleep(ms: int) -> Fields:
    return {"op": "sleep", "ms": ms}


def test_delayed_messages_arrive_as_they_fall_due(play: Play) -> None:
    steps = [publish_delayed(2000), publish_delayed(1000), publish_delayed(0), sleep(900), sleep(200), sleep(1000)]
    bodies = [[frame["body"] for frame in frames] for frames in play(DELAYED + steps)[len(DELAYED) :]]
    assert bodies == [[], [], ["0"], [], ["1000"], ["2000"]]


def test_delivered_delay_is_negative(play: Play) -> None:
    *_, [delivery] = play([*DELAYED, publish_delayed(500), sleep(600)])
    assert delivery["properties"]["headers"] == {"x-delay": -500}


def test_mandatory_returns_a_delayed_message_that_is_still_delivered(play: Play) -> None:
    *_, [returned], [delivery] = play([*DELAYED, publish_delayed(500) | {"mandatory": True}, sleep(600)])
    assert (returned["method"], returned["reply_code"]) == ("basic.return", 312)
    assert delivery["method"] == "basic.deliver"


def hash_exchange(**weights: str) -> list[Fields]:
    steps: list[Fields] = [{"op": "exchange.declare", "exchange": "x", "type": "x-consistent-hash"}]
    for queue, weight in weights.items():
        steps += [
            {"op": "queue.declare", "queue": queue},
            {"op": "basic.consume", "queue": queue, "consumer_tag": queue, "no_ack": True},
            {"op": "queue.bind", "queue": queue, "exchange": "x", "routing_key": weight},
        ]
    return steps


def destinations(play: Play, setup: list[Fields], keys: list[str]) -> list[str]:
    publishes = [{"op": "basic.publish", "exchange": "x", "routing_key": key} for key in keys]
    return [delivery["consumer_tag"] for [delivery] in play(setup + publishes)[len(setup) :]]


def test_same_key_goes_to_the_same_queue(play: Play) -> None:
    queues = destinations(play, hash_exchange(a="1", b="1", c="1"), [f"user-{n}" for n in range(50)] * 2)
    assert queues[:50] == queues[50:]
    assert set(queues) == {"a", "b", "c"}


def test_shares_follow_the_weights(play: Play) -> None:
    counts = Counter(destinations(play, hash_exchange(a="1", b="3", c="6"), [f"user-{n}" for n in range(2000)]))
    assert [counts[queue] / 2000 for queue in "abc"] == pytest.approx([0.1, 0.3, 0.6], abs=0.04)


@pytest.mark.parametrize("key", ["", "orders", "0", "-1", "1.5"])
def test_binding_key_must_be_a_positive_integer(play: Play, key: str) -> None:
    *_, [answer] = play(hash_exchange(a=key))
    assert (answer["method"], answer["reply_code"]) == ("channel.close", 406)
