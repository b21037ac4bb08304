"""One timing in full."""

import json
import re

from warehouse.core.database import Connection, Row, column, rows
from warehouse.rights import terms_of

KEY = re.compile(r"\w+:([0-9a-f]{10})[0-9a-f]{12}")


def timing(connection: Connection, key: str) -> Row | None:
    """Its row of `timings` with its terms, or None if that is no timing's key, past or present."""
    if not (parts := KEY.fullmatch(key.strip())):
        return None
    query = "from timings where starts_with(workload_digest, ?) and run_key is null and timing_key = ?"
    if not (found := rows(connection, query, [f"sha256:{parts[1]}", parts[0]])):
        renamed = _renamed(connection, parts[0])
        return timing(connection, renamed) if renamed else None
    row, (source,) = found[0], rows(connection, "from dim_sources where source = ?", [found[0]["source"]])
    return {
        **row,
        **{name: json.loads(row[name] or "{}") for name in ("axes", "labels")},
        "fault": _fault(connection, row),
        "title": source["title"],
        **terms_of({**row, "is_unlicensed": False}, source),
    }


def _renamed(connection: Connection, key: str) -> str | None:
    return next(iter(column(connection, "select timing_key from build.renamed_keys([?::varchar])", [key])), None)


def _fault(connection: Connection, row: Row) -> str | None:
    """Why its slice cannot be trusted."""
    if row["ineligible_reason"] not in ("IMPOSSIBLE", "SUSPECT_TABLE"):
        return None
    shared = ("source", "input", "operation", "gpu", "library", "version", "implementation", "timer")
    wanted = {name: row[name] for name in (*shared, "dtype", "input_dtype", "scaling")}
    wanted["is_windowed"] = row["window"] is not None
    same = " and ".join(f"{name} is not distinct from ${name}" for name in wanted)
    found = rows(connection, f"select reason, explanation from timing_faults where {same} order by slice_key", wanted)
    return "{reason}: {explanation}".format(**found[0]) if found else None
