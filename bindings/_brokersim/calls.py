"""Tells the simulator which of the user's lines publish and acknowledge, and stops a debugger there."""

import functools
import io
import itertools
import linecache
import os
import sys
import zlib
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, TextIO

from _brokersim import host, user_code

_numbers = itertools.count()
_stops: set[int] = set()
_folder = ""
_identify = ""
_terminal: tuple[TextIO, TextIO] | None = None


def _users_frame() -> FrameType | None:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and not user_code.is_users(frame.f_code.co_filename):
        frame = frame.f_back
    return frame


@functools.cache
def _place(code: CodeType, line: int) -> bytes:
    name, text = code.co_filename.removeprefix(_folder), linecache.getline(code.co_filename, line).strip()
    return f"{name}:{line}: {text[:200]}".encode(errors="replace")


def _report(act: int, key: int) -> None:
    if frame := _users_frame():
        number = next(_numbers)
        host.tell(act, number, key, _place(frame.f_code, frame.f_lineno))
        if number in _stops:
            _stops.remove(number)
            _debug(frame, f"It is about to {'publish' if act == host.PUBLISH else 'acknowledge'} the message.")


def _report_publish(body: Any) -> None:
    body = getattr(body, "body", body)
    if isinstance(body, str):
        body = body.encode(errors="replace")
    if isinstance(body, bytes | bytearray):
        fingerprint = len(body) << 32 | zlib.crc32(body)
        if _identify:
            from _brokersim.wrapping import evaluate

            host.tell(
                host.IDENTIFY, 0, fingerprint, evaluate("marks.identify", _identify, {"body": body}, body).encode()
            )
        _report(host.PUBLISH, fingerprint)


def _report_ack(tag: Any) -> None:
    if isinstance(tag, int) and 0 <= tag < 2**63:
        _report(host.ACKNOWLEDGE, tag)


def _watched(method: Any, position: int, name: str, report: Callable[[Any], None]) -> Any:
    # A coroutine's arguments are seen when it is made, while the user's line is still on the stack.
    @functools.wraps(method)
    def call(*args: Any, **kwargs: Any) -> Any:
        report(args[position] if len(args) > position else kwargs.get(name, 0))
        return method(*args, **kwargs)

    return call


def watch(channel: Any, position: int, body: str = "body", publish: str = "basic_publish") -> None:
    """The body is the argument of that name and position, of the channel's method `publish`."""
    setattr(channel, publish, _watched(getattr(channel, publish), position, body, _report_publish))
    channel.basic_ack = _watched(channel.basic_ack, 1, "delivery_tag", _report_ack)


@functools.cache
def _debugger(keyboard: TextIO, screen: TextIO) -> Any:
    import pdb

    class Debugger(pdb.Pdb):
        def set_quit(self) -> None:
            host.give_up("the debugger was quit")

    return Debugger(stdin=keyboard, stdout=screen, nosigint=True, skip=["_brokersim.*"])


def _debug(frame: FrameType, why: str) -> None:
    if _terminal is None:
        return
    debugger = _debugger(*_terminal)
    print(why, "The clock stands still.", file=_terminal[1])
    # set_trace would stop only at the next line, and a crash may come before that.
    debugger.reset()
    each: FrameType | None = frame
    while each is not None:
        each.f_trace, debugger.botframe, each = debugger.trace_dispatch, each, each.f_back
    debugger.interaction(frame, None)
    if debugger.stoplineno != -1 or debugger.breaks:
        sys.settrace(debugger.trace_dispatch)


def attach_terminal(keyboard: int, screen: int) -> None:
    global _terminal
    # Several programs may share the input, so each reads no further than its own line.
    reader = io.TextIOWrapper(io.FileIO(keyboard))
    reader._CHUNK_SIZE = 1  # type: ignore[attr-defined]
    _terminal = (reader, open(screen, "w", buffering=1))  # noqa: SIM115


def install(identify: str) -> None:
    global _folder, _identify
    _folder, _identify = os.path.join(os.getcwd(), ""), identify
    host.listeners[host.STOP_AT] = lambda number, *_: _stops.add(number)
    sys.breakpointhook = lambda *_, **__: _debug(sys._getframe(1), "It has come to a breakpoint.")
