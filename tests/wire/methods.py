"""What a client says, as bytes."""

import struct

from peer import frame, header, method, properties, short, sized, table


def start_ok(mechanism="PLAIN", response=b"\0guest\0guest", capable=True):
    names = ("authentication_failure_close", "consumer_cancel_notify", "connection.blocked") if capable else ()
    client = table({"capabilities": b"F" + table(dict.fromkeys(names, b"t\1"))})
    return method("connection.start-ok", client + short(mechanism) + sized(response) + short("en_US"), 0)


def tune_ok(channel_max=2047, frame_max=131072, heartbeat=0):
    return method("connection.tune-ok", struct.pack(">HIH", channel_max, frame_max, heartbeat), 0)


def open_vhost(name="/"):
    return method("connection.open", short(name) + b"\0\0", 0)


def open_channel(channel=1):
    return method("channel.open", b"\0", channel)


def close(channel):
    return method("channel.close" if channel else "connection.close", b"\0\xc8\0\0\0\0\0", channel)


def declare(queue, arguments=(), flags=0b100, channel=1):
    """The flags are, from the lowest: passive, durable, exclusive, auto-delete and no-wait."""
    return method("queue.declare", b"\0\0" + short(queue) + bytes([flags]) + table(arguments), channel)


def declare_with(raw_table):
    return method("queue.declare", b"\0\0" + short("amq.never") + b"\4" + raw_table)


def start_publish(key="nowhere", exchange="", flags=0, channel=1):
    return method("basic.publish", b"\0\0" + short(exchange) + short(key) + bytes([flags]), channel)


def publish(key, body=b"m", exchange="", mandatory=False, channel=1, **values):
    start = start_publish(key, exchange, mandatory, channel) + header(len(body), properties(**values), channel)
    return start + b"".join(frame(3, channel, body[at : at + 4000]) for at in range(0, len(body), 4000))


def consume(queue, tag="c", no_ack=True, channel=1):
    return method("basic.consume", b"\0\0" + short(queue) + short(tag) + bytes([2 * no_ack]) + table(), channel)


def get(queue, channel=1):
    return method("basic.get", b"\0\0" + short(queue) + b"\0", channel)


def settle(name, tag, flags=0):
    return method(f"basic.{name}", struct.pack(">QB", tag, flags))


def nested(depth):
    return table({"a": b"F" + nested(depth - 1)}) if depth > 1 else table()


QOS = method("basic.qos", bytes(7))
CONFIRM = method("confirm.select", b"\0")
CLOSE_OK = method("channel.close-ok")
MISSING = declare("missing", flags=1)
HEARTBEAT = frame(8, 0)
BAD_END = frame(8, 0, end=b"\0")
