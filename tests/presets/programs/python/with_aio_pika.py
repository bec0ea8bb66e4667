"""aio-pika's connect_robust."""

import asyncio
import json
import sys

import aio_pika
import orders


async def publish(exchange: aio_pika.abc.AbstractExchange) -> None:
    for order, wait in orders.schedule():
        await asyncio.sleep(wait)
        orders.mark("produced", order)
        try:
            await exchange.publish(aio_pika.Message(orders.body_of(order)), "work")
        except Exception:
            orders.mark("failed", order)


async def handle(message: aio_pika.abc.AbstractIncomingMessage) -> None:
    async with message.process():
        await asyncio.sleep(orders.WORK)
        orders.finish(json.loads(message.body)["id"])


async def main() -> None:
    async with await aio_pika.connect_robust(orders.URL) as connection:
        channel = await connection.channel()
        exchange = await channel.declare_exchange("work", durable=True)
        if sys.argv[1] == "publish":
            await publish(exchange)
        else:
            queue = await channel.declare_queue("work", durable=True)
            await queue.bind(exchange, "work")
            await queue.consume(handle)
            await asyncio.Future()


asyncio.run(main())
