"""Views that give the landed files one shape. Their SQL is generated, because the fields vary from file to file."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from warehouse.database import Connection, identifier, parquet_paths
from warehouse.raw.history import Version
from warehouse.raw.loads import CODE_LINKS
from warehouse.sources.kernelbot.layouts import BOARDS, FLAT, PER_SHAPE

Fields = Mapping[str, tuple[str, ...]]
"""A view's columns, each with its path in the file."""


def _same(*names: str) -> Fields:
    return {name: (name,) for name in names}


SHARED = _same("submission_id", "leaderboard_id", "user_id", "user_name", "submission_time", "file_name", "code_id")
VIEWS: dict[str, dict[str, Fields]] = {
    "raw_boards": {BOARDS.name: _same("id", "name", "deadline")},
    "raw_code_links": {CODE_LINKS: _same("submission_id", "code_sha256", "manifest_sha256", "manifest_size")},
    "raw_submissions": {
        FLAT.name: {**SHARED, **_same("problem_name", "status", "score", "passed", "mode", "runner")},
        PER_SHAPE.name: {
            **SHARED,
            "run_id": ("run_id",),
            "score": ("run_score",),
            "passed": ("run_passed",),
            "mode": ("run_mode",),
            "stdout": ("run_meta", "stdout"),
            "stderr": ("run_meta", "stderr"),
            **{name: ("run_system_info", name) for name in ("gpu", "device_count", "torch", "platform")},
        },
    },
}
CASE_FIELDS = ("spec", "mean", "std", "best", "worst", "runs", "status")


def open_tables(connection: Connection, versions: Sequence[Version]) -> None:
    """Every value comes as text, or null where the file lacks the field; staging does the typing."""
    import pyarrow.parquet as pq

    files = []
    for version in versions:
        path = version.load.folder.parent / str(version.input.table)
        scan = f"read_parquet({parquet_paths([path])}, file_row_number = true, hive_partitioning = false)"
        files.append((version, scan, _paths(pq.read_schema(path))))

    def select(version: Version, scan: str, present: set[tuple[str, ...]], fields: Fields, extra: str = "") -> str:
        values = [
            f"{'.'.join(map(identifier, path))}::varchar as {name}" for name, path in fields.items() if path in present
        ]
        place = f"{version.version_id} as version_id, file_row_number + 1 as position"
        return f"select {place}, {extra} {', '.join(values)} from {scan}"

    for view, layouts in VIEWS.items():
        selects = [select(*file, layouts[file[0].input.kind]) for file in files if file[0].input.kind in layouts]
        _create(connection, view, {name: "varchar" for fields in layouts.values() for name in fields}, selects)

    cases = []
    for version, scan, present in files:
        for index in sorted(
            {int(m[1]) for path in present if (m := re.fullmatch(r"benchmark\.(\d{1,4})\.mean", path[-1]))}
        ):
            fields = {name: ("run_result", f"benchmark.{index}.{name}") for name in CASE_FIELDS}
            cases.append(select(version, scan, present, fields, f"{index} as case_index,"))
    _create(connection, "raw_cases", {"case_index": "integer", **dict.fromkeys(CASE_FIELDS, "varchar")}, cases)


def _paths(schema: Any) -> set[tuple[str, ...]]:
    nested = {(field.name, field.type.field(n).name) for field in schema for n in range(field.type.num_fields)}
    return {(name,) for name in schema.names} | nested


def _create(connection: Connection, view: str, columns: Mapping[str, str], selects: list[str]) -> None:
    typed = {"version_id": "integer", "position": "bigint", **columns}
    empty = f"select {', '.join(f'null::{kind} as {name}' for name, kind in typed.items())} where false"
    connection.execute(f"create view {view} as " + " union all by name ".join(f"({sql})" for sql in [empty, *selects]))
