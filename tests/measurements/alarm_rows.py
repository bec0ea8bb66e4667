"""Simulates the rows of alarms.csv and alarms-predicted.csv. Run it to print them beside the measurements."""

import csv
from pathlib import Path

import brokersim


def rows_of(name):
    with (Path(__file__).parent / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def simulate(row, seconds):
    names = [f"q{index}" for index in range(int(row.get("queues", 1)))]
    if row["alarm"] == "memory":
        broker = {"memory_high_watermark": int(row["watermark_bytes"])}
    else:
        broker = {"memory": "16GB", "disk_free": int(row["disk_headroom_bytes"]), "disk_free_limit": 0}
    load = {"rate": f"{int(row['publish_per_s']) / len(names)}/s", "size": int(row["body_bytes"]), "persistent": True}
    consumer = {"prefetch": 0, "ack": "never" if row["state"] == "unacked" else "after_handler"}
    scenario = {
        "duration": f"{seconds}s",
        "broker": broker,
        "queues": [{"name": name, "arguments": {"x-queue-type": row["type"]}} for name in names],
        "publishers": [{"name": f"to-{name}", "routing_key": name, **load} for name in names],
        "consumers": [{"name": name, "queue": name, **consumer} for name in names if row["state"] != "ready"],
        "expect": {"pending": {"min": 0}},
    }
    if row["state"] == "one_unacked":
        scenario["publishers"].append({"name": "first", "routing_key": "q0", "count": 1})
        scenario["publishers"][0]["start"] = scenario["consumers"][0]["start"] = "100ms"
        scenario["consumers"].append({"name": "holder", "queue": "q0", "prefetch": 1, "ack": "never"})
    return brokersim.Scenario(scenario).run().to_dict()


if __name__ == "__main__":
    for name, seconds in (("alarms.csv", 35), ("alarms-predicted.csv", 60)):
        for row in rows_of(name):
            result = simulate(row, seconds)
            periods = [(period["at"], period["for"], period["depth"]) for period in result["alarms"]["periods"]]
            peak = result["resources"]["memory"]["peak_bytes"]
            print(*list(row.values())[:5], row["messages_at_first_alarm"], periods, row["peak_rss_bytes"], peak)
