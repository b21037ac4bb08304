"""Throughput against the one axis that a search leaves free, for each library."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from warehouse.core.database import Connection, Row, literal, rows
from warehouse.core.units import bound_of
from warehouse.errors import UsageError
from warehouse.kernels.families import sizes_of
from warehouse.kernels.gpus import is_named
from warehouse.kernels.names import folded, meaning_of
from warehouse.timings.candidates import Candidates
from warehouse.timings.find_timings import equals, licensed_sources, shared_conditions
from warehouse.timings.search import Search

MOST_TIMINGS = 50_000
MOST_LINES = 12
MEASURES = {"tflops": "TFLOP/s", "gb_per_s": "GB/s", "latency_us": "µs (lower is better)"}
SETTINGS = ("family", "gpu", "dtype", "scaling", "timer")


@dataclass(frozen=True)
class Curves:
    title: str
    x_label: str
    y_label: str
    lines: Mapping[str, Sequence[tuple[float, float]]]


def curves(connection: Connection, search: Search) -> Curves:
    """Each point is a library's newest trusted version at that size. Another GPU or dtype is another line."""
    found = Candidates(connection, search)
    points = _points(connection, found.search)
    if not points:
        raise UsageError("There is nothing to plot: no timing of a single case has these axes. Leave one axis free.")
    axis, followers = _free_axis([point["sizes"] for point in points])
    for point in points:
        point["config"] = {name: point[name] for name in SETTINGS} | {
            name: f"{name}={value}" for name, value in point["sizes"].items() if name not in (axis, *followers)
        }
    shared = {n: value for n, value in points[0]["config"].items() if all(p["config"].get(n) == value for p in points)}
    measure = next((name for name in MEASURES if all(point[name] for point in points)), "tflops")
    if all(bound_of(point, point["memory_gb_per_s"]) == "memory" for point in points):
        measure = "gb_per_s"
    best = min if measure == "latency_us" else max
    lines: dict[str, dict[float, float]] = defaultdict(dict)
    for point in points:
        own = [value for name, value in point["config"].items() if value and name not in shared]
        if point[measure] and (size := point["sizes"].get(axis)) is not None:
            line = lines[" · ".join([point["maker"], *own])]
            line[size] = best(float(point[measure]), line.get(size, float(point[measure])))
    if len(lines) > MOST_LINES:
        raise UsageError(f"That would be {len(lines)} lines. Narrow it with --gpu, --dtype, --library or more axes.")
    title = " · ".join(filter(None, shared.values()))
    return Curves(title, axis, MEASURES[measure], {name: sorted(lines[name].items()) for name in sorted(lines)})


def _points(connection: Connection, search: Search) -> list[Row]:
    def among(key: str, values: Sequence[str]) -> str:
        return f"{key} in ({', '.join(map(literal, values))})" if values else "false"

    meaning = meaning_of(search.operation)
    names = "regexp_replace(lower(family || '|' || operation), '[-_ ]', '', 'g')"
    named = f"contains({names}, {literal(folded(search.operation))})"
    conditions = [
        among("family", meaning.families) if meaning else named,
        among("gpu", [row["gpu"] for row in rows(connection, "from dim_gpus") if is_named(row, search.gpu)]),
        among("source", licensed_sources(connection, search)),
        "is_comparable(is_eligible, is_spike, is_latest, beats_peak)",
        *shared_conditions(search),
        *(equals(name, value) for name, value in search.axes.items()),
    ]
    points = rows(
        connection,
        f"""
        select
            coalesce(library, source) as maker, {", ".join(SETTINGS)}, axes,
            count(*) as timings, max(tflops) as tflops, max(gb_per_s) as gb_per_s, min(latency_ns) / 1e3 as latency_us,
            max(share_of_peak) as share_of_peak, any_value(memory_gb_per_s) as memory_gb_per_s, version
        from (from timings where {" and ".join(conditions)} limit {MOST_TIMINGS})
        join (select gpu, memory_gb_per_s from dim_gpus) using (gpu)
        group by maker, {", ".join(SETTINGS)}, axes, version
        order by version_key(version), maker, {", ".join(SETTINGS)}, axes
        """,
    )
    points = [point | {"sizes": sizes_of(point["family"], json.loads(point["axes"]))} for point in points]
    if sum(point["timings"] for point in points) == MOST_TIMINGS:
        _free_axis([point["sizes"] for point in points])  # Its advice is the more useful, if it has any.
        raise UsageError("Too many timings match to plot. Narrow it with --gpu, --dtype, --library or more axes.")
    newest = {tuple(point[name] for name in ("maker", *SETTINGS, "axes")): point for point in points}
    return points if search.all_versions else list(newest.values())


def _free_axis(shapes: Sequence[dict[str, Any]]) -> tuple[str, list[str]]:
    """And the axes that follow from it, as kv_len does from q_len in a prefill."""
    values = defaultdict(set)
    for shape in shapes:
        for name, value in shape.items():
            if type(value) in (int, float):
                values[name].add(value)
    free = sorted((name for name in values if len(values[name]) > 1), key=lambda name: -len(values[name]))
    if not free:
        raise UsageError("A plot needs an axis that varies. Leave one out, or give it as a range.")
    if len({tuple(shape.get(name) for name in free) for shape in shapes}) > len({s.get(free[0]) for s in shapes}):
        examples = " ".join(f"{name}={sorted(values[name])[len(values[name]) // 2]}" for name in free[1:])
        raise UsageError(
            f"A plot has one free axis, and these vary: {', '.join(free)}. Fix the others, as in {examples}."
        )
    return free[0], free[1:]
