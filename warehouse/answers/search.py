"""What `kwh find` is asked, and how far a shape is from it."""

import math
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from warehouse.errors import UsageError

COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
OTHER_AXIS = 2
"""Each axis that differs at all counts as this many doublings, so that neighbours along one axis come first."""


class Range(NamedTuple):
    axis: str
    comparison: str
    limit: float

    def holds(self, axes: Mapping[str, Any]) -> bool:
        value: Any = axes.get(self.axis)
        return type(value) in (int, float) and bool(COMPARISONS[self.comparison](value, self.limit))

    def __str__(self) -> str:
        return f"{self.axis}{self.comparison}{self.limit:.15g}"


@dataclass(frozen=True)
class Search:
    operation: str
    """A family or a synonym of one, or part of an operation's or a board's name."""
    axes: Mapping[str, str] = field(default_factory=dict)
    gpu: str | None = None
    dtype: str | None = None
    source: str | None = None
    licence: str | None = None
    top: int = 3
    cohorts: int = 10
    library: str | None = None
    ranges: Sequence[Range] = ()
    scaling: str | None = None

    @property
    def asked(self) -> list[str]:
        return list(dict.fromkeys([*self.axes, *(each.axis for each in self.ranges)]))


def parse_axes(texts: Iterable[str]) -> tuple[dict[str, str], list[Range]]:
    axes, ranges = {}, []
    for text in texts:
        if not (parts := re.fullmatch(r"([^<>=]+)(=|>=|<=|>|<)([^<>=]+)", text)):
            raise UsageError(
                f""" "{text}" is not an axis. Write it as in m=1024, or in quotes as in 'm>=1024'.""".strip()
            )
        name, comparison, value = (part.strip() for part in parts.groups())
        if comparison == "=":
            axes[name.lower()] = str(int(value)) if value.isascii() and value.isdecimal() else value
        elif re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", value):
            ranges.append(Range(name.lower(), comparison, float(value)))
        else:
            raise UsageError(f'"{text}" is not a range, since "{value}" is no number.')
    return axes, ranges


class Offset(NamedTuple):
    distance: float
    """Summed over the axes, how many doublings apart the sizes are. Infinite if one is missing."""
    side: str
    """smaller, larger or different."""


def offset(axes: Mapping[str, Any], wanted: Mapping[str, str]) -> Offset:
    distance = growth = 0.0
    for name, value in wanted.items():
        if axes.get(name) is None:
            return Offset(math.inf, "different")
        if (found := str(axes[name]).lower()) == value.lower():
            continue
        if value.isdecimal() and found.isdecimal():
            doublings = math.log2(int(found) + 1) - math.log2(int(value) + 1)
            distance, growth = distance + OTHER_AXIS + abs(doublings), growth + doublings
        else:
            distance += OTHER_AXIS
    return Offset(distance, "smaller" if growth < 0 else "larger" if growth > 0 else "different")
