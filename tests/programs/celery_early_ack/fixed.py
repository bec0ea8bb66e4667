"""A Celery worker. With the argument `send`, it queues the tasks instead."""

import os
import sys
import time

from celery import Celery

app = Celery("shop", broker=os.environ["AMQP_URL"])
app.conf.update(task_default_queue="orders", broker_transport_options={"confirm_publish": True})
app.conf.update(worker_enable_remote_control=False, worker_redirect_stdouts=False, worker_hijack_root_logger=False)
app.conf.update(task_acks_late=True)


@app.task(name="bill", shared=False)
def bill(order):
    time.sleep(float(os.environ.get("WORK", 0.05)))
    print("processed", order, flush=True)


def send():
    for number in range(int(os.environ.get("COUNT", 20))):
        print("produced", f"order-{number}", flush=True)
        bill.apply_async([f"order-{number}"], task_id=f"order-{number}")


if __name__ == "__main__":
    if sys.argv[1:] == ["send"]:
        send()
    else:
        pool = os.environ.get("POOL", "threads")
        app.Worker(
            pool=pool, concurrency=2, quiet=True, without_mingle=True, without_gossip=True, without_heartbeat=True
        ).start()
