"""A cohort's records as the coordinates of a step chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from warehouse.publish.report.axes import time_axis, value_axis
from warehouse.publish.report.contents import Record


@dataclass(frozen=True)
class Curve:
    width: ClassVar[int] = 440
    height: ClassVar[int] = 220
    left: ClassVar[int] = 84
    right: ClassVar[int] = 404
    top: ClassVar[int] = 16
    bottom: ClassVar[int] = 194

    path: str
    dots: list[tuple[float, float, Record]]
    time_ticks: list[tuple[float, str]]
    value_ticks: list[tuple[float, str]]
    deadline_x: float | None
    is_log: bool


def record_curve(records: Sequence[Record], unit: str, deadline: datetime | None) -> Curve:
    """The records come oldest first. The last one's step runs on to the cohort's newest run."""
    start, end = records[0].set_at, records[-1].last_run_at
    ends = records[0].value, records[-1].value
    times, values = time_axis(start, end), value_axis(min(ends), max(ends), unit)

    def x(seconds: float) -> float:
        return round(Curve.left + times.share(seconds) * (Curve.right - Curve.left), 1)

    def y(value: float) -> float:
        return round(Curve.bottom - values.share(value) * (Curve.bottom - Curve.top), 1)

    dots = [(x(record.set_at.timestamp()), y(record.value), record) for record in records]
    steps = "".join(f"H{across}V{down}" for across, down, _ in dots[1:])
    return Curve(
        path=f"M{dots[0][0]} {dots[0][1]}{steps}H{x(end.timestamp())}",
        dots=dots,
        time_ticks=[(x(tick), label) for tick, label in times.ticks.items()],
        value_ticks=[(y(tick), label) for tick, label in values.ticks.items()],
        deadline_x=x(deadline.timestamp()) if deadline and start <= deadline <= end else None,
        is_log=values.is_log,
    )
