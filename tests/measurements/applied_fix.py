"""Applies what `brokersim fix` writes to a real RabbitMQ, and then undoes it.

    python tests/measurements/applied_fix.py PORT "rabbitmqctl -n NODE" SEVERITY export.json ...

The broker must be a throwaway one on this machine: its vhosts are deleted. Each file is imported without its users,
its parameters and what needs mirroring or a plugin, and `fix` gets the broker's own export of it.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pika

LISTS = ("exchanges", "queues", "bindings", "policies", "parameters")
EMPTY = """[rabbit_vhost:delete(V, <<"cli">>) || V <- rabbit_vhost:list_names()]."""


def call(*words, statuses=(0,)):
    done = subprocess.run([str(word) for word in words], capture_output=True, encoding="utf-8", check=False)
    assert done.returncode in statuses, (words, done.stdout, done.stderr)
    return done.stdout


def load(file, folder):
    given = json.loads(file.read_text())
    definitions = {name: [{"vhost": "/"} | it for it in given.get(name, [])] for name in LISTS if name != "parameters"}
    for policy in definitions["policies"]:
        keys = policy["definition"].items()
        policy["definition"] = {key: value for key, value in keys if not key.startswith(("ha-", "federation-"))}
    definitions["policies"] = [policy for policy in definitions["policies"] if policy["definition"]]
    for exchange in definitions["exchanges"]:
        exchange["type"] = "fanout" if exchange["type"].startswith("x-") else exchange["type"]
    vhosts = sorted({entry["vhost"] for entries in definitions.values() for entry in entries})
    definitions["vhosts"] = [{"name": name} for name in vhosts]
    rights = {"user": "guest", "configure": ".*", "write": ".*", "read": ".*"}
    definitions["permissions"] = [rights | {"vhost": name} for name in vhosts]
    (folder / "given.json").write_text(json.dumps(definitions))
    call("rabbitmqctl", "eval", EMPTY)
    call("rabbitmqctl", "import_definitions", folder / "given.json")


def export(path):
    call("rabbitmqctl", "export_definitions", path)
    return path


def objects_in(path):
    definitions = json.loads(path.read_text())
    return {json.dumps([name, entry], sort_keys=True) for name in LISTS for entry in definitions.get(name, [])}


def findings_in(path):
    report = json.loads(call("brokersim", "audit", path, "--json", "--fail-on", "never"))
    return {finding["id"] for finding in report["findings"]}


def migrate(migration, port):
    """The queues are empty and have no consumers, so the steps that move those are left out."""
    with pika.BlockingConnection(pika.ConnectionParameters("127.0.0.1", port, migration["vhost"])) as connection:
        channel = connection.channel()
        for step in migration["changes"]:
            action, it = list(step.items())[-1]
            flags = {key: it[key] for key in ("durable", "auto_delete", "internal", "arguments") if key in it}
            if action in ("bind", "unbind"):
                method = getattr(channel, f"{it.get('destination_type', 'queue')}_{action}")
                method(it["destination"], it["source"], it["routing_key"], **flags)
            elif action == "declare_exchange":
                channel.exchange_declare(it["name"], it["type"], **flags)
            elif action != "shovel":
                verb, kind = action.split("_")
                getattr(channel, f"{kind}_{verb}")(it["name"], **flags)


def check(file, severity, port, folder):
    load(file, folder)
    before = export(folder / "before.json")
    options = ("--out", folder / "fixed.json", "--plan", folder, "--fail-on", severity, "--json")
    fix = json.loads(call("brokersim", "fix", before, *options, statuses=(0, 1)))
    cured = {it["id"] for it in fix["before"]["problems"]} - {it["id"] for it in fix["after"]["problems"]}
    call("bash", folder / "apply.sh")
    left = cured & findings_in(export(folder / "applied.json"))
    call("bash", folder / "undo.sh")
    is_restored = objects_in(export(folder / "undone.json")) == objects_in(before)
    if fix["migrations"]:
        call("bash", folder / "apply.sh")
        for migration in fix["migrations"]:
            migrate(migration, port)
        export(folder / "applied.json")
    found = findings_in(folder / "applied.json")
    is_as_written = found == findings_in(folder / "fixed.json")
    print(
        f"{file.name}: {len(cured)} of {len(fix['before']['problems'])} findings cured by {len(fix['commands'])} "
        f"commands and {len(fix['migrations'])} migrations. Of those, {len(left)} are there after the commands and "
        f"{len(cured & found)} in the end. Audits as the fixed file: {is_as_written}. Undone: {is_restored}.",
        flush=True,
    )
    return is_restored and is_as_written and not cured & found


def main(port, control, severity, *files):
    with tempfile.TemporaryDirectory() as name:
        shim = Path(name, "rabbitmqctl")
        shim.write_text(f'#!/bin/sh\nPATH={shlex.quote(os.environ["PATH"])} exec {control} "$@"\n')
        shim.chmod(0o755)
        os.environ["PATH"] = f"{name}:{os.environ['PATH']}"
        results = [check(Path(file), severity, int(port), Path(name)) for file in files]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
