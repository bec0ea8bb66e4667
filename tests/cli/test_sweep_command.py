import io
import json
import signal
import statistics
import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest
from command import launch

SCENARIO = """\
name: shop
seed: 5
network: {rtt: 10ms}
queues: [{name: q, arguments: {x-queue-type: quorum}}]
publishers:
  - {name: p, routing_key: q, count: 300, rate: {poisson: 1000/s}, persistent: true,
     retry: {max_attempts: 9, initial_interval: 5ms}, confirm: {strategy: async, window: 50}}
consumers: [{name: c, queue: q, handler: {time: {exponential: 200us}}}]
faults: [{kind: connection_reset, target: p, at: 50ms}]
expect: {lost: 0}
"""
STRATEGY, WINDOW = "publishers.p.confirm.strategy", "publishers.p.confirm.window"


@pytest.fixture
def brokersim(tmp_path):
    (tmp_path / "shop.yaml").write_text(SCENARIO)

    def run(command, *arguments):
        return launch(command, "shop.yaml", *arguments, cwd=tmp_path)

    return run


def parsed(done):
    return json.loads(done.stdout)


@pytest.mark.parametrize("duration", ["1h", "{uniform: [100ms, 400ms]}"])
def test_each_cell_has_the_runs_of_the_same_seeds_and_their_t_interval(brokersim, duration):
    common = ["--json", "--set", f"duration={duration}"]
    for cell in parsed(brokersim("sweep", "--vary", f"{WINDOW}=2,20", "--seeds", 4, *common))["cells"]:
        runs = [brokersim("run", "--set", cell["label"], "--seed", seed, *common) for seed in (5, 6, 7, 8)]
        speeds = [parsed(run)["publishers"]["p"]["throughput"] for run in runs]
        assert cell["by_seed"]["throughput"] == speeds
        mean, margin = statistics.mean(speeds), 3.182446 * statistics.stdev(speeds) / 2
        figures = cell["metrics"]["throughput"]
        assert (figures["low"], figures["high"]) == pytest.approx((mean - margin, mean + margin))


def test_any_number_of_threads_gives_the_same_bytes(brokersim):
    grid = ["--vary", f"{STRATEGY}=none,batch,async", "--vary", f"{WINDOW}=0,2,20", "--seeds", 3, "--json"]
    outputs = {brokersim("sweep", *grid, "--jobs", jobs).stdout for jobs in (1, 2, 7)}
    assert len(outputs) == 1
    assert len(json.loads(outputs.pop())["cells"]) == 9


@pytest.mark.parametrize(("expect", "status"), [("{lost: 0}", 1), ("null", 0)])
def test_the_best_cell_is_the_fastest_that_loses_nothing(brokersim, expect, status):
    done = brokersim("sweep", "--vary", f"{STRATEGY}=single,none,async", "--set", f"expect={expect}", "--seeds", 3)
    assert f"Best: {STRATEGY}=async." in done.stdout
    assert "messages lost (connection_reset)" in done.stdout.splitlines()[0]
    assert done.returncode == status


def test_no_cell_is_best_if_each_fails_on_some_seed(brokersim):
    sweep = parsed(brokersim("sweep", "--set", "consumers.c.handler={failure_rate: 0.002, on_failure: ack}", "--json"))
    assert 0 < sweep["cells"][0]["passed"] < 10
    assert sweep["best"] is None


def test_another_objective_and_cells_that_tie(brokersim):
    grid = ["--vary", "consumers.c.handler.time=500us,100us", "--vary", "description=a,b", "--seeds", 3, "--json"]
    # With the fault, the wait for a new connection would be the longest latency of every cell.
    best = parsed(brokersim("sweep", *grid, "--set", "faults=null", "--minimize", "consumers.c.latency_ms.max"))["best"]
    assert (best["cell"], best["tied_with"]) == (2, [3])


def test_a_count_of_zero_has_an_upper_bound_and_no_interval(brokersim):
    lost = parsed(brokersim("sweep", "--json"))["cells"][0]["metrics"]["lost"]
    assert (lost["mean"], lost["high"]) == (0, None)
    assert (1 - lost["upper_bound"]) ** 10 == pytest.approx(0.05)
    assert "0 (<25.9%)" in brokersim("sweep").stdout


def test_seeds_that_change_nothing_are_flagged(brokersim):
    fixed = ["--set", "publishers.p.rate=1000/s", "--set", "consumers.c.handler.time=100us"]
    assert "one test repeated" in brokersim("sweep", *fixed).stdout
    assert "one test repeated" not in brokersim("sweep").stdout


def test_a_failing_cell_is_reported_and_the_rest_go_on(brokersim):
    done = brokersim("sweep", "--vary", f"{WINDOW}=many,50", "--seeds", 2, "--json")
    broken, sound = parsed(done)["cells"]
    assert f"{WINDOW}=many" in broken["error"]["message"]
    assert (broken["meets_expect"], sound["meets_expect"], done.returncode) == (False, True, 2)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--vary", "publishers.p.confirm.windw=1,2"], "window"),
        (["--vary", WINDOW], "PATH=A,B,C"),
        (["--vary", f"{WINDOW}=1,,2"], "a value is missing"),
        (["--vary", f"{WINDOW}=1,1"], "twice"),
        (["--vary", f"{WINDOW}=1", "--vary", "publishers.p.confirm={strategy: none}"], "overwrite"),
        (["--vary", "seed=1,2"], "same seeds"),
        (["--seeds", "0"], "--seeds"),
        (["--jobs", "-1"], "--jobs"),
        (["--metric", "queues.q.max_dept"], "max_depth"),
        (["--maximize", "thruput"], "throughput"),
        (["--csv", "shop.yaml"], "is an input"),
    ],
)
def test_a_mistake_exits_2_before_any_run(brokersim, arguments, complaint):
    done = brokersim("sweep", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


def test_the_csv_is_tidy_and_its_text_stays_text(brokersim, tmp_path):
    values = ["--vary", 'description="=1+1","a,b"', "--vary", "publishers.p.rate={poisson: 9/s},{at: [0s, 1s]}"]
    brokersim("sweep", *values, "--seeds", 2, "--csv", "out.csv")
    frame = pd.read_csv(io.BytesIO((tmp_path / "out.csv").read_bytes())).query("metric == 'produced'")
    assert list(frame["description"]) == ["'=1+1", "'=1+1", "a,b", "a,b"]
    assert list(frame["mean"]) == [300, 2, 300, 2]


def catches_sigint(process):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    return int(status["SigCgt"], 16) & 1 << (signal.SIGINT - 1)


def test_an_interrupted_sweep_keeps_what_it_finished(tmp_path):
    (tmp_path / "shop.yaml").write_text(SCENARIO)
    line = ["brokersim", "sweep", "shop.yaml", "--vary", "publishers.p.count=1,1000000000000", "--seeds", "2"]
    line += ["--set", "duration=10000h", "--set", f"{WINDOW}=100", "--jobs", "2", "--json", "--csv", "out.csv"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, cwd=tmp_path) as child:
        try:
            while child.poll() is None and not catches_sigint(child):
                time.sleep(0.01)
            time.sleep(1)
            child.send_signal(signal.SIGINT)
            sweep = json.loads(child.communicate(timeout=60)[0])
        finally:
            child.kill()
    assert (child.returncode, sweep["complete"]) == (130, False)
    assert [cell["finished"] for cell in sweep["cells"]] == [2, 0]
    assert (tmp_path / "out.csv").exists()


def test_compare_over_seeds_is_the_comparison_of_each_seed(brokersim):
    common = ["--strategies", "none,async:50", "--json"]
    comparison = parsed(brokersim("compare", "--seeds", 3, *common))
    singles = [parsed(brokersim("compare", "--seed", seed, *common)) for seed in (5, 6, 7)]
    assert comparison["runs"] == singles[0]["runs"]
    for index, cell in enumerate(comparison["over_seeds"]["cells"]):
        assert cell["by_seed"]["lost"] == [each["runs"][index]["result"]["messages"]["lost"] for each in singles]
    assert "Use the confirm strategy 'async:50'" in brokersim("compare", "--seeds", 3, *common[:2]).stdout


def test_compare_fails_if_any_seed_does(brokersim):
    flaky = ["--strategies", "async", "--set", "consumers.c.handler={failure_rate: 0.002, on_failure: ack}"]
    runs = parsed(brokersim("compare", *flaky, "--seeds", 10, "--json"))["over_seeds"]["cells"][0]["by_seed"]
    lucky = runs["seed"][runs["passed"].index(True)]
    assert brokersim("compare", *flaky, "--seed", lucky).returncode == 0
    assert brokersim("compare", *flaky, "--seed", lucky, "--seeds", 10).returncode == 1


@pytest.mark.parametrize(
    "arguments", [["sweep", "--vary", f"{WINDOW}=2,50", "--vary", "description=<i>$a$,b"], ["compare"]]
)
def test_the_report_has_the_best_cell_and_pictures(brokersim, tmp_path, arguments):
    brokersim(*arguments, "--seeds", 2, "--report", "out.html")
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert ("Best: " if arguments[0] == "sweep" else "Use the confirm strategy") in page
    assert page.count("<img") >= 2
    assert "<i>" not in page
