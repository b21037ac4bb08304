"""The `kwh` command. Only the command that runs is imported, so that a query starts quickly."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import takewhile
from typing import TYPE_CHECKING

import duckdb
import typer

from warehouse.cli import root
from warehouse.cli.output import say
from warehouse.core.stopping import INTERRUPTED, reraise_stop, stop_on_signals
from warehouse.errors import UsageError, WarehouseError, explained

if TYPE_CHECKING:
    from warehouse.cli.root import app

__all__ = ["app", "main"]

COMMANDS = (
    *("demo", "refresh", "ingest", "build", "retract", "status", "serve", "alerts", "check"),
    *("list", "leaderboard", "find", "estimate", "model", "plan", "profile", "compare", "changes", "steps"),
    *("show", "sql"),
    *("add", "rank", "regressions", "history", "note", "export", "verify", "report", "mcp"),
)
"""In the order of --help."""


def _with_commands(names: Sequence[str]) -> typer.Typer:
    for name in names:
        import_module(f"warehouse.cli.commands.{name}")
    return root.app


def __getattr__(name: str) -> typer.Typer:
    if name != "app":
        raise AttributeError(f"module 'warehouse.cli' has no attribute {name!r}")
    return _with_commands(COMMANDS)


def main() -> None:
    stop_on_signals()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, and no matrix here is large.
    gc.set_threshold(50_000)  # A load makes millions of small objects, and hardly a cycle.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A narrower locale cannot hold µs, or most authors' names.
    status = run(sys.argv[1:])
    gc.freeze()  # Spares a last search for cycles in all that was imported.
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command line in this process, and return its exit status."""
    try:
        _call(arguments)
    except SystemExit as ended:
        return int(ended.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (WarehouseError, OSError, duckdb.Error) as error:
        say(explained(error))
        return 2 if isinstance(error, UsageError) else 1
    return 0


def _call(arguments: Sequence[str]) -> None:
    named = [word for word in takewhile(lambda word: word != "--help", arguments) if word in COMMANDS]
    try:
        _with_commands(named or COMMANDS)(list(arguments), prog_name="kwh")
    except Exception as error:
        reraise_stop(error)
        raise
