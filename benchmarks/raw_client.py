"""Just enough of an AMQP 0-9-1 client to load a broker. A library would take many minutes over 10 million messages."""

import socket
import struct
from urllib.parse import unquote, urlsplit

CONNECTION_START, CONNECTION_START_OK = (10, 10), (10, 11)
CONNECTION_TUNE, CONNECTION_TUNE_OK = (10, 30), (10, 31)
CONNECTION_OPEN, CONNECTION_OPEN_OK = (10, 40), (10, 41)
CONNECTION_CLOSE, CONNECTION_CLOSE_OK = (10, 50), (10, 51)
CHANNEL_OPEN, CHANNEL_OPEN_OK = (20, 10), (20, 11)
CHANNEL_CLOSE, CHANNEL_CLOSE_OK = (20, 40), (20, 41)
QUEUE_DECLARE, QUEUE_DECLARE_OK = (50, 10), (50, 11)
QUEUE_DELETE, QUEUE_DELETE_OK = (50, 40), (50, 41)
CONSUME, CONSUME_OK = (60, 20), (60, 21)
PUBLISH, DELIVER, ACK = (60, 40), (60, 60), (60, 80)
CONFIRM_SELECT, CONFIRM_SELECT_OK = (85, 10), (85, 11)

EMPTY_TABLE = bytes(4)
NORMAL_CLOSE = struct.pack(">HBHH", 200, 0, 0, 0)
BODY = b"m" * 100
ID_PLACE = b"%012d"


def short(text: str) -> bytes:
    return bytes([len(text.encode())]) + text.encode()


def frame(kind: int, channel: int, payload: bytes) -> bytes:
    return struct.pack(">BHI", kind, channel, len(payload)) + payload + b"\xce"


def method(channel: int, name: tuple[int, int], arguments: bytes = b"") -> bytes:
    return frame(1, channel, struct.pack(">HH", *name) + arguments)


def consume(channel: int, queue: str) -> bytes:
    return method(channel, CONSUME, bytes(2) + short(queue) + short("c") + bytes(1) + EMPTY_TABLE)


def ack_up_to(channel: int, tag: int) -> bytes:
    return method(channel, ACK, struct.pack(">QB", tag, 1))


def publishes(channel: int, queue: str, numbers: range) -> bytes:
    """Persistent messages. Each has its own id, so that a broker which keeps something for each id shows it."""
    header = struct.pack(">HHQHB", 60, 0, len(BODY), 0x1080, 2) + short("?" * 12)
    one = method(channel, PUBLISH, bytes(2) + short("") + short(queue) + bytes(1))
    one += frame(2, channel, header) + frame(3, channel, BODY)
    template = one.replace(b"%", b"%%").replace(b"?" * 12, ID_PLACE)
    return b"".join([template % number for number in numbers])


class Connection:
    def __init__(self, url: str) -> None:
        address = urlsplit(url)
        self.socket = socket.create_connection((address.hostname, address.port or 5672), timeout=60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = self.socket.makefile("rb")
        login = f"\0{unquote(address.username or 'guest')}\0{unquote(address.password or 'guest')}".encode()
        response = EMPTY_TABLE + short("PLAIN") + struct.pack(">I", len(login)) + login + short("en_US")
        vhost = short(unquote(address.path[1:]) or "/") + bytes(2)
        self.call(b"AMQP\0\0\x09\x01", CONNECTION_START)
        limits = self.call(method(0, CONNECTION_START_OK, response), CONNECTION_TUNE)
        without_heartbeats = method(0, CONNECTION_TUNE_OK, limits[:6] + bytes(2))
        self.call(without_heartbeats + method(0, CONNECTION_OPEN, vhost), CONNECTION_OPEN_OK)

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is None:
            self.call(method(0, CONNECTION_CLOSE, NORMAL_CLOSE), CONNECTION_CLOSE_OK)
        self.input.close()
        self.socket.close()

    def read(self, size: int) -> bytes:
        data = self.input.read(size)
        if len(data) < size:
            raise ConnectionError("the broker closed the socket")
        return data

    def wait_for(self, name: tuple[int, int]) -> bytes:
        """Skips other frames, and gives the method's arguments."""
        while True:
            kind, _, size = struct.unpack(">BHI", self.read(7))
            payload = self.read(size + 1)
            found = struct.unpack_from(">HH", payload) if kind == 1 else None
            if found == name:
                return payload[4:-1]
            if found in (CONNECTION_CLOSE, CHANNEL_CLOSE):
                raise ConnectionError(payload[7 : 7 + payload[6]].decode())

    def call(self, frames: bytes, reply: tuple[int, int]) -> bytes:
        self.socket.sendall(frames)
        return self.wait_for(reply)

    def open_channel(self, channel: int) -> None:
        self.call(method(channel, CHANNEL_OPEN, bytes(1)), CHANNEL_OPEN_OK)

    def close_channel(self, channel: int) -> None:
        self.call(method(channel, CHANNEL_CLOSE, NORMAL_CLOSE), CHANNEL_CLOSE_OK)

    def declare_durable_queue(self, channel: int, queue: str) -> None:
        self.call(method(channel, QUEUE_DECLARE, bytes(2) + short(queue) + b"\x02" + EMPTY_TABLE), QUEUE_DECLARE_OK)

    def delete_queue(self, channel: int, queue: str) -> int:
        """Gives the number of messages that were left in it."""
        left = self.call(method(channel, QUEUE_DELETE, bytes(2) + short(queue) + bytes(1)), QUEUE_DELETE_OK)
        return int.from_bytes(left, "big")

    def skip_deliveries(self, count: int, last_tag: int) -> None:
        """The messages of `publishes` are all of one size, so only the first is parsed and the last is checked."""
        arguments = self.wait_for(DELIVER)
        size = 12 + len(arguments)
        for _ in ("header", "body"):
            size += 7 + len(self.read(struct.unpack(">BHI", self.read(7))[2] + 1))
        if count > 1:
            arguments = self.read(size * (count - 1))[-size + 11 :]
        if struct.unpack_from(">Q", arguments, 1 + arguments[0])[0] != last_tag:
            raise ConnectionError(f"delivery {last_tag} did not come in its place")

    def wait_for_confirms(self, last_tag: int) -> None:
        """One queue confirms in order, either one by one or several at once."""
        while struct.unpack_from(">Q", self.wait_for(ACK))[0] < last_tag:
            pass
