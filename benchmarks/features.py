"""Times each feature of the installed brokersim on one core, at a usual size and at ten times that.

python benchmarks/features.py [WORDS]    only the features whose name has these words

A command's time is that of its whole process. Python's starts from the files too, unless the row says "of a result",
but leaves out importing pandas and matplotlib.
"""

import io
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import feature_inputs
import pandas  # noqa: F401 (so that no row pays for the import)
from matplotlib.figure import Figure

import brokersim

SCALES = (1, 10)
SMALL_RUNS = 1000
FRAMES = ("fates", "publishers", "consumers", "queues", "latencies", "depths", "timeline")
PLOTS = ("throughput", "loss", "backlog", "causes", "latency", "flow", "topology", "faults")

Work = Callable[[int], object]


@dataclass(frozen=True)
class Feature:
    """It is timed in the folder with the inputs of a scale. Python's part is given that scale."""

    name: str
    command: str | None
    python: Work | None = None
    #: Then Python is timed at the usual size only, since it runs the same code as the command.
    is_slow: bool = False


def wide() -> brokersim.Scenario:
    return brokersim.load("imports.yaml")


@cache
def result_of(file: str, scale: int) -> brokersim.Result:
    return brokersim.load(file).run(progress=False)


def plot_all(result: brokersim.Result) -> None:
    for name in PLOTS:
        figure = Figure(layout="constrained")
        getattr(result, f"plot_{name}")(figure.add_subplot())
        figure.savefig(io.BytesIO())


def play(scale: int) -> None:
    broker = brokersim.Broker()
    for step in feature_inputs.steps(10_000 * scale):
        broker.step(**step)


def serve_and_stop(_: int) -> None:
    with brokersim.serve("small-export.json"):
        pass


FEATURES = (
    Feature(
        "Load and run: 1,000 queues, 10,000 bindings, 100 clients, in JSON",
        "run whole.json",
        lambda _: repr(brokersim.load("whole.json").run(progress=False)),
    ),
    Feature("The same in YAML", "run whole.yaml", lambda _: repr(brokersim.load("whole.yaml").run(progress=False))),
    Feature(
        "The same from an export, with the result as JSON",
        "run imports.yaml --json",
        lambda _: wide().run(progress=False).to_dict(),
    ),
    Feature("`show` it", "show imports.yaml", lambda _: repr(wide().show())),
    Feature("`explain` a message of it", "explain imports.yaml p1/1"),
    Feature("`estimate` it", "estimate imports.yaml", lambda _: wide().estimate()),
    Feature(
        "`sweep` it, two cells of one seed",
        "sweep imports.yaml --vary consumers.c1.prefetch=1,2 --seeds 1",
        lambda _: wide().sweep({"consumers.c1.prefetch": [1, 2]}, seeds=1, progress=False),
    ),
    Feature("`init` from its export", "init export.json"),
    Feature("`audit` its export", "audit export.json --fail-on never"),
    Feature("`audit --prove`, 105 findings", "audit small-export.json --fail-on never --prove proofs"),
    Feature(
        "Run it and write the report",
        "run imports.yaml --report report.html",
        lambda _: wide().run(progress=False).save_report("report.html"),
    ),
    Feature(
        "`explain`, of a result", None, lambda scale: result_of("imports.yaml", scale).explain("p1/1", progress=False)
    ),
    Feature(
        "Pickle and unpickle, of a result",
        None,
        lambda scale: pickle.loads(pickle.dumps(result_of("imports.yaml", scale))),
    ),
    Feature(
        "Seven data frames, of a result",
        None,
        lambda scale: [getattr(result_of("imports.yaml", scale), name) for name in FRAMES],
    ),
    Feature("Eight plots, of a result", None, lambda scale: plot_all(result_of("imports.yaml", scale))),
    Feature(
        "The pipeline, 125,000 messages",
        "run pipeline.yaml",
        lambda _: brokersim.load("pipeline.yaml").run(progress=False),
    ),
    Feature(
        "The same with its million trace rows, as CSV or a data frame",
        "run pipeline.yaml --trace trace.csv",
        lambda _: brokersim.load("pipeline.yaml").run(trace=True, progress=False).trace,
    ),
    Feature("Eight plots, of a result of it", None, lambda scale: plot_all(result_of("pipeline.yaml", scale))),
    Feature("`script` or `Broker`, 10,000 steps", "script script.json", play),
    Feature(
        "`calibrate`, 5 measurements",
        "calibrate timings.csv",
        lambda _: brokersim.calibrate("timings.csv", progress=False),
        is_slow=True,
    ),
    Feature(
        "Import the traffic of 100 queues, and run it",
        "run traffic.yaml",
        lambda _: brokersim.load("traffic.yaml").run(progress=False),
    ),
    Feature(
        "`limit` of its scale",
        "limit traffic.yaml --max traffic.scale",
        lambda _: brokersim.load("traffic.yaml").limit(max="traffic.scale", progress=False),
        is_slow=True,
    ),
    Feature(
        "`diff` of its export, with ten regressions",
        "diff small-export.json changed-export.json",
        lambda _: brokersim.diff("small-export.json", "changed-export.json"),
    ),
    Feature(
        "`fix` of its export", "fix small-export.json", lambda _: brokersim.fix("small-export.json", progress=False)
    ),
    Feature("`serve` its export, and stop", "serve small-export.json -- true", serve_and_stop),
    Feature(
        "A backlog of 200,000 messages",
        "run backlog.yaml",
        lambda _: brokersim.load("backlog.yaml").run(progress=False),
    ),
    *(
        Feature(
            f"`test` a pika publisher of 1,000 confirmed messages, in {kind} time",
            f"test {kind}.yaml",
            lambda _, kind=kind: brokersim.load(f"{kind}.yaml").test(progress=False),
        )
        for kind in ("real", "virtual")
    ),
)


def seconds_for(work: Callable[[], object]) -> float:
    """The best of up to five tries, as many as begin within a fifth of a second."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.2:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def call(*words: object) -> None:
    done = subprocess.run([str(word) for word in words], check=False, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)


def time_feature(feature: Feature, scale: int) -> list[str]:
    command, python = feature.command, feature.python
    return [
        f"{seconds_for(lambda: call('brokersim', *command.split())):.2f} s" if command else "",
        f"{seconds_for(lambda: python(scale)):.2f} s" if python and (scale == 1 or not feature.is_slow) else "",
    ]


def print_row(name: str, *cells: str) -> None:
    print("|", " | ".join([name, *cells]), "|", flush=True)


def time_small_runs(folder: Path) -> None:
    """The hunt is of a pipeline that loses nothing, so that it spends no time on shrinking."""
    path = folder / "small.yaml"
    scenario = brokersim.load(feature_inputs.PIPELINE).set("publishers.p.count", 1000)
    scenario = scenario.set("publishers.p.retry.max_attempts", 100)
    scenario.save(path)
    kinds = "connection_reset,broker_restart,consumer_crash"
    rows: dict[str, tuple[Callable[[], object], ...]] = {
        "A sweep's runs of 1,000 messages": (
            lambda: call("brokersim", "sweep", path, "--seeds", SMALL_RUNS, "--jobs", 1),
            lambda: scenario.sweep(seeds=SMALL_RUNS, jobs=1, progress=False),
        ),
        "A hunt's runs of 1,000 messages": (
            lambda: call("brokersim", "hunt", path, "--kinds", kinds, "--budget", SMALL_RUNS, "--jobs", 1),
            lambda: scenario.hunt(kinds=kinds, budget=SMALL_RUNS, jobs=1, progress=False),
        ),
    }
    for name, ways in rows.items():
        command, python = (f"{SMALL_RUNS / seconds_for(way):,.0f} a second" for way in ways)
        print_row(name, command, "", python, "")


def time_long_run() -> None:
    result = brokersim.load(feature_inputs.PIPELINE).set("publishers.p.count", 100_000_000).run(progress=False)
    seconds = seconds_for(lambda: plot_all(result))
    print_row("Eight plots, of a result of 100 million messages", "", "", f"{seconds:.2f} s", "")


def main(folder: Path, wanted: str = "") -> None:
    for scale in SCALES:
        feature_inputs.write(folder / str(scale), scale)
        os.chdir(folder / str(scale))
        for file in ("imports.yaml", "pipeline.yaml"):
            result_of(file, scale)
    print_row("Feature, at its usual size", "Command", "Ten times the size", "Python", "Ten times the size")
    print("|---|---|---|---|---|")
    starts = (("brokersim", "--version"), (sys.executable, "-c", "import brokersim"))
    command, python = (f"{seconds_for(partial(call, *words)):.3f} s" for words in starts)
    print_row("Start, or `import brokersim`", command, "", python, "")
    for feature in (it for it in FEATURES if wanted in it.name):
        by_scale = []
        for scale in SCALES:
            os.chdir(folder / str(scale))
            by_scale.append(time_feature(feature, scale))
        print_row(feature.name, *(cell for cells in zip(*by_scale, strict=True) for cell in cells))
    if not wanted:
        time_small_runs(folder)
        time_long_run()


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
