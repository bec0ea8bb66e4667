"""Every way to read the time or to sleep."""

import datetime
import gc
import sys
import time
from collections.abc import Callable
from typing import Any

from _brokersim import scheduler
from _brokersim.patching import supersede

# The broker's clock starts at the same Unix time.
_EPOCH_NS = 1_800_000_000 * 10**9
_UPTIME_NS = 1000 * 10**9
_localtime, _strftime = time.localtime, time.strftime


def time_ns() -> int:
    return _EPOCH_NS + scheduler.read_clock()


def unix_time() -> float:
    return time_ns() / 1e9


def monotonic_ns() -> int:
    return _UPTIME_NS + scheduler.read_clock()


def monotonic() -> float:
    return (_UPTIME_NS + scheduler.read_clock()) / 1e9


def clock_gettime_ns(clock: int) -> int:
    return time_ns() if clock == time.CLOCK_REALTIME else monotonic_ns()


def sleep(seconds: float) -> None:
    if not seconds >= 0:
        raise ValueError("sleep length must be non-negative")
    scheduler.wait(seconds=seconds or 1e-9)


def _of_now(convert: Callable[[float], object]) -> Callable[..., object]:
    return lambda seconds=None: convert(unix_time() if seconds is None else seconds)


def _now(cls: Any, tz: datetime.tzinfo | None = None) -> Any:
    return cls.fromtimestamp(unix_time(), tz)


def _utcnow(cls: Any) -> Any:
    return _now(cls, datetime.timezone.utc).replace(tzinfo=None)


def install() -> None:
    supersede(
        time,
        time=unix_time,
        time_ns=time_ns,
        monotonic=monotonic,
        monotonic_ns=monotonic_ns,
        perf_counter=monotonic,
        perf_counter_ns=monotonic_ns,
        clock_gettime=lambda clock: clock_gettime_ns(clock) / 1e9,
        clock_gettime_ns=clock_gettime_ns,
        sleep=sleep,
        localtime=_of_now(time.localtime),
        gmtime=_of_now(time.gmtime),
        ctime=_of_now(time.ctime),
        strftime=lambda layout, moment=None: _strftime(layout, moment or _localtime(unix_time())),
    )
    # A subclass would break pickle and every `type(x) is datetime`, so the type itself gets the new methods.
    gc.get_referents(vars(datetime.datetime))[0].update(now=classmethod(_now), utcnow=classmethod(_utcnow))
    sys._clear_type_cache()
