"""Bills each order."""

import json
import os
import time

import pika


def bill(order):
    time.sleep(float(os.environ.get("WORK", 0.05)))
    print("processed", order["id"], flush=True)


def on_message(channel, method, properties, body):
    bill(json.loads(body))
    channel.basic_ack(method.delivery_tag)


while True:
    try:
        connection = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"]))
        channel = connection.channel()
        channel.queue_declare("orders", durable=True)
        channel.basic_qos(prefetch_count=5)
        channel.basic_consume("orders", on_message)
        channel.start_consuming()
    except pika.exceptions.AMQPError:
        time.sleep(1)
