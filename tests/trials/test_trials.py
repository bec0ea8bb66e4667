"""Load runs that were played on a real broker. Each scenario's `expect` holds what happened there."""

from pathlib import Path

import pytest

import brokersim

CASES = sorted((Path(__file__).parent / "cases").glob("*.yaml"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_the_prediction_is_what_the_real_broker_did(case):
    brokersim.load(case).run().check()
