"""Play one script on the broker and note which frames each step brought."""

import select
import subprocess
import time
from abc import ABC, abstractmethod

from .broker import Broker, pass_fence
from .client import Client
from .endpoint import Endpoint
from .wire import Fields

_STARTUP_S = 120
# Queues recover and elect their leaders after the ports open.
_RECOVERY_S = 2
# Queues learn of these from a monitor or a broadcast, some time after the client has its answer.
_LINGERING = ("connection.", "channel.", "policy.", "basic.cancel")


class Interrupted(Exception):
    pass


def record(broker: Broker, script: Fields, quiet_s: float) -> Fields:
    """The script with a fresh `expect` on every step."""
    with broker.management.temporary_vhost(broker.amqp.user) as vhost:
        return _RealPlayer(broker, vhost, quiet_s).record(script)


class Player(ABC):
    """The clients of a script. A subclass does for its kind of broker what AMQP has no method for."""

    def __init__(self, amqp: Endpoint, vhost: str) -> None:
        self._amqp = amqp
        self._vhost = vhost
        self._clients: dict[str, Client] = {}
        self._log: list[Fields] = []

    def record(self, script: Fields) -> Fields:
        try:
            return script | {"steps": [step | {"expect": self._play(step)} for step in script["steps"]]}
        finally:
            self._disconnect()

    def _play(self, step: Fields) -> list[Fields]:
        op = step["op"]
        fields = {key: value for key, value in step.items() if key not in ("op", "connection", "channel", "expect")}
        if op == "sleep":
            self._sleep(fields.get("ms", 0))
        elif op in ("broker.restart", "broker.crash"):
            self._bounce(op)
        elif op == "policy.set":
            self._set_policy({"apply-to": fields.pop("apply_to", "all"), "pattern": ""} | fields)
        elif op == "policy.clear":
            self._clear_policy(fields["name"])
        elif op == "connection.drop":
            self._client_of(step).drop()
        else:
            self._client_of(step).send(step.get("channel", "main"), op, fields)
        self._wait_for_quiet(step)
        frames = self._log.copy()
        self._log.clear()
        return frames

    def _client_of(self, step: Fields) -> Client:
        name = step.get("connection", "main")
        if name not in self._clients or not self._clients[name].is_open:
            self._clients[name] = Client(self._amqp, self._vhost, name, self._log)
        return self._clients[name]

    def _disconnect(self) -> None:
        for client in self._clients.values():
            client.drop()

    @abstractmethod
    def _sleep(self, milliseconds: int) -> None: ...
    @abstractmethod
    def _bounce(self, op: str) -> None: ...
    @abstractmethod
    def _set_policy(self, policy: Fields) -> None: ...
    @abstractmethod
    def _clear_policy(self, name: str) -> None: ...
    @abstractmethod
    def _wait_for_quiet(self, step: Fields) -> None: ...


class _RealPlayer(Player):
    def __init__(self, broker: Broker, vhost: str, quiet_s: float) -> None:
        super().__init__(broker.amqp, vhost)
        self._broker = broker
        self._quiet_s = quiet_s
        self._fence: Client | None = None
        self._needs_fence = False

    def _sleep(self, milliseconds: int) -> None:
        self._listen(milliseconds / 1000)

    def _set_policy(self, policy: Fields) -> None:
        self._broker.management.call("PUT", "policies", self._vhost, policy["name"], body=policy)

    def _clear_policy(self, name: str) -> None:
        self._broker.management.call("DELETE", "policies", self._vhost, name)

    def _disconnect(self) -> None:
        super()._disconnect()
        if self._fence:
            self._fence.drop()
            self._fence = None

    def _listen(self, seconds: float, *, interruptible: bool = True) -> None:
        end = time.monotonic() + seconds
        while True:
            if interruptible and self._broker.interrupted.is_set():
                raise Interrupted
            if (left := end - time.monotonic()) <= 0:
                return
            clients = [client for client in self._clients.values() if client.is_open]
            for client in select.select(clients, [], [], min(left, 0.1))[0]:
                client.receive()

    def _wait_for_quiet(self, step: Fields) -> None:
        self._needs_fence |= step.get("arguments", {}).get("x-queue-type") == "quorum"
        quiet_s = self._quiet_s * (3 if step["op"].startswith(_LINGERING) else 1)
        for client in self._clients.values():
            client.catch_up()
        while True:
            before = len(self._log)
            self._listen(quiet_s)
            if self._needs_fence:
                self._fence = self._fence or self._broker.open_fence()
                pass_fence(self._fence)
            for client in self._clients.values():
                client.catch_up()
            if len(self._log) == before:
                return

    def _bounce(self, op: str) -> None:
        command = self._broker.commands[op]
        assert command is not None
        # Ctrl-C must not cut this short: the broker has to be up again for the virtual hosts to be deleted.
        with subprocess.Popen(
            command, shell=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, start_new_session=True
        ) as process:
            while process.poll() is None:
                self._listen(0.1, interruptible=False)
        if process.returncode != 0:
            raise OSError(f"the command for {op} exited with status {process.returncode}")
        self._wait_for_startup()
        self._listen(_RECOVERY_S)
        if any(client.is_open for client in self._clients.values()):
            raise OSError(f"connections outlived the command for {op}, so it did not stop this broker")
        self._disconnect()

    def _wait_for_startup(self) -> None:
        deadline = time.monotonic() + _STARTUP_S
        while True:
            try:
                self._broker.management.version()
                Client(self._broker.amqp, self._vhost, "probe", []).drop()
                return
            except OSError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.3)
