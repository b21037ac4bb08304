"""A DuckDB connection set up for building, and the running of one model in it."""

import errno
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from warehouse.build.cache import Cache
from warehouse.build.instance import borrowed
from warehouse.build.models import Model
from warehouse.build.source_sql import macro_folders
from warehouse.core.database import Connection, column, identifier, literal
from warehouse.core.progress import Progress
from warehouse.core.settings import Settings
from warehouse.core.stopping import reraise_stop
from warehouse.errors import ContractError, WarehouseError, first_line
from warehouse.sources.source import Source

# Older clients cannot open DuckDB 2's own format.
STORAGE = "storage_version 'v1.4.0'"
DRAFT = "recovery_mode 'no_wal_writes', row_group_size 30720"
"""A draft that is cut short is thrown away, so a write-ahead log would only write everything twice. Rows are held
uncompressed until their group is full, so small groups save memory."""
SMALL_BYTES = 1 << 19
"""Of raw. For less, handing work from thread to thread costs more than the work does."""
MEMORY_ADVICE = "Raise memory_limit or lower threads in kwh.toml, and check the disk for room to spill."
DISK_REFUSALS = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)]
MISTAKES = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)
"""Errors in the SQL itself, which no other data would avoid."""


class ModelError(WarehouseError):
    """A step failed on the data that it was given: in its SQL, for lack of memory, or in a check."""


class StorageError(WarehouseError):
    """The disk refused, which is no source's fault."""


def is_disk_refusal(error: Exception) -> bool:
    return any(words in str(error) for words in DISK_REFUSALS)


@dataclass
class BuildContext:
    """What every step of one build shares."""

    scratch: Path
    cache: Cache
    settings: Settings
    progress: Progress
    cpu_seconds: dict[str, float] = field(default_factory=dict)
    keeps_models: bool = False
    """Leave each staging model's rows in the staged file, for people to look at."""
    selected: frozenset[str] = frozenset()
    """Models and sources that are rebuilt although nothing changed."""
    small: frozenset[str] = frozenset()
    """The sources that have under SMALL_BYTES of raw."""
    is_all_small: bool = False

    def draft(self, name: str) -> Path:
        """A place for a new database file, cleared of what an earlier try left."""
        for leftover in self.scratch.glob(f"{name}.duckdb*"):
            leftover.unlink()
        return self.scratch / f"{name}.duckdb"

    @contextmanager
    def connect(self, source: Source | None = None) -> Iterator[Connection]:
        """With the shared macros, and those that `source` may use."""
        is_small = source.name in self.small if source else self.is_all_small
        settings = replace(self.settings, threads=1) if is_small else self.settings
        pa.default_memory_pool().release_unused()  # What reading raw left behind.
        with borrowed(self.scratch / "spill") as connection:
            limit_resources(connection, settings, self.scratch / "spill")
            for folder in macro_folders(source) if source else []:
                for path in sorted(folder.glob("*.sql")):
                    with self.step("macros", path):
                        connection.execute(path.read_text(encoding="utf-8-sig"))
            yield connection

    @contextmanager
    def step(self, name: str, file: Path | None = None) -> Iterator[None]:
        """Time a step, and name it and its file if it fails."""
        started = time.process_time()
        try:
            yield
        except duckdb.OutOfMemoryException:
            raise ModelError(f"{name} ran out of memory at {self.settings.memory_limit}. {MEMORY_ADVICE}") from None
        except duckdb.Error as error:
            reraise_stop(error)
            if file and isinstance(error, MISTAKES):
                raise ContractError(f"{file}: {' '.join(str(error).partition('LINE')[0].split())[:400]}") from error
            kind = StorageError if is_disk_refusal(error) else ModelError
            raise kind(f"{name} failed: {first_line(error)}" + (f" (in {file})" if file else "")) from error
        finally:
            self.cpu_seconds[name] = self.cpu_seconds.get(name, 0) + time.process_time() - started


@contextmanager
def join_order(connection: Connection, model: Model) -> Iterator[None]:
    """With `joins: as written`, the first table streams past hash tables of the others, whatever DuckDB estimates."""
    if "joins" in model.directives:
        connection.execute("set disabled_optimizers = 'join_order, build_side_probe_side'")
    yield
    if "joins" in model.directives:
        connection.execute("reset disabled_optimizers")


def set_folder(connection: Connection, folder: Path) -> None:
    """A model finds the files beside it under `getvariable('folder')`."""
    connection.execute(f"set variable folder = {literal(folder)}")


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
    return next(iter(connection.execute(f"{repeated} order by all limit 1").fetchall()), None)


def create_table(connection: Connection, name: str, schema: Mapping[str, str], values: Sequence[Sequence[Any]]) -> None:
    """A scratch table of Python values."""
    connection.execute(
        f"create or replace temp table {name} ({', '.join(f'{c} {kind}' for c, kind in schema.items())})"
    )
    append_rows(connection, name, values)


def append_rows(connection: Connection, name: str, values: Sequence[Sequence[Any]]) -> None:
    if values:
        columns = {f"c{number}": cells for number, cells in enumerate(zip(*values, strict=True))}
        connection.from_arrow(pa.table(columns)).insert_into(name)
