"""The summary of kernels that `nsys stats --format csv` writes, alone or among its other reports."""

import re

from warehouse.errors import BadInputError
from warehouse.ingest.readers.spreadsheet import words_of
from warehouse.sources.local.case import Case, File, axis_name
from warehouse.sources.local.formats.profiled import kernel_name, kernel_rows
from warehouse.sources.local.formats.sheets import measure, whole_sheet

MEAN = re.compile(r"(?:avg|average)(?:_(\w+))?")
ADVICE = "it has no summary of kernels as CSV. Add what `nsys stats --report cuda_gpu_kern_sum --format csv` writes."
NEXT_REPORT = re.compile(r"(?m)^\s*(Processing \[|Running \[|Using |SKIPPED:|\*\* )")


def read(file: File) -> list[Case]:
    lines = file.text.split("\n")
    start = next((at for at, line in enumerate(lines) if "instances" in line.lower() and _is_header(line)), None)
    if start is None:
        raise BadInputError(ADVICE)
    sheet = whole_sheet(NEXT_REPORT.split("\n".join(lines[start:]))[0], ["name", "instances"], lines_before=start)
    columns = {axis_name(name): name for name in sheet.header}
    mean = next(found for name in columns if (found := MEAN.fullmatch(name)))
    deviation = next((column for name, column in columns.items() if name.startswith("stddev")), None)
    # Older versions give the unit only with the total.
    unit = mean[1] or next(
        (name.removeprefix("total_time_") for name in columns if name.startswith("total_time_")), "ns"
    )
    cases = []
    for place, row in kernel_rows(file, sheet, [columns[mean[0]], *filter(None, [deviation])], "instances"):
        count = int(measure(place, "Instances", row["instances"]) or 0)
        spread = measure(place, deviation, row[deviation]) if deviation else None
        launch = " ".join(row[columns[name]] for name in ("gridxyz", "blockxyz") if name in columns).split()
        cases.append(
            Case(
                place,
                measure(place, columns[mean[0]], row[columns[mean[0]]]),
                unit,
                operation=kernel_name(row["name"]),
                implementation=" ".join([row["name"], *launch]),
                timer="nsys",
                statistic="mean",
                margin=2 * spread / count**0.5 if spread and count > 1 else None,
                sample_count=count or None,
            )
        )
    return cases


def _is_header(line: str) -> bool:
    names = set(map(axis_name, words_of(line)))
    return {"instances", "name"} <= names and any(map(MEAN.fullmatch, names))
