"""Publishes orders with kombu's own retry."""

import os

from kombu import Connection, Queue

orders = Queue("orders", durable=True)
options = {"confirm_publish": True}

with Connection(os.environ["AMQP_URL"], transport_options=options) as connection:
    producer = connection.Producer()
    for number in range(int(os.environ.get("COUNT", 20))):
        order = f"order-{number}"
        print("produced", order, flush=True)
        producer.publish(
            {"id": order},
            routing_key="orders",
            message_id=order,
            declare=[orders],
            retry=True,
            retry_policy={"interval_start": 1, "interval_step": 1},
        )
