"""What `ncu --csv` prints: a row for each metric of a launch or, with `--page raw`, a row for each launch."""

import csv
import io
import re
from collections.abc import Iterator

from warehouse.errors import BadInputError
from warehouse.ingest.readers.spellings import DecimalMarkError, decimal_mark, plain_number
from warehouse.sources.local.case import Case, File, axis_name, plain_text
from warehouse.sources.local.formats.profiled import kernel_name
from warehouse.sources.local.formats.sheets import measure

HEADER = re.compile(r"(?im)^.{0,9999}?kernel[ _]name[\" ]{0,9}(?:[,;\t]|$)")
DURATIONS = ("duration", "gpu__time_duration_sum", "gpu__time_duration_avg")
UNITS = {"nsecond": "ns", "usecond": "us", "msecond": "ms", "second": "s"}
WHOLE_GROUPS = re.compile(r"[1-9]\d{0,2}([,.'\u2019 ]\d{3})+")
Row = dict[str, str]


def read(file: File) -> list[Case]:
    """Each launch is a repeat of its kernel and launch size."""
    launches: dict[object, tuple[int, Row, str, str]] = {}
    delimiter, rows = _rows(file.text)
    for line, row, value, unit in _durations(rows):
        launches.setdefault((row.get("process_id"), row.get("id", line)), (line, row, value, UNITS.get(unit, unit)))
    if not launches:
        raise BadInputError("it has no Duration. Run ncu with `--csv --metrics gpu__time_duration.sum`.")
    # Nanoseconds have no thousandths, so those marks group digits.
    texts = {
        line: re.sub(r"\D", "", text) if unit == "ns" and WHOLE_GROUPS.fullmatch(text) else text
        for line, _, text, unit in launches.values()
    }
    try:
        mark = file.options.decimal or decimal_mark(list(texts.items()), delimiter)
    except DecimalMarkError as error:
        raise BadInputError(f"{error} Or name the mark with --decimal point or --decimal comma.") from None
    return [
        Case(
            f"line {line}",
            measure(f"line {line}", "Duration", plain_number(texts[line], mark)),
            unit,
            operation=kernel_name(row["kernel_name"]),
            gpu=row.get("device__attribute_display_name") or None,
            implementation=" ".join(
                filter(None, (row.get(name) for name in ("kernel_name", "grid_size", "block_size")))
            ),
            timer="ncu",
            statistic="mean",
        )
        for line, row, _, unit in launches.values()
    ]


def _rows(text: str) -> tuple[str, list[tuple[int, Row]]]:
    """The program's own output comes first. A row leaves out its last cells where they are empty."""
    if not (found := HEADER.search(text)):
        raise BadInputError("it has no table with a Kernel Name. Run ncu with --csv, and add all that it prints.")
    table, above = text[found.start() :], text.count("\n", 0, found.start())
    delimiter = max(",;\t", key=table.partition("\n")[0].count)
    reader, rows = csv.reader(io.StringIO(table), delimiter=delimiter, skipinitialspace=True), []
    try:
        header = list(map(axis_name, next(reader)))
        for cells in reader:
            if any(cells) and not cells[0].startswith("==") and list(map(axis_name, cells[:5])) != header[:5]:
                rows.append((above + reader.line_num, dict(zip(header, map(plain_text, cells), strict=False))))
    except csv.Error as error:
        raise BadInputError(f"line {above + reader.line_num}: {error}.") from None
    return delimiter, rows


def _durations(rows: list[tuple[int, Row]]) -> Iterator[tuple[int, Row, str, str]]:
    """With its value and its unit. In the wide layout, a row without a kernel has the units."""
    units: Row = {}
    for line, row in rows:
        if "metric_name" in row:
            if axis_name(row["metric_name"]) in DURATIONS:
                if not all(row.get(name) for name in ("kernel_name", "metric_value", "metric_unit")):
                    raise BadInputError(
                        f"line {line}: its duration lacks a kernel, a value or a unit. Add ncu's rows for each launch."
                    )
                yield line, row, row["metric_value"], row["metric_unit"]
        elif column := next((name for name in DURATIONS if name in row), None):
            if not row.get("kernel_name"):
                units = row
            elif not units.get(column):
                raise BadInputError(f"line {line}: no row of units comes before it. Add the file as ncu wrote it.")
            else:
                yield line, row, row[column], units[column]
