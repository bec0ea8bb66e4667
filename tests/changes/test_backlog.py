"""Messages that a queue holds when the run starts."""

import pytest
from plans import QUORUM, objections, reader, result_of, system, worker

import brokersim


@pytest.mark.parametrize("arguments", [{}, QUORUM])
@pytest.mark.parametrize("fault", ["power_loss", "broker_kill"])
@pytest.mark.parametrize("nodes", [1, 3])
def test_it_counts_as_produced_and_no_crash_takes_it(arguments, fault, nodes):
    faults = [{"kind": fault, "at": "1ms"}]
    keys = {"publishers": [], "consumers": [reader("work", 10)], "broker": {"nodes": nodes}}
    result = result_of(arguments=arguments, faults=faults, **keys)
    assert [result["messages"][key] for key in ("produced", "processed", "duplicates")] == [3000, 3000, 0]
    assert (objections(result), result["publishers"]) == ([], {})


def test_it_is_ahead_of_all_that_is_published():
    result = result_of(consumers=[worker("1ms")])
    assert (result["messages"]["reordered"], result["queues"]["work"]["max_depth"]) == (0, 3000)


@pytest.mark.parametrize("publishers", [{}, {"publishers": []}])
def test_as_a_dead_letter_it_has_the_key_that_leads_to_its_queue(publishers):
    result = result_of(
        arguments={"x-message-ttl": 1000, "x-dead-letter-exchange": "failed"},
        exchanges=[{"name": "in"}, {"name": "failed"}],
        bindings=[
            {"source": "in", "destination": "work", "routing_key": "placed"},
            {"source": "failed", "destination": "dead", "routing_key": "placed"},
        ],
        shop={"routing_key": "placed", "until": "0s", "count": 1},
        **publishers,
    )
    assert (result["messages"]["lost"], result["queues"]["dead"]["ready"] >= 3000) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "backlog", "error"),
    [
        ({"x-max-length": 10}, 11, "holds at most 10 messages"),
        ({"x-max-length-bytes": 1000}, {"messages": 11, "size": 100}, "holds at most 1,000 bytes"),
        ({"x-queue-type": "stream"}, 1, "is not simulated"),
    ],
)
def test_a_backlog_that_the_queue_could_not_hold_is_refused(arguments, backlog, error):
    with pytest.raises(brokersim.InputError, match=error):
        result_of(arguments=arguments, backlog=backlog)


def test_strategies_are_compared_on_the_publishers_alone():
    runs = system(until=1, consumers=[worker("1ms")]).compare(["single", "async"]).to_dict()["runs"]
    assert [round(run["throughput"], -1) for run in runs] == [100, 100]


def test_a_hunt_shrinks_a_backlog():
    scenario = system(publishers=[], consumers=[worker("1ms", ack="no_ack")])
    (finding, *_) = scenario.hunt(kinds=["consumer_crash"], budget=20).to_dict()["findings"]
    assert (finding["cause"], finding["messages"]) == ("auto_ack", 1)
