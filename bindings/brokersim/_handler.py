"""A Python function as a consumer's handler."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from numbers import Real


@dataclass(frozen=True, slots=True)
class Call:
    """One call of a handler."""

    message: str
    """Such as `shop/42`."""
    message_class: str
    attempt: int
    """From 1. Redeliveries and the worker's own retries both count."""
    time: float
    """Virtual seconds since the start of the run."""


@dataclass(frozen=True, slots=True)
class Failure:
    """What a handler function returns for a call that fails, after so many seconds."""

    after: float | timedelta = 0.0


Handler = Callable[[Call], float | timedelta | Failure]


@dataclass(frozen=True)
class Adapter:
    """Takes and gives the plain values that the core does. It pickles if its function does."""

    function: Handler

    def __call__(self, message: str, message_class: str, attempt: int, time: float) -> tuple[float, bool]:
        reply = self.function(Call(message, message_class, attempt, time))
        span: object = reply.after if isinstance(reply, Failure) else reply
        seconds = span.total_seconds() if isinstance(span, timedelta) else span
        if isinstance(seconds, bool) or not isinstance(seconds, Real):
            raise TypeError(f"a handler returns seconds, a timedelta or a Failure, but gave {reply!r} for {message}")
        if not 0 <= float(seconds) < math.inf:
            raise ValueError(f"a call takes a finite time from 0 up, but the handler gave {reply!r} for {message}")
        return float(seconds), isinstance(reply, Failure)


def split_functions(document: Mapping[str, object]) -> tuple[dict[str, object], dict[str, Handler]]:
    """The document without its handler functions, and those by the name of their consumer."""
    consumers = document.get("consumers")
    if not isinstance(consumers, list | tuple):
        return dict(document), {}
    plain: list[object] = []
    functions: dict[str, Handler] = {}
    for consumer in consumers:
        handler = consumer.get("handler") if isinstance(consumer, Mapping) else None
        keys = dict(handler) if isinstance(handler, Mapping) else {"function": handler}
        if callable(function := keys.pop("function", None)):
            functions[str(consumer.get("name"))] = function
            plain.append({**consumer, "handler": keys})
        else:
            plain.append(consumer)
    return {**document, "consumers": plain}, functions
