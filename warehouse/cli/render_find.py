"""Printing what `kwh find` found."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from warehouse.cli.output import print_labelled, print_wrapped, shortened, table_lines
from warehouse.cli.render_standings import flag_names
from warehouse.core.database import Row
from warehouse.core.units import readable_ns, readable_rate, readable_share
from warehouse.core.vocabulary import FAMILIES
from warehouse.rights import label
from warehouse.timings.find import Found, sizes_of
from warehouse.timings.left_out import readable_values, set_aside_sentence

BEATS_PEAK = "It beats its GPU's peak, so its GPU, sizes or time are probably wrong."
SPIKE = "It is a spike: far slower than the sizes on either side of it."
ABOVE_PEAK = {
    "memory": "It passes the memory's peak because its data fit in the cache.",
    "compute": "It passes its input's peak, which a kernel can do by computing in the narrower dtype.",
}
INCOMPARABLE = (
    "Not strictly comparable: the letters mark cohorts, which differ in shape, GPU, harness or timer. "
    "A rank holds only inside its cohort."
)
SIDES = {None: "", "smaller": "Nearest smaller shape", "larger": "Nearest larger shape", "different": "Nearest shape"}


def opening_sentences(found: Found) -> Iterator[str]:
    if found.synonyms:
        yield f"Took {', '.join(f'{name} for {axis}' for name, axis in found.synonyms.items())}."
    if found.missing:
        what = "No result" if found.runs[-1]["match"] == "nearest" else "No timing of a single case"
        yield f"{what} has exactly {' or '.join(map(readable_axes, found.missing))}. These are the nearest shapes."
    for family, axes in found.free_axes.items():
        yield f"These axes of {family} are still free, so the rows are only examples. Give each a value:"
        yield from (f"  {name}: {readable_values(values, 14)}" for name, values in axes.items())


def closing_sentences(found: Found) -> Iterator[str]:
    if found.unloaded:
        yield found.unloaded
    if found.set_aside:
        yield set_aside_sentence(found.set_aside)
    if count := found.older_left_out:
        yield (
            "Ranks also count older versions that were timed in the same way. "
            f"--all-versions shows {count:,} more timing{'s' * (count > 1)}."
        )
    if any(row["source"] and not row["run_key"] and row["is_latest"] is None for row in found.runs):
        yield "An older release wrote these timings, and did not set broken tables aside. Build or export again."


def print_found(found: Sequence[Row], asked: Sequence[str]) -> None:
    for side, cases in groupby((row for row in found if not row["is_suite"]), lambda row: row["side"]):
        _print_cases(list(cases), SIDES[side], asked)
    if suites := [row for row in found if row["is_suite"]]:
        print("\nSuites. Each time is a whole suite's, and cannot be set beside a case's.")
    for _, runs in groupby(suites, lambda row: row["comparison_key"]):
        _print_suite(list(runs), asked)


def readable_axes(axes: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={value if isinstance(value, str) else json.dumps(value)}" for name, value in axes.items())


def _print_cases(found: Sequence[Row], title: str, asked: Sequence[str]) -> None:
    """Each cohort's rows stand together, under a line that says how it differs from the heading."""
    stored = [row for row in found if row["comparison_key"]]
    leaders = {row["comparison_key"]: row for row in reversed(stored)}
    cohorts = list(dict.fromkeys(row["comparison_key"] for row in stored))
    # A bare time stands with the row that follows it.
    keys = [next((r["comparison_key"] for r in found[n:] if r["comparison_key"]), stored[-1]["comparison_key"])
            for n in range(len(found))]  # fmt: skip
    placed = sorted(zip(keys, found, strict=True), key=lambda pair: cohorts.index(pair[0]))
    cases = [row for _, row in placed]
    differences = _print_heading([leaders[key] for key in cohorts], stored, title, asked)
    marks, notes = _marked(cases, stored)
    columns = {
        "time": [readable_ns(row["latency_ns"]) for row in cases],
        "throughput": [readable_rate(row["tflops"], row["gb_per_s"], row["bound"]) for row in cases],
        "of peak": [readable_share(row["share_of_peak"]) if row["share_of_peak"] else "" for row in cases],
        "by": list(map(_maker, cases)),
        "kernel": [", ".join(row["techniques"] or []) or row["implementation"] or "" for row in cases],
        "rank": [_rank(row) if row["comparison_key"] else "" for row in cases],
        "notes": marks,
        "key": [row["timing_key"] or "" for row in cases],
        "rights": list(map(label, cases)),
    }
    columns = shortened({name: texts for name, texts in columns.items() if any(texts)}, {"kernel": 8, "by": 14})
    header, rule, *lines = table_lines(list(columns), zip(*columns.values(), strict=True))
    print(header, rule, sep="\n")
    for number, (key, _) in enumerate(placed):
        if len(cohorts) > 1 and (number == 0 or key != placed[number - 1][0]):
            print_wrapped(f"{_letters(cohorts.index(key))}: {differences[cohorts.index(key)] or 'as in the heading'}")
        print(lines[number])
    for note in [*notes, *[INCOMPARABLE] * (len(cohorts) > 1)]:
        print_wrapped(note)
    for place, mine in enumerate(found, 1):
        if not mine["comparison_key"]:
            times = mine["latency_ns"] / min(row["latency_ns"] for row in stored if row["latency_ns"])
            print_wrapped(
                f"Yours would be {place} of the {len(cases)} shown, at {times:.2f} times the fastest other's time. "
                "The harnesses differ, so that is an estimate."
            )


def _print_heading(cohorts: Sequence[Row], stored: Sequence[Row], title: str, asked: Sequence[str]) -> list[str]:
    """Says what all the cohorts are, and how most rows were measured. Returns what is left to say of each cohort."""
    shapes, whats = [_shape(row, asked) for row in cohorts], list(map(_what, cohorts))
    shape, what = (
        {name: value for name, value in found[0].items() if all(each.get(name) == value for each in found)}
        for found in (shapes, whats)
    )
    counts = Counter(pair for row in stored for pair in _how(row).items())
    usual = {name: value for (name, value), count in counts.items() if count > len(stored) / 2}
    print()
    print_wrapped(_joined(title, what.pop("operation", None), readable_axes(shape), *what.values()))
    if usual:
        is_always = all(counts[pair] == len(stored) for pair in usual.items())
        print_wrapped("Unless a cohort says otherwise, " * (not is_always) + _joined(*map(": ".join, usual.items())))
    return [
        _joined(
            own_what["operation"] * any(other["operation"] != own_what["operation"] for other in whats),
            readable_axes({name: value for name, value in own_shape.items() if name not in shape}),
            *(value for name, value in own_what.items() if name not in (*what, "operation")),
            *(f"{name}: {value}" for name, value in _how(row).items() if usual.get(name) != value),
            row["cohort_note"],
        )
        for row, own_shape, own_what in zip(cohorts, shapes, whats, strict=True)
    ]


def _joined(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def _what(row: Row) -> dict[str, str]:
    operation = row["canonical_family"] if FAMILIES.get(row["canonical_family"]) else row["operation"]
    board = f"board {row['board']}" if row["board"] else ""
    return {"operation": operation, "dtype": _dtype(row), "gpu": row["gpu"], "board": board}


def _how(row: Row) -> dict[str, str]:
    statistic = row["statistic"] if row["statistic"] != "unspecified" else None
    timer = ", ".join(filter(None, [_timer(row), statistic]))
    return {"timed by": timer, "source": row["source"], "licence": row["licence"] or "none"}


def _marked(cases: Sequence[Row], stored: Sequence[Row]) -> tuple[list[str], list[str]]:
    """Each row's marks, and the notes. Where most rows share a caveat, the others are marked."""
    counts = Counter(note for row in stored for note in _notes(row))
    marks: list[list[str]] = [[] for _ in cases]
    notes, number = [], 0
    for note, count in counts.items():
        if count == len(stored):
            notes.append(f"All rows: {note}" if count > 1 else note)
            continue
        number, is_usual = number + 1, count > max(len(stored) / 2, 3)
        notes.append(
            f"Most rows: {note} Those marked [{number}] are the exceptions." if is_usual else f"[{number}] {note}"
        )
        for row, own in zip(cases, marks, strict=True):
            if row["comparison_key"] and (note in _notes(row)) != is_usual:
                own.append(str(number))
    return [f"[{','.join(own)}]" if own else "" for own in marks], notes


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
    notes = [*_flags(row), BEATS_PEAK * bool(row["beats_peak"]), SPIKE * bool(row["is_spike"]), row["caveat"]]
    if (row["share_of_peak"] or 0) > 1 and not row["beats_peak"]:
        notes.append(ABOVE_PEAK[row["bound"]])
    if row["faster_version"]:
        older = f"{row['library']} {row['faster_version']}"
        notes.append(f"The older {older} was faster here: {readable_ns(row['faster_version_ns'])}.")
    notes.append("`kwh show KEY --code` gives its code." * row["has_code"])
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
    return " ".join(filter(None, [row["library"] or row["author"], (row["version"] or "").partition("+")[0]]))


def _timer(row: Row) -> str:
    return "not recorded" if row["timer"] == "unspecified" else row["timer"] or f"{row['source']}'s harness"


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
    heading = [first["operation"], workload, "/".join(first["dtypes"]), first["gpu"], first["mode"], first["source"]]
    if first["division"] != first["gpu"]:
        heading[-1] += f" {first['division']}"
    print()
    print_wrapped(_joined(*heading, first["board"] and f"board {first['board']}", first["cohort_note"]))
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
            print_wrapped(f"{run['run_key']}: {flag}")
