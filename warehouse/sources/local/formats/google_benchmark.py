"""Google Benchmark's JSON. Each repetition is a timing, and an aggregate only where there is no repetition."""

import math
import re
from collections import defaultdict
from typing import Any

from warehouse.ingest.readers.text import parse_json
from warehouse.sources.local.case import Axis, Case, File, axis_name, axis_value, entry, number, text

AGGREGATE = re.compile(r"(.+)_(mean|median|stddev|cv|BigO|RMS)")
BARE_WORD = re.compile(r'(?<="): ?-?(inf|nan)(?=\s{0,99}[,}])')
CLOCKS = ("manual_time", "real_time", "process_time")
SETTINGS = ("iterations", "repeats", "min_time", "min_warmup_time")


def read(file: File) -> list[Case]:
    # Its banner may come first, and older versions write a counter that overflowed as a bare inf or nan.
    start = re.search(r"(?m)^ ?\{", file.text)
    banner, rest = file.text[: start.start() if start else 0], file.text[start.start() if start else 0 :]
    document = parse_json(("\n" * banner.count("\n") + BARE_WORD.sub(": NaN", rest)).encode())
    with entry("its top level"):
        entries = [(f"benchmark {position}", each) for position, each in enumerate(document["benchmarks"], 1)]
        names = [str(each.get("name")) for _, each in entries]
    cases, timed, summaries, known = [], set(), dict[tuple[str, int], dict[str, tuple[str, Any]]](), set(names)
    registrations: dict[str, dict[str, int]] = defaultdict(dict)
    for place, each in entries:
        with entry(place):
            name, aggregate = _run_name(each, known)
            # Counted, since family_index itself shifts whenever a benchmark is added above.
            turn = registrations[name].setdefault(str(each.get("family_index")), len(registrations[name]) + 1)
            if aggregate:
                summaries.setdefault((name, turn), {})[aggregate] = place, each
            else:
                cases.append(_case(place, name, turn, each, "mean"))
                timed.add((name, turn))
    for (name, turn), aggregates in summaries.items():
        statistic = next((s for s in ("mean", "median") if s in aggregates), None)
        if statistic and (name, turn) not in timed:
            place, each = aggregates[statistic]
            with entry(place):
                cases.append(case := _case(place, name, turn, each, statistic))
                if "stddev" in aggregates and case.value:
                    deviation = number(aggregates["stddev"][1]["real_time"])
                    case.sample_count = int(max(number(each.get("repetitions", 1)), 1))
                    case.margin = 2 * deviation / case.sample_count**0.5 if 0 <= deviation < math.inf else None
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


def _case(place: str, name: str, turn: int, each: dict[str, Any], statistic: str) -> Case:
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
        axes | ({"registration": turn} if turn > 1 else {}),
        operation,
        "passed" if not flagged else "skipped" if flagged == ["skipped"] else "failed",
        timer="manual" if "manual_time" in parts else "host_clock",
        statistic=statistic,
        labels={"error": each.get("error_message") or each.get("skip_message")},
    )
