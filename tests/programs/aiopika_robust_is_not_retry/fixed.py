"""Publishes orders over a robust connection."""

import asyncio
import json
import logging
import os

import aio_pika


async def publish(channel, order):
    message = aio_pika.Message(
        json.dumps({"id": order}).encode(), message_id=order, delivery_mode=2, content_type="application/json"
    )
    while True:
        try:
            return await channel.default_exchange.publish(message, "orders", timeout=10)
        except Exception:
            logging.warning("publish failed; trying again")
            await asyncio.sleep(2)


async def main():
    async with await aio_pika.connect_robust(os.environ["AMQP_URL"], reconnect_interval=1) as connection:
        channel = await connection.channel()
        await channel.declare_queue("orders", durable=True)
        for number in range(int(os.environ.get("COUNT", 20))):
            print("produced", f"order-{number}", flush=True)
            await publish(channel, f"order-{number}")


asyncio.run(main())
