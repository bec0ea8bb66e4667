"""A hundred paths, each with a publisher, an exchange, a queue that dead-letters, and a consumer."""

import brokersim

PATHS = range(100)


def name_of(kind, index):
    return f"department{index // 10}-order_processing_step{index}_{kind}"


def hundred_paths(**changes):
    """Healthy as it is."""
    dead_letters = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "parked"}
    scenario = {
        "name": "hundred",
        "exchanges": [{"name": f"department{index}", "type": "topic"} for index in range(10)],
        "queues": [{"name": name_of("queue", it), "arguments": dead_letters} for it in PATHS] + [{"name": "parked"}],
        "bindings": [
            {"source": f"department{it // 10}", "destination": name_of("queue", it), "routing_key": f"step{it}.#"}
            for it in PATHS
        ],
        "publishers": [
            {"name": name_of("sender", it), "exchange": f"department{it // 10}", "routing_key": f"step{it}.new"}
            | {"rate": "2/s", "until": "20s", "persistent": True}
            | {"confirm": {"strategy": "async"}, "retry": {"max_attempts": 20}}
            for it in PATHS
        ],
        "consumers": [
            {"name": name_of("worker", it), "queue": name_of("queue", it), "prefetch": 5, "handler": {"time": "5ms"}}
            for it in PATHS
        ],
        "expect": {"lost": 0},
    }
    return brokersim.Scenario(scenario | changes)


def with_a_lossy_path(index):
    scenario = hundred_paths().set(f"queues[{index}].arguments", {})
    return scenario.set(f"consumers[{index}].handler", {"failure_rate": 0.5, "on_failure": "reject"})


def with_all_going_wrong():
    faults = [{"kind": "connection_reset", "target": name_of("sender", it), "at": f"{2 + it / 10}s"} for it in PATHS]
    faults += [{"kind": "memory_alarm", "at": "1s", "for": "1s"}, {"kind": "broker_kill", "at": "14s", "for": "2s"}]
    document = hundred_paths(faults=faults, duration="19s").to_dict()
    for index, (publisher, consumer) in enumerate(zip(document["publishers"], document["consumers"], strict=True)):
        publisher["client"] = consumer["client"] = ("pika", "java", "spring-boot-3")[index % 3]
        publisher["persistent"] = index % 2 == 0
        consumer["handler"] = {"time": "700ms", "failure_rate": 0.1}
    return brokersim.Scenario(document)
