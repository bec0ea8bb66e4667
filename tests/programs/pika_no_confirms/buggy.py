"""Publishes orders, and connects again when that fails."""

import contextlib
import json
import os
import time

import pika


def connect():
    connection = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"]))
    channel = connection.channel()
    channel.queue_declare("orders", durable=True)
    return channel


channel = None
for number in range(int(os.environ.get("COUNT", 20))):
    order = f"order-{number}"
    print("produced", order, flush=True)
    while True:
        try:
            channel = channel or connect()
            properties = pika.BasicProperties(message_id=order, delivery_mode=2, content_type="application/json")
            channel.basic_publish("", "orders", json.dumps({"id": order}), properties)
            break
        except pika.exceptions.AMQPError:
            channel = None
            time.sleep(1)
with contextlib.suppress(pika.exceptions.AMQPError):
    channel.connection.close()
