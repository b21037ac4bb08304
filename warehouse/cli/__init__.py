"""The `kwh` command. Each command imports what it needs when it runs, so that a query starts quickly."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import duckdb

from warehouse.cli.app import app
from warehouse.cli.output import say
from warehouse.core.stopping import INTERRUPTED, reraise_stop, stop_on_signals
from warehouse.errors import UsageError, WarehouseError, explained

__all__ = ["app", "main"]

# In the order of --help.
COMMANDS = (
    "demo", "refresh", "ingest", "build", "retract", "status", "serve", "alerts", "check",
    "list", "leaderboard", "find", "estimate", "model", "profile",
    "compare", "changes", "steps", "show", "sql",
    "add", "rank", "regressions", "history", "note", "export", "verify", "report", "mcp",
)  # fmt: skip
for _command in COMMANDS:
    import_module(f"warehouse.cli.commands.{_command}")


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
    try:
        app(list(arguments), prog_name="kwh")
    except Exception as error:
        reraise_stop(error)
        raise
