"""Finds the user's own files and what they import, without running any of them."""

import ast
import linecache
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder, SourceFileLoader
from types import CodeType, ModuleType

from _brokersim import host
from _brokersim.patching import replace

_LIBRARY_FOLDERS = tuple(
    os.path.join(folder, "")
    for folder in (sysconfig.get_path("stdlib"), *site.getsitepackages(), os.path.dirname(__file__))
)
_get_code = SourceFileLoader.get_code
_trees: dict[str, ast.Module] = {}
_compiled: dict[str, CodeType] = {}
# The user's package may be installed among the libraries.
own_packages: list[str] = []


@cache
def is_users(path: str) -> bool:
    is_of_a_library = path.startswith(("<", *_LIBRARY_FOLDERS)) or "/site-packages/" in path
    return not is_of_a_library or any(f"/site-packages/{name}/" in path for name in own_packages)


def _files_of(module: str) -> Iterator[str]:
    """Those of its packages, and then its own. It is an empty text for one that has no source."""
    folders: list[str] | None = [*sys.path, os.getcwd()]
    for name in module.split("."):
        spec = PathFinder.find_spec(name, folders) if folders and name else None
        yield spec.origin if spec and spec.origin and spec.origin.endswith(".py") else ""
        folders = list(spec.submodule_search_locations or ()) if spec else None


def file_of(name: str) -> str:
    """For a path or a module. It is empty if there is none."""
    if name.endswith(".py") or "/" in name:
        return os.path.realpath(name) if os.path.isfile(name) else ""
    path = list(_files_of(name))[-1]
    return path and os.path.realpath(path)


def _tree_of(path: str) -> ast.Module:
    if path not in _trees:
        with open(path, "rb") as file:
            _trees[path] = ast.parse(file.read(), path)
    return _trees[path]


def libraries_of(path: str) -> list[str]:
    """The modules that the file imports, itself or through other files of the user's."""
    found: dict[str, None] = {}
    files = [path]
    for file in files:
        try:
            nodes = list(ast.walk(_tree_of(file)))
        except (SyntaxError, ValueError):
            # If the program comes to that file, it fails as it would anywhere.
            continue
        modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        reached = []
        for node in nodes:
            if isinstance(node, ast.ImportFrom):
                names = [node.module or "", *(f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names)]
                if node.level == 0:
                    modules += names
                    continue
                folder = os.path.join(file, *[".."] * node.level)
                stems = [os.path.normpath(os.path.join(folder, *name.split("."))) for name in names]
                reached += [file_of(stem + ending) for stem in stems for ending in (".py", "/__init__.py")]
        for module in modules:
            own = [each for each in _files_of(module) if each and is_users(each)]
            reached += map(os.path.realpath, own)
            found |= {} if own else {module: None}
        files += [each for each in dict.fromkeys(reached) if each and each not in files]
    return list(found)


def _definitions(scope: ast.AST, names: list[str]) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    for node in ast.iter_child_nodes(scope):
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield from _definitions(node, names)
        elif node.name == names[0] and len(names) > 1:
            yield from _definitions(node, names[1:])
        elif node.name == names[0] and not isinstance(node, ast.ClassDef):
            yield node


def wrap(kind: str, function: str, id: str) -> bool:
    """Gives the function one more decorator, which works also in a script that never returns.

    Returns whether there is such a function.
    """
    module, _, name = function.rpartition(":")
    path = file_of(module)
    found = list(_definitions(_tree_of(path), name.split("."))) if path else []
    for definition in found:
        decorator = ast.parse(f"__import__('_brokersim.wrapping').wrapping.marking({kind!r}, {id!r})", mode="eval").body
        for node in ast.walk(decorator):
            ast.copy_location(node, definition.body[0])
        definition.decorator_list.append(decorator)
    return bool(found)


def compile_all() -> None:
    """Each start imports the user's modules afresh, but from the code that was compiled here."""
    for path, tree in _trees.items():
        _compiled[path] = compile(tree, path, "exec", dont_inherit=True)
        linecache.getlines(path)
    _trees.clear()
    replace(
        SourceFileLoader,
        get_code=lambda loader, name: _compiled.get(os.path.realpath(loader.path)) or _get_code(loader, name),
    )


class Program:
    """A file or a module, and perhaps a function in it."""

    def __init__(self, written: str) -> None:
        self.module, _, self._function = written.partition(":")
        self._is_file = self.module.endswith(".py") or "/" in self.module
        if not self._is_file or self._function:
            sys.path.insert(0, os.getcwd())
        self.path = file_of(self.module)
        if not self.path:
            host.give_up(f"there is no {'file' if self._is_file else 'module'} '{self.module}' in {os.getcwd()}")
        if self._is_file:
            sys.path.insert(0, os.path.dirname(self.path))
        elif self.path.endswith("/__init__.py") and not self._function:
            self.path = file_of(f"{self.module}.__main__") or self.path
        _tree_of(self.path)

    def __call__(self) -> None:
        if self._function:
            self._call_function()
        elif self._is_file:
            sys.modules["__main__"] = script = ModuleType("__main__")
            script.__file__ = self.path
            exec(_compiled[self.path], vars(script))
        else:
            import runpy

            runpy.run_module(self.module, run_name="__main__", alter_sys=True)

    def _call_function(self) -> None:
        name = os.path.basename(self.module).removesuffix(".py") if self._is_file else self.module
        __import__(name)
        found: object = sys.modules[name]
        for part in self._function.split("."):
            found = getattr(found, part, None)
        if not callable(found):
            host.give_up(f"'{self.module}' has no function '{self._function}'")
        result = found()
        if hasattr(result, "__await__"):
            import asyncio

            result = asyncio.run(result)
        sys.exit(result if type(result) is int else 0)
