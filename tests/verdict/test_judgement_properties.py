"""What must hold of the verdict on any system. BROKERSIM_TEST_SCENARIOS sets how many each test tries."""

import os

import pytest
from judged import counts, kinds, run
from random_systems import HEALING_FAULTS, System

SEEDS = range(int(os.environ.get("BROKERSIM_TEST_SCENARIOS", "12")))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_safe_configuration_never_reports_a_loss(seed):
    system = System(seed)
    assert counts(run(system.keys), "processed", "duplicates") == (40, 0)
    system.add_faults()
    result = run(system.keys)
    assert counts(result, "processed", "lost", "failed") == (result["messages"]["produced"], 0, 0)
    assert set(kinds(result)) <= {"nothing_produced"}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_safe_system_passes_wherever_it_is_cut_off_under_recurring_faults(seed):
    system = System(seed)
    del system.publisher["count"]
    system.keys["broker"] = {"nodes": system.dice.choice([1, 3])}
    system.keys["faults"] = [
        {"kind": kind, "every": "5s", "for": "1s"} for kind in system.dice.sample(HEALING_FAULTS, 2)
    ]
    for milliseconds in system.dice.sample(range(20_001, 21_500), 3):
        assert kinds(run(system.keys | {"duration": f"{milliseconds}ms"})) == []


def swallow_failures(system, worker):
    worker["handler"].update(failure_rate=0.3, on_failure="ack")


def remove_route(system, worker):
    system.keys["faults"].append({"kind": "binding_removed", "target": worker["queue"], "at": "525ms", "for": "1s"})


def drop_on_one_path(system, worker):
    worker["handler"]["publish"] = {"routing_key": "nowhere"}


@pytest.mark.parametrize("weaken", [swallow_failures, remove_route, drop_on_one_path])
@pytest.mark.parametrize("seed", SEEDS)
def test_adding_a_branch_never_hides_a_loss(seed, weaken):
    system = System(seed)
    worker = system.dice.choice(system.workers)
    weaken(system, worker)
    result = run(system.keys)
    before = result["messages"]["lost"]
    # A queue that dead-letters at least once keeps what has no route at all, so then the worker still gets everything.
    got_all = result["consumers"][worker["name"]]["processed"] == 40 * system.copies_for(worker["queue"])
    assert before > 1 or (weaken is remove_route and got_all)
    if weaken is drop_on_one_path:
        assert before == 40
    system.add_branch()
    # A branch shifts the moments at which the others' messages meet a fault.
    assert run(system.keys)["messages"]["lost"] >= before - (1 if weaken is remove_route else 0)


def keep_steady(system, worker, utilisation):
    """An endless random load that keeps this worker so busy."""
    del system.publisher["count"]
    system.publisher["rate"] = {"poisson": "20/s"}
    calls = 20 * system.copies_for(worker["queue"]) / (1 - worker["handler"].get("failure_rate", 0))
    # A handler that publishes onward also waits for the confirm.
    seconds = utilisation / calls - (0.0015 if "publish" in worker["handler"] else 0)
    worker["handler"]["time"] = {"exponential": f"{seconds * 1e6:.0f}us"}


def reject_everything(system, worker):
    (queue,) = [queue for queue in system.keys["queues"] if queue["name"] == worker["queue"]]
    queue["arguments"].update({"x-dead-letter-exchange": "", "x-dead-letter-routing-key": system.add_queue("dead", [])})
    worker["handler"].update(failure_rate=1, on_failure="reject")


def lose_later(system, worker):
    del system.publisher["count"], system.publisher["outbox"]
    system.publisher["confirm"] = {"strategy": "none"}
    system.keys["faults"].append({"kind": "black_hole", "target": "p", "at": "50s", "for": "5min"})


def listen_to_nothing(system, worker):
    system.keys["consumers"].append({"name": "deaf", "queue": system.add_queue("misspelt", [])})


def strike(system, kind, target, downtime):
    system.keys["faults"].append({"kind": kind, "target": target, "at": "1s", "for": downtime})


def never_reconnect(system, worker):
    system.publisher["reconnect"] = False
    strike(system, "connection_reset", "p", "0s")


AILMENTS = {
    None: lambda system, worker: strike(system, "consumer_crash", worker["name"], "2s"),
    "lost": swallow_failures,
    "overload": lambda system, worker: keep_steady(system, worker, 1.5),
    "nothing_finished": reject_everything,
    "fault_not_over": lose_later,
    "unreachable_consumer": listen_to_nothing,
    "client_gone": lambda system, worker: strike(system, "consumer_crash", worker["name"], "forever"),
    "stuck": never_reconnect,
}


@pytest.mark.parametrize("change", [System.add_pass_through, System.add_unrelated_paths])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_pass_through_hop_or_unrelated_paths_change_no_verdict(seed, change):
    for ailment, afflict in AILMENTS.items():
        system = System(seed)
        afflict(system, system.workers[-1])
        before = kinds(run(system.keys))
        assert ailment in before if ailment else before == []
        change(system)
        assert kinds(run(system.keys)) == before, ailment


@pytest.mark.parametrize("seed", SEEDS)
def test_a_healthy_steady_system_passes_and_a_tenth_too_much_load_does_not(seed):
    def verdict(utilisation, faults):
        system = System(seed)
        worker = system.dice.choice(system.workers)
        keep_steady(system, worker, utilisation)
        return run(system.keys | {"faults": faults})["verdict"]["objections"], worker["name"]

    assert verdict(0.9, [])[0] == []
    assert verdict(0.6, [{"kind": "consumer_crash", "every": "9.9s", "for": "1s"}])[0] == []
    objections, name = verdict(1.1, [])
    assert [(objection["kind"], objection["subject"]) for objection in objections] == [("overload", name)]
