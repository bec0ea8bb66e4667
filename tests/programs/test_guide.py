"""docs/python-programs.md, from its first block to its last."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

GUIDE = (Path(__file__).parents[2] / "docs/python-programs.md").read_text(encoding="utf-8")


def run(command, typed=""):
    words = shlex.split(re.sub("^pytest", f"{shlex.quote(sys.executable)} -m pytest", command))
    return subprocess.run(words, input=typed, capture_output=True, text=True, check=False)


def check_session(session):
    command, shown = session.removeprefix("$ ").split("\n", 1)
    pattern = "".join(r"(?:.*\n)*?" if line == "...\n" else re.escape(line) for line in shown.splitlines(True))
    output = run(command).stdout
    assert re.fullmatch(pattern, output), output
    return output


def test_the_guide_leads_from_the_loss_to_the_fix(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for text, name in re.findall(r"^```\w+\n(# (\S+)\n.*?)^```", GUIDE, re.MULTILINE | re.DOTALL):
        Path(name).write_text(text)
    before, after = re.findall(r"^```console\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL)

    replay = run(check_session(before).splitlines()[-1] + " --debug", "p order\nc\n")
    assert (replay.returncode, replay.stdout.splitlines()[0]) == (1, "shop: 1 of 10 messages lost (connection_reset).")
    assert "{'id': 'order-0', 'total': 25}" in replay.stderr

    failure = run("pytest test_shop.py").stdout
    assert "'checkout' published it at checkout.py:20" in failure
    [command] = re.findall(r"^E +(pytest .*)", failure, re.MULTILINE)
    replay = run(command + " --brokersim-debug", "p order\nc\n")
    assert "'order-0', 'total'" in replay.stderr
    assert "shop: 1 of 10 messages lost (connection_reset)." in replay.stdout

    old, new = re.search(r"^```diff\n (.*\n)\+(.*\n)", GUIDE, re.MULTILINE).groups()
    Path("checkout.py").write_text(Path("checkout.py").read_text().replace(old, old + new))
    check_session(after)
    assert run(command).returncode == 0
