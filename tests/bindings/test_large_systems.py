"""Summaries, reports and plots of a hundred queues, and of runs that mostly wait."""

import itertools
import re

import numpy as np
import pytest
from hundred import PATHS, hundred_paths, name_of, with_a_lossy_path, with_all_going_wrong
from test_plots import steps_of
from test_report import Page

import brokersim

KILL = {"kind": "broker_kill", "at": "4s", "for": "2s"}
SYSTEMS = {
    "healthy": hundred_paths,
    "killed": lambda: hundred_paths(faults=[KILL]),
    "lossy": lambda: with_a_lossy_path(73),
    "ruined": with_all_going_wrong,
}


def first_rows(summary):
    return dict(re.findall(r"^  (Publisher|Consumer|Queue) .*\n  (\S+)", summary, re.MULTILINE))


def pictures_in(result, folder):
    result.save_report(folder / "report.html")
    return set(re.findall(r'<img alt="([^"]*)"', (folder / "report.html").read_text(encoding="utf-8")))


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_summary_fits_a_screen_and_says_where_the_rest_is(system):
    result = SYSTEMS[system]().run()
    lines = str(result).splitlines()
    assert len(lines) <= 50
    assert max(map(len, lines)) < 400
    assert "--report FILE.html and --json" in lines[-1]
    assert all(cause["cause"] in str(result) for cause in result.to_dict()["causes"])


@pytest.mark.parametrize("index", [0, 73, 99])
def test_the_lossy_path_comes_first_wherever_it_is(index):
    result = with_a_lossy_path(index).run()
    names = {"Publisher": "sender", "Consumer": "worker", "Queue": "queue"}
    assert first_rows(str(result)) == {table: name_of(kind, index) for table, kind in names.items()}

    ax = result.plot_topology()
    assert ax.figure.get_figwidth() <= 13.5
    labels = "".join(text.get_text() for text in ax.texts)
    assert all(name_of(kind, index) in labels for kind in names.values())
    assert "lost" not in ax.get_xlabel()
    assert name_of("sender", index) in "".join(text.get_text().replace("\n", "") for text in result.plot_flow().texts)


def test_a_key_that_matches_nothing_is_drawn_with_its_publisher():
    ax = hundred_paths().set("publishers[41].routing_key", "typo").run().plot_topology()
    labels = "".join(text.get_text() for text in ax.texts)
    assert all(text in labels for text in (name_of("sender", 41), "typo", "no binding matches"))


def test_what_a_hundred_clients_share_takes_one_line():
    crash = {"kind": "consumer_crash", "at": "15s", "for": "forever"}
    scenario = hundred_paths(faults=[KILL, crash]).set("publishers[8].confirm.window", 10)
    lines = [line.strip() for line in str(scenario.run()).splitlines()]
    assert "all 100 publishers: mandatory=false" in lines
    assert "all 100 consumers: ack=after_handler" in lines
    assert f"publishers.{name_of('sender', 0)} and 98 more: confirm.window=100" in lines
    assert [line for line in lines if "never came back" in line] == [
        f"Consumer '{name_of('worker', 0)}' died and never came back. (and 99 more like it)"
    ]


def test_a_report_shows_the_worst_and_has_the_rest_folded(tmp_path):
    result = with_a_lossy_path(73).run()
    result.save_report(tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    for kind in ("sender", "worker", "queue"):
        shown = [text for text in page.texts if re.fullmatch(rf"department\S+_{kind}", text)]
        assert shown[0] == name_of(kind, 73)
        assert len(shown) < 15
        assert {name_of(kind, it) for it in PATHS} <= set(page.texts + page.folded)
    assert set(result.to_dict()["assumed"]) <= set(page.folded)


def test_a_report_has_every_note_that_the_summary_folds(tmp_path):
    result = with_all_going_wrong().run()
    result.save_report(tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    text = "".join(page.texts + page.folded)
    assert len(result.to_dict()["notes"]) > 20
    assert all(note in text for note in result.to_dict()["notes"])


def test_a_report_has_no_empty_panel(tmp_path, write_scenario):
    assert pictures_in(hundred_paths().run(), tmp_path) == {
        "Throughput over time",
        "Latency by percentile",
        "The topology",
    }
    idle = brokersim.load(write_scenario(publishers=[], consumers=[], faults=[]))
    assert pictures_in(idle.run(), tmp_path) == set()


def test_jupyter_shows_a_screen_of_a_scenario_and_of_its_result(tmp_path):
    scenario = with_all_going_wrong()
    for shown in (scenario, scenario.run()):
        (tmp_path / "cell.html").write_text(shown._repr_html_(), encoding="utf-8")
        page = Page(tmp_path / "cell.html")
        assert len([text for text in page.texts if text.strip()]) < 200
        assert name_of("worker", 99) in page.folded


def test_a_long_pipeline_is_drawn_whole_and_no_wider_than_a_page():
    stages = [f"stage{index}" for index in range(9)]
    consumers = [
        {"name": f"from-{here}", "queue": here, "handler": {"publish": {"routing_key": there}}}
        for here, there in itertools.pairwise(stages)
    ]
    publishers = [{"name": "shop", "routing_key": stages[0], "count": 1}]
    scenario = brokersim.Scenario(queues=[{"name": it} for it in stages], publishers=publishers, consumers=consumers)
    ax = scenario.run().plot_topology()
    assert set(stages) <= {text.get_text() for text in ax.texts}
    assert ax.figure.get_figwidth() <= 13.5


@pytest.mark.parametrize(("start", "ttl"), [(0, 600), (0, 432_000), (7_200, 3_600)])
def test_a_long_wait_leaves_the_action_most_of_the_time_axis(start, ttl):
    result = brokersim.Scenario(
        duration="1000h",
        queues=[{"name": "q", "arguments": {"x-message-ttl": 1000 * ttl, "x-queue-type": "quorum"}}],
        publishers=[{"name": "p", "routing_key": "q", "rate": "200/s", "count": 2000, "start": f"{start}s"}],
        faults=[KILL | {"at": f"{start + 4}s"}],
    ).run()
    messages = result.to_dict()["messages"]
    for ax in (result.plot_throughput(), result.plot_loss(), result.plot_backlog()):
        left, right = (ax.transData + ax.transAxes.inverted()).transform([(start, 0), (start + 10, 0)])[:, 0]
        assert right - left > 0.3
        assert "cut short" in ax.get_xlabel()

    rates, edges, _ = steps_of(result.plot_throughput(), "sent")
    assert rates[np.searchsorted(edges, [start + 2.01, start + 5.01, start + 9.01]) - 1] == pytest.approx([200, 0, 200])
    assert result.plot_loss().lines[0].get_ydata()[-1] == messages["lost"] == 2000
    times, depths = result.plot_backlog().lines[1].get_data()
    assert np.interp(start + 2, times, depths) == pytest.approx(400, abs=5)


def test_one_slow_consumers_long_tail_leaves_the_load_most_of_the_time_axis():
    result = hundred_paths().set("consumers[62].handler.time", "30s").run()
    assert result.to_dict()["virtual_seconds"] > 1000
    ax = result.plot_backlog()
    assert (ax.transData + ax.transAxes.inverted()).transform((20, 0))[0] > 0.5
    times, depths = ax.lines[1].get_data()
    assert np.interp([300, 900], times, depths) == pytest.approx([30, 10], abs=1.5)


@pytest.mark.parametrize("load", [{"rate": "1/min", "count": 4}, {"rate": "100/s", "until": "60s"}])
def test_an_even_load_keeps_an_even_time_axis(load):
    scenario = brokersim.Scenario(queues=[{"name": "q"}], publishers=[{"name": "p", "routing_key": "q"} | load])
    assert scenario.run().plot_throughput().get_xscale() == "linear"


def test_many_slow_publishers_make_a_flat_line():
    document = hundred_paths().to_dict()
    for index, publisher in enumerate(document["publishers"]):
        publisher |= {"rate": f"{2 + index % 5}/s", "until": "30s"}
    steps = steps_of(brokersim.Scenario(document).run().plot_throughput(), "sent")
    # The run ends within the last step.
    assert steps.values[:-1] == pytest.approx(400)
