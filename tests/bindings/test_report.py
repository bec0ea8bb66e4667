import base64
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

import brokersim


class Page(HTMLParser):
    """What a browser would show."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links, self.folded = [], [], [], []
        self._depth = 0
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]
        self._depth += tag == "details"

    def handle_endtag(self, tag):
        self._depth -= tag == "details"

    def handle_data(self, data):
        (self.folded if self._depth else self.texts).append(data)

    def plot_labels(self):
        pictures = [base64.b64decode(link.removeprefix("data:image/svg+xml;base64,")) for link in self.links]
        return [text.text for svg in pictures for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


@pytest.mark.parametrize("command", ["run", "compare"])
def test_the_command_line_writes_the_same_page_as_python(orders_file, tmp_path, cli, command):
    cli(command, orders_file, "--report", tmp_path / "cli.html")
    getattr(brokersim.load(orders_file), command)().save_report(tmp_path / "python.html")
    assert (tmp_path / "cli.html").read_bytes() == (tmp_path / "python.html").read_bytes()
    page = Page(tmp_path / "cli.html")
    assert all(link.startswith("data:") for link in page.links)
    assert "broker_kill" in page.plot_labels()


def test_the_page_gives_the_verdict_the_remedies_and_the_assumptions(write_scenario, tmp_path):
    result = brokersim.load(write_scenario(expect={"lost": 0})).run()
    result.save_report(tmp_path / "report.html")
    text = "".join(Page(tmp_path / "report.html").texts)
    data = result.to_dict()
    assert f"{data['messages']['lost']:,} of 3,000 messages lost" in text
    assert "EXPECTATIONS FAILED" in text
    assert data["causes"][0]["prevented_by"] in text
    assert next(iter(data["assumed"])) in text
    assert all(note in text for note in data["notes"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["<script>x</script>", r"$\frac$ & $5", "_first", "注文"])
def test_names_stay_text(write_scenario, tmp_path, name):
    path = write_scenario(
        name=name,
        queues=[{"name": name}],
        publishers=[{"name": name, "routing_key": name, "rate": "1000/s", "count": 500}],
        consumers=[],
        faults=[{"kind": "connection_reset", "target": name, "at": "200ms"}],
    )
    scenario = brokersim.load(path)
    for document in (scenario.run(), brokersim.compare([scenario])):
        document.save_report(tmp_path / "report.html")
        page = Page(tmp_path / "report.html")
        assert "script" not in page.tags
        assert name in page.texts
        assert f"connection_reset of {name}" in page.plot_labels()
    # Two bar charts and the legend; the publisher and the queue in the topology; the queue's depth.
    assert page.plot_labels().count(name) == 6


def test_a_large_topology_shows_the_harmed_queue_and_folds_the_idle_ones(write_scenario, tmp_path):
    queues = [{"name": f"idle-{index}"} for index in range(100)] + [{"name": "full", "arguments": {"x-max-length": 1}}]
    path = write_scenario(queues=queues, publishers=[{"name": "shop", "routing_key": "full", "count": 9}], consumers=[])
    brokersim.load(path).run().save_report(tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert "full" in page.texts
    assert sum(text.startswith("idle-") for text in page.texts) < 20
    assert sum(text.startswith("idle-") for text in page.texts + page.folded) == 100


def test_a_report_never_replaces_its_scenario(orders_file):
    before = orders_file.read_bytes()
    with pytest.raises(brokersim.InputError, match="it is an input"):
        brokersim.load(orders_file).run().save_report(orders_file)
    assert orders_file.read_bytes() == before


@pytest.mark.parametrize(
    ("scenario", "phrases"),
    [
        ("incidents/07-one-connection-for-both-directions", ["Why it cannot go on", "actor", "Memory and disk alarms"]),
        ("incidents/12-the-default-poison-loop", ["it comes back to orders without end", "shop/1: pending (stuck)"]),
        ("patterns/spring-retry-auto", ["Retries", "5,000; 5,000; 5,000; 5,000"]),
    ],
)
def test_the_page_says_what_stopped_or_was_retried(tmp_path, scenario, phrases):
    result = brokersim.load(Path(__file__).parents[2] / f"scenarios/{scenario}.yaml").run()
    result.save_report(tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert set(phrases) <= set(page.texts + page.folded)
    assert all(wait["why"] in page.texts for wait in result.to_dict()["waiting"])


def test_a_comparison_gives_triggers_drain_times_and_downstreams(write_scenario, tmp_path):
    handler = {"downstream": "database", "failure_rate": 0.01, "on_failure": "reject"}
    consumer = {"name": "warehouse", "queue": "orders", "batch": {"size": 10, "timeout": "1s"}, "handler": handler}
    comparison = brokersim.load(write_scenario(consumers=[consumer], downstreams=[{"name": "database"}])).compare(
        "none"
    )
    comparison.save_report(tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    result = comparison.to_dict()["runs"][0]["result"]
    assert f"Trigger: {result['causes'][0]['trigger']}" in "".join(page.texts)
    assert f"{result['faults'][0]['drain_seconds']:.3g} s after it ended" in page.texts
    assert "database" in page.folded


def test_jupyter_shows_tables_with_names_as_text(write_scenario, tmp_path):
    name = "<i>$a$"
    publisher = {"name": name, "routing_key": "nowhere", "count": 2}
    scenario = brokersim.load(write_scenario(publishers=[publisher]))
    result = scenario.run()
    for document in (result, result.explain(f"{name}/1"), scenario.compare("none")):
        (tmp_path / "cell.html").write_text(document._repr_html_(), encoding="utf-8")
        page = Page(tmp_path / "cell.html")
        assert "table" in page.tags
        assert "i" not in page.tags
        assert f"{name}/1" in "".join(page.texts + page.folded)
