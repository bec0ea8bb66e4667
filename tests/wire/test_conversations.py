"""Bad bytes get the answer that RabbitMQ gives, and harm no other connection."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import conversations
import methods as say
import pytest
from peer import Peer

ANSWERS = json.loads(conversations.ANSWERS.read_text())
# Here, and after INTERNAL_ERROR, the reason that follows the error's name is brokersim's own.
OTHER_WORDS = {"a prefetch size", "a table with type L", "a table 64 deep", "a bad expiration", "a CC that is no array"}
# RabbitMQ delivers a number of type L as one of type l.
OTHER_LETTERS = {"type L through a queue": ("L=lff", "L=Lff")}


@pytest.fixture(scope="module")
def port():
    with subprocess.Popen(["brokersim", "serve", "--json", "--port=0"], stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["port"]
        finally:
            server.kill()


def connect(port, name, script=None):
    peer = Peer(port, name, script)
    for answer, question in conversations.STAGES["open"]:
        peer.expect(answer, question)
    return peer


def hold_beside_another(name, port):
    """The other connection is in the middle of a message meanwhile."""
    queue = f"beside {name}"
    other = connect(port, queue)
    other.expect("queue.declare-ok", say.declare(queue))
    other.expect("basic.consume-ok", say.consume(queue))
    message = say.publish(queue)
    other.send(message[:-3])
    heard = conversations.hold(name, port, ANSWERS[name])
    other.expect("basic.deliver", message[-3:])
    other.drop()
    return heard


@pytest.fixture(scope="module")
def held(port):
    """Some conversations wait for a timeout, so all go on at once."""
    with ThreadPoolExecutor(16) as pool:
        yield {name: pool.submit(hold_beside_another, name, port) for name in conversations.CONVERSATIONS}


def comparable(name, steps):
    errors = "[A-Z_]+" if name in OTHER_WORDS else "INTERNAL_ERROR"
    reason = re.compile(rf"""['"]({errors})( - .*)?['"](?= \d+ \d+$)""")
    return [[reason.sub(r"\1", line).replace(*OTHER_LETTERS.get(name, ("", ""))) for line in step] for step in steps]


@pytest.mark.parametrize("name", conversations.CONVERSATIONS)
def test_the_answers_are_rabbitmqs(name, held):
    assert comparable(name, held[name].result()) == comparable(name, ANSWERS[name])


@pytest.mark.parametrize(
    "deep", [say.declare_with(say.nested(65)), say.publish("q", headers=say.nested(65))], ids=["method", "headers"]
)
def test_nesting_has_a_limit(deep, port):
    peer = connect(port, "deep")
    peer.ask(deep, silence=20)
    assert "connection.close 501 'FRAME_ERROR - tables are nested more than 64 deep'" in peer.heard[0][0]


def test_an_alarm_blocks_a_connection_once_it_publishes():
    with subprocess.Popen(["brokersim", "serve", "--json", "--port=0"], stdout=subprocess.PIPE) as server:
        try:
            peer = connect(json.loads(server.stdout.readline())["port"], "blocked")
            peer.expect("confirm.select-ok", say.CONFIRM)
            peer.expect("basic.ack", say.publish("fault", b"{kind: memory_alarm, for: 1h}", "brokersim.control"))
            peer.expect("basic.qos-ok", say.QOS)
            peer.expect("connection.blocked", say.publish("nowhere"))
            peer.expect("connection.unblocked", say.publish("advance", b"1h", "brokersim.control"))
        finally:
            server.kill()
