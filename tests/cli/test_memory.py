import json
import resource
import sys

import pytest
from command import launch

FANOUT = {
    "exchanges": [{"name": "x", "type": "fanout"}],
    "queues": [{"name": f"q{index}"} for index in range(100)],
    "bindings": [{"source": "x", "destination": f"q{index}"} for index in range(100)],
    "publishers": [{"name": "p", "exchange": "x"}],
}
SLOW_READER = {"name": "c", "queue": "orders", "ack": "no_ack", "buffer": "unbounded", "handler": {"time": "1s"}}


def run_in_little_memory(tmp_path, changes, program, *arguments):
    scenario = {
        "duration": "100d",
        "queues": [{"name": "idle"}, {"name": "orders"}],
        "publishers": [{"name": "p", "routing_key": "orders"}],
    }
    path = tmp_path / "endless.json"
    path.write_text(json.dumps(scenario | changes))
    return launch(
        *arguments,
        path,
        program=program,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20)),
    )


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, ["queue 'orders' holds", "x-max-length"]),
        (FANOUT, ["queue 'q", "and all queues"]),
        ({"publishers": [{"name": "p", "routing_key": "orders", "rate": "1e7/s"}]}, ["publisher 'p'", "'orders'"]),
        ({"consumers": [SLOW_READER]}, ["consumer 'c'", "queue 'orders'"]),
    ],
)
def test_an_endless_backlog_names_its_queue(tmp_path, changes, words):
    done = run_in_little_memory(tmp_path, changes, "brokersim", "run")
    assert done.returncode == 2
    assert all(word in done.stderr for word in ["exhaust the memory", *words]), done.stderr


def test_python_lives_on(tmp_path):
    program = """
import sys, brokersim
scenario = brokersim.load(sys.argv[1])
try:
    scenario.run()
except brokersim.InputError as error:
    print(error)
print(scenario.set("publishers.p.count", 7).run().to_dict()["messages"]["produced"])
"""
    done = run_in_little_memory(tmp_path, {}, sys.executable, "-c", program)
    assert "queue 'orders' holds" in done.stdout
    assert done.stdout.endswith("\n7\n")
