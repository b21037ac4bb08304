"""The `kwh` command. Each command imports what it needs when it runs, so that a query starts quickly."""

import io
import os
import sys
from importlib import import_module

import duckdb

from warehouse.cli.app import app
from warehouse.cli.output import say
from warehouse.errors import UsageError, WarehouseError, explained
from warehouse.stopping import INTERRUPTED, reraise_stop, stop_on_signals

__all__ = ["app", "main"]

# In the order of --help.
COMMANDS = (
    "demo", "refresh", "ingest", "build", "retract", "status", "serve", "leaderboard", "find", "compare", "changes",
    "show", "sql", "export", "verify", "report",
)  # fmt: skip
for _command in COMMANDS:
    import_module(f"warehouse.cli.commands.{_command}")


def main() -> None:
    stop_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A narrower locale cannot hold µs, or most authors' names.
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (WarehouseError, OSError, duckdb.Error) as error:
        say(explained(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)


def _run() -> None:
    try:
        app(prog_name="kwh")
    except Exception as error:
        reraise_stop(error)
        raise
