"""The real broker under test, as all the cases of a run share it."""

import threading
from dataclasses import dataclass

from .client import Client
from .endpoint import Endpoint
from .management import Management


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


def pass_fence(fence: Client) -> None:
    """Wait out the disk: a purge goes through the node's one write-ahead log, behind every earlier quorum command."""
    fence.send("main", "queue.purge", {"queue": "fence"})
