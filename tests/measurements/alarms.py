"""Fills queues of a fresh RabbitMQ node on this machine at a steady pace, and prints when its alarms come and go.

Each line has the event, the seconds since the start, and the messages published so far.
"""

import argparse
import time

import pika


def acknowledge_all_but_first(channel, delivery, _properties, _body):
    if delivery.delivery_tag > 1:
        channel.basic_ack(delivery.delivery_tag)


def measure(port, queue_type, body_bytes, state, per_second, seconds, queues):
    address = pika.ConnectionParameters("127.0.0.1", port, heartbeat=0)
    publisher, consumer = pika.BlockingConnection(address), pika.BlockingConnection(address)
    channel, holder = publisher.channel(), consumer.channel()
    for index in range(queues):
        channel.queue_declare(f"q{index}", durable=True, arguments={"x-queue-type": queue_type})
        if state == "unacked":
            holder.basic_consume(f"q{index}", lambda *delivery: None)
        elif state == "one_unacked":
            holder.basic_consume(f"q{index}", acknowledge_all_but_first)
    events = ["cleared"]
    sent = 0
    start = time.monotonic()

    def record(event):
        events.append(event)
        print(event, f"{time.monotonic() - start:.1f}", sent, flush=True)

    publisher.add_on_connection_blocked_callback(lambda *frame: record("set"))
    publisher.add_on_connection_unblocked_callback(lambda *frame: record("cleared"))
    body, persistent = bytes(body_bytes), pika.BasicProperties(delivery_mode=2)
    batch = per_second // 50
    while (began := time.monotonic()) < start + seconds:
        for _ in range(batch if events[-1] == "cleared" else 0):
            channel.basic_publish("", f"q{sent % queues}", body, persistent)
            sent += 1
        publisher.process_data_events(0)
        consumer.process_data_events(0)
        time.sleep(max(0, began + batch / per_second - time.monotonic()))
    record("end")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("queue_type", choices=["classic", "quorum"])
    parser.add_argument("body_bytes", type=int)
    parser.add_argument("state", choices=["ready", "unacked", "one_unacked"])
    parser.add_argument("per_second", type=int)
    parser.add_argument("seconds", type=float)
    parser.add_argument("--queues", type=int, default=1)
    measure(**vars(parser.parse_args()))
