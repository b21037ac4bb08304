"""The least time that a GPU's peaks allow, by the formulas and the macros that a build judges timings with."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from weakref import WeakSet

from warehouse.core.database import Connection, Row
from warehouse.kernels.macros import PEAK_MARGIN, load_macros

FIGURES = ("fp32_tflops", "fp16_tflops", "fp8_tflops", "fp4_tflops", "int8_tflops", "memory_gb_per_s", "cache_mib")
GIVEN = {
    **dict.fromkeys(("family", "axes", "input_dtype", "weight_dtype", "output_dtype"), "varchar"),
    **dict.fromkeys(("number", "given_flops", "given_traffic", *FIGURES), "double"),
}
# In one nanosecond, the work would be so many times the peak as it really takes nanoseconds.
QUERY = f"""
    with given as (select unnest(from_json(?, '[{json.dumps(GIVEN)}]'), recursive := true))
    select
        nullif(greatest(times_peak(tflops, moved, moved, peak, memory_gb_per_s, cache_mib), 0), 0) as least_ns,
        nullif(times_peak(tflops, moved, moved, peak, memory_gb_per_s, 0), 0) as from_memory_ns,
        case when from_memory_ns > 0 then greatest(from_memory_ns, launch_ns()) end,
        case when moved / memory_gb_per_s >= coalesce(tflops / peak, 0) then moved end
    from (
        select
            *, coalesce(given_flops, least_flops) / 1e3 as tflops,
            coalesce(given_traffic, case when family <> 'collective' then least_traffic end) as moved,
            highest_peak(input_class, weight_class, {", ".join(FIGURES[:5])}) as peak
        from with_work('given')
    )
    order by number
"""
_WITH_MACROS = WeakSet[Connection]()


class Work(NamedTuple):
    family: str
    axes: Mapping[str, Any]
    input_dtype: str
    weight_dtype: str
    gpu: Row
    """Its row of dim_gpus."""
    given_flops: float | None = None
    """These two are for an operation of no family."""
    given_traffic: float | None = None


class Roofline(NamedTuple):
    """Each is None where there is no formula or no peak."""

    least_ns: float | None
    """With as much of its data in the cache as fits there, as when a kernel is replayed."""
    from_memory_ns: float | None
    """With none of it there, as inside a model."""
    bound_ns: float | None
    """The same, or what a launch costs if that is more. Headroom is measured against this."""
    limiting_bytes: float | None
    """Its bytes, if they take longer than its arithmetic."""

    def rules_out(self, latency_ns: float) -> bool:
        return latency_ns * PEAK_MARGIN < (self.least_ns or 0)


def rooflines(connection: Connection, works: Sequence[Work]) -> list[Roofline]:
    """One query for all of them, since it costs more to prepare than to run."""
    if not works:
        return []
    if connection not in _WITH_MACROS:
        load_macros(connection, "75_work")
        _WITH_MACROS.add(connection)
    given = [
        work._asdict()
        | {"number": number, "axes": json.dumps(dict(work.axes)), "gpu": None}
        | {name: work.gpu[name] for name in FIGURES}
        for number, work in enumerate(works)
    ]
    return [Roofline(*row) for row in connection.execute(QUERY, [json.dumps(given)]).fetchall()]
