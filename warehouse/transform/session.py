"""A DuckDB connection set up for building, and the running of one model in it."""

import errno
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from warehouse.database import Connection, column, identifier, literal, scratch_connection
from warehouse.errors import WarehouseError, first_line
from warehouse.models import SQL, Model
from warehouse.progress import Progress
from warehouse.settings import Settings
from warehouse.stopping import reraise_stop
from warehouse.transform.cache import Cache

# Older clients cannot open DuckDB 2's own format.
STORAGE = "storage_version 'v1.4.0'"
DISK_REFUSALS = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)]


class ModelError(WarehouseError):
    """A step failed on the data that it was given: in its SQL, for lack of memory, or in a check."""


class StorageError(WarehouseError):
    """The disk refused, which is no source's fault."""


@dataclass
class BuildContext:
    """What every step of one build shares."""

    scratch: Path
    cache: Cache
    settings: Settings
    progress: Progress
    cpu_seconds: dict[str, float] = field(default_factory=dict)

    def draft(self, name: str) -> Path:
        """A place for a new database file, cleared of what an earlier try left."""
        for leftover in self.scratch.glob(f"{name}.duckdb*"):
            leftover.unlink()
        return self.scratch / f"{name}.duckdb"

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        with scratch_connection() as connection:
            limit_resources(connection, self.settings, self.scratch / "spill")
            connection.execute("set preserve_insertion_order = false; set enable_external_file_cache = false")
            connection.execute(f"set variable reference = {literal(SQL / 'reference')}")
            for path in sorted((SQL / "macros").glob("*.sql")):
                connection.execute(path.read_text(encoding="utf-8"))
            yield connection

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """Time a step, and name it if it fails."""
        started = time.process_time()
        try:
            yield
        except duckdb.OutOfMemoryException:
            advice = "Raise memory_limit or lower threads in kwh.toml, and check the disk for room to spill."
            raise ModelError(f"{name} ran out of memory at {self.settings.memory_limit}. {advice}") from None
        except duckdb.Error as error:
            reraise_stop(error)
            kind = StorageError if any(words in str(error) for words in DISK_REFUSALS) else ModelError
            raise kind(f"{name} failed: {first_line(error)}") from error
        finally:
            self.cpu_seconds[name] = self.cpu_seconds.get(name, 0) + time.process_time() - started


@contextmanager
def join_order(connection: Connection, model: Model) -> Iterator[None]:
    """With `joins: as written`, the first table streams past hash tables of the others, whatever DuckDB estimates."""
    disabled = "join_order, build_side_probe_side" if "joins" in model.directives else ""
    connection.execute(f"set disabled_optimizers = {literal(disabled)}")
    yield
    connection.execute("reset disabled_optimizers")


def limit_resources(connection: Connection, settings: Settings, spill: Path) -> None:
    connection.execute(f"set memory_limit = {literal(settings.memory_limit)}; set threads = {settings.threads}")
    connection.execute(f"set temp_directory = {literal(spill)}")


def repeated_key(connection: Connection, rows: str, key: Sequence[str]) -> tuple[Any, ...] | None:
    """A key that several of these rows share, if there is one."""
    names = ", ".join(map(identifier, key))
    # Hashes are far cheaper to group than long keys; only rows whose hashes meet are compared.
    suspects = f"select hash({names}) from {rows} group by all having count(*) > 1"
    if not column(connection, f"{suspects} limit 1"):
        return None
    repeated = f"select {names} from {rows} where hash({names}) in ({suspects}) group by all having count(*) > 1"
    return connection.execute(f"{repeated} order by all limit 1").fetchone()


def create_table(connection: Connection, name: str, schema: Mapping[str, str], values: Sequence[Sequence[Any]]) -> None:
    """A scratch table of Python values."""
    connection.execute(f"create temp table {name} ({', '.join(f'{c} {kind}' for c, kind in schema.items())})")
    append_rows(connection, name, values)


def append_rows(connection: Connection, name: str, values: Sequence[Sequence[Any]]) -> None:
    if values:
        columns = {f"c{number}": cells for number, cells in enumerate(zip(*values, strict=True))}
        connection.from_arrow(pa.table(columns)).insert_into(name)
