"""Selects that give each layout's files one shape. They are generated, because the fields vary from file to file.

Values come as text, or null where the file lacks the field; staging does the typing.
"""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from warehouse.core.database import Connection, identifier, parquet_paths
from warehouse.ingest.raw.loads import CODE_LINKS
from warehouse.sources.kernelbot.layouts import BOARDS, FLAT, PER_SHAPE

Paths = set[tuple[str, ...]]
Fields = Mapping[str, tuple[str, ...]]
"""A select's columns, each with its path in the file."""


def _same(*names: str) -> Fields:
    return {name: (name,) for name in names}


SHARED = _same("submission_id", "leaderboard_id", "user_name", "submission_time", "file_name", "code_id")
PER_SHAPE_FIELDS = {
    **SHARED,
    "run_id": ("run_id",),
    "score": ("run_score",),
    "passed": ("run_passed",),
    "mode": ("run_mode",),
    **{name: ("run_system_info", name) for name in ("gpu", "device_count", "torch", "platform")},
}
CASE_FIELDS = ("spec", "mean", "std", "best", "worst", "runs", "status")
LATEST_MILLISECOND = 2**63 // 1000


def _select(fields: Fields, connection: Connection, path: Path | None) -> str:
    scan, present = _scan(connection, path)
    return f"select position, {_values(fields, present)} from {scan}"


def _select_per_shape(connection: Connection, path: Path | None) -> str:
    """User ids are redrawn at every export, so a row has its user's lowest submission id instead, which stays."""
    scan, present = _scan(connection, path)
    logs = " or ".join(f"{_text(('run_meta', name), present)} <> ''" for name in ("stdout", "stderr"))
    user = _text(("user_id",), present)
    case_type = f"struct(case_index integer, {', '.join(f'{name} varchar' for name in CASE_FIELDS)})"
    return f"""
        select
            position, {_values(PER_SHAPE_FIELDS, present)},
            first_submission, coalesce({logs}, false) as has_log, {_error(present)} as error_text,
            -- A row's cases stay together, so that the keys they share compress well in every later table.
            [{", ".join(_cases(present))}]::{case_type}[] as cases
        from {scan}
        left join (
            select as_name({user}) as drawn_id, min(as_id({_text(("submission_id",), present)})::hugeint)::varchar
                as first_submission
            from {scan} group by 1
        ) on drawn_id = {user}
    """


TABLES: dict[str, Callable[[Connection, Path | None], str]] = {
    BOARDS.name: partial(_select, _same("id", "name", "deadline", "gpu_types", "description", "reference")),
    CODE_LINKS: partial(_select, _same("submission_id", "code_sha256", "manifest_sha256", "manifest_size")),
    FLAT.name: partial(
        _select, {**SHARED, **_same("user_id", "problem_name", "status", "score", "passed", "mode", "runner")}
    ),
    PER_SHAPE.name: _select_per_shape,
}


def _scan(connection: Connection, path: Path | None) -> tuple[str, Paths]:
    """The file's rows with their positions, and its fields. Without a file, no rows."""
    if path is None:
        return "(select 0::bigint as position where false)", set()
    import pyarrow.parquet as pq

    schema = pq.read_schema(path)
    rows = f"read_parquet({parquet_paths([path])}, file_row_number = true, hive_partitioning = false)"
    names = [identifier(name) for name in schema.names if name.lower() != "position"]
    if overflowing := _overflowing_times(path, schema):
        times = identifier(f"times of {path}")
        connection.register(f"times of {path}", overflowing)
        rows += f" join {times} as times using (file_row_number)"
        replaced = set(map(identifier, overflowing.column_names))
        names = [f"times.{name}" if name in replaced else name for name in names]
    return f"(select file_row_number + 1 as position, {', '.join(names)} from {rows})", _paths(schema)


def _overflowing_times(path: Path, schema: Any) -> Any:
    """As text, the columns of milliseconds in which DuckDB would meet a value too large to read, and stop."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    texts = {}
    for field in schema:
        if pa.types.is_timestamp(field.type) and field.type.unit in ("s", "ms"):
            times = pq.ParquetFile(path).read([field.name])[0].cast(pa.timestamp("ms", field.type.tz), safe=False)
            numbers = times.cast(pa.int64())
            fits = pc.and_(pc.greater(numbers, -LATEST_MILLISECOND), pc.less(numbers, LATEST_MILLISECOND))
            if pc.all(fits).as_py() is False:
                readable = pc.if_else(fits, numbers, None).cast(pa.timestamp("ms")).cast(pa.string())
                texts[field.name] = pc.if_else(fits, readable, numbers.cast(pa.string()))
                texts["file_row_number"] = pa.array(range(len(times)))
    return pa.table(texts) if texts else None


def _text(path: tuple[str, ...], present: Paths) -> str:
    return f"{'.'.join(map(identifier, path)) if path in present else 'null'}::varchar"


def _values(fields: Fields, present: Paths) -> str:
    return ", ".join(f"{_text(path, present)} as {name}" for name, path in fields.items())


def _error(present: Paths) -> str:
    """Of a failed run: the compiler's complaint, else the first failed case's, else what the run printed."""
    cases = [path for path in present if re.fullmatch(r"(test|benchmark)\.\d{1,4}\.error", path[-1])]
    cases.sort(key=lambda path: (path[-1].startswith("benchmark"), len(path[-1]), path))
    has_compiled, compiler = (_text(("run_compilation", name), present) for name in ("success", "stderr"))
    texts = [f"case when not as_flag({has_compiled}) then 'Compilation failed: ' || {compiler} end"]
    texts += [f"as_name({_text(path, present)})" for path in (*cases, ("run_meta", "stderr"))]
    return f"case when not as_flag({_text(('run_passed',), present)}) then shortened(coalesce({', '.join(texts)})) end"


def _cases(present: Paths) -> list[str]:
    """A struct for each case that the file has a mean for."""
    found = (re.fullmatch(r"benchmark\.(\d{1,4})\.mean", path[-1]) for path in present)
    cases = []
    for index in sorted({int(match[1]) for match in found if match}):
        members = [f"{name}: {_text(('run_result', f'benchmark.{index}.{name}'), present)}" for name in CASE_FIELDS]
        cases.append(f"{{case_index: {index}, {', '.join(members)}}}")
    return cases


def _paths(schema: Any) -> Paths:
    nested = {(field.name, field.type.field(n).name) for field in schema for n in range(field.type.num_fields)}
    return {(name,) for name in schema.names} | nested
