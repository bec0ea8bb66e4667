"""Systems for hunts to search: many paths side by side, and small ones with several hops, made at random."""

import json
import random

from command import launch

QUORUM = {"x-queue-type": "quorum", "x-delivery-limit": -1}
CAREFUL = {"persistent": True, "mandatory": True, "confirm": {"strategy": "async"}, "outbox": {"store": "durable"}}


def brokersim(command, scenario, folder, *arguments):
    """The exit status and the JSON."""
    path = folder / "scenario.json"
    path.write_text(json.dumps(scenario))
    done = launch(command, path, "--json", *arguments)
    assert done.returncode in (0, 1), done.stderr + done.stdout
    return done.returncode, json.loads(done.stdout)


def careful_publisher(name, **keys):
    return {"name": name, **json.loads(json.dumps(CAREFUL)), **keys}


def side_by_side(paths, rates=(1, 2, 5, 20)):
    """A safe system in which publisher pN sends to queue qN, which consumer cN takes from."""
    luck = random.Random(5)
    numbers = range(paths)
    return {
        "duration": "1min",
        "exchanges": [{"name": "events", "type": "topic"}],
        "queues": [{"name": f"q{n}", "arguments": dict(QUORUM)} for n in numbers],
        "bindings": [{"source": "events", "destination": f"q{n}", "routing_key": f"s{n}.*"} for n in numbers],
        "publishers": [
            careful_publisher(
                f"p{n}", exchange="events", routing_key=f"s{n}.made", rate={"poisson": f"{luck.choice(rates)}/s"}
            )
            for n in numbers
        ],
        "consumers": [
            {"name": f"c{n}", "queue": f"q{n}", "prefetch": 20, "handler": {"time": {"exponential": "10ms"}}}
            for n in numbers
        ],
        "expect": {"lost": 0},
    }


class SafeSystem:
    """Forks, joins, retries and parks at random, in ways that no fault which heals can make lose a message."""

    def __init__(self, seed):
        self.luck = luck = random.Random(seed)
        self.scenario = {"seed": seed, "duration": "20s", "expect": {"lost": 0}}
        self.scenario |= {key: [] for key in ("exchanges", "queues", "bindings", "publishers", "consumers")}
        self.scenario["downstreams"] = [{"name": "db", "time": "1ms", "when_down": luck.choice(["hang", "refuse"])}]
        self.scenario["broker"] = {"nodes": luck.choice([1, 1, 3]), "fsync": luck.choice(["0", "2ms"]), "leaders": {}}
        self.last_queues = []
        for number in range(luck.choice([1, 1, 2])):
            rate = f"{luck.choice([2, 5, 10])}/s"
            publisher = careful_publisher(f"p{number}", rate=luck.choice([rate, {"poisson": rate}]))
            publisher["confirm"] = {"strategy": luck.choice(["async", "single"])}
            publisher |= luck.choice([{}, {"count": 60}]) | self.destination(luck.choice([1, 2, 2, 3]))
            self.scenario["publishers"].append(publisher)

    def maybe(self, chance=0.3):
        return self.luck.random() < chance

    def destination(self, hops):
        if hops == 1 and self.last_queues and self.maybe(0.4):
            return {"routing_key": self.luck.choice(self.last_queues)}
        if not self.maybe():
            return {"routing_key": self.consumed_queue(hops)}
        name = f"x{len(self.scenario['exchanges'])}"
        self.scenario["exchanges"].append({"name": name, "type": "fanout"})
        for queue in (self.consumed_queue(hops), self.consumed_queue(1)):
            self.scenario["bindings"].append({"source": name, "destination": queue})
        return {"exchange": name}

    def queue(self, **arguments):
        queue = {"name": f"q{len(self.scenario['queues'])}", "arguments": QUORUM | arguments}
        self.scenario["queues"].append(queue)
        if self.scenario["broker"]["nodes"] > 1:
            self.scenario["broker"]["leaders"][queue["name"]] = self.luck.choice(["node1", "node2"])
        return queue

    @staticmethod
    def dead_letters_to(queue):
        address = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue["name"]}
        return address | {"x-dead-letter-strategy": "at-least-once", "x-overflow": "reject-publish"}

    def consumed_queue(self, hops):
        queue = self.queue()
        handler = {"time": self.luck.choice(["2ms", {"exponential": "5ms"}])}
        consumer = {"name": "c" + queue["name"][1:], "queue": queue["name"], "handler": handler}
        self.scenario["consumers"].append(consumer | {"prefetch": self.luck.choice([1, 20])})
        style = self.luck.choice(["plain", "plain", "parks", "expires", "retries", "bounded"])
        if style == "parks":
            queue["arguments"] |= self.dead_letters_to(self.queue())
            handler |= {"failure_rate": 0.1, "on_failure": "reject"}
        elif style == "expires":
            queue["arguments"] |= self.dead_letters_to(self.queue()) | {"x-message-ttl": 20_000}
        elif style == "retries":
            queue["arguments"] |= self.dead_letters_to(
                self.queue(**self.dead_letters_to(queue), **{"x-message-ttl": 3000})
            )
            handler |= {"downstream": "db", "on_failure": "reject"}
        elif style == "bounded":
            queue["arguments"] |= {"x-max-length": 300, "x-overflow": "reject-publish"}
        if hops > 1:
            handler["publish"] = self.destination(hops - 1) | {"confirm": True}
        else:
            self.last_queues.append(queue["name"])
        return queue["name"]


def weaken(scenario, luck):
    """Changes one setting for the worse, which may or may not do harm."""
    queue, publisher, consumer = (luck.choice(scenario[key]) for key in ("queues", "publishers", "consumers"))
    arguments, handler = queue["arguments"], consumer["handler"]
    classic = {key: value for key, value in arguments.items() if key.endswith(("-exchange", "-key", "-ttl"))}
    changes = [
        (arguments, {"x-message-ttl": luck.choice([4000, 90_000])}),
        (arguments, {"x-max-length": luck.choice([30, 400]), "x-overflow": "drop-head"}),
        (arguments, {"x-max-length-bytes": luck.choice([40_000, 400_000]), "x-overflow": "drop-head"}),
        (arguments, {"x-expires": 100_000}),
        (arguments, {"x-delivery-limit": luck.choice([0, 5])}),
        (arguments, {"x-dead-letter-strategy": "at-most-once"}),
        (queue, {"arguments": classic}),
        (queue, {"arguments": classic, luck.choice(["durable", "auto_delete"]): luck.random() < 0.5}),
        (publisher, {"outbox": {"store": "memory"}}),
        (publisher, {"outbox": {"store": "durable", "mark": "on_send"}}),
        (publisher, {"outbox": {"store": "durable", "max_resends": 8}}),
        (
            publisher,
            {"outbox": "none", "retry": {"max_attempts": 4}, "confirm": {"strategy": "async", "timeout": "9s"}},
        ),
        (publisher, {"confirm": {"strategy": "none"}}),
        (publisher, {"outbox": "none", "retry": {"max_attempts": 99}, "give_up_after": "100s"}),
        (publisher, {"reconnect": False}),
        (consumer, {"ack": luck.choice(["no_ack", "before_handler"])}),
        (consumer, {"reconnect": False}),
        (consumer, {"scope": "multiple", "concurrency": 3, "channel": "shared"}),
        (handler, {"downstream": "db", "on_failure": luck.choice(["ack", "reject", "hold"])}),
        (handler.get("publish", {}), {"confirm": False}),
        (luck.choice([{}, *scenario["exchanges"]]), {"durable": False}),
    ]
    part, change = luck.choice(changes)
    part.update(change)


def any_fault(scenario, luck, longest_seconds):
    """One that heals."""
    publishers, consumers = ([each["name"] for each in scenario[key]] for key in ("publishers", "consumers"))
    nodes = [f"node{number + 1}" for number in range(scenario["broker"]["nodes"])]
    on_nodes = "broker_restart broker_kill power_loss broker_pause slow_disk disk_stall memory_alarm disk_alarm"
    victims = dict.fromkeys(on_nodes.split() + ["partition"] * (len(nodes) > 1), nodes)
    victims |= dict.fromkeys(["connection_reset", "black_hole", "latency_spike"], publishers + consumers)
    victims |= dict.fromkeys(["publisher_crash", "publisher_pause"], publishers)
    victims |= dict.fromkeys(["consumer_crash", "consumer_pause"], consumers) | {"downstream_outage": ["db"]}
    kind = luck.choice(list(victims))
    seconds = luck.choice([longest_seconds, longest_seconds ** luck.random(), 1])
    fault = {"kind": kind, "at": f"{luck.uniform(0, 6000):.3f}ms", "for": f"{seconds:.3f}s"}
    if kind == "partition" or luck.random() < 0.7:
        fault["target"] = luck.choice(victims[kind])
    if kind in ("slow_disk", "latency_spike"):
        fault["delay"] = f"{seconds * luck.random():.3f}s"
    if kind == "black_hole":
        fault["direction"] = luck.choice(["both", "to_broker", "to_client"])
    return fault
