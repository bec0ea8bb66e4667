"""Builds small definitions files and drives the `brokersim` on PATH."""

import json

from command import launch

QUORUM = {"queue_type": "quorum"}
AT_LEAST_ONCE = {**QUORUM, "dead_letter_strategy": "at-least-once", "overflow": "reject-publish"}


def dashed(settings, prefix=""):
    return {prefix + key.replace("_", "-"): value for key, value in settings.items()}


def queue(name, *, durable=True, auto_delete=False, dlx=None, key=None, extra=None, **arguments):
    """`message_ttl=5` is the argument x-message-ttl. `extra` replaces keys of the entry."""
    if dlx is not None:
        arguments["dead_letter_exchange"] = dlx
    if key is not None:
        arguments["dead_letter_routing_key"] = key
    entry = {"name": name, "durable": durable, "auto_delete": auto_delete, "arguments": dashed(arguments, "x-")}
    return "queues", entry | (extra or {})


def exchange(name, kind="fanout", *, internal=False, durable=True, **arguments):
    entry = {"name": name, "type": kind, "internal": internal, "durable": durable}
    return "exchanges", entry | {"arguments": dashed(arguments)}


def bind(source, destination, key="", to="queue", **arguments):
    entry = {"source": source, "destination": destination, "destination_type": to, "routing_key": key}
    return "bindings", entry | {"arguments": dashed(arguments)}


def policy(name, pattern, priority=0, scope="queues", **definition):
    entry = {"name": name, "pattern": pattern, "priority": priority, "apply-to": scope}
    return "policies", entry | {"definition": dashed(definition)}


def shovel(name, **value):
    uris = {"src-uri": "amqp://", "dest-uri": "amqp://"}
    return "parameters", {"name": name, "component": "shovel", "value": uris | dashed(value)}


def write_definitions(directory, objects, vhost="/", **others):
    document = {"rabbit_version": "4.2.5", **others}
    for section, entry in objects:
        document.setdefault(section, []).append({"vhost": vhost, **entry})
    path = directory / "definitions.json"
    path.write_text(json.dumps(document))
    return path


def as_json(*arguments):
    process = launch(*arguments, "--json")
    assert process.returncode in (0, 1), process.stderr
    return json.loads(process.stdout)


def assert_proved(finding):
    assert finding["proof"], finding
    result = as_json("run", finding["proof"])
    assert result["expect"]["passed"] is True, result["expect"]
    return result
