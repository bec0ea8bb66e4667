"""The large checks of virtual time, on the buggy and fixed programs here. Each exits 1 if it finds a fault.

python tests/programs/in_virtual_time.py hunts [SCHEDULES]
python tests/programs/in_virtual_time.py replays [RUNS] [COMMAND]

`replays` starts COMMAND, by default `brokersim`, afresh for each run. So it tests the Python that this command uses.
"""

import hashlib
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pairs import IN_PYTHON, in_virtual_time


def processor_seconds():
    return sum(sum(resource.getrusage(whose)[:2]) for whose in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def hunts(schedules=1000):
    for pair in IN_PYTHON:
        began, used = time.monotonic(), processor_seconds()
        findings = in_virtual_time(pair, "buggy").set("faults", None).test(hunt=True).findings
        took = f"{time.monotonic() - began:.2f} s ({processor_seconds() - used:.2f} s of CPU)"
        print(f"{pair}: buggy: {[(it.cause, len(it.faults)) for it in findings]} in {took}", flush=True)
        yield bool(findings) and all(len(it.faults) <= 2 for it in findings)
    for pair in IN_PYTHON:
        hunt = in_virtual_time(pair, "fixed").set("faults", None).test(hunt=True, budget=int(schedules))
        print(f"{pair}: fixed: {hunt.to_dict()['tried'] if hunt.passed else hunt}", flush=True)
        yield hunt.passed


def replays(runs=1000, command="brokersim"):
    more = [
        {"kind": "broker_kill", "when": {"enqueued": 7}, "for": "100ms"},
        {"kind": "connection_reset", "target": "shop", "when": {"confirmed": 10}},
    ]
    with tempfile.TemporaryDirectory() as folder:
        file, trace = Path(folder, "shop.yaml"), Path(folder, "trace.csv")

        def play():
            words = [command, "test", file, "--json", "--trace", trace]
            done = subprocess.run(words, capture_output=True, check=False)
            assert done.returncode in (0, 1), done.stderr
            return hashlib.sha256(done.stdout + trace.read_bytes()).digest()

        for number, pair in enumerate(IN_PYTHON):
            scenario = in_virtual_time(pair, "buggy")
            scenario.set("faults", scenario.to_dict().get("faults", []) + more).save(file)
            first, count = play(), len(range(number, int(runs), len(IN_PYTHON)))
            same = sum(play() == first for _ in range(count))
            print(f"{pair}: {same} of {count} replays gave the same result and trace", flush=True)
            yield same == count


if __name__ == "__main__":
    sys.exit(0 if all(list({"hunts": hunts, "replays": replays}[sys.argv[1]](*sys.argv[2:]))) else 1)
