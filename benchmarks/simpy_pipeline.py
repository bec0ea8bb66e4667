"""A minimal SimPy model of pipeline.yaml: a window of confirms, a queue, and a consumer with a prefetch."""

import random
from collections.abc import Generator
from typing import Any

import simpy

Process = Generator[simpy.Event, Any, None]

ONE_WAY = 0.00025
WINDOW = PREFETCH = 100
MEAN_CALL = 20e-6


class Pipeline:
    def __init__(self, messages: int) -> None:
        self.env = simpy.Environment()
        self.unsent = messages
        self.ready = self.unacked = self.processed = 0
        self.buffer = simpy.Store(self.env)
        self.random = random.Random(1)
        self.env.process(self.consume())
        for _ in range(WINDOW):
            self.publish()

    def after_one_way(self, arrive: Any) -> None:
        self.env.timeout(ONE_WAY).callbacks.append(arrive)

    def publish(self, _confirm: object = None) -> None:
        if self.unsent:
            self.unsent -= 1
            self.after_one_way(self.enqueue)

    def enqueue(self, _publish: object) -> None:
        self.ready += 1
        self.after_one_way(self.publish)
        self.dispatch()

    def acknowledge(self, _ack: object) -> None:
        self.unacked -= 1
        self.dispatch()

    def dispatch(self) -> None:
        if self.ready and self.unacked < PREFETCH:
            self.ready -= 1
            self.unacked += 1
            self.after_one_way(self.buffer.put)

    def consume(self) -> Process:
        while True:
            yield self.buffer.get()
            yield self.env.timeout(self.random.expovariate(1 / MEAN_CALL))
            self.processed += 1
            self.after_one_way(self.acknowledge)


def run(messages: int) -> int:
    pipeline = Pipeline(messages)
    pipeline.env.run()
    return pipeline.processed
