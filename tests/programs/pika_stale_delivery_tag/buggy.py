"""A worker thread takes jobs from the connection's thread, and hands the acknowledgements back."""

import contextlib
import json
import os
import queue
import threading
import time

import pika

jobs = queue.Queue()
channel = None


def work():
    while True:
        _origin, tag, order = jobs.get()
        time.sleep(float(os.environ.get("WORK", 0.05)))
        print("processed", order["id"], flush=True)
        target = channel
        with contextlib.suppress(pika.exceptions.AMQPError):
            target.connection.add_callback_threadsafe(lambda target=target, tag=tag: target.basic_ack(tag))


threading.Thread(target=work, daemon=True).start()
while True:
    try:
        connection = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"]))
        channel = connection.channel()
        channel.queue_declare("orders", durable=True)
        channel.basic_qos(prefetch_count=5)
        channel.basic_consume(
            "orders", lambda ch, method, _, body: jobs.put((ch, method.delivery_tag, json.loads(body)))
        )
        channel.start_consuming()
    except pika.exceptions.AMQPError:
        time.sleep(0.1)
