"""The part of RabbitMQ's HTTP API that a replay needs."""

import base64
import http.client
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

from .endpoint import Endpoint


class Management:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self.leftovers: set[str] = set()  # Virtual hosts that may still exist.

    def call(self, verb: str, *names: str, body: object = None) -> Any:
        where = self._endpoint
        path = "/".join([where.path, "api", *(quote(name, safe="") for name in names)])
        login = base64.b64encode(f"{where.user}:{where.password}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        connect = http.client.HTTPSConnection if where.scheme == "https" else http.client.HTTPConnection
        link = connect(where.host, where.port, timeout=60)
        try:
            link.request(verb, path, None if body is None else json.dumps(body), headers)
            reply = link.getresponse()
            text = reply.read().decode(errors="replace")
        except (OSError, http.client.HTTPException) as error:
            raise OSError(f"management API at {where.host}:{where.port}: {error!r}") from error
        finally:
            link.close()
        if reply.status >= 300:
            kind = FileNotFoundError if reply.status == 404 else OSError
            raise kind(f"{verb} {path} gave {reply.status} {reply.reason} {text[:200]}".strip())
        return json.loads(text) if text else None

    def version(self) -> str:
        return str(self.call("GET", "overview")["rabbitmq_version"])

    @contextmanager
    def temporary_vhost(self, user: str) -> Iterator[str]:
        name = f"brokersim-replay-{uuid.uuid4().hex}"
        self.leftovers.add(name)
        try:
            # The scripts assume this default, and the node may be configured with another.
            self.call("PUT", "vhosts", name, body={"default_queue_type": "classic"})
            self.call("PUT", "permissions", name, user, body=dict.fromkeys(["configure", "write", "read"], ".*"))
            yield name
        finally:
            try:
                self.call("DELETE", "vhosts", name)
                self.leftovers.remove(name)
            except FileNotFoundError:
                self.leftovers.remove(name)
            except OSError:
                pass  # Named at the end of the run, so that it does not hide the error that led here.
