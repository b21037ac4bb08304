"""Reading the trusted timings that estimates rest on, a slice at a time."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from warehouse.core.database import Connection, column, literal, rows
from warehouse.kernels.families import ESTIMATED, FAMILIES, Array
from warehouse.sources.source import OWN
from warehouse.timings.estimates.surface import Surface
from warehouse.timings.find_timings import axis_of

KIND = (
    "source, gpu, library, version, timer, protocol_digest, input_dtype, dtype, output_dtype, scaling, is_private, "
    "is_latest"
)
UNSTATED = ("window", "cached")
"""The options that are worked out from the axes."""
TRUSTED = "is_eligible and not coalesce(is_spike, false) and run_key is null and project is null and latency_ns > 0"


@dataclass(frozen=True)
class Slice:
    """One library's timings on one GPU that differ only in their sizes."""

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
    points: Array
    ns: Array

    @cached_property
    def surface(self) -> Surface:
        return Surface(self.family, self.points, self.ns)

    @property
    def dtype_name(self) -> str:
        return "fp8_block" if self.dtype.startswith("fp8") and self.scaling == "block" else self.dtype

    @property
    def is_eager(self) -> bool:
        return self.timer == "eager"

    def axes_at(self, axes: Mapping[str, Any]) -> dict[str, Any]:
        """Those that it would have for a shape of these sizes."""
        stated = {name: value for name, value in self.options.items() if name not in UNSTATED}
        return stated | {name: axes[name] for name in varying_axes(self.family) if name in axes}

    def scales_unlike(self, dtype: str) -> bool:
        """Whether just one of the two is block-scaled."""
        return self.dtype_name.endswith("_block") != dtype.endswith("_block")


def varying_axes(family: str) -> tuple[str, ...]:
    """Those in which the timings of one slice may differ. A prefill's cache grows with its new tokens."""
    own = (*FAMILIES[family].sizes, *ESTIMATED[family].ignored)
    return (*own, "kv_len") if family.endswith("_prefill") else own


def read_slices(connection: Connection, family: str, gpus: Sequence[str], condition: str) -> list[Slice]:
    """Where a library timed a shape several times or with several kernels, its least time counts."""
    usual, is_prefill = ESTIMATED[family].usual, family.endswith("_prefill")
    values = [f"coalesce({axis_of(name)}::bigint, {usual.get(name, 'null')})" for name in FAMILIES[family].sizes]
    varying = json.dumps(dict.fromkeys(varying_axes(family)))
    # Naming the operations lets DuckDB skip the others' rows.
    operations = column(connection, f"select distinct operation from timing_coverage where family = {literal(family)}")
    found = connection.execute(
        f"""
        with points as (
            select
                {KIND}, json_merge_patch(axes, {literal(varying)}) as options,
                "window" is not null as is_windowed, {"kv_len - q_len" if is_prefill else 0} as cached,
                {", ".join(f"{value} as size_{number}" for number, value in enumerate(values))},
                min(latency_ns) as ns, min(caveat) as caveat
            from timings
            where family = {literal(family)} and gpu in ({", ".join(map(literal, gpus))}) and {TRUSTED}
                and library is not null and dtype is not null and {" and ".join(f"{v} > 0" for v in values)}
                and operation in ({", ".join(map(literal, operations or [""]))}) and {condition}
            group by all
        ),

        slices as (
            select
                {KIND}, options, is_windowed, cached,
                case when count(caveat) > count(*) / 2 then mode(caveat) end as caveat,
                list(ns) as ns, list(columns('^size_'))
            from points group by all
        )

        select *, dense_rank() over (order by version_key(version) nulls first) as age
        from slices order by {KIND}, options, is_windowed, cached
        """
    ).fetchall()
    slices = []
    for row in found:
        kind, (text, is_windowed, cached, caveat, ns, *columns, age) = row[:12], row[12:]
        told = {"window": is_windowed, "cached": cached}
        slices.append(Slice(family, *kind, age, caveat, json.loads(text) | told, np.array(columns).T, np.array(ns)))  # type: ignore[call-arg]
    return slices


def covered_gpus(connection: Connection) -> list[dict[str, Any]]:
    """Each GPU that libraries have timings on, with its peaks and its families."""
    return rows(
        connection,
        "from dim_gpus join (select gpu, list(distinct family) as families from timing_coverage "
        f"where eligible > 0 and library is not null and source <> {literal(OWN)} group by gpu) "
        "using (gpu) order by gpu",
    )
