"""Times sweeps and hunts with the `brokersim` on the PATH. Run it on an idle machine; it exits 1 if a target is missed.

python benchmarks/experiments.py [scaling] [weaknesses] [repairs]
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

WEAKNESSES = Path(__file__).parents[1] / "scenarios" / "weaknesses"


def timed(*arguments: object) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(["brokersim", *map(str, arguments), "--json"], stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"brokersim {arguments} exited with {done.returncode}")
    return time.perf_counter() - start, done.stdout


def hunt(path: Path, *arguments: object) -> tuple[float, Any]:
    seconds, output = timed("hunt", path, *arguments)
    return seconds, json.loads(output)


def scaling() -> bool:
    """Two threads are at least 1.8 times as fast as one, with the same bytes."""
    sweep = ["sweep", WEAKNESSES / "early-ack-fixed.yaml", "--vary", "consumers.worker.prefetch=1,5,20,100"]
    runs = {jobs: [] for jobs in (1, 2)}
    for jobs in (1, 2) * 3:
        runs[jobs].append(timed(*sweep, "--seeds", 1000, "--jobs", jobs))
    one, two = (statistics.median(seconds for seconds, _ in each) for each in runs.values())
    is_identical = len({output for each in runs.values() for _, output in each}) == 1
    print(f"sweep: {4000 / one:,.0f} runs/s on one thread, {one / two:.2f} times that on two; same: {is_identical}")
    seconds, _ = hunt(WEAKNESSES / "early-ack-fixed.yaml", "--budget", 4000, "--jobs", 1)
    print(f"hunt: {4000 / seconds:,.0f} schedules/s on one thread")
    return is_identical and one / two >= 1.8


def weaknesses() -> bool:
    """A hunt with the default budget finds each loss within 10 s, and shrinks it to at most 2 faults."""
    met = True
    for path in sorted(set(WEAKNESSES.glob("*.yaml")) - set(WEAKNESSES.glob("*-fixed.yaml"))):
        seconds, found = hunt(path)
        losses = [each for each in found["findings"] if each["kind"] == "lost"]
        sizes = ", ".join(f"{each['cause']} {len(each['faults'])}/{each['messages']}" for each in losses)
        print(f"{path.stem:32}{seconds:5.1f} s  faults/messages: {sizes or 'NOTHING FOUND'}")
        met &= seconds <= 10 and any(len(each["faults"]) <= 2 for each in losses)
    return met


def repairs() -> bool:
    """Each repair passes 10,000 schedules."""
    met = True
    for path in sorted(WEAKNESSES.glob("*-fixed.yaml")):
        seconds, found = hunt(path, "--budget", 10_000)
        counts = ", ".join(f"{found['tried'][each]:,} {each}" for each in ("passed", "breached", "undecided"))
        print(f"{path.stem:32}{seconds:5.1f} s  {counts}", flush=True)
        met &= found["tried"]["passed"] == 10_000
    return met


if __name__ == "__main__":
    parts = {part.__name__: part for part in (scaling, weaknesses, repairs)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"unknown: {', '.join(unknown)}\n{__doc__}")
    results = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(0 if all(results) else 1)
