"""Celery, with a pool of one process."""

import sys
import time

import orders
from celery import Celery

app = Celery("shop", broker=orders.URL)
app.conf.task_default_queue = "work"
if orders.CONFIRM:
    app.conf.broker_transport_options = {"confirm_publish": True}


@app.task(name="work")
def work(order: str) -> None:
    time.sleep(orders.WORK)
    orders.finish(order)


def publish() -> None:
    for order, wait in orders.schedule():
        time.sleep(wait)
        orders.mark("produced", order)
        try:
            # Unless both are named, Celery sends straight to the queue.
            work.apply_async([order], exchange="work", routing_key="work")
        except Exception:
            orders.mark("failed", order)


if sys.argv[1] == "publish":
    publish()
else:
    # Looking for other workers would only delay each subscription by a second.
    app.worker_main(["--quiet", "worker", "--concurrency=1", "--without-mingle"])
