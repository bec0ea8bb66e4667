"""Marks by a wrapped function of the user's, and the expressions that give a message's id."""

import builtins
import functools
import importlib
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from _brokersim import host
from _brokersim.marks import mark


class _Names(dict[str, Any]):
    """A name that is not known is taken for a module, so that an expression can use `json` without an import."""

    def __missing__(self, name: str) -> Any:
        return getattr(builtins, name) if hasattr(builtins, name) else importlib.import_module(name)


@functools.cache
def _compiled(expression: str) -> Any:
    return compile(expression, "<id>", "eval")


def evaluate(key: str, expression: str, names: Mapping[str, Any], *values: Any) -> str:
    """An expression that gives a function, such as a lambda, is called with the arguments."""
    try:
        value = eval(_compiled(expression), _Names(names))
        if callable(value):
            # It may name only the first few.
            wanted = inspect.signature(value).parameters.values()
            takes_all = any(each.kind == each.VAR_POSITIONAL for each in wanted)
            value = value(*values[: None if takes_all else len(wanted)])
    except Exception as error:
        host.give_up(f"{key} `{expression}` raised {error!r}")
    return value.decode(errors="replace") if isinstance(value, bytes) else "" if value is None else str(value)


def _usual_id(kind: str, values: list[Any]) -> object:
    first = values[0] if values else None
    found = first.get("id") if isinstance(first, Mapping) else getattr(first, "id", first)
    if not isinstance(found, str | int) and type(found).__name__ != "UUID":
        host.give_up(f"marks.{kind} needs an `id`, since the function's first argument is no id and has none")
    return found


def marking(kind: str, expression: str) -> Callable[[Any], Any]:
    """A decorator. `processed` is marked when the function returns, and the others when it is called."""

    def decorate(function: Any) -> Any:
        signature = inspect.signature(function)
        names = inspect.unwrap(function).__globals__

        @contextmanager
        def marks(args: Any, kwargs: Any) -> Iterator[None]:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            values = [value for name, value in bound.arguments.items() if name not in ("self", "cls")]
            key = f"marks.{kind}.id"
            id = evaluate(key, expression, names | bound.arguments, *values) if expression else _usual_id(kind, values)
            if kind != "processed":
                mark(kind, id)
                yield
                return
            try:
                yield
            except Exception:
                mark("raised", id)
                raise
            mark(kind, id)

        def call(*args: Any, **kwargs: Any) -> Any:
            with marks(args, kwargs):
                return function(*args, **kwargs)

        async def call_and_await(*args: Any, **kwargs: Any) -> Any:
            with marks(args, kwargs):
                return await function(*args, **kwargs)

        return functools.wraps(function)(call_and_await if inspect.iscoroutinefunction(function) else call)

    return decorate
