"""A client that sends any bytes, and writes down what comes back. It shares no code with a library or the server."""

import re
import socket
import struct
from contextlib import suppress

HEADER = b"AMQP\0\0\x09\x01"

# fmt: off
_CLASSES = {
    "connection": (10, {"start": 10, "start-ok": 11, "secure-ok": 21, "tune": 30, "tune-ok": 31, "open": 40,
                        "open-ok": 41, "close": 50, "close-ok": 51, "blocked": 60, "unblocked": 61,
                        "update-secret": 70, "update-secret-ok": 71}),
    "channel": (20, {"open": 10, "open-ok": 11, "flow": 20, "flow-ok": 21, "close": 40, "close-ok": 41}),
    "access": (30, {"request": 10, "request-ok": 11}),
    "exchange": (40, {"declare": 10, "declare-ok": 11}),
    "queue": (50, {"declare": 10, "declare-ok": 11, "bind": 20, "bind-ok": 21, "purge": 30, "purge-ok": 31,
                   "delete": 40, "delete-ok": 41}),
    "basic": (60, {"qos": 10, "qos-ok": 11, "consume": 20, "consume-ok": 21, "cancel": 30, "cancel-ok": 31,
                   "publish": 40, "return": 50, "deliver": 60, "get": 70, "get-ok": 71, "get-empty": 72, "ack": 80,
                   "reject": 90, "recover-async": 100, "recover": 110, "recover-ok": 111, "nack": 120}),
    "confirm": (85, {"select": 10, "select-ok": 11}),
    "tx": (90, {"select": 10, "select-ok": 11, "commit": 20, "commit-ok": 21, "rollback": 30, "rollback-ok": 31}),
}
_WIDTHS = {"V": 0, "t": 1, "b": 1, "B": 1, "s": 2, "u": 2, "I": 4, "i": 4, "f": 4, "D": 5, "l": 8, "L": 8, "d": 8,
           "T": 8}
# The fields of what a broker sends: a short string, a table, or a number of so many bytes.
_LAYOUTS = {"connection.tune": "242", "connection.close": "2s22", "connection.blocked": "s", "channel.close": "2s22",
            "channel.flow-ok": "1", "access.request-ok": "2", "queue.declare-ok": "s44", "queue.purge-ok": "4",
            "queue.delete-ok": "4", "basic.consume-ok": "s", "basic.cancel": "s1", "basic.cancel-ok": "s",
            "basic.return": "2sss", "basic.deliver": "s81ss", "basic.get-ok": "81ss4", "basic.ack": "81",
            "basic.nack": "81"}
_PROPERTIES = {"content_type": "s", "content_encoding": "s", "headers": "F", "delivery_mode": "1", "priority": "1",
               "correlation_id": "s", "reply_to": "s", "expiration": "s", "message_id": "s", "timestamp": "8",
               "type": "s", "user_id": "s", "app_id": "s", "cluster_id": "s"}
# fmt: on
_IDS = {f"{kind}.{name}": (number, id) for kind, (number, ids) in _CLASSES.items() for name, id in ids.items()}
_NAMES = {ids: name for name, ids in _IDS.items()}


def short(text):
    data = text.encode() if isinstance(text, str) else text
    return bytes([len(data)]) + data


def sized(data):
    return struct.pack(">I", len(data)) + data


def table(fields=()):
    """Each value is its type's letter and its bytes."""
    return sized(b"".join(short(key) + value for key, value in dict(fields).items()))


def text(value):
    return b"S" + sized(value.encode())


def frame(kind, channel, payload=b"", end=b"\xce"):
    return struct.pack(">BH", kind, channel) + sized(payload) + end


def method(name, fields=b"", channel=1):
    ids = _IDS[name] if isinstance(name, str) else name
    return frame(1, channel, struct.pack(">HH", *ids) + fields)


def header(size, properties=b"\0\0", channel=1, class_id=60, weight=0):
    return frame(2, channel, struct.pack(">HHQ", class_id, weight, size) + properties)


def properties(**values):
    flags = sum(0x8000 >> index for index, name in enumerate(_PROPERTIES) if name in values)
    fields = (
        short(values[name]) if kind == "s" else values[name] for name, kind in _PROPERTIES.items() if name in values
    )
    return struct.pack(">H", flags) + b"".join(fields)


class _Reader:
    def __init__(self, data):
        self.data = data

    def take(self, count):
        taken, self.data = self.data[:count], self.data[count:]
        return taken

    def field(self, kind):
        if kind.isdigit():
            return int.from_bytes(self.take(int(kind)), "big")
        return self.take(self.field("1")).decode("latin-1") if kind == "s" else self.value(kind)

    def value(self, kind):
        if kind in _WIDTHS:
            return kind + self.take(_WIDTHS[kind]).hex()
        inner = _Reader(self.take(self.field("4")))
        if kind in "Sx":
            return kind + repr(inner.data)[1:]
        items = []
        while inner.data:
            key = inner.field("s") + "=" if kind == "F" else ""
            items.append(key + inner.value(inner.take(1).decode()))
        return "{" + " ".join(sorted(items)) + "}" if kind == "F" else "[" + " ".join(items) + "]"


class Peer:
    """`script` holds what an earlier run heard. It only says how many frames to wait for. Without it, silence does."""

    def __init__(self, port, name, script=None):
        self.name = name
        self.heard = []
        self.answers_close = True
        self.reply_to = ""
        self._script = script
        self._socket = socket.create_connection(("127.0.0.1", port), 20)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._unread = b""
        self._is_open = False
        self._is_closed = False

    def send(self, *parts):
        with suppress(ConnectionError):  # The next read says so.
            self._socket.sendall(b"".join(parts))

    def ask(self, *parts, silence=0.7, until=None):
        self.send(*parts)
        count = None if self._script is None else len(self._script[len(self.heard)])
        lines = []
        while len(lines) != count and not self._is_closed and until not in lines:
            # RabbitMQ waits 3 s before it drops a client that has not logged in.
            patience = silence if lines or self._is_open else max(silence, 5)
            try:
                lines.append(self._next(patience if count is None else 20))
            except TimeoutError:
                break
        self.heard.append(lines)

    def expect(self, name, *parts):
        """For the steps that lead up to the point of a conversation, which are not written down."""
        self.send(*parts)
        line = self._next(20)
        assert line.split()[1:2] == [name], line

    def drop(self):
        self._socket.close()

    def _next(self, patience):
        self._socket.settimeout(patience)
        while len(self._unread) < 8 + (size := int.from_bytes(self._unread[3:7], "big")):
            if self._unread.startswith(b"AMQP") and len(self._unread) >= 8:
                line, self._unread = repr(self._unread[:8]), self._unread[8:]
                return line
            try:
                data = self._socket.recv(1 << 16)
            except ConnectionError:
                data = b""
            if not data:
                self._is_closed = True
                return "closed"
            self._unread += data
        kind, channel = struct.unpack_from(">BH", self._unread)
        payload, self._unread = _Reader(self._unread[7 : 7 + size]), self._unread[8 + size :]
        line = f"{channel} {self._describe(kind, payload)}"
        self._is_open |= line == "0 connection.open-ok"
        if line.startswith("0 connection.close ") and self.answers_close:
            self.send(method("connection.close-ok", channel=0))
        # Heartbeats come as the clock has it, and the rest is what a broker makes up.
        if kind == 8:
            return self._next(patience)
        return re.sub(r"(?<=reply-to\.)(?!gone)[^'\" ]+|(?<=amq\.ctag-)[\w-]+|(?<=time=T)\w+", "*", line)

    def _describe(self, kind, payload):
        if kind == 1:
            ids = payload.field("2"), payload.field("2")
            name = _NAMES.get(ids, str(ids))
            return " ".join([name, *(repr(payload.field(each)) for each in _LAYOUTS.get(name, ""))])
        if kind == 2:
            _, size, flags = payload.field("4"), payload.field("8"), payload.field("2")
            present = [each for index, each in enumerate(_PROPERTIES.items()) if flags & 0x8000 >> index]
            values = {name: payload.field(each) for name, each in present}
            self.reply_to = values.get("reply_to", self.reply_to)
            return " ".join([f"header {size}", *(f"{name}={value}" for name, value in values.items())])
        return f"body {len(payload.data)} {payload.data[:20]!r}"
