"""Malformed and odd conversations. `answers.json` holds what RabbitMQ 4.2.5 said to each, and `record.py` writes it."""

from pathlib import Path

from methods import (
    BAD_END,
    CLOSE_OK,
    CONFIRM,
    HEARTBEAT,
    MISSING,
    QOS,
    close,
    consume,
    declare,
    declare_with,
    get,
    nested,
    open_channel,
    open_vhost,
    publish,
    settle,
    start_ok,
    start_publish,
    tune_ok,
)
from peer import HEADER, Peer, frame, header, method, short, sized, table, text

ANSWERS = Path(__file__).with_name("answers.json")
REPLY_TO = "amq.rabbitmq.reply-to"
CONVERSATIONS = {}

# fmt: off
EVERY_TYPE = {
    "t": b"t\1", "b": b"b\xff", "B": b"B\xff", "s": b"s\xff\xfe", "u": b"u\xff\xfe", "I": b"I\xff\0\0\1",
    "i": b"i\xff\0\0\1", "l": b"l\xff" + bytes(7), "f": b"f\x3f\xc0\0\0", "d": b"d\x3f\xf8" + bytes(6),
    "D": b"D\2\0\0\1\x3b", "S": text("é"), "x": b"x" + sized(b"\0\xff"), "T": b"T\0\0\0\0\x65\0\0\0", "V": b"V",
    "A": b"A" + sized(b"b\1s\0\2V"), "F": b"F" + table({"time": b"l" + bytes(8), "u": b"u\0\1"}),
}
EVERY_PROPERTY = {
    "content_type": "a/b", "content_encoding": "c", "headers": table(EVERY_TYPE), "delivery_mode": b"\2",
    "priority": b"\3", "correlation_id": "d", "reply_to": "e", "expiration": "600000", "message_id": "f",
    "timestamp": bytes(7) + b"\7", "type": "g", "user_id": "guest", "app_id": "h", "cluster_id": "i",
}
# fmt: on

STAGES = {
    "new": [],
    "greeted": [("connection.start", HEADER)],
    "logged in": [("connection.start", HEADER), ("connection.tune", start_ok())],
}
STAGES["open"] = [
    *STAGES["logged in"],
    ("connection.open-ok", tune_ok() + open_vhost()),
    ("channel.open-ok", open_channel()),
]


def conversation(function, stage="open", name=None):
    CONVERSATIONS[name or function.__name__.replace("_", " ")] = stage, function


def at(stage, steps_by_name):
    """Conversations that need nothing of the answers. A tuple is several steps."""
    for name, steps in steps_by_name.items():
        steps = steps if isinstance(steps, tuple) else (steps,)
        conversation(lambda peer, steps=steps: [peer.ask(step) for step in steps], stage, name)


def hold(name, port, script=None):
    """Gives all that was heard, up to the end of the connection."""
    stage, function = CONVERSATIONS[name]
    peer = Peer(port, name, script)
    try:
        for answer, question in STAGES[stage]:
            peer.expect(answer, question)
        function(peer)
        peer.ask(close(0), silence=15, until="0 connection.close-ok")
        return peer.heard
    finally:
        peer.drop()


at(
    "new",
    {
        "an HTTP request": b"GET / HTTP/1.1\r\n\r\n",
        "a TLS greeting": b"\x16\x03\x01\x02\0\x01\0\x01\xfc",
        "the header of 0-9": b"AMQP\1\1\0\x09",
        "the header of 0-8": b"AMQP\1\1\x08\0",
        "the header of 0-10": b"AMQP\1\1\0\x0a",
        "the header of 1.0": b"AMQP\0\1\0\0",
        "a header in two parts": (HEADER[:3], HEADER[3:]),
        "a handshake in one write": HEADER + start_ok() + tune_ok() + open_vhost() + open_channel(),
    },
)
AMQPLAIN = table({"LOGIN": text("guest"), "PASSWORD": text("guest")})[4:]
at(
    "greeted",
    {
        "a wrong password": start_ok(response=b"\0guest\0wrong"),
        "a wrong password, without the capability": start_ok(response=b"\0guest\0wrong", capable=False),
        "an unknown user": start_ok(response=b"\0nobody\0guest"),
        "PLAIN with an identity": start_ok(response=b"other\0guest\0guest"),
        "PLAIN with the user as its identity": start_ok(response=b"guest\0guest\0guest"),
        "PLAIN without separators": start_ok(response=b"guest"),
        "PLAIN with a third separator": start_ok(response=b"\0guest\0guest\0"),
        "AMQPLAIN": start_ok("AMQPLAIN", AMQPLAIN),
        "AMQPLAIN without a password": start_ok("AMQPLAIN", table({"LOGIN": text("guest")})[4:]),
        "AMQPLAIN that is no table": start_ok("AMQPLAIN", b"\xff\xff"),
        "ANONYMOUS": start_ok("ANONYMOUS", b""),
        "an unknown mechanism": start_ok("EXTERNAL", b""),
        "a truncated login": method("connection.start-ok", b"\0\0", 0),
        "tuning before the login": tune_ok(),
        "a channel before the login": open_channel(),
        "a heartbeat before the login": HEARTBEAT + start_ok(),
        "a bad end marker before the login": BAD_END,
        "a large frame before the login": start_ok(response=b"\0guest\0" + b"x" * 20_000),
    },
)
at(
    "logged in",
    {
        "frame_max 0": tune_ok(frame_max=0) + open_vhost(),
        "frame_max too low": tune_ok(frame_max=4096) + open_vhost(),
        "frame_max too high": tune_ok(frame_max=131073) + open_vhost(),
        "channel_max 0": tune_ok(channel_max=0) + open_vhost(),
        "channel_max too high": tune_ok(channel_max=2048) + open_vhost(),
        "an unknown vhost": tune_ok() + open_vhost("none"),
        "an empty vhost": tune_ok() + open_vhost(""),
        "opening before tuning": open_vhost(),
        "a second login": start_ok(),
        "tuning twice": tune_ok() + tune_ok(),
        "a channel before opening": tune_ok() + open_channel(),
        "a bad end marker before opening": tune_ok() + BAD_END,
        "an unknown frame type before opening": tune_ok() + frame(9, 0),
        "a truncated open": tune_ok() + method("connection.open", b"\5/", 0),
        "closing before tuning": b"",
        "closing before opening": tune_ok(),
        "more channels than channel_max": (
            tune_ok(channel_max=2) + open_vhost(),
            open_channel(1),
            open_channel(2),
            open_channel(3),
        ),
        "a channel number above channel_max": (tune_ok(channel_max=2) + open_vhost(), open_channel(9)),
        "the highest channel number": (tune_ok() + open_vhost(), open_channel(65535)),
        "a body split at frame_max": (
            tune_ok(frame_max=8192) + open_vhost() + open_channel(),
            publish("nowhere", b"x" * 20_000, mandatory=True),
        ),
        "a payload of frame_max": (
            tune_ok(frame_max=8192) + open_vhost() + open_channel(),
            start_publish() + header(8192) + frame(3, 1, bytes(8192)) + QOS,
        ),
        "a payload above frame_max": (
            tune_ok(frame_max=8192) + open_vhost() + open_channel(),
            start_publish() + header(8193) + frame(3, 1, bytes(8193)) + QOS,
        ),
    },
)
at(
    "open",
    {
        # Frames.
        "a frame of 4 GB": b"\1\0\1\xff\xff\xff\xff",
        "a bad end marker": BAD_END,
        "an unknown frame type": frame(9, 1, b"abc"),
        "an unknown frame type on channel 0": frame(4, 0),
        "a second protocol header": HEADER,
        "a heartbeat on a channel": frame(8, 1),
        "a heartbeat with a payload": frame(8, 0, b"x"),
        "an empty method frame": frame(1, 1),
        # Methods.
        "an unknown class": method((99, 10)),
        "an unknown method": method((60, 99)),
        "an unknown method on channel 0": method((10, 99), channel=0),
        "a truncated method": method("queue.declare", b"\0\0\x09abc"),
        "a truncated method on channel 0": method("connection.close", b"\0", 0),
        "a method with bytes to spare": method("basic.qos", bytes(8)),
        "a method without fields, with bytes to spare": method("tx.select", b"\0"),
        "a method that only brokers send": method("basic.qos-ok"),
        "a delivery from the client": method("basic.deliver", bytes(12)) + header(0),
        "a connection method on a channel": method("connection.open", short("/") + b"\0\0"),
        "a channel method on channel 0": open_channel(0),
        "a publish on channel 0": start_publish(channel=0),
        "opening twice": open_vhost(),
        "a close-ok out of the blue": method("connection.close-ok", channel=0),
        "a client that is blocked": method("connection.blocked", short("why"), 0),
        "flow on": method("channel.flow", b"\1"),
        "flow off": method("channel.flow", b"\0"),
        "flow-ok": method("channel.flow-ok", b"\1"),
        "an access request": method("access.request", short("/data") + b"\0"),
        "update-secret": method("connection.update-secret", sized(b"guest") + short("why"), 0),
        "a truncated update-secret": method("connection.update-secret", b"\0", 0),
        "a prefetch size": method("basic.qos", b"\0\0\0\1\0\0\0"),
        "recover without requeue": method("basic.recover", b"\0"),
        "an unknown exchange type": method("exchange.declare", b"\0\0" + short("x") + short("odd") + b"\0" + table()),
        "a name that is not UTF-8": declare(b"\xff\xfe"),
        "a name in UTF-8": declare("é€😀"),
        "a name with a surrogate": declare(b"\xed\xa0\x80"),
        "a long unknown frame": frame(9, 1, bytes(17)),
        "an unknown method after an answer": (QOS, method((99, 10))),
        "an error about a long name": declare("q" * 255, flags=1),
        # Tables.
        "a table longer than its frame": declare_with(b"\0\0\1\0"),
        "a table with an unknown type": declare_with(table({"a": b"?"})),
        "a table with a truncated value": declare_with(table({"a": b"I\0"})),
        "a table with type U": declare_with(table({"a": b"U\0\0"})),
        "a table with type L": declare_with(table({"a": b"L" + bytes(8)})),
        "a table with a NaN": declare_with(table({"a": b"d\x7f\xf8" + bytes(6)})),
        "a table 64 deep": declare_with(nested(64)),
        # Channels.
        "an unopened channel": method("basic.qos", bytes(7), 2),
        "closing an unopened channel": close(2),
        "a close-ok on an unopened channel": method("channel.close-ok", channel=2),
        "a close-ok on an open channel": (CLOSE_OK, QOS),
        "a publish on an unopened channel": publish("nowhere", channel=2),
        "a body on an unopened channel": frame(3, 2, b"m"),
        "a channel opened twice": open_channel(),
        "a channel opened again": (close(1), open_channel(), QOS),
        "a close-ok after a close": (close(1), CLOSE_OK),
        "two close-oks after an error": (MISSING, CLOSE_OK, CLOSE_OK),
        "a channel used after its close": (close(1), QOS),
        "a channel opened again after an error": (MISSING, CLOSE_OK + open_channel(), QOS),
        "a channel opened again without close-ok": (MISSING, open_channel()),
        "a channel used after an error": (MISSING, QOS + publish("nowhere", mandatory=True), CLOSE_OK),
        "crossing closes of a channel": (MISSING, close(1), CLOSE_OK, open_channel()),
        "an unknown delivery tag": settle("ack", 7),
        "an unknown tag in a nack": settle("nack", 7),
        "an unknown tag in a reject": settle("reject", 7),
        "an unknown exchange": publish("k", exchange="missing"),
        "a commit without a transaction": method("tx.commit"),
        "an unknown tag in a transaction": (method("tx.select"), settle("ack", 7), method("tx.commit")),
        # Content.
        "a header without a publish": header(1),
        "a body without a publish": frame(3, 1, b"m"),
        "a header on channel 0": header(1, channel=0),
        "a body on channel 0": frame(3, 0, b"m"),
        "a method in place of a header": start_publish() + QOS,
        "a body in place of a header": start_publish() + frame(3, 1, b"m"),
        "a method in place of a body": start_publish() + header(1) + QOS,
        "a header in place of a body": start_publish() + header(1) + header(1),
        "a header of another class": start_publish() + header(0, class_id=50),
        "a header with a weight": start_publish(flags=1) + header(0, weight=1),
        "a truncated header": start_publish() + frame(2, 1, b"\0\x3c\0\0"),
        "a header without flags": start_publish() + header(0, b""),
        "truncated properties": start_publish() + header(0, b"\x80\0\x09a"),
        "properties with bytes to spare": start_publish(flags=1) + header(0, b"\0\0x"),
        "properties with more flags": start_publish(flags=1) + header(0, b"\0\1\0\0"),
        "headers with an unknown type": publish("nowhere", headers=table({"a": b"?"})),
        "headers with a NaN": publish("nowhere", mandatory=True, headers=table({"a": b"d\x7f\xf8" + bytes(6)})),
        "headers with infinity": publish("nowhere", mandatory=True, headers=table({"a": b"f\x7f\x80\0\0"})),
        "flags that mean nothing": start_publish(flags=1) + header(0, b"\0\3"),
        "a routing key that is not UTF-8": publish(b"\xff", mandatory=True, message_id=b"\xff"),
        "a body longer than announced": start_publish(flags=1) + header(1) + frame(3, 1, b"abc") + QOS,
        "an empty body frame": start_publish(flags=1) + header(1) + frame(3, 1) + frame(3, 1, b"m"),
        "a body frame after an empty message": start_publish() + header(0) + frame(3, 1),
        "a message that announces too much": (start_publish() + header(1 << 62), frame(3, 1, b"m")),
        "a message too large": publish("nowhere", bytes((16 << 20) + 1)),
        "an immediate publish": start_publish(flags=2) + header(0),
        "another channel amid a message": (
            start_publish(flags=1) + header(1) + HEARTBEAT + open_channel(2),
            frame(3, 1, b"m"),
        ),
        "a bad expiration": publish("nowhere", expiration="soon"),
        "an expiration with a sign": publish("nowhere", mandatory=True, expiration="+0600"),
        "another's user_id": publish("nowhere", user_id="other"),
        "an odd delivery mode": publish("nowhere", mandatory=True, delivery_mode=b"\7"),
        "a CC that is no array": publish("nowhere", headers=table({"CC": text("a")})),
        "a return with BCC": publish("nowhere", mandatory=True, headers=table({"BCC": b"A" + sized(text("a"))})),
        "a return with every property": publish("nowhere", mandatory=True, **EVERY_PROPERTY),
        # Direct reply-to.
        "a reply consumer that acknowledges": consume(REPLY_TO, no_ack=False),
        "two reply consumers": (consume(REPLY_TO), consume(REPLY_TO, "d")),
        "a reply consumer without a tag": consume(REPLY_TO, ""),
        "a request without a reply consumer": publish("nowhere", reply_to=REPLY_TO),
        "a request on another channel": (
            consume(REPLY_TO),
            open_channel(2),
            publish("nowhere", channel=2, reply_to=REPLY_TO),
        ),
        "a returned request": (consume(REPLY_TO), publish("nowhere", mandatory=True, reply_to=REPLY_TO)),
        "declaring reply-to": (declare(REPLY_TO, flags=0), declare(REPLY_TO, flags=1)),
        "declaring a made-up reply name": declare(REPLY_TO + ".gone", flags=1),
        "declaring a name that starts like reply-to": declare(REPLY_TO + "x"),
        "consuming a made-up reply name": consume(REPLY_TO + ".gone"),
        "a reply to a made-up name": (CONFIRM, publish(REPLY_TO + ".gone", mandatory=True)),
        "a get from reply-to": (consume(REPLY_TO), get(REPLY_TO)),
        "deleting reply-to": method("queue.delete", b"\0\0" + short(REPLY_TO) + b"\0"),
    },
)


@conversation
def crossing_closes_of_a_connection(peer):
    peer.answers_close = False
    peer.ask(method("channel.flow", b"\0"))
    peer.ask(QOS + close(0))
    peer.ask(method("connection.close-ok", channel=0))


@conversation
def methods_after_a_close(peer):
    peer.ask(close(0) + QOS + open_channel(2))


def missed_heartbeats(peer):
    peer.ask(tune_ok(heartbeat=1) + open_vhost())
    peer.ask(silence=15)


conversation(missed_heartbeats, "logged in")


@conversation
def the_requeue_bit_of_a_nack(peer):
    peer.expect("confirm.select-ok", CONFIRM)
    peer.ask(declare(peer.name, {"x-max-length": b"b\0", "x-overflow": text("reject-publish")}))
    peer.ask(publish(peer.name))


@conversation
def nack_and_recover(peer):
    peer.ask(declare(peer.name), publish(peer.name))
    for step in (b"", settle("nack", 1, 0b10), method("basic.recover-async", b"\1"), method("basic.recover", b"\1")):
        peer.ask(step)
        peer.ask(get(peer.name))
    peer.ask(settle("nack", 4, 0b01), get(peer.name))


@conversation
def a_deleted_queue_cancels_its_consumer(peer):
    peer.ask(declare(peer.name), consume(peer.name))
    peer.ask(method("queue.delete", b"\0\0" + short(peer.name) + b"\4"))
    peer.ask(method("basic.cancel-ok", short("c")))


def through_a_queue(kind, **values):
    """Delivers a message, delivers it again, and dead-letters it."""

    def converse(peer):
        dead = peer.name + " dead"
        arguments = {
            "x-queue-type": text(kind),
            "x-dead-letter-exchange": text(""),
            "x-dead-letter-routing-key": text(dead),
        }
        peer.ask(declare(dead), declare(peer.name, arguments, flags=0b10), CONFIRM)
        peer.ask(publish(peer.name, **values), silence=2)
        peer.ask(consume(dead, "dead"), consume(peer.name, no_ack=False), silence=2)
        peer.ask(settle("reject", 1, 1), silence=2)
        peer.ask(settle("reject", 2, 0), silence=2)
        peer.ask(method("basic.cancel", short("c") + b"\0"))
        peer.ask(method("queue.delete", b"\0\0" + short(peer.name) + b"\0"), silence=2)

    return converse


for kind in ("classic", "quorum"):
    conversation(through_a_queue(kind, **EVERY_PROPERTY), name=f"every type through a {kind} queue")
    conversation(through_a_queue(kind), name=f"no properties through a {kind} queue")
conversation(through_a_queue("classic", headers=table({"L": b"L" + b"\xff" * 8})), name="type L through a queue")
conversation(through_a_queue("classic", headers=table({"x-death": text("odd")})), name="an x-death that is no array")


@conversation
def copies_by_CC_and_BCC(peer):
    for name in ("to", "cc", "bcc"):
        peer.expect("queue.declare-ok", declare(name))
    headers = {"CC": b"A" + sized(text("cc") + b"b\1"), "BCC": b"A" + sized(text("bcc")), "n": b"s\0\1"}
    peer.ask(publish("to", headers=table(headers)))
    peer.ask(publish("to", headers=table({"BCC": headers["BCC"]})))
    peer.ask(get("to"), get("cc"), get("bcc"), get("bcc"))


def request(peer):
    """Has the peer send itself a request from channel 1, and gives the name to reply to. Channel 2 is the server's."""
    peer.expect("basic.consume-ok", consume(REPLY_TO, "replies"))
    peer.expect("channel.open-ok", open_channel(2))
    peer.expect("queue.declare-ok", declare(peer.name, channel=2))
    peer.expect("basic.consume-ok", consume(peer.name, channel=2))
    peer.ask(publish(peer.name, reply_to=REPLY_TO, headers=table(EVERY_TYPE)))
    return peer.reply_to


@conversation
def a_direct_reply(peer):
    name = request(peer)
    peer.ask(declare(name, flags=1, channel=2), declare(name, flags=0, channel=2))
    peer.ask(publish(name, channel=2))
    peer.ask(publish(name, channel=2, mandatory=True))
    peer.ask(publish(name, channel=2, exchange="amq.direct", mandatory=True))
    peer.ask(publish(name, channel=2, expiration="0"))
    peer.ask(settle("ack", 1))


@conversation
def a_direct_reply_after_a_cancel(peer):
    name = request(peer)
    peer.ask(method("basic.cancel", short("replies") + b"\0"))
    peer.ask(method("confirm.select", b"\0", 2), publish(name, channel=2, mandatory=True))
    peer.ask(declare(name, flags=1, channel=2))
    peer.ask(publish("nowhere", reply_to=REPLY_TO))


@conversation
def a_direct_reply_after_a_close(peer):
    name = request(peer)
    peer.ask(close(1))
    peer.ask(publish(name, channel=2, mandatory=True))
    peer.ask(declare(name, flags=1, channel=2))


for label, use in {
    "consuming": lambda name: consume(name, "thief", channel=2),
    "a get from": lambda name: get(name, 2),
    "purging": lambda name: method("queue.purge", b"\0\0" + short(name) + b"\0", 2),
    "deleting": lambda name: method("queue.delete", b"\0\0" + short(name) + b"\0", 2),
    "binding": lambda name: method("queue.bind", b"\0\0" + short(name) + short("amq.direct") + b"\0\0" + table(), 2),
}.items():

    def misuse(peer, use=use):
        name = request(peer)
        peer.ask(use(name))
        peer.ask(publish(name))

    conversation(misuse, name=f"{label} a reply name")
