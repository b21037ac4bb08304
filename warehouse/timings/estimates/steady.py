"""A library's time for a kernel inside a server, which must not fall as the batch or the context grows.

So one slice answers for every load, and its times are smoothed. docs/models.md has the reasons.
"""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import product
from math import prod
from statistics import median_low

import numpy as np

from warehouse.kernels.dtypes import dtype_bytes
from warehouse.kernels.families import ESTIMATED, FAMILIES, Array, Sizes
from warehouse.timings.estimates.estimator import FURTHEST_SWEEP, Estimate, Estimator, mismatches
from warehouse.timings.estimates.shapes import Shape
from warehouse.timings.estimates.slices import Slice

NEAR = 1.0
"""In doublings. An older version that timed a shape this near goes before a newer one that did not."""
SHORT = 8
"""A slice that ends this many times sooner than another of its library is used only for want of that one."""


class SteadyCurve:
    """One slice's times for a shape, at every batch and context."""

    def __init__(self, piece: Slice, sizes: Sequence[int]) -> None:
        self.piece, self._sizes, self._axes = piece, sizes, _load_axes(piece.family)
        self.ns = cache(self._ns)
        self._predicted = cache(lambda *sizes: piece.surface.predict(np.array([sizes])))

    @cached_property
    def _grid(self) -> tuple[Array, list[tuple[int, Array, Array]]]:
        """The times' logarithms, and each load axis with its measured sizes and their positions."""
        surface = self.piece.surface
        values = [surface.values[axis] for axis in self._axes]
        shapes = np.tile(np.array(self._sizes, float), (prod(map(len, values)), 1))
        shapes[:, self._axes] = list(product(*values))
        logs = np.log(surface.times(shapes)).reshape(list(map(len, values)))
        for axis in range(len(values)):
            logs = np.apply_along_axis(rising, axis, logs)
        return logs, [(axis, own, self._position(axis, own)) for axis, own in zip(self._axes, values, strict=True)]

    def _ns(self, *sizes: int) -> float:
        asked, surface, (logs, axes) = np.array([sizes], float), self.piece.surface, self._grid
        inside = asked.copy()
        for axis, values, positions in axes:
            inside[0, axis] = min(max(sizes[axis], values[0]), values[-1])
            place = np.interp(self._position(axis, inside[0, axis]), positions, np.arange(len(values)))
            below, part = int(place), place % 1
            logs = logs[below] * (1 - part) + logs[min(below + 1, len(values) - 1)] * part
        return float(np.exp(logs + surface.growth(inside, asked)[0]))

    def _position(self, axis: int, size: Array) -> Array:
        return self.piece.surface.along(size) if axis == 0 else np.log2(size)

    def estimate(self, sizes: Sequence[int], ns: float) -> Estimate:
        """For a time from this curve. Its range covers the table's own time too."""
        piece, found = self.piece, self._predicted(*sizes)
        own_ns, spread = float(found.ns[0]), float(np.exp(min(found.error[0], 10)))
        if found.is_measured[0] and np.isclose(ns, own_ns):
            return Estimate(piece.gpu, piece.library, piece, own_ns, own_ns, own_ns, "measured")
        basis = "extrapolated" if found.beyond[0] > 0 else "interpolated"
        return Estimate(piece.gpu, piece.library, piece, ns, min(ns / spread, own_ns), max(ns * spread, own_ns), basis)


def rising(values: Array) -> Array:
    """The nearest sequence that never falls, by pooling neighbours at their median. Few outliers cannot move it."""
    pools: list[list[float]] = []
    for value in values.tolist():
        pools.append([value])
        while len(pools) > 1 and median_low(pools[-2]) > median_low(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    return np.repeat([median_low(pool) for pool in pools], list(map(len, pools)))


class SteadyCurves:
    """Keeps each curve, so that hundreds of layouts cost little more than one."""

    def __init__(self, estimator: Estimator) -> None:
        self.estimator = estimator
        self._known: dict[object, dict[str, SteadyCurve]] = {}

    def of(self, shape: Shape, gpus: tuple[str, ...]) -> Mapping[str, SteadyCurve]:
        """By library. The shape's version is the one to prefer. A collective's dtype changes none of its bytes."""
        fixed = [size for axis, size in enumerate(shape.sizes) if axis not in _load_axes(shape.family)]
        key = shape.family, gpus, shape.dtype, shape.version, *fixed, *sorted(shape.options.items())
        if key not in self._known:
            stem = "" if shape.family == "collective" else shape.dtype.removesuffix("_block")
            options, by_library = shape.options, dict[str, list[Slice]]()
            for piece in self.estimator.slices(shape.family, gpus, stem):
                if not mismatches(piece, options, shape.dtype):
                    by_library.setdefault(piece.library, []).append(piece)
            chosen = {library: _chosen(pieces, shape) for library, pieces in by_library.items()}
            self._known[key] = {library: SteadyCurve(piece, shape.sizes) for library, piece in chosen.items() if piece}
        return self._known[key]


def _chosen(pieces: Sequence[Slice], shape: Shape) -> Slice | None:
    """Nothing here depends on the batch or the context."""
    longest = max(piece.largest for piece in pieces)

    def drawbacks(piece: Slice) -> tuple[bool, ...]:
        is_other_version = shape.version not in (None, piece.version)
        return piece.is_eager, is_other_version, piece.scales_unlike(shape.dtype), piece.largest * SHORT < longest

    def preference(piece: Slice) -> tuple[object, ...]:
        return (
            abs(dtype_bytes(piece.dtype) - dtype_bytes(shape.dtype)),
            -piece.age,
            dtype_bytes(piece.input_dtype or piece.dtype),
            *piece.tie_breakers,
        )

    # A newer table of experts often has other models' layers alone.
    near, best = 0 if shape.family == "moe" else NEAR, None
    for piece in sorted(pieces, key=lambda piece: (drawbacks(piece), preference(piece))):
        if best and (drawbacks(piece), 0) >= best[0]:
            break
        if (distance := _distance(piece, shape.sizes)) <= FURTHEST_SWEEP:
            rank = drawbacks(piece), 0 if distance <= near else np.ceil(distance / NEAR)
            best = best if best and best[0] <= rank else (rank, piece)
    return best[1] if best else None


def _distance(piece: Slice, sizes: Sequence[int]) -> float:
    """In doublings, to the nearest sweep that has the same batch and context."""
    names, likeness, load = FAMILIES[piece.family].sizes, ESTIMATED[piece.family].likeness, _load_axes(piece.family)
    sweeps = piece.sweeps.T
    asked = [column if axis in load else np.full_like(column, sizes[axis]) for axis, column in enumerate(sweeps)]
    theirs, ours = (likeness(Sizes(**dict(zip(names, each, strict=True)))) for each in (sweeps, asked))
    squares = sum((weight * np.log2(one / other)) ** 2 for (one, weight), (other, _) in zip(theirs, ours, strict=True))
    return float(np.sqrt(np.min(squares)))


def _load_axes(family: str) -> list[int]:
    return [0, *map(FAMILIES[family].sizes.index, ESTIMATED[family].load)]
