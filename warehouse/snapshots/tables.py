"""Writing the warehouse's tables as sorted Parquet, for some of its sources."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.build.models import Model
from warehouse.build.session import MEMORY_ADVICE
from warehouse.core import disk, limits
from warehouse.core.database import Connection, column, identifier, literal, parquet_paths, rows
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.ingest.raw.code import landed_code
from warehouse.snapshots.audience import LOCAL_PATH

# Local addresses stay apart, since each address has a history of its own.
LOADS_WITHOUT_PATHS = r"""
    from (
        select * exclude (is_local) replace (
            case
                when is_local then 'local copy ' || dense_rank() over (partition by source, is_local order by address)
                else address
            end as address,
            regexp_replace(
                case when is_local then replace(note, address, 'a local path') else note end,
                {local_path}, '\1a local path', 'g'
            ) as note
        )
        from (select *, not contains(address, '://') or address ilike 'file:%' as is_local {selected})
    )
"""


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    description: str


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    key: list[str]
    columns: list[Column]
    row_count: int
    path: Path
    part_of: str | None = None
    """The table, if this is one of several files of it."""
    version: str | None = None
    """Changes whenever its rows could, and is known without writing them."""
    known_sha256: str | None = None
    """Set if the file was not written, because the previous snapshot has it."""
    split_of: str | None = None
    """The table, if this repeats the rows of one of its splits."""

    @cached_property
    def sha256(self) -> str:
        return self.known_sha256 or disk.sha256_of(self.path)


def is_exported(model: Model, with_code: bool = False) -> bool:
    rule = model.directives.get("snapshot")
    return model.materialize in ("table", "view") and rule != "skip" and (with_code or rule != "with code")


def selection(models: Mapping[str, Model], name: str, sources: Sequence[str] | None) -> str:
    """A table's rows of these sources. One without `source` follows the tables that its header names, by its key."""
    model = models[name]
    rule = model.directives.get("snapshot", "")
    if sources is None or rule == "whole":
        return f"from {model.relation}"
    if not rule.startswith("follows "):
        return f"from {model.relation} where source in ({', '.join(map(literal, sources))})"
    key, parents = model.grain[0], rule.removeprefix("follows ").split(", ")
    used = " union all ".join(f"select {key} {selection(models, parent, sources)}" for parent in parents)
    return f"from {model.relation} where {key} in ({used})"


def without_local_paths(name: str, selected: str) -> str:
    """A `selection` that does not tell where on this machine its rows came from."""
    if name != "load_report":
        return selected
    return LOADS_WITHOUT_PATHS.format(selected=selected, local_path=literal(LOCAL_PATH))


def write_table(connection: Connection, model: Model, selected: str, folder: Path) -> Table:
    columns, path = columns_of(connection, model), folder / f"{model.name}.parquet"
    count = write_rows(connection, columns, in_key_order(model, selected), path)
    return Table(model.name, model.description, model.grain, columns, count, path)


def in_key_order(model: Model, selected: str) -> str:
    """Sorted, equal rows give an equal file."""
    if model.materialize == "view":
        # Sorting straight from a union of a small table and a large one, DuckDB runs out of memory before it spills.
        selected = f"from (with _rows as materialized ({selected}) from _rows)"
    return f"{selected} order by {', '.join(map(identifier, model.grain))}"


def write_splits(connection: Connection, model: Model, whole: Table) -> list[Table]:
    """A table's rows again, in a file for each value of `split`, which is how Hugging Face's `datasets` wants them."""
    rows_of, tables = f"from read_parquet({parquet_paths([whole.path])}, hive_partitioning = false)", []
    for split in column(connection, f"select distinct split {rows_of} order by 1"):
        path = whole.path.with_stem(f"{model.name}_{split}")
        count = write_rows(connection, whole.columns, f"{rows_of} where split = {literal(split)}", path)
        about = f"The rows of {model.name} whose split is {split}."
        tables.append(Table(path.stem, about, whole.key, whole.columns, count, path, split_of=model.name))
    return tables


def columns_of(connection: Connection, model: Model) -> list[Column]:
    described = rows(
        connection,
        "select column_name as name, data_type as type, comment as description from duckdb_columns() "
        "where database_name = 'warehouse' and schema_name = 'main' and table_name = ? order by column_index",
        [model.name],
    )
    return [Column(**entry) for entry in described]


def write_rows(connection: Connection, columns: Sequence[Column], selected: str, path: Path) -> int:
    try:
        return copy_rows(connection, columns, selected, path)
    except duckdb.OutOfMemoryException:
        raise WarehouseError(f"Writing {path.name} ran out of memory. {MEMORY_ADVICE}") from None


def copy_rows(connection: Connection, columns: Sequence[Column], selected: str, path: Path) -> int:
    """Raises DuckDB's own errors."""
    # Plain text for JSON, which not every Parquet reader knows.
    names = {identifier(column.name): column.type for column in columns}
    values = [f"{name}::varchar as {name}" if kind == "JSON" else name for name, kind in names.items()]
    # Each thread holds a row group, and a row of `timings` is wide.
    options = "format parquet, compression zstd, compression_level 1, write_bloom_filter false, row_group_size 61440, "
    options += f"kv_metadata {{pandas: {literal(_pandas_hints(columns))}}}"
    statement = f"copy (select {', '.join(values)} {selected}) to {literal(path)} ({options})"
    return int(column(connection, statement)[0])


def _pandas_hints(columns: Sequence[Column]) -> str:
    """Without them, pandas turns a column of whole numbers into floats if one is null."""
    nullable = {"INTEGER": "Int32", "BIGINT": "Int64"}
    hints = [
        {"name": c.name, "field_name": c.name, "pandas_type": kind.lower(), "numpy_type": kind, "metadata": None}
        for c in columns
        if (kind := nullable.get(c.type))
    ]
    return json.dumps({"index_columns": [], "column_indexes": [], "columns": hints})


def write_code(home: Home, wanted: set[str], folder: Path) -> Table:
    """Only submitted code is in raw's code files. A problem's reference code never is."""
    path = folder / "source_code.parquet"
    schema = pa.schema({"code_sha256": pa.string(), "code": pa.binary(), "text": pa.string()})
    pending: dict[str, bytes] = {}
    size = count = 0
    with pq.ParquetWriter(path, schema, compression="zstd", use_dictionary=False, write_statistics=False) as writer:
        for sha256, content in landed_code(home, wanted):
            pending[sha256], size, count = content, size + len(content), count + 1
            if size > 16 * limits.MIB or count == len(wanted):
                texts = [code.decode("utf-8", "replace") for code in pending.values()]
                writer.write_table(pa.table([list(pending), list(pending.values()), texts], schema=schema))
                pending, size = {}, 0
    columns = [
        Column("code_sha256", "VARCHAR", "Hex SHA-256 of the code."),
        Column("code", "BLOB", "The code's bytes."),
        Column("text", "VARCHAR", "The same as text. A byte that is not UTF-8 is replaced."),
    ]
    description = "The text of each row of source_files, in the order in which it was landed."
    return Table("source_code", description, ["code_sha256"], columns, count, path)
