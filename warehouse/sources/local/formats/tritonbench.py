"""The CSV of tritonbench: the input's sizes in one cell, then a column for each backend and metric."""

import re
from collections.abc import Sequence

from warehouse.errors import BadInputError
from warehouse.ingest.readers.spreadsheet import HEADER_WITHIN_LINES, LONGEST_HEADER, words_of
from warehouse.sources.local.case import Axis, Case, File, axis_name, axis_value
from warehouse.sources.local.formats.sheets import measure, plain_rows, whole_sheet

UNITS = {"latency": "ms", "tflops": "TFLOP/s", "gbps": "GB/s"}
"""Only the first that a file has is read, since the others follow from it."""
COLUMN = re.compile(rf"(\w+)-({'|'.join(UNITS)}|speedup)", re.IGNORECASE)
TUPLE = re.compile(r'(?:^|(?<=[;\t"]))[(\[][^;\t"\n]*[)\]]', re.MULTILINE)
SUMMARIES = ("average", "total")
SPREAD = re.compile(r" ?\(±[\d.,]+%\)")


def is_tritonbench_header(line: str) -> bool:
    """One column is the input, and each other is a backend's metric."""
    words = list(filter(None, words_of(_without_inner_commas(line[:LONGEST_HEADER]))))
    return any(map(COLUMN.fullmatch, words)) and len(_inputs(words)) == 1


def _inputs(header: Sequence[str]) -> list[str]:
    others = [name for name in header if name and not re.fullmatch(r"\w+-\w+|hw_roofline", name)]
    return [name for name in others if name.startswith(("(", "x_val"))] or others


def _without_inner_commas(text: str) -> str:
    """Those of (M, N, K) are not quoted, and may outnumber the semicolons."""
    return TUPLE.sub(lambda sizes: sizes[0].replace(",", " "), text)


def read(file: File) -> list[Case]:
    text = _without_inner_commas(SPREAD.sub("", file.text))
    lines = text.split("\n", HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES]
    found = [column for line in lines for word in words_of(line) if (column := COLUMN.fullmatch(word))]
    if not (metric := next((name for name in UNITS if any(column[2].lower() == name for column in found)), None)):
        raise BadInputError("it has no column such as `aten_matmul-latency`. Run tritonbench with `--metrics latency`.")
    backends = {column[0]: column[1] for column in found if column[2].lower() == metric}
    sheet = whole_sheet(text, backends)
    if len(_inputs(sheet.header)) != 1:
        raise BadInputError(
            "it needs one column of the input's sizes, such as (M, N, K), beside those of the backends."
        )
    (inputs,) = _inputs(sheet.header)
    if left_out := [name for name in sheet.header if name not in ("", inputs, *backends)]:
        file.notices.append(f"Read the columns of {metric}, and left out {', '.join(left_out)}.")
    return [
        Case(
            f"{place}, {name}",
            _value(place, name, row[name]),
            UNITS[metric],
            _axes(place, inputs, row[inputs]),
            implementation=backend,
        )
        for place, row in plain_rows(file, sheet, list(backends), [inputs])
        if row[inputs].lower() not in SUMMARIES
        for name, backend in backends.items()
    ]


def _value(place: str, column: str, text: str) -> float | None:
    """A backend that failed has its error there, such as CUDA OOM."""
    return None if text[:1].isalpha() and not text[-1].isdigit() else measure(place, column, text)


def _axes(place: str, header: str, cell: str) -> dict[str, Axis]:
    names, sizes = (re.findall(r"""[^\s,()\[\]'"]+""", text) for text in (header, cell))
    if not any(map(str.isalnum, cell)):
        raise BadInputError(f'{place}: "{cell[:100]}" under {header} is no size.')
    if len(names) != len(sizes) or len(set(map(axis_name, names))) < len(names):
        return {"shape": "x".join(sizes)}
    return {axis_name(name): axis_value(size) for name, size in zip(names, sizes, strict=True)}
