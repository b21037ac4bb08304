"""What an id stands for, and all that the warehouse holds about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from warehouse.core.database import Connection, Row, column, rows
from warehouse.errors import WarehouseError

DIGEST = re.compile(r"(?:sha256:)?([0-9a-f]{4,64})…?")
FORMS = (
    "a run or implementation digest (or its first characters), a run_key, or a submission as SOURCE:ID or submission/ID"
)
MOST_SLOTS = 1_000
"""A short list of values lets DuckDB skip rows, and a long one is slow to prepare."""
DIMENSIONS = ("operation", "workload", "protocol", "environment", "implementation")


@dataclass(frozen=True)
class Subject:
    name: str
    runs: list[Row]
    """Rows of `results` with their metric's `higher_is_better`, the best first."""
    attempts: list[Row]


def meanings(connection: Connection, name: str) -> list[str]:
    """Sources number their submissions apart, so submission/ID may stand for several."""
    bare = re.fullmatch(r"submission[/-](\d+)", name.strip())
    query = "select distinct source || ':' || submission_id from fact_attempts where submission_id = ? order by 1"
    return (column(connection, query, [bare[1]]) if bare else []) or [name.strip()]


def look_up(connection: Connection, name: str) -> Subject:
    name, *others = meanings(connection, name)
    if others:
        raise WarehouseError(f"Several sources have a submission of that number. Give {' or '.join([name, *others])}.")
    source, _, submission = name.partition(":")
    if digest := DIGEST.fullmatch(name.lower()):
        found = _by_digest(connection, f"sha256:{digest[1]}")
    else:
        found = _run_keys(connection, "run_key", [name])
    attempt_keys = sorted({attempt for _, attempt in found})
    if not found:
        attempt_keys = column(
            connection,
            "select attempt_key from fact_attempts where (source = ? and submission_id = ?) or attempt_key = ?",
            [source, submission, name],
        )
        if not attempt_keys:
            raise WarehouseError(f'Nothing is known as "{name}". Give {FORMS}.')
        found = _run_keys(connection, "attempt_key", attempt_keys)
    runs = rows_by(connection, "results", "run_key", [run for run, _ in found])
    cohorts = rows_by(connection, "dim_cohorts", "comparison_key", [run["comparison_key"] for run in runs])
    directions = {cohort["comparison_key"]: cohort["higher_is_better"] for cohort in cohorts}
    runs = [run | {"higher_is_better": directions[run["comparison_key"]]} for run in runs]
    runs.sort(
        key=lambda r: (r["value"] is None, (r["value"] or 0) * (-1 if r["higher_is_better"] else 1), r["run_key"])
    )
    attempts = sorted(rows_by(connection, "fact_attempts", "attempt_key", attempt_keys), key=lambda a: a["attempt_key"])
    return Subject(name, runs, attempts)


def _by_digest(connection: Connection, prefix: str) -> list[tuple[Any, ...]]:
    matches = connection.execute(
        """
        (select distinct 'run_digest', run_digest from fact_runs where starts_with(run_digest, $1) limit 4)
        union all
        (select 'implementation_digest', implementation_digest from dim_implementations
         where starts_with(implementation_digest, $1) limit 4)
        """,
        [prefix],
    ).fetchall()
    if len(matches) > 1:
        some = ", ".join(digest[: len(prefix) + 6] for _, digest in matches[:4])
        raise WarehouseError(f"{prefix} is ambiguous: it starts {some}. Give more of the digest.")
    return [run for kind, digest in matches for run in _run_keys(connection, kind, [digest])]


def _run_keys(connection: Connection, key: str, values: Sequence[str]) -> list[tuple[Any, ...]]:
    """Each matching run's key, with its attempt's."""
    query = f"select run_key, attempt_key from fact_runs where {key} in {_slots(values)}"
    return connection.execute(query, values).fetchall()


def _slots(values: Sequence[Any]) -> str:
    return f"({', '.join('?' * len(values))})"


def rows_by(connection: Connection, table: str, key: str, values: Sequence[Any]) -> list[Row]:
    values = list(dict.fromkeys(values))
    if len(values) > MOST_SLOTS:
        return rows(connection, f"from {table} where {key} in (select unnest(?::varchar[]))", [values])
    return rows(connection, f"from {table} where {key} in {_slots(values)}", values) if values else []


def dimensions(connection: Connection, runs: Sequence[Row]) -> dict[str, Row]:
    """The row of each dimension that these runs name, by digest."""
    return {
        row[f"{name}_digest"]: row
        for name in DIMENSIONS
        for row in rows_by(connection, f"dim_{name}s", f"{name}_digest", [run[f"{name}_digest"] for run in runs])
    }
