"""The stored recordings of RabbitMQ, played by a real client over a socket on `brokersim serve`."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from replay.cases import find_cases
from replay.served import replay_served
from replay.verdict import Verdict

CASES = {str(case.name): case for case in find_cases([Path(__file__).parents[1] / "conformance"])}


@pytest.fixture(scope="module")
def outages(request):
    """These cases spend most of their time waiting, so several are played at once.

    All end before the next test begins, as pytest changes the environment then, which breaks a thread's `exec`.
    """
    chosen = [item.callspec.id for item in request.session.items if item.name.startswith("test_an_outage[")]
    with ThreadPoolExecutor(8) as pool:
        return {name: pool.submit(replay_served, CASES[name]) for name in chosen}


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if not case.bounces])
def test_a_recording(name):
    assert replay_served(CASES[name]) == Verdict("passed")


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.bounces])
def test_an_outage(name, outages):
    assert outages[name].result() == Verdict("passed")
