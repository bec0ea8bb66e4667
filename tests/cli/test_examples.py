"""The example scenarios come with the command and the package."""

import json
from pathlib import Path

import pytest
from command import launch

import brokersim

SCENARIOS = Path(__file__).parents[2] / "scenarios"
FILES = {str(path.relative_to(SCENARIOS).with_suffix("")): path for path in SCENARIOS.rglob("*.yaml")}


@pytest.fixture
def command(tmp_path):
    return lambda *words: launch(*words, cwd=tmp_path)


def test_every_example_is_listed_with_a_whole_sentence(command):
    listed = {each["name"]: each["summary"] for each in json.loads(command("examples", "--json").stdout)["examples"]}
    assert listed == brokersim.examples()
    assert set(listed) == set(FILES)
    assert [name for name, summary in listed.items() if not summary.endswith(".")] == []
    lines = command("examples").stdout.splitlines()
    assert all(name.removesuffix("-fixed") in lines for name in FILES)


def test_every_example_is_written_as_it_is_and_needs_no_other_file(command, tmp_path):
    for name, path in FILES.items():
        (tmp_path / path.name).unlink(missing_ok=True)
        assert command("examples", name, "--out", path.name).returncode == 0
        assert (tmp_path / path.name).read_bytes() == path.read_bytes()
        assert brokersim.example(name).to_dict() == brokersim.load(tmp_path / path.name).to_dict()


@pytest.mark.parametrize("slip", ["delay-queue", "patterns/delay-qeue"])
def test_a_slip_in_the_name_gets_the_right_one(command, slip):
    done = command("examples", slip)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Did you mean 'patterns/delay-queue'?" in done.stderr
    with pytest.raises(brokersim.InputError, match="patterns/delay-queue"):
        brokersim.example(slip)


def test_the_plain_starter_shows_what_confirms_are_for(command, tmp_path):
    assert command("init", "--out", "first.yaml").returncode == 0
    assert command("init").stdout == (tmp_path / "first.yaml").read_text()
    runs = json.loads(command("compare", "first.yaml", "--strategies", "none,async", "--json").stdout)["runs"]
    assert [run["result"]["messages"]["lost"] > 0 for run in runs] == [True, False]
