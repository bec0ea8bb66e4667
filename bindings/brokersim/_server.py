"""A broker for real AMQP clients, on a thread of this process."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from datetime import timedelta

from brokersim import _core
from brokersim._json import JsonObject, encode
from brokersim._scenario import Scenario


class Server:
    """What `serve` gives. It is for tests, and stores nothing. Use it in a `with` block, or call `close`."""

    def __init__(self, service: _core.Service) -> None:
        self._service = service
        address = json.loads(service.address())
        self.url: str = address["url"]
        self.port: int = address["port"]
        self.nodes: dict[str, str] = address["nodes"]

    def __repr__(self) -> str:
        return f"<Server on port {self.port}>"

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def advance(self, time: str | timedelta) -> None:
        """Moves the broker's clock on at once, such as by `30min`. Heartbeats go by real time."""
        self._service.control("advance", encode(time, "advance"), "")

    def strike(self, kind: str, *, downtime: str | timedelta | None = None, **keys: object) -> None:
        """Strikes a fault now. It takes the keys of a scenario's fault, with `downtime` for `for`."""
        fault = {"kind": kind, **keys} | ({} if downtime is None else {"for": downtime})
        self._service.control("fault", encode(fault, "strike"), "")

    def set_policy(self, name: str, pattern: str, definition: Mapping[str, object], *, vhost: str = "") -> None:
        """Sets a policy for all queues and exchanges whose names match."""
        policy = {"name": name, "pattern": pattern, "definition": definition}
        self._service.control("set_policy", encode(policy, "set_policy"), vhost)

    def clear_policy(self, name: str, *, vhost: str = "") -> None:
        """Removes a policy."""
        self._service.control("clear_policy", encode(name, "clear_policy"), vhost)

    def definitions(self) -> JsonObject:
        """What the clients have declared, in the form of an export. It works after `close` too."""
        definitions: JsonObject = json.loads(self._service.definitions())
        return definitions

    def close(self) -> None:
        """Drops every connection, and forgets every message."""
        self._service.close()


def serve(
    start_from: Scenario | str | os.PathLike[str] | None = None,
    *,
    port: int = 0,
    speed: float = 1,
    logins: Mapping[str, str] | None = None,
    vhosts: Iterable[str] = (),
) -> Server:
    """Starts a broker on loopback, from a scenario or an export if one is given. It takes a free port by default.

    `logins` maps further users to their passwords. The other options are those of `brokersim serve`.
    """
    source = start_from._source if isinstance(start_from, Scenario) else _core.source_to_serve(start_from or "")
    pairs = [f"{user}:{password}" for user, password in (logins or {}).items()]
    return Server(_core.Service(source, port, speed, pairs, [vhosts] if isinstance(vhosts, str) else list(vhosts)))
