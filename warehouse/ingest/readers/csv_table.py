"""CSV as an Arrow table of text. A regular file takes no Python for each row; any other is read as people save it."""

import io
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from warehouse.ingest.readers import PLACE, PROBLEM
from warehouse.ingest.readers.spellings import Cells, decimal_mark, iso_times, plain_number
from warehouse.ingest.readers.spreadsheet import find_header, read_sheet

NEEDS_RESPELLING = "[, '\u00a0\u202f\u2019\u2212]|\\..*\\."


@dataclass(frozen=True)
class TextTable:
    rows: Any
    """A column for each one that the header names, then PLACE and PROBLEM."""
    lines: Any
    delimiter: str

    def with_plain_numbers(self, measures: Sequence[str], sizes: Sequence[str] = ()) -> "TextTable":
        """Respelt as Python would write them. The measures, or else the sizes, tell the file's decimal mark."""
        measures, sizes = ([name for name in names if name in self.rows.column_names] for names in (measures, sizes))
        unusual = [
            n for n in measures + sizes if pc.any(pc.match_substring_regex(self.rows[n], NEEDS_RESPELLING)).as_py()
        ]
        if self.delimiter == "," and not set(unusual) & set(measures):
            mark, names = ".", unusual
        else:
            cells = [cell for name in measures or sizes for cell in self._sound_cells(name)]
            mark, names = decimal_mark(sorted(cells, key=lambda cell: cell[0]), self.delimiter), measures + sizes
        return reduce(lambda table, name: table.mapped(name, partial(plain_number, mark=mark)), names, self)

    def with_iso_times(self, names: Sequence[str]) -> "TextTable":
        """A cell that is no whole date stays as it is."""
        table = self
        for name in set(names) & set(self.rows.column_names):
            table = table.mapped(name, partial(lambda times, text: times.get(text, text), self.iso_times(name)))
        return table

    def iso_times(self, name: str) -> dict[str, str]:
        return dict(iso_times(self._sound_cells(name, distinct=True)))

    def mapped(self, name: str, change: Callable[[str], str | None], into: str | None = None) -> "TextTable":
        """`change` is called once for each distinct text."""
        texts = pc.unique(self.rows[name]).drop_null()
        changed = pa.array(map(change, texts.to_pylist()), pa.string()).take(pc.index_in(self.rows[name], texts))
        if into:
            return replace(self, rows=self.rows.append_column(into, changed))
        return replace(self, rows=self.rows.set_column(self.rows.column_names.index(name), name, changed))

    def _sound_cells(self, name: str, distinct: bool = False) -> Cells:
        cells = pa.table({"text": self.rows[name], "line": self.lines}).filter(pc.is_null(self.rows[PROBLEM]))
        if distinct:
            cells = cells.group_by("text", use_threads=False).aggregate([("line", "min")]).sort_by("line_min")
        return list(zip(cells[1].to_pylist(), cells[0].to_pylist(), strict=True))


def read_table(body: bytes, required: Collection[str], optional: Collection[str] = ()) -> TextTable:
    if regular := _read_regular(body, required, optional):
        return regular
    sheet = read_sheet(body, required, optional)
    cells = {name: [row.get(name) for row in sheet.rows.values()] for name in dict.fromkeys(sheet.header) if name}
    problems = pa.array(map(sheet.problems.get, sheet.rows), pa.string())
    columns = {name: pa.array(texts, pa.string()) for name, texts in cells.items()}
    return _finished(columns, pa.array(sheet.rows, pa.int64()), problems, sheet.delimiter)


def _read_regular(body: bytes, required: Collection[str], optional: Collection[str]) -> TextTable | None:
    """None unless it is UTF-8 with the header first and then one whole row on each line."""
    end = body.find(b"\n") + 1
    if not end or body.count(b"\r") != body.count(b"\r\n") or b"\0" in body or body.endswith(b"\x1a"):
        return None
    try:
        _, delimiter, header = find_header([body[:end].decode("utf-8-sig")], [*required, *optional])
        if not (set(required) <= set(header) and len(set(header)) == len(header) and all(header)):
            return None
        table = pa.csv.read_csv(
            io.BytesIO(body),
            pa.csv.ReadOptions(column_names=header, skip_rows=1, use_threads=False),
            pa.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(header, pa.string())),
        )
    except (pa.ArrowException, UnicodeDecodeError):
        return None
    if table.num_rows != body.count(b"\n") - body.endswith(b"\n") or not table.num_rows:
        return None
    columns = {name: pc.utf8_trim_whitespace(table[name]) for name in header}
    # A quote after a space, an empty row and a repeated header are for the other reader.
    is_doubtful = (
        any(pc.any(pc.starts_with(cells, '"')).as_py() for cells in columns.values())
        or pc.any(reduce(pc.and_, (pc.equal(cells, "") for cells in columns.values()))).as_py()
        or _has_header(columns, header)
    )
    lines, problems = pa.arange(2, table.num_rows + 2), pa.nulls(table.num_rows, pa.string())
    return None if is_doubtful else _finished(columns, lines, problems, delimiter)


def _has_header(columns: dict[str, Any], header: Sequence[str]) -> bool:
    """Whether each column has its own name as a cell, however it is spelt. The first one nearly always says no."""
    return all(
        pc.any(pc.match_substring_regex(pc.unique(columns[name]), _loosely(name), ignore_case=True)).as_py()
        for name in header
    )


def _loosely(name: str) -> str:
    return "^" + r"[^\pL\pN]*".join(["", *filter(str.isalnum, name), "$"])


def _finished(columns: dict[str, Any], lines: Any, problems: Any, delimiter: str) -> TextTable:
    places = pc.binary_join_element_wise("line", lines.cast(pa.string()), " ")
    return TextTable(pa.table({**columns, PLACE: places, PROBLEM: problems}), lines, delimiter)
