"""Replay step scripts over a socket on `brokersim serve`, and check that it answers as `brokersim script` does."""

import json
import re
import subprocess
import tempfile
import time
from pathlib import Path

from .cases import Case, write_script
from .client import PATIENCE_S, Client
from .endpoint import Endpoint, parse_endpoint
from .player import Player
from .verdict import Verdict, simulate
from .wire import Fields

_OUTAGE_MS = 5000
_FAULTS = {"broker.restart": "broker_restart", "broker.crash": "broker_kill"}


def replay_served(case: Case, brokersim: str = "brokersim") -> Verdict:
    """Each case has a server to itself. Raises OSError if it cannot be played."""
    # A clock that all but stands still makes a busy machine harmless. But nobody can move it during an outage.
    speed = 1 if case.bounces else 0.001
    # So an outage passes in real time. It is as long as a script's only if something could expire in it.
    outage_ms = _OUTAGE_MS if re.search("expir|ttl", json.dumps(case.script["steps"])) else 30
    version = case.script.get("version", "4.2")
    command = [brokersim, "serve", "--json", "--port=0", f"--speed={speed}", f"--set=broker.version={version}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout is not None
            amqp = parse_endpoint(json.loads(server.stdout.readline())["url"], "amqp")
            recording = _ServedPlayer(amqp, outage_ms).record(case.script)
        finally:
            server.kill()
    with tempfile.TemporaryDirectory() as scratch:
        write_script(recording, path := Path(scratch, "recording.json"))
        return simulate(brokersim, path)


class _ServedPlayer(Player):
    def __init__(self, amqp: Endpoint, outage_ms: int) -> None:
        super().__init__(amqp, "/")
        self._outage_ms = outage_ms
        self._answers: list[Fields] = []
        self._control = self._connect()

    def _connect(self) -> Client:
        deadline = time.monotonic() + PATIENCE_S
        while True:
            try:
                control = Client(self._amqp, self._vhost, "control", self._answers)
                control.send("main", "confirm.select", {})
                return control
            except OSError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.005)

    def _ask(self, request: str, body: object) -> None:
        self._answers.clear()
        publish = {"exchange": "brokersim.control", "routing_key": request, "body": json.dumps(body)}
        self._control.send("main", "basic.publish", publish)
        if not self._answers or self._answers[0]["method"] != "basic.ack":
            raise OSError(f"the request {request} was answered with {self._answers}")

    def _sleep(self, milliseconds: int) -> None:
        self._ask("advance", f"{milliseconds}ms")

    def _set_policy(self, policy: Fields) -> None:
        self._ask("set_policy", policy)

    def _clear_policy(self, name: str) -> None:
        self._ask("clear_policy", name)

    def _bounce(self, op: str) -> None:
        self._ask("fault", {"kind": _FAULTS[op], "for": f"{self._outage_ms}ms"})
        for client in (*self._clients.values(), self._control):
            while client.is_open:
                client.receive()
        self._control = self._connect()

    def _wait_for_quiet(self, step: Fields) -> None:
        # The first round trip shows that the step has been read. It then takes 1 ms, as in a script.
        for client in self._clients.values():
            client.catch_up()
        self._sleep(1)
        for client in self._clients.values():
            client.catch_up()

    def _disconnect(self) -> None:
        super()._disconnect()
        self._control.drop()
