"""The fastest known kernels for an operation and a shape, from the contests and the libraries together."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, cast

from warehouse.contests.flags import Flag
from warehouse.core.database import Connection, Row, rows
from warehouse.core.units import bound_of
from warehouse.errors import UsageError
from warehouse.kernels.families import axes_of, sizes_of
from warehouse.kernels.names import meaning_of
from warehouse.rights import terms_of
from warehouse.timings import find_runs
from warehouse.timings.candidates import Candidates
from warehouse.timings.left_out import why_nothing
from warehouse.timings.look_alikes import told_apart
from warehouse.timings.search import NO_WINDOW, Offset, Search, offset
from warehouse.timings.unloaded import how_to_load

NEAREST_COHORTS = 3
SHARED_BY_MINE = ("match", "is_suite", "operation", "gpu", "dtype", "input_dtype", "scaling")


class FoundRow(TypedDict):
    """With the other columns of `results`. In the row for a bare time, nearly all are None."""

    match: Literal["exact", "in_suite", "nearest"]
    """With in_suite, the time is the whole suite's."""
    side: str | None
    is_suite: bool
    is_yours: bool
    timing_key: str | None
    run_key: str | None
    comparison_key: str | None
    source: str
    board: str | None
    division: str | None
    operation: str
    canonical_family: str
    workload: str
    axes: dict[str, Any] | None
    shape: dict[str, Any] | None
    """The axes under the vocabulary's names."""
    gpu: str
    dtypes: list[str]
    dtype: str | None
    input_dtype: str | None
    scaling: str | None
    library: str | None
    version: str | None
    author: str | None
    implementation: str | None
    language: str | None
    techniques: list[str] | None
    project: str | None
    commit: str | None
    timer: str | None
    mode: str | None
    statistic: str
    latency_ns: float | None
    tflops: float | None
    gb_per_s: float | None
    share_of_peak: float | None
    bound: str | None
    rank: int | None
    cohort_size: int | None
    faster_version: str | None
    faster_version_ns: float | None
    beats_peak: bool | None
    is_latest: bool | None
    is_spike: bool | None
    is_private: bool | None
    is_unlicensed: bool | None
    has_code: bool
    licence: str | None
    flags: list[Flag] | None
    caveat: str | None
    cohort_note: str | None
    remarks: list[str]
    """All that a reader should know of this row, as sentences."""


@dataclass(frozen=True)
class Found:
    rows: list[FoundRow]
    """Cases, then suites."""
    cohorts_left_out: int
    timings_left_out: int = 0
    older_left_out: int = 0
    """Timings of the cohorts shown that a newer version of their library hides."""
    set_aside: Sequence[Row] = ()
    """For each version and GPU, how many timings would match if they could be trusted."""
    free_axes: Mapping[str, Mapping[str, Sequence[Any]]] = field(default_factory=dict)
    """Where not all that matches is shown: for each family, the axes that still vary, with their values."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    missing: Sequence[Mapping[str, str]] = ()
    """The shapes that were asked for, and for which the nearest stand in."""
    unloaded: str | None = None
    """How to load the library tables of the GPU, if a refresh left them out."""


def search_for(connection: Connection, search: Search) -> Found:
    return _Finder(connection, search).find()


def with_mine(found: list[FoundRow], latency_ns: float) -> list[FoundRow]:
    """With a row for a bare time, in its place among those of the one shape that was found."""
    exact = [cast(Row, row) for row in found if row["match"] == "exact" and not row["is_suite"] and row["latency_ns"]]
    if not exact:
        return found
    shapes = [sizes_of(row["canonical_family"], row["shape"]) for row in exact]
    if free := sorted({name for shape in shapes for name in shape if len({s[name] for s in shapes if name in s}) > 1}):
        raise UsageError(f"--mine is one time, and these axes vary: {', '.join(free)}. Give each a value.")
    shared = {key: exact[0][key] for key in SHARED_BY_MINE if all(row[key] == exact[0][key] for row in exact)}
    like = next((row for row in exact if row["tflops"] or row["gb_per_s"]), exact[0])
    rates = ["tflops", "gb_per_s", "share_of_peak"] if {"gpu", "dtype", "input_dtype"} <= set(shared) else ["tflops"]
    mine = dict.fromkeys(like) | shared | {name: like[name] for name in ("canonical_family", "bound")}
    mine |= {rate: like[rate] * like["latency_ns"] / latency_ns for rate in rates if like[rate]}
    mine |= {"latency_ns": latency_ns, "value": latency_ns, "unit": "ns", "is_yours": True, "has_code": False}
    mine |= {"axes": shapes[0], "shape": shapes[0], "dtypes": []}
    places = [number for number, row in enumerate(found) if row in exact]
    place = next((at for at, row in zip(places, exact, strict=True) if row["latency_ns"] > latency_ns), places[-1] + 1)
    return [*found[:place], cast(FoundRow, mine), *found[place:]]


class _Finder:
    def __init__(self, connection: Connection, asked: Search) -> None:
        self.connection, self.asked, self.candidates = connection, asked, Candidates(connection, asked)
        self.search, self.fitting, self.timings = self.candidates.search, self.candidates.cases, self.candidates.timings
        self.keys = [*connection.sql("from results").columns, *FoundRow.__annotations__]
        self.terms = {row["source"]: row for row in rows(connection, "from dim_sources")}
        self.gpus = {row["gpu"]: row for row in rows(connection, "from dim_gpus")}
        self.left_out = Counter[str]()
        self.set_aside: list[Row] = []

    def find(self) -> Found:
        cases, suites, missing = list[Row](), list[Row](), []
        for wanted in self.search.shapes:
            exact, holding = self._cases_at(wanted, self.search.cohorts, "exact"), self._suites(wanted, 0)
            if not exact:
                neighbours = self._neighbours(wanted)
                for near, axes in neighbours:
                    found = self._cases_at(axes, min(self.search.cohorts, NEAREST_COHORTS), "nearest")
                    exact += [row | {"side": near.side} for row in found]
                holding = holding or self._suites(wanted, min([math.inf, *(near.distance for near, _ in neighbours)]))
            if not any(row["match"] != "nearest" for row in exact or holding):
                missing.append(wanted)
            cases, suites = cases + exact, suites + holding
        if not (cases or suites):
            raise why_nothing(self.candidates, self.asked)
        # A row may be near to several of the listed shapes, or be one of them.
        distinct: dict[str, Row] = {}
        for row in sorted(cases, key=lambda row: row["match"] == "nearest") + suites:
            distinct.setdefault(row["timing_key"], row)
        found_rows = cast(list[FoundRow], told_apart(self.connection, list(distinct.values())))
        counts = self.left_out["cohorts"], self.left_out["timings"], self.left_out["older"]
        unloaded = how_to_load(self.connection, self.search.gpu, only_if_left_out=True)
        return Found(
            found_rows, *counts, self.set_aside, self._free_axes(), self.candidates.synonyms, missing, unloaded
        )

    def _free_axes(self) -> dict[str, dict[str, list[Any]]]:
        if not (self.left_out["timings"] or self.left_out["cohorts"]):
            return {}
        values: dict[str, dict[str, set[Any]]] = defaultdict(lambda: defaultdict(set))
        for family, axes in self.timings.axis_values(self.search.axes).items():
            for name, found in axes.items():
                values[family][name] |= {value for value in found if value is not None or name == "window"}
        for case in self.fitting:
            if case["kind"] == "case" and any(not offset(case["known"], w).distance for w in self.search.shapes):
                for name in axes_of(case["family"]):
                    if name not in self.search.axes and case["shape"].get(name) is not None:
                        values[case["family"]][name].add(case["shape"][name])
        free = {family: {n: list(v) for n, v in axes.items() if len(v) > 1} for family, axes in sorted(values.items())}
        return {family: axes for family, axes in free.items() if axes}

    def _cases_at(self, axes: Mapping[str, str], limit: int, match: str) -> list[Row]:
        """The most contested shapes' fastest cohorts, by shape and then by time."""
        contests = [c for c in self.fitting if c["kind"] == "case" and not offset(c["known"], axes).distance]
        count, set_aside = self.timings.tally(axes)
        timings = [row | {"shape": row["axes"]} for row in self.timings.leaders(axes, count)]
        by_shape = defaultdict(list)
        for cohort in {row["comparison_key"]: row for row in reversed([*contests, *timings])}.values():
            by_shape[self._place(cohort)].append(cohort)
        shapes = sorted(by_shape, key=lambda place: (place[0], min(map(_interest, by_shape[place])), place))
        cohorts = [cohort for place in shapes for cohort in sorted(by_shape[place], key=_speed)]
        # A user's own are never crowded out of a shape that is shown.
        places = {self._place(cohort) for cohort in cohorts[:limit]}
        own = [cohort for cohort in cohorts[limit:] if cohort.get("project") and self._place(cohort) in places]
        shown = {cohort["comparison_key"]: cohort for cohort in [*cohorts[:limit], *own[:limit]]}

        found = self._runs([case for case in contests if case["comparison_key"] in shown], match)
        kept = [row for row in timings if row["comparison_key"] in shown]
        older = sum({row["comparison_key"]: row["older"] for row in kept}.values())
        self.left_out["older"] += older
        if match == "exact":
            self.left_out["cohorts"] += sum(case["comparison_key"] not in shown for case in contests)
            self.left_out["timings"] += count - len(kept) - older
            self.set_aside += set_aside
        found += [self._row(_as_result(row), row, match) for row in kept]
        return sorted(found, key=lambda row: (self._place(shown[row["comparison_key"]]), _speed(row)[:2]))

    def _suites(self, wanted: Mapping[str, str], within: float) -> list[Row]:
        """Those that hold the shape or, with `within`, one that is nearer than that."""
        near = [(offset(c["known"], wanted).distance, c) for c in self.fitting if c["kind"] == "suite"]
        best: dict[str, Row] = {}
        for distance, case in sorted(near, key=lambda n: (n[0], -n[1]["cohort_size"], n[1]["comparison_key"])):
            if distance == 0 or distance < within:
                best.setdefault(case["comparison_key"], case)
        shown = list(best.values())[: min(self.search.cohorts, NEAREST_COHORTS if within else self.search.cohorts)]
        self.left_out["cohorts"] += 0 if within else len(best) - len(shown)
        return self._runs(shown, "nearest" if within else "in_suite" if self.search.asked else "exact")

    def _neighbours(self, wanted: Mapping[str, str]) -> list[tuple[Offset, dict[str, str]]]:
        """The nearest smaller shape and the nearest larger, and one that is neither if it is nearer still."""
        nearest: dict[str, tuple[Offset, dict[str, str]]] = {}
        points = [*self.timings.neighbours(wanted), *(case["known"] for case in self.fitting if case["kind"] == "case")]
        _refuse_unreadable(wanted, [*points, *(case["known"] for case in self.fitting)])
        for point in sorted(points, key=lambda point: (offset(point, wanted), [str(point.get(n)) for n in wanted])):
            near = offset(point, wanted)
            if near.distance < math.inf and (near.side != "different" or not nearest):
                nearest.setdefault(near.side, (near, {name: str(point.get(name)).lower() for name in wanted}))
        return list(nearest.values())

    def _place(self, cohort: Row) -> tuple[Any, ...]:
        """Sorts shapes, with the families that were asked for before those that merely have such a name."""
        meaning, sizes = meaning_of(self.search.operation), sizes_of(cohort["family"], cohort["shape"])
        values = (
            (n, 0, v, "") if type(v) in (int, float) else (n, 1, v != "forward", str(v)) for n, v in sizes.items()
        )
        return (bool(meaning and cohort["family"] not in meaning.families), cohort["family"], *values)

    def _runs(self, cases: Sequence[Row], match: str) -> list[Row]:
        runs = find_runs.leaders(self.connection, self.search, cases)
        return [
            self._row(run, case, match)
            for case in cases
            for run in runs
            if run["comparison_key"] == case["comparison_key"]
        ]

    def _row(self, result: Row, case: Row, match: str) -> Row:
        is_suite = case.get("kind") == "suite" and "known" in case
        has_axes = bool(self.search.asked) or not is_suite
        return {
            **{key: result.get(key) for key in ("match", "axes", *self.keys)},
            "match": match,
            "axes": case["axes"] if has_axes else None,
            "is_suite": is_suite,
            "canonical_family": case["family"],
            "shape": case["shape"] if has_axes else None,
            "licence": terms_of(result, self.terms[result["source"]])["licence"],
            "is_yours": result.get("project") is not None,
            "has_code": result["code_sha256"] is not None,
            "bound": bound_of(result, self.gpus.get(result["gpu"], {}).get("memory_gb_per_s")),
        }


def _refuse_unreadable(wanted: Mapping[str, str], points: Sequence[Mapping[str, Any]]) -> None:
    for name, value in wanted.items():
        known = [str(point[name]) for point in points if point.get(name) is not None]
        is_size = bool(known) and all(text.isdecimal() for text in known)
        if is_size and not (value.isascii() and value.isdecimal()) and (name, value) != NO_WINDOW:
            example = "bytes=16MiB" if name == "bytes" else f"{name}={known[0]}"
            raise UsageError(f'{name} takes a whole number, as in {example}, and "{value}" cannot be read as one.')


def _interest(cohort: Row) -> tuple[int, int]:
    """A whole layer comes before one rank's slice of it, and then the most contested."""
    splits = [cohort["shape"].get(name) for name in ("tp", "ep")]
    return math.prod(split for split in splits if type(split) is int), -cohort["cohort_size"]


def _speed(row: Row) -> tuple[float, float, str]:
    """A throughput without a time comes after those with one."""
    return row["latency_ns"] or math.inf, 0 if row["latency_ns"] else -row["value"], row["comparison_key"]


def _as_result(timing: Row) -> Row:
    return timing | {
        "origin": timing["source"],
        "workload": " ".join(f"{name}={value}" for name, value in timing["axes"].items()),
        "dtypes": sorted({timing["input_dtype"], timing["weight_dtype"]} - {None}),
        "is_unlicensed": False,
        "flags": [],
    }
