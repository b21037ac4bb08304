"""Printing what `kwh find` found."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from warehouse.cli.output import Cells, cell_lines, print_cells, print_wrapped
from warehouse.cli.render_standings import flag_names
from warehouse.core.units import readable_ns, readable_rate, readable_share
from warehouse.core.wording import joined, readable_axes, readable_maker
from warehouse.kernels.families import axes_of, sizes_of
from warehouse.rights import label
from warehouse.timings.find import FoundRow

SIDES = {None: "", "smaller": "Nearest smaller shape", "larger": "Nearest larger shape", "different": "Nearest shape"}


def print_found(found: Sequence[FoundRow], asked: Sequence[str]) -> None:
    for side, cases in groupby((row for row in found if not row["is_suite"]), lambda row: row["side"]):
        _print_cases(list(cases), SIDES[side], asked)
    if suites := [row for row in found if row["is_suite"]]:
        print("\nSuites. Each time is a whole suite's.")
    for _, runs in groupby(suites, lambda row: row["comparison_key"]):
        _print_suite(list(runs), asked)


def _print_cases(found: Sequence[FoundRow], title: str, asked: Sequence[str]) -> None:
    """Each cohort's rows stand together, under a line that says how it differs from the heading."""
    stored = [row for row in found if row["comparison_key"]]
    cohorts: dict[str | None, list[FoundRow]] = {row["comparison_key"]: [] for row in stored}
    for number, row in enumerate(found):
        # A bare time stands with the row that follows it.
        beside = next((other for other in found[number:] if other["comparison_key"]), stored[-1])
        cohorts[beside["comparison_key"]].append(row)
    leaders = [next(row for row in own if row["comparison_key"]) for own in cohorts.values()]
    differences = _print_heading(leaders, stored, title, asked)
    cases = [row for own in cohorts.values() for row in own]
    marks, notes = _marked(cases, stored)
    lines = cell_lines(list(map(_case, cases, marks)), {"kernel": 8, "by": 14})
    print(next(lines), next(lines), sep="\n")
    for number, own in enumerate(cohorts.values()):
        if len(cohorts) > 1:
            print_wrapped(f"{_letters(number)}: {differences[number] or 'as in the heading'}")
        print(*(next(lines) for _ in own), sep="\n")
    for note in notes:
        print_wrapped(note)


def _case(row: FoundRow, marks: str) -> Cells:
    yours = joined("> yours", row["project"], (row["commit"] or "")[:10])
    return {
        "time": readable_ns(row["latency_ns"]),
        "throughput": readable_rate(row["tflops"], row["gb_per_s"], row["bound"]),
        "of peak": readable_share(row["share_of_peak"] or None),
        "by": yours if row["is_yours"] else readable_maker(row["library"] or row["author"], row["version"]),
        "kernel": ", ".join(row["techniques"] or []) or row["implementation"],
        "rank": _rank(row) if row["comparison_key"] else "",
        "notes": marks,
        "key": row["timing_key"],
        "rights": label(row),
    }


def _print_heading(
    cohorts: Sequence[FoundRow], stored: Sequence[FoundRow], title: str, asked: Sequence[str]
) -> list[str]:
    """Says what all the cohorts are, and how most rows were measured. Returns what is left to say of each cohort."""
    shapes, whats = [_shape(row, asked) for row in cohorts], list(map(_what, cohorts))
    shape, what = (
        {name: value for name, value in found[0].items() if all(each.get(name) == value for each in found)}
        for found in (shapes, whats)
    )
    counts = Counter(pair for row in stored for pair in _how(row).items())
    usual = {name: value for (name, value), count in counts.items() if count > len(stored) / 2}
    print()
    print_wrapped(_dotted(title, operation := what.pop("operation", None), readable_axes(shape), *what.values()))
    if how := _dotted(*map(": ".join, usual.items())):
        is_always = all(counts[pair] == len(stored) for pair in usual.items())
        print_wrapped(how if is_always else f"Unless a cohort says otherwise, {how}")
    return [
        _dotted(
            None if operation else own_what["operation"],
            readable_axes({name: value for name, value in own_shape.items() if name not in shape}),
            *(value for name, value in own_what.items() if name not in (*what, "operation")),
            *(f"{name}: {value}" for name, value in _how(row).items() if usual.get(name) != value),
            row["cohort_note"],
        )
        for row, own_shape, own_what in zip(cohorts, shapes, whats, strict=True)
    ]


def _dotted(*parts: str | None) -> str:
    return joined(*parts, by=" · ")


def _what(row: FoundRow) -> dict[str, str]:
    operation = row["canonical_family"] if axes_of(row["canonical_family"]) else row["operation"]
    # The input's and then the weights', if they differ.
    dtypes = joined(*dict.fromkeys([row["input_dtype"], row["dtype"]]), by="/") or "/".join(row["dtypes"])
    dtype = f"{dtypes} by {row['scaling']}" if row["scaling"] else dtypes
    return {"operation": operation, "dtype": dtype, "gpu": row["gpu"], "board": _board(row)}


def _how(row: FoundRow) -> dict[str, str]:
    timer = "not recorded" if row["timer"] == "unspecified" else row["timer"] or f"{row['source']}'s harness"
    timer = joined(timer, row["statistic"] if row["statistic"] != "unspecified" else None, by=", ")
    return {"timed by": timer, "source": row["source"], "licence": row["licence"] or "none"}


def _marked(cases: Sequence[FoundRow], stored: Sequence[FoundRow]) -> tuple[list[str], list[str]]:
    """Each row's marks, and the notes. Where most rows share a remark, the others are marked."""
    counts = Counter(remark for row in stored for remark in row["remarks"])
    marks: list[list[str]] = [[] for _ in cases]
    notes, number = [], 0
    for remark, count in counts.items():
        if count == len(stored):
            notes.append(f"All rows: {remark}" if count > 1 else remark)
            continue
        number, is_usual = number + 1, count > max(len(stored) / 2, 3)
        notes.append(
            f"Most rows: {remark} Those marked [{number}] are the exceptions." if is_usual else f"[{number}] {remark}"
        )
        for row, own in zip(cases, marks, strict=True):
            if row["comparison_key"] and (remark in row["remarks"]) != is_usual:
                own.append(str(number))
    return [f"[{','.join(own)}]" if own else "" for own in marks], notes


def _asked(row: FoundRow, asked: Sequence[str]) -> dict[str, Any]:
    known = (row["axes"] or {}) | (row["shape"] or {})
    return {name: known[name] for name in asked if name in known}


def _shape(row: FoundRow, asked: Sequence[str]) -> dict[str, Any]:
    shape = sizes_of(row["canonical_family"], row["shape"] or {}) | _asked(row, asked)
    if (row["canonical_family"], shape.get("batch")) == ("gemm", 1):
        del shape["batch"]
    return shape


def _board(row: FoundRow) -> str:
    return f"board {row['board']}" if row["board"] else ""


def _rank(row: FoundRow) -> str:
    return f"{row['rank']} of {row['cohort_size']}"


def _letters(number: int) -> str:
    return (_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def _print_suite(runs: Sequence[FoundRow], asked: Sequence[str]) -> None:
    def cells(run: FoundRow) -> Cells:
        return {
            "rank": _rank(run),
            run["statistic"]: readable_ns(run["latency_ns"]),
            "author": run["author"],
            "written in": ", ".join(run["techniques"] or []) or run["language"],
            "run key": run["run_key"],
            "flags": flag_names(run["flags"]),
            "rights": label(run),
        }

    first = runs[0]
    workload = (
        f"a whole {first['workload']}, one being {readable_axes(_asked(first, asked))}" if asked else first["workload"]
    )
    place = joined(first["source"], first["division"] if first["division"] != first["gpu"] else None)
    heading = [first["operation"], workload, "/".join(first["dtypes"]), first["gpu"], first["mode"], place]
    print()
    print_wrapped(_dotted(*heading, _board(first), first["cohort_note"]))
    print_cells(list(map(cells, runs)))
    for run in runs:
        for remark in run["remarks"]:
            print_wrapped(f"{run['run_key']}: {remark}")
