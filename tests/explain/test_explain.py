import json
import resource
from pathlib import Path

import pytest
from command import launch
from matplotlib.figure import Figure

import brokersim

FAILS = {"failure_rate": 1, "time": "1ms"}


def scenario(consumer=None, publisher=None, queue=None, **changes):
    return {
        "name": "shop",
        "duration": "60s",
        "queues": [{"name": "work", "arguments": queue or {}}],
        "publishers": [{"name": "shop", "routing_key": "work", "count": 3} | (publisher or {})],
        "consumers": [{"name": "worker", "queue": "work"} | (consumer or {})],
    } | changes


@pytest.fixture
def save(tmp_path):
    def write(document):
        path = tmp_path / "shop.json"
        path.write_text(json.dumps(document))
        return path

    return write


@pytest.fixture
def explain(save):
    return lambda document, message="shop/1": brokersim.load(save(document)).run().explain(message)


def events(story):
    return list(story.steps["event"])


def test_a_healthy_message_is_told_from_production_to_ack(explain):
    story = explain(scenario())
    assert events(story) == ["produced", "sent", "routed", "enqueued", "delivered", "processed", "acked"]
    assert story.steps["seconds"].is_monotonic_increasing
    assert "why: the handler of 'worker' finished it" in str(story)
    assert "changed by" not in str(story)


def test_a_loss_names_its_fault_its_cause_and_a_setting_that_cures_it(explain):
    faults = [{"kind": "broker_restart", "at": "1s"}, {"kind": "connection_reset", "at": "30s"}]
    story = explain(scenario(consumers=[], faults=faults)).to_dict()
    assert (story["fate"], story["cause"]) == ("lost", "not_persistent")
    assert story["changed_by"] == "publishers.shop.persistent: true"
    assert [fault["kind"] for fault in story["faults"]] == ["broker_restart"]
    assert [step["event"] for step in story["steps"]][-2:] == ["fault", "dropped"]

    cured = explain(scenario(publisher={"persistent": True}, consumers=[], faults=faults)).to_dict()
    assert (cured["fate"], cured["motion"]) == ("pending", "parked")
    assert cured["why"] == "it waits in 'work', which has no consumer"


def test_the_stories_of_a_run_add_up_to_its_result(save):
    document = scenario(
        {"prefetch": 20, "handler": {"time": "25ms", "failure_rate": 0.2, "on_failure": "reject"}},
        {"count": 60, "rate": "50/s", "persistent": True},
        faults=[{"kind": "connection_reset", "at": "705ms"}, {"kind": "broker_kill", "at": "6s", "for": "1s"}],
        network={"rtt": "20ms"},
    )
    result = brokersim.load(save(document)).run()
    stories = [result.explain(f"shop/{number}").to_dict() for number in range(1, 61)]
    counted = result.to_dict()
    assert counted["messages"]["duplicates"] > 0
    assert len(counted["lost_by_cause"]) > 1
    for fate in ("processed", "pending", "lost", "failed"):
        assert sum(story["fate"] == fate for story in stories) == counted["messages"][fate]
    for cause, count in counted["lost_by_cause"].items():
        assert sum(story["cause"] == cause for story in stories) == count
    for cause, count in counted["duplicates_by_cause"].items():
        assert sum(it["count"] for story in stories for it in story["duplicates"] if it["cause"] == cause) == count


def test_a_duplicate_says_why_it_arose(explain):
    faults = [{"kind": "connection_reset", "target": "worker", "at": "500ms"}]
    story = explain(scenario({"handler": {"time": "1s"}}, {"count": 1}, faults=faults))
    (duplicate,) = story.to_dict()["duplicates"]
    assert (duplicate["cause"], duplicate["count"]) == ("redelivered", 1)
    assert "consumers.worker.deduplicate: durable" in duplicate["changed_by"]
    assert "That is a duplicate" in str(story)


def test_a_dead_letter_has_its_reason_and_a_fate_for_each_queue(explain):
    arguments = {"x-message-ttl": 1000, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "parked"}
    story = explain(scenario(queues=[{"name": "work", "arguments": arguments}, {"name": "parked"}], consumers=[]))
    assert "Its TTL has run out, and 'work' dead-letters it." in str(story)
    assert {it["queue"]: it["fate"] for it in story.to_dict()["queues"]} == {"work": "handed_on", "parked": "pending"}


def test_a_bystander_names_the_message_that_closed_its_channel(explain):
    classes = [{"name": "huge", "count": 1, "size": "2KiB"}, {"name": "small", "count": 2, "size": "10B"}]
    story = explain(scenario(publisher={"classes": classes}, broker={"max_message_size": "1KiB"}), "shop/2")
    assert story.to_dict()["cause"] == "bystander"
    assert story.to_dict()["trigger"].startswith("shop/1: PRECONDITION_FAILED")
    assert "bystander" in events(story)


def test_a_stuck_message_says_what_it_waits_behind(explain):
    holding = scenario({"prefetch": 1, "handler": FAILS | {"on_failure": "hold"}})
    assert explain(holding).to_dict()["why"] == "consumer 'worker' holds it and never acks or nacks it"
    assert "it never settles 1 deliveries, the first shop/1" in explain(holding, "shop/2").to_dict()["why"]

    looping = scenario({"prefetch": 1, "handler": FAILS | {"on_failure": "nack_requeue"}})
    assert explain(looping).to_dict()["why"] == "it comes back to 'work' without end"
    assert "behind shop/1, which comes back without end" in explain(looping, "shop/3").to_dict()["why"]


def test_a_message_that_a_blocked_publisher_holds_says_why(explain):
    faults = [{"kind": "memory_alarm", "at": "0s", "for": "forever"}]
    story = explain(scenario(publisher={"start": "1s", "confirm": {"strategy": "single"}}, faults=faults)).to_dict()
    assert story["motion"] == "stuck"
    assert "alarm" in story["why"]


@pytest.mark.parametrize(
    ("incident", "message", "setting", "change"),
    [
        ("07-one-connection-for-both-directions", "producer/10000", "consumers.actor", {"connection": None}),
        ("10-the-handler-starves-the-heartbeat", "app/2", "consumers.worker", {"handler.blocks_heartbeats": False}),
    ],
)
def test_the_advice_for_a_stuck_message_frees_it(incident, message, setting, change):
    stuck = brokersim.load(Path(__file__).parents[2] / f"scenarios/incidents/{incident}.yaml")
    ((key, value),) = change.items()
    advice = stuck.run().explain(message).to_dict()["changed_by"]
    assert setting in advice
    assert key in advice
    assert stuck.set(f"{setting}.{key}", value).run().explain(message).to_dict()["fate"] == "processed"


def test_a_few_attempts_are_told_one_by_one(explain):
    retry = {"max_attempts": 5, "initial_interval": "5s", "multiplier": 1}
    steps = explain(scenario({"handler": FAILS | {"retry": retry, "on_failure": "reject"}}, {"count": 1})).steps
    assert steps[steps["event"] == "handler_failed"]["seconds"].round().tolist() == [0, 5, 10, 15, 20]


def test_a_long_loop_is_a_short_story_in_little_memory(save):
    handler = {"fail_first": 1_000_000, "on_failure": "nack_requeue"}
    path = save(scenario({"handler": handler}, {"count": 1}, duration="10h"))
    done = launch(
        "explain",
        path,
        "shop/1",
        check=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (32 << 20, 32 << 20)),
    )
    assert len(done.stdout.splitlines()) < 25
    assert "handler failed 999,997 times" in done.stdout
    assert done.stdout.count("The handler of 'worker' fails.") == 3
    assert "Fate: processed" in done.stdout


def test_a_wide_fanout_tells_the_queue_that_lost_it(explain):
    names = [f"q{index}" for index in range(100)]
    document = scenario(
        publisher={"exchange": "all"},
        exchanges=[{"name": "all", "type": "fanout"}],
        queues=[{"name": name, "arguments": {"x-message-ttl": 10} if name == "q77" else {}} for name in names],
        bindings=[{"source": "all", "destination": name} for name in names],
        consumers=[],
    )
    story = explain(document)
    assert "The copy for 'q77' is destroyed" in str(story)
    assert len(str(story).splitlines()) < 50
    assert (len(story.to_dict()["queues"]), story.to_dict()["queues_left_out"]) == (100, 92)


def test_strikes_after_the_first_thousand_are_found(explain):
    faults = [{"kind": "disk_stall", "every": "10ms", "for": "1ms"}]
    story = explain(scenario({"handler": {"time": "100ms"}}, {"start": "20.005s", "count": 1}, faults=faults))
    (fault,) = story.to_dict()["faults"]
    assert fault["count"] == 10
    assert [strike["at"] for strike in fault["strikes"]] == [20.01, 20.02, 20.1]


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        ("17", "such as shop/1"),
        ("shop/0", "a number from 1"),
        ("shop/1x", "not the name of a message"),
        ("shop/", "not the name of a message"),
        ("shpo/1", "no publisher is called 'shpo'.*'shop'"),
        ("shop/4", "not produced: the last in this run is shop/3"),
    ],
)
def test_a_wrong_name_is_refused(explain, message, complaint):
    with pytest.raises(brokersim.InputError, match=complaint):
        explain(scenario(), message)


def test_a_message_that_fell_due_in_a_crash_is_refused(explain):
    faults = [{"kind": "publisher_crash", "at": "1.5s", "for": "3s"}]
    with pytest.raises(brokersim.InputError, match="its publisher was down when it should have sent it"):
        explain(scenario(publisher={"rate": "1/s", "count": 10}, faults=faults), "shop/4")


def test_the_command_and_python_tell_the_same_story(save, tmp_path):
    path = save(scenario({"handler": {"time": {"exponential": "1s"}}}))
    story = brokersim.load(path).set("network.rtt", "8ms").run(seed=7).explain("shop/2")
    options = ("explain", path, "shop/2", "--seed", 7, "--set", "network.rtt=8ms")
    assert launch(*options).stdout == f"{story}\n"
    assert launch(*options, "--json", "--report", tmp_path / "story.html").stdout == story.to_json()
    assert "Sequence chart of shop/2" in (tmp_path / "story.html").read_text()
    assert launch("explain", path, "shop/9").returncode == 2


def test_a_report_tells_the_example_of_each_cause(save, tmp_path):
    publishers = [{"name": "shop", "routing_key": "work", "count": 1}, {"name": "a/b", "routing_key": "x", "count": 1}]
    path = save(scenario({"handler": FAILS | {"on_failure": "reject"}}, publishers=publishers))
    launch("run", path, "--report", tmp_path / "command.html")
    brokersim.load(path).run().save_report(tmp_path / "python.html")
    page = (tmp_path / "command.html").read_text()
    assert "<summary>shop/1: lost (rejected)" in page
    assert "<summary>a/b/1: lost (unroutable)" in page
    assert page == (tmp_path / "python.html").read_text()


def test_the_chart_has_a_lane_for_each_party_and_a_row_for_each_step(explain):
    story = explain(scenario())
    ax = story.plot(Figure().add_subplot())
    lanes = [label.get_text() for label in ax.get_xticklabels()]
    assert lanes == ["publisher\nshop", "broker's\nexchanges", "queue\nwork", "consumer\nworker"]
    assert [text.get_text() for text in ax.texts if text.get_text()] == events(story)
