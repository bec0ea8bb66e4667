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
    written = pd.read_csv(tmp_path / "trace.csv", dtype=dict.fromkeys(names, object))
    pd.testing.assert_frame_equal(result.trace.astype(dict.fromkeys(names, object)), written, rtol=0, atol=1e-10)
    assert (result.trace["event"] == "lost").any()
    assert result.trace is result.trace


def test_a_run_without_messages_has_an_empty_trace(orders_file):
    assert brokersim.load(orders_file).set("publishers.shop.count", 0).run().trace.shape == (0, 8)


@pytest.mark.parametrize("duration", ["10s", "2s", "2.0037s", "100us"])
def test_the_timeline_covers_the_run_and_adds_up_to_its_totals(orders_file, duration):
    result = brokersim.load(orders_file).set("duration", duration).run()
    timeline, totals = result.timeline, result.to_dict()
    assert (timeline["seconds"] > 0).all()
    assert timeline["seconds"].sum() == pytest.approx(totals["virtual_seconds"])
    for count in ("produced", "lost", "failed"):
        assert timeline[count].sum() == totals["messages"][count]
