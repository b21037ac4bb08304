"""A list of kernels, and what each library would take for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from warehouse.errors import UsageError
from warehouse.timings.estimates.estimator import Estimate, Estimator
from warehouse.timings.estimates.shapes import Shape, shape_of

ACTIVATIONS = "bf16"


@dataclass(frozen=True)
class Kernel:
    name: str
    family: str | None
    axes: Mapping[str, Any]
    dtype: str | None
    calls: int = 1
    phase: str | None = None
    is_weight_only: bool = False
    """Whether its quantised weights are computed on in bf16."""
    has_tables: bool = True
    """False if its family's formulas describe it, and its family's tables do not."""


@dataclass(frozen=True)
class Choice:
    """Ways of doing the same work. The first that has tables is priced, or else the last."""

    ways: Sequence[Sequence[Kernel]]


def priced(estimator: Estimator, kernels: Sequence[Kernel], gpu: str) -> list[list[Estimate]]:
    """For each kernel, the libraries' estimates with the fastest first. With none, one that says why."""
    shapes: dict[int, Shape] = {}
    found = [[Estimate(gpu, reason="No library table has this operation.")] for _ in kernels]
    for number, kernel in enumerate(kernels):
        if kernel.family:
            try:
                shapes[number] = shape_of(kernel.family, kernel.axes, gpu, kernel.dtype)
            except UsageError as error:
                found[number] = [Estimate(gpu, reason=str(error))]
    for stand_in in (lambda shape: shape, _stand_in):
        asked = {number: other for number, shape in shapes.items() if (other := stand_in(shape))}
        for number, answers in zip(asked, estimator.estimate(list(asked.values())), strict=True):
            timed = [answer for answer in found[number] if answer.latency_ns]
            timed += [a for a in answers if a.latency_ns and a.library not in {each.library for each in timed}]
            is_first = asked[number] is shapes[number]
            found[number] = sorted(timed, key=lambda a: a.latency_ns or 0) or (answers if is_first else found[number])
    return found


def _stand_in(shape: Shape) -> Shape | None:
    """Another shape that does the same work, for the libraries that have no table of this one."""
    if shape.dtype in ("fp16", "bf16") and shape.family == "collective":
        return replace(shape, dtype="fp16" if shape.dtype == "bf16" else "bf16")
    window, axes = shape.axes.get("window"), {name: size for name, size in shape.axes.items() if name != "window"}
    if window and (shape.family == "attention_decode" or window >= axes["kv_len"]):
        return replace(shape, axes=axes | {"kv_len": min(window, axes["kv_len"])})
    return None
