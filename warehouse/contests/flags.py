"""The flags on results that are about to be shown."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from warehouse.contests.lookup import rows_by
from warehouse.core.database import Connection, Row


def flags_by(
    connection: Connection, key: Literal["run_key", "attempt_key"], keys: Sequence[str]
) -> dict[str, list[Row]]:
    """Each kind of flag once, with an explanation. A key without any has an empty list."""
    has_key = key in connection.sql("from flags").columns  # Older releases' flags name only the run.
    table = "flags" if has_key else "(from flags join (select run_key, attempt_key from fact_runs) using (run_key))"
    found: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in sorted(rows_by(connection, table, key, keys), key=lambda row: (row["flag"], row["run_key"])):
        found[row[key]].setdefault(row["flag"], {"flag": row["flag"], "explanation": row["explanation"]})
    return defaultdict(list, {name: list(flags.values()) for name, flags in found.items()})
