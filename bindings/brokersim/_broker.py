"""A simulated broker to try things on, one AMQP method at a time."""

import json
import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from brokersim import _core
from brokersim._json import JsonObject, encode

Table = Mapping[str, object]

_ERROR_METHODS = ("channel.close", "connection.close")
_REPLY_METHODS = ("basic.return", "basic.ack", "basic.nack")
_DEFAULT_ADDRESS = "main"


class BrokerError(Exception):
    """The broker closed a channel or a connection. The next step opens a new one."""

    def __init__(self, reply_code: int, reply_text: str) -> None:
        super().__init__(reply_code, reply_text)
        self.reply_code = reply_code
        self.reply_text = reply_text

    def __str__(self) -> str:
        return f"{self.reply_code} {self.reply_text}"


@dataclass(frozen=True)
class Message:
    """A delivery. It knows its channel, so that it can be passed to `ack`, `nack` and `reject`."""

    body: str
    exchange: str
    routing_key: str
    delivery_tag: int
    redelivered: bool
    properties: JsonObject
    connection: str = field(repr=False)
    channel: str = field(repr=False)

    @property
    def headers(self) -> JsonObject:
        return dict(self.properties.get("headers", {}))


class Broker:
    """One node with the default and `amq.*` exchanges. Each step moves its clock by 1 ms.

    The named methods raise BrokerError when the broker closes a channel or a connection for an error. Their other
    keyword arguments are fields of the step, such as `exclusive=True` or `connection="worker"`.

    `version` is RabbitMQ's, 4.2 by default; one that is only approximated brings a warning. 4.3 refuses a queue that is
    neither durable nor exclusive, unless `permit_transient_queues` is set.
    """

    def __init__(self, version: str = "", *, permit_transient_queues: bool = False) -> None:
        if not isinstance(version, str):
            raise TypeError(f'version must be a string such as "3.13", not {version!r}')
        self._session = _core.Session(version, permit_transient_queues)
        if note := _core.Session.note_on(version):
            warnings.warn(note, stacklevel=2)
        self._inboxes: dict[tuple[str, str, str], list[Message]] = {}
        self._consumers_named = 0

    def __repr__(self) -> str:
        return f"<Broker at {self.now:.3f} s>"

    @property
    def now(self) -> float:
        """Virtual seconds since the start."""
        return self._session.seconds()

    def step(self, op: str, **fields: object) -> list[JsonObject]:
        """Any step of a script. Returns the frames that the broker sent to all clients, errors among them."""
        frames: list[JsonObject] = json.loads(self._session.perform(encode({"op": op, **fields}, op), op))
        for frame in frames:
            consumer = (*_address_of(frame), frame.get("consumer_tag", ""))
            if frame["method"] == "basic.consume-ok":
                self._inboxes[consumer] = []
            elif frame["method"] == "basic.deliver" and consumer in self._inboxes:
                self._inboxes[consumer].append(_message_of(frame))
        return frames

    def declare_exchange(
        self,
        name: str,
        type: str = "direct",
        *,
        durable: bool = True,
        arguments: Table | None = None,
        **fields: object,
    ) -> None:
        self._call("exchange.declare", exchange=name, type=type, durable=durable, arguments=arguments or {}, **fields)

    def declare_queue(
        self, name: str = "", *, durable: bool = True, arguments: Table | None = None, **fields: object
    ) -> str:
        """Returns the name, which the broker chooses if it is empty."""
        frames = self._call("queue.declare", queue=name, durable=durable, arguments=arguments or {}, **fields)
        return next((frame["queue"] for frame in frames if frame["method"] == "queue.declare-ok"), name)

    def bind(
        self, queue: str, exchange: str, routing_key: str = "", *, arguments: Table | None = None, **fields: object
    ) -> None:
        self._call(
            "queue.bind", queue=queue, exchange=exchange, routing_key=routing_key, arguments=arguments or {}, **fields
        )

    def publish(
        self,
        exchange: str = "",
        routing_key: str = "",
        body: str = "",
        *,
        persistent: bool = False,
        properties: Table | None = None,
        **fields: object,
    ) -> list[JsonObject]:
        """Returns what the publisher hears: a `basic.return`, and in confirm mode a `basic.ack` or a `basic.nack`."""
        properties = {**({"delivery_mode": 2} if persistent else {}), **(properties or {})}
        frames = self._call(
            "basic.publish", exchange=exchange, routing_key=routing_key, body=body, properties=properties, **fields
        )
        return [frame for frame in frames if frame["method"] in _REPLY_METHODS]

    def get(self, queue: str, **fields: object) -> Message | None:
        """The next message, unacknowledged unless `no_ack=True`. None if the queue is empty."""
        frames = self._call("basic.get", queue=queue, **fields)
        return next((_message_of(frame) for frame in frames if frame["method"] == "basic.get-ok"), None)

    def consume(self, queue: str, *, prefetch: int | None = None, **fields: Any) -> list[Message]:
        """Starts a consumer, and returns the list to which its deliveries are added, now and in later steps."""
        connection, channel = _address_of(fields)
        if prefetch is not None:
            self._call("basic.qos", prefetch_count=prefetch, connection=connection, channel=channel)
        self._consumers_named += 1
        tag = str(fields.pop("consumer_tag", "") or f"consumer-{self._consumers_named}")
        # With `no_wait` no consume-ok comes to open the list.
        self._inboxes.setdefault((connection, channel, tag), [])
        self._call("basic.consume", queue=queue, consumer_tag=tag, **fields)
        return self._inboxes[connection, channel, tag]

    def ack(self, message: Message | int, *, multiple: bool = False, **fields: object) -> None:
        self._settle("basic.ack", message, multiple=multiple, **fields)

    def nack(self, message: Message | int, *, requeue: bool = True, multiple: bool = False, **fields: object) -> None:
        self._settle("basic.nack", message, requeue=requeue, multiple=multiple, **fields)

    def reject(self, message: Message | int, *, requeue: bool = True, **fields: object) -> None:
        self._settle("basic.reject", message, requeue=requeue, **fields)

    def advance(self, seconds: float | timedelta) -> None:
        """Moves the clock, so that TTLs and timeouts run out."""
        milliseconds = 1000 * (seconds.total_seconds() if isinstance(seconds, timedelta) else float(seconds))
        self._call("sleep", ms=round(milliseconds) if math.isfinite(milliseconds) else str(milliseconds))

    def restart(self) -> None:
        """A clean stop and a start. Every connection is lost."""
        self.step("broker.restart")

    def crash(self) -> None:
        """SIGKILL and a start. Every connection is lost."""
        self.step("broker.crash")

    def inspect(self, queue: str) -> JsonObject:
        """A queue's counts, settings and messages. It touches neither the queue nor the clock."""
        state: JsonObject = json.loads(self._session.inspect(queue))
        return state

    def _settle(self, op: str, message: Message | int, **fields: object) -> None:
        if isinstance(message, Message):
            fields = {"connection": message.connection, "channel": message.channel, **fields}
        self._call(op, delivery_tag=message.delivery_tag if isinstance(message, Message) else message, **fields)

    def _call(self, op: str, **fields: object) -> list[JsonObject]:
        frames = self.step(op, **fields)
        for frame in frames:
            if frame["method"] in _ERROR_METHODS:
                raise BrokerError(frame["reply_code"], frame.get("reply_text", ""))
        return frames


def _address_of(fields: JsonObject) -> tuple[str, str]:
    return str(fields.get("connection", _DEFAULT_ADDRESS)), str(fields.get("channel", _DEFAULT_ADDRESS))


def _message_of(frame: JsonObject) -> Message:
    connection, channel = _address_of(frame)
    return Message(
        body=frame["body"],
        exchange=frame["exchange"],
        routing_key=frame["routing_key"],
        delivery_tag=frame["delivery_tag"],
        redelivered=frame["redelivered"],
        properties=frame["properties"],
        connection=connection,
        channel=channel,
    )
