"""Patches this process for virtual time, and forks it for each start of a program. See `sim/jobs/guest/nursery.cpp`."""

import _socket
import faulthandler
import gc
import importlib
import json
import os
import resource
import signal
import struct
import sys
import threading
from os import fork, kill
from typing import Any

from _brokersim import calls, clock, host, libraries, patching, polling, process, sockets, threads, user_code

_NUMBER = struct.Struct("i")


def _patch(identify: str) -> None:
    for part in (clock, threads, sockets, polling, process, libraries):
        part.install()
    calls.install(identify)
    patching.follow_earlier_imports()
    # A process that is ended for hanging, or for a socket in C, says where it was.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable(2)
    faulthandler.register(signal.SIGSYS, 2, all_threads=False, chain=True)


def _prepare(orders: Any) -> tuple[user_code.Program, list[str]]:
    """Also returns the functions of marks that the program has."""
    program = user_code.Program(orders["program"])
    sys.argv = [program.path, *orders["arguments"]]
    if not libraries.is_known(program.module):
        user_code.own_packages.append(program.module.partition(".")[0])
    libraries.import_ahead([program.module] if libraries.is_known(program.module) else [])
    libraries.import_ahead(user_code.libraries_of(program.path))
    for module in orders["preload"] + (["_brokersim.wrapping"] if orders["marks"] or orders["identify"] else []):
        importlib.import_module(module)
    if threading.active_count() > 1:
        host.refuse("a library of `preload` starts a thread when it is imported")
    functions = [mark["function"] for mark in orders["marks"] if user_code.wrap(**mark)]
    user_code.compile_all()
    return program, functions


def _serve(line: _socket.socket) -> list[int]:
    """Returns in each new process, with its descriptors. A request is 0 to fork, or a process to end."""
    while True:
        request, rights, _, _ = line.recvmsg(_NUMBER.size, _socket.CMSG_SPACE(4 * _NUMBER.size))
        if not request:
            sys.exit()
        [child] = _NUMBER.unpack(request)
        if child != 0:
            kill(child, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            line.send(_NUMBER.pack(status if status >= 0 else 128 - status))
            continue
        descriptors = [number for (number,) in _NUMBER.iter_unpack(rights[0][2])]
        if (child := fork()) == 0:
            return descriptors
        for descriptor in descriptors:
            os.close(descriptor)
        line.send(_NUMBER.pack(child))


def main() -> None:
    orders = json.loads(sys.argv[1])
    line = _socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _patch(orders["identify"])
    try:
        program, functions = _prepare(orders)
    except (host.Refusal, SyntaxError, ImportError) as error:
        line.send(json.dumps({"refusal": str(error)}).encode())
        return
    line.send(json.dumps({"functions": functions}).encode())
    sys.stdout.flush()
    # A collection in a fork would copy every page that it looks at.
    gc.collect()
    gc.freeze()
    host.line, output, *terminal = _serve(line)
    line.close()
    os.dup2(output, 1)
    os.dup2(output, 2)
    if terminal:
        calls.attach_terminal(*terminal)
    process.run(program)
