"""Python values as the JSON that the core reads."""

import json
import os
from collections.abc import Mapping
from datetime import timedelta
from itertools import chain
from typing import Any

from brokersim._core import InputError

JsonObject = dict[str, Any]

_DEEPEST = 64
_MOST_VALUES = 5_000_000
_MOST_LETTERS = 256 << 20


def encode(value: object, origin: str) -> str:
    """`origin` names the call in error messages."""
    try:
        _check_size(value)
        return json.dumps(value, default=_plain, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{origin}: {error}") from None


def _check_size(value: object) -> None:
    """A level at a time, because lists that share their items can stand for more than memory holds."""
    level = [value]
    values = letters = 0
    for _ in range(_DEEPEST + 1):
        letters += sum(len(item) for item in level if isinstance(item, str))
        rest = [item for item in level if not isinstance(item, str | int | float | None)]
        mappings = [item for item in rest if isinstance(item, Mapping)]
        lists = [item for item in rest if isinstance(item, list | tuple)]
        values += sum(map(len, mappings)) + sum(map(len, lists))
        values += sum(item.size for item in rest if hasattr(item, "tolist") and hasattr(item, "size"))
        if values > _MOST_VALUES or letters > _MOST_LETTERS:
            raise ValueError(f"this is above the limit of {_MOST_VALUES:,} values and 256 MiB of text")
        level = [*chain(*lists, *mappings, *(mapping.values() for mapping in mappings))]
        if not level:
            return
    raise ValueError(f"values are nested more than {_DEEPEST} deep, or contain themselves")


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, timedelta):
        return f"{value // timedelta(microseconds=1)}us"
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    # NumPy's scalars and arrays, without importing it.
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"expected a number, text, a boolean, None, a list or a mapping, not {type(value).__name__}")
