"""The process's clock and its threads. They are real threads, but only the one with the baton runs."""

import _thread
import math
import random
from collections.abc import Callable

from _brokersim import host

Condition = Callable[[], object]

_allocate_real_lock = _thread.allocate_lock
_MICROSECOND = 1000
_NEVER = 2**63 - 1


def _never() -> bool:
    return False


class Task:
    """A thread. It is ready when `condition` holds or `deadline` has come."""

    def __init__(self) -> None:
        self.baton = _allocate_real_lock()
        self.baton.acquire()
        self.condition: Condition = _never
        self.deadline = 0
        self.is_done = False


# In nanoseconds.
now = 0
main = current = Task()
tasks = [main]
choices = random.Random(0)
# The main thread calls these before it goes on, as it does the handlers of signals.
interruptions: list[Callable[[], object]] = []

# What the next thread has to wait for, so that none runs beside one that is still ending.
_farewells: list[Callable[[], object]] = []
# These count since the program last sent something, or waited for a time that it chose.
_reads = 0
_polls = 0


def read_clock() -> int:
    """Each read takes a little time, and more in a busy loop, which would otherwise stop the clock."""
    global now, _reads
    _reads += 1
    now += 100 if _reads < 2000 else 20 * _MICROSECOND if _reads < 100_000 else 1000 * _MICROSECOND
    if _reads % 2000 == 0 and host.line >= 0:
        _block(_never, now + _MICROSECOND)
    return now


def end_turn() -> None:
    """Lets the simulator deal with what has just been sent, before any thread goes on."""
    global now, _reads, _polls
    _reads = _polls = 0
    now = max(now, host.end_turn(now + 40 * _MICROSECOND))


def wait(condition: Condition = _never, seconds: float | None = None) -> bool:
    """Returns whether the condition holds."""
    global _reads, _polls
    if condition():
        return True
    if seconds is None or seconds > 1e-5:
        _reads = _polls = 0
        return _block(condition, _NEVER if seconds is None or seconds > 1e9 else now + math.ceil(seconds * 1e9))
    # An event loop polls between its callbacks, for free. A loop that only polls must let time pass.
    _polls += 1
    if _polls < 50 and seconds <= 0:
        return False
    return _block(condition, now + min(max(10, 2 * (_polls - 5000)), 20_000) * _MICROSECOND)


def _block(condition: Condition, deadline: int) -> bool:
    global now
    task = current
    while True:
        task.condition, task.deadline = condition, deadline
        if len(tasks) == 1 and not interruptions:
            now = max(now, host.end_turn(deadline))
        elif (chosen := _choose()) is not task:
            chosen.baton.release()
            take_baton(task)
        while interruptions and task is main:
            interruptions.pop(0)()
        if condition():
            return True
        if now >= deadline:
            return False


def _choose() -> Task:
    global now
    while True:
        ready = [task for task in tasks if task.deadline <= now or task.condition() or (interruptions and task is main)]
        if ready:
            return ready[0] if len(ready) == 1 else choices.choice(ready)
        now = max(now, host.end_turn(min(task.deadline for task in tasks)))


def take_baton(task: Task) -> None:
    global current
    task.baton.acquire()
    current = task
    while _farewells:
        _farewells.pop()()


def finish(task: Task, wait_for_its_end: Callable[[], object]) -> None:
    """The last thing that a thread does."""
    task.is_done = True
    tasks.remove(task)
    chosen = _choose()
    _farewells.append(wait_for_its_end)
    chosen.baton.release()
