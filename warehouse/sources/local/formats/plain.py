"""A plain CSV: a row for each measurement. A column is an axis unless it describes the run or the result."""

import contextlib
import math
import re
from collections import defaultdict
from collections.abc import Mapping

from warehouse.core.units import NS_PER_UNIT
from warehouse.errors import BadInputError
from warehouse.ingest.readers.spellings import iso_times
from warehouse.ingest.readers.spreadsheet import HEADER_WITHIN_LINES, words_of
from warehouse.sources.local.case import Case, File, NeedsFlagError, axis_name, axis_value
from warehouse.sources.local.formats.columns import (
    deviation_unit,
    is_count,
    is_derived,
    is_measurement,
    is_no_time,
    stated_unit,
    value_unit,
)
from warehouse.sources.local.formats.run_columns import ASSUMED_AXES, may_be_size, run_columns
from warehouse.sources.local.formats.sheets import check_named_columns, measure, plain_rows, whole_sheet
from warehouse.sources.local.units import is_time, parse_unit

NAMED = ("operation", "unit", "gpu", "dtype", "implementation", "commit", "at")
METRIC_COLUMN = r"(metric|measure|measurement|quantity|counter|stat|statistic)(_name)?"


def read(file: File) -> list[Case]:
    value = _value_column(file)
    sheet = whole_sheet(file.text, [value], NAMED)
    if "operation" not in sheet.header and not file.options.operation:
        raise NeedsFlagError('it has no column "operation". Add one, or give --operation.')
    check_named_columns(sheet, file)
    others = [name for name in sheet.header if name and name not in (value, *NAMED) and not file.is_ignored(name)]
    if len(set(map(axis_name, others))) < len(others):
        raise BadInputError(f"two of its columns have one name, apart from case and spacing: {', '.join(others)}.")
    measured = [name for name in others if is_measurement(name) and not file.is_named_axis(name)]
    ignored = [name for name in NAMED if file.is_ignored(name)]
    rows = {
        place: {name: text for name, text in row.items() if name not in ignored}
        for place, row in plain_rows(file, sheet, [value], others)
    }
    unnamed = [name for name in others if name not in measured and not file.is_named_axis(name)]
    derived = [name for name in unnamed if is_derived(name)]
    of_the_run = run_columns(file, [name for name in unnamed if name not in derived], list(rows.values()))
    set_aside = file.set_aside([*derived, *of_the_run])
    axes = [name for name in others if name not in (*measured, *set_aside)]
    times = iso_times([(line, row["at"]) for line, row in sheet.rows.items() if row.get("at") and "at" not in ignored])
    cases = [_case(place, row, file, value, axes, times) for place, row in rows.items()]
    for name in list(measured):
        if is_count(name) and _sets_the_value(name, cases, rows):
            file.ask(f"its values differ with {name}. Give --axis {name} if that is a size, or else --ignore {name}.")
            measured.remove(name)
            for case in cases:
                case.axes |= {axis_name(name): axis_value(rows[case.place][name])} if rows[case.place][name] else {}
    if labels := [*measured, *set_aside]:
        file.notices.append(f"Kept {', '.join(labels)} outside the case, as labels. --axis makes one a part of it.")
        for case in cases:
            _add_labels(case, {name: rows[case.place][name] for name in labels}, file)
    assumed = [axis_name(name) for name in axes if not (file.is_named_axis(name) or may_be_size(name))]
    for case in cases if assumed else []:
        case.labels[ASSUMED_AXES] = assumed
    _check_units(file, sheet.spelt[value], cases, rows)
    return cases


def _check_units(file: File, header: str, cases: list[Case], rows: Mapping[str, Mapping[str, str]]) -> None:
    """What the values are may also stand in their header, or in a column such as `metric`."""
    naming = [name for name in next(iter(rows.values()), {}) if re.fullmatch(METRIC_COLUMN, axis_name(name))]
    named = {(text, case.unit): case.place for case in cases for text in (header, *map(rows[case.place].get, naming))}
    for (name, unit), place in named.items():
        if name and (spelt := unit or file.options.unit):
            if is_time(spelt) and is_no_time(name):
                file.ask(f'{place}: "{name}" is no time, and would land in {spelt}. Give its own unit, or remove it.')
            if stated_unit(name) not in (None, parse_unit(spelt)):
                file.ask(f'{place}: "{name}" would land in {spelt}. Give each row its unit, in a column `unit`.')


def _value_column(file: File) -> str:
    lines = [words_of(line) for line in file.text.split("\n", HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES]]
    if any(axis_name(word) == "value" for words in lines for word in words):
        return "value"
    for words in lines:
        found = [w for w in words if value_unit(w) and not file.is_ignored(w) and not file.is_named_axis(w)]
        times = [word for word in found if is_time(value_unit(word)) and not is_derived(word)]
        if len(found := times or found) > 1:
            raise NeedsFlagError(f"any of {', '.join(found)} could be the value. Leave the others out with --ignore.")
        if found and len(words) > 1:
            file.notices.append(f"Took {found[0]} for the value.")
            return found[0]
    return "value"


def _case(place: str, row: dict[str, str], file: File, value: str, axes: list[str], times: Mapping[str, str]) -> Case:
    if row.get("at") and row["at"] not in times:
        raise BadInputError(f'{place}: "{row["at"][:100]}" is no time. Write it as 2026-03-24 15:30:00+01:00.')
    if set(row.values()) <= {"-", ""}:
        raise BadInputError(f"{place}: it has only dashes. Remove it.")
    for name in ("operation", "commit"):
        if row.get(name) == "" and not getattr(file.options, name):
            raise BadInputError(f"{place}: its {name} is empty.")
    return Case(
        place,
        measure(place, value, row[value]),
        value_unit(value) or row.get("unit") or None,
        {axis_name(name): axis_value(row[name]) for name in axes if row[name]},
        row.get("operation") or None,
        "skipped" if row[value].lower() == "skipped" else "passed",
        row.get("gpu") or None,
        row.get("implementation") or None,
        row.get("dtype") or None,
        at=times.get(row.get("at", "")),
        commit=row.get("commit") or None,
    )


def _sets_the_value(name: str, cases: list[Case], rows: dict[str, dict[str, str]]) -> bool:
    """Whether rows that differ in this column alone take far longer as it grows, which repeats would not."""
    alike = defaultdict(list)
    for case in cases:
        if case.value and (count := rows[case.place][name]).isdecimal():
            key = (case.operation, case.gpu, case.implementation, case.dtype, case.commit, case.at, *case.axes.items())
            alike[key].append((float(count), case.value))
    return any(max(each)[0] > 1.5 * min(each)[0] and max(each)[1] > 1.5 * min(each)[1] for each in alike.values())


def _add_labels(case: Case, cells: dict[str, str], file: File) -> None:
    case.labels |= {axis_name(name): text for name, text in cells.items() if text}
    case.sample_count = next((int(t) for n, t in cells.items() if is_count(n) and t.isdecimal() and len(t) < 16), None)
    own = parse_unit(case.unit or file.options.unit or "")
    for name, text in cells.items():
        if case.value and own and (spelt := deviation_unit(name)) is not None:
            unit = parse_unit(spelt) or own
            scale = 1 if unit == own else NS_PER_UNIT.get(unit.name, math.nan) / NS_PER_UNIT.get(own.name, math.nan)
            with contextlib.suppress(ValueError):
                if 0 <= (deviation := float(text) * scale) < math.inf:
                    case.margin = 2 * deviation / math.sqrt(case.sample_count or 1)
