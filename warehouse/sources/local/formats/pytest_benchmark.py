"""pytest-benchmark's JSON, from --benchmark-json or --benchmark-save."""

import math
from typing import Any

from warehouse.ingest.readers.text import members, parse_json
from warehouse.sources.local.case import Case, File, axis_name, axis_value, entry, number, text

IQR_TO_DEVIATION = 1.349


def read(file: File) -> list[Case]:
    document, cases = parse_json(file.text.encode()), []
    with entry("its top level"):
        benchmarks, commit = list(document["benchmarks"]), members(document.get("commit_info"))
    for position, each in enumerate(benchmarks, 1):
        with entry(place := f"benchmark {position}"):
            cases.append(case := _case(place, each))
            case.commit = text(commit["id"]) if commit.get("id") not in (None, "unversioned", "unknown") else None
    # Tests of one name in different files or classes are told apart by their whole names.
    homes: dict[str | None, set[str]] = {}
    for case in cases:
        homes.setdefault(case.operation, set()).add(case.labels["test"])
    for case in cases:
        case.operation = case.labels["test"] if len(homes[case.operation]) > 1 else case.operation
    return cases


def _case(place: str, each: dict[str, Any]) -> Case:
    """The median and the quartiles, since a first round that compiles spoils the mean."""
    stats, parameters, name = each["stats"], members(each.get("params")), text(each["name"])
    rounds = int(number(stats["rounds"]))
    axes = {axis_name(key): axis_value(value) for key, value in parameters.items()}
    if any("UNSERIALIZABLE" in str(value) or " at 0x" in str(value) for value in axes.values()):
        axes = {"param": axis_value(each["param"])}  # An object's address changes from run to run, and its id does not.
    return Case(
        place,
        number(stats["median"]),
        "s",
        axes,
        name.partition("[")[0].removeprefix("test_"),
        timer="host_clock",
        statistic="median",
        sample_count=rounds,
        margin=2 * number(stats["iqr"]) / IQR_TO_DEVIATION / math.sqrt(max(rounds, 1)),
        labels={"test": text(each.get("fullname") or name).partition("[")[0]},
    )
