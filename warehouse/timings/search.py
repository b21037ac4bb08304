"""What `kwh find` is asked, and how far a shape is from it."""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

from warehouse.errors import UsageError

COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
MOST_SHAPES = 32
NO_WINDOW = ("window", "none")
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
    """A value may be several, separated by commas."""
    gpu: str | None = None
    dtype: str | None = None
    source: str | None = None
    licence: str | None = None
    top: int = 3
    cohorts: int = 10
    library: str | None = None
    ranges: Sequence[Range] = ()
    version: str | None = None
    all_versions: bool = False
    scaling: str | None = None

    @property
    def asked(self) -> list[str]:
        return list(dict.fromkeys([*self.axes, *(each.axis for each in self.ranges)]))

    @property
    def shapes(self) -> list[dict[str, str]]:
        """Every combination of the listed values."""
        choices = [values_in(value) for value in self.axes.values()]
        if (count := math.prod(map(len, choices))) > MOST_SHAPES:
            raise UsageError(f"The lists make {count:,} shapes, and at most {MOST_SHAPES} are searched. Give a range.")
        return [dict(zip(self.axes, values, strict=True)) for values in product(*choices)]


def values_in(text: str) -> list[str]:
    """A text such as [1,2] is one value."""
    return list(dict.fromkeys(text.split(","))) if re.fullmatch(r"[\w.]+(,[\w.]+)+", text) else [text]


class Offset(NamedTuple):
    distance: float
    """Summed over the axes, how many doublings apart the sizes are. Infinite if one is missing."""
    side: str
    """smaller, larger or different."""


def offset(axes: Mapping[str, Any], wanted: Mapping[str, str]) -> Offset:
    distance = growth = 0.0
    for name, value in wanted.items():
        if (name, value) == NO_WINDOW:
            distance += OTHER_AXIS if axes.get(name) else 0
            continue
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
