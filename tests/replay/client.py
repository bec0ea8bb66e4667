"""One AMQP connection that sends what it is told, even if that is an error, and logs the answers."""

import socket
import time
from dataclasses import dataclass, field

from . import wire
from .endpoint import Endpoint
from .wire import Fields

PATIENCE_S = 30

_NO_REPLY = ("basic.publish", "basic.ack", "basic.nack", "basic.reject")
_LOGGED = (
    *("queue", "consumer_tag", "delivery_tag", "redelivered", "reply_code", "reply_text"),
    *("exchange", "routing_key", "message_count", "consumer_count", "body", "properties"),
)
_CAPABILITIES = ("authentication_failure_close", "basic.nack", "consumer_cancel_notify", "publisher_confirms")


@dataclass
class _Channel:
    name: str
    is_open: bool = True
    is_waiting: bool = False
    unlogged_reply: str = ""
    is_confirming: bool = False
    published: int = 0
    unconfirmed: list[int] = field(default_factory=list)


class Client:
    def __init__(self, endpoint: Endpoint, vhost: str, name: str, log: list[Fields]) -> None:
        try:
            self._socket = socket.create_connection((endpoint.host, endpoint.port), PATIENCE_S)
        except OSError as error:
            raise OSError(f"AMQP at {endpoint.host}:{endpoint.port}: {error}") from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._decoder = wire.Decoder()
        self._name = name
        self._log = log
        self._channels = [_Channel("main")]  # Indexed by number; 0 is the connection itself.
        try:
            self._log_in(endpoint, vhost)
        except BaseException:
            self.drop()
            raise

    @property
    def is_open(self) -> bool:
        return self._channels[0].is_open

    def fileno(self) -> int:
        return self._socket.fileno()

    def drop(self) -> None:
        self._socket.close()
        for channel in self._channels:
            channel.is_open = False

    def send(self, channel_name: str, method: str, fields: Fields) -> None:
        """Return once the broker has answered or confirmed, if it is going to."""
        number = 0 if method == "connection.close" else self._number_of(channel_name)
        channel = self._channels[number]
        channel.is_confirming |= method == "confirm.select"
        channel.is_waiting = method not in _NO_REPLY and not fields.get("no_wait")
        if method == "basic.publish" and channel.is_confirming:
            channel.published += 1
            channel.unconfirmed.append(channel.published)
        self._write(number, method, fields)
        self._wait_for(channel)

    def catch_up(self) -> None:
        """A channel answers in order, so a harmless question flushes out whatever it still owes."""
        for number, channel in enumerate(self._channels):
            if number > 0 and channel.is_open:
                self._ask_unlogged(number, "exchange.declare", {"exchange": "amq.fanout", "passive": True})

    def receive(self) -> None:
        try:
            data = self._socket.recv(1 << 16)
        except ConnectionError:
            data = b""
        if not data:
            self.drop()
        for number, method, fields in self._decoder.feed(data):
            if self._channels[number].is_open:
                self._handle(number, method, fields)

    def _log_in(self, endpoint: Endpoint, vhost: str) -> None:
        control = self._channels[0]
        control.is_waiting, control.unlogged_reply = True, "connection.start"
        self._socket.sendall(wire.GREETING)
        self._wait_for(control)
        login = {
            "client_properties": {"capabilities": dict.fromkeys(_CAPABILITIES, True)},
            "response": f"\0{endpoint.user}\0{endpoint.password}",
        }
        self._ask_unlogged(0, "connection.start-ok", login, reply="connection.tune")
        self._write(0, "connection.tune-ok", {"channel_max": 2047, "frame_max": wire.FRAME_SIZE, "heartbeat": 0})
        self._ask_unlogged(0, "connection.open", {"virtual_host": vhost})
        if not self.is_open:
            reason = self._log[-1].get("reply_text", "") if self._log else ""
            raise ConnectionError(f"AMQP at {endpoint.host}:{endpoint.port} refused the connection. {reason}".strip())

    def _number_of(self, name: str) -> int:
        for number, channel in enumerate(self._channels):
            if number > 0 and channel.is_open and channel.name == name:
                return number
        self._channels.append(_Channel(name))
        self._ask_unlogged(len(self._channels) - 1, "channel.open", {})
        return len(self._channels) - 1

    def _ask_unlogged(self, number: int, method: str, fields: Fields, reply: str = "") -> None:
        channel = self._channels[number]
        channel.is_waiting, channel.unlogged_reply = True, reply or f"{method}-ok"
        self._write(number, method, fields)
        self._wait_for(channel)

    def _wait_for(self, channel: _Channel) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while channel.is_open and (channel.is_waiting or channel.unconfirmed):
            if time.monotonic() > deadline:
                raise TimeoutError(f"no answer in {PATIENCE_S} s")
            self.receive()

    def _write(self, number: int, method: str, fields: Fields) -> None:
        try:
            if self.is_open:
                self._socket.sendall(wire.encode(number, method, fields))
        except ConnectionError:
            pass  # The next read gets the broker's last frames, and then the end of the stream.

    def _handle(self, number: int, method: str, fields: Fields) -> None:
        channel = self._channels[number]
        if method == channel.unlogged_reply:
            channel.is_waiting, channel.unlogged_reply = False, ""
            return
        names = {"method": method, "connection": self._name, "channel": channel.name}
        entry: Fields = {key: name for key, name in names.items() if name != "main"}
        entry |= {key: fields[key] for key in _LOGGED if fields.get(key, {}) != {}}
        if method in ("basic.ack", "basic.nack"):
            last = fields["delivery_tag"]
            covered = [tag for tag in channel.unconfirmed if tag <= last] if fields["multiple"] else [last]
            channel.unconfirmed = [tag for tag in channel.unconfirmed if tag not in covered]
            self._log.extend(entry | {"delivery_tag": tag} for tag in covered)
            return
        self._log.append(entry)
        if method.endswith("-ok") or method == "basic.get-empty":
            channel.is_waiting = False
        if method.endswith(".close"):
            self._write(number, f"{method}-ok", {})
        if method.endswith((".close", ".close-ok")):
            channel.is_open = False
            if number == 0:
                self.drop()
