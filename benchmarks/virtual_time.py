"""Times hunts of Python programs on one core, with the installed brokersim. Run it on an idle machine.

python benchmarks/virtual_time.py [PORT]

A schedule is 20 confirmed messages, one reset and a reconnection. With the PORT of a RabbitMQ on this machine, the same
test is timed there too, and the queue `orders` is deleted there. It exits 1 if an aim is missed.
"""

import os
import statistics
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests/programs"))

from in_virtual_time import processor_seconds
from on_rabbitmq import lost_on_rabbitmq
from pairs import in_virtual_time, scenario_of

PAIRS = {"pika": "pika_no_confirms", "aio-pika": "aiopika_robust_is_not_retry", "kombu": "kombu_retry_without_confirms"}
ROUNDS = 5


def timed(work, *arguments):
    """Gives the wall time, the processor time and what the work returns."""
    began, used = time.perf_counter(), processor_seconds()
    result = work(*arguments)
    return time.perf_counter() - began, processor_seconds() - used, result


def hunt(pair, budget):
    scenario = in_virtual_time(pair, "fixed").set("faults", None)
    found = scenario.test(hunt=True, kinds="connection_reset", max_faults=1, budget=budget, progress=False).to_dict()
    assert not found["findings"]
    return found["tried"]["runs"]


def rates(pair):
    """Schedules a second by the wall clock and by the processor's, and the time that a hunt takes to start."""
    short, long = timed(hunt, pair, 1), timed(hunt, pair, 1000)
    wall, processor, runs = (more - less for more, less in zip(long, short, strict=True))
    return runs / wall, runs / processor, short[0] - short[2] * wall / runs


def main(port=None):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    is_met = True
    for library, pair in PAIRS.items():
        wall, processor, start = map(statistics.median, zip(*(rates(pair) for _ in range(ROUNDS)), strict=True))
        line = f"{library}: {wall:.0f} schedules a second ({processor:.0f} a second of CPU), after {start:.2f} s"
        is_met &= library != "pika" or wall >= 100
        if port is not None:
            real = statistics.median(
                timed(lost_on_rabbitmq, scenario_of(pair, "fixed"), port)[0] for _ in range(ROUNDS)
            )
            line += f"; {1 / real:.2f} on RabbitMQ, which is {wall * real:.0f} times slower"
            is_met &= library != "pika" or wall * real >= 50
        print(line, flush=True)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
