"""Views that give the landed files one shape. Their SQL is generated, because the fields vary from file to file."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from warehouse.database import Connection, identifier, parquet_paths
from warehouse.raw.history import Version
from warehouse.raw.loads import CODE_LINKS
from warehouse.sources.kernelbot.layouts import BOARDS, FLAT, PER_SHAPE

Paths = set[tuple[str, ...]]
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

    for view, layouts in VIEWS.items():
        selects = [
            _select(version, scan, _values(layouts[version.input.kind], present))
            for version, scan, present in files
            if version.input.kind in layouts
        ]
        _create(connection, view, {name: "varchar" for fields in layouts.values() for name in fields}, selects)

    # A row's cases stay together, so that the keys they share compress well in every later table.
    selects = [
        _select(version, scan, f"unnest([{', '.join(cases)}], recursive := true)")
        for version, scan, present in files
        if (cases := _cases(present))
    ]
    _create(connection, "raw_cases", {"case_index": "integer", **dict.fromkeys(CASE_FIELDS, "varchar")}, selects)


def _select(version: Version, scan: str, values: str) -> str:
    return f"select {version.version_id} as version_id, file_row_number + 1 as position, {values} from {scan}"


def _text(path: tuple[str, ...], present: Paths) -> str:
    return f"{'.'.join(map(identifier, path)) if path in present else 'null'}::varchar"


def _values(fields: Fields, present: Paths) -> str:
    return ", ".join(f"{_text(path, present)} as {name}" for name, path in fields.items())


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


def _create(connection: Connection, view: str, columns: Mapping[str, str], selects: list[str]) -> None:
    typed = {"version_id": "integer", "position": "bigint", **columns}
    empty = f"select {', '.join(f'null::{kind} as {name}' for name, kind in typed.items())} where false"
    connection.execute(f"create view {view} as " + " union all by name ".join(f"({sql})" for sql in [empty, *selects]))
