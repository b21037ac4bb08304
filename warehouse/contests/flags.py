"""The flags on results that are about to be shown."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, TypedDict

from warehouse.contests.lookup import rows_by
from warehouse.core.database import Connection


class Flag(TypedDict):
    flag: str
    explanation: str


def flags_by(
    connection: Connection, key: Literal["run_key", "attempt_key"], keys: Sequence[str]
) -> dict[str, list[Flag]]:
    """Each kind of flag once, with an explanation. A key without any has an empty list."""
    found: dict[str, dict[str, Flag]] = defaultdict(dict)
    for row in sorted(rows_by(connection, "flags", key, keys), key=lambda row: (row["flag"], row["run_key"])):
        found[row[key]].setdefault(row["flag"], {"flag": row["flag"], "explanation": row["explanation"]})
    return defaultdict(list, {name: list(flags.values()) for name, flags in found.items()})
