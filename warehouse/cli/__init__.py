"""The `kwh` command. Each command imports what it needs when it runs, so that a query starts quickly."""

import io
import os
import sys

import duckdb

from warehouse.cli import answer_commands, load_commands, report_command, show_command, snapshot_commands, sql_command  # noqa: F401
from warehouse.cli.app import app
from warehouse.cli.output import say
from warehouse.errors import UsageError, WarehouseError, explained
from warehouse.stopping import INTERRUPTED, reraise_stop, stop_on_signals

__all__ = ["app", "main"]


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
