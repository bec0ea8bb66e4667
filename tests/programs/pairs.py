"""Each program here is buggy or fixed. `python tests/programs/pairs.py [RUNS]` tests all, and needs Go and Node.js."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import brokersim

HERE = Path(__file__).parent
BUILD = HERE.parents[1] / "build/programs"
MARKS = {"produced": r"^produced (\S+)", "processed": r"^processed (\S+)"}
RESET = {"kind": "connection_reset", "target": "shop", "when": {"publish": 3}}
CRASH = {"kind": "program_crash", "target": "biller", "when": {"ack": 3}}

# The objection that each bug is to raise, with the cause of its loss.
IN_PYTHON = {
    "pika_no_confirms": ("lost", "connection_reset"),
    "aiopika_robust_is_not_retry": ("lost", "connection_reset"),
    "kombu_retry_without_confirms": ("lost", "connection_reset"),
    "pika_ack_before_work": ("lost", "early_ack"),
    "celery_early_ack": ("lost", "early_ack"),
    "pika_stale_delivery_tag": ("channel_error",),
    "pika_starved_heartbeats": ("livelock",),
}
ALL = IN_PYTHON | {
    "go_closed_confirm_channel": ("lost", "connection_reset"),
    "node_missing_await": ("lost", "early_ack"),
}


def command_of(pair, form):
    if pair.startswith("go_"):
        return [str(BUILD / form)]
    if pair.startswith("node_"):
        return ["node", str(BUILD / pair / f"{form}.js")]
    return [sys.executable, str(HERE / pair / f"{form}.py")]


def scenario_of(pair, form):
    command = command_of(pair, form)
    shop = {"name": "shop", "command": command_of("pika_no_confirms", "fixed")}
    biller = {"name": "biller", "command": command, "restart_after": "100ms"}
    if ALL[pair][-1] == "connection_reset":
        keys = {"programs": [shop | {"command": command}], "faults": [RESET]}
    elif pair == "celery_early_ack":
        keys = {"programs": [shop | {"command": [*command, "send"]}, biller], "faults": [CRASH]}
    elif pair == "pika_stale_delivery_tag":
        keys = {"programs": [shop, biller], "faults": [CRASH | {"kind": "connection_reset"}]}
    elif pair == "pika_starved_heartbeats":
        programs = [shop | {"env": {"COUNT": 2}}, biller | {"env": {"LONG_WORK": 4}}]
        keys = {"programs": programs, "broker": {"heartbeat": "1s"}}
    else:
        keys = {"programs": [shop, biller], "faults": [CRASH]}
    return brokersim.Scenario(name=pair, marks=MARKS, **keys)


def in_virtual_time(pair, form):
    """With the load and the timeouts as the programs have them."""
    keys = scenario_of(pair, form).to_dict()
    programs = [
        {"name": it["name"], "python": it["command"][1], "args": it["command"][2:]}
        | ({"restart_after": "1s"} if "restart_after" in it else {})
        for it in keys["programs"]
    ]
    return brokersim.Scenario(keys, programs=programs, broker=None)


def worst_of(pair, form, make_scenario=scenario_of):
    result = make_scenario(pair, form).test().to_dict()
    objections = result["verdict"]["objections"]
    return tuple([it["kind"] for it in objections[:1]] + [it["cause"] for it in result["causes"]])


def build():
    node = shutil.copytree(HERE / "node_missing_await", BUILD / "node_missing_await", dirs_exist_ok=True)
    subprocess.run(["npm", "install", "--silent"], cwd=node, check=True)
    for form in ("buggy", "fixed"):
        subprocess.run(
            ["go", "build", "-o", BUILD / form, f"./{form}"], cwd=HERE / "go_closed_confirm_channel", check=True
        )


def main(runs):
    build()
    all_are_right = True
    with ThreadPoolExecutor(10) as pool:
        for pair, expected in ALL.items():
            caught = list(pool.map(worst_of, [pair] * runs, ["buggy"] * runs)).count(expected)
            passed = list(pool.map(worst_of, [pair] * runs, ["fixed"] * runs)).count(())
            print(f"{pair}: the buggy one failed {caught} and the fixed one passed {passed} of {runs}", flush=True)
            all_are_right &= caught == passed == runs
    return 0 if all_are_right else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1))
