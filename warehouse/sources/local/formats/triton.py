"""The CSV of Triton's `perf_report`: axes first, then a column for each provider, with nothing between them."""

import csv
import re
from collections.abc import Sequence
from itertools import takewhile

from warehouse.errors import BadInputError
from warehouse.ingest.readers.spreadsheet import HEADER_WITHIN_LINES, Sheet, delimiter_of, words_of
from warehouse.sources.local.case import Case, File, NeedsFlagError, axis_name, axis_value
from warehouse.sources.local.formats.columns import REMARK, is_derived, is_measurement, is_no_time, is_size, stated_unit
from warehouse.sources.local.formats.run_columns import run_columns
from warehouse.sources.local.formats.sheets import NUMERIC, check_named_columns, measure, plain_rows, whole_sheet
from warehouse.sources.local.units import is_time, parse_unit, split_unit

WHOLE = re.compile(r"\d+([.,]0*)?|\d{1,3}([., ]\d{3})+[.,]0+")
PROVIDER = re.compile(r"triton|torch|cublas|cudnn|rocblas|apex|flash|liger|naive|eager", re.IGNORECASE)


def is_triton(lines: Sequence[str]) -> bool:
    """By a column that is called Triton, or by its way of writing a size as 1024.000000."""
    header = [name for name in _header(lines) if not re.fullmatch(REMARK, axis_name(name))]
    measurements = list(filter(is_measurement, header))
    if any(re.match(r"(?i:triton)(?![a-z_])", name) for name in header):
        return all(map(is_derived, measurements))
    has_its_sizes = any(re.match(r'"?\d+([., ]\d{3})*[.,]0{6}"?[,;\t|]', line) for line in lines)
    return bool(header) and has_its_sizes and not measurements


def read(file: File) -> list[Case]:
    if not (header := _header(file.text.split("\n", HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES])):
        raise BadInputError("it has no header with rows of numbers under it.")
    sheet = whole_sheet(file.text, header)
    check_named_columns(sheet, file)
    columns = [name for name in sheet.header if name and not file.is_ignored(name)]
    if remarks := [name for name in columns if re.fullmatch(REMARK, axis_name(name)) and not file.is_named_axis(name)]:
        file.notices.append(f"Left out {', '.join(remarks)}. --axis makes a column part of the case.")
        columns = [name for name in columns if name not in remarks]
    if no_values := file.set_aside(_no_values(file, sheet, columns)):
        file.notices.append(
            f"Left out {', '.join(no_values)}, which hold no times. To keep a rate, put its unit in its header."
        )
        columns = [name for name in columns if name not in no_values]
    axes, ranges = _axes(file, sheet, columns), _ranges(columns)
    if ranges:
        file.notices.append(f"Left out {', '.join(ranges)}, which are the ranges of other columns.")
    providers = {name: split_unit(name) for name in columns if name not in (*axes, *ranges)}
    if not providers:
        raise BadInputError("it has no column of times. A speed-up, a percentage or a count cannot be added.")
    for name, (_, unit) in providers.items():
        if not unit and file.options.unit and stated_unit(name) not in (None, parse_unit(file.options.unit)):
            file.ask(f"{name} would land in {file.options.unit}. Give its own unit, or --ignore {name}.")
    return [
        Case(
            f"{place}, {name}",
            measure(place, name, row[name]),
            unit,
            {axis_name(axis): axis_value(row[axis]) for axis in axes},
            implementation=provider,
        )
        for place, row in plain_rows(file, sheet, list(providers), axes)
        for name, (provider, unit) in providers.items()
    ]


def _no_values(file: File, sheet: Sheet, columns: Sequence[str]) -> list[str]:
    """Of those after the sizes, the ones that would land in a unit which is not theirs, or describe the run."""
    sizes = [*columns[:1], *takewhile(lambda name: _is_whole(sheet, name) and not is_derived(name), columns[1:-1])]
    rest = [name for name in columns if name not in sizes and not file.is_named_axis(name)]
    of_the_run = run_columns(file, rest, list(sheet.rows.values()))

    def is_misread(name: str) -> bool:
        unit = split_unit(name)[1]
        is_rate = is_derived(name) and not re.search("speed.?up|%", name.lower())
        return is_no_time(name) and (not is_rate or is_time(unit or file.options.unit) or _is_stray(name, columns))

    return [name for name in rest if name in of_the_run or is_misread(name)]


def _is_stray(name: str, columns: Sequence[str]) -> bool:
    """Without a unit where others have one, it would be taken for an axis."""
    return not split_unit(name)[1] and any(split_unit(other)[1] for other in columns)


def _is_whole(sheet: Sheet, name: str) -> bool:
    return all(WHOLE.fullmatch(row[name]) for row in sheet.rows.values())


def _ranges(columns: Sequence[str]) -> list[str]:
    """`Triton-min` and `Triton-max`, where there is a `Triton`."""
    known = set(columns)
    return [name for name in columns if name != (bare := re.sub(r"-(min|max)(?= ?\(|$)", "", name)) and bare in known]


def _axes(file: File, sheet: Sheet, columns: Sequence[str]) -> list[str]:
    named = [name for name in columns if file.is_named_axis(name)]
    cells = {name: [row[name] for row in sheet.rows.values()] for name in columns}
    whole = [name for name in columns if _is_whole(sheet, name)]
    # Where the providers' headers carry the plot's label, the others are the axes.
    axes = [name for name in columns if not split_unit(name)[1]]
    if len(axes) in (0, len(columns)):
        axes = [
            *columns[:1],
            *takewhile(lambda name: name in named or (name in whole and is_size(name)), columns[1:-1]),
        ]
        if whole and axes[0] not in (*whole, *named) and all(map(NUMERIC.fullmatch, cells[axes[0]])):
            if not named:
                raise NeedsFlagError(
                    f"its first column has fractions and {whole[0]} has none. Name the axis with --axis."
                )
            axes = []
        doubtful = [name for name in columns[len(axes) : -1][:1] if name in whole and not PROVIDER.search(name)]
        if doubtful and not named:
            file.ask(f"{doubtful[0]} could be an axis or an implementation. Name all the axes with --axis.")
    for name in (axes := list(dict.fromkeys([*axes, *named]))):
        odd = [(line, row[name]) for line, row in sheet.rows.items() if not NUMERIC.fullmatch(row[name])]
        if odd and (len(odd) < len(sheet.rows) or not odd[0][1]):
            raise BadInputError(f'line {odd[0][0]}: "{odd[0][1]}" under {name} is no size.')
    return axes


def _header(lines: Sequence[str]) -> list[str]:
    """No column has a known name, so it is the last line of names before the first that has numbers."""
    header = ""
    for line in lines:
        words = list(filter(None, words_of(line)))
        if len(words) > 1 and not any(map(NUMERIC.fullmatch, words)):
            header = line
        elif len(words) > 1 and header:
            cells = next(
                csv.reader([header[:100_000].replace("\0", "")], delimiter=delimiter_of(header), skipinitialspace=True)
            )
            return [cell.strip() for cell in cells if cell.strip()]
    return []
