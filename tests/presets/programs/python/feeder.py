"""The partner of a real consumer. Like the described publisher in its place, it retries until it has a confirm."""

import json
import sys
import time

import orders
import pika


def send(order: str) -> None:
    properties = pika.BasicProperties(delivery_mode=2, message_id=order)
    body = orders.body_of(order)
    if sys.argv[1] == "celery":
        properties.content_type, properties.content_encoding = "application/json", "utf-8"
        properties.headers = {"task": "work", "id": order}
        body = json.dumps([[order], {}, {}]).encode()
    with pika.BlockingConnection(pika.URLParameters(orders.URL + "?heartbeat=0")) as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        channel.basic_publish("work", "work", body, properties)


for order, wait in orders.schedule():
    time.sleep(wait)
    orders.mark("produced", order)
    while True:
        try:
            send(order)
            break
        except (pika.exceptions.AMQPError, OSError):
            time.sleep(0.1)
