"""pika's BlockingConnection."""

import json
import sys
import time

import orders
import pika

channel = pika.BlockingConnection(pika.URLParameters(orders.URL)).channel()
channel.exchange_declare("work", durable=True)


def publish() -> None:
    if orders.CONFIRM:
        channel.confirm_delivery()
    for order, wait in orders.schedule():
        time.sleep(wait)
        orders.mark("produced", order)
        try:
            channel.basic_publish("work", "work", orders.body_of(order))
        except pika.exceptions.AMQPError:
            orders.mark("failed", order)


def handle(_channel: object, method: pika.spec.Basic.Deliver, _properties: object, body: bytes) -> None:
    time.sleep(orders.WORK)
    orders.finish(json.loads(body)["id"])
    channel.basic_ack(method.delivery_tag)


def consume() -> None:
    channel.queue_declare("work", durable=True)
    channel.queue_bind("work", "work", "work")
    channel.basic_consume("work", handle)
    channel.start_consuming()


{"publish": publish, "consume": consume}[sys.argv[1]]()
