"""The outputs of `diff`, accepting a regression, and random changes."""

import json
import re
from pathlib import Path

import pytest
import random_changes
from audit_support import QUORUM, as_json, bind, exchange, policy, queue, shovel
from command import launch
from diff_support import diff_of, ids_in, write_sides

BEFORE = [exchange("x", "topic"), queue("q"), bind("x", "q", "a.#"), policy("p", "^q$", max_length=9)]
AFTER = [*BEFORE[:2], bind("x", "q", "a.b"), policy("p", "^q$", max_length=3)]
IDS = ["route-lost:/:q/x", "tighter-limit:/:q/max-length"]


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def all_outputs(*sides):
    text = launch("diff", *sides, "--all", "--markdown", "c.md", "--sarif", "r.sarif", "--prove", "proofs")
    files = [Path("c.md"), Path("r.sarif"), *Path("proofs").iterdir()]
    return text.stdout + text.stderr + launch("diff", *sides, "--json").stdout + "".join(it.read_text() for it in files)


def test_only_regressions_that_are_not_accepted_fail(tmp_path):
    sides = write_sides(tmp_path, BEFORE, AFTER)
    Path("accepted.txt").write_text(f"{IDS[1]}  # agreed\n")
    assert launch("diff", *sides).stdout.startswith(f"{sides[1]}: 2 regressions. First: queue 'q' no longer gets")
    assert launch("diff", *sides, "--accept", IDS[0]).returncode == 1
    assert launch("diff", *sides, "--accept", IDS[0], "--baseline", "accepted.txt").returncode == 0
    assert launch("diff", *sides[::-1]).returncode == 0
    assert as_json("diff", *sides, "--accept", "route-lost:/:other")["unused_ids"] == ["route-lost:/:other"]


def test_ids_survive_unrelated_edits(tmp_path):
    more = [queue("a"), bind("x", "a", "a.#"), policy("first", "^a$", max_length=1)]
    assert ids_in(diff_of(tmp_path, BEFORE, AFTER)) == ids_in(diff_of(tmp_path, BEFORE[::-1], [*more, *AFTER])) == IDS


def test_sarif_points_at_the_entry_to_blame(tmp_path):
    before, after = write_sides(tmp_path, BEFORE, AFTER)
    after = after.rename("my export.json")
    launch("diff", before, after, "--sarif", "r.sarif", "--accept", IDS[0])
    (run,) = json.loads(Path("r.sarif").read_text())["runs"]
    limit, accepted = run["results"]
    place = limit["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "my%20export.json"
    assert '"name": "p"' in "".join(after.read_text().splitlines()[place["region"]["startLine"] - 1 :][:3])
    assert (limit["level"], limit["suppressions"], accepted["suppressions"]) == ("error", [], [{"kind": "external"}])
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {"route-lost", "tighter-limit"}


def test_names_stay_text_in_markdown(tmp_path):
    name = "`` <img src=x> @all\n# [a](b) `"
    launch("diff", *write_sides(tmp_path, [queue(name), queue("q")], [queue(name + "2")]), "--markdown", "c.md")
    comment = Path("c.md").read_text()
    assert "<img src=x>" in comment
    assert not re.search(r"[<@\[`]", re.sub(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", "", comment))


def test_no_secret_reaches_an_output(tmp_path):
    uris = {"src_uri": "amqp://u:hunter2@localhost", "dest_uri": "amqps://u:hunter2@far/v?password=hunter2"}
    before = [queue("a"), queue("b"), shovel("s", src_queue="a", dest_queue="b", **uris)]
    after = [queue("a"), shovel("s", src_queue="a", dest_queue="c", ack_mode="no-ack", **uris), shovel("bad", **uris)]
    tops = [{"users": [{"name": "u", "password_hash": f"hunter2{side}", "tags": []}]} for side in "ab"]
    outputs = all_outputs(*write_sides(tmp_path, before, after, tops))
    assert "weaker-shovel:/:s/ack-mode" in outputs
    assert "hunter2" not in outputs


@pytest.mark.parametrize("words", [["missing.json"], ["after.json", "--sarif", "before.json"]])
def test_bad_input_is_no_verdict(tmp_path, words):
    before, _ = write_sides(tmp_path, BEFORE, AFTER)
    text = before.read_text()
    assert (launch("diff", before, *words).returncode, before.read_text()) == (2, text)


def test_random_changes_are_told_apart(tmp_path):
    objects = [exchange(kind, kind) for kind in ("topic", "direct", "fanout", "headers")]
    objects += [exchange("dlx", "topic"), queue("parked"), bind("dlx", "parked", "#"), queue("in"), queue("out")]
    objects += [shovel("s", src_queue="in", dest_queue="out"), policy("p", "^q[01]$", dead_letter_exchange="dlx")]
    for index in range(8):
        kind = ("topic", "direct", "fanout", "headers")[index % 4]
        arguments = (QUORUM if index % 3 else {}) | ({"dlx": "dlx"} if index > 4 else {})
        key, headers = f"k{index}.#" if kind == "topic" else f"k{index}", {"n": index} if kind == "headers" else {}
        objects += [queue(f"q{index}", **arguments), bind(kind, f"q{index}", key, **headers)]
    export = json.loads(write_sides(tmp_path, objects, objects)[0].read_text())
    counts = random_changes.tally([("generated", export)], range(80), tmp_path)
    assert min(counts["caught"], counts["passed"]) >= 25
    assert counts["missed"] + counts["flagged"] + counts["refused"] + counts["without a scenario"] == 0
