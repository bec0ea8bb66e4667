"""Python values as the JSON that the core reads."""

import json
import os
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from brokersim._core import InputError

JsonObject = dict[str, Any]


def encode(value: object, origin: str) -> str:
    """`origin` names the call in error messages."""
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{origin}: {error}") from None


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
