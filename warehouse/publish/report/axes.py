"""Axes with round, labelled ticks."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from warehouse.core.units import readable_value

MOST_TICKS = 5
LOG_RATIO = 5
"""Values that span this ratio get a log scale: on a linear one, a slow first run flattens all the rest."""
MINUTE, HOUR, DAY = 60, 3600, 86400
TIME_STEPS = [
    *(MINUTE * n for n in (1, 5, 15)),
    *(HOUR * n for n in (1, 3, 6, 12)),
    *(DAY * n for n in (1, 2, 4, 7, 14)),
]
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: dict[float, str]
    is_log: bool = False

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        scale = math.log if self.is_log else float
        return (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))


def value_axis(lowest: float, highest: float, unit: str) -> Axis:
    is_log = lowest > 0 and highest >= LOG_RATIO * lowest
    ticks = _log_ticks(lowest, highest) if is_log else _linear_ticks(lowest, highest)
    return Axis(ticks[0], ticks[-1], {tick: readable_value(tick, unit) for tick in ticks}, is_log)


def _linear_ticks(lowest: float, highest: float) -> list[float]:
    # Labels have four digits, so finer steps would repeat one.
    least = max((highest - lowest) / (MOST_TICKS - 1), abs(highest) / 1000) or 1.0
    decade = 10.0 ** math.floor(math.log10(least))
    step = next(decade * factor for factor in (1, 2, 5, 10, 20) if decade * factor >= least)
    first = math.floor(lowest / step)
    return [step * number for number in range(first, max(math.ceil(highest / step), first + 1) + 1)]


def _log_ticks(lowest: float, highest: float) -> list[float]:
    first, last = math.floor(math.log10(lowest)), math.ceil(math.log10(highest))
    for factors in ((1, 2, 5), (1, 3)):
        ladder = [factor * 10.0**power for power in range(first - 1, last + 1) for factor in factors]
        start, end = max(tick for tick in ladder if tick <= lowest), min(tick for tick in ladder if tick >= highest)
        if len(ticks := [tick for tick in ladder if start <= tick <= end]) <= MOST_TICKS + 2:
            return ticks
    stride = math.ceil((last - first) / MOST_TICKS)
    return [10.0**power for power in range(first, last + stride, stride)]


def time_axis(start: datetime, end: datetime) -> Axis:
    """In seconds since the epoch, labelled in UTC."""
    low = start.timestamp()
    high = max(end.timestamp(), low + 2 * MINUTE)
    step = next((step for step in TIME_STEPS if high - low < step * MOST_TICKS), None)
    if step is None:
        return Axis(low, high, {month.timestamp(): f"{month:%b %Y}" for month in _month_starts(start, end)})
    form = "%b %d" if step >= DAY else "%H:%M" if high - low < DAY else "%b %d %Hh"
    ticks = range(math.ceil(low / step) * step, math.floor(high) + 1, step)
    return Axis(low, high, {tick: format(EPOCH + timedelta(seconds=tick), form) for tick in ticks})


def _month_starts(start: datetime, end: datetime) -> list[datetime]:
    first, last = start.year * 12 + start.month, end.year * 12 + end.month - 1
    stride = math.ceil((last - first + 1) / MOST_TICKS)
    return [datetime(month // 12, month % 12 + 1, 1, tzinfo=UTC) for month in range(first, last + 1, stride)]
