"""Reading the trusted timings that estimates rest on, a slice at a time."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from warehouse.core.database import Connection, literal, rows
from warehouse.kernels.families import FAMILIES, Array, varying_axes
from warehouse.sources.source import OWN
from warehouse.timings.estimates.surface import Surface

SLICES = """
    select * exclude (version_order), dense_rank() over (order by version_order nulls first) as age
    from (
        select
            * exclude (caveat, is_latest, points, largest, group_id), bool_or(is_latest) as is_latest,
            max(largest) as largest, [min(group_id), max(group_id)] as groups, sum(points)::bigint as timings,
            case when sum(points) filter (caveat is not null) > timings / 2
                then arg_max(caveat, (points, caveat)) filter (caveat is not null)
            end as caveat
        from build.slice_parts where {condition} group by all
    )
    order by source, gpu, library, version, timer, protocol_digest, input_dtype, dtype, output_dtype, scaling, options
"""
USUAL_ROUTINGS = ("power_law_1.01", "power_law_1.2", "balanced")
UNSTATED = ("window", "cached")
"""The options that are worked out from the axes."""


@dataclass(frozen=True, eq=False)
class Slice:
    """One library's timings on one GPU that differ only in their sizes. They are read when first needed."""

    connection: Connection = field(repr=False)
    slice_id: int
    groups: Sequence[int]
    """The first and the last of the build's partitions that hold it."""
    family: str
    source: str
    gpu: str
    library: str
    version: str | None
    timer: str | None
    protocol_digest: str
    input_dtype: str | None
    dtype: str
    output_dtype: str | None
    scaling: str | None
    is_private: bool
    is_latest: bool
    age: int
    """Higher for a newer version, among the slices that were read together."""
    caveat: str | None
    options: Mapping[str, Any]
    """The axes that are not interpolated, with `window` and `cached` where it has them."""
    timings: int
    largest: int
    """Its greatest size along the sweep."""

    @property
    def points(self) -> Array:
        return self._read[0]

    @property
    def ns(self) -> Array:
        return self._read[1]

    @cached_property
    def _read(self) -> tuple[Array, Array]:
        """Where a library timed a shape several times or with several kernels, its least time counts."""
        names = ", ".join(f"size_{number}" for number, _ in enumerate(FAMILIES[self.family].sizes, 1))
        which = ", ".join([*map(str, self.groups), *map(literal, (self.family, self.gpu, self.library, self.dtype))])
        query = f"select ns, {names} from build.points_of({self.slice_id}::ubigint, {which})"
        ns, *sizes = map(np.asarray, self.connection.execute(query).fetchnumpy().values())
        order = np.lexsort(sizes)
        points = np.column_stack(sizes)[order]
        firsts = np.flatnonzero(np.r_[True, np.diff(points, axis=0).any(axis=1)])
        return points[firsts], np.minimum.reduceat(ns[order], firsts)

    @cached_property
    def sweeps(self) -> Array:
        """The first point of each."""
        return np.asarray(self.points[np.r_[True, np.diff(self.points[:, 1:], axis=0).any(axis=1)]], float)

    @cached_property
    def surface(self) -> Surface:
        return Surface(self.family, self.points, self.ns)

    @property
    def dtype_name(self) -> str:
        return "fp8_block" if self.dtype.startswith("fp8") and self.scaling == "block" else self.dtype

    @property
    def is_eager(self) -> bool:
        return self.timer == "eager"

    @property
    def tie_breakers(self) -> tuple[int, ...]:
        """Of slices that are otherwise as good, the least answers: the usual routing, few options and many points."""
        routing = self.options.get("routing")
        place = USUAL_ROUTINGS.index(routing) if routing in USUAL_ROUTINGS else len(USUAL_ROUTINGS)
        return place, len(self.options), -self.timings

    def axes_at(self, axes: Mapping[str, Any]) -> dict[str, Any]:
        """Those that it would have for a shape of these sizes."""
        stated = {name: value for name, value in self.options.items() if name not in UNSTATED}
        return stated | {name: axes[name] for name in varying_axes(self.family) if name in axes}

    def scales_unlike(self, dtype: str) -> bool:
        """Whether just one of the two is block-scaled."""
        return self.dtype_name.endswith("_block") != dtype.endswith("_block")


def read_slices(connection: Connection, family: str, gpus: Sequence[str], dtype: str = "") -> list[Slice]:
    """Those whose dtype starts with `dtype`."""
    condition = f"family = {literal(family)} and gpu in ({', '.join(map(literal, gpus))})"
    found = rows(connection, SLICES.format(condition=f"{condition} and starts_with(dtype, {literal(dtype)})"))
    return [Slice(connection, **row | {"options": json.loads(row["options"])}) for row in found]


def covered_gpus(connection: Connection) -> list[dict[str, Any]]:
    """Each GPU that libraries have timings on, with its peaks, its families and the libraries of its GEMMs."""
    return rows(
        connection,
        "from dim_gpus join (select gpu, list(distinct family) as families, "
        "list(distinct library order by library) filter (family = 'gemm') as libraries from timing_coverage "
        f"where eligible > 0 and library is not null and source <> {literal(OWN)} group by gpu) "
        "using (gpu) order by gpu",
    )
