import json

import pandas as pd
import pytest
from command import launch

SCENARIO = """\
queues: [{name: q}]
publishers: [{name: "=p,1", routing_key: q, count: 10}]
consumers: [{name: c, queue: q}]
expect: {processed: 10}
"""


@pytest.fixture
def scenario(tmp_path):
    path = tmp_path / "small.yaml"
    path.write_text(SCENARIO)
    return path


@pytest.mark.parametrize("command", ["run", "compare"])
def test_expect_sets_the_exit_status(scenario, command):
    assert launch(command, scenario).returncode == 0
    assert launch(command, scenario, "--set", "expect.processed=9").returncode == 1


def test_a_mistake_exits_2_with_file_line_and_nearest_key(scenario):
    scenario.write_text(SCENARIO.replace("queue: q", "queue: q, prefech: 1"))
    done = launch("run", scenario)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f"brokersim: {scenario}:3: unknown key 'prefech'. Did you mean 'prefetch'?\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rnu"], "Did you mean 'run'?"),
        (["run", "missing.yaml"], "No such file"),
        (["run", "small.yaml", "--sed", "1"], "Did you mean '--se"),
        (["run", "small.yaml", "--seed", "x"], "whole number"),
        (["run", "small.yaml", "--trace", "small.yaml"], "it is an input"),
        (["compare", "small.yaml", "--strategies", "none,asynch"], "Did you mean 'async'?"),
    ],
)
def test_bad_arguments_exit_2_and_harm_nothing(scenario, arguments, message):
    done = launch(*arguments, cwd=scenario.parent)
    assert done.returncode == 2
    assert message in done.stderr
    assert [path.read_text() for path in scenario.parent.iterdir()] == [SCENARIO]


def test_several_scenarios_are_compared_as_written(scenario):
    other = scenario.with_name("large.yaml")
    other.write_text(SCENARIO.replace("10", "20"))
    runs = json.loads(launch("compare", scenario, other, "--json").stdout)["runs"]
    assert [(run["label"], run["result"]["messages"]["produced"]) for run in runs] == [("small", 10), ("large", 20)]


def test_pandas_reads_the_trace_and_names_stay_text(scenario):
    launch("run", scenario, "--trace", scenario.with_suffix(".csv"))
    trace = pd.read_csv(scenario.with_suffix(".csv"))
    assert set(trace.publisher) == {"'=p,1"}
    assert list(trace[trace.event == "processed"].number) == list(range(1, 11))


def test_expectations_that_no_fault_tested_say_so_at_once(scenario):
    assert launch("run", scenario).stdout.splitlines()[1] == "Expectations met."
    late = launch("run", scenario, "--set", "faults=[{kind: broker_kill, at: 50s}]")
    assert late.stdout.splitlines()[1] == "Expectations met, but a fault never fired or hit no message."


def test_the_remedy_for_ignored_failures_includes_enough_attempts(scenario):
    publisher = "{name: p, client: celery, routing_key: q, count: 1000, rate: 100/s, confirm: {strategy: async}}"
    changes = ["--set", f"publishers=[{publisher}]", "--set", "faults=[{kind: broker_kill, at: 5s, for: 2s}]"]
    causes = json.loads(launch("run", scenario, *changes, "--json").stdout)["causes"]
    remedies = [cause["prevented_by"] for cause in causes if cause["fate"] == "failed"]
    assert remedies
    assert all("publishers.p.retry.max_attempts: 1" in remedy for remedy in remedies)
