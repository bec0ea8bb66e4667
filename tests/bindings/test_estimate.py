import json
import subprocess
from pathlib import Path

import brokersim

SCENARIO = Path(__file__).parents[2] / "scenarios/patterns/retry-through-a-delay-queue.yaml"


def test_python_and_the_command_give_the_same_estimate():
    estimate = brokersim.load(SCENARIO).estimate()
    assert estimate.to_dict()["paths"][0]["calls"] == 4
    assert estimate.to_dict() == json.loads(subprocess.check_output(["brokersim", "estimate", SCENARIO, "--json"]))
    assert repr(estimate) + "\n" == subprocess.check_output(["brokersim", "estimate", SCENARIO], text=True)
