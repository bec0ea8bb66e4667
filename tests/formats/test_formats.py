"""The folders here hold files as each format version had them. They never change, and every release must open them."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from command import launch

import brokersim

SAMPLES = Path(__file__).parent / "1"
# The command that printed each NAME.json with --json.
RESULTS = {
    "run": "run scenario.yaml",
    "compare": "compare scenario.yaml --strategies none",
    "sweep": "sweep scenario.yaml --vary consumers.c.prefetch=1,2 --seeds 2",
    "hunt": "hunt scenario.yaml --kinds broker_kill --budget 5",
    "explain": "explain scenario.yaml p/1",
    "estimate": "estimate scenario.yaml",
    "show": "show scenario.yaml",
    "script": "script script.yaml",
    "audit": "audit scenario.yaml",
    "calibrate": "calibrate timings.csv --check",
    "init": "init",
}
TABLES = {"trace": RESULTS["run"] + " --trace", "sweep": RESULTS["sweep"] + " --csv"}


@pytest.fixture(autouse=True)
def _samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES, tmp_path / "samples"))


def command(line):
    return launch(*line.split())


def fields_of(value, path=""):
    """Each path in a document, with the kind of its value."""
    if isinstance(value, dict):
        return set().union(*(fields_of(item, f"{path}.{key}") for key, item in value.items()))
    if isinstance(value, list):
        return set().union(*(fields_of(item, f"{path}[]") for item in value))
    return set() if value is None else {(path, float if type(value) is int else type(value))}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_keeps_every_field_of_its_format(name):
    stored = json.loads(Path(f"{name}.json").read_text())
    fresh = json.loads(command(f"{RESULTS[name]} --json").stdout)
    assert fresh["format_version"] == stored["format_version"] == 1
    assert fields_of(stored) - fields_of(fresh) == set()


@pytest.mark.parametrize("name", TABLES)
def test_a_table_keeps_the_columns_of_its_format(name):
    command(f"{TABLES[name]} fresh.csv")
    stored, fresh = pd.read_csv(f"{name}.csv"), pd.read_csv("fresh.csv")
    assert set(fresh["format_version"]) == set(stored["format_version"]) == {1}
    assert set(stored) <= set(fresh)


@pytest.mark.parametrize(
    ("name", "open_it", "words"),
    [
        ("run", lambda text: brokersim.Result(text, [], None), "connection_reset"),
        ("compare", brokersim.Comparison, "none"),
        ("sweep", brokersim.Sweep, "prefetch"),
        ("hunt", lambda text: brokersim.Hunt(text, [None] * len(json.loads(text)["findings"])), "broker_kill"),
        ("explain", brokersim.Story, "p/1"),
        ("estimate", brokersim.Estimate, "sample"),
        ("show", brokersim.Settings, "message-ttl"),
        ("calibrate", brokersim.Calibration, "classic_persistent"),
    ],
)
def test_a_stored_result_still_prints_and_a_newer_one_is_refused(name, open_it, words):
    text = Path(f"{name}.json").read_text()
    assert words in str(pickle.loads(pickle.dumps(open_it(text))))
    newer = pickle.dumps(open_it(json.dumps(json.loads(text) | {"format_version": 2})))
    with pytest.raises(brokersim.InputError, match="has format 2, and this brokersim reads up to format 1"):
        pickle.loads(newer)


def test_the_package_draws_no_report_for_a_newer_command():
    program = [sys.executable, "-c", "from brokersim._report import main; main()"]
    done = subprocess.run(program, input='{"format_version": 2}', capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("brokersim: the command's result has format 2")


@pytest.mark.parametrize(
    ("name", "mark", "line"),
    [
        ("profile.json", '"brokersim_profile": ', "run scenario.yaml --set broker.profile=profile.json"),
        ("profile.json", '"brokersim_profile": ', "calibrate timings.csv --check --profile profile.json"),
        ("baseline.txt", "# format_version: ", "audit scenario.yaml --fail-on low --baseline baseline.txt"),
    ],
)
def test_a_stored_input_is_still_read_and_a_newer_one_is_refused(name, mark, line):
    assert command(line).returncode == 0
    Path(name).write_text(Path(name).read_text().replace(f"{mark}1", f"{mark}2"))
    done = command(line)
    assert done.returncode == 2
    assert name in done.stderr
    assert "has format 2" in done.stderr
