"""The figures of docs/accuracy.md and the README are those of the data in the project, under today's rules."""

import csv
import json
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TESTS = ROOT / "tests"
MEASUREMENTS = TESTS / "measurements"


def flowing(page):
    return " ".join((ROOT / page).read_text(encoding="utf-8").split())


ACCURACY, README = flowing("docs/accuracy.md"), flowing("README.md")


def count(pattern):
    return len(list(TESTS.glob(pattern)))


def rows_of(name):
    return list(csv.DictReader((MEASUREMENTS / name).read_text(encoding="utf-8").splitlines()))


def calibration(*words):
    return json.loads(subprocess.check_output(["brokersim", "calibrate", *words, "--json"], cwd=MEASUREMENTS))


def cells_of(error):
    return " | ".join(
        f"{error[it]['median']:.1%} / {error[it]['p90']:.1%}" for it in ("throughput", "p50_ms", "p99_ms")
    )


def test_the_counts_of_recordings():
    cases = count("conformance/cases/**/*.json")
    old, new = (count(f"conformance/versions/{version}/**/*.json") for version in ("3.13", "4.3"))
    assert f"| 4.2.5 | 4.2 | {cases} of {cases} |" in ACCURACY
    assert f"all {cases} recorded scripts" in README
    assert f"{old} recordings of 3.13.7 and {new} of 4.3.5" in ACCURACY
    assert f"[{len(json.loads((TESTS / 'wire/answers.json').read_bytes()))} conversations]" in ACCURACY
    assert f"has {len(rows_of('faults.csv'))} runs" in ACCURACY
    assert f"keeps {count('trials/*/*.yaml')} trials" in ACCURACY
    assert f"{len({it.name[:2] for it in ROOT.glob('scenarios/incidents/*.yaml')})} public incidents" in README


@pytest.mark.parametrize("name", ["throughput.csv", "competition.csv", "beyond.csv"])
def test_the_errors_of_the_built_in_profile(name):
    assert f"the fit | {cells_of(calibration(name, '--check')['error'])} |" in ACCURACY


def test_the_errors_against_perftest(tmp_path):
    calibration("measure-pinned.csv", "--out", tmp_path / "profile.json")
    error = calibration("perftest.csv", "--profile", tmp_path / "profile.json", "--check")["error"]
    rate, latency = error["throughput"], error["p50_ms"]
    assert f"publish rate is {rate['median']:.0%}, and the worst {rate['max']:.0%}" in ACCURACY
    assert f"they are {latency['median']:.0%} and {latency['max']:.0%}" in ACCURACY
    assert f"{rate['median']:.0%} at the median and {rate['max']:.0%} at worst" in README


def test_the_predicted_alarms():
    for row in rows_of("alarms-predicted.csv"):
        predicted, measured = int(row["predicted_messages"]), int(row["messages_at_first_alarm"] or 0)
        error = f"{predicted / measured - 1:+.0%}".replace("-", "\N{MINUS SIGN}") if measured else ""
        assert (f"| {predicted:,} | {measured:,} | {error} |" if measured else f"| {predicted:,} | none") in ACCURACY
