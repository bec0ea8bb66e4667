"""Programs of a few lines, for tests."""

import sys
import textwrap
from pathlib import Path

from pairs import MARKS

import brokersim

PRELUDE = """\
import os, sys, time, pika
connection = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"]))
channel = connection.channel()
for name in ("orders", "bills"):
    channel.queue_declare(name, durable=True)
def publish(body, key="orders", exchange="", **properties):
    channel.basic_publish(exchange, key, body, pika.BasicProperties(**{"delivery_mode": 2, **properties}))
def serve(handle, queue="orders"):
    channel.basic_qos(prefetch_count=1)
    channel.basic_consume(queue, lambda _, it, properties, body: handle(it.delivery_tag, body.decode(), properties))
    channel.start_consuming()
"""


def program(name, code, **keys):
    return {"name": name, "command": [sys.executable, "-c", PRELUDE + textwrap.dedent(code)], **keys}


def virtually(*programs):
    """The same programs as files in the working directory, in virtual time."""
    for each in programs:
        Path(f"{each['name']}.py").write_text(each["command"][-1])
    return [{key: it[key] for key in it if key != "command"} | {"python": f"{it['name']}.py"} for it in programs]


def service(name, code, **keys):
    return program(name, code, restart_after="50ms", **{"patience": "3s", **keys})


def shop(count=5, key="orders"):
    code = f"""
    channel.confirm_delivery()
    for n in range({count}):
        print("produced", f"o-{{n}}")
        publish(f'{{{{"id": "o-{{n}}", "card": "4111-secret"}}}}', {key!r})
    """
    return program("shop", code)


def biller(queue="orders"):
    code = f"""
    import json
    serve(lambda tag, body, _: (print("processed", json.loads(body)["id"]), channel.basic_ack(tag)), {queue!r})
    """
    return service("biller", code)


def scenario(*programs, **keys):
    return brokersim.Scenario(**{"name": "shop", "programs": list(programs), "marks": MARKS, **keys})


def result_of(*programs, **keys):
    return scenario(*programs, **keys).test().to_dict()


def objections(result):
    return [it["kind"] for it in result["verdict"]["objections"]]


def counts(result, *names):
    return tuple(result["messages"][name] for name in names)
