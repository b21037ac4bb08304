"""Ctrl-C and SIGTERM during a query.

DuckDB does not always look for signals, and when it does, it replaces the handler's exception with one of its own.
"""

import contextlib
import signal
import socket
import sys
import threading
from weakref import WeakSet

import duckdb

INTERRUPTED = 128 + signal.SIGINT
TERMINATED = 128 + signal.SIGTERM

_connections: WeakSet[duckdb.DuckDBPyConnection] = WeakSet()
_terminated = threading.Event()


def make_stoppable(connection: duckdb.DuckDBPyConnection) -> None:
    _connections.add(connection)


def stop_on_signals() -> None:
    """For a program's main thread. SIGTERM becomes an exception, so that unfinished work is cleared on the way out."""

    def terminate(number: int, frame: object) -> None:
        _terminated.set()
        sys.exit(TERMINATED)

    signal.signal(signal.SIGTERM, terminate)
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.detach())
    threading.Thread(target=_interrupt_on_signals, args=(heard,), daemon=True).start()


def _interrupt_on_signals(heard: socket.socket) -> None:
    while numbers := heard.recv(64):
        if signal.SIGINT in numbers or signal.SIGTERM in numbers:
            interrupt_queries()


def interrupt_queries() -> None:
    for connection in list(_connections):
        with contextlib.suppress(duckdb.Error):  # It may be closed.
            connection.interrupt()


def reraise_stop(error: Exception) -> None:
    """If `error` stands for a signal, raise what the signal meant, so that it is not taken for a failure."""
    if isinstance(error, duckdb.InterruptException) or error.args == ("Query interrupted",):
        raise (SystemExit(TERMINATED) if _terminated.is_set() else KeyboardInterrupt) from None
