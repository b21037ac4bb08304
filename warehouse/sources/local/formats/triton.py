"""The CSV of Triton's `perf_report`: axes first, then a column for each provider, with nothing between them."""

import csv
import re

from warehouse.errors import BadInputError, UsageError
from warehouse.readers.spreadsheet import DELIMITERS, HEADER_WITHIN_LINES, Sheet
from warehouse.readers.text import decode
from warehouse.sources.local.case import Case, NeedsFlagError, Options, axis_name, axis_value
from warehouse.sources.local.formats.sheets import NUMERIC, measure, plain_rows, whole_sheet
from warehouse.sources.local.units import parse_unit

WHOLE = re.compile(r"\d+([.,]0*)?")
LABELLED = re.compile(r"(.+?) ?\((.*)\)")


def read(body: bytes, options: Options) -> list[Case]:
    sheet = whole_sheet(body, _header(body))
    columns = {axis_name(name): name for name in sheet.header if name}
    if unknown := [name for name in options.axes if axis_name(name) not in columns]:
        raise UsageError(f'--axis names "{unknown[0]}", and the columns are {", ".join(columns.values())}.')
    axes = _axes(sheet, [columns[axis_name(name)] for name in options.axes])
    providers = [name for name in columns.values() if name not in axes and not re.search(r"-(min|max)\b", name)]
    return [
        Case(
            f"{place}, {name}",
            measure(place, name, row[name]),
            _provider(name)[1],
            {axis_name(axis): axis_value(row[axis]) for axis in axes},
            implementation=_provider(name)[0],
        )
        for place, row in plain_rows(sheet, providers, axes)
        for name in providers
    ]


def _axes(sheet: Sheet, named: list[str]) -> list[str]:
    columns = [name for name in sheet.header if name]
    cells = {name: [row[name] for row in sheet.rows.values()] for name in columns}
    whole = [name for name in columns if all(WHOLE.fullmatch(cell) for cell in cells[name])]
    # Where the providers' headers carry the plot's label, the others are the axes.
    unlabelled = [name for name in columns if not _provider(name)[1]]
    axes = unlabelled if 0 < len(unlabelled) < len(columns) else columns[:1]
    if (
        axes == columns[:1]
        and whole
        and axes[0] not in (*whole, *named)
        and all(map(NUMERIC.fullmatch, cells[axes[0]]))
    ):
        if not named:
            raise NeedsFlagError(f"its first column has fractions and {whole[0]} has none. Name the axis with --axis.")
        axes = []
    for name in (axes := list(dict.fromkeys([*axes, *named]))):
        odd = [(line, row[name]) for line, row in sheet.rows.items() if not NUMERIC.fullmatch(row[name])]
        if odd and (len(odd) < len(sheet.rows) or not odd[0][1]):
            raise BadInputError(f'line {odd[0][0]}: "{odd[0][1]}" under {name} is no size.')
    return axes


def _provider(column: str) -> tuple[str, str | None]:
    """Its name, and the unit in a label such as `Triton (GB/s)` or `Triton (Time (ms))`."""
    if labelled := LABELLED.fullmatch(column):
        words = [labelled[2], *re.findall(r"[^\s()\[\]]+", labelled[2])]
        if unit := next((word for word in words if parse_unit(word)), None):
            return labelled[1], unit
    return column, None


def _header(body: bytes) -> list[str]:
    """No column has a known name, so it is the last line of names before the first that has numbers."""
    lines = decode(body).splitlines()[:HEADER_WITHIN_LINES]
    found = []
    for delimiter in DELIMITERS:
        header: list[str] = []
        try:
            rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
        except csv.Error:
            continue
        for row in rows:
            filled = [cell for cell in row if cell]
            if len(header) > 1 and len(filled) > 1 and any(map(NUMERIC.fullmatch, filled)):
                found.append(header)
                break
            header = filled if len(filled) > 1 and not any(map(NUMERIC.fullmatch, filled)) else header
    if not found:
        raise BadInputError("it has no header with rows of numbers under it.")
    return max(found, key=len)
