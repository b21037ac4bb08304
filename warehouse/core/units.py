"""Values in the units that a person reads."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any

from warehouse.errors import UsageError

SPANS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
NS_PER_UNIT = {"ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9}


def readable_ns(ns: float | None) -> str:
    """Four significant digits, as in `198.4 µs`."""
    if ns is None:
        return ""
    for name, size in (("ns", 1.0), ("µs", 1e3), ("ms", 1e6)):
        if ns < 999.95 * size:
            return f"{ns / size:.4g} {name}"
    return f"{ns / 1e9:.4g} s"


def readable_value(value: float | None, unit: str | None) -> str:
    if value is None:
        return ""
    if unit in NS_PER_UNIT:
        return readable_ns(value * NS_PER_UNIT[unit])
    return f"{value:.4g} {unit}" if 0 < abs(value) < 10 else f"{value:,.1f} {unit}"


def bound_of(timing: Mapping[str, Any], memory_gb_per_s: float | None) -> str | None:
    """Which peak it is nearer to: memory or compute. On an unknown GPU, under 100 FLOPs a byte counts as memory."""
    tflops, gb_per_s, share = (timing.get(name) for name in ("tflops", "gb_per_s", "share_of_peak"))
    if not (tflops and gb_per_s):
        return "compute" if tflops else "memory" if gb_per_s else None
    if share and memory_gb_per_s:
        return "memory" if math.isclose(share, gb_per_s / float(memory_gb_per_s)) else "compute"
    return "memory" if tflops * 1e3 < 100 * gb_per_s else "compute"


def readable_rate(tflops: float | None, gb_per_s: float | None, bound: str | None = None) -> str:
    """Bytes where memory is the bound or there is no formula for the arithmetic."""
    value, unit = (gb_per_s, "GB/s") if tflops is None or bound == "memory" else (tflops, "TFLOP/s")
    return "" if value is None else f"{value:,.0f} {unit}" if value >= 99.95 else f"{value:.3g} {unit}"


def readable_share(share: float | None) -> str:
    if share is None:
        return ""
    return f"{share:.0%}" if share >= 0.095 else f"{share:.1%}"


def readable_size(size: int | None) -> str:
    if size is None:
        return ""
    name, unit = next((unit for unit in (("GB", 1e9), ("MB", 1e6)) if size >= unit[1]), ("kB", 1e3))
    return f"{size / unit:,.1f} {name}"


def readable_time(moment: datetime | None) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M}" if moment else ""


def readable_age(moment: datetime | None, now: datetime) -> str:
    if moment is None:
        return ""
    seconds = max((now - moment).total_seconds(), 0)
    for name, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {name} ago"
    return f"{seconds:.0f} s ago"


def parse_duration_ms(given: str) -> float:
    """A bare number is refused, since seconds and milliseconds are both usual."""
    found = re.fullmatch(r"(\d{1,12}(?:\.\d*)?|\.\d+) ?(s|ms)", str(given).strip().lower())
    if not found or not float(found[1]):
        raise UsageError(f'"{given}" is not a length of time above 0. Write it with its unit, as in 2s or 500ms.')
    return float(found[1]) * NS_PER_UNIT[found[2]] / 1e6


def parse_time(given: str | date, now: datetime) -> datetime:
    """An ISO date or time, in UTC unless it has a zone, or a span back from now such as 7d."""
    text = given if isinstance(given, str) else given.isoformat()
    try:
        if span := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", text):
            return now - timedelta(**{SPANS[span[2]]: float(span[1])})
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
    except (ValueError, OverflowError):
        raise UsageError(
            f'"{text}" is not a time. Write 2025-11-20, 2025-11-20T14:30 or a span such as 12h, 7d or 2w.'
        ) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC)
