"""A plain CSV: a row for each measurement. Any column that has no other meaning is an axis."""

from warehouse.errors import BadInputError
from warehouse.readers.spellings import iso_times
from warehouse.sources.local.case import Case, Options, axis_name, axis_value
from warehouse.sources.local.formats.sheets import measure, plain_rows, whole_sheet

NAMED = ("operation", "value", "unit", "gpu", "dtype", "implementation", "commit", "at")


def read(body: bytes, options: Options) -> list[Case]:
    sheet = whole_sheet(body, ["value", *["operation"] * (not options.operation)], NAMED)
    axes = {name: axis_name(name) for name in sheet.header if name and name not in NAMED}
    if len(set(axes.values())) < len(axes):
        raise BadInputError(f"two of its columns have one name, apart from case and spacing: {', '.join(axes)}.")
    times = iso_times([(line, row["at"]) for line, row in sheet.rows.items() if row.get("at")])
    cases = []
    for place, row in plain_rows(sheet, ["value"], list(axes)):
        if row.get("at") and row["at"] not in times:
            raise BadInputError(f'{place}: "{row["at"]}" is no time. Write it as 2026-03-24 15:30:00.')
        for name in ("operation", "commit"):
            if row.get(name) == "" and not getattr(options, name):
                raise BadInputError(f"{place}: its {name} is empty.")
        cases.append(
            Case(
                place,
                measure(place, "value", row["value"]),
                row.get("unit") or None,
                {axis: axis_value(row[name]) for name, axis in axes.items() if row[name]},
                row.get("operation") or None,
                "skipped" if row["value"].lower() == "skipped" else "passed",
                row.get("gpu") or None,
                row.get("implementation") or None,
                row.get("dtype") or None,
                at=times.get(row.get("at", "")),
                commit=row.get("commit") or None,
            )
        )
    return cases
