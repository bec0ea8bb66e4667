"""A scenario with more of everything than a plot can show one by one."""

FAULTS = [
    {"kind": "broker_restart"},
    {"kind": "broker_kill", "target": "node1"},
    {"kind": "power_loss"},
    {"kind": "broker_pause", "target": "node2"},
    {"kind": "partition", "target": "node3"},
    {"kind": "slow_disk", "delay": "20ms"},
    {"kind": "disk_stall"},
    {"kind": "memory_alarm"},
    {"kind": "disk_alarm"},
    {"kind": "connection_reset"},
    {"kind": "black_hole"},
    {"kind": "latency_spike", "delay": "50ms"},
    {"kind": "publisher_crash"},
    {"kind": "publisher_pause"},
    {"kind": "consumer_crash"},
    {"kind": "consumer_pause"},
    {"kind": "queue_deleted", "target": "region.7"},
    {"kind": "binding_removed", "target": "region.8"},
    {"kind": "downstream_outage"},
]
QUEUES = [f"region.{index}" for index in range(100)]
CROWDED = {
    "name": "crowded",
    "duration": "50s",
    "broker": {"nodes": 3},
    "exchanges": [{"name": "events", "type": "topic"}],
    "queues": [{"name": name, "arguments": {"x-max-length": 5 + index}} for index, name in enumerate(QUEUES)],
    "bindings": [
        {"source": "events", "destination": name, "routing_key": f"shop{index % 12}.#"}
        for index, name in enumerate(QUEUES)
    ],
    "publishers": [
        {"name": f"shop{index}", "exchange": "events", "routing_key": f"shop{index}.sold", "rate": "2/s"}
        | {"persistent": index % 2 == 0, "confirm": {"strategy": "async" if index % 3 else "none", "timeout": "1s"}}
        for index in range(12)
    ],
    "downstreams": [{"name": "database", "time": "5ms"}],
    "consumers": [
        {"name": f"reader{index}", "queue": name, "handler": {"downstream": "database", "on_failure": "reject"}}
        for index, name in enumerate(QUEUES[:30])
    ],
    "faults": [{"at": f"{2 + 2.2 * index:.1f}s", "for": "1s"} | fault for index, fault in enumerate(FAULTS)]
    + [{"kind": "binding_added", "target": "region.9", "at": "46s"}],
}
