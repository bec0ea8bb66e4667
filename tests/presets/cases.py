"""The faults to compare, and the two scenarios of each: one with the real program, and one with the preset."""

from dataclasses import dataclass, field, replace
from typing import Any

from .libraries import Program

Tree = dict[str, Any]

# Messages fall due on whole seconds and a call takes 0.8 s, so a fault is 0.4 s away from every race.
STRIKE = 1.4
WORK = 0.8
# A broker with this heartbeat gives a client up after 4 to 6 s of silence.
HEARTBEAT = 2
BRIEF, LONG = 2, 9
# The slowest library tries to connect every 5 s.
RECOVERY = 7


@dataclass(frozen=True)
class Case:
    role: str  # `publisher` or `consumer`
    name: str
    fault: Tree = field(default_factory=dict)
    ends: int = 4  # When the last message falls due. It shows whether the client came back.
    broker: Tree = field(default_factory=dict)
    confirm: bool = False
    idle: bool = False  # A publisher sends only its first and its last message.
    work: float = WORK
    lead: int = 0  # All but the first message, and the fault, come this much later.
    poison: bool = False  # The handler fails for the second message, each time.

    @property
    def label(self) -> str:
        return f"{self.role}-{self.name}"

    @property
    def times(self) -> list[int]:
        end = self.ends + self.lead
        if self.work > WORK:
            return [0]
        if self.idle:
            return [0, end]
        if self.role == "publisher":
            return list(range(end + 1))
        # At the strike, one call runs and two deliveries wait behind it.
        return [0, *[1 + self.lead] * 3, end]

    @property
    def restarts(self) -> bool:
        """Only a fault that ends the process has a supervisor, which would otherwise hide what the library does."""
        return self.fault.get("kind") in ("consumer_crash", "consumer_stop")


def _struck(role: str, kind: str, lasts: int, *, mild: bool = False, **fault: Any) -> Case:
    name = f"{kind}_long" if lasts == LONG else kind
    fault = {"kind": kind, "for": f"{lasts}s"} | fault
    return Case(role, name, fault, ends=2 + lasts + (1 if mild else RECOVERY))


def _for_both(role: str, client: str) -> list[Case]:
    cut_off = _struck(role, "partition", BRIEF, target="node2")
    return [
        Case(role, "no_fault"),
        _struck(role, "connection_reset", 0, target=client),
        _struck(role, "broker_restart", BRIEF),
        _struck(role, "broker_kill", BRIEF),
        _struck(role, "power_loss", BRIEF),
        _struck(role, "broker_pause", BRIEF, mild=True),
        _struck(role, "black_hole", LONG, target=client),
        _struck(role, f"{role}_pause", LONG, target=client),
        _struck(role, "latency_spike", BRIEF, mild=True, target=client, delay="300ms"),
        replace(cut_off, ends=6, broker={"nodes": 3, "leaders": {"work": "node2"}}),
        _struck(role, "queue_deleted", BRIEF, target="work"),
    ]


_WITH_CONFIRMS = ("connection_reset", "broker_kill", "black_hole_long", "memory_alarm", "exchange_deleted")
_PUBLISHERS = [
    *_for_both("publisher", "shop"),
    _struck("publisher", "memory_alarm", BRIEF, mild=True),
    _struck("publisher", "disk_alarm", LONG, mild=True),
    _struck("publisher", "disk_stall", BRIEF, mild=True),
    _struck("publisher", "slow_disk", BRIEF, mild=True, delay="300ms"),
    _struck("publisher", "exchange_deleted", BRIEF, target="work"),
    _struck("publisher", "binding_removed", BRIEF, mild=True, target="work"),
    Case("publisher", "binding_added", {"kind": "binding_added", "target": "work"}),
    Case("publisher", "publisher_crash", {"kind": "publisher_crash", "for": "forever"}),
    Case("publisher", "idle", ends=LONG, idle=True),
]
CASES = [
    *_PUBLISHERS,
    *(
        Case("publisher", f"{case.name}_confirmed", case.fault, case.ends, confirm=True)
        for case in _PUBLISHERS
        if case.name in _WITH_CONFIRMS
    ),
    *_for_both("consumer", "worker"),
    _struck("consumer", "consumer_crash", 1, mild=True, target="worker"),
    _struck("consumer", "consumer_stop", 1, mild=True, target="worker"),
    Case("consumer", "handler_fails", poison=True),
    Case("consumer", "handler_outlasts_heartbeat", work=3.5 * HEARTBEAT),
    # A delivery that waits for a worker times out, which is a channel error.
    Case("consumer", "timeout", ends=9, broker={"consumer_timeout": "1200ms", "channel_tick_interval": "50ms"}),
]


# The other side is as safe as it can be, and repairs nothing.
_READER = {"name": "worker", "queue": "work", "redeclare": False}
_FEEDER = {
    "persistent": True,
    "confirm": {"strategy": "single"},
    "retry": {"max_attempts": 100, "multiplier": 1},
    "declare": False,
}


def _common(case: Case, extra: int = 0) -> Tree:
    return {
        "duration": f"{case.lead + case.ends + RECOVERY + extra}s",
        "broker": {"heartbeat": f"{HEARTBEAT}s"} | case.broker,
        "exchanges": [{"name": "work"}],
        "queues": [{"name": "work"}],
        "bindings": [{"source": "work", "destination": "work", "routing_key": "work"}],
        "faults": [case.fault | {"at": f"{case.lead + STRIKE}s"}] if case.fault else [],
    }


def _publisher(case: Case) -> Tree:
    rate = {"at": [f"{seconds}s" for seconds in case.times]}
    return {"name": "shop", "exchange": "work", "routing_key": "work", "rate": rate}


def described(case: Case, preset: str) -> Tree:
    client: Tree = {"client": preset} | ({} if case.restarts else {"max_restarts": 0})
    if case.role == "publisher":
        client |= _publisher(case) | ({"confirm": {}} if case.confirm else {})
        if preset == "celery":
            client["declare_queues"] = ["work"]  # No preset can know the name.
        return _common(case) | {"publishers": [client], "consumers": [_READER]}
    client |= {"name": "worker", "queue": "work", "handler": {"time": f"{case.work}s"}}
    feeder = _publisher(case) | _FEEDER
    if case.poison:
        feeder["classes"] = [{"name": "good"}, {"name": "poison"}]
        feeder["order"] = ["poison" if index == 1 else "good" for index in range(len(case.times))]
        client["classes"] = [{"name": "poison", "failure_rate": 1}]
    return _common(case) | {"publishers": [feeder], "consumers": [client]}


def real(case: Case, preset: str, program: Program, feeder: Program) -> Tree:
    env = {
        "TIMES": " ".join(map(str, case.times)),
        "WORK": str(case.work),
        "POISON": "shop/2" if case.poison else "none",
        "CONFIRM": "yes" if case.confirm else "no",
    }
    # It takes a test this long to conclude that a missing mark will not come.
    patience = 20 if program.jvm else 10
    scenario = _common(case, extra=patience)
    scenario["marks"] = {mark: rf"^{mark} (\S+)" for mark in ("produced", "processed", "failed")}
    shop: Tree = {"name": "shop", "env": env, "patience": "1min"}
    if case.role == "publisher":
        return scenario | {"programs": [shop | {"command": [*program.command, "publish"]}], "consumers": [_READER]}
    worker = {
        "name": "worker",
        "command": [*program.command, "consume"],
        "env": env,
        "patience": f"{patience}s",
        "restart_after": "1s" if case.restarts else "1h",
    }
    return scenario | {"programs": [worker, shop | {"command": [*feeder.command, preset]}]}
