"""The CSV of tritonbench: the input's sizes in one cell, then a column for each backend and metric."""

import re

from warehouse.errors import BadInputError
from warehouse.ingest.readers.spreadsheet import HEADER_WITHIN_LINES, words_of
from warehouse.sources.local.case import Axis, Case, File, axis_name, axis_value
from warehouse.sources.local.formats.sheets import measure, plain_rows, whole_sheet

UNITS = {"latency": "ms", "tflops": "TFLOP/s", "gbps": "GB/s"}
"""Only the first that a file has is read, since the others follow from it."""
COLUMN = re.compile(rf"(\w+)-({'|'.join(UNITS)}|speedup)", re.IGNORECASE)
TUPLE = re.compile(r'^(?!")[(\[][^;\t\n]*[)\]]', re.MULTILINE)
SPREAD = re.compile(r" ?\(±[\d.,]+%\)")


def is_tritonbench_header(line: str) -> bool:
    starts_with_inputs = re.match(r'\s*"?(\(|x_val)', line)
    return any(map(COLUMN.fullmatch, words_of(line)[1:])) and bool(starts_with_inputs or ";" in line)


def read(file: File) -> list[Case]:
    # The commas of (M, N, K) are not quoted, and may outnumber the semicolons.
    text = SPREAD.sub("", TUPLE.sub(lambda sizes: sizes[0].replace(",", " "), file.text))
    lines = text.split("\n", HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES]
    found = [column for line in lines for word in words_of(line) if (column := COLUMN.fullmatch(word))]
    if not (metric := next((name for name in UNITS if any(column[2].lower() == name for column in found)), None)):
        raise BadInputError("it has no column such as `aten_matmul-latency`. Run tritonbench with `--metrics latency`.")
    backends = {column[0]: column[1] for column in found if column[2].lower() == metric}
    sheet = whole_sheet(text, backends)
    inputs, *others = filter(None, sheet.header)
    if inputs in backends:
        raise BadInputError("its first column must be the input's sizes, as in (M, N, K).")
    if left_out := [name for name in others if name not in backends]:
        file.notices.append(f"Read the columns of {metric}, and left out {', '.join(left_out)}.")
    return [
        Case(
            f"{place}, {name}",
            _value(place, name, row[name]),
            UNITS[metric],
            _axes(inputs, row[inputs]),
            implementation=backend,
        )
        for place, row in plain_rows(file, sheet, list(backends), [inputs])
        if row[inputs].lower() != "average"
        for name, backend in backends.items()
    ]


def _value(place: str, column: str, text: str) -> float | None:
    """A backend that failed has its error there, such as CUDA OOM."""
    return None if text[:1].isalpha() else measure(place, column, text)


def _axes(header: str, cell: str) -> dict[str, Axis]:
    names, sizes = (re.findall(r"""[^\s,()\[\]'"]+""", text) for text in (header, cell))
    if len(names) != len(sizes) or len(set(map(axis_name, names))) < len(names):
        return {"shape": "x".join(sizes)}
    return {axis_name(name): axis_value(size) for name, size in zip(names, sizes, strict=True)}
