"""Google Benchmark's JSON. Each repetition is a timing, and an aggregate only where there is no repetition."""

import re
from typing import Any

from warehouse.readers.text import parse_json
from warehouse.sources.local.case import Axis, Case, Options, axis_name, axis_value, entry, number, text

AGGREGATE = re.compile(r"(.+)_(mean|median|stddev|cv|BigO|RMS)")
CLOCKS = ("manual_time", "real_time", "process_time")
SETTINGS = ("iterations", "repeats", "min_time", "min_warmup_time")


def read(body: bytes, options: Options) -> list[Case]:
    document = parse_json(body)
    with entry("its top level"):
        entries = [(f"benchmark {position}", each) for position, each in enumerate(document["benchmarks"], 1)]
        names = [str(each.get("name")) for _, each in entries]
    cases, timed, summaries, known = [], set(), dict[str, dict[str, tuple[str, Any]]](), set(names)
    for place, each in entries:
        with entry(place):
            name, aggregate = _run_name(each, known)
            if aggregate:
                summaries.setdefault(name, {})[aggregate] = place, each
            else:
                cases.append(_case(place, name, each, "mean"))
                timed.add(name)
    for name, aggregates in summaries.items():
        if name not in timed and (statistic := next((s for s in ("mean", "median") if s in aggregates), None)):
            place, each = aggregates[statistic]
            with entry(place):
                cases.append(case := _case(place, name, each, statistic))
                if "stddev" in aggregates and case.value:
                    deviation = number(aggregates["stddev"][1]["real_time"])
                    case.margin = 2 * deviation / max(number(each.get("repetitions", 1)), 1) ** 0.5
    return cases


def _run_name(each: dict[str, Any], names: set[str]) -> tuple[str, str | None]:
    """And which aggregate it is, if any. In old files only a suffix tells, and a benchmark may be called `row_mean`."""
    name = text(each["name"])
    suffixed = AGGREGATE.fullmatch(name)
    if "run_type" not in each:
        is_aggregate = suffixed and (suffixed[2] in ("BigO", "RMS") or f"{suffixed[1]}_stddev" in names)
        return (suffixed[1], suffixed[2]) if suffixed and is_aggregate else (name, None)
    if text(each["run_type"]).lower() != "aggregate":
        return name, None
    stem, _, suffix = name.rpartition("_")
    return each.get("run_name") or stem, each.get("aggregate_name") or suffix


def _case(place: str, name: str, each: dict[str, Any], statistic: str) -> Case:
    operation, *parts = name.split("/")
    axes: dict[str, Axis] = {}
    for part in parts:
        key, colon, size = part.rpartition(":")
        if colon and "::" not in part:
            axes |= {} if key in SETTINGS else {axis_name(key): axis_value(size)}
        elif re.fullmatch(r"-?\d+(\.\d+)?[kMG]?", part):
            axes[f"arg{len(axes)}"] = axis_value(part)
        elif part not in CLOCKS:
            operation += f"/{part}"
    flagged = [key for key in ("error_occurred", "skipped") if axis_value(each.get(key)) is True]
    return Case(
        place,
        None if flagged else number(each["real_time"]),
        text(each["time_unit"]),
        axes,
        operation,
        "passed" if not flagged else "skipped" if flagged == ["skipped"] else "failed",
        timer="manual" if "manual_time" in parts else "host_clock",
        statistic=statistic,
        labels={"error": each.get("error_message") or each.get("skip_message")},
    )
