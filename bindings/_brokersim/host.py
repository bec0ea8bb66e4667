"""The line to the simulator. `sim/jobs/guest/parcel.hpp` has the other side."""

import os
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from os import _exit
from typing import NoReturn

CONNECT, SEND, CLOSE, PUBLISH, ACKNOWLEDGE, IDENTIFY, WAIT, EXIT, REFUSE, GIVE_UP = range(10)
BIRTH, SCRATCH, STOP_AT, CONNECTED, REFUSED, DATA, ENDED, RESET, FULL, ROOM, TERMINATE, NOW = range(12)

_HEADING = struct.Struct("=BIqI")
_acts: list[bytes] = []

# It is -1 in the nursery, where no program runs.
line = -1
# For each kind of news, what takes its number, its value and its bytes.
listeners: dict[int, Callable[[int, int, bytes], object]] = {}


class Refusal(BaseException):
    """What `refuse` raises in the nursery."""


def tell(act: int, number: int = 0, value: int = 0, data: bytes = b"") -> None:
    """The simulator hears it when this process's turn ends."""
    _acts.append(_HEADING.pack(act, number, value, len(data)) + data)


def _flush() -> None:
    parcel = b"".join(_acts)
    _acts.clear()
    while parcel:
        parcel = parcel[os.write(line, parcel) :]


def await_turn() -> int:
    """Takes the news, and returns the time. A crash comes while the process is in here, so it runs no `finally`."""
    parcel, start = bytearray(), 0
    while chunk := os.read(line, 1 << 16):
        parcel += chunk
        while (body := start + _HEADING.size) <= len(parcel):
            kind, number, value, size = _HEADING.unpack_from(parcel, start)
            if kind == NOW:
                return int(value)
            if body + size > len(parcel):
                break
            start = body + size
            listeners[kind](number, value, bytes(parcel[body:start]))
    _exit(1)


def end_turn(until: int) -> int:
    """Returns the time of the next turn, which is sooner than `until` if there is news."""
    if line < 0:
        refuse("a library waits for something while it is imported")
    tell(WAIT, 0, until)
    _flush()
    return await_turn()


def leave(status: int, act: int = EXIT, reason: str = "") -> NoReturn:
    tell(act, 0, status, reason.encode(errors="replace"))
    _flush()
    _exit(status)


def refuse(reason: str, act: int = REFUSE) -> NoReturn:
    """Ends the whole test. It is no exception, which the program could catch and then pass."""
    if line < 0:
        raise Refusal(reason)
    with suppress(Exception):
        sys.stdout.flush()
    leave(1, act, reason)


def give_up(reason: str) -> NoReturn:
    """The same, for a reason that has nothing to do with virtual time."""
    refuse(reason, GIVE_UP)
