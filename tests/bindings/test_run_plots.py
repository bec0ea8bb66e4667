"""Causes, flows, latency, depth, faults and the topology, with the frames behind them."""

import itertools
import json
from pathlib import Path

import pytest
from crowded import CROWDED

import brokersim

SCENARIOS = Path(__file__).parents[2] / "scenarios"
PLOTS = ("throughput", "loss", "backlog", "causes", "latency", "flow", "topology", "faults")


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    path = tmp_path_factory.mktemp("crowded") / "crowded.json"
    path.write_text(json.dumps(CROWDED))
    return brokersim.load(path).run()


def texts_of(ax):
    return [text.get_text() for text in ax.texts]


def routes_of(result):
    topology = result.to_dict()["plots"]["topology"]
    names = [f"{node['kind']} {node['name']}".strip() for node in topology["nodes"]]
    return {(names[edge["from"]], edge["kind"], names[edge["to"]]) for edge in topology["edges"]}


def test_fates_and_flows_add_up_to_the_ledger(crowded):
    counts, flows = crowded.to_dict()["messages"], crowded.to_dict()["plots"]["flows"]
    by_fate = crowded.fates.groupby("fate")["messages"].sum()
    assert by_fate.sum() == counts["produced"]
    assert set(by_fate.index) >= {"pending", "failed", "lost"}
    for fate, count in by_fate.items():
        assert count == counts[fate] == sum(flow[fate] for flow in flows.values())
        assert f"{fate}: {count:,}" in texts_of(crowded.plot_flow())
    lost = crowded.trace.query("event == 'lost'").groupby("publisher", observed=False).size()
    assert lost.to_dict() == {name: flow["lost"] for name, flow in flows.items()}


def test_each_cause_has_a_bar_of_its_count(crowded):
    ax = crowded.plot_causes()
    bars = [(label.get_text(), bar.get_width()) for label, bar in zip(ax.get_yticklabels(), ax.patches, strict=True)]
    causes = [(cause["cause"], cause["count"]) for cause in crowded.to_dict()["causes"]]
    assert sorted(bars[: len(causes)]) == sorted(causes)


def test_latencies_are_the_quantiles_of_the_trace(write_scenario):
    result = brokersim.load(write_scenario(faults=[])).set("consumers.warehouse.handler.time", "2ms").run()
    times = result.trace.pivot_table("time", "number", "event", observed=True)
    milliseconds = 1000 * (times["processed"] - times["produced"])
    latencies = result.latencies.set_index("percentile")["ms"]
    assert latencies.index.max() == 99.95
    for percentile, latency in latencies.items():
        assert latency == pytest.approx(milliseconds.quantile(percentile / 100), rel=0.02)
    assert list(result.plot_latency().lines[0].get_ydata()) == list(latencies)


def test_depths_follow_each_queue(write_scenario):
    consumer = {"name": "warehouse", "queue": "orders", "start": "5s"}
    depths = brokersim.load(write_scenario(consumers=[consumer], faults=[])).run().depths["orders"]
    assert depths[0.1:2.9].to_numpy() == pytest.approx(1000 * depths[0.1:2.9].index - 10, abs=3)
    assert (depths[3.1:5] == 3000).all()
    assert depths.iloc[-1] == 0


def test_clients_and_queues_are_frames(orders_file):
    result = brokersim.load(orders_file).run()
    figures = result.to_dict()
    assert result.consumers.loc["warehouse", "latency_ms_p99"] == figures["consumers"]["warehouse"]["latency_ms"]["p99"]
    assert result.publishers.loc["shop", "produced"] == 3000
    assert result.queues.loc["orders", "processed"] == figures["messages"]["processed"]


def test_the_topology_follows_dead_letters_and_copies():
    assert routes_of(brokersim.load(SCENARIOS / "patterns/retry-through-a-delay-queue.yaml").run()) == {
        ("publisher app", "publish", "queue work"),
        ("queue work", "consume", "consumer worker"),
        ("queue work", "dead_letter", "queue wait"),
        ("queue wait", "dead_letter", "queue work"),
        ("consumer worker", "republish", "queue parked"),
    }


def test_the_topology_shows_dead_ends_and_no_binding_that_cannot_match(write_scenario):
    path = write_scenario(
        exchanges=[{"name": "events", "type": "topic"}],
        queues=[{"name": "orders", "arguments": {"x-dead-letter-exchange": "gone"}}, {"name": "other"}],
        bindings=[{"source": "events", "destination": it, "routing_key": f"{it}.#"} for it in ("orders", "other")],
        publishers=[
            {"name": it, "exchange": "events", "routing_key": f"{it}.new", "count": 1} for it in ("orders", "x")
        ],
    )
    result = brokersim.load(path).run()
    assert {route for route in routes_of(result) if route[1] in ("binding", "dead_letter")} == {
        ("exchange events", "binding", "queue orders"),
        ("exchange events", "binding", "missing"),
        ("queue orders", "dead_letter", "missing gone"),
    }
    assert {"no binding matches", "no such exchange"} <= set(texts_of(result.plot_topology()))


def test_a_crowd_is_folded_and_says_so(crowded):
    queues = crowded.queues
    topology = texts_of(crowded.plot_topology())
    assert queues["lost"].idxmax() in topology
    drawn = queues.index.intersection(topology)
    rest = queues.drop(drawn)
    assert f"{len(rest)} queues ({rest['lost'].sum():,} lost" in crowded.plot_topology().get_xlabel().replace("\n", " ")
    ax = crowded.plot_backlog()
    assert "the deepest 6 of" in ax.get_title("left")
    assert ax.get_legend().get_texts()[-1].get_text().startswith("20 kinds of fault")
    assert len(crowded.plot_faults().get_yticklabels()) == 20


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("plot", PLOTS)
def test_the_labels_of_a_crowd_neither_collide_nor_leave_the_figure(crowded, plot):
    ax = getattr(crowded, f"plot_{plot}")()
    ax.figure.draw_without_rendering()
    labels = [*ax.texts, *(ax.get_legend().get_texts() if ax.get_legend() else [])]
    labels += ax.get_yticklabels() if plot in ("causes", "faults") else []
    boxes = [label.get_window_extent().padded(-1.5) for label in labels if label.get_text()]
    assert boxes
    assert all(ax.figure.bbox.contains(*box.min) and ax.figure.bbox.contains(*box.max) for box in boxes)
    assert not [pair for pair in itertools.combinations(boxes, 2) if pair[0].overlaps(pair[1])]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("plot", PLOTS)
def test_a_plot_of_nothing_says_so(write_scenario, plot):
    result = brokersim.load(write_scenario(publishers=[], consumers=[], faults=[])).run()
    ax = getattr(result, f"plot_{plot}")()
    ax.figure.draw_without_rendering()
    assert texts_of(ax)[0].startswith("No ")
    assert result.fates.empty
    assert result.consumers.empty
