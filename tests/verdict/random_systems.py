"""Random systems of several hops that are safe until a test weakens them."""

import random

from judged import CAREFUL, QUORUM

SAFE_DEAD_LETTERS = {"x-dead-letter-strategy": "at-least-once", "x-overflow": "reject-publish"}
HEALING_FAULTS = [
    "broker_restart",
    "broker_kill",
    "power_loss",
    "broker_pause",
    "memory_alarm",
    "connection_reset",
    "black_hole",
    "publisher_crash",
    "consumer_crash",
    "consumer_pause",
]


class System:
    """A publisher and a few stages. Each is a queue that a fanout exchange of its own or of an earlier stage feeds."""

    def __init__(self, seed, prefix=""):
        self.dice = random.Random(seed)
        self.prefix = prefix
        self.keys = {"seed": seed, "exchanges": [], "queues": [], "bindings": [], "consumers": [], "faults": []}
        self.keys["expect"] = {"lost": 0}
        self.entrance = self.add_exchange("in")
        self.publisher = {"name": f"{prefix}p", "exchange": self.entrance, "rate": "20/s", "count": 40, **CAREFUL}
        self.keys["publishers"] = [self.publisher]
        self.workers = []
        outlets = [self.entrance]
        stages = self.dice.randint(2, 5)
        unused = {self.entrance}
        for number in range(stages):
            is_last = number == stages - 1
            sources = set(self.dice.sample(outlets, min(len(outlets), self.dice.choice([1, 1, 2]))))
            sources |= unused if is_last else set()
            unused -= sources
            kind = self.dice.choice(["end", "retry"] if is_last else ["end", "retry", "relay", "relay", "delay"])
            if outlet := self.add_stage(f"s{number}", kind, sorted(sources)):
                outlets.append(outlet)
                unused.add(outlet)

    def add_exchange(self, name):
        self.keys["exchanges"].append({"name": self.prefix + name, "type": "fanout"})
        return self.prefix + name

    def add_queue(self, name, sources, **arguments):
        self.keys["queues"].append({"name": self.prefix + name, "arguments": {**QUORUM, **arguments}})
        self.keys["bindings"] += [{"source": source, "destination": self.prefix + name} for source in sources]
        return self.prefix + name

    def add_stage(self, name, kind, sources, outlet=None):
        """Gives the exchange that the stage passes its messages on to, if it does."""
        if kind in ("relay", "delay"):
            outlet = outlet or self.add_exchange(f"{name}.out")
        if kind == "delay":
            self.add_queue(
                name, sources, **{"x-message-ttl": 30, "x-dead-letter-exchange": outlet}, **SAFE_DEAD_LETTERS
            )
            return outlet
        handler = {"time": self.dice.choice(["1ms", {"exponential": "1ms"}])}
        arguments = {}
        if kind == "retry":
            back = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": self.prefix + name, "x-message-ttl": 20}
            wait = self.add_queue(f"{name}.wait", [], **back, **SAFE_DEAD_LETTERS)
            arguments = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": wait, **SAFE_DEAD_LETTERS}
            handler |= {"failure_rate": 0.3, "on_failure": "reject"}
        if kind == "relay":
            handler["publish"] = {"exchange": outlet, "confirm": True}
        queue = self.add_queue(name, sources, **arguments)
        worker = {"name": f"{queue}.c", "queue": queue, "prefetch": 10, "handler": handler}
        worker["deduplicate"] = self.dice.choice(["none", "memory", "durable"])
        self.keys["consumers"].append(worker)
        self.workers.append(worker)
        return outlet

    def add_faults(self):
        for _ in range(self.dice.randint(1, 3)):
            at, downtime = self.dice.randint(0, 2000), self.dice.choice([0, 50, 3000, 200_000])
            self.keys["faults"].append(
                {"kind": self.dice.choice(HEALING_FAULTS), "at": f"{at}ms", "for": f"{downtime}ms"}
            )

    def add_branch(self):
        """A safe way from the entrance to wherever some stage gets its messages, or else to a consumer of its own."""
        outlets = [exchange["name"] for exchange in self.keys["exchanges"] if exchange["name"] != self.entrance]
        kind = self.dice.choice(["relay", "delay"]) if outlets else "end"
        self.add_stage("branch", kind, [self.entrance], self.dice.choice(outlets) if outlets else None)

    def add_pass_through(self):
        """A hop between the publisher and the entrance."""
        self.publisher["exchange"] = self.add_exchange("before")
        self.add_stage("through", self.dice.choice(["relay", "delay"]), [self.publisher["exchange"]], self.entrance)

    def add_unrelated_paths(self):
        other = System(self.dice.randrange(10**6), prefix="other.")
        other.publisher.pop("count")
        other.publisher.update({key: self.publisher[key] for key in ("count", "until") if key in self.publisher})
        for key in ("exchanges", "queues", "bindings", "publishers", "consumers"):
            self.keys[key] += other.keys[key]

    def copies_for(self, queue):
        """How many copies of each message come to a queue, by all its paths."""
        sources = [binding["source"] for binding in self.keys["bindings"] if binding["destination"] == queue]
        return sum(1 if source == self.entrance else self.copies_for(source.removesuffix(".out")) for source in sources)
