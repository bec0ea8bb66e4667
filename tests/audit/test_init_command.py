"""The starter scenario runs on the user's own topology."""

import pytest
from audit_support import as_json, bind, exchange, queue, write_definitions
from command import launch

KILL = "faults=[{kind: broker_kill, at: 1000.1ms, for: 200ms}]"
TOPOLOGIES = {
    "topic": ([exchange("e", "topic"), queue("a"), queue("b"), bind("e", "a", "*.x.#"), bind("e", "b", "#.x.*")], "ab"),
    "headers": ([exchange("e", "headers"), queue("a"), bind("e", "a", x_match="all", kind="7", size=7)], "a"),
    "consistent hash": ([exchange("e", "x-consistent-hash"), queue("a"), bind("e", "a", "1")], "a"),
    "internal exchange": ([exchange("e", internal=True), queue("a"), bind("e", "a")], "a"),
    "stream first": ([exchange("e"), queue("a", queue_type="stream"), queue("b"), bind("e", "a")], "b"),
    "no queue": ([exchange("e")], ["brokersim.example"]),
}


@pytest.mark.parametrize(("objects", "reached"), TOPOLOGIES.values(), ids=TOPOLOGIES)
def test_every_queue_processes_messages_through_a_broker_kill(tmp_path, objects, reached):
    scenario = tmp_path / "scenario.yaml"
    assert launch("init", write_definitions(tmp_path, objects), "--out", scenario).returncode == 0
    result = as_json("run", scenario, "--set", KILL)
    assert result["messages"]["processed"] == result["messages"]["produced"] > 0
    assert [it["queue"] for it in result["consumers"].values() if it["processed"] > 0] == list(reached)
    assert result["faults"][0]["caught"]["publishes"] > 0


def test_the_path_resolves_from_wherever_the_scenario_is_saved(tmp_path):
    write_definitions(tmp_path, [queue("q")], vhost="shop")
    (tmp_path / "studies").mkdir()
    launch("init", "definitions.json", "--out", "studies/written.yaml", cwd=tmp_path)
    assert 'definitions: "../definitions.json"' in (tmp_path / "studies/written.yaml").read_text()
    (tmp_path / "studies/printed.yaml").write_text(launch("init", "definitions.json", cwd=tmp_path).stdout)
    for name in ("written.yaml", "printed.yaml"):
        runs = as_json("compare", tmp_path / "studies" / name, "--strategies", "none,async", "--set", KILL)["runs"]
        assert [run["result"]["messages"]["lost"] > 0 for run in runs] == [True, False]


def test_it_never_replaces_the_definitions(tmp_path):
    path = write_definitions(tmp_path, [queue("q")])
    before = path.read_text()
    assert launch("init", path, "--out", path).returncode == 2
    assert path.read_text() == before


def test_a_delay_queue_gets_no_consumer_and_a_written_consumer_takes_the_place_of_a_placeholder(tmp_path):
    objects = [queue("work", dlx="", key="later"), queue("later", dlx="", key="work", message_ttl=500), queue("mail")]
    launch("init", write_definitions(tmp_path, objects), "--out", tmp_path / "mine.yaml")
    result = as_json("run", tmp_path / "mine.yaml", "--set", "consumers=[{name: mailer, queue: mail}]")
    assert {name: it["processed"] for name, it in result["consumers"].items()} == {"work": 120, "mailer": 60}


def test_a_shared_delay_queue_gets_a_key_that_leads_back_to_a_queue(tmp_path):
    objects = [exchange("later"), queue("delay", dlx="", message_ttl=500), bind("later", "delay"), queue("work")]
    launch("init", write_definitions(tmp_path, objects), "--out", tmp_path / "mine.yaml")
    assert as_json("run", tmp_path / "mine.yaml")["messages"]["processed"] == 120
