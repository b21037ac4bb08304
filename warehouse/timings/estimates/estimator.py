"""Each library's time for a shape: choosing the slice to ask, and holding its answer to the hardware."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np

from warehouse.core.database import Connection, Row
from warehouse.core.wording import readable_values
from warehouse.kernels.dtypes import dtype_name
from warehouse.kernels.families import FAMILIES, NO_WINDOW
from warehouse.kernels.gpus import is_named, own_figures
from warehouse.kernels.roofline import Work, rooflines
from warehouse.timings.estimates.shapes import Shape
from warehouse.timings.estimates.slices import Slice, covered_gpus, read_slices
from warehouse.timings.unloaded import how_to_load

FURTHEST_BEYOND = 3.0
"""In doublings outside the measured sizes, summed over the axes."""
FURTHEST_SWEEP = 4.0
OPTION_DEFAULTS = {
    "bias": False,
    "static_scale": False,
    "gated": True,
    "absorbed": False,
    "includes_quantisation": False,
    "indexer": True,
}
"""What a slice that does not state one of these has."""
ON_SWEEP, INSIDE, OUTSIDE, TOO_FAR = range(4)


@dataclass(frozen=True)
class Estimate:
    gpu: str | None
    library: str | None = None
    slice: Slice | None = None
    latency_ns: float | None = None
    low_ns: float | None = None
    high_ns: float | None = None
    basis: str | None = None
    reason: str | None = None
    """Why there is no time."""
    is_on_sweep: bool = False
    rests_on: Sequence[int] = field(default=(), repr=False)
    least_ns: float | None = None
    """What the GPU's peaks allow."""

    def at_least(self, least_ns: float | None) -> "Estimate":
        """A measurement stays as it is."""
        if not (least_ns and self.latency_ns and self.low_ns and self.high_ns) or self.basis == "measured":
            return replace(self, least_ns=least_ns)
        growth = max(least_ns / self.latency_ns, 1)
        low_ns, high_ns = max(self.low_ns * growth, least_ns), self.high_ns * growth
        latency_ns = max(self.latency_ns, least_ns)
        return replace(self, latency_ns=latency_ns, low_ns=low_ns, high_ns=high_ns, least_ns=least_ns)

    def points(self) -> list[Row]:
        """The measured shapes that weigh most in it."""
        if not (self.slice and self.latency_ns):
            return []
        surface, names = self.slice.surface, FAMILIES[self.slice.family].sizes
        return [
            {
                "axes": {n: int(size) for n, size in zip(names, surface.points[at], strict=True) if size != NO_WINDOW},
                "latency_ns": float(surface.ns[at]),
            }
            for at in dict.fromkeys(self.rests_on[: 2 if self.is_on_sweep else None])
        ]


class Estimator:
    """Keeps what it has read, so that many shapes cost little more than one."""

    def __init__(self, connection: Connection, *, for_serving: bool = False) -> None:
        """`for_serving` takes an older version over a newer one that was timed eagerly or scales in another way."""
        self.connection, self.for_serving = connection, for_serving
        self.gpus = {row["gpu"]: row for row in covered_gpus(connection)}
        self.dtype_name = cache(lambda text: dtype_name(connection, text))
        self.figures = cache(lambda gpu, name: own_figures(connection, self.gpus[gpu], name))
        """Of a GPU that has tables, for the name that it was asked by."""
        self.how_to_load = cache(partial(how_to_load, connection))
        self.slices = cache(partial(read_slices, connection))

    def gpus_named(self, name: str) -> list[str]:
        """A whole product name means that one alone. A word such as h100 means all that have it."""
        name = " ".join(name.split())
        fitting = [gpu for gpu, row in self.gpus.items() if is_named(row, name)]
        return [gpu for gpu in self.gpus if " " in name and gpu.casefold() == name.casefold()] or fitting

    def estimate(self, shapes: Sequence[Shape]) -> list[list[Estimate]]:
        """For each shape, an estimate for each GPU of that name and each library, the fastest first."""
        groups, found = defaultdict(list), list[list[Estimate]]([] for _ in shapes)
        for number, shape in enumerate(shapes):
            kind = shape.family, shape.gpu, shape.dtype, shape.library, shape.version, *sorted(shape.options.items())
            groups[kind].append(number)
        for numbers in groups.values():
            for answers in self._alike(shapes[numbers[0]], np.array([shapes[number].sizes for number in numbers])):
                for number, answer in zip(numbers, answers, strict=True):
                    found[number].append(answer)
        self._hold_to_peaks(shapes, found)
        return [sorted(each, key=lambda one: (one.gpu or "", one.latency_ns or np.inf)) for each in found]

    def _hold_to_peaks(self, shapes: Sequence[Shape], found: list[list[Estimate]]) -> None:
        works = {}
        for number, shape in enumerate(shapes):
            for place, answer in enumerate(found[number]):
                if (piece := answer.slice) and answer.latency_ns:
                    axes, gpu = piece.axes_at(shape.axes), self.figures(piece.gpu, shape.gpu)
                    works[number, place] = Work(shape.family, axes, piece.input_dtype or piece.dtype, piece.dtype, gpu)
        for (number, place), roofline in zip(works, rooflines(self.connection, list(works.values())), strict=True):
            found[number][place] = found[number][place].at_least(roofline.least_ns)

    def _alike(self, shape: Shape, sizes: Any) -> list[list[Estimate]]:
        """Shapes that differ only in their sizes. Older versions are read only where the newest leave a gap."""
        named = self.gpus_named(shape.gpu)
        gpus = tuple(gpu for gpu in named if shape.family in self.gpus[gpu]["families"])
        dtype = self.dtype_name(shape.dtype)
        if not gpus:
            having = [gpu for gpu, row in self.gpus.items() if shape.family in row["families"]]
            hint = f"These GPUs have one: {'; '.join(having)}." if having else "Run `kwh refresh aiconfigurator aiter`."
            hint = self.how_to_load(shape.gpu) or hint
            reason = f'No table of {shape.family} is for "{shape.gpu}". {hint}'
            return [[Estimate(shape.gpu, reason=reason)] * len(sizes)]
        slices = self.slices(shape.family, gpus, dtype.removesuffix("_block"))
        wanted = [piece for piece in slices if (piece.version == shape.version if shape.version else piece.is_latest)]
        answers = self._answers(shape, dtype, wanted, sizes)
        has_gap = any(not self._settles(answer, dtype) for found in answers.values() for answer in found)
        if not shape.version and has_gap:
            answers = self._answers(shape, dtype, slices, sizes)
        found = list(answers.values())
        if unloaded := self.how_to_load(shape.gpu, only_if_left_out=bool(found)):
            return [*found, [Estimate(gpus[-1], reason=unloaded)] * len(sizes)]
        return found or [[Estimate("; ".join(gpus), reason=self._why_no_table(shape, gpus))] * len(sizes)]

    def _settles(self, answer: Estimate, dtype: str) -> bool:
        """Whether no older version could rank before it."""
        nearness = ON_SWEEP if answer.is_on_sweep else INSIDE
        return bool(answer.slice and answer.latency_ns and not any(self._drawbacks(answer.slice, dtype, nearness)))

    def _answers(
        self, shape: Shape, dtype: str, slices: Sequence[Slice], sizes: Any
    ) -> dict[tuple[str, str], list[Estimate]]:
        by_maker = defaultdict(list)
        for piece in slices:
            if shape.library in (None, piece.library):
                by_maker[piece.gpu, piece.library].append(piece)
        return {maker: self._best(shape, dtype, pieces, sizes) for maker, pieces in by_maker.items()}

    def _best(self, shape: Shape, dtype: str, pieces: Sequence[Slice], sizes: Any) -> list[Estimate]:
        fitting = [piece for piece in pieces if not mismatches(piece, shape.options, dtype)]
        nearest = min(pieces, key=lambda piece: len(mismatches(piece, shape.options, dtype)))
        reason = f"It has no table with {' and '.join(mismatches(nearest, shape.options, dtype))}."
        best = [Estimate(nearest.gpu, nearest.library, reason=reason)] * len(sizes)
        ranks: list[tuple[Any, ...]] = [(2,)] * len(sizes)
        for piece in sorted(fitting, key=lambda piece: self._rank(piece, dtype, ON_SWEEP)):
            possible = {nearness: self._rank(piece, dtype, nearness) for nearness in range(TOO_FAR + 1)}
            if open_ := [number for number, rank in enumerate(ranks) if possible[ON_SWEEP] < rank]:
                for number, (nearness, answer) in zip(open_, self._predicted(piece, sizes[open_]), strict=True):
                    if possible[nearness] < ranks[number]:
                        best[number], ranks[number] = answer, possible[nearness]
        return best

    def _drawbacks(self, piece: Slice, dtype: str, nearness: int) -> tuple[bool, ...]:
        """What makes a slice give way to an older version's, the weightiest first."""
        return (
            nearness == TOO_FAR,
            self.for_serving and piece.scales_unlike(dtype),
            self.for_serving and piece.is_eager,
            piece.family == "moe" and nearness != ON_SWEEP,  # A newer table often has other models' layers alone.
        )

    def _rank(self, piece: Slice, dtype: str, nearness: int) -> tuple[Any, ...]:
        """The slice with the least rank answers."""
        return (
            *self._drawbacks(piece, dtype, nearness),
            not piece.is_latest,
            -piece.age,
            piece.scales_unlike(dtype),
            piece.is_eager,
            piece.input_dtype != piece.dtype,
            nearness,
            *piece.tie_breakers,
        )

    def _predicted(self, piece: Slice, sizes: Any) -> list[tuple[int, Estimate]]:
        found = piece.surface.predict(sizes)
        low, high = found.ns * np.exp(-found.error), found.ns * np.exp(np.minimum(found.error, 10))
        answers = []
        for at in range(len(sizes)):
            if found.beyond[at] > FURTHEST_BEYOND or found.distance[at] > FURTHEST_SWEEP:
                answers.append((TOO_FAR, Estimate(piece.gpu, piece.library, piece, reason=_too_far(piece, sizes[at]))))
                continue
            is_outside, is_on_sweep = found.beyond[at] > 0, bool(found.is_on_sweep[at])
            basis = "measured" if found.is_measured[at] else "extrapolated" if is_outside else "interpolated"
            times, rests_on = (float(found.ns[at]), float(low[at]), float(high[at])), found.rests_on[at].tolist()
            answer = Estimate(piece.gpu, piece.library, piece, *times, basis, None, is_on_sweep, rests_on)
            answers.append((ON_SWEEP if is_on_sweep else OUTSIDE if is_outside else INSIDE, answer))
        return answers

    def _why_no_table(self, shape: Shape, gpus: tuple[str, ...]) -> str:
        tables = {(piece.dtype, piece.library, piece.version) for piece in self.slices(shape.family, gpus)}
        for number, name in enumerate(("dtype", "library", "version")):
            if (asked := getattr(shape, name)) is not None:
                stem = self.dtype_name(asked).removesuffix("_block") if name == "dtype" else None
                kept = {row for row in tables if (row[0].startswith(stem) if stem else row[number] == asked)}
                if not kept:
                    others = readable_values({row[number] for row in tables}, 20)
                    return (
                        f"No trusted table of {shape.family} on this GPU has the {name} {asked}. These exist: {others}."
                    )
                tables = kept
        return "No table here has all its sizes and was judged."


def mismatches(piece: Slice, options: Mapping[str, Any], dtype: str) -> list[str]:
    lacking = ["block scaling"] if dtype.endswith("_block") and piece.scaling != "block" else []
    for name, value in options.items():
        if piece.options.get(name, OPTION_DEFAULTS.get(name)) != value:
            told = {"window": "a window" if value else "no window", "cached": f"{value} cached tokens"}
            lacking.append(told.get(name, f"{name}={value}"))
    return lacking


def _too_far(piece: Slice, sizes: Any) -> str:
    spans = zip(FAMILIES[piece.family].sizes, sizes, piece.surface.least, piece.surface.most, strict=True)
    outside = [
        f"{name} from {least:,.0f} to {most:,.0f}" for name, size, least, most in spans if not least <= size <= most
    ]
    reason = "It is too far from any measured shape."
    return f"{reason} The table has {', '.join(outside)}." if outside else reason
