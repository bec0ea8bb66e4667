import pytest
from matplotlib import pyplot

import brokersim


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def steps_of(ax, label):
    return next(patch for patch in ax.patches if patch.get_label() == label).get_data()


@pytest.mark.parametrize("plot", ["plot_throughput", "plot_loss", "plot_backlog"])
def test_a_plot_uses_the_given_axes_and_marks_the_fault(orders_file, plot):
    _, ax = pyplot.subplots()
    assert getattr(brokersim.load(orders_file).run(), plot)(ax=ax) is ax
    assert ax.get_xlabel() == "Virtual time (s)"
    assert ax.get_ylabel().startswith("Messages")
    assert "broker_kill" in legend_of(ax)
    band, line = ax.collections
    assert tuple(band.get_paths()[0].get_extents().intervalx) == (1, 1.5)
    assert line.get_segments()[0][0, 0] == 1


@pytest.mark.parametrize("duration", ["2s", "2.0001s", "2.019s", "777ms"])
def test_a_steady_rate_is_flat_to_the_end(endless_file, duration):
    result = brokersim.load(endless_file).set("duration", duration).run()
    steps = steps_of(result.plot_throughput(), "sent")
    assert steps.edges[-1] == pytest.approx(result.to_dict()["virtual_seconds"], rel=0.03)
    # The first steps include the time to connect.
    assert steps.values[steps.edges[:-1] > 0.3] == pytest.approx(1000, rel=0.06)


@pytest.mark.parametrize(("rate", "tolerance"), [(1000, 0.03), (3, 0.3)])
def test_a_run_that_drains_has_no_dip_at_its_end_or_between_messages(write_scenario, rate, tolerance):
    publisher = {"name": "shop", "routing_key": "orders", "rate": f"{rate}/s", "until": "5s"}
    steps = steps_of(brokersim.load(write_scenario(publishers=[publisher], faults=[])).run().plot_throughput(), "sent")
    assert steps.values[1:] == pytest.approx(rate, rel=tolerance)


def test_a_burst_in_the_last_moment_is_drawn(write_scenario):
    scenario = brokersim.load(write_scenario(faults=[])).set("consumers.warehouse.start", "9s")
    result = scenario.set("publishers.shop.count", 50).run()
    rates, edges, _ = steps_of(result.plot_throughput(), "processed")
    assert sum(rates * (edges[1:] - edges[:-1])) == pytest.approx(50)


def test_the_loss_line_ends_at_the_total(orders_file):
    result = brokersim.load(orders_file).run()
    lost = result.to_dict()["messages"]["lost"]
    ax = result.plot_loss()
    assert ax.lines[0].get_ydata()[-1] == lost > 0
    assert f"lost: {lost:,}" in legend_of(ax)
    assert not ax.texts


def test_a_run_without_loss_says_so_and_what_it_did_not_show(write_scenario):
    ax = brokersim.load(write_scenario(faults=[], consumers=[])).run().plot_loss()
    assert ax.texts[0].get_text().splitlines() == [
        "No loss among 3,000 messages",
        "3,000 pending",
        "No fault struck, so safety under faults was not tested",
    ]


def test_a_run_without_messages_says_so(write_scenario):
    result = brokersim.load(write_scenario(faults=[], consumers=[])).set("publishers.shop.count", 0).run()
    assert result.plot_throughput().texts[0].get_text() == "No message was sent"
    assert result.plot_loss().texts[0].get_text() == "No message was produced"


def test_many_strikes_leave_the_data_visible(endless_file):
    fault = {"kind": "connection_reset", "target": "shop", "every": "1s", "count": 1200}
    scenario = brokersim.load(endless_file).set("faults", [fault]).set("duration", "1300s")
    ax = scenario.set("publishers.shop.rate", "10/s").run().plot_throughput()
    assert legend_of(ax)[-1] == "connection_reset of shop (first 1,000 of 1,200)"
    assert min(segment[0, 1] for segment in ax.collections[-1].get_segments()) > 0.9


def test_the_comparison_shows_each_runs_figures(orders_file):
    comparison = brokersim.load(orders_file).compare()
    frame = comparison.to_frame()
    figure = comparison.plot()
    throughput, _, harm, *_ = figure.axes
    assert [bar.get_width() for bar in throughput.patches] == list(frame["throughput"])
    assert f"lost: {frame.loc['none', 'lost']:,}" in [text.get_text() for text in harm.texts]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == [*frame.index, "broker_kill"]
