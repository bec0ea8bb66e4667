"""Renders a report for each order, which takes minutes."""

import contextlib
import json
import os
import threading
import time

import pika


def render(order):
    time.sleep(float(os.environ.get("LONG_WORK", 200)))
    print("processed", order["id"], flush=True)


def on_message(channel, method, properties, body):
    def work():
        render(json.loads(body))
        with contextlib.suppress(pika.exceptions.AMQPError):  # The broker will deliver it again.
            channel.connection.add_callback_threadsafe(lambda: channel.basic_ack(method.delivery_tag))

    threading.Thread(target=work, daemon=True).start()


while True:
    try:
        connection = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"]))
        channel = connection.channel()
        channel.queue_declare("orders", durable=True)
        channel.basic_qos(prefetch_count=1)
        channel.basic_consume("orders", on_message)
        channel.start_consuming()
    except pika.exceptions.AMQPError:
        time.sleep(1)
