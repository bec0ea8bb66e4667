"""Makes seeded changes to exports, and counts what `diff` catches of the harmful and flags of the harmless.

    python tests/diff/random_changes.py FIRST_SEED COUNT EXPORT...

A change counts as harmful only if a witness shows it: `brokersim run` on the whole of each export, with clients that
the change itself names, must give some queue fewer messages afterwards. A change is harmless by construction, and no
witness may say otherwise. Neither uses anything of `diff`.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from export_changes import HARMFUL, HARMLESS, Change, UnsuitedError, vhost_of

FATES = ("processed", "pending", "lost", "failed", "unmodelled", "handed_on")


def brokersim(*words):
    done = subprocess.run(["brokersim", *map(str, words), "--json"], capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1, 2), done.stderr
    return json.loads(done.stdout) if done.returncode < 2 else None


def counts_in(folder, side, witness, change):
    """What the witness sees of each queue; nothing if its scenario is refused."""
    scenario = {"definitions": f"{side}.json", **witness}
    if "redeclare" in witness:
        step, entry, keys = witness["redeclare"]
        same = next(
            it
            for it in getattr(change, side)[step.removeprefix("declare_") + "s"]
            if (vhost_of(it), it["name"]) == (vhost_of(entry), entry["name"])
        )
        scenario = {
            "definitions": "before.json",
            "duration": "1s",
            "publishers": [{"name": "p", "vhost": vhost_of(entry), "count": 1}],
        }
        scenario["changes"] = [{"at": "1ms", step: {key: same[key] for key in keys if key in same}}]
    (folder / "witness.yaml").write_text(json.dumps(scenario))
    result = brokersim("run", folder / "witness.yaml")
    if result is None:
        return None
    if "redeclare" in witness:
        return Counter(taken=all(it["kind"] != "change_refused" for it in result["verdict"]["objections"]))
    if "faults" in witness:
        return Counter(processed=result["consumers"]["worker"]["processed"])
    rejected = {it["queue"] for it in witness.get("consumers", [])}
    return Counter(
        {
            name: sum(it.get(fate, 0) > 0 and it[fate] for fate in FATES)
            for name, it in result["queues"].items()
            if name.rpartition("/")[2] not in rejected
        }
    )


def shows_harm(folder, witness, change):
    before, after = (counts_in(folder, side, witness, change) for side in ("before", "after"))
    return before is not None and after is not None and bool(before - after)


def try_change(export, seed, folder):
    """Gives the outcome, the name of the change and the regressions; or nothing, if no harm was confirmed."""
    luck = random.Random(seed)
    change = Change(export, luck)
    is_harmful = seed % 2 == 0
    steps = [luck.choice(HARMFUL)] if is_harmful else luck.sample(HARMLESS, luck.randint(1, 3))
    try:
        witnesses = [step(change) for step in steps]
        witness = witnesses[0] or change.by_routes(change.pick("queues") | {"name": ""})
    except UnsuitedError:
        return None
    for side in ("before", "after"):
        (folder / f"{side}.json").write_text(json.dumps(getattr(change, side), indent=1))
    if shows_harm(folder, witness, change) != is_harmful:
        return None if is_harmful else ("not harmless after all", "+".join(step.__name__ for step in steps), [])
    account = brokersim("diff", folder / "before.json", folder / "after.json", "--jobs", 1)
    regressions = account["regressions"] if account else []
    outcomes = ("missed", "caught") if is_harmful else ("passed", "flagged")
    return outcomes[bool(regressions)] if account else "refused", "+".join(step.__name__ for step in steps), regressions


def tally(exports, seeds, folder):
    counts = Counter()
    for seed in seeds:
        name, export = exports[seed // 2 % len(exports)]
        if tried := try_change(export, seed, folder):
            outcome, change, regressions = tried
            unshown = [it for it in regressions if not it["scenario"]]
            counts.update({outcome: 1, "regressions": len(regressions), "without a scenario": len(unshown)})
            if outcome not in ("caught", "passed") or unshown:
                print(
                    seed,
                    name,
                    change,
                    outcome,
                    [(it["id"], it.get("no_scenario")) for it in unshown or regressions][:2],
                    flush=True,
                )
    return counts


if __name__ == "__main__":
    first, count, *paths = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        given = [(Path(path).name, json.loads(Path(path).read_text())) for path in paths]
        print(dict(tally(given, range(int(first), int(first) + int(count)), Path(scratch))))
