"""One DuckDB instance for a process's builds. Starting one costs more than most steps of a build do."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from warehouse.core.database import Connection, column, identifier, scratch_connection
from warehouse.core.stopping import make_stoppable
from warehouse.errors import ContractError, first_line
from warehouse.kernels.macros import macro_files

WORK = "work"
"""A step's own database in memory, which goes with its temporary tables when it ends."""
MACROS = "memory"

_idle: dict[str, Connection] = {}
"""By the text of its macros. A step takes it out, so that builds in several threads share nothing."""


@contextmanager
def borrowed(spill: Path) -> Iterator[Connection]:
    """A connection with nothing attached but the shared macros."""
    files = macro_files()
    key = "".join(files.values())
    instance, is_reusable = _idle.pop(key, None) or _started(files), False
    try:
        with instance.cursor() as connection:
            make_stoppable(connection)
            connection.execute(f"attach ':memory:' as {WORK}")
            use(connection, WORK)
            yield connection
            connection.execute(f"use {MACROS}")
            attached = column(connection, "select database_name from duckdb_databases() where not internal")
            for name in set(attached) - {MACROS}:
                connection.execute(f"detach {identifier(name)}")
        is_reusable = not spill.exists()  # DuckDB cannot change that folder once it has used it.
    finally:
        if is_reusable:
            _idle.clear()
            _idle[key] = instance
        else:
            instance.close()


def use(connection: Connection, database: str) -> None:
    connection.execute(f"use {database}; set search_path = '{database}.main,{MACROS}.main'")


def _started(macros: dict[Path, str]) -> Connection:
    instance = scratch_connection()
    instance.execute(
        "set preserve_insertion_order = false; set enable_external_file_cache = false; "
        "set write_buffer_row_group_count = 1"
    )
    for path, text in macros.items():
        try:
            instance.execute(text.replace("create temp macro ", "create macro "))
        except duckdb.ProgrammingError as error:
            raise ContractError(f"{path}: {first_line(error)}") from error
    return instance
