"""The tables that `brokersim keys` prints say what the simulator does."""

import json
import re
from pathlib import Path

import pytest
from audit_support import as_json
from command import launch

ROOT = Path(__file__).parents[2]


def test_every_rule_of_the_audit_is_listed():
    source = "".join(path.read_text() for path in ROOT.glob("sim/jobs/audit/*.cpp"))
    defined = re.findall(r'constexpr Rule \w+\{\s*"([a-z-]+)"', source)
    assert sorted(row["rule"] for row in as_json("keys", "audit-rules")) == sorted(defined)


def test_a_cause_is_listed_in_the_words_of_a_result():
    (cause,) = as_json("run", ROOT / "scenarios/auto-ack.yaml")["causes"]
    assert {row["cause"]: row["meaning"] for row in as_json("keys", "causes")}[cause["cause"]] == cause["meaning"]


@pytest.mark.parametrize("preset", ["pika", "celery", "spring-boot-1", "spring-boot-4"])
def test_a_preset_is_listed_with_the_values_that_a_client_gets(tmp_path, preset):
    scenario = {"queues": [{"name": "q"}], "consumers": [{"name": "c", "queue": "q", "client": preset}]}
    (tmp_path / "s.json").write_text(json.dumps(scenario))
    shown = {row["path"]: row["value"] for row in as_json("show", tmp_path / "s.json")["settings"]}
    rows = [row for row in as_json("keys", "presets") if (row["preset"], row["role"]) == (preset, "consumer")]
    listed = {row["key"]: row["value"] for row in rows if row["with"] is None}
    for key in ("ack", "prefetch", "on_cancel", "after_close"):
        assert str(shown[f"consumers.c.{key}"]) == listed[key].removesuffix(" × concurrency")  # noqa: RUF001


def test_an_unknown_table_is_an_error_with_a_suggestion():
    done = launch("keys", "cause")
    assert (done.returncode, done.stdout) == (2, "")
    assert "'causes'" in done.stderr
