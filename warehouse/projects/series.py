"""A project's timings as series: one for each case, with a point for each commit."""

import json
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, TypedDict

from warehouse.core.database import Connection, Row, column, rows
from warehouse.core.wording import joined, suggestion
from warehouse.errors import WarehouseError
from warehouse.projects.noise import Sample
from warehouse.projects.run_axes import move_run_axes

CASE = ("operation", "axes", "input_dtype", "weight_dtype", "output_dtype", "metric", "protocol_digest")
TIMINGS = """
    select
        timing_key, "commit", operation, axes::varchar as axes, dtype, input_dtype, weight_dtype, output_dtype, metric,
        unit, higher_is_better, protocol_digest, implementation, library, gpu, status, value, margin, sample_count,
        position, load_id, input, (labels -> 'assumed_axes')::varchar as assumed_axes,
        coalesce(try_cast(labels ->> 'ordered_at' as timestamptz), observed_at, first_seen_at) as ordered_at,
        observed_at,
        (dim_environments.manifest -> '$.spec.software')::varchar as software,
        (dim_protocols.manifest -> '$.spec.measurement')::varchar as measurement
    from timings
    join dim_metrics using (metric, unit)
    join (select environment_digest, manifest from dim_environments) as dim_environments using (environment_digest)
    join (select protocol_digest, manifest from dim_protocols) as dim_protocols using (protocol_digest)
    where project = ? and run_key is null and withdrawn_at is null
    order by ordered_at, load_id, input, position
"""


class NoProjectError(WarehouseError):
    """Or none that the reader may see."""


class Described(TypedDict):
    """What names a series."""

    series: str
    operation: str
    dtype: str | None
    implementation: str
    gpu: str
    metric: str
    axes: dict[str, Any]
    unit: str


@dataclass
class Point:
    """A series' timings at one commit."""

    commit: str
    order: int
    timings: list[Row] = field(default_factory=list)
    is_accepted: bool = False

    @property
    def values(self) -> list[float]:
        return [timing["value"] for timing in self.timings if timing["value"] is not None]

    @cached_property
    def sample(self) -> Sample:
        """Only of a point that has values."""
        sign, timed = -1 if self.last["higher_is_better"] else 1, [t for t in self.timings if t["value"] is not None]
        errors = [(timing["margin"] or 0) / 2 / timing["value"] for timing in timed]
        scatters = [error * math.sqrt(timing["sample_count"] or 0) for error, timing in zip(errors, timed, strict=True)]
        costs = [sign * math.log(timing["value"]) for timing in timed]
        return Sample.of(costs, statistics.median(errors), statistics.median(scatters))

    @property
    def value(self) -> float | None:
        """The median or, of two, the better: one cold run would spoil their mean."""
        if len(values := self.values) == 2:
            return max(values) if self.last["higher_is_better"] else min(values)
        return statistics.median(values) if values else None

    @property
    def status(self) -> str:
        return "passed" if self.values else str(self.last["status"])

    @property
    def last(self) -> Row:
        return self.timings[-1]

    def differences(self, earlier: "Point") -> list[str]:
        """What else changed since then."""
        before, after = (
            {"GPU": t["gpu"], "implementation": t["implementation"], **json.loads(t["software"] or "{}")} | t["run"]
            for t in (earlier.last, self.last)
        )
        return [
            f"{name} changed from {before.get(name, 'none')} to {after.get(name, 'none')}"
            for name in before | after
            if before.get(name) != after.get(name)
        ]


@dataclass
class Series:
    case: tuple[Any, ...]
    """All that identifies it but the GPU."""
    points: dict[str, Point] = field(default_factory=dict)
    """By commit, oldest first."""
    outliers: dict[str, Point] = field(default_factory=dict)
    """Those that a note took out."""

    @property
    def described(self) -> Described:
        timing = next(reversed((self.points or self.outliers).values())).last
        axes, measurement = json.loads(timing["axes"]), json.loads(timing["measurement"])
        sizes = [f"{name}={size}" for name, size in axes.items() if (name, size) != ("batch", 1)]
        mode = f"({measurement['mode']})" if measurement.get("mode") else None
        metric = f"[{timing['metric']}]" if timing["metric"] != "latency" else None
        return Described(
            series=joined(timing["operation"], *sizes, timing["dtype"], self.case[-1], mode, metric),
            operation=timing["operation"],
            dtype=timing["dtype"],
            implementation=timing["implementation"],
            gpu=timing["gpu"],
            metric=timing["metric"],
            axes=axes,
            unit=f"{measurement['counts']}/s" if "counts" in measurement else timing["unit"],
        )


@dataclass(frozen=True)
class Project:
    name: str
    commits: Sequence[str]
    """Oldest first."""
    timings: Sequence[Row]
    notes: set[tuple[str, str]]
    git_commits: Sequence[Row] = ()
    """Its rows of project_commits."""

    @cached_property
    def series(self) -> list[Series]:
        return _series(self.timings, {commit: n for n, commit in enumerate(self.commits)}, self.notes, self.name)

    def along(self, commits: Sequence[str], spellings: Mapping[str, str]) -> "Project":
        """With only these commits, in this order. `spellings` gives them for their other names."""
        named = (t | {"commit": spellings[t["commit"]]} if t["commit"] in spellings else t for t in self.timings)
        wanted = set(commits)
        return replace(self, commits=commits, timings=[timing for timing in named if timing["commit"] in wanted])

    def commit(self, given: str) -> str:
        """By its name, or the start of it."""
        alike = [c for c in self.commits if c.startswith(given) or (len(c) >= 7 and given.startswith(c))]
        if given in alike or len(alike) == 1:
            return given if given in alike else alike[0]
        problem = f'has several commits that start with "{given}"' if alike else f'has no results of "{given}"'
        raise WarehouseError(f"{self.name} {problem}. The newest: {', '.join((alike or self.commits)[-5:])}.")


def short(commit: str) -> str:
    return commit[:10] if re.fullmatch("[0-9a-f]{40,}", commit) else commit


def read_project(connection: Connection, name: str) -> Project:
    if not (timings := rows(connection, TIMINGS, [name])):
        known = column(connection, "select distinct project from timings where project is not null")
        hint = suggestion(name, known, f"There are: {', '.join(sorted(known))}." if known else "Use `kwh add`.")
        raise NoProjectError(f'No project is called "{name}". {hint}')
    move_run_axes(timings)
    for timing in timings:
        # Without a commit, each time or else each addition is a point.
        moment = timing["observed_at"] and f"{timing['observed_at']:%Y-%m-%dT%H:%M:%S}"
        timing["commit"], timing["case"] = timing["commit"] or moment or timing["load_id"], tuple(map(timing.get, CASE))
    _join_spellings(timings)
    commits = list(dict.fromkeys(timing["commit"] for timing in timings))
    notes = connection.execute("select target, kind from notes").fetchall()
    return Project(name, commits, timings, set(notes), recorded_commits(connection, name))


def recorded_commits(connection: Connection, project: str) -> list[Row]:
    return rows(connection, "from project_commits where project = ?", [project])


def _join_spellings(timings: Sequence[Row]) -> None:
    """A hash that was once given short and once whole is one commit."""
    names = sorted({timing["commit"] for timing in timings})
    whole = {a: b for a, b in pairwise(names) if len(a) >= 7 and len(b) == 40 and b.startswith(a)}
    for timing in timings:
        timing["commit"] = whole.get(timing["commit"], timing["commit"])


def _series(
    timings: Sequence[Row], order: Mapping[str, int], notes: set[tuple[str, str]], project: str
) -> list[Series]:
    # A kernel that is renamed or retuned goes on in its series. Only those that were timed side by side are told apart.
    side_by_side, tunings = defaultdict(set), defaultdict(set)
    for timing in timings:
        run, name = (timing["case"], timing["gpu"], timing["commit"]), timing["implementation"]
        side_by_side[run].add(name)
        tunings[*run, _untuned(name)].add(name)
    has_several = {case for (case, _, _), names in side_by_side.items() if len(names) > 1}
    has_tunings = {(case, kernel) for (case, _, _, kernel), names in tunings.items() if len(names) > 1}
    found: dict[tuple[Any, ...], Series] = {}
    for timing in sorted(timings, key=lambda timing: order[timing["commit"]]):
        commit, name = timing["commit"], timing["implementation"]
        name = name if (timing["case"], _untuned(name)) in has_tunings else _untuned(name)
        case = (*timing["case"], name if timing["case"] in has_several else None)
        series = found.setdefault((case, timing["gpu"]), Series(case))
        noted = {
            kind
            for kind in ("outlier", "accepted")
            for t in (timing["timing_key"], f"{project}@{commit}")
            if (t, kind) in notes
        }
        point = (series.outliers if "outlier" in noted else series.points).setdefault(
            commit, Point(commit, order[commit])
        )
        point.timings.append(timing)
        point.is_accepted |= "accepted" in noted
    return list(found.values())


def _untuned(implementation: str) -> str:
    """Without settings such as `cluster_n=2` after the kernel's name."""
    name, *rest = implementation.split(" ")
    return name if "=" not in name and all("=" in word for word in rest) else implementation
