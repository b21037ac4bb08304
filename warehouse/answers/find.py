"""The fastest known kernels for an operation and a shape, from the contests and the libraries together."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from warehouse.answers import find_runs
from warehouse.answers.find_timings import Timings
from warehouse.answers.leaderboard import suggestion
from warehouse.answers.look_alikes import told_apart
from warehouse.answers.search import Offset, Search, offset
from warehouse.database import Connection, Row, column, rows
from warehouse.errors import UsageError, WarehouseError
from warehouse.models import sql_path
from warehouse.rights import terms_of
from warehouse.vocabulary import FAMILIES, meaning_of

NEAREST_COHORTS = 3
SHARED_BY_MINE = ("match", "is_suite", "operation", "gpu", "dtype", "input_dtype", "scaling")
ADDED = (*find_runs.RATED, "timing_key", "flags", "caveat", "project", "commit")
"""A found row has these besides the columns of `results`."""


@dataclass(frozen=True)
class Found:
    runs: list[Row]
    """Cases, then suites. Each has a `match`: exact, in_suite (the time is the whole suite's) or nearest."""
    cohorts_left_out: int
    timings_left_out: int = 0


def find(connection: Connection, search: Search) -> Found:
    return _Finder(connection, normalised(connection, search)).find()


def with_mine(found: Found, latency_ns: float) -> Found:
    """With a row for a bare time, in its place among those of the one shape that was found."""
    exact = [row for row in found.runs if row["match"] == "exact" and not row["is_suite"] and row["latency_ns"]]
    if not exact:
        return found
    shapes = [sizes_of(row["canonical_family"], row["shape"]) for row in exact]
    if free := sorted({name for shape in shapes for name in shape if len({s[name] for s in shapes if name in s}) > 1}):
        raise UsageError(f"--mine is one time, and these axes vary: {', '.join(free)}. Give each a value.")
    shared = {key: exact[0][key] for key in SHARED_BY_MINE if all(row[key] == exact[0][key] for row in exact)}
    like = next((row for row in exact if row["tflops"] or row["gb_per_s"]), exact[0])
    rates = ["tflops", *["gb_per_s", "share_of_peak"] * ({"gpu", "dtype", "input_dtype"} <= set(shared))]
    mine = (
        dict.fromkeys(like)
        | shared
        | {rate: like[rate] and like[rate] * like["latency_ns"] / latency_ns for rate in rates}
    )
    mine |= {"latency_ns": latency_ns, "value": latency_ns, "unit": "ns", "is_yours": True, "has_code": False}
    mine |= {"axes": shapes[0], "shape": shapes[0], "canonical_family": like["canonical_family"], "dtypes": []}
    slower = next((row for row in exact if row["latency_ns"] > latency_ns), None)
    place = found.runs.index(slower) if slower else found.runs.index(exact[-1]) + 1
    return replace(found, runs=[*found.runs[:place], mine, *found.runs[place:]])


def dtype_name(connection: Connection, text: str) -> str:
    """As the warehouse spells it. float8 stands for any of its kinds."""
    macros = sql_path("macros", "15_names.sql").read_text("utf-8")
    connection.execute(macros.replace("create temp", "create or replace temp"))
    return str(column(connection, "select replace(canonical_dtype(?), 'float8', 'fp8')", [text])[0])


def normalised(connection: Connection, search: Search) -> Search:
    search = replace(search, library=search.library and search.library.lower())
    dtype = search.dtype and dtype_name(connection, search.dtype)
    return replace(search, dtype="fp8_e4m3", scaling="block") if dtype == "fp8_block" else replace(search, dtype=dtype)


def has_vocabulary(connection: Connection) -> bool:
    return "timings" in column(connection, "show tables")


def sizes_of(family: str, shape: Mapping[str, Any]) -> dict[str, Any]:
    """The axes that make a shape. The others describe how it was computed."""
    return {name: shape[name] for name in FAMILIES.get(family) or shape if shape.get(name) is not None}


class _Finder:
    def __init__(self, connection: Connection, search: Search) -> None:
        self.connection, self.search, self.has_vocabulary = connection, search, has_vocabulary(connection)
        self.named = find_runs.named_cases(connection, search, self.has_vocabulary)
        self.fitting = [case for case in self.named if find_runs.fits(case, search)]
        self.timings = Timings.of(connection, search) if self.has_vocabulary else Timings(connection, search, False)
        self.keys = [*connection.sql("from results").columns, "is_private", "is_unlicensed", *ADDED]
        self.terms = {row["source"]: row for row in rows(connection, "from dim_sources")}
        self.cohorts_left_out = self.timings_left_out = 0

    def find(self) -> Found:
        wanted, limit = self.search.axes, self.search.cohorts
        cases, suites = self._cases_at(wanted, limit, "exact"), self._suites(0, limit)
        left_out = self.cohorts_left_out, self.timings_left_out
        if not cases:
            neighbours, limit = self._neighbours(), min(limit, NEAREST_COHORTS)
            for near, axes in neighbours:
                cases += [row | {"side": near.side} for row in self._cases_at(axes, limit, "nearest")]
            suites = suites or self._suites(min([math.inf, *(near.distance for near, _ in neighbours)]), limit)
        if not (cases or suites):
            raise self._why_nothing()
        return Found(told_apart(self.connection, cases + suites), *left_out)

    def _cases_at(self, axes: Mapping[str, str], limit: int, match: str) -> list[Row]:
        """The most contested shapes' fastest cohorts, by shape and then by time."""
        contests = [c for c in self.fitting if c["kind"] == "case" and not offset(c["known"], axes).distance]
        count = self.timings.count(axes)
        timings = [row | {"shape": row["axes"]} for row in self.timings.leaders(axes, count)]
        by_shape = defaultdict(list)
        for cohort in {row["comparison_key"]: row for row in reversed([*contests, *timings])}.values():
            by_shape[self._place(cohort)].append(cohort)
        shapes = sorted(by_shape, key=lambda place: (place[0], -max(c["cohort_size"] for c in by_shape[place]), place))
        cohorts = [cohort for place in shapes for cohort in sorted(by_shape[place], key=_speed)]
        # A user's own are never crowded out of a shape that is shown.
        places = {self._place(cohort) for cohort in cohorts[:limit]}
        own = [cohort for cohort in cohorts[limit:] if cohort.get("project") and self._place(cohort) in places]
        shown = {cohort["comparison_key"]: cohort for cohort in [*cohorts[:limit], *own[:limit]]}

        found = self._runs([case for case in contests if case["comparison_key"] in shown], match)
        kept = [row for row in timings if row["comparison_key"] in shown]
        self.cohorts_left_out += sum(case["comparison_key"] not in shown for case in contests)
        self.timings_left_out += count - len(kept)
        found += [self._row(_as_result(row), row, match) for row in kept]
        return sorted(found, key=lambda row: (self._place(shown[row["comparison_key"]]), _speed(row)[:2]))

    def _suites(self, within: float, limit: int) -> list[Row]:
        """Those that hold the shape or, with `within`, one that is nearer than that."""
        near = [(offset(c["known"], self.search.axes).distance, c) for c in self.fitting if c["kind"] == "suite"]
        best: dict[str, Row] = {}
        for distance, case in sorted(near, key=lambda n: (n[0], -n[1]["cohort_size"], n[1]["comparison_key"])):
            if distance == 0 or distance < within:
                best.setdefault(case["comparison_key"], case)
        shown = list(best.values())[:limit]
        self.cohorts_left_out += len(best) - len(shown)
        return self._runs(shown, "nearest" if within else "in_suite" if self.search.asked else "exact")

    def _neighbours(self) -> list[tuple[Offset, dict[str, str]]]:
        """The nearest smaller shape and the nearest larger, and one that is neither if it is nearer still."""
        wanted, nearest = self.search.axes, dict[str, tuple[Offset, dict[str, str]]]()
        points = [*self.timings.neighbours(), *(case["known"] for case in self.fitting if case["kind"] == "case")]
        for point in sorted(points, key=lambda point: (offset(point, wanted), [str(point.get(n)) for n in wanted])):
            near = offset(point, wanted)
            if near.distance < math.inf and (near.side != "different" or not nearest):
                nearest.setdefault(near.side, (near, {name: str(point[name]).lower() for name in wanted}))
        return list(nearest.values())

    def _place(self, cohort: Row) -> tuple[Any, ...]:
        """Sorts shapes, with the families that were asked for before those that merely have such a name."""
        meaning, sizes = meaning_of(self.search.operation), sizes_of(cohort["family"], cohort["shape"])
        values = (
            (n, 0, v, "") if type(v) in (int, float) else (n, 1, v != "forward", str(v)) for n, v in sizes.items()
        )
        return (bool(meaning and cohort["family"] not in meaning.families), cohort["family"], *values)

    def _runs(self, cases: Sequence[Row], match: str) -> list[Row]:
        runs = find_runs.leaders(self.connection, self.search, cases, self.has_vocabulary)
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
            "match": match,
            "axes": case["axes"] if has_axes else None,
            **{key: result.get(key) for key in self.keys},
            "is_suite": is_suite,
            "side": None,
            "canonical_family": case["family"],
            "shape": case["shape"] if has_axes else None,
            "licence": terms_of(result, self.terms[result["source"]])["licence"],
            "is_yours": result.get("project") is not None,
            "has_code": result["code_sha256"] is not None,
        }

    def _why_nothing(self) -> WarehouseError:
        name, asked = self.search.operation, self.search.asked
        if not (self.named or self.timings.is_named):
            if meaning_of(name):
                return WarehouseError(f'The warehouse has no "{name}" result. Run `kwh refresh`.')
            names = "select distinct unnest([family, operation]) from dim_operations where family is not null"
            hint = suggestion(name.lower(), column(self.connection, names), "See the table dim_operations.")
            return WarehouseError(f'No operation is called "{name}". {hint}')
        unranged = replace(self.search, ranges=())
        passing = [case for case in self.named if find_runs.fits(case, unranged)]
        axes = self.timings.axis_names() | {axis for case in passing for axis in case["known"]}
        has_all = any(set(asked) <= set(case["known"]) for case in passing) or set(asked) <= self.timings.axis_names()
        if (passing or self.timings.families) and not has_all:
            known = ", ".join(sorted(axes)[:40]) or "none"
            return WarehouseError(f'No "{name}" result has the axes {", ".join(asked)}. They have: {known}.')
        return WarehouseError(f'No "{name}" result passes these filters. Try fewer of them.')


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
