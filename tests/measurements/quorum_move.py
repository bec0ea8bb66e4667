"""Compares `brokersim audit --to quorum,4.2` with what a real RabbitMQ 4.2 does.

    python tests/measurements/quorum_move.py PORT "rabbitmqctl -n NODE" random export.json ...

The broker must be a throwaway one on this machine. `random` stands for a seeded export of 300 queues and 36 policies.
The prediction for a file is made before the broker sees it.
"""

import base64
import json
import random
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pika

ARGUMENTS = {
    "x-max-priority": 5,
    "x-queue-mode": "lazy",
    "x-queue-version": 2,
    "x-queue-master-locator": "min-masters",
    "x-overflow": "reject-publish-dlx",
    "x-max-length": 100,
    "x-message-ttl": 60000,
    "x-expires": 3600000,
    "x-dead-letter-exchange": "dead",
    "x-single-active-consumer": True,
    "x-consumer-timeout": 600000,
    "x-ha-policy": "all",
}
OPERATOR_KEYS = {"max-length": 50, "message-ttl": 9000, "delivery-limit": 5, "queue-version": 2, "ha-mode": "all"}
KEYS = OPERATOR_KEYS | {
    "max-length": 70,
    "queue-mode": "lazy",
    "queue-master-locator": "min-masters",
    "queue-leader-locator": "balanced",
    "dead-letter-exchange": "dead",
    "dead-letter-strategy": "at-least-once",
    "overflow": "reject-publish",
    "max-age": "1h",
    "consumer-timeout": 600000,
}
PROPERTIES = {"non-durable": {"durable": True}, "auto-delete": {"auto_delete": False}}

# Policies are stored without validation, as an upgrade leaves those with ha-mode, which 4.2 would refuse.
STORE = """{Vhosts, Policies} = list_to_tuple(rabbit_json:decode(base64:decode("%s"))),
[rabbit_vhost:add(V, <<"x">>) || V <- Vhosts],
[rabbit_auth_backend_internal:set_permissions(<<"guest">>, V, <<".*">>, <<".*">>, <<".*">>, <<"x">>) || V <- Vhosts],
[rabbit_db_rtparams:set(V, C, N, maps:to_list(maps:update_with(<<"definition">>, fun maps:to_list/1, P)))
 || [V, C, N, P] <- Policies], ok."""
READ = """base64:encode_to_string(iolist_to_binary(rabbit_json:encode([
 [element(2, amqqueue:get_name(Q)), element(4, amqqueue:get_name(Q)), rabbit_policy:name(Q), rabbit_policy:name_op(Q),
  case rabbit_policy:effective_definition(Q) of undefined -> #{}; Keys -> maps:from_list(Keys) end]
 || Q <- rabbit_amqqueue:list()])))."""
CLEAR = """[rabbit_vhost:delete(V, <<"x">>) || V <- rabbit_vhost:list_names(), binary:match(V, <<"moved">>) =:= {0, 5}],
ok."""


def random_export():
    dice = random.Random(1)

    def some(table, most):
        return dict(dice.sample(sorted(table.items()), dice.randint(1, most)))

    def policy(keys, priority):
        scope = dice.choice(["all", "queues", "queues", "classic_queues", "quorum_queues"])
        pattern = f"^q{dice.randrange(10)}"
        return {"pattern": pattern, "priority": priority, "apply-to": scope, "definition": some(keys, 3)}

    queues = [
        {"name": f"q{n % 10}.{n}", "durable": dice.random() > 0.1, "auto_delete": dice.random() < 0.1}
        | {"arguments": some(ARGUMENTS, 3)}
        for n in range(300)
    ]
    policies = [{"name": f"p{n}"} | policy(KEYS, n) for n in range(24)]
    parameters = [
        {"name": f"o{n}", "component": "operator_policy", "value": policy(OPERATOR_KEYS, n)} for n in range(12)
    ]
    return {"rabbit_version": "3.13.7", "queues": queues, "policies": policies, "parameters": parameters}


def predict(path):
    done = subprocess.run(["brokersim", "audit", path, "--to", "quorum,4.2", "--json"], capture_output=True, text=True)
    move = json.loads(done.stdout)["migration"]
    queues = {(each["vhost"], each["name"]): (set(), each["after"]) for each in move["queues"]}
    for blocker in move["blockers"]:
        if blocker["rule"] in ("argument-refused", "property-refused"):
            queues[blocker["vhost"], blocker["object"]][0].add(blocker["cause"])
    return {
        name: (refused, after["policy"], after["operator_policy"], after["effective_policy_definition"])
        for name, (refused, after) in queues.items()
    }


def declare(connection, queue):
    """Declares the queue as quorum, without one more refused thing each time. Returns those things."""
    flags = {"durable": queue.get("durable", True), "auto_delete": queue.get("auto_delete", False)}
    arguments = dict(queue.get("arguments") or {}) | {"x-queue-type": "quorum"}
    refused = set()
    while True:
        try:
            with connection.channel() as channel:
                channel.queue_declare(queue["name"], arguments=arguments, **flags)
            return refused
        except pika.exceptions.ChannelClosedByBroker as error:
            cause = re.search(r"invalid (?:arg|property) '([^']+)'", error.reply_text)[1]
            refused.add(cause)
            flags |= PROPERTIES.get(cause, {})
            arguments.pop(cause, None)


def observe(export, port, evaluate):
    def vhost_of(entry):
        return "moved" + entry.get("vhost", "/")

    stored = [(each, "policy", each) for each in export.get("policies", [])]
    stored += [
        (each, "operator_policy", each["value"])
        for each in export.get("parameters", [])
        if each["component"] == "operator_policy"
    ]
    policies = [
        [vhost_of(entry), kind, entry["name"], {"priority": 0, "apply-to": "all"} | value]
        for entry, kind, value in stored
    ]
    for *_, value in policies:
        value.pop("name", None), value.pop("vhost", None)
    queues = [
        each
        for each in export["queues"]
        if (each.get("arguments") or {}).get("x-queue-type") != "stream"
        and "x-internal-purpose" not in (each.get("arguments") or {})
    ]
    vhosts = sorted({vhost_of(each) for each in queues} | {each[0] for each in policies})
    evaluate(STORE % base64.b64encode(json.dumps([vhosts, policies]).encode()).decode())
    refused = {}
    for vhost in vhosts:
        with pika.BlockingConnection(pika.ConnectionParameters("127.0.0.1", port, vhost)) as connection:
            refused |= {(vhost, each["name"]): declare(connection, each) for each in queues if vhost_of(each) == vhost}
    rows = json.loads(base64.b64decode(evaluate(READ).strip('"\n')))
    evaluate(CLEAR)
    return {
        (vhost.removeprefix("moved"), name): (
            refused[vhost, name],
            *(None if each == "none" else each for each in names),
            definition,
        )
        for vhost, name, *names, definition in rows
    }


def main(port, control, *paths):
    def evaluate(code):
        return subprocess.check_output([*shlex.split(control), "eval", code], text=True)

    with tempfile.TemporaryDirectory() as folder:
        for given in paths:
            path = Path(folder, "random.json") if given == "random" else Path(given)
            if given == "random":
                path.write_text(json.dumps(random_export()))
            predicted = predict(path)
            observed = observe(json.loads(path.read_text()), int(port), evaluate)
            differing = [name for name in observed if predicted.get(name) != observed[name]]
            refused = sum(bool(each[0]) for each in observed.values())
            with_policy = sum(bool(each[3]) for each in observed.values())
            print(f"{path.name}: {len(observed) - len(differing)} of {len(observed)} queues agree;", end=" ")
            print(f"{refused} refused, {with_policy} with a policy", flush=True)
            for name in differing:
                print(f"  {name}: predicted {predicted.get(name)}, observed {observed[name]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
