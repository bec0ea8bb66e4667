"""Memory and disk use, and the alarms that they raise."""

import pytest
from matplotlib import pyplot

import brokersim

QUORUM = {"x-queue-type": "quorum"}


def outage(broker, arguments=QUORUM):
    """Messages of 100 kB pile up at 10 MB a second for 30 s, and then a consumer comes."""
    return brokersim.Scenario(
        duration="5min",
        broker=broker,
        queues=[{"name": "jobs", "arguments": arguments}],
        publishers=[{"name": "api", "routing_key": "jobs", "rate": "100/s", "size": "100kB", "until": "30s"}],
        consumers=[{"name": "worker", "queue": "jobs", "prefetch": 10, "start": "30s"}],
    )


def run(scenario):
    return scenario.run().to_dict()


def test_a_backlog_raises_the_memory_alarm_and_its_consumer_clears_it():
    result = outage({"memory_high_watermark": "250MB"}).run()
    forced, lasting = result.to_dict()["alarms"]["periods"]
    # The first alarm rolls the log over, which frees the bodies. The second comes too soon to do that again.
    assert (forced["cause"], forced["at"], forced["for"]) == ("memory", 9, 1)
    assert 30 < lasting["at"] + lasting["for"] < 35
    assert result.to_dict()["messages"]["processed"] == 3000
    assert "first for memory on node1 at 9 s, with 900 messages queued" in str(result)
    assert "memory alarm" in [text.get_text() for text in result.plot_backlog().get_legend().get_texts()]
    pyplot.close("all")


def test_a_backlog_raises_the_disk_alarm_and_its_consumer_clears_it():
    result = run(outage({"memory": "1GB", "disk_free": "2.1GB", "disk_free_limit_relative": 2}, {}))
    first = result["alarms"]["first"]
    assert (first["cause"], first["depth"]) == ("disk", pytest.approx(1000, abs=15))
    assert (result["outcome"], result["messages"]["processed"]) == ("drained", 3000)


def test_an_alarm_that_nothing_clears_is_a_stall():
    result = run(outage({"memory_high_watermark": "250MB"}).set("consumers", []))
    assert (result["outcome"], result["verdict"]["status"]) == ("stalled", "fail")


@pytest.mark.parametrize(("version", "limit"), [("3.13", 400_000_000), ("4.2", 600_000_000)])
def test_the_default_watermark_follows_the_version(version, limit):
    assert run(outage({"memory": "1GB", "version": version}))["resources"]["memory"]["alarm_above_bytes"] == limit


def test_an_alarm_on_one_node_blocks_the_publishers_of_all():
    broker = {"nodes": 3, "leaders": {"jobs": "node3"}, "disk_free": "150MB"}
    result = run(outage(broker, {}).set("publishers.api.node", "node1"))
    assert (result["alarms"]["first"]["node"], result["resources"]["disk"]["node"]) == ("node3", "node3")
    assert result["queues"]["jobs"]["max_depth"] < 2100


def test_each_node_holds_all_of_a_quorum_queue():
    alone, cluster = (run(outage({"nodes": nodes, "memory": "8GB"}))["resources"] for nodes in (1, 3))
    assert cluster["memory"]["peak_bytes"] == pytest.approx(alone["memory"]["peak_bytes"], rel=0.02)


def test_the_log_rolls_over_and_so_bounds_the_memory_of_bodies():
    small, large = (run(outage({"memory": "8GB", "wal_max_size": size}))["resources"] for size in ("64MB", "1GB"))
    assert small["memory"]["peak_bytes"] < 250e6 < 450e6 < large["memory"]["peak_bytes"]


def test_one_message_that_is_never_acknowledged_keeps_all_later_ones_on_disk():
    flowing = outage({"memory": "8GB", "wal_max_size": "20MB"}).set("consumers.worker.start", "1s")
    holder = {"name": "holder", "queue": "jobs", "prefetch": 1, "ack": "never"}
    held = flowing.set("consumers", [*flowing.to_dict()["consumers"], holder])
    assert run(flowing)["resources"]["disk"]["peak_bytes"] < 50e6 < 300e6 < run(held)["resources"]["disk"]["peak_bytes"]


@pytest.mark.parametrize(("arguments", "cause"), [(QUORUM, "memory"), ({}, "disk")])
def test_a_backlog_that_is_there_at_the_start_counts(arguments, cause):
    scenario = outage({"memory_high_watermark": "250MB", "disk_free": "180MB"}, arguments)
    first = run(scenario.set("queues.jobs.backlog", 1500).set("publishers.api.start", "5s"))["alarms"]["first"]
    assert (first["cause"], first["at"], first["depth"]) == (cause, 0, 1500)


def test_an_unknown_machine_leaves_a_large_backlog_undecided():
    scenario = outage({"memory_high_watermark_relative": 0.4})
    large, small = run(scenario), run(scenario.set("publishers.api.size", 100))
    assert (large["assumed"]["broker.memory"], large["assumed"]["broker.disk_free"]) == ("unlimited", "unlimited")
    assert [objection["kind"] for objection in large["verdict"]["objections"]] == ["alarm_untested"]
    assert (large["verdict"]["status"], small["verdict"]["status"]) == ("undecided", "pass")


def test_limits_that_are_not_reached_change_nothing():
    plain, roomy = run(outage({})), run(outage({"memory": "64GB", "disk_free": "1TB"}))
    assert plain["resources"] is None
    assert {key for key in plain if plain[key] != roomy[key]} == {"resources", "assumed"}


@pytest.mark.parametrize(
    ("broker", "complaint"),
    [
        ({"memory_high_watermark": 0.6}, "_relative"),
        ({"memory_high_watermark": "1GB", "memory_high_watermark_relative": 0.5}, "give either"),
        ({"disk_free": "10GB", "disk_free_limit_relative": 1.5}, "broker.memory"),
    ],
)
def test_a_limit_that_is_unclear_is_refused(broker, complaint):
    with pytest.raises(brokersim.InputError, match=complaint):
        outage(broker)
