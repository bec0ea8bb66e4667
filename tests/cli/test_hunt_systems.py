import json

import pytest
import yaml
from command import launch
from hunted_systems import QUORUM, brokersim, careful_publisher, side_by_side

WEAKNESSES = {
    "early_ack": ("consumers", {"ack": "before_handler"}),
    "publisher_crash": ("publishers", {"outbox": {"store": "memory"}}),
    "broker_down": ("publishers", {"outbox": {"store": "durable", "mark": "on_send"}}),
    "not_synced": ("queues", {"arguments": {}}),
    "expired": ("queues", {"arguments": QUORUM | {"x-message-ttl": 300_000}}),
    "delivery_limit": ("queues", {"arguments": QUORUM | {"x-delivery-limit": 1}}),
    "overflow": ("queues", {"arguments": QUORUM | {"x-max-length": 2000}}),
}


def hunt(scenario, folder, *arguments):
    status, found = brokersim("hunt", scenario, folder, *arguments)
    assert status == (found["verdict"]["status"] != "pass")
    return found


def summary(folder, *arguments):
    """Of the scenario that was last hunted there."""
    return launch("hunt", folder / "scenario.json", *arguments).stdout


def places(found):
    """The first queue of each path that has each cause."""
    return {each["cause"]: {path["queues"][0] for path in each["paths"]} for each in found["findings"]}


def assert_replays(found, folder):
    for number, finding in enumerate(found["findings"], 1):
        status, result = brokersim("run", yaml.safe_load((folder / f"breach-{number}.yaml").read_text()), folder)
        kinds = [each["kind"] for each in result["verdict"]["objections"]]
        assert (status, finding["cause"] in [*kinds, *result["lost_by_cause"], *result["failed_by_cause"]]) == (1, True)


def one_path(arguments=None, publisher=None, consumer=None, **keys):
    return {
        "queues": [{"name": "jobs", "arguments": QUORUM | (arguments or {})}],
        "publishers": [careful_publisher("api", routing_key="jobs", rate="10/s") | (publisher or {})],
        "consumers": [
            {"name": "worker", "queue": "jobs", "prefetch": 10, "handler": {"time": "5ms"}} | (consumer or {})
        ],
        "expect": {"lost": 0},
    } | keys


@pytest.mark.parametrize("cause", WEAKNESSES)
def test_one_weak_path_of_a_hundred_is_found_and_named(cause, tmp_path):
    scenario = side_by_side(100, rates=(1,))
    weak = 14 * list(WEAKNESSES).index(cause)
    part, change = WEAKNESSES[cause]
    scenario[part][weak] |= change
    found = hunt(scenario, tmp_path, "--out", tmp_path)
    assert cause in places(found)
    assert set().union(*places(found).values()) == {f"q{weak}"}
    assert_replays(found, tmp_path)


def test_a_hundred_safe_paths_pass_on_one_screen(tmp_path):
    found = hunt(side_by_side(100), tmp_path)
    assert found["verdict"] == {"status": "pass", "doubts": []}
    assert (found["coverage"]["paths"], found["coverage"]["kinds_of_path"]) == (100, 3)
    text = summary(tmp_path, "--budget", 300)
    assert len(text.splitlines()) <= 30
    assert "100 paths of 3 kinds" in text
    assert "confirm.window=100" in text


def test_all_seven_are_found_among_a_thousand_paths(tmp_path):
    scenario = side_by_side(1000, rates=(1,))
    for number, (part, change) in enumerate(WEAKNESSES.values()):
        scenario[part][999 - 150 * number] |= change
    found = hunt(scenario, tmp_path)
    for number, cause in enumerate(WEAKNESSES):
        paths = [path for each in found["findings"] if each["cause"] == cause for path in each["paths"]]
        assert [f"q{999 - 150 * number}"] in [path["queues"] for path in paths]


def test_findings_that_share_a_fix_are_told_once(tmp_path):
    scenario = side_by_side(100, rates=(1,))
    for publisher in scenario["publishers"]:
        publisher["outbox"]["mark"] = "on_send"
    found = hunt(scenario, tmp_path, "--budget", 300)
    assert len(found["findings"]) > 2
    assert {finding["fix"] for finding in found["findings"]} == {1}
    text = summary(tmp_path, "--budget", 300)
    assert (text.count("Prevented by"), "On 100 paths" in text, len(text.splitlines()) <= 45) == (1, True, True)


def with_one_publisher(scenario):
    scenario["publishers"] = [careful_publisher("p", exchange="events", routing_key="all", rate="2/s")]
    for binding in scenario["bindings"]:
        binding["routing_key"] = "all"


def with_a_class_for_each(scenario):
    classes = [{"name": each["name"], "routing_key": each["routing_key"]} for each in scenario["publishers"]]
    scenario["publishers"] = [careful_publisher("p", exchange="events", rate="20/s", classes=classes)]


def with_one_dead_letter_queue(scenario):
    address = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "parked"}
    for queue in scenario["queues"]:
        queue["arguments"] |= address
    scenario["queues"].append({"name": "parked", "arguments": QUORUM})


def with_one_database(scenario):
    scenario["downstreams"] = [{"name": "db", "time": "1ms", "capacity": 10, "when_down": "hang"}]
    for consumer in scenario["consumers"]:
        consumer["handler"]["downstream"] = "db"


def with_one_connection(scenario):
    for consumer in scenario["consumers"]:
        consumer["connection"] = "service"


@pytest.mark.parametrize(
    "join",
    [with_one_publisher, with_a_class_for_each, with_one_dead_letter_queue, with_one_database, with_one_connection],
)
def test_what_paths_have_in_common_hides_no_weak_one(join, tmp_path):
    scenario = side_by_side(20, rates=(1,))
    join(scenario)
    scenario["queues"][7]["arguments"] = {}
    scenario["consumers"][19]["ack"] = "before_handler"
    found = hunt(scenario, tmp_path, "--out", tmp_path)
    assert places(found) == {"not_synced": {"q7"}, "early_ack": {"q19"}}
    assert_replays(found, tmp_path)


def test_a_limit_that_only_two_publishers_reach_together_is_reached(tmp_path):
    scenario = side_by_side(20, rates=(2,))
    scenario["queues"][3]["arguments"]["x-max-length"] = 1900
    options = ["--max-downtime", "10min", "--budget", 100]
    assert hunt(scenario, tmp_path, *options)["verdict"]["status"] == "pass"
    scenario["publishers"].append(scenario["publishers"][3] | {"name": "another"})
    assert places(hunt(scenario, tmp_path, *options)) == {"overflow": {"q3"}}


def test_paths_of_one_kind_each_meet_their_limits_at_their_own_rate(tmp_path):
    scenario = side_by_side(3)
    for publisher, queue, rate in zip(scenario["publishers"], scenario["queues"], (5, 11, 12), strict=True):
        publisher["rate"] = f"{rate}/s"
        queue["arguments"]["x-max-length"] = 6000
    found = hunt(scenario, tmp_path, "--max-downtime", "10min", "--budget", 20)
    assert (found["coverage"]["kinds_of_path"], places(found)) == (1, {"overflow": {"q1", "q2"}})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"x-max-length": 1000}, "overflow"),
        ({"x-max-length-bytes": 5_000_000}, "overflow"),
        ({"x-message-ttl": 590_000}, "expired"),
        ({"x-delivery-limit": 2}, "delivery_limit"),
    ],
)
def test_the_load_and_the_outage_are_sized_to_a_limit(arguments, cause, tmp_path):
    found = hunt(one_path(arguments), tmp_path, "--max-downtime", "10min", "--budget", 3, "--out", tmp_path)
    assert list(places(found)) == [cause]
    assert [limit["standing"] for limit in found["coverage"]["limits"]] == ["reached"]
    assert_replays(found, tmp_path)


def test_a_queue_that_expires_is_left_alone_for_long_enough(tmp_path):
    found = hunt(one_path({"x-expires": 500_000}), tmp_path, "--max-downtime", "10min", "--budget", 2)
    assert "x-expires" in found["findings"][0]["meaning"] + found["findings"][0]["prevented_by"]


@pytest.mark.parametrize(("publisher", "downtime"), [({}, "1min"), ({"count": 900}, "1h")])
def test_a_limit_beyond_the_downtime_or_the_count_is_no_finding(publisher, downtime, tmp_path):
    found = hunt(one_path({"x-max-length": 1000}, publisher), tmp_path, "--max-downtime", downtime, "--budget", 100)
    assert found["verdict"]["status"] == "pass"
    assert [limit["standing"] for limit in found["coverage"]["limits"]] == ["out_of_reach"]


def test_a_dead_letter_queue_is_filled_through_the_queue_before_it(tmp_path):
    address = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "parked"}
    scenario = one_path(address | {"x-message-ttl": 200_000})
    scenario["queues"].append({"name": "parked", "arguments": QUORUM | {"x-max-length": 3000}})
    (finding,) = hunt(scenario, tmp_path, "--budget", 3, "--kinds", "consumer_crash")["findings"]
    assert (finding["cause"], "'parked'" in finding["prevented_by"]) == ("overflow", True)


def test_a_backlog_is_piled_up_to_the_alarm(tmp_path):
    impatient = {"outbox": "none", "blocked_timeout": "10s"}
    scenario = one_path(publisher=impatient, broker={"memory_alarm": {"messages": 20_000}})
    found = hunt(scenario, tmp_path, "--budget", 2, "--kinds", "consumer_crash")
    assert "blocked_by_alarm" in places(found)


def test_a_limit_too_large_to_reach_is_no_pass(tmp_path):
    scenario = one_path({"x-max-length": 10_000_000}, {"rate": "5000/s"}, {"handler": {"time": "50us"}}, duration="1s")
    assert hunt(scenario, tmp_path, "--budget", 5)["verdict"]["status"] == "undecided"
    assert "UNDECIDED" in summary(tmp_path, "--budget", 5).splitlines()[0]
    assert "x-max-length of queue 'jobs'" in summary(tmp_path, "--budget", 5).splitlines()[0]


def test_a_path_that_the_budget_leaves_out_is_no_pass(tmp_path):
    found = hunt(side_by_side(10), tmp_path, "--budget", 3)
    assert (found["verdict"]["status"], found["tried"]["schedules"]) == ("undecided", 3)
    assert found["coverage"]["untested_paths"]


def test_no_real_handler_takes_no_time(tmp_path):
    scenario = one_path(publisher={"count": 200, "rate": "100/s"})
    scenario["consumers"] = [{"name": "worker", "queue": "jobs", "client": "celery", "restart_after": "1s"}]
    found = hunt(scenario, tmp_path, "--out", tmp_path)
    assert (list(places(found)), found["assumed"]["consumers.worker.handler.time"]) == (["early_ack"], "100us")
    assert_replays(found, tmp_path)


def test_a_consumer_that_cannot_keep_up_fails_the_hunt(tmp_path):
    scenario = one_path(publisher={"rate": "1000/s"}, consumer={"handler": {"time": "1s"}})
    found = hunt(scenario, tmp_path, "--budget", 10, "--out", tmp_path)
    assert "consumer 'worker' cannot keep up" in summary(tmp_path, "--budget", 10).splitlines()[0]
    assert_replays(found, tmp_path)


def test_of_two_branches_that_meet_the_careless_one_is_blamed(tmp_path):
    scenario = {
        "exchanges": [{"name": "orders", "type": "fanout"}],
        "queues": [{"name": name, "arguments": QUORUM} for name in ("billing", "shipping", "mail")],
        "bindings": [{"source": "orders", "destination": name} for name in ("billing", "shipping")],
        "broker": {"nodes": 3, "leaders": {"mail": "node2"}},
        "network": {"cluster_rtt": "2ms"},
        "publishers": [careful_publisher("shop", exchange="orders", count=100, rate="200/s")],
        "consumers": [
            {
                "name": name,
                "queue": queue,
                "handler": {"time": "1ms", "publish": {"routing_key": "mail", "confirm": waits}},
            }
            for name, queue, waits in [("biller", "billing", True), ("shipper", "shipping", False)]
        ]
        + [{"name": "mailer", "queue": "mail"}],
    }
    found = hunt(scenario, tmp_path, "--budget", 1000)
    assert set().union(*places(found).values()) == {"shipping"}
    assert "consumers.shipper" in found["findings"][0]["prevented_by"]


def test_what_expect_says_of_the_whole_system_is_not_held_against_a_path(tmp_path):
    scenario = side_by_side(5, rates=(2,))
    scenario["expect"] |= {"processed": {"min": 300}, "queues.q2.lost": 0, "consumers.c3.processed": {"min": 1}}
    assert hunt(scenario, tmp_path, "--kinds", "broker_kill", "--budget", 200)["verdict"]["status"] == "pass"


def test_a_loss_that_each_path_may_have_is_too_much_for_all_together(tmp_path):
    scenario = side_by_side(10, rates=(2,))
    scenario["expect"] = {"lost": {"max": 300}}
    for queue in scenario["queues"]:
        queue["arguments"]["x-message-ttl"] = 10_000
    for publisher in scenario["publishers"]:
        publisher["count"] = 100
    assert "expired" in places(hunt(scenario, tmp_path, "--kinds", "consumer_crash"))


def test_a_longer_run_invents_nothing(tmp_path):
    address = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "parked"}
    keeps = {"x-dead-letter-strategy": "at-least-once", "x-overflow": "reject-publish"}
    scenario = one_path(
        address | keeps, consumer={"handler": {"time": "5ms", "failure_rate": 0.1, "on_failure": "reject"}}
    )
    scenario["queues"].append({"name": "parked", "arguments": QUORUM | {"x-message-ttl": 600_000}})
    found = hunt(scenario, tmp_path, "--budget", 100)
    assert found["verdict"]["status"] == "pass"
    assert any(note.endswith("without any fault: expired.") for note in found["notes"])


def test_the_written_scenario_keeps_the_topology_and_passes_once_it_is_repaired(tmp_path):
    scenario = side_by_side(20, rates=(2,))
    scenario["consumers"][11]["ack"] = "before_handler"
    hunt(scenario, tmp_path, "--kinds", "consumer_crash", "--budget", 100, "--out", tmp_path / "breach.json")
    breach = json.loads((tmp_path / "breach.json").read_text())
    assert (len(breach["queues"]), [each["name"] for each in breach["consumers"]]) == (20, ["c11"])
    assert brokersim("run", breach, tmp_path, "--set", "consumers.c11.ack=after_handler")[0] == 0


def test_any_number_of_threads_covers_a_system_alike(tmp_path):
    scenario = side_by_side(12)
    scenario["publishers"][4]["confirm"]["strategy"] = "none"
    scenario["queues"][9]["arguments"]["x-max-length"] = 100
    assert hunt(scenario, tmp_path, "--budget", 300, "--jobs", 1) == hunt(
        scenario, tmp_path, "--budget", 300, "--jobs", 4
    )
