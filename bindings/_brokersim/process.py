"""What a program sees of its process: its id, its randomness, its signals and its end."""

import atexit
import gc
import io
import os
import random
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from _brokersim import host, scheduler, sockets, threads
from _brokersim.patching import replace, supersede

_BUFFERED = {io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom}
_entropy = random.Random(0)
_seed = random.Random.seed
_kill = os.kill
# No real process can have such an id, so a signal to it reaches nobody else.
_pid = 5_000_000
_wakeup = -1
_alarm: threading.Timer | None = None
_signals_taken = 0


def _take_signal(number: int) -> None:
    global _signals_taken
    handler = signal.getsignal(number)
    if callable(handler):
        _signals_taken += 1
        if _wakeup in sockets.by_descriptor:
            sockets.by_descriptor[_wakeup].send(bytes([number]))
        scheduler.interruptions.append(lambda: handler(number, sys._getframe()))
    elif handler == signal.SIG_DFL and number not in (signal.SIGCHLD, signal.SIGCONT, signal.SIGWINCH):
        host.leave(128 + number)


def _send_signal(process: int, number: int) -> None:
    if process != _pid:
        _kill(process, number)
    elif number != 0:
        _take_signal(number)
        scheduler.wait(seconds=1e-6)


def _set_wakeup_fd(descriptor: int, **_: object) -> int:
    global _wakeup
    before, _wakeup = _wakeup, descriptor
    return before


def _set_timer(which: int, seconds: float, interval: float = 0) -> tuple[float, float]:
    global _alarm
    if which != signal.ITIMER_REAL or interval:
        host.refuse("it sets a recurring or a processor's timer with signal.setitimer")
    if _alarm is not None:
        _alarm.cancel()
    if seconds:
        _alarm = threading.Timer(seconds, _take_signal, [signal.SIGALRM])
        _alarm.daemon = True
        _alarm.start()
    return (0, 0)


def _pause() -> None:
    before = _signals_taken
    scheduler.wait(lambda: _signals_taken > before)


def _seed_from_entropy(generator: random.Random, a: Any = None, version: int = 2) -> None:
    _seed(generator, _entropy.getrandbits(128) if a is None else a, version)


def _be_born(number: int, seed: int, _: bytes) -> None:
    global _pid
    _pid += number
    _entropy.seed(seed)
    scheduler.choices.seed()
    random.seed(_entropy.getrandbits(128))


def _fill_in_scratch(_: int, __: int, folder: bytes) -> None:
    def filled(text: str) -> str:
        return text.replace("${SCRATCH}", os.fsdecode(folder))

    sys.argv[:] = map(filled, sys.argv)
    os.environ.update({name: filled(value) for name, value in os.environ.items() if filled(value) != value})


def run(program: Callable[[], object]) -> NoReturn:
    """Runs it from its first turn, and ends as Python does."""
    scheduler.now = host.await_turn()
    status = 0
    try:
        program()
    except SystemExit as end:
        if isinstance(end.code, int | None):
            status = (end.code or 0) & 255
        else:
            print(end.code, file=sys.stderr)
            status = 1
    except BaseException as error:
        if isinstance(error, Unsupported):
            host.refuse(str(error))
        frames = error.__traceback__
        while frames is not None and frames.tb_frame.f_globals.get("__package__") == __package__:
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        status = 1
    threads.wait_for_the_others()
    atexit._run_exitfuncs()
    # The nursery's own objects are frozen, and so not among these.
    for file in [sys.stdout, sys.stderr, *(each for each in gc.get_objects() if type(each) in _BUFFERED)]:
        with suppress(Exception):
            file.flush()
    host.leave(status)


class Unsupported(ImportError):
    """A program may catch this, and do without the module."""


def _report_from_thread(failure: threading.ExceptHookArgs) -> None:
    if isinstance(failure.exc_value, Unsupported):
        host.refuse(str(failure.exc_value))
    threading.__excepthook__(failure)


def install() -> None:
    host.listeners |= {
        host.BIRTH: _be_born,
        host.SCRATCH: _fill_in_scratch,
        host.TERMINATE: lambda *_: _take_signal(signal.SIGTERM),
    }
    supersede(os, urandom=_entropy.randbytes, getpid=lambda: _pid, kill=_send_signal, _exit=host.leave)
    replace(threading, excepthook=_report_from_thread)
    replace(random.Random, seed=_seed_from_entropy)
    replace(random, seed=vars(random)["_inst"].seed)
    replace(
        signal,
        set_wakeup_fd=_set_wakeup_fd,
        setitimer=_set_timer,
        alarm=lambda seconds: _set_timer(signal.ITIMER_REAL, seconds)[0],
        pause=_pause,
        raise_signal=lambda number: _send_signal(_pid, number),
    )
