"""Estimates along one axis, for a plot."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from warehouse.errors import UsageError, WarehouseError
from warehouse.kernels.families import FAMILIES
from warehouse.kernels.names import axis_meant
from warehouse.timings.estimates.estimator import Estimate, Estimator
from warehouse.timings.estimates.shapes import MissingAxesError, Shape, shape_of

STEPS = 200


@dataclass(frozen=True)
class Curve:
    shape: Shape
    axis: str
    lines: Mapping[str, list[tuple[int, Estimate]]]
    """For each library, each size with its estimate."""


def curve_through(estimator: Estimator, shape: Shape, axis: str) -> Curve:
    """Over the measured sizes of that axis, and on to the shape's own."""
    (answers,) = estimator.estimate([shape])
    if not (asked := [answer for answer in answers if answer.slice]):
        raise WarehouseError(f"There is nothing to plot. {answers[0].reason}")
    column, lines = FAMILIES[shape.family].sizes.index(axis), defaultdict(list)
    moving = [axis, "kv_len"] if axis == "q_len" and shape.axes.get("kv_len") == shape.axes[axis] else [axis]
    for answer in asked:
        assert answer.slice
        measured = {shape.axes[axis], *answer.slice.points[:, column].tolist()}
        sizes = sorted(measured | set(np.geomspace(min(measured), max(measured), STEPS).round().astype(int).tolist()))
        fixed = replace(shape, gpu=answer.slice.gpu, library=answer.library, version=answer.slice.version)
        shapes = [replace(fixed, axes={**shape.axes, **dict.fromkeys(moving, size)}) for size in sizes]
        name = " ".join(filter(None, [answer.library, answer.slice.version]))
        if any(other.gpu != answer.gpu for other in asked):
            name += f" on {answer.gpu}"
        for size, (found, *_) in zip(sizes, estimator.estimate(shapes), strict=True):
            if found.latency_ns:
                lines[name].append((size, found))
    return Curve(shape, axis, lines)


def plotted_shape(
    operation: str, axes: Mapping[str, Any], filters: Mapping[str, str | None], along: str | None
) -> tuple[Shape, str, bool]:
    """The shape, the axis to draw, and whether that axis was given. If one size is left out, it is the axis."""
    try:
        shape, lacking = shape_of(operation, axes, **filters), None
    except MissingAxesError as error:
        if error.names[1:] or error.names[0] not in FAMILIES[error.family].sizes:
            raise
        lacking = error.names[0]
        shape = shape_of(operation, {**axes, lacking: axes.get("kv_heads", 1) if lacking == "heads" else 1}, **filters)
    sizes = [name for name in FAMILIES[shape.family].sizes if name in shape.axes]
    axis = lacking or axis_meant(along or sizes[0], [shape.family])
    if axis not in sizes:
        raise UsageError(f'--along takes one of {", ".join(sizes)}, and not "{along}".')
    return shape, axis, not lacking
