"""Sockets that reach the simulated broker, or one another. None reaches a network."""

from __future__ import annotations

import errno
import itertools
import os
import socket
import struct
from collections.abc import Callable, Iterable
from select import POLLIN, POLLOUT
from typing import Any
from weakref import proxy

from _brokersim import host, scheduler
from _brokersim.patching import replace

_BROKER_PORT = 5672
_LOCAL_NAMES = {None, "", "localhost", "127.0.0.1", "0.0.0.0", "::1", "::", socket.gethostname()}
_numbers = itertools.count(1)
# These two hold proxies, so that a socket that the program drops is closed, as a real one is.
_to_broker: dict[int, Socket] = {}
by_descriptor: dict[int, Socket] = {}
_listening: dict[int, Socket] = {}


def _error(code: int) -> OSError:
    return OSError(code, os.strerror(code))


class Socket:
    def __init__(self, family: int = -1, type: int = -1, proto: int = 0, fileno: int | None = None) -> None:
        if fileno is not None:
            host.refuse("it makes a socket of a file descriptor")
        self.family = socket.AF_INET if family == -1 else family
        self.type = socket.SOCK_STREAM if type == -1 else type & ~(socket.SOCK_NONBLOCK | socket.SOCK_CLOEXEC)
        self.proto = max(proto, 0)
        self.timeout = 0.0 if type != -1 and type & socket.SOCK_NONBLOCK else socket.getdefaulttimeout()
        # Libraries call fcntl on it, so the descriptor is a real one.
        self._descriptor = os.open(os.devnull, os.O_RDWR)
        by_descriptor[self._descriptor] = proxy(self)
        self._number = next(_numbers)
        self._port = 32768 + self._number % 28000
        self._address: Any = None
        self._twin: Socket | None = None
        self._callers: list[Socket] = []
        self._inbox = bytearray()
        self._options: dict[tuple[int, int], Any] = {}
        self._error = self._io_refs = 0
        self._is_connected = self._has_ended = self._is_broken = self._is_full = self._closed = False

    makefile = socket.socket.makefile

    def __enter__(self) -> Socket:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def fileno(self) -> int:
        return self._descriptor

    def settimeout(self, seconds: float | None) -> None:
        self.timeout = seconds

    def gettimeout(self) -> float | None:
        return self.timeout

    def setblocking(self, is_blocking: bool) -> None:
        self.timeout = None if is_blocking else 0.0

    def getblocking(self) -> bool:
        return self.timeout != 0

    def set_inheritable(self, inheritable: bool) -> None:
        os.set_inheritable(self._descriptor, inheritable)

    def setsockopt(self, level: int, name: int, value: Any) -> None:
        self._options[level, name] = value

    def getsockopt(self, level: int, name: int, size: int = 0) -> Any:
        if (level, name) == (socket.SOL_SOCKET, socket.SO_ERROR):
            error, self._error = self._error, 0
            return error
        is_buffer = level == socket.SOL_SOCKET and name in (socket.SO_SNDBUF, socket.SO_RCVBUF)
        return self._options.get((level, name), 212_992 if is_buffer else 0)

    def getsockname(self) -> tuple[str, int]:
        return ("127.0.0.1", self._port)

    def getpeername(self) -> Any:
        if not self._is_connected:
            raise _error(errno.ENOTCONN)
        return self._address

    def is_readable(self) -> int:
        return self.events() & POLLIN

    def is_writable(self) -> int:
        return self.events() & POLLOUT

    def events(self) -> int:
        readable = POLLIN if self._inbox or self._has_ended or self._callers else 0
        return readable | POLLOUT if self._is_broken or (self._is_connected and not self._is_full) else readable

    def _wait(self, condition: scheduler.Condition, option: int) -> None:
        if self._descriptor < 0:
            raise _error(errno.EBADF)
        if condition():
            return
        seconds = self.timeout
        if seconds is None and (limit := self._options.get((socket.SOL_SOCKET, option))):
            whole, micro = struct.unpack("ll", limit)
            seconds = whole + micro / 1e6 or None
        if not scheduler.wait(condition, seconds):
            raise TimeoutError("timed out") if self.timeout else _error(errno.EAGAIN)

    def _raise_error(self) -> None:
        if self._error:
            raise _error(self.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR))

    def bind(self, address: Any) -> None:
        if self.family != socket.AF_UNIX:
            self._port = address[1] or self._port

    def listen(self, backlog: int = 0) -> None:
        _listening[self._port] = self

    def accept(self) -> tuple[Socket, Any]:
        self._wait(self.is_readable, socket.SO_RCVTIMEO)
        if not self._callers:
            raise _error(errno.EINVAL)
        accepted = self._callers.pop(0)
        return accepted, accepted._address

    def _check_reach(self, address: Any) -> None:
        is_local = self.family != socket.AF_UNIX and address[0] in _LOCAL_NAMES
        if not is_local or not (self.type == socket.SOCK_DGRAM or address[1] in (_BROKER_PORT, *_listening)):
            name = address if self.family == socket.AF_UNIX else f"{address[0]}:{address[1]}"
            host.refuse(f"it connects to {name}, and only the broker in AMQP_URL can be reached")

    def connect(self, address: Any) -> None:
        self._check_reach(address)
        self._address = ("127.0.0.1", address[1])
        if self.type == socket.SOCK_DGRAM:
            self._is_connected = True
        elif address[1] != _BROKER_PORT:
            _listening[address[1]]._callers.append(_pair(self, Socket())[1])
        else:
            _to_broker[self._number] = proxy(self)
            host.tell(host.CONNECT, self._number)
            if self.timeout == 0:
                raise _error(errno.EINPROGRESS)
            self._wait(self.is_writable, socket.SO_SNDTIMEO)
            self._raise_error()

    def connect_ex(self, address: Any) -> int:
        try:
            self.connect(address)
        except OSError as error:
            return error.errno or errno.EAGAIN
        return 0

    def send(self, data: Any, flags: int = 0) -> int:
        if self._address is None:
            raise _error(errno.EPIPE)
        self._wait(self.is_writable, socket.SO_SNDTIMEO)
        self._raise_error()
        if self._is_broken:
            raise _error(errno.EPIPE)
        data = bytes(data)
        if self._twin is not None:
            self._twin._inbox += data
        elif self.type != socket.SOCK_DGRAM:
            host.tell(host.SEND, self._number, 0, data)
            scheduler.end_turn()
        return len(data)

    def sendall(self, data: Any, flags: int = 0) -> None:
        self.send(data)

    def sendmsg(self, buffers: Iterable[Any], *_: object) -> int:
        return self.send(b"".join(buffers))

    def sendto(self, data: Any, *flags_and_address: Any) -> int:
        """A datagram for this machine, such as a metric, is dropped."""
        self._check_reach(flags_and_address[-1])
        return len(data)

    def recv(self, size: int, flags: int = 0) -> bytes:
        if flags & socket.MSG_DONTWAIT and not scheduler.wait(self.is_readable, 0):
            raise _error(errno.EAGAIN)
        if not self._inbox:
            self._wait(self.is_readable, socket.SO_RCVTIMEO)
        if not self._inbox:
            self._raise_error()
        data = bytes(self._inbox[:size])
        if not flags & socket.MSG_PEEK:
            del self._inbox[:size]
        return data

    def recv_into(self, buffer: Any, size: int = 0, flags: int = 0) -> int:
        data = self.recv(size or len(buffer), flags)
        buffer[: len(data)] = data
        return len(data)

    def shutdown(self, how: int) -> None:
        self._has_ended |= how != socket.SHUT_WR
        if how != socket.SHUT_RD and not self._is_broken:
            self._is_broken = True
            if self._twin is not None:
                self._twin._has_ended = True
            elif self._address == ("127.0.0.1", _BROKER_PORT):
                host.tell(host.CLOSE, self._number)

    def _decref_socketios(self) -> None:
        self._io_refs -= 1
        if self._closed:
            self.close()

    def close(self) -> None:
        self._closed = True
        if self._descriptor >= 0 and self._io_refs <= 0:
            self.shutdown(socket.SHUT_RDWR)
            if _listening.get(self._port) is self:
                del _listening[self._port]
            _to_broker.pop(self._number, None)
            del by_descriptor[self._descriptor]
            os.close(self._descriptor)
            self._descriptor = -1
            self._inbox.clear()

    __del__ = close


def _pair(one: Socket, other: Socket) -> tuple[Socket, Socket]:
    one._twin, other._twin = other, one
    one._address, other._address = one._address or other.getsockname(), one.getsockname()
    one._is_connected = other._is_connected = True
    return one, other


def _getaddrinfo(host: Any, port: Any, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0) -> list[Any]:
    """Another host keeps its name, for the refusal to give."""
    address = ("127.0.0.1" if host in _LOCAL_NAMES else host, int(port or 0))
    return [(socket.AF_INET, type or socket.SOCK_STREAM, proto, "", address)]


def _setting(**fields: object) -> Callable[[int, int, bytes], object]:
    return lambda number, *_: number in _to_broker and vars(_to_broker[number]).update(fields)


def _take_data(number: int, _: int, data: bytes) -> None:
    if number in _to_broker:
        _to_broker[number]._inbox += data


def install() -> None:
    host.listeners |= {
        host.CONNECTED: _setting(_is_connected=True),
        host.REFUSED: _setting(_error=errno.ECONNREFUSED, _has_ended=True, _is_broken=True),
        host.RESET: _setting(_error=errno.ECONNRESET, _has_ended=True, _is_broken=True),
        host.ENDED: _setting(_has_ended=True, _is_full=False),
        host.FULL: _setting(_is_full=True),
        host.ROOM: _setting(_is_full=False),
        host.DATA: _take_data,
    }
    replace(
        socket,
        socket=Socket,
        SocketType=Socket,
        socketpair=lambda *_, **__: _pair(Socket(socket.AF_UNIX), Socket(socket.AF_UNIX)),
        getaddrinfo=_getaddrinfo,
        gethostbyname=lambda name: _getaddrinfo(name, 0)[0][4][0],
        gethostbyname_ex=lambda name: (name, [], [socket.gethostbyname(name)]),
        gethostbyaddr=lambda name: ("localhost", [], ["127.0.0.1"]),
        getnameinfo=lambda address, flags: (address[0], str(address[1])),
    )
