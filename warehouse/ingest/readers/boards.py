"""Entries of a ranked board, whose places change far more often than their results."""

from collections.abc import Collection
from typing import Any


def without_standing(entry: Any, relative_fields: Collection[str]) -> tuple[Any, int | None]:
    """An entry without its rank and the other fields that move while its result stays, and that rank if it is one."""
    if not isinstance(entry, dict):
        return entry, None
    steady = {name: value for name, value in entry.items() if name != "rank" and name not in relative_fields}
    try:
        rank = float(entry.get("rank"))  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return steady, None
    return steady, round(rank) if 0 <= rank < 2**31 - 1 else None
