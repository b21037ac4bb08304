"""What the readers of profilers share."""

import re
from collections.abc import Iterator, Sequence

from warehouse.errors import BadInputError
from warehouse.ingest.readers.spreadsheet import Sheet
from warehouse.sources.local.case import File
from warehouse.sources.local.formats.sheets import measure, plain_rows

PROFILERS = ("nsys", "rocprof", "ncu")
TOTALS = ("total", "grand total", "totals")


def kernel_rows(file: File, sheet: Sheet, times: Sequence[str], calls: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Of a summary, without the rows that a spreadsheet adds. The first of the times is the mean."""
    for place, row in plain_rows(file, sheet, times, [calls]):
        if row["name"].lower() in TOTALS:
            file.notices.append(f'The row "{row["name"]}" is no kernel, and was left out.')
        elif row["name"]:
            yield place, row
        elif measure(place, times[0], row[times[0]]):
            raise BadInputError(f"{place}: its time has no kernel's name.")


def kernel_name(signature: str) -> str:
    """Without its return type, templates and parameters, so that a retuned kernel stays in its series."""
    depth, outer = 0, []
    for part in re.split(r"([<>()\[\]])", signature):
        depth += (part in ("<", "(", "[")) - (part in (">", ")", "]"))
        if depth == 0 and part not in (">", ")", "]"):
            outer.append(part)
    words = re.sub(r"\bconst\b|\.kd\b", "", "".join(outer)).split()
    return (re.sub("(::)+", "::", words[-1]).strip(":") if words else "") or signature
