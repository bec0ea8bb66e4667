import pandas as pd
import pytest

import brokersim


@pytest.mark.parametrize("trace", [True, False])
def test_the_trace_is_the_command_lines(write_scenario, tmp_path, cli, trace):
    classes = [{"name": "normal", "share": 0.9}, {"name": "large", "share": 0.1}]
    publisher = {"routing_key": "orders", "rate": "500/s", "count": 1000}
    named = [{"name": "a", "classes": classes}, {"name": "b", "classes": classes}, {"name": "c"}]
    path = write_scenario(publishers=[publisher | each for each in named])
    cli("run", path, "--seed", "5", "--trace", tmp_path / "trace.csv")

    result = brokersim.load(path).run(seed=5, trace=trace)

    names = ["event", "publisher", "class", "queue", "consumer", "cause"]
    assert list(result.trace.select_dtypes("category")) == names
    written = pd.read_csv(tmp_path / "trace.csv", dtype=dict.fromkeys(names, object) | {"format_version": "int8"})
    pd.testing.assert_frame_equal(result.trace.astype(dict.fromkeys(names, object)), written, rtol=0, atol=1e-10)
    assert (result.trace["event"] == "lost").any()
    assert result.trace is result.trace


@pytest.mark.parametrize(("queues", "count"), [(125, 2), (126, 2), (127, 2), (33_000, 2), (1, 80_000)])
def test_a_wide_or_long_trace_is_the_command_lines(tmp_path, cli, queues, count):
    last = f"q{queues - 1}"
    scenario = brokersim.Scenario(
        queues=[{"name": f"q{index}"} for index in range(queues)],
        publishers=[{"name": "p" * 1000 if count == 2 else "p", "routing_key": last, "count": count}],
        consumers=[{"name": "c", "queue": last}],
    )
    scenario.save(tmp_path / "scenario.json")
    cli("run", tmp_path / "scenario.json", "--trace", tmp_path / "trace.csv")

    trace = scenario.run(trace=True).trace

    texts = dict.fromkeys(trace.select_dtypes("category"), object)
    written = pd.read_csv(tmp_path / "trace.csv", dtype=texts | {"format_version": "int8"})
    pd.testing.assert_frame_equal(trace.astype(texts), written, rtol=0, atol=1e-10)
    assert (trace["queue"] == last).any()


def test_a_run_without_messages_has_an_empty_trace(orders_file):
    assert brokersim.load(orders_file).set("publishers.shop.count", 0).run().trace.shape == (0, 9)


@pytest.mark.parametrize("duration", ["10s", "2s", "2.0037s", "100us"])
def test_the_timeline_covers_the_run_and_adds_up_to_its_totals(orders_file, duration):
    result = brokersim.load(orders_file).set("duration", duration).run()
    timeline, totals = result.timeline, result.to_dict()
    assert (timeline["seconds"] > 0).all()
    assert timeline["seconds"].sum() == pytest.approx(totals["virtual_seconds"])
    for count in ("produced", "lost", "failed"):
        assert timeline[count].sum() == totals["messages"][count]
