"""Times `brokersim fix` on systems of 100 and of 1,000 queues, of which every fifth has one of four weaknesses."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from timing import timed

SIZES = (100, 1000)
Object = dict[str, Any]


def export_of(size: int) -> Object:
    weaknesses: list[Object] = [{"durable": False}, {"arguments": {"x-max-length": 5}}]
    weaknesses += [{"arguments": {"x-message-ttl": 2000}}, {}]
    queues = [
        {"name": f"q{number}", "vhost": "/", "durable": True, "auto_delete": False, "arguments": {}}
        | (weaknesses[number // 5 % 4] if number % 5 == 0 else {})
        for number in range(size)
    ]
    return {"rabbit_version": "4.2.5", "vhosts": [{"name": "/"}], "queues": queues}


def scenario_of(size: int) -> Object:
    careful = {"persistent": True, "confirm": {"strategy": "async"}, "outbox": {"store": "durable"}}
    return {
        "definitions": "export.json",
        "publishers": [
            {"name": f"p{number}", "routing_key": f"q{number}", "rate": "2/s", "count": 60}
            | ({} if number % 20 == 15 else careful)
            for number in range(size)
        ],
        "consumers": [
            {"name": f"c{number}", "queue": f"q{number}", "prefetch": 10, "handler": {"time": "5ms"}}
            for number in range(size)
        ],
        "faults": [
            {"kind": "consumer_crash", "at": "5s", "for": "10s"},
            {"kind": "broker_restart", "at": "10s", "for": "2s"},
        ],
    }


def time_fix(*arguments: object) -> str:
    seconds, output = timed("fix", "--json", *arguments)
    report = json.loads(output)
    return (
        f"{seconds:.1f} s: {report['status']}, {len(report['settings']):,} settings, "
        f"{report['checked']['versions']} versions"
    )


def main(folder: Path, sizes: list[int]) -> None:
    print("| Queues | An export | A scenario | With `--hunt` |\n|--:|---|---|---|")
    export, scenario = folder / "export.json", folder / "scenario.json"
    for size in sizes:
        export.write_text(json.dumps(export_of(size)))
        scenario.write_text(json.dumps(scenario_of(size)))
        hunted = time_fix(scenario, "--hunt", "--max-downtime", "2min") if size <= SIZES[0] else ""
        print(f"| {size:,} | {time_fix(export)} | {time_fix(scenario)} | {hunted} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), [int(size) for size in sys.argv[1:]] or list(SIZES))
