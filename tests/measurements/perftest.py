"""Runs the loads of a CSV file through RabbitMQ PerfTest, and prints rows that `brokersim calibrate` can check.

Use a throwaway broker: nothing bounds what the queues store, and the exchanges are left behind.
"""

import argparse
import csv
import re
import statistics
import subprocess
import sys
import uuid

LOAD_COLUMNS = ["queue", "strategy", "n", "size_bytes", "publishers", "consumers", "queues", "fan_out", "prefetch"]


def options_for(load: dict[str, str]) -> list[str]:
    name = f"perftest.{uuid.uuid4().hex}"
    options = f"-x {load['publishers']} -y {load['consumers']} -s {load['size_bytes']} -ad false -qa x-expires=1000"
    options += f" -qp {name}.%d -qpf 1 -qpt {load['queues']}"
    options += f" -t fanout -e {name}" if load["fan_out"] == "1" else ""
    options += " -a" if load["prefetch"] == "0" else f" -q {load['prefetch']}"
    options += {"classic_transient": "", "classic_persistent": " -f persistent", "quorum": " -qq"}[load["queue"]]
    strategies = {"none": "", "single": " -c 1", "async": f" -c {load['n']}", "transaction": f" -m {load['n']}"}
    return (options + strategies[load["strategy"]]).split()


def steady(pattern: str, output: str) -> float | None:
    """The median of the second half of the samples; the first is the JVM's warm-up."""
    samples = [float(value) for value in re.findall(pattern, output)]
    return statistics.median(samples[len(samples) // 2 :]) if samples else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("loads", type=argparse.FileType())
    parser.add_argument("--classpath", required=True, help="PerfTest and its dependencies")
    parser.add_argument("--rtt-ms", required=True, help="measured_rtt_ms, as `brokersim measure` found it")
    parser.add_argument("--seconds", default="14")
    arguments = parser.parse_args()

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow([*LOAD_COLUMNS, "measured_rtt_ms", "msgs_per_s", "delivered_per_s", "p50_ms"])
    for load in csv.DictReader(arguments.loads):
        command = ["java", "-cp", arguments.classpath, "com.rabbitmq.perf.PerfTest", "-z", arguments.seconds]
        run = subprocess.run([*command, "-h", arguments.url, *options_for(load)], capture_output=True, text=True)
        if run.returncode != 0:
            sys.exit(f"PerfTest failed with status {run.returncode}")
        sent = steady(r"sent: ([\d.]+) msg/s", run.stdout)
        received = steady(r"received: ([\d.]+) msg/s", run.stdout)
        p50_us = steady(r"time .*confirm latency: \d+/(\d+)/", run.stdout)
        figures = [arguments.rtt_ms, sent, received, p50_us and p50_us / 1000]
        writer.writerow([*(load[column] for column in LOAD_COLUMNS), *figures])


if __name__ == "__main__":
    main()
