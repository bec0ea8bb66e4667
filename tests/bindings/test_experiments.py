import io
import pickle
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest
from command import launch
from distributed import Client, LocalCluster

import brokersim

STRATEGY, WINDOW = "publishers.shop.confirm.strategy", "publishers.shop.confirm.window"
GRID = {STRATEGY: ["none", "async"], WINDOW: [1, 10, 100]}


@pytest.fixture
def scenario(orders_file):
    changes = {"count": 200, "rate": {"poisson": "1000/s"}, "retry": {"max_attempts": 9}}
    scenario = brokersim.load(orders_file).set("faults[0].at", "100ms")
    for key, value in changes.items():
        scenario = scenario.set(f"publishers.shop.{key}", value)
    return scenario


@pytest.fixture
def sweep(scenario):
    return scenario.sweep(GRID, seeds=3)


def test_a_sweep_is_that_of_the_command(scenario, sweep, cli, tmp_path):
    scenario.save(tmp_path / "saved.yaml")
    vary = ["--vary", f"{STRATEGY}=none,async", "--vary", f"{WINDOW}=1,10,100", "--seeds", "3"]
    assert cli("sweep", tmp_path / "saved.yaml", *vary, "--json") == sweep.to_json()
    assert cli("sweep", tmp_path / "saved.yaml", *vary) == f"{sweep}\n"
    assert sweep.best == {STRATEGY: "async", WINDOW: 100}


def test_the_frames_are_tidy_and_agree_with_the_csv(sweep, tmp_path):
    sweep.save_csv(tmp_path / "sweep.csv")
    frame = sweep.to_frame()
    saved = pd.read_csv(io.BytesIO((tmp_path / "sweep.csv").read_bytes()))
    pd.testing.assert_frame_equal(frame.drop(columns="error"), saved.drop(columns="error"))
    means = sweep.runs.groupby([STRATEGY, WINDOW], sort=False)["lost"].mean()
    assert list(means) == pytest.approx(list(frame.query("metric == 'lost'")["mean"]))
    assert list(sweep.runs["seed"]) == [1, 2, 3] * 6


def test_values_may_be_any_iterable_but_text(scenario):
    sweep = scenario.set(STRATEGY, "async").sweep(
        {WINDOW: np.arange(1, 3), "publishers.shop.count": range(2, 4)}, seeds=1
    )
    assert list(sweep.runs["produced"]) == [2, 3, 2, 3]
    with pytest.raises(brokersim.InputError, match="a list of values"):
        scenario.sweep({STRATEGY: "async"})
    with pytest.raises(brokersim.InputError, match="seeds"):
        scenario.sweep(seeds=-1)


def test_the_plots_show_the_means(sweep):
    means = sweep.to_frame().query("metric == 'throughput'")["mean"].to_numpy().reshape(2, 3)
    lines = sweep.plot(x=WINDOW)
    assert list(lines.lines[0].get_xydata().ravel()) == pytest.approx(np.c_[[1, 10, 100], means[0]].ravel())
    assert (lines.get_xlabel(), lines.get_ylabel()) == (WINDOW, "Messages per second")
    np.testing.assert_allclose(sweep.plot_heatmap(x=WINDOW).images[0].get_array(), means)
    with pytest.raises(brokersim.InputError, match="throughput"):
        sweep.plot("speed")


def test_odd_sweeps_can_be_drawn_and_shown(scenario):
    for grid in ({}, {"description": ["$\\frac$ <b>", None], "publishers.shop.count": [5, "many"]}):
        sweep = scenario.sweep(grid, seeds=1)
        for metric in ("lost", "confirm_p99_ms"):
            sweep.plot(metric).figure.canvas.draw()
            sweep.plot_heatmap(metric).figure.canvas.draw()
        assert "<b>" not in sweep._repr_html_()
    assert sweep.to_frame().groupby("publishers.shop.count", sort=False)["error"].count().gt(0).tolist() == [
        False,
        True,
    ]


def test_compare_plots_throughput_against_harm(scenario):
    comparison = scenario.compare(["none", "async"], seeds=3)
    runs = comparison.over_seeds.runs.query("strategy == 'none'")
    point = comparison.plot_trade_off().axes[0].lines[0].get_xydata()[0]
    assert tuple(point) == pytest.approx((runs["throughput"].mean(), runs["lost"].mean()))
    calm = scenario.set("faults", None).compare(["none"])
    assert [ax.get_title("left") for ax in calm.plot_trade_off().axes] == ["Latency until processed, p99"]
    assert [ax.get_title("left") for ax in calm.plot().axes] == ["Throughput", "Sending over time"]
    assert len(brokersim.compare([scenario, scenario], seeds=2).over_seeds.runs) == 4


def test_ctrl_c_gives_what_had_finished(scenario):
    first_calls = []

    def handler(call):
        first_calls.extend([call] * (call.message == "shop/1"))
        if len(first_calls) == 3:
            raise KeyboardInterrupt
        return 0

    # With a rate, the verdict may run a seed again to see whether the load is sustained.
    burst = scenario.set("faults", None).set("publishers.shop.rate", None)
    with pytest.warns(RuntimeWarning, match="interrupted"):
        sweep = burst.with_handler("warehouse", handler).sweep(seeds=5)
    assert (sweep.complete, list(sweep.runs["seed"]), sweep.best) == (False, [1, 2], None)


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, lambda: ProcessPoolExecutor(2, get_context("spawn"))])
def test_an_executor_gives_the_bytes_of_a_local_sweep(scenario, pool):
    grid = GRID | {WINDOW: [10, "many"]}
    with pool() as executor:
        assert scenario.sweep(grid, seeds=3, executor=executor).to_json() == scenario.sweep(grid, seeds=3).to_json()


def test_a_lost_task_is_an_error_of_its_cell_alone(scenario):
    class LosesItsFirstTask(ThreadPoolExecutor):
        has_lost = False

        def submit(self, *task):
            if self.has_lost:
                return super().submit(*task)
            self.has_lost, future = True, Future()
            future.set_exception(OSError("the worker is gone"))
            return future

    with LosesItsFirstTask() as executor:
        first, *rest = scenario.sweep(GRID, seeds=2, executor=executor).to_dict()["cells"]
    assert "the worker is gone" in first["error"]["message"]
    assert [cell["finished"] for cell in rest] == [2] * 5


def test_a_dask_cluster_gives_the_bytes_of_a_local_sweep(scenario, tmp_path):
    export = tmp_path / "export.json"
    export.write_text('{"queues": [{"name": "audit", "vhost": "/", "durable": true}]}')
    scenario = scenario.set("definitions", export)
    export.unlink()
    scripted = scenario.with_handler("warehouse", lambda call: 0.001 * call.attempt)
    loopback = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "worker_dashboard_address": None}
    loopback["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, local_directory=str(tmp_path), **loopback) as cluster,
        Client(cluster) as client,
    ):
        for each in (scenario, scripted):
            assert (
                each.sweep(GRID, seeds=4, executor=client.get_executor()).to_json()
                == each.sweep(GRID, seeds=4).to_json()
            )
        assert client.submit(scenario.run, seed=3).result().to_json() == scenario.run(seed=3).to_json()
        with pytest.raises(ZeroDivisionError):
            scenario.with_handler("warehouse", lambda call: 1 / 0).sweep(seeds=2, executor=client.get_executor())


def test_a_hunt_is_that_of_the_command_and_its_findings_run(scenario, executable, tmp_path):
    found = pickle.loads(pickle.dumps(scenario.hunt(kinds=["connection_reset", "broker_kill"], budget=30)))
    scenario.save(tmp_path / "saved.yaml")
    line = ["hunt", tmp_path / "saved.yaml", "--kinds", "connection_reset,broker_kill", "--budget", "30"]
    assert launch(*line, "--json", program=executable).stdout == found.to_json()
    assert len(found.findings) >= 2
    assert not found.passed
    assert found.findings[0].paths
    for finding in found.findings:
        assert finding.scenario.run().to_dict()["lost_by_cause"][finding.cause] > 0
