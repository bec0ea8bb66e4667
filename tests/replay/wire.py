"""AMQP 0-9-1 bytes to and from the dictionaries of a script. The only module that knows pika."""

import re
from collections.abc import Iterator
from typing import Any

from pika import frame, spec  # type: ignore[import-untyped, unused-ignore]

Fields = dict[str, Any]

GREETING = b"AMQP\x00\x00\x09\x01"
# The smallest frame size that RabbitMQ accepts.
FRAME_SIZE = 8192
_BODY_SIZE = FRAME_SIZE - spec.FRAME_HEADER_SIZE - spec.FRAME_END_SIZE

_METHODS = {re.sub(r"(\w)([A-Z])", r"\1-\2", method.NAME).lower(): method for method in spec.methods.values()}
_NAMES = {method: name for name, method in _METHODS.items()}
_SPELLING = {"no_wait": "nowait", "global": "global_qos"}
# pika leaves these as None, which it cannot encode.
_ZERO_BY_DEFAULT = ("delivery_tag", "reply_code", "class_id", "method_id")


def encode(channel: int, name: str, fields: Fields) -> bytes:
    method = _METHODS[name]()
    for key in _ZERO_BY_DEFAULT:
        if getattr(method, key, 0) is None:
            setattr(method, key, 0)
    for key, value in fields.items():
        setattr(method, _SPELLING.get(key, key), value)
    frames: list[frame.Frame] = [frame.Method(channel, method)]
    if name == "basic.publish":
        body = fields.get("body", "").encode()
        frames.append(frame.Header(channel, len(body), spec.BasicProperties(**fields.get("properties", {}))))
        frames += [frame.Body(channel, body[at : at + _BODY_SIZE]) for at in range(0, len(body), _BODY_SIZE)]
    return b"".join(part.marshal() for part in frames)


class Decoder:
    def __init__(self) -> None:
        self._unread = b""
        self._partial: dict[int, list[Any]] = {}

    def feed(self, data: bytes) -> Iterator[tuple[int, str, Fields]]:
        """Yield the channel, name and fields of each method that `data` completes, content included."""
        self._unread += data
        while True:
            size, part = frame.decode_frame(self._unread)
            if part is None:
                return
            self._unread = self._unread[size:]
            if isinstance(part, frame.ProtocolHeader):
                raise ConnectionError("the broker does not speak AMQP 0-9-1")
            if isinstance(part, frame.Heartbeat):
                continue
            first, *content = self._partial[part.channel_number] = [*self._partial.get(part.channel_number, []), part]
            fields = dict(vars(first.method))
            if spec.has_content(first.method.INDEX):
                body = b"".join(piece.fragment for piece in content[1:])
                if not content or len(body) < content[0].body_size:
                    continue
                fields |= {"body": body.decode(), "properties": _properties(content[0].properties)}
            del self._partial[part.channel_number]
            yield part.channel_number, _NAMES[type(first.method)], fields


def _properties(received: object) -> Fields:
    properties = {key: value for key, value in vars(received).items() if value is not None}
    deaths = properties.get("headers", {}).get("x-death")
    for death in deaths if isinstance(deaths, list) else []:
        if isinstance(death, dict):
            death.pop("time", None)  # Wall-clock time would make every recording differ.
    return properties
