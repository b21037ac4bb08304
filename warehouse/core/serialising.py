"""Rows as JSON can hold them."""

import math
from collections.abc import Sequence
from datetime import date, time
from decimal import Decimal
from typing import Any


def unique_names(names: Sequence[str]) -> list[str]:
    return [name if name not in names[:n] else f"{name}_{n + 1}" for n, name in enumerate(names)]


def as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    return value if value is None or isinstance(value, str | int) else str(value)
