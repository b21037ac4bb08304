"""Bounding an answer for an agent."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from warehouse.core.database import Connection, Row, column, rows
from warehouse.core.serialising import as_json

MOST_ROWS = 200
MOST_CHARACTERS = 60_000
LONGEST_TEXT = 4_000
KEPT_EMPTY = ("latency_ns", "prefill_ms", "decode_step_ms", "tpot_ms")
"""That these are unknown is itself an answer."""


def reply(connection: Connection, found: Sequence[Mapping[str, Any]], notes: Sequence[str]) -> Row:
    """The first rows that fit, without their empty values, and the terms of their sources."""
    kept, size = [], 0
    for row in found[:MOST_ROWS]:
        short = _shortened(as_json(row))
        if (size := size + len(json.dumps(short))) > MOST_CHARACTERS:
            break
        kept.append(short)
    if is_cut := len(kept) < len(found):
        notes = [*notes, f"Only the first {len(kept)} rows are here. Narrow the question for others."]
    named = {row["source"] for row in found[: len(kept)] if isinstance(row.get("source"), str)}
    sources = sorted(named) or column(connection, "select distinct source from load_report")
    terms = rows(
        connection,
        "select source, licence, attribution, rights from dim_sources where list_contains(?::varchar[], source)",
        [sources],
    )
    return {"rows": kept, "is_cut": is_cut, "notes": list(notes), "terms": terms}


def _shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items() if item is not None or key in KEPT_EMPTY}
    if isinstance(value, list):
        return [*map(_shortened, value[:MOST_ROWS]), *(["…"] if value[MOST_ROWS:] else [])]
    return value[:LONGEST_TEXT] + "…" if isinstance(value, str) and len(value) > LONGEST_TEXT else value
