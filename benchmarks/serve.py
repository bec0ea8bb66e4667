"""Measures `serve` with the `brokersim` on the PATH. Run it on an idle machine; it exits 1 if an aim is missed.

python benchmarks/serve.py [start] [cpu] [memory] --perftest 'java -jar perf-test.jar' --rabbitmq URL --rabbitmq-pid PID

`cpu` needs PerfTest, and a RabbitMQ on this machine to compare with. It declares and deletes one queue there.
"""

import argparse
import json
import os
import shlex
import socket
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import raw_client as amqp

QUEUE = f"brokersim-benchmark-{uuid.uuid4().hex[:8]}"
CONFIRMS_AND_ACKS = ["--flag", "persistent", "--confirm", "100", "--qos", "100"]
LOADS = {
    "transient, auto-ack": (400_000, ["--autoack"]),
    "persistent, confirms and acks": (200_000, CONFIRMS_AND_ACKS),
    "quorum queue, confirms and acks": (100_000, [*CONFIRMS_AND_ACKS, "--quorum-queue"]),
}
BATCH = 250
# RabbitMQ would take many minutes over the whole of the loads for memory.
RABBITMQ_SHARE = 0.05
# A leak of 12 bytes a channel, or of 1 byte in 9 messages, exceeds it.
FLAT_BYTES = 1e6


@dataclass
class Broker:
    url: str
    pid: int

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def resident_bytes(self) -> int:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


@contextmanager
def serving() -> Iterator[Broker]:
    """It yields when the port has taken a connection."""
    with subprocess.Popen(["brokersim", "serve", "--port", "0", "--json"], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            address = json.loads(process.stdout.readline())
            socket.create_connection(("127.0.0.1", address["port"])).close()
            yield Broker(address["url"], process.pid)
        finally:
            process.terminate()


@contextmanager
def emptied_queue(broker: Broker) -> Iterator[None]:
    """Deletes the queue afterwards. A load that left messages in it did less work than it is credited with."""
    try:
        yield
    finally:
        with amqp.Connection(broker.url) as connection:
            connection.open_channel(1)
            left = connection.delete_queue(1, QUEUE)
    if left:
        sys.exit(f"the load left {left} messages in its queue")


def start(options: argparse.Namespace) -> bool:
    """It listens within 20 ms."""
    times = []
    for _ in range(20):
        begun = time.perf_counter()
        with serving():
            times.append((time.perf_counter() - begun) * 1000)
    median = statistics.median(times)
    print(f"From exec to listening: {median:.1f} ms in the median of 20, and at most {max(times):.1f} ms\n")
    return median <= 20


def cpu_seconds_a_message(broker: Broker, perftest: str, count: int, load: list[str]) -> float:
    command = [*shlex.split(perftest), "--uri", broker.url, "--queue", QUEUE, "--auto-delete", "false", "--size", "100"]
    command += ["--pmessages", str(count), "--cmessages", str(count), *load]
    with emptied_queue(broker):
        before = broker.cpu_seconds()
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
        seconds = broker.cpu_seconds() - before
        if done.returncode or "message limit" not in done.stdout:
            sys.exit(f"PerfTest did not finish its messages:\n{done.stdout}{done.stderr}")
    return seconds / count


def cpu(options: argparse.Namespace) -> bool:
    """A message of PerfTest takes at most a fifth of RabbitMQ's CPU time."""
    print("| CPU time for a message of PerfTest | brokersim | RabbitMQ | Share |\n|---|---|---|---|")
    met = True
    for name, (count, load) in LOADS.items():
        run = (options.perftest, round(count * options.scale), load)
        with serving() as broker:
            ours = cpu_seconds_a_message(broker, *run)
        theirs = cpu_seconds_a_message(Broker(options.rabbitmq, options.rabbitmq_pid), *run)
        print(f"| {name} | {ours * 1e6:.1f} µs | {theirs * 1e6:.1f} µs | {ours / theirs:.0%} |", flush=True)
        met &= ours <= theirs / 5
    print()
    return met


def pass_messages(url: str, count: int) -> Iterator[int]:
    """With confirms and acknowledgements, and no backlog beyond one batch."""
    with amqp.Connection(url) as publisher, amqp.Connection(url) as consumer:
        publisher.open_channel(1)
        publisher.call(amqp.method(1, amqp.CONFIRM_SELECT, bytes(1)), amqp.CONFIRM_SELECT_OK)
        consumer.open_channel(1)
        consumer.call(amqp.consume(1, QUEUE), amqp.CONSUME_OK)
        for first in range(0, count, BATCH):
            batch = range(first, min(first + BATCH, count))
            publisher.socket.sendall(amqp.publishes(1, QUEUE, batch))
            consumer.skip_deliveries(len(batch), batch.stop)
            consumer.socket.sendall(amqp.ack_up_to(1, batch.stop))
            publisher.wait_for_confirms(batch.stop)
            yield batch.stop
        consumer.close_channel(1)


def use_channel(connection: amqp.Connection, number: int) -> None:
    """Opens a channel, subscribes, publishes, acknowledges the delivery, and closes it."""
    channel = 1 + number % 2000
    connection.open_channel(channel)
    connection.socket.sendall(amqp.consume(channel, QUEUE) + amqp.publishes(channel, QUEUE, range(number, number + 1)))
    connection.skip_deliveries(1, 1)
    connection.socket.sendall(amqp.ack_up_to(channel, 1))
    connection.close_channel(channel)


def use_channels(url: str, count: int, each: int) -> Iterator[int]:
    for first in range(0, count, each):
        with amqp.Connection(url) as connection:
            for number in range(first, min(first + each, count)):
                use_channel(connection, number)
                yield number + 1


def early_and_late_bytes(broker: Broker, load: Callable[[str, int], Iterator[int]], count: int) -> tuple[int, int]:
    """After a tenth of the load and after all of it, while its last connection is still open."""
    with amqp.Connection(broker.url) as connection:
        connection.open_channel(1)
        connection.declare_durable_queue(1, QUEUE)
    early = late = 0
    with emptied_queue(broker):
        for done in load(broker.url, count):
            if not early and done >= count / 10:
                early = broker.resident_bytes()
            if done == count:
                late = broker.resident_bytes()
    return early, late


def memory(options: argparse.Namespace) -> bool:
    """Resident memory is flat over 10 million messages, and over 100,000 channels."""
    loads: dict[str, tuple[int, Callable[[str, int], Iterator[int]]]] = {
        "messages": (10_000_000, pass_messages),
        "channels on one connection": (100_000, lambda url, count: use_channels(url, count, each=count)),
        "channels, 10 on each connection": (100_000, lambda url, count: use_channels(url, count, each=10)),
    }

    def measure(title: str, broker: Broker, name: str, share: float) -> int:
        whole, load = loads[name]
        count = max(10, round(whole * share * options.scale))
        early, late = early_and_late_bytes(broker, load, count)
        print(f"| {title} | {count:,} {name} | {early / 1e6:.1f} MB | {late / 1e6:.1f} MB |", flush=True)
        return late - early

    print("| Resident memory | Load | After a tenth | At the end |\n|---|---|---|---|")
    met = True
    for name in loads:
        with serving() as broker:
            met &= measure("brokersim", broker, name, 1) <= FLAT_BYTES
    for name in loads if options.rabbitmq else ():
        measure("RabbitMQ", Broker(options.rabbitmq, options.rabbitmq_pid), name, RABBITMQ_SHARE)
    return met


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, cpu, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="start, cpu or memory; default: all")
    parser.add_argument("--perftest", metavar="COMMAND", help="the command that starts PerfTest")
    parser.add_argument("--rabbitmq", metavar="URL", help="an idle RabbitMQ on this machine")
    parser.add_argument("--rabbitmq-pid", metavar="PID", type=int, help="the id of its process, beam.smp")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the loads; 0.1 gives a rough, short run")
    options = parser.parse_args()
    chosen = options.parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"unknown: {', '.join(unknown)}")
    if bool(options.rabbitmq) != bool(options.rabbitmq_pid):
        parser.error("--rabbitmq and --rabbitmq-pid go together")
    if "cpu" in chosen and not (options.perftest and options.rabbitmq):
        parser.error("cpu needs --perftest, --rabbitmq and --rabbitmq-pid")
    results = [parts[name](options) for name in chosen]
    sys.exit(0 if all(results) else 1)
