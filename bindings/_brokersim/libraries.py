"""What single libraries need: to be imported ahead, to be adapted once they are imported, or to be refused."""

import importlib
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, NoReturn

from _brokersim import calls, host
from _brokersim.patching import replace, serial_of
from _brokersim.process import Unsupported

# They wait in C, or switch stacks by themselves.
_REFUSED = {"uvloop", "gevent", "eventlet", "librabbitmq"}

_ASYNCIO = ["asyncio", "concurrent.futures.thread", "encodings.idna"]
_KOMBU = ["kombu.connection", "kombu.entity", "kombu.messaging", "kombu.pools", "kombu.transport.pyamqp"]
_CELERY = """app.amqp app.control app.log app.task app.trace app.builtins app.events apps.worker backends.base
    backends.rpc concurrency.solo concurrency.thread events.dispatcher events.state fixups.django loaders.app result
    worker.autoscale worker.components worker.consumer worker.strategy worker.control worker.loops
    worker.consumer.delayed_delivery"""
# Importing these has no effect that a program could depend on. With each go the modules that it loads later.
_AHEAD = {
    "pika": [],
    "aio_pika": _ASYNCIO,
    "aiormq": _ASYNCIO,
    "asyncio": _ASYNCIO,
    "amqp": [],
    "kombu": _KOMBU,
    "celery": [*_KOMBU, "billiard.dummy", "billiard.pool", "hashlib", *(f"celery.{name}" for name in _CELERY.split())],
    "brokersim": [],
    "pytest": [],
}
_WITH_EFFECTS = {"antigravity", "this", "idlelib", "turtle", "tkinter", "readline", "rlcompleter"}


def is_known(module: str) -> bool:
    return module.partition(".")[0] in _AHEAD


def import_ahead(modules: Iterable[str]) -> None:
    for module in modules:
        package = module.partition(".")[0]
        if package in _AHEAD or (package in sys.stdlib_module_names and package not in _WITH_EFFECTS):
            for name in [package, *_AHEAD.get(package, []), module]:
                # What follows `from ... import` need be no module, and not every version has each of these.
                with suppress(ImportError):
                    if not name.endswith("__main__"):
                        importlib.import_module(name)


def _refusing(reason: str) -> Callable[..., NoReturn]:
    return lambda *_, **__: host.refuse(reason)


def _in_order(base: type) -> type:
    return type(base.__name__, (base,), {"__hash__": serial_of, "__module__": base.__module__})


def _alike(_: object) -> int:
    """A hash for objects that have no room for a serial number, and whose sets are small."""
    return 0


def _adapt_amqp(module: Any) -> None:
    calls.watch(module.Channel, 1, "msg", "_basic_publish")
    module.Channel.basic_publish = module.Channel._basic_publish


def _adapt_asyncio(module: Any) -> None:
    module.futures.Future = _in_order(module.Future)
    module.tasks.Task = _in_order(module.Task)


def _adapt_subprocess(module: Any) -> None:
    start = module.Popen.__init__

    def start_or_refuse(process: object, args: Any, *others: object, **options: object) -> None:
        # ctypes asks ldconfig where a library is, which is over at once and changes nothing.
        if sys._getframe(1).f_globals["__name__"] != "ctypes.util":
            host.refuse(f"it starts another process, {args if isinstance(args, str | os.PathLike) else args[0]}")
        start(process, args, *others, **options)

    replace(module.Popen, __init__=start_or_refuse)
    module._USE_POSIX_SPAWN = False


_TLS = _refusing("it uses TLS, which the simulated broker does not speak")
_ADAPTERS: dict[str, Callable[[Any], object]] = {
    "pika.channel": lambda it: calls.watch(it.Channel, 3),
    "pika.adapters.thread_safe_connection": lambda it: calls.watch(it.Channel, 3) if hasattr(it, "Channel") else None,
    "aiormq.channel": lambda it: calls.watch(it.Channel, 1),
    "amqp.channel": _adapt_amqp,
    "aio_pika.robust_channel": lambda it: replace(it.RobustChannel, __hash__=_alike),
    "aio_pika.robust_queue": lambda it: replace(it.RobustQueue, __hash__=_alike),
    "aio_pika.robust_exchange": lambda it: replace(it.RobustExchange, __hash__=_alike),
    "asyncio": _adapt_asyncio,
    "concurrent.futures._base": lambda it: replace(it.Future, __hash__=serial_of),
    "celery.concurrency.prefork": lambda it: replace(
        it.TaskPool, __init__=_refusing("it uses Celery's prefork pool. The pools `threads` and `solo` work")
    ),
    "ssl": lambda it: replace(it.SSLContext, wrap_socket=_TLS, wrap_bio=_TLS),
    "subprocess": _adapt_subprocess,
    "multiprocessing.process": lambda it: replace(it.BaseProcess, start=_refusing("it uses multiprocessing")),
    # These would start a process, or open a socket in C.
    "platform": lambda it: replace(it._Processor, get=it.machine),
    "uuid": lambda it: replace(it, _generate_time_safe=None, _node=1),
}


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        if name in _REFUSED:
            raise Unsupported(f"it imports {name}", name=name)
        spec = PathFinder.find_spec(name, path) if name in _ADAPTERS else None
        if spec is not None and spec.loader is not None:
            load = spec.loader.exec_module

            def load_and_adapt(module: Any) -> None:
                load(module)
                _ADAPTERS[name](module)

            replace(spec.loader, exec_module=load_and_adapt)
        return spec


def install() -> None:
    forks = _refusing("it forks, as a prefork server does")
    replace(os, fork=forks, forkpty=forks)
    for name in ("system", "execv", "execve", "posix_spawn", "posix_spawnp"):
        setattr(os, name, _refusing(f"it starts another program with os.{name}"))
    for name, adapt in _ADAPTERS.items():
        if name in sys.modules:
            adapt(sys.modules[name])
    sys.meta_path.insert(0, _Finder)
