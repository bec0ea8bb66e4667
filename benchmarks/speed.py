"""Times the installed brokersim and its peers on one core, and prints the tables of docs/reference/speed.md."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import simpy_pipeline

import brokersim

HERE = Path(__file__).resolve().parent
PIPELINE = HERE / "pipeline.yaml"
ENGINES = {"brokersim": ["-std=c++20"], "ns3": ["-std=c++17", "-lns3-core"], "systemc": ["-std=c++17", "-lsystemc"]}
QUORUM = "queues.q.arguments.x-queue-type=quorum"
VIA_EXCHANGE = "publishers.p.exchange=x"
FEATURES = {
    "quorum": [QUORUM],
    "cluster of 3": [QUORUM, "broker.nodes=3"],
    "topic": [
        VIA_EXCHANGE,
        "exchanges=[{name: x, type: topic}]",
        "bindings=[{source: x, destination: q, routing_key: '*'}]",
    ],
    "headers": [
        VIA_EXCHANGE,
        "exchanges=[{name: x, type: headers}]",
        "bindings=[{source: x, destination: q, arguments: {a: 1}}]",
        "publishers.p.headers={a: 1}",
    ],
    "priorities": [
        "queues.q.arguments.x-max-priority=5",
        "publishers.p.classes=[{name: a, priority: 1}, {name: b, priority: 4}]",
    ],
    "TTL and dead-letter loop": [
        "queues=[{name: q, arguments: {x-dead-letter-exchange: '', x-dead-letter-routing-key: wait}},"
        " {name: wait, arguments: {x-message-ttl: 100, x-dead-letter-exchange: '', x-dead-letter-routing-key: q}}]",
        "consumers.c.handler.failure_rate=0.5",
        "consumers.c.handler.on_failure=reject",
    ],
    "retries in the process": [
        "consumers.c.handler.failure_rate=0.3",
        "consumers.c.handler.retry={initial_interval: 10us}",
    ],
    "transactions": ["publishers.p.confirm.strategy=transaction"],
}


# Where a cost that grows faster than the job would show.
PILES = {
    "a million unconfirmed": ["publishers.p.confirm.window=1000000", "network.socket_buffer=2GiB"],
    "a million in one transaction": ["publishers.p.confirm={strategy: transaction, window: 1000000}"],
    "a million unacked": ["consumers.c.prefetch=0", "consumers.c.ack=never", "duration=10m"],
    "a million requeues": ["consumers.c.handler.fail_first=1", "consumers.c.handler.on_failure=nack_requeue"],
}


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def command(scenario: Path, *changes: str) -> list[str]:
    return ["brokersim", "run", str(scenario), "--json", *(word for change in changes for word in ("--set", change))]


def seconds_a_delivery(arguments: list[str]) -> float:
    outputs: list[bytes] = []
    seconds = best_seconds(lambda: outputs.append(subprocess.check_output(arguments)))
    consumers = json.loads(outputs[0])["consumers"].values()
    return seconds / int(sum(consumer["handler_calls"] for consumer in consumers))


def peak_bytes(arguments: list[str]) -> int:
    """Through GNU time, because a child of this process would count this process's memory too."""
    done = subprocess.run(["time", "-f", "%M", *arguments], check=True, capture_output=True, text=True)
    return int(done.stderr.split()[-1]) * 1024


def time_engines(folder: Path) -> None:
    for name, options in ENGINES.items():
        source = HERE / "engines" / f"{name}.cpp"
        subprocess.run(
            ["g++", "-O3", "-DNDEBUG", f"-I{HERE.parent}", source, "-o", folder / name, *options], check=True
        )
    print("| Million events a second | brokersim | ns-3 | SystemC | Against the faster |\n|---|---|---|---|---|")
    for pending in (0, 10, 1000, 100_000, 1_000_000):
        outputs = [
            subprocess.run([folder / name, str(pending)], check=True, capture_output=True).stdout.split()[-2:]
            for name in ENGINES
        ]
        ours, *peers = (float(rate) / 1e6 for rate, _ in outputs)
        ends = [float(end) for _, end in outputs]
        if max(ends) > 1.01 * min(ends):
            sys.exit(f"the engines did not simulate the same thing: they ended at {ends}")
        model = f"hold, {pending:,} pending" if pending else "M/M/1"
        print(f"| {model} | {ours:.1f} | {peers[0]:.1f} | {peers[1]:.1f} | {ours / max(peers):.1f}x |", flush=True)


def time_pipeline() -> None:
    theirs = 100_000 / best_seconds(lambda: simpy_pipeline.run(100_000))
    plain = 5_000_000 / best_seconds(lambda: subprocess.check_output(command(PIPELINE)))
    scenario = brokersim.load(PIPELINE).set("publishers.p.count", 1_000_000)
    traced = 1_000_000 / best_seconds(lambda: scenario.run(trace=True, progress=False).trace)
    print("\n| The pipeline | Million messages a second | Against SimPy |\n|---|---|---|")
    for name, rate in (("SimPy", theirs), ("`brokersim run`", plain), ("From Python, with a full trace", traced)):
        print(f"| {name} | {rate / 1e6:.3g} | {rate / theirs:.0f}x |", flush=True)


def time_features() -> None:
    count = "publishers.p.count=2000000"
    runs = {name: command(PIPELINE, count, *changes) for name, changes in FEATURES.items()}
    runs |= {name: command(PIPELINE, "publishers.p.count=1000000", *changes) for name, changes in PILES.items()}
    plain = seconds_a_delivery(command(PIPELINE, count))
    print("\n| Feature | Cost of a handler call against the pipeline's |\n|---|---|")
    for name, arguments in runs.items():
        print(f"| {name} | {seconds_a_delivery(arguments) / plain:.1f}x |", flush=True)


def measure_sizes() -> None:
    paced = peak_bytes(command(PIPELINE, "publishers.p.count=100000000", "publishers.p.rate=5000/s"))
    queued = peak_bytes(command(PIPELINE, "publishers.p.count=10000000", "consumers=[]"))
    small = best_seconds(lambda: subprocess.check_output(command(PIPELINE, "publishers.p.count=1000")), repeats=20)
    idle = command(PIPELINE, "publishers.p.count=1000", "publishers.p.rate=1/d", "duration=1000d")
    idle_seconds = best_seconds(lambda: subprocess.check_output(idle), repeats=20)
    print("\n| Size | Measured |\n|---|---|")
    print(f"| 100 million messages without a backlog | {paced / 1e6:.0f} MB |")
    print(f"| A queued message, at a backlog of 10 million | {queued / 1e7:.0f} bytes |")
    print(f"| The whole command, for 1,000 messages | {small * 1000:.1f} ms |")
    print(f"| The same, at one message a day | {idle_seconds * 1000:.1f} ms |")


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        time_engines(Path(scratch))
    time_pipeline()
    time_features()
    measure_sizes()
