"""`compare` and `sweep` recommend only what was tested, kept up and passed, and say why if nothing did."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from command import launch

import brokersim

ROOT = Path(__file__).parents[2]
STRATEGY = "publishers.p.confirm.strategy"

CRASH_AFTER_THE_LOAD = """
queues: [{name: q, arguments: {x-queue-type: quorum}}]
publishers: [{name: p, routing_key: q, count: 100, rate: 100/s, persistent: true, retry: {max_attempts: 20}}]
consumers: [{name: c, queue: q, ack: no_ack, handler: {time: 3ms}}]
faults: [{kind: consumer_crash, at: {uniform: [1s, 9s]}, for: 1s}]
expect: {lost: 0}
"""
BURST = """
queues: [{name: q}]
publishers:
  - {name: p, routing_key: q, count: 2000, persistent: true, confirm: {strategy: async}, retry: {max_attempts: 20}}
consumers: [{name: c, queue: q, prefetch: 100}]
faults: [{kind: connection_reset, target: p, at: 500ms}]
"""
SLOW_CONSUMER = """
queues: [{name: q}]
publishers: [{name: p, routing_key: q, rate: {poisson: 100/s}, until: 3min}]
consumers: [{name: c, queue: q, prefetch: 10, handler: {time: 50ms}}]
"""
FAR_BROKER = """
network: {rtt: 20ms}
queues: [{name: q, arguments: {x-queue-type: quorum}}]
publishers: [{name: p, routing_key: q, rate: {poisson: 2000/s}, count: 20000, persistent: true}]
consumers: [{name: c, queue: q, prefetch: 500}]
"""
DEAD_LETTERS = """
queues:
  - {name: q, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: dead}}
  - {name: dead}
publishers: [{name: p, routing_key: q, rate: {poisson: 100/s}, count: 500}]
consumers: [{name: c, queue: q, prefetch: 10, handler: {time: 1ms, failure_rate: 0.2, on_failure: reject}}]
"""
KILLED = """
network: {rtt: 5ms}
queues: [{name: q, arguments: {x-queue-type: quorum}}]
publishers:
  - {name: p, routing_key: q, until: 400ms, persistent: true, confirm: {strategy: async}, retry: {max_attempts: 20}}
consumers: [{name: c, queue: q, prefetch: 500, handler: {time: 10us}}]
faults: [{kind: broker_kill, at: 100ms, for: 100ms}]
"""


@pytest.fixture
def load(tmp_path):
    def scenario_of(text, **changes):
        (tmp_path / "s.yaml").write_text(text)
        scenario = brokersim.load(tmp_path / "s.yaml")
        for path, value in changes.items():
            scenario = scenario.set(path, value)
        return scenario

    return scenario_of


def statuses(document):
    data = document.to_dict()
    return [each["status"] for each in data.get("cells") or data.get("over_seeds", {}).get("cells") or data["runs"]]


def test_each_seed_is_struck_at_another_point_of_a_delayed_load(load):
    comparison = load(CRASH_AFTER_THE_LOAD).compare(["none", "async"], seeds=100)
    for _, runs in comparison.over_seeds.runs.groupby("strategy"):
        assert 0.25 < (runs["lost"] > 0).mean() < 0.55
    assert comparison.recommendation.choice is None
    assert "consumers.c.ack" in str(comparison.recommendation)


def test_a_cell_that_finished_before_the_fault_is_neither_best_nor_bounded(load):
    sweep = load(BURST).sweep({STRATEGY: ["none", "single", "async"]}, seeds=3)
    assert statuses(sweep) == ["untested", "pass", "untested"]
    assert sweep.best == {STRATEGY: "single"}
    escaped = sweep.to_dict()["cells"][0]
    assert (escaped["passed"], escaped["metrics"]["lost"]["upper_bound"]) == (0, None)
    assert "could not be judged" in str(sweep.recommendation)


def test_a_fault_that_finds_only_the_backlog_of_a_fast_publisher_has_not_tested_it(load):
    scenario = load(BURST).set("faults[0].target", None).set("consumers.c.handler.time", "1ms")
    sweep = scenario.sweep({STRATEGY: ["none", "single"]}, seeds=1)
    assert scenario.set(STRATEGY, "none").run().to_dict()["faults"][0]["met_nothing"] is False
    assert statuses(sweep) == ["untested", "pass"]


def test_seeds_that_a_fault_missed_by_luck_only_widen_the_bound(load):
    scenario = load(BURST).set("publishers.p.rate", {"poisson": "200/s"}).set("network.rtt", "4ms")
    sweep = scenario.set("publishers.p.count", 200).sweep(seeds=20)
    cell = sweep.to_dict()["cells"][0]
    assert 0 < cell["escaped_a_fault"] < 20
    assert cell["passed"] == 20 - cell["escaped_a_fault"]
    assert (1 - cell["metrics"]["lost"]["upper_bound"]) ** cell["passed"] == pytest.approx(0.05)
    assert f"rests on the other {cell['passed']}" in str(sweep.recommendation)


def test_identical_runs_bound_no_more_than_one_does(load):
    cell = load(KILLED).sweep(seeds=5).to_dict()["cells"][0]
    assert cell["metrics"]["lost"]["upper_bound"] == pytest.approx(0.95)


def test_a_cell_that_cannot_keep_up_is_not_best_though_it_drains(load):
    sweep = load(SLOW_CONSUMER).sweep({"consumers.c.instances": [1, 4, 6, 8]}, seeds=3)
    assert statuses(sweep) == ["fail", "fail", "pass", "pass"]
    assert sweep.best["consumers.c.instances"] in (6, 8)
    assert "consumer 'c' cannot keep up" in str(sweep).splitlines()[0]


def test_filling_a_queue_faster_is_not_being_faster(load):
    scenario = load(BURST, faults=None).set("consumers.c.handler.time", "5ms")
    assert scenario.sweep({"consumers.c.instances": [1, 8, 2]}, seeds=1).best == {"consumers.c.instances": 8}


@pytest.mark.parametrize("objective", [{}, {"minimize": "latency_p99_ms"}])
def test_a_cell_that_parks_what_another_processes_is_not_best(load, objective):
    sweep = load(DEAD_LETTERS).sweep(
        {"consumers.c.handler.on_failure": ["reject", "reject_requeue"]}, seeds=2, **objective
    )
    assert statuses(sweep) == ["behind", "pass"]
    assert sweep.best == {"consumers.c.handler.on_failure": "reject_requeue"}


def test_cells_that_park_alike_or_are_cut_off_in_steady_state_all_qualify(load):
    steady = load(DEAD_LETTERS, duration="5s").set("publishers.p.count", None)
    grid = {"publishers.p.rate": ["50/s", {"poisson": "400/s"}], "network.rtt": ["1ms", "9ms"]}
    sweep = steady.sweep(grid, seeds=3)
    assert statuses(sweep) == ["pass"] * 4
    assert sweep.best == {"publishers.p.rate": {"poisson": "400/s"}, "network.rtt": "1ms"}


def test_latency_includes_the_wait_to_be_sent_and_the_overload_is_named(load):
    comparison = load(FAR_BROKER).compare(["single", "batch:1000", "async:100"])
    frame = comparison.to_frame()
    assert frame["confirm_p99_ms"].idxmin() == frame["publish_p99_ms"].idxmax() == "single"
    assert frame.loc["single", "publish_p99_ms"] > 6 * 60_000
    text = str(comparison)
    assert f"{frame.loc['single', 'publish_p99_ms']:,.0f}" in text
    assert "'single': publisher 'p' cannot keep up" in text.splitlines()[0]
    assert comparison.recommendation.choice == "async:100"


@pytest.mark.parametrize("faults", [None, [{"kind": "consumer_crash", "at": "100ms", "for": "10ms"}]])
def test_going_without_confirms_is_not_recommended_where_nothing_tested_it(load, faults):
    scenario = load(KILLED, faults=faults)
    comparison = scenario.compare(["none", "async"])
    assert statuses(comparison) == ["pass", "pass"]
    assert comparison.recommendation.choice == "async:100"
    assert scenario.compare(["none"]).recommendation.choice is None


def test_a_loss_that_expect_allows_is_still_the_first_news(load):
    comparison = load(KILLED, expect={"lost": {"max": 100_000}}).compare(["none", "async"])
    assert comparison.recommendation.choice == "none"
    assert "'none' lost up to" in str(comparison).splitlines()[0]
    assert "as `expect` allows" in comparison.recommendation.text


def test_a_scenario_does_not_win_by_having_no_faults(load):
    struck = load(KILLED, name="struck")
    comparison = brokersim.compare([struck.set("name", "calm").set("faults", None), struck])
    assert statuses(comparison) == ["untested", "pass"]
    assert comparison.recommendation.choice == "struck"
    assert "differ in their `faults`" in str(comparison.recommendation)


def test_when_every_strategy_loses_it_says_why_and_what_helps(load):
    scenario = load(KILLED).set("queues.q", {"name": "q", "durable": False}).set("consumers.c.start", "300ms")
    comparison = scenario.compare(["none", "single", "async"])
    assert comparison.recommendation.choice is None
    assert comparison.recommendation.text.startswith("No strategy can be recommended")
    assert "durable" in str(comparison.recommendation)


@pytest.mark.parametrize("use", ["compare", "sweep"])
def test_the_text_and_the_page_have_the_recommendation_and_assumptions_of_the_json(load, tmp_path, use):
    scenario = load(KILLED)
    document = scenario.compare() if use == "compare" else scenario.sweep({STRATEGY: ["none", "async"]}, seeds=2)
    advice = document.to_dict()["recommendation"]
    lines = [line.strip() for line in str(document).splitlines()]
    assert lines[-1 - len(advice["caveats"]) :] == [advice["text"], *advice["caveats"]]
    assert "lost" in lines[0]
    assert "ack=after_handler" in "".join(set(advice["assumptions"]) & set(lines))
    document.save_report(tmp_path / "report.html")
    assert advice["text"].replace("'", "&#x27;") in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", [["sweep", "--seeds", "1"], ["compare", "--strategies", "async"]])
def test_an_expect_that_no_fault_tested_is_not_met(tmp_path, command):
    idle = BURST.replace("count: 2000", "count: 2, rate: 1/s") + "expect: {lost: 0}"
    (tmp_path / "s.yaml").write_text(idle)
    done = launch(*command, tmp_path / "s.yaml")
    assert done.returncode == 1
    assert "hit no message" in done.stdout.splitlines()[0]


def test_a_hundred_queues_and_forty_cells_fit_one_screen(load):
    names = [f"service-{index}" for index in range(100)]
    client = {"count": 5, "rate": "50/s", "retry": {"max_attempts": 9}}
    scenario = load(
        KILLED,
        queues=[{"name": name} for name in names],
        publishers=[{"name": f"{name}.out", "routing_key": name, **client} for name in names],
        consumers=[{"name": f"{name}.in", "queue": name} for name in names],
    )
    grid = {"network.rtt": [f"{rtt}ms" for rtt in range(1, 21)], "faults[0].at": ["50ms", "1s"]}
    for document in (scenario.compare(), scenario.sweep(grid, seeds=1)):
        assert len(str(document).splitlines()) <= 50


@pytest.fixture
def demo(tmp_path):
    """The demo in a copy of its files, with the installed command in place of a fresh build."""
    shutil.copy(ROOT / "demo", tmp_path)
    shutil.copytree(ROOT / "scenarios", tmp_path / "scenarios")
    (tmp_path / ".ci").mkdir()
    (tmp_path / ".ci/setup.sh").write_text("install_brokersim() { mkdir -p build; }\n")
    return lambda *files: subprocess.run([tmp_path / "demo", *map(os.fspath, files)], capture_output=True, text=True)


@pytest.mark.parametrize("files", [[], [ROOT / "notebooks/data/definitions.json"]])
def test_the_demo_ends_in_its_recommendation(demo, tmp_path, files):
    done = demo(*files)
    assert (done.returncode, done.stderr) == (0, "")
    title, advice, *_ = done.stdout.split("\n\n")[-1].splitlines()
    assert title == "Recommendation"
    assert "Use the confirm strategy 'async:100'" in advice
    assert "Expectations met" not in done.stdout + (tmp_path / "report.html").read_text(encoding="utf-8")


def test_an_error_stops_the_demo(demo, tmp_path):
    (tmp_path / "scenarios/confirm-strategies.yaml").write_text(json.dumps({"publishers": 1}))
    assert demo().returncode == 2
