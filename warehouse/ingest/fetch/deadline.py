"""A limit on the time that a whole reply takes.

A socket's time-out starts again with every byte, so it never stops a reply that trickles. The deadline is checked at
each read from the socket, which is the only place that sees the status line, the headers and the body alike.
"""

import http.client
import io
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from requests.adapters import HTTPAdapter

from warehouse.core import limits


class OverdueError(Exception):
    """Not an OSError, which the HTTP libraries would report as a broken connection."""


class Deadline:
    def __init__(self) -> None:
        self.renew()

    def renew(self) -> None:
        self._end = time.monotonic() + limits.REPLY_SECONDS

    def seconds_left(self) -> float:
        return self._end - time.monotonic()


_current: ContextVar[Deadline] = ContextVar("deadline")


@contextmanager
def reply_deadline() -> Iterator[Deadline]:
    """Applies to each reply that begins inside it, on a session that has a `DeadlineAdapter`."""
    token = _current.set(Deadline())
    try:
        yield _current.get()
    finally:
        _current.reset(token)


class _Reader(io.RawIOBase):
    def __init__(self, sock: socket.socket, raw: io.RawIOBase, deadline: Deadline) -> None:
        self._socket, self._raw, self._deadline, self._timeout = sock, raw, deadline, sock.gettimeout()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        left = self._deadline.seconds_left()
        if left <= 0:
            raise OverdueError
        timeout = min(left, self._timeout or left)
        self._socket.settimeout(timeout)
        try:
            return self._raw.readinto(buffer)
        except TimeoutError:
            if timeout == left:
                raise OverdueError from None
            raise

    def close(self) -> None:
        self._raw.close()
        super().close()


class _Response(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *arguments: Any, **options: Any) -> None:
        super().__init__(sock, *arguments, **options)
        if deadline := _current.get(None):
            self.fp = io.BufferedReader(_Reader(sock, self.fp.detach(), deadline))


@cache
def _with_deadline(connection_class: Any) -> Any:
    if connection_class.response_class is _Response:
        return connection_class
    return type(connection_class.__name__, (connection_class,), {"response_class": _Response})


class DeadlineAdapter(HTTPAdapter):
    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*arguments, **options)
        pool.ConnectionCls = _with_deadline(pool.ConnectionCls)
        return pool
