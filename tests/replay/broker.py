"""The real broker under test, as all the cases of a run share it."""

import threading
from dataclasses import dataclass

from .client import Client
from .endpoint import Endpoint
from .management import Management
from .wire import Fields


@dataclass(frozen=True)
class Broker:
    amqp: Endpoint
    management: Management
    commands: dict[str, str | None]  # By op: the shell command that restarts or crashes it, if the user gave one.
    fence_vhost: str
    interrupted: threading.Event

    def open_fence(self) -> Client:
        """A client for `pass_fence`. The queue has a virtual host to itself, out of reach of a script's policies."""
        client = Client(self.amqp, self.fence_vhost, "fence", [])
        queue = {"queue": "fence", "durable": True, "arguments": {"x-queue-type": "quorum"}}
        client.send("main", "queue.declare", queue)
        return client

    def describe(self) -> Fields:
        """The keys by which a script names this broker."""
        version = self.management.version()
        log: list[Fields] = []
        client = Client(self.amqp, self.fence_vhost, "main", log)
        try:
            client.send("main", "queue.declare", {"queue": "transient"})
        finally:
            client.drop()
        is_permitted = log[0]["method"] == "queue.declare-ok"
        major, minor = (int(part) for part in version.split(".")[:2])
        is_exception = is_permitted and (major, minor) >= (4, 3)
        return {"version": version} | ({"permit_transient_queues": True} if is_exception else {})


def pass_fence(fence: Client) -> None:
    """Wait out the disk: a purge goes through the node's one write-ahead log, behind every earlier quorum command."""
    fence.send("main", "queue.purge", {"queue": "fence"})
