"""Threads and locks that wait in virtual time. Conditions, events and queues are built on these."""

import _thread
import functools
import queue
import threading
from collections.abc import Callable
from typing import Any

from _brokersim import scheduler
from _brokersim.patching import replace

_start, _join = threading.Thread.start, threading.Thread.join


class Lock:
    __slots__ = ("__weakref__", "_is_held")

    def __init__(self) -> None:
        self._is_held = False

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if self._is_held and not scheduler.wait(self._is_free, (None if timeout < 0 else timeout) if blocking else 0):
            return False
        self._is_held = True
        return True

    def release(self) -> None:
        if not self._is_held:
            raise RuntimeError("release unlocked lock")
        self._is_held = False

    def locked(self) -> bool:
        return self._is_held

    def _is_free(self) -> bool:
        return not self._is_held

    __enter__ = acquire
    _at_fork_reinit = __init__

    def __exit__(self, *_: object) -> None:
        self.release()


def start(thread: Any) -> None:
    if hasattr(thread, "_task_"):
        raise RuntimeError("threads can only be started once")
    task, bootstrap = scheduler.Task(), thread._bootstrap

    def run_with_baton() -> None:
        scheduler.take_baton(task)
        del thread._bootstrap
        try:
            bootstrap()
        finally:
            scheduler.finish(task, functools.partial(_join, thread))

    thread._task_, thread._bootstrap = task, run_with_baton
    scheduler.tasks.append(task)
    try:
        _start(thread)
    except RuntimeError:
        scheduler.tasks.remove(task)
        raise


def join(thread: Any, timeout: float | None = None) -> None:
    if not hasattr(thread, "_task_") or thread._task_ is scheduler.current:
        raise RuntimeError("cannot join the current thread, or one that has not been started")
    scheduler.wait(lambda: thread._task_.is_done, timeout)


def is_alive(thread: Any) -> bool:
    return hasattr(thread, "_task_") and not scheduler.wait(lambda: thread._task_.is_done, 0)


def start_new_thread(function: Callable[..., object], args: Any, kwargs: Any = None) -> int | None:
    thread = threading.Thread(target=function, args=args, kwargs=kwargs, daemon=True)
    thread.start()
    return thread.ident


def wait_for_the_others() -> None:
    """What Python does when the main thread has ended."""
    for function in reversed(vars(threading)["_threading_atexits"]):
        function()
    scheduler.main.is_done = True
    while others := [each for each in threading.enumerate() if not each.daemon and each is not threading.main_thread()]:
        others[0].join()


def install() -> None:
    reentrant = vars(threading)["_PyRLock"]
    replace(_thread, allocate_lock=Lock, start_new_thread=start_new_thread)
    replace(threading, Lock=Lock, _allocate_lock=Lock, _CRLock=None)
    replace(functools, RLock=reentrant)
    replace(queue, SimpleQueue=vars(queue)["_PySimpleQueue"])
    replace(threading.Thread, start=start, join=join, is_alive=is_alive)
    replace(threading.main_thread(), _task_=scheduler.main)
