"""A sweep's runs as tasks for any concurrent.futures executor."""

from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass

from brokersim import _core
from brokersim._progress import ProgressCallback

# Enough to keep a large cluster busy, and few enough that small runs are not drowned in scheduling.
MOST_TASKS = 256


@dataclass(frozen=True)
class Plan:
    """All that a worker needs to make any of the runs."""

    source: _core.Source
    axes: list[tuple[str, str]]
    seeds: int
    metrics: list[str]
    maximize: str
    minimize: str

    def open(self) -> _core.Sweep:
        return _core.Sweep(self.source, self.axes, self.seeds, self.metrics, self.maximize, self.minimize)


def make_runs(plan: Plan, first: int, last: int) -> str:
    sweep = plan.open()
    sweep.run(first, last, 1, None)
    return sweep.give(first, last)


def distribute(plan: Plan, sweep: _core.Sweep, executor: Executor, progress: ProgressCallback | None) -> None:
    """Fills `sweep`. A task that the executor loses becomes an error of its cells, unless it loses them all."""
    total = sweep.size()
    step = -(-total // MOST_TASKS)
    waiting: dict[Future[str], tuple[int, int]] = {}
    errors: list[Exception] = []
    try:
        for first in range(0, total, step):
            last = min(first + step, total)
            waiting[executor.submit(make_runs, plan, first, last)] = (first, last)
        tasks = len(waiting)
        while waiting:
            # Without a timeout, a future that is cancelled from outside would be waited for without end.
            wait(waiting, timeout=0.2, return_when=FIRST_COMPLETED)
            for future in [future for future in waiting if future.done()]:
                first, last = waiting.pop(future)
                try:
                    sweep.take(first, future.result())
                except Exception as error:
                    errors.append(error)
                    # With a handler function, the error is likely that function's own.
                    if len(errors) == tasks or plan.source.consumers_with_functions():
                        raise
                    sweep.fail(first, last, f"the executor failed: {error!r}")
            if progress is not None:
                progress(1 - len(waiting) / tasks)
    finally:
        for future in waiting:
            future.cancel()
