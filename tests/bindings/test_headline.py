"""The first line of a summary, which reports and notebooks repeat."""

import json
from pathlib import Path

import pytest
from hundred import hundred_paths, name_of
from test_report import Page

import brokersim

STEADY = brokersim.Scenario(
    name="steady",
    queues=[{"name": "q"}],
    publishers=[{"name": "p", "routing_key": "q", "rate": "100/s", "until": "60s", "confirm": {"strategy": "async"}}],
    consumers=[{"name": "c", "queue": "q", "prefetch": 10, "handler": {"time": "2ms"}}],
)
OVERLOADED = STEADY.set("consumers.c.handler.time", "1s").set("duration", "30s")
LOSSY = STEADY.set("queues.q.arguments", {"x-max-length": 10}).set("consumers.c.start", "1s")


def headline_of(result, folder):
    """Checks that the report and Jupyter begin with it too."""
    headline = str(result).splitlines()[0].partition(": ")[2]
    result.save_report(folder / "report.html")
    (folder / "cell.html").write_text(result._repr_html_(), encoding="utf-8")
    assert headline in Page(folder / "report.html").texts
    assert headline in Page(folder / "cell.html").texts
    return headline


@pytest.mark.parametrize("expect", [None, {"lost": 0}])
def test_an_overload_is_the_news_with_or_without_expect(expect, tmp_path):
    result = (OVERLOADED if expect is None else OVERLOADED.set("expect", expect)).run()
    assert headline_of(result, tmp_path).startswith("consumer 'c' cannot keep up")
    assert "verdict harmed" in result._repr_html_()


def test_a_loss_that_expect_allows_is_still_the_news(tmp_path):
    result = LOSSY.set("expect", {"lost_by_cause.overflow": {"max": 1000}}).run()
    lost = result.to_dict()["messages"]["lost"]
    assert headline_of(result, tmp_path).startswith(f"{lost} lost of 6,000 messages")
    assert str(result).splitlines()[1] == f"Expectations met, but only because `expect` allows {lost} lost."
    assert "verdict harmed" in result._repr_html_()


def test_another_objection_does_not_hide_an_allowed_loss():
    result = LOSSY.set("expect", {"lost": {"max": 1000}, "duplicates": 1}).run()
    lost = result.to_dict()["messages"]["lost"]
    assert str(result).startswith(f"steady: messages.duplicates is 0; expected 1; {lost} of 6,000 messages lost.\n")


def test_an_undecided_run_says_so_first():
    result = STEADY.set("duration", "10s").set("faults", [{"kind": "broker_kill", "at": "20s"}]).run()
    assert str(result).startswith("steady: undecided: faults[0] (broker_kill) never fired")


def test_the_one_slow_consumer_of_a_hundred_is_named_first():
    summary = str(hundred_paths(duration="19s").set("consumers[62].handler.time", "3s").run())
    assert summary.startswith(f"hundred: consumer '{name_of('worker', 62)}' cannot keep up")
    assert f"p99 ms\n  {name_of('worker', 62)} " in summary


def test_a_hundred_slow_consumers_are_one_objection():
    document = hundred_paths(duration="19s").to_dict()
    for consumer in document["consumers"]:
        consumer["handler"] = {"time": "3s"}
    summary = str(brokersim.Scenario(document).run())
    assert summary.splitlines()[0].endswith("(and 99 more like it).")
    assert summary.count("cannot keep up") == 1


def test_alarms_are_in_the_summary_and_the_report(tmp_path):
    scenario = STEADY.set("broker", {"memory_alarm": {"messages": 1000}}).set("consumers.c.handler.time", "20ms")
    result = scenario.set("publishers.p.persistent", True).set("expect", {"lost": 0}).run()
    assert headline_of(result, tmp_path) == "none of 6,000 messages lost, but the broker was in alarm for 76 s."
    sentence = "6 memory or disk alarms blocked publishing for 76 s in all"
    assert sentence in str(result)
    assert f"{sentence}." in Page(tmp_path / "report.html").texts


def test_a_result_that_was_stored_without_a_verdict_still_displays(tmp_path):
    text = (Path(__file__).parents[1] / "formats/1/run.json").read_text()
    assert "verdict" not in json.loads(text)
    result = brokersim.Result(text, [], None)
    (tmp_path / "cell.html").write_text(result._repr_html_(), encoding="utf-8")
    assert str(result).splitlines()[0].partition(": ")[2] in Page(tmp_path / "cell.html").texts
    for plot in ("throughput", "loss", "backlog", "causes", "latency", "flow", "topology", "faults"):
        getattr(result, f"plot_{plot}")().figure.draw_without_rendering()


def test_a_slow_consumer_ranks_above_queues_that_park_more():
    document = hundred_paths(duration="19s").set("consumers[62].handler.time", "1s").to_dict()
    del document["consumers"][:10]
    result = brokersim.Scenario(document).run()
    assert result.queues["pending"].idxmax() != name_of("queue", 62)
    assert f"lost\n  {name_of('queue', 62)} " in str(result)
    assert name_of("worker", 62) in "".join(text.get_text() for text in result.plot_topology().texts)
