"""Printing what `kwh find` found."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any

from warehouse.answers.find import sizes_of
from warehouse.cli.output import print_labelled, print_table
from warehouse.cli.standings import flag_names
from warehouse.database import Row
from warehouse.escaping import printable
from warehouse.rights import label
from warehouse.units import readable_ns, readable_rate, readable_share
from warehouse.vocabulary import FAMILIES

LONGEST_KERNEL = 36
BEATS_PEAK = "It beats its GPU's peak, so its GPU, sizes or time are probably wrong."
INCOMPARABLE = (
    "Not strictly comparable: the letters mark cohorts, which differ in shape, GPU, harness or timer. "
    "A rank holds only inside its cohort."
)
SIDES = {None: "", "smaller": "Nearest smaller shape", "larger": "Nearest larger shape", "different": "Nearest shape"}


def print_found(found: Sequence[Row], asked: Sequence[str]) -> None:
    for side, cases in groupby((row for row in found if not row["is_suite"]), lambda row: row["side"]):
        _print_cases(list(cases), SIDES[side], asked)
    if suites := [row for row in found if row["is_suite"]]:
        print("\nSuites. Each time is a whole suite's, and cannot be set beside a case's.")
    for _, runs in groupby(suites, lambda row: row["comparison_key"]):
        _print_suite(list(runs), asked)


def readable_axes(axes: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={value if isinstance(value, str) else json.dumps(value)}" for name, value in axes.items())


def _print_cases(cases: Sequence[Row], title: str, asked: Sequence[str]) -> None:
    """What all rows share is said once, above the table."""
    shapes = [_shape(row, asked) for row in cases]
    shared = {name: value for name, value in shapes[0].items() if all(shape.get(name) == value for shape in shapes)}
    stored = [row for row in cases if row["comparison_key"]]
    cohorts = list(dict.fromkeys(row["comparison_key"] for row in stored))
    notes = list(dict.fromkeys(note for row in cases for note in _notes(row)))

    def cells(cell: Callable[[Row], Any]) -> list[str]:
        return [str(cell(row) or "") for row in cases]

    def rank(row: Row) -> str:
        if not row["comparison_key"]:
            return ""
        return f"{_letters(cohorts.index(row['comparison_key']))}: " * (len(cohorts) > 1) + _rank(row)

    what = {
        "operation": cells(
            lambda row: row["canonical_family"] if FAMILIES.get(row["canonical_family"]) else row["operation"]
        ),
        "dtype": cells(_dtype),
        "gpu": cells(lambda row: row["gpu"]),
    }
    how = {
        "timed by": cells(
            lambda row: ", ".join(filter(None, [_timer(row), row["statistic"] != "unspecified" and row["statistic"]]))
        ),
        "source": cells(lambda row: row["source"]),
        "licence": cells(lambda row: row["licence"] or "none"),
        "code": cells(lambda row: "can be shown" if row["has_code"] else "not held"),
    }
    for texts in how.values():
        texts[:] = [text if row["comparison_key"] else "" for text, row in zip(texts, cases, strict=True)]
    of_stored = {
        name: {text for text, row in zip(texts, cases, strict=True) if row["comparison_key"]}
        for name, texts in (what | how).items()
    }
    same = {name: texts.pop() for name, texts in of_stored.items() if len(texts) == 1}
    heading = [title, same.get("operation"), readable_axes(shared), same.get("dtype"), same.get("gpu")]
    print("\n" + printable(" · ".join(filter(None, heading))))
    if said := [f"{name}: {same[name]}" for name in how if name in same]:
        print(printable(" · ".join(said)))
    columns = {
        "time": cells(lambda row: readable_ns(row["latency_ns"])),
        "throughput": cells(lambda row: readable_rate(row["tflops"], row["gb_per_s"])),
        "of peak": cells(lambda row: row["share_of_peak"] and readable_share(row["share_of_peak"])),
        "library or author": cells(_maker),
        "kernel": cells(_kernel),
        "shape": [readable_axes({n: value for n, value in shape.items() if n not in shared}) for shape in shapes],
        **{name: texts for name, texts in (what | how).items() if name not in same},
        "rank": cells(rank),
        "notes": cells(lambda row: " ".join(f"[{notes.index(note) + 1}]" for note in _notes(row))),
        "key": cells(lambda row: row["timing_key"]),
        "rights": cells(label),
    }
    columns = {name: texts for name, texts in columns.items() if any(texts)}
    print_table(list(columns), zip(*columns.values(), strict=True))
    for number, note in enumerate(notes, 1):
        print(printable(f"[{number}] {note}"))
    if len(cohorts) > 1:
        print(INCOMPARABLE)
    for place, mine in enumerate(cases, 1):
        if not mine["comparison_key"]:
            times = mine["latency_ns"] / min(row["latency_ns"] for row in stored if row["latency_ns"])
            print(
                f"Yours would be {place} of the {len(cases)} shown, at {times:.2f} times the fastest other's time. "
                "It was timed in another way, so that is an estimate."
            )


def _shape(row: Row, asked: Sequence[str]) -> dict[str, Any]:
    known = row["axes"] | row["shape"]
    shape = sizes_of(row["canonical_family"], row["shape"]) | {name: known[name] for name in asked if name in known}
    return {
        name: value
        for name, value in shape.items()
        if (name, value) != ("batch", 1) or row["canonical_family"] != "gemm"
    }


def _notes(row: Row) -> list[str]:
    sizes = sizes_of(row["canonical_family"], row["shape"])
    options = {name: value for name, value in row["shape"].items() if name not in sizes and value is not False}
    notes = [*_flags(row), BEATS_PEAK * bool(row["beats_peak"]), row["caveat"], row["cohort_note"]]
    if options.pop("includes_quantisation", None):
        notes.append("The time includes quantising the input.")
    return [note for note in (*notes, options and f"With {readable_axes(options)}.") if note]


def _flags(row: Row) -> list[str]:
    return [f"Flagged {flag['flag']}: {flag['explanation']}" for flag in row["flags"] or []]


def _dtype(row: Row) -> str:
    """The input's and then the weights', if they differ."""
    dtypes = dict.fromkeys(filter(None, [row["input_dtype"], row["dtype"]])) or row["dtypes"]
    return "/".join(dtypes) + (f" by {row['scaling']}" if row["scaling"] else "")


def _maker(row: Row) -> str:
    if row["is_yours"]:
        return " ".join(filter(None, ["> yours", row["project"], (row["commit"] or "")[:10]]))
    return " ".join(filter(None, [row["library"] or row["author"], row["version"]]))


def _timer(row: Row) -> str:
    return "not recorded" if row["timer"] == "unspecified" else row["timer"] or f"{row['source']}'s harness"


def _kernel(row: Row) -> str:
    name = ", ".join(row["techniques"] or []) or row["implementation"] or ""
    return name if len(name) <= LONGEST_KERNEL else f"{name[: LONGEST_KERNEL - 1]}…"


def _rank(row: Row) -> str:
    return f"{row['rank']} of {row['cohort_size']}"


def _letters(number: int) -> str:
    return (_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def _print_suite(runs: Sequence[Row], asked: Sequence[str]) -> None:
    first = runs[0]
    workload = first["workload"]
    if asked:
        known = first["axes"] | first["shape"]
        workload = f"a whole {workload}, one being {readable_axes({name: known[name] for name in asked})}"
    setting = [first["operation"], workload, "/".join(first["dtypes"]), first["gpu"], first["mode"], first["source"]]
    if first["division"] != first["gpu"]:
        setting[-1] += f" {first['division']}"
    print("\n" + printable(" · ".join(filter(None, [*setting, first["cohort_note"]]))))
    flagged = ["flags"] * any(run["flags"] for run in runs)
    print_labelled(
        ["rank", first["statistic"], "author", "written in", "run key", *flagged],
        [
            [_rank(r), readable_ns(r["latency_ns"]), r["author"], ", ".join(r["techniques"] or [r["language"] or ""]),
             r["run_key"], *(flag_names(r) for _ in flagged)]
            for r in runs
        ],
        list(map(label, runs)),
    )  # fmt: skip
    for run in runs:
        for flag in _flags(run):
            print(printable(f"{run['run_key']}: {flag}"))
