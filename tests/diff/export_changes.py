"""Changes to an export. A harmful one gives its witness: the clients and faults of a run that should show the harm."""

import copy
import json
import re

POLICY_KEYS = ("message-ttl", "max-length", "max-length-bytes", "dead-letter-exchange", "dead-letter-routing-key")
HARMFUL, HARMLESS = [], []


class UnsuitedError(Exception):
    """The export has nothing that the change could apply to."""


def vhost_of(entry):
    return entry.get("vhost", "/")


def arguments_of(entry):
    entry["arguments"] = entry.get("arguments") or {}
    return entry["arguments"]


class Change:
    """Two copies of an export. A change may prepare `before`, and then alters `after`."""

    def __init__(self, export, luck):
        self.luck = luck
        self.before = copy.deepcopy(export)
        for name in ("exchanges", "queues", "bindings", "policies", "parameters"):
            self.before.setdefault(name, [])
        self.after = copy.deepcopy(self.before)

    def pick(self, section, suits=lambda _: True):
        found = [each for each in self.after[section] if suits(each) and "x-internal-purpose" not in arguments_in(each)]
        if not found:
            raise UnsuitedError
        return self.luck.choice(found)

    def queue(self, suits=lambda _: True):
        return self.pick("queues", lambda it: type_of(it) != "stream" and suits(it))

    def source_of(self, binding):
        built_in = {"type": binding["source"].removeprefix("amq.")}
        named = (
            it
            for it in self.before["exchanges"]
            if (vhost_of(it), it["name"]) == (vhost_of(binding), binding["source"])
        )
        return next(named, built_in)

    def binding_of(self, kind, suits=lambda _: True):
        return self.pick("bindings", lambda it: self.source_of(it)["type"] == kind and suits(it))

    def prepared(self):
        self.before = copy.deepcopy(self.after)

    def add(self, section, like, **entry):
        usual = {"durable": True, "auto_delete": False, "arguments": {}} if section in ("queues", "exchanges") else {}
        self.after[section].append(({"vhost": like["vhost"]} if "vhost" in like else {}) | usual | entry)
        return self.after[section][-1]

    def bind(self, like, source, destination, key="", to="queue"):
        return self.add(
            "bindings", like, source=source, destination=destination, destination_type=to, routing_key=key, arguments={}
        )

    def policy_for(self, entry, definition, scope="queues", priority=1000):
        pattern = f"^{re.escape(entry['name'])}$"
        settings = {"pattern": pattern, "apply-to": scope, "priority": priority, "definition": definition}
        return self.add("policies", entry, name=f"policy-{self.luck.random()}", **settings)

    def is_without_policy(self, entry):
        return not any(
            vhost_of(it) == vhost_of(entry) and re.search(it["pattern"], entry["name"]) for it in self.after["policies"]
        )

    def messages(self, vhost):
        """For each old binding, messages to its exchange and to those that feed it. Other exchanges get a stray one."""
        bindings = [it for it in self.before["bindings"] if vhost_of(it) == vhost]
        closed = {it["name"] for it in self.before["exchanges"] + self.after["exchanges"] if it.get("internal")}
        found = {(it["name"], "stray", "{}") for it in self.before["exchanges"] if vhost_of(it) == vhost}
        for binding in bindings:
            headers = json.dumps({k: v for k, v in arguments_in(binding).items() if not k.startswith("x-")})
            feeders = {
                it["source"]
                for it in bindings
                if it["destination"] == binding["source"] and it["destination_type"] == "exchange"
            }
            for words in ([], ["u"], ["u", "v"], ["u", "v", "w"]):
                parts = binding["routing_key"].split(".")
                key = ".".join(word for part in parts for word in {"#": words, "*": ["z"]}.get(part, [part]))
                found |= {(source, key, headers) for source in {binding["source"], *feeders}}
        return [
            {"exchange": exchange, "routing_key": key, "headers": json.loads(headers)}
            for exchange, key, headers in sorted(found)
            if exchange not in closed and not exchange.startswith("amq.rabbitmq.")
        ]

    def by_routes(self, entry, rejecting=False):
        """A witness of where messages go, or with `rejecting`, of where those go that the queue `entry` rejects."""
        messages = self.messages(vhost_of(entry))
        if entry in self.before["queues"] or rejecting:
            is_bound = any(it["destination"] == entry["name"] for it in self.before["bindings"])
            messages += [] if is_bound and rejecting else [{"routing_key": entry["name"]}]
        common = {"vhost": vhost_of(entry), "count": 1, "size": 1, "declare": False}
        return {
            "duration": "900ms",
            "publishers": [{"name": f"p{index}", **common, **message} for index, message in enumerate(messages)],
            "consumers": [consumer_of(entry, handler={"failure_rate": 1, "on_failure": "reject"})] if rejecting else [],
        }


def arguments_in(entry):
    return entry.get("arguments") or {}


def type_of(queue):
    return arguments_in(queue).get("x-queue-type", "classic")


def consumer_of(queue, **settings):
    return {"name": "worker", "vhost": vhost_of(queue), "queue": queue["name"], **settings}


def by_processing(queue, count=1, size=1, faults=(), publisher=None, **consumer):
    """A witness of how many messages the queue's consumer finishes."""
    sender = {"name": "p", "vhost": vhost_of(queue), "routing_key": queue["name"], "count": count, "size": size}
    sender |= {"persistent": True, "confirm": {"strategy": "async"}} | (publisher or {})
    return {
        "duration": "3h",
        "publishers": [sender],
        "consumers": [consumer_of(queue, **consumer)],
        "faults": list(faults),
    }


def by_declaring(step, entry, keys):
    """A witness of whether the old broker takes the declaration of each side."""
    return {"redeclare": (step, entry, keys)}


def harmful(change):
    HARMFUL.append(change)


def harmless(change):
    HARMLESS.append(change)


@harmful
def delete_binding(it):
    it.after["bindings"].remove(binding := it.pick("bindings"))
    return it.by_routes(binding)


@harmful
def mistype_binding_key(it):
    binding = it.pick("bindings")
    binding["routing_key"] = it.luck.choice([binding["routing_key"] + "s", binding["routing_key"].swapcase()])
    return it.by_routes(binding)


@harmful
def narrow_pattern(it):
    binding = it.binding_of("topic", lambda each: re.search("[#*]", each["routing_key"]))
    narrower = {"#": it.luck.choice(["*", "*.#", "one", "#.one"]), "*": "one"}
    binding["routing_key"] = re.sub("[#*]", lambda found: narrower[found[0]], binding["routing_key"], count=1)
    return it.by_routes(binding)


@harmful
def demand_header(it):
    binding = it.binding_of("headers")
    arguments_of(binding).update({"x-match": "all", "tenant": "a"})
    return it.by_routes(binding)


@harmful
def bind_elsewhere(it):
    binding = it.pick("bindings", lambda each: each["destination_type"] == "queue")
    binding["destination"] = it.queue(lambda each: vhost_of(each) == vhost_of(binding))["name"]
    return it.by_routes(binding)


def delete_with_bindings(it, section, entry):
    it.after[section].remove(entry)

    def ends(binding):
        is_destination = binding["destination_type"] + "s" == section
        return [binding["source"]] * (section == "exchanges") + [binding["destination"]] * is_destination

    it.after["bindings"] = [
        each for each in it.after["bindings"] if vhost_of(each) != vhost_of(entry) or entry["name"] not in ends(each)
    ]
    return it.by_routes(entry)


@harmful
def delete_queue(it):
    return delete_with_bindings(it, "queues", it.pick("queues"))


@harmful
def delete_exchange(it):
    return delete_with_bindings(it, "exchanges", it.pick("exchanges"))


@harmful
def drop_alternate(it):
    exchange = it.pick("exchanges", lambda each: each["type"] in ("direct", "topic"))
    it.add("exchanges", exchange, name="catch", type="fanout")
    it.bind(exchange, "catch", it.add("queues", exchange, name="strays")["name"])
    policy = it.policy_for(exchange, {"alternate-exchange": "catch"}, "exchanges")
    it.prepared()
    policy.update(
        it.luck.choice([{"pattern": "^other$"}, {"apply-to": "queues"}, {"definition": {"alternate-exchange": "x"}}])
    )
    return it.by_routes(exchange)


@harmful
def break_dead_letter_argument(it):
    queue = it.queue(lambda each: "x-dead-letter-exchange" in arguments_in(each))
    queue["arguments"][it.luck.choice(["x-dead-letter-exchange", "x-dead-letter-routing-key"])] = "elsewhere"
    return it.by_routes(queue, rejecting=True)


@harmful
def break_dead_letter_policy(it):
    queue = it.queue(lambda each: "x-dead-letter-exchange" not in arguments_in(each))
    it.add("exchanges", queue, name="graveyard", type="topic", internal=True)
    binding = it.bind(queue, "graveyard", it.add("queues", queue, name="graves")["name"], "#")
    policy = it.policy_for(queue, {"dead-letter-exchange": "graveyard"})
    it.prepared()
    it.luck.choice(
        [
            lambda: it.after["policies"].remove(policy),
            lambda: it.policy_for(queue, {"max-length": 10**9}, priority=1001),
            lambda: policy["definition"].update({"max-age": "1D"}),
            lambda: policy.update({"apply-to": "exchanges"}),
            lambda: binding.update(routing_key=it.luck.choice(["*", "*.*", "dead.#"])),
        ]
    )()
    return it.by_routes(queue, rejecting=True)


@harmful
def delete_policy(it):
    it.after["policies"].remove(policy := it.pick("policies"))
    return it.by_routes(
        it.queue(lambda each: vhost_of(each) == vhost_of(policy) and re.search(policy["pattern"], each["name"])),
        rejecting=True,
    )


def tighten(it, queue, key, value):
    way = it.luck.choice(["argument", "policy", "lower policy", "operator"])
    if way == "argument":
        arguments_of(queue)[f"x-{key}"] = value
    elif way == "operator":
        limit = {
            "pattern": f"^{re.escape(queue['name'])}$",
            "apply-to": "queues",
            "priority": 9,
            "definition": {key: value},
        }
        it.add("parameters", queue, name="cap", component="operator_policy", value=limit)
    else:
        policy = it.policy_for(queue, {key: value * 3 if way == "lower policy" else value})
        if way == "lower policy":
            it.prepared()
            policy["definition"][key] = value


@harmful
def tighten_length(it):
    key, limit = it.luck.choice(["max-length", "max-length-bytes"]), it.luck.choice([1, 10, 500])
    tighten(it, queue := it.queue(), key, limit)
    return by_processing(queue, 2 * limit + 1, start="500ms")


@harmful
def tighten_time(it):
    key, limit = it.luck.choice(["message-ttl", "expires"]), it.luck.choice([200, 20_000, 600_000])
    tighten(it, queue := it.queue(), key, limit)
    return by_processing(queue, start=f"{2 * limit}ms")


@harmful
def tighten_delivery_limit(it):
    limit = it.luck.randint(1, 6)
    tighten(it, queue := it.queue(lambda each: type_of(each) == "quorum"), "delivery-limit", limit)
    return by_processing(queue, handler={"fail_first": limit + 1})


@harmful
def drop_head(it):
    policy = it.policy_for(queue := it.queue(), {"max-length": 5, "overflow": "reject-publish"})
    it.prepared()
    del policy["definition"]["overflow"]
    return by_processing(queue, 50, publisher={"retry": {"max_attempts": 50}}, start="500ms")


@harmful
def make_transient(it):
    (queue := it.queue(lambda each: type_of(each) == "classic"))["durable"] = False
    return by_processing(queue, faults=[{"kind": "broker_restart", "at": "50ms", "for": "1ms"}], start="500ms")


@harmful
def make_auto_delete(it):
    (queue := it.queue(lambda each: type_of(each) == "classic"))["auto_delete"] = True
    return by_processing(queue, faults=[{"kind": "consumer_crash", "at": "50ms", "for": "1ms"}], handler={"time": "1s"})


@harmful
def make_classic(it):
    queue = it.queue(lambda each: type_of(each) == "quorum")
    queue["arguments"] = {k: v for k, v in queue["arguments"].items() if k[2:] in POLICY_KEYS} | {
        "x-queue-type": "classic"
    }
    return by_processing(queue, faults=[{"kind": "power_loss", "at": "50ms", "for": "1ms"}], start="500ms")


@harmful
def change_queue_arguments(it):
    queue = it.queue()
    arguments_of(queue).update(
        it.luck.choice([{"x-queue-type": "quorum"}, {"x-single-active-consumer": True}, {"x-max-priority": 7}])
    )
    return by_declaring("declare_queue", queue, ("name", "vhost", "durable", "auto_delete", "arguments"))


@harmful
def change_exchange_type(it):
    exchange = it.pick("exchanges")
    exchange["type"] = it.luck.choice(["direct", "topic", "fanout"])
    return by_declaring(
        "declare_exchange", exchange, ("name", "vhost", "type", "durable", "auto_delete", "internal", "arguments")
    )


@harmful
def break_shovel(it):
    shovel = it.pick("parameters", lambda each: each["component"] == "shovel" and "src-queue" in each["value"])
    if it.luck.random() < 0.5:
        it.after["parameters"].remove(shovel)
    else:
        shovel["value"]["dest-queue" if "dest-queue" in shovel["value"] else "dest-exchange-key"] = "elsewhere"
    sender = {"name": "p", "vhost": vhost_of(shovel), "routing_key": shovel["value"]["src-queue"], "count": 1}
    return {"duration": "1s", "publishers": [sender]}


@harmless
def reorder(it):
    for section in ("queues", "exchanges", "bindings", "policies", "parameters"):
        it.after[section] = [dict(reversed(entry.items())) for entry in it.after[section]]
        it.luck.shuffle(it.after[section])


@harmless
def add_subscriber(it):
    binding = it.pick("bindings")
    queue = it.add("queues", binding, name=f"added-{it.luck.random()}")
    it.after["bindings"].append(binding | {"destination": queue["name"], "destination_type": "queue"})


@harmless
def add_binding(it):
    it.after["bindings"].append(it.pick("bindings") | {"routing_key": it.luck.choice(["#", "new.key", "*.new"])})


@harmless
def widen_pattern(it):
    binding = it.binding_of("topic", lambda each: each["routing_key"])
    words = binding["routing_key"].split(".")
    index = it.luck.randrange(len(words))
    words[index] = "#" if words[index] == "#" else it.luck.choice("*#")
    binding["routing_key"] = ".".join(words)


@harmless
def split_pattern(it):
    binding = it.binding_of("topic", lambda each: each["routing_key"].endswith(".#"))
    it.after["bindings"].append(binding | {"routing_key": binding["routing_key"][:-2]})
    binding["routing_key"] = binding["routing_key"][:-1] + "*.#"


@harmless
def change_fanout_key(it):
    it.binding_of("fanout")["routing_key"] = f"ignored-{it.luck.random()}"


@harmless
def route_through_exchange(it):
    binding = it.pick(
        "bindings", lambda each: each["destination_type"] == "queue" and "x-" not in it.source_of(each)["type"]
    )
    relay = it.add("exchanges", binding, name=f"relay-{it.luck.random()}", type="fanout")
    it.bind(binding, relay["name"], binding["destination"])
    binding.update(destination=relay["name"], destination_type="exchange")


@harmless
def move_arguments_to_policy(it):
    queue = it.queue(
        lambda each: it.is_without_policy(each) and any(key[2:] in POLICY_KEYS for key in arguments_in(each))
    )
    it.policy_for(
        queue, {key: queue["arguments"].pop(f"x-{key}") for key in POLICY_KEYS if f"x-{key}" in queue["arguments"]}
    )


@harmless
def raise_limit(it):
    key = it.luck.choice(["max-length", "message-ttl", "expires", "max-length-bytes"])
    # The policy would hide one that an argument has just moved to.
    it.policy_for(it.queue(lambda each: each in it.before["queues"]), {key: 5000}, priority=5000)
    it.before["policies"].append(copy.deepcopy(it.after["policies"][-1]))
    it.after["policies"][-1]["definition"][key] = 50_000


@harmless
def delete_dead_objects(it):
    like = it.pick("queues")
    it.add("exchanges", like, name=f"unbound-{it.luck.random()}", type="topic")
    it.policy_for(like | {"name": "no such queue"}, {"max-length": 1})
    it.before["exchanges"].append(it.after["exchanges"].pop())
    it.before["policies"].append(it.after["policies"].pop())


@harmless
def change_users(it):
    it.after["users"] = [{"name": "app", "password_hash": "c2VjcmV0", "tags": []}]
