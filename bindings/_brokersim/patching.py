"""Ways to put one thing in the place of another."""

import itertools
import sys
from collections.abc import Callable
from typing import Any

_serials = itertools.count(1)
_successors: dict[int, tuple[object, object]] = {}


def replace(owner: object, **attributes: object) -> None:
    for name, value in attributes.items():
        setattr(owner, name, value)


def supersede(module: object, **functions: Callable[..., object]) -> None:
    """For functions in C. Like them, the new ones do not become methods when a class keeps them."""
    for name, function in functions.items():
        old, new = getattr(module, name), staticmethod(function)
        _successors[id(old)] = (old, new)
        setattr(module, name, new)


def follow_earlier_imports() -> None:
    """Reaches each `from time import sleep` that ran before `supersede`."""
    for name, module in list(sys.modules.items()):
        if not name.startswith("_brokersim") and name != "posix":
            for key, value in list(getattr(module, "__dict__", {}).items()):
                if id(value) in _successors:
                    setattr(module, key, _successors[id(value)][1])


def serial_of(instance: Any) -> int:
    """A hash that does not come from an address, so that a set of such objects has the same order in every run."""
    try:
        return int(instance._serial_)
    except AttributeError:
        instance._serial_ = serial = next(_serials)
        return serial
