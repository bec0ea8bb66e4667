"""BROKERSIM_TEST_HUNTS=200 tries that many random systems for each property."""

import os
import random

import pytest
from hunted_systems import SafeSystem, any_fault, brokersim, weaken

SEEDS = range(int(os.environ.get("BROKERSIM_TEST_HUNTS", "3")))
LONGEST_SECONDS = 300


def hunt(scenario, folder, *arguments):
    return brokersim("hunt", scenario, folder, "--max-downtime", f"{LONGEST_SECONDS}s", *arguments)


def broken_by_one_fault(seed, folder):
    """A system that passes without faults, a fault, and the kinds of objection that it brings about."""
    luck = random.Random(seed)
    while True:
        scenario = SafeSystem(luck.randrange(2**31)).scenario
        weaken(scenario, luck)
        # Long enough for the fault to heal, and a slow fsync that it began last, with the load going on meanwhile.
        longer = scenario | {"duration": f"{3 * LONGEST_SECONDS}s"}
        for _ in range(12 if brokersim("run", longer, folder)[0] == 0 else 0):
            fault = any_fault(scenario, luck, LONGEST_SECONDS)
            _, result = brokersim("run", longer | {"faults": [fault]}, folder)
            if result["verdict"]["status"] == "fail":
                return scenario, fault, result


@pytest.mark.parametrize("seed", SEEDS)
def test_whatever_one_fault_breaks_the_hunt_finds(seed, tmp_path):
    scenario, fault, result = broken_by_one_fault(seed, tmp_path)
    status, found = hunt(scenario, tmp_path)
    causes = {finding["cause"] for finding in found["findings"]}
    expected = {each["cause"] for each in result["causes"]} or {result["verdict"]["objections"][0]["kind"]}
    assert (status, expected - causes) == (1, set()), (fault, causes, found["verdict"])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_safe_configuration_has_no_finding(seed, tmp_path):
    status, found = hunt(SafeSystem(seed).scenario, tmp_path)
    assert (status, found["findings"], found["verdict"]["doubts"]) == (0, [], [])
