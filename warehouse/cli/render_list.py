"""Printing what `kwh list` found."""

from collections.abc import Mapping
from typing import Any

from warehouse.cli.app import Format
from warehouse.cli.output import print_dicts, print_table, print_wrapped, shortened
from warehouse.core.database import Row
from warehouse.timings.left_out import readable_values


def print_overview(found: Mapping[str, list[Row]], form: Format) -> None:
    if form is not Format.TABLE:
        print_dicts([{"kind": kind, "name": row["name"]} for kind in found for row in found[kind]], form)
        return
    for kind, listed in found.items():
        print_wrapped(f"{kind}: {readable_values((row['name'] for row in listed), 14)}")
    _print_ranges(found["operations"])


def print_kind(kind: str, listed: list[Row], form: Format) -> None:
    if form is not Format.TABLE:
        print_dicts(listed, form)
    elif listed:
        columns = {name: [_text(row[name]) for row in listed] for name in listed[0] if name != "axes"}
        columns = shortened(columns, {"comment": 20, "gpus": 20, "versions": 20})
        print_table(list(columns), zip(*columns.values(), strict=True))
        _print_ranges(listed)
    else:
        print(f"There are no {kind} here.")


def _print_ranges(listed: list[Row]) -> None:
    if operations := [row for row in listed if row.get("axes")]:
        print("\nThe least and greatest sizes. Not every shape between them was measured.")
    for row in operations:
        ranges = (f"{name}={low}" + f"..{high}" * (high > low) for name, (low, high) in row["axes"].items())
        print_wrapped(f"{row['name']}: {' '.join(ranges)}")


def _text(value: Any) -> str:
    """A list's last entry comes first, since the newest version should survive a cut."""
    return (
        ", ".join(reversed(value)) if isinstance(value, list) else f"{value:,}" if type(value) is int else value or ""
    )
