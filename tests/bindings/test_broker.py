from datetime import timedelta

import pytest

import brokersim


@pytest.fixture
def broker():
    broker = brokersim.Broker()
    broker.declare_queue("work")
    return broker


def bodies_in(broker, queue):
    return [message["body"] for message in broker.inspect(queue)["messages"]]


def test_a_message_is_routed_fetched_and_acknowledged(broker):
    broker.declare_exchange("events", "topic")
    broker.bind("work", "events", "order.*")
    broker.publish("events", "order.paid", "one", properties={"headers": {"try": 1}})
    message = broker.get("work", connection="worker")
    assert (message.body, message.routing_key, message.headers) == ("one", "order.paid", {"try": 1})
    assert broker.inspect("work")["unacked"] == 1
    broker.ack(message)
    assert bodies_in(broker, "work") == []
    assert broker.get("work") is None


@pytest.mark.parametrize("span", [0.2, timedelta(milliseconds=200)])
def test_advancing_the_clock_expires_messages(broker, span):
    arguments = {"x-message-ttl": 5000, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "work"}
    broker.declare_queue("wait", arguments=arguments)
    broker.publish(routing_key="wait", body="late")
    broker.advance(4.9)
    assert bodies_in(broker, "work") == []
    broker.advance(span)
    assert broker.get("work").headers["x-first-death-reason"] == "expired"
    assert broker.now == pytest.approx(5.1, abs=0.01)


def test_a_consumers_list_grows_as_its_prefetch_allows(broker):
    received = broker.consume("work", prefetch=1, connection="worker")
    broker.publish(routing_key="work", body="one")
    broker.publish(routing_key="work", body="two")
    assert [message.body for message in received] == ["one"]
    broker.nack(received[-1])
    broker.reject(received[-1], requeue=False)
    assert [(it.body, it.redelivered) for it in received] == [("one", False), ("one", True), ("two", False)]


def test_publish_returns_what_the_publisher_hears(broker):
    broker.step("confirm.select")
    frames = broker.publish(routing_key="nowhere", mandatory=True)
    assert [frame["method"] for frame in frames] == ["basic.return", "basic.ack"]


@pytest.mark.parametrize("stop", ["restart", "crash"])
def test_only_persistent_messages_outlive_the_broker(broker, stop):
    broker.publish(routing_key="work", body="transient")
    broker.publish(routing_key="work", body="persistent", persistent=True)
    broker.advance(10)
    getattr(broker, stop)()
    assert bodies_in(broker, "work") == ["persistent"]


@pytest.mark.parametrize(
    ("act", "code"),
    [
        (lambda broker: broker.publish("absent", "key"), 404),
        (lambda broker: broker.consume("absent"), 404),
        (lambda broker: broker.ack(7), 406),
        (lambda broker: broker.declare_queue("work", durable=False), 406),
        (lambda broker: broker.publish(routing_key="work", immediate=True), 540),
    ],
)
def test_an_error_is_raised_and_the_broker_goes_on(broker, act, code):
    with pytest.raises(brokersim.BrokerError, match=f"^{code} ") as caught:
        act(broker)
    assert caught.value.reply_code == code
    assert broker.get("work") is None


def test_step_returns_errors_as_frames(broker):
    (frame,) = broker.step("basic.get", queue="absent")
    assert (frame["method"], frame["reply_code"]) == ("channel.close", 404)


def test_mistakes_are_input_errors(broker):
    with pytest.raises(brokersim.InputError, match="exclusive"):
        broker.declare_queue("q", exclusiv=True)
    with pytest.raises(brokersim.InputError, match="no queue 'absent'"):
        broker.inspect("absent")


def test_version_is_the_one_asked_for():
    with pytest.raises(brokersim.BrokerError, match="541"):
        brokersim.Broker("4.3").declare_queue("q", durable=False)
    assert brokersim.Broker("4.3", permit_transient_queues=True).declare_queue("q", durable=False) == "q"
    with pytest.warns(UserWarning, match="only approximated"):
        brokersim.Broker("4.1")
    with pytest.raises(ValueError, match="latest"):
        brokersim.Broker("latest")
