"""What the comparison asks of a Python program, and how the program answers."""

import json
import os
import time
from collections.abc import Iterator

URL = os.environ["AMQP_URL"]
TIMES = [float(seconds) for seconds in os.environ["TIMES"].split()]
WORK = float(os.environ["WORK"])
CONFIRM = os.environ["CONFIRM"] == "yes"


def mark(what: str, order: str) -> None:
    os.write(1, f"{what} {order}\n".encode())


def schedule() -> Iterator[tuple[str, float]]:
    """Each order, with the seconds until it falls due."""
    start = time.monotonic()
    for number, due in enumerate(TIMES, 1):
        yield f"shop/{number}", max(0, start + due - time.monotonic())


def body_of(order: str) -> bytes:
    return json.dumps({"id": order}).encode()


def finish(order: str) -> None:
    if order == os.environ["POISON"]:
        raise ValueError("the handler failed")
    mark("processed", order)
