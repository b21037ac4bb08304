"""Line charts as coordinates: libraries against a size, and a series against its commits."""

import math
from collections.abc import Mapping, Sequence

from warehouse.publish.report.axes import MOST_TICKS, Axis, value_axis
from warehouse.publish.report.contents import Lines
from warehouse.publish.report.curve import Curve


def size_chart(title: str, caption: str, lines: Mapping[str, Sequence[tuple[float, float]]], unit: str) -> Lines:
    sizes = [x for points in lines.values() for x, _ in points]
    first, last = math.floor(math.log2(min(sizes))), math.ceil(math.log2(max(sizes)))
    ticks = {
        2.0**power: f"{2**power:,}" for power in range(first, last + 1, math.ceil((last - first + 1) / MOST_TICKS))
    }
    top = value_axis(0, max(y for points in lines.values() for _, y in points), unit)
    values = Axis(top.low, top.high, {tick: f"{tick:,.10g}" for tick in top.ticks})
    return _chart(title, caption, lines, Axis(2.0**first, 2.0**last, ticks, is_log=True), values, [])


def history_chart(
    title: str, caption: str, points: Sequence[tuple[str, float]], changes: Sequence[int], unit: str
) -> Lines:
    """Each point is a commit and its value."""
    values, count = [value for _, value in points], len(points)
    ticks = {float(index): points[index][0][:7] for index in range(0, count, math.ceil(count / 4))}
    axis = value_axis(min(values), max(values), unit)
    if unit != "ns":
        axis = Axis(axis.low, axis.high, {tick: f"{tick:,.5g}" for tick in axis.ticks}, axis.is_log)
    return _chart(title, caption, {"": list(enumerate(values))}, Axis(0, max(count - 1, 1), ticks), axis, changes)


def _chart(
    title: str,
    caption: str,
    lines: Mapping[str, Sequence[tuple[float, float]]],
    across: Axis,
    up: Axis,
    marks: Sequence[float],
) -> Lines:
    def x(value: float) -> float:
        return round(Curve.left + across.share(value) * (Curve.right - Curve.left), 1)

    def y(value: float) -> float:
        return round(Curve.bottom - up.share(value) * (Curve.bottom - Curve.top), 1)

    return Lines(
        title,
        caption,
        {name: "M" + "L".join(f"{x(a)} {y(b)}" for a, b in points) for name, points in lines.items()},
        [(x(tick), label) for tick, label in across.ticks.items()],
        [(y(tick), label) for tick, label in up.ticks.items()],
        list(map(x, marks)),
    )
