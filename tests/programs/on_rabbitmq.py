"""Plays each Python program here under its fault, in virtual time and on RabbitMQ, and compares what is lost.

python tests/programs/on_rabbitmq.py PORT [RUNS]

PORT is that of a RabbitMQ on this machine that is yours to spoil: the queue `orders` is deleted there.
"""

import os
import re
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress

import pika
from pairs import IN_PYTHON, in_virtual_time, scenario_of

METHODS = {"publish": struct.pack(">HH", 60, 40), "ack": struct.pack(">HH", 60, 80)}


class Program:
    """A process, and a proxy between it and the broker that strikes the fault."""

    def __init__(self, keys, fault, port, output):
        self.keys, self.port, self.output = keys, port, output
        self.fault, [(event, self.left)] = fault, fault["when"].items() if fault else [("ack", 0)]
        self.method = METHODS[event]
        self.listener = socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=self.accept, daemon=True).start()
        self.start()

    def start(self):
        url = f"amqp://guest:guest@127.0.0.1:{self.listener.getsockname()[1]}{self.keys.get('query', '')}"
        variables = os.environ | {name: str(value) for name, value in self.keys.get("env", {}).items()}
        variables = {name: value for name, value in variables.items() if name != "PYTHONUNBUFFERED"}
        self.process = subprocess.Popen(
            self.keys["command"], env=variables | {"AMQP_URL": url}, stdout=self.output, stderr=subprocess.DEVNULL
        )

    def accept(self):
        with suppress(OSError):
            while True:
                ends = self.listener.accept()[0], socket.create_connection(("127.0.0.1", self.port))
                for end in ends:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self.carry, args=ends, daemon=True).start()

    def carry(self, client, broker):
        def answer():
            with suppress(OSError):
                while data := broker.recv(65536):
                    client.sendall(data)
                client.shutdown(socket.SHUT_RD)

        threading.Thread(target=answer, daemon=True).start()
        with suppress(OSError), client, broker, client.makefile("rb") as frames:
            broker.sendall(frames.read(8))
            while len(head := frames.read(7)) == 7:
                frame = head + frames.read(int.from_bytes(head[3:], "big") + 1)
                is_counted = head[0] == 1 and frame[7:11] == self.method
                self.left -= is_counted
                if is_counted and self.left == 0:
                    if self.fault["kind"] == "connection_reset":
                        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                        break
                    self.process.kill()
                broker.sendall(frame)
            broker.shutdown(socket.SHUT_RDWR)

    def end(self):
        self.process.kill()
        self.process.wait()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


def lost_on_rabbitmq(scenario, port):
    """Counts what was produced, was never processed, and is not in the queue."""
    keys = scenario.to_dict()
    faults = {fault["target"]: fault for fault in keys.get("faults", [])}
    query = {"query": "?heartbeat=1"} if "broker" in keys else {}
    shop, *services = keys["programs"]
    with (
        pika.BlockingConnection(pika.ConnectionParameters("127.0.0.1", port, heartbeat=0)) as connection,
        tempfile.TemporaryFile("a+") as output,
    ):
        channel = connection.channel()
        channel.queue_delete("orders")

        def marked(word):
            return set(re.findall(rf"{word} (order-\d+)", os.pread(output.fileno(), 1 << 20, 0).decode()))

        programs = [Program(each | query, faults.get(each["name"]), port, output) for each in (*services, shop)]
        programs[-1].process.wait(60)
        seen, quiet_since = set(), time.monotonic()
        while services and marked("produced") != seen and time.monotonic() < quiet_since + 12:
            if programs[0].process.poll() is not None:
                programs[0].start()
            if marked("processed") != seen:
                seen, quiet_since = marked("processed"), time.monotonic()
            time.sleep(0.1)
        for program in programs:
            program.end()
            assert program.left <= 0, "the fault never struck"
        while services and channel.queue_declare("orders", passive=True).method.consumer_count:
            time.sleep(0.1)
        left = b" ".join(iter(lambda: channel.basic_get("orders", auto_ack=True)[2], None)).decode()
        return len(marked("produced") - marked("processed") - set(re.findall(r"order-\d+", left)))


def main(port, runs=1):
    all_agree = True
    for pair in IN_PYTHON:
        for form in ("buggy", "fixed"):
            virtual = in_virtual_time(pair, form).test().to_dict()["messages"]["lost"]
            real = [lost_on_rabbitmq(scenario_of(pair, form), port) for _ in range(runs)]
            print(f"{pair}, {form}: {virtual} lost in virtual time, and {real} on RabbitMQ", flush=True)
            all_agree &= all((lost > 0) == (virtual > 0) for lost in real)
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
