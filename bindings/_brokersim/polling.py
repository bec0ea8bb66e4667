"""select, poll and epoll, on which selectors and every event loop are built."""

import os
import select
import selectors
from collections.abc import Iterable
from select import POLLIN, POLLOUT
from typing import Any

from _brokersim import scheduler, sockets
from _brokersim.patching import replace, supersede

_real_poll = select.poll


def _descriptor_of(file: Any) -> int:
    descriptor = file if isinstance(file, int) else int(file.fileno())
    if descriptor < 0:
        raise ValueError(f"file descriptor cannot be a negative integer ({descriptor})")
    return descriptor


def _real_events(descriptor: int, wanted: int) -> int:
    """A pipe between two threads is real. A descriptor that has been closed is left out, as epoll does."""
    poller = _real_poll()
    poller.register(descriptor, wanted & (POLLIN | POLLOUT))
    return sum(events for _, events in poller.poll(0) if events != select.POLLNVAL)


def _wait_for(wanted: dict[int, int], seconds: float | None) -> list[tuple[int, int]]:
    ready: list[tuple[int, int]] = []

    def scan() -> list[tuple[int, int]]:
        ready.clear()
        for descriptor, mask in wanted.items():
            own = sockets.by_descriptor.get(descriptor)
            if events := own.events() & mask if own else _real_events(descriptor, mask):
                ready.append((descriptor, events))
        return ready

    # A loop whose polls always find something, such as room to write, is a busy loop too.
    scheduler.read_clock()
    scheduler.wait(scan, seconds)
    return ready


class Poll:
    _seconds_a_unit = 0.001

    def __init__(self) -> None:
        self._wanted: dict[int, int] = {}

    def register(self, fd: Any, eventmask: int = POLLIN | POLLOUT) -> None:
        self._wanted[_descriptor_of(fd)] = eventmask

    modify = register

    def unregister(self, fd: Any) -> None:
        self._wanted.pop(_descriptor_of(fd), None)

    def poll(self, timeout: float | None = None, maxevents: int = -1) -> list[tuple[int, int]]:
        return _wait_for(self._wanted, None if timeout is None or timeout < 0 else timeout * self._seconds_a_unit)


class Epoll(Poll):
    _seconds_a_unit = 1.0

    def __init__(self, sizehint: int = -1, flags: int = 0) -> None:
        super().__init__()
        self._file = open(os.devnull, "rb", buffering=0)  # noqa: SIM115
        self.fileno, self.close = self._file.fileno, self._file.close

    def __enter__(self) -> "Epoll":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _select(
    readers: Iterable[Any], writers: Iterable[Any], _: Iterable[Any], timeout: float | None = None
) -> tuple[list[Any], list[Any], list[Any]]:
    wanted = {_descriptor_of(each): POLLIN for each in readers}
    for each in map(_descriptor_of, writers):
        wanted[each] = wanted.get(each, 0) | POLLOUT
    ready = dict(_wait_for(wanted, timeout))
    return (
        [each for each in readers if ready.get(_descriptor_of(each), 0) & ~POLLOUT],
        [each for each in writers if ready.get(_descriptor_of(each), 0) & POLLOUT],
        [],
    )


def install() -> None:
    supersede(select, select=_select)
    replace(select, poll=Poll, epoll=Epoll)
    replace(selectors.SelectSelector, _select=staticmethod(_select))
    replace(selectors.PollSelector, _selector_cls=Poll)
    replace(selectors.EpollSelector, _selector_cls=Epoll)
