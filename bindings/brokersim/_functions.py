"""Names Python functions in a scenario, since programs run in processes of their own."""

import ast
import inspect
import linecache
import os
import sys
from collections.abc import Callable
from types import CodeType

from brokersim._core import InputError

Entry = str | os.PathLike[str] | Callable[..., object]
Expression = str | Callable[..., object]


def name_of(entry: Entry) -> str:
    if not callable(entry):
        return os.fspath(entry)
    function = inspect.unwrap(getattr(entry, "run", entry))
    name, path = getattr(function, "__qualname__", "<"), getattr(inspect.getmodule(function), "__file__", None)
    if "<" in name or path is None:
        raise InputError(f"{entry!r} must be defined at the top level of a file, since each start imports it afresh")
    module = function.__module__
    is_in_a_package = "." in module and module.partition(".")[0] in sys.modules
    return f"{module if is_in_a_package else os.path.abspath(path)}:{name}"


def text_of(expression: Expression) -> str:
    if isinstance(expression, str):
        return expression
    code = getattr(expression, "__code__", None)
    if code is not None and code.co_name != "<lambda>":
        # Each program imports it by the module's name.
        return f"__import__('importlib').import_module({expression.__module__!r}).{expression.__qualname__}"
    if code is not None and not code.co_freevars:
        for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename)))):
            if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno and _is_source_of(node, code):
                return ast.unparse(node)
    raise InputError(
        f"{expression!r} cannot be passed to a program. Give a lambda without outer variables, or its text"
    )


def _is_source_of(node: ast.Lambda, code: CodeType) -> bool:
    made = eval(ast.unparse(node), {}).__code__ if not node.args.defaults else None
    return made is not None and all(
        getattr(made, part) == getattr(code, part) for part in ("co_names", "co_varnames", "co_consts")
    )
