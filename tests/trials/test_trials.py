"""Load runs that were played on a real broker. Each scenario's `expect` holds what happened there."""

import re
from pathlib import Path

import pytest

import brokersim

HERE = Path(__file__).parent
MISSES = sorted((HERE / "misses").glob("*.yaml"))


@pytest.mark.parametrize("case", sorted((HERE / "cases").glob("*.yaml")), ids=lambda case: case.stem)
def test_the_prediction_is_what_the_real_broker_did(case):
    assert brokersim.load(case).run().to_dict()["verdict"]["objections"] == []


def test_the_manual_lists_the_trials_that_still_differ():
    differing = {case.stem for case in MISSES if brokersim.load(case).run().to_dict()["verdict"]["status"] != "pass"}
    section = (HERE.parents[1] / "docs/accuracy.md").read_text().split("still differ:")[1].split("\n## ")[0]
    assert set(re.findall(r"^\| ([a-z-]+) \|", section, re.MULTILINE)) == differing == {case.stem for case in MISSES}
