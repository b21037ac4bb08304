"""What the page's script hands to Plotly for a cohort's records and for a series of commits."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from warehouse.core.units import NS_PER_UNIT, readable_time, readable_value
from warehouse.projects.history import HistoryPoint
from warehouse.projects.series import short
from warehouse.report.contents import Record

LOG_RATIO = 8


def record_chart(records: Sequence[Record], unit: str, deadline: datetime | None) -> dict[str, Any]:
    """The records come oldest first. The last one's step runs on to the cohort's newest run."""
    start, end = records[0].set_at, records[-1].last_run_at
    return _values([record.value for record in records], unit) | {
        "x": [_moment(record.set_at) for record in records],
        "until": _moment(end),
        "text": [
            f"{readable_value(r.value, unit)}, {readable_time(r.set_at)}, {(r.author or '')[:60]}" for r in records
        ],
        "hollow": [record.kind == "same_code" for record in records],
        "marks": [{"x": _moment(deadline), "text": "deadline"}] if deadline and start <= deadline <= end else [],
    }


def history_chart(points: Sequence[HistoryPoint]) -> dict[str, Any]:
    unit, changed = points[0]["unit"], [(at, point) for at, point in enumerate(points) if point["is_change"]]
    return _values([point["value"] or 0 for point in points], unit) | {
        "commits": [short(point["commit"]) for point in points],
        "text": [f"{readable_value(point['value'], unit)} at {point['commit'][:60]}" for point in points],
        "marks": [{"x": at, "text": short(p["commit"]), "verdict": p["verdict"]} for at, p in changed],
    }


def _values(values: Sequence[float], unit: str) -> dict[str, Any]:
    """Times are in the unit that suits the least of them."""
    scale = 1.0
    if unit in NS_PER_UNIT:
        suited = max(
            (name for name, ns in NS_PER_UNIT.items() if ns <= max(min(values) * NS_PER_UNIT[unit], 1)),
            key=NS_PER_UNIT.__getitem__,
        )
        scale, unit = NS_PER_UNIT[unit] / NS_PER_UNIT[suited], suited.replace("us", "µs")
    is_log = 0 < LOG_RATIO * min(values) <= max(values)
    return {"y": [float(f"{value * scale:.5g}") for value in values], "unit": unit, "isLog": is_log}


def _moment(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S}"
