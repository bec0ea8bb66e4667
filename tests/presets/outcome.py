"""Runs a scenario, and keeps of its result what does not depend on exact timing."""

import csv
import json
import subprocess
from pathlib import Path

from .cases import Case, Tree


class RunError(Exception):
    pass


def outcome_of(brokersim: str, command: str, case: Case, scenario: Tree, file: Path) -> str:
    """In words. The scenario, its result, its trace and its errors stay beside `file`."""
    file.write_text(json.dumps(scenario, indent=1))
    trace = file.with_suffix(".csv")
    done = subprocess.run(
        [brokersim, command, file, "--json", "--trace", trace], capture_output=True, text=True, timeout=300
    )
    file.with_suffix(".json").write_text(done.stdout)
    file.with_suffix(".log").write_text(done.stderr)
    if done.returncode not in (0, 1):
        raise RunError(f"brokersim {command} {file} ended with status {done.returncode}: {done.stderr.strip()}")
    result = json.loads(done.stdout)
    if not all(fault["fired"] for fault in result["faults"]):
        raise RunError(f"the fault of {file} never struck")
    with trace.open() as rows:
        processed = [int(row["number"]) for row in csv.DictReader(rows) if row["event"] == "processed"]
    return _in_words(result["messages"], processed, len(case.times))


def _in_words(messages: Tree, processed: list[int], count: int) -> str:
    facts = {
        "loses": messages["lost"] > 0,
        # A process that has died produces nothing, which its callers notice as they do an exception.
        "fails": messages["failed"] > 0 or messages["produced"] < count,
        # Several show that more than the running call went on after a close.
        "duplicates one": messages["duplicates"] == 1,
        "duplicates several": messages["duplicates"] > 1,
        "leaves some": messages["pending"] > 0,
        "stays away": count not in processed,
    }
    return ", ".join(fact for fact, holds in facts.items() if holds) or "all processed"
