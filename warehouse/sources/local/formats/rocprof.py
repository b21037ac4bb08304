"""The statistics of kernels that rocprof and rocprofv3 write with --stats."""

import re
from dataclasses import replace

from warehouse.errors import BadInputError
from warehouse.sources.local.case import Case, File
from warehouse.sources.local.formats.profiled import kernel_name, kernel_rows
from warehouse.sources.local.formats.sheets import measure, whole_sheet

ADVICE = "Add the statistics of kernels that rocprof writes with --stats, such as kernel_stats.csv."
NO_KERNEL = re.compile(r"(__)?hip[A-Z]\w+|hsa_\w+|Copy[A-Z]\w+|[A-Z_]+")


def read(file: File) -> list[Case]:
    if "averagens" not in re.sub(r"[\W_]", "", file.text[:4096].lower()):
        raise BadInputError(f"it lists single launches. {ADVICE}")
    sheet, cases = whole_sheet(file.text, ["name", "calls", "averagens"]), []
    if sheet.rows and all(NO_KERNEL.fullmatch(row["name"]) for row in sheet.rows.values()):
        raise BadInputError(f"it times the runtime's calls or copies. {ADVICE}")
    for place, row in kernel_rows(file, sheet, ["averagens"], "calls"):
        ns, count = measure(place, "AverageNs", row["averagens"]), int(measure(place, "Calls", row["calls"]) or 0)
        case = Case(place, ns, "ns", operation=kernel_name(row["name"]), implementation=row["name"], timer="rocprof")
        cases.append(replace(case, statistic="mean", sample_count=count or None))
    return cases
