"""Runs two builds of the command on the same inputs, lists what differs, and then times both by turns."""

import argparse
import hashlib
import os
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FORMATS = ROOT / "tests" / "formats" / "1"
WITH_TRACE = ["--json", "--trace", "trace.csv"]
PIPELINE = ["run", ROOT / "benchmarks" / "pipeline.yaml"]
BENCHMARKS = {
    "pipeline": [*PIPELINE, "--set", "publishers[0].count=3000000"],
    "pipeline with a trace": [*PIPELINE, "--set", "publishers[0].count=1000000", "--trace", "/dev/null"],
    "retries and faults": ["sweep", ROOT / "scenarios" / "orders.yaml", "--seeds", "8", "--jobs", "1"],
    "hunt": ["hunt", ROOT / "scenarios" / "weaknesses" / "unconfirmed-second-hop-fixed.yaml", "--jobs", "1"],
}


def commands(invented):
    yield from (["keys"], ["keys", "--json"], ["schema"], ["examples"], ["--help"], ["init"])
    for example in sorted((ROOT / "scenarios").rglob("*.yaml")):
        yield ["run", example, *WITH_TRACE]
        yield from ([command, example] for command in ("run", "show", "estimate", "audit"))
        if example.parent.name == "weaknesses":
            yield ["hunt", example, "--budget", "100", "--json"]
    for export in sorted((ROOT / "tests").rglob("*.json")):
        if not export.is_relative_to(ROOT / "tests" / "conformance") and export.parent != FORMATS:
            yield ["audit", export, "--json"]
    scenario = FORMATS / "scenario.yaml"
    for form in ([], ["--json"]):
        yield ["compare", scenario, *form]
        yield ["sweep", scenario, "--vary", "consumers.c.prefetch=1,2", "--seeds", "2", *form]
        yield ["script", FORMATS / "script.yaml", *form]
        yield ["calibrate", FORMATS / "timings.csv", "--check", *form]
    for number, scenario in enumerate(invented):
        yield ["run", scenario, *WITH_TRACE]
        if number % 10 == 0:
            yield ["explain", scenario, "p1/7"]


def outcome(program, arguments):
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([program.resolve(), *arguments], capture_output=True, cwd=folder)
        written = [hashlib.sha256(file.read_bytes()).digest() for file in Path(folder).iterdir()]
    return done.returncode, hashlib.sha256(done.stdout).digest(), done.stderr, written


def seconds_of(program, arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    if subprocess.run([program, *arguments], stdout=subprocess.DEVNULL).returncode > 1:
        sys.exit(f"{program} could not run a benchmark")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for program in ("before", "after", "invent"):
        parser.add_argument(program, type=Path)
    parser.add_argument("--scenarios", type=int, default=1000, help="how many random ones; default: 1000")
    parser.add_argument("--rounds", type=int, default=5, help="of each benchmark, or 0; default: 5")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        subprocess.run([options.invent, folder, str(options.scenarios)], check=True)
        lines = list(commands([Path(folder, f"{seed}.yaml") for seed in range(1, options.scenarios + 1)]))
        pairs = list(pool.map(lambda line: (outcome(options.before, line), outcome(options.after, line)), lines))
    different = [line for line, (before, after) in zip(lines, pairs, strict=True) if before != after]
    for line in different:
        print("differs: brokersim", *line)
    errors = sum(before[0] not in (0, 1) for before, _ in pairs)
    if errors > len(lines) / 10:
        sys.exit(f"{errors} of {len(lines)} commands end in an error, so they compare next to nothing.")
    print(f"{len(different)} of {len(lines)} commands differ; {errors} ended in an error before.")

    for name, line in BENCHMARKS.items() if options.rounds else ():
        rounds = [(seconds_of(options.before, line), seconds_of(options.after, line)) for _ in range(options.rounds)]
        before, after = map(min, zip(*rounds, strict=True))
        print(f"{name}: {before:.3f} s before, {after:.3f} s now, {after / before:.2f} times as long")
    return 1 if different else 0


if __name__ == "__main__":
    sys.exit(main())
