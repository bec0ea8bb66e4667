"""The examples in `--help` work as they are printed."""

import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest
from fake_broker import FakeBroker

EXPORT = Path(__file__).parents[1] / "sim/export.json"
PUBLISHER = Path(__file__).parents[1] / "programs/pika_no_confirms/fixed.py"
BANNER = r"brokersim is listening on \S+\nIt is a broker for tests, and stores nothing.\n"
OVERVIEW = subprocess.check_output(["brokersim", "--help"], text=True)
COMMANDS = sorted(set(re.findall(r"^  (?!brokersim)([a-z]+) ", OVERVIEW, re.MULTILINE)))
STRATEGIES = ("single,1", "batch,2", "batch,5", "async,2", "async,5")
# Each finds what it looks for: a risk, a breach, or a strategy or a window that loses or cannot keep up.
STATUS_1 = ("brokersim audit", "brokersim hunt", "brokersim run breach.yaml", "brokersim compare", "brokersim sweep")
# Stands in for RabbitMQ's own tool, and notes how each command ended.
SHELL = """
set -e
export PYTHONWARNINGS="ignore:BlockingConnection is deprecated"
rabbitmqctl() { cp export.json "$2"; }
brokersim() { command brokersim "$@" && echo "0 brokersim $*" >>ended || echo "$? brokersim $*" >>ended; }
"""


@pytest.fixture
def run_example(tmp_path):
    def run(lines):
        shutil.copy(EXPORT, tmp_path)
        shutil.copy(PUBLISHER, tmp_path / "publish.py")
        loads = [f"classic_persistent,{strategy},100\n" for strategy in STRATEGIES]
        (tmp_path / "loads.csv").write_text("queue,strategy,n,size_bytes\n" + "".join(loads))
        with FakeBroker() as broker:
            script = re.sub(r"amqp://\S+", f"{broker.url} --loads loads.csv --runs 1 --seconds 0.05", lines)
            done = subprocess.run(["bash", "-c", SHELL + script], cwd=tmp_path, capture_output=True, text=True)
            broker.shutdown()
        assert (done.returncode, re.sub(BANNER, "", done.stderr)) == (0, "")
        ended = [line.split(" ", 1) for line in (tmp_path / "ended").read_text().splitlines()]
        assert ended == [["1" if command.startswith(STATUS_1) else "0", command] for _, command in ended]
        for name in re.findall(r"--(?:out|report|csv|prove) (\S+)", lines):
            assert (tmp_path / name).stat().st_size > 0

    return run


@pytest.mark.parametrize("command", COMMANDS)
def test_the_example_of_a_command_works(run_example, command):
    text = subprocess.check_output(["brokersim", command, "--help"], text=True)
    example = textwrap.dedent(text.split("\nExample:\n")[1])
    assert f"brokersim {command}" in example
    run_example(example)
    assert subprocess.check_output(["brokersim", "help", command], text=True) == text


def test_the_first_steps_of_the_overview_work(run_example):
    assert {"init", "run", "calibrate"} < set(COMMANDS)
    run_example(OVERVIEW.split("To begin:\n")[1].split("\n\n")[0])


def test_the_overview_groups_the_commands_by_job():
    groups = re.findall(r"^([A-Z][a-z ]+)\n((?:  .*\n)+)", OVERVIEW, re.MULTILINE)
    assert [(title, re.findall(r"^  (\w+)", rows, re.MULTILINE)) for title, rows in groups] == [
        ("Choose a confirm strategy", ["compare", "sweep"]),
        ("Find and fix losses", ["audit", "run", "explain", "hunt", "fix"]),
        ("Test my application", ["test", "serve"]),
        ("Check a pull request", ["diff"]),
        ("Plan capacity", ["limit", "estimate", "measure", "calibrate"]),
        ("Rehearse a migration", ["audit", "run", "script"]),
        ("Write a scenario", ["init", "examples", "show", "keys", "schema"]),
    ]
