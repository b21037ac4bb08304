"""A kind of CSV or Parquet file, and the SELECT that gives every such file the same typed columns."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from warehouse.core.database import Connection, identifier, literal, parquet_paths
from warehouse.errors import BadInputError, ContractError
from warehouse.ingest.readers import PLACE, PROBLEM

RESERVED = ("position", "place", "record_id", "version_id", "rejection", "rest")
TYPES: Mapping[type, tuple[str, str]] = {
    str: ("varchar", "as_name"),
    int: ("bigint", "as_integer"),
    float: ("double", "as_real"),
    bool: ("boolean", "as_flag"),
    datetime: ("timestamptz", "as_time"),
}
"""Each one's SQL type, and the macro that reads it from text."""


@dataclass(frozen=True)
class Table:
    """Staging gets these columns, and a `rejection` for a row in which one is missing or cannot be read."""

    columns: Mapping[str, type]
    """Those that every file and row must have, each as str, int, float, bool or datetime."""
    optional: Mapping[str, type] = field(default_factory=dict)
    key: Sequence[str] = ()
    """What must still be there for a row not to count as lost. Without one, the guard goes by the number of rows."""
    keeps_rest: bool = False
    """Staging also gets `rest`: a JSON object of the columns that are not named here."""
    skipped: Collection[str] = ()
    """Columns of a Parquet file that are neither fetched nor landed."""
    parse: Callable[[bytes], Any] | None = None
    """For a document that is no plain CSV: gives an Arrow table of text, with `PLACE` and `PROBLEM`."""

    is_strict: bool = False
    """Refuse a file that has a column not named here, since it may be a part of the workload."""

    def __post_init__(self) -> None:
        for name, kind in self.declared.items():
            if kind not in TYPES or name.lower() in RESERVED:
                raise ContractError(
                    f'A Table\'s column "{name}" must be a str, int, float, bool or datetime, and have none of the '
                    f"names {', '.join(RESERVED)}."
                )
        if unknown := [name for name in self.key if name not in self.declared]:
            raise ContractError(f'A Table\'s key names "{unknown[0]}", which is not one of its columns.')

    @property
    def declared(self) -> dict[str, type]:
        return {**self.columns, **self.optional}

    def __call__(self, connection: Connection, path: Path | None) -> str:
        if path is None:
            return self._select("(select 0::bigint as position where false)", "position", {})
        import pyarrow.parquet as pq

        file = f"read_parquet({parquet_paths([path])}, file_row_number = true, hive_partitioning = false)"
        return self._select(file, "file_row_number + 1", _types_in(pq.read_schema(path)))

    def parsed(self, body: bytes) -> Any:
        rows = self.parse(body) if self.parse else self.parsed_csv(body)
        self.refuse_unknown(rows.column_names)
        return rows

    def refuse_unknown(self, names: Collection[str]) -> None:
        if self.is_strict and (unknown := [name for name in names if name not in (*self.declared, PLACE, PROBLEM)]):
            raise BadInputError(f"""its header is unknown: nothing says what "{'" or "'.join(unknown)}" means.""")

    def parsed_csv(self, body: bytes) -> Any:
        from warehouse.ingest.readers.csv_table import read_table

        named = {kind: [name for name, its in self.declared.items() if its is kind] for kind in TYPES}
        sheet = read_table(body, self.columns, self.optional)
        return sheet.with_plain_numbers(named[float], named[int]).with_iso_times(named[datetime]).rows

    def select_parsed(self, connection: Connection, name: str, parsed: Any) -> str:
        """Registers the rows under `name`. The SELECT has `place` too."""
        import pyarrow as pa

        connection.register(name, parsed.append_column("#position", pa.arange(1, parsed.num_rows + 1)))
        return self._select(name, '"#position"', _types_in(parsed.schema))

    def _select(self, rows: str, position: str, present: Mapping[str, type | None]) -> str:
        values, faults = [f"{position} as position"], []
        if PROBLEM in present:
            faults.append(f'case when "{PROBLEM}" is not null then rejected(\'MALFORMED_ROW\', "{PROBLEM}") end')
        for name, kind in self.declared.items():
            (sql_type, read), stored = TYPES[kind], f"_file.{identifier(name)}"
            if name not in present:
                given = typed = f"null::{sql_type}"
            elif present[name] is kind is not str or (present[name], kind) == (int, float):
                given = typed = f"{stored}::{sql_type}"
            else:
                given = f"nullif({stored}, '')" if PLACE in present else f"as_name({stored}::varchar)"
                typed = given if kind is str else f"{read}({given})"
            values.append(f"{typed} as {identifier(name)}")
            if name in self.columns or given != typed:
                rule = "if_missing" if name in self.columns else "if_malformed"
                faults.append(f"{rule}({literal(name)}, {given}, {typed})")
        if self.keeps_rest:
            rest = [name for name in present if name not in (*self.declared, PLACE, PROBLEM)]
            members = ", ".join(f"{literal(name)}: _file.{identifier(name)}" for name in sorted(rest))
            values.append((f"to_json({{{members}}})" if rest else "'{}'::json") + " as rest")
        values.append(f"coalesce({', '.join([*faults, 'null::struct(reason varchar, detail varchar)'])}) as rejection")
        values += [f'"{PLACE}" as place'] if PLACE in present else []
        return f"select {', '.join(values)} from {rows} as _file"


def _types_in(schema: Any) -> dict[str, type | None]:
    """For each column, the type that it can be taken as without being read from text."""
    from pyarrow import types

    tests: dict[type, Any] = {int: types.is_signed_integer, float: types.is_float64, bool: types.is_boolean}
    return {each.name: next((kind for kind, fits in tests.items() if fits(each.type)), None) for each in schema}
