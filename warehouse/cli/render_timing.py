"""Printing a timing, and notes, for `kwh show`."""

from collections.abc import Sequence

from warehouse.cli.output import print_fields
from warehouse.core.database import Row
from warehouse.core.escaping import printable
from warehouse.core.units import readable_rate, readable_share, readable_time, readable_value
from warehouse.core.wording import joined, readable_axes
from warehouse.rights import label
from warehouse.timings.find_notes import BEATS_PEAK, SPIKE

DIGESTS = ("comparison_key", *(f"{name}_digest" for name in ("workload", "environment", "protocol", "implementation")))


def print_notes(rows: Sequence[Row]) -> None:
    notes = {note["load_id"]: note for row in rows for note in row["notes"]}.values()
    print_fields(
        "Your notes", [(note["kind"], f"{note['text']} ({readable_time(note['written_at'])} UTC)") for note in notes]
    )


def print_timing(row: Row) -> None:
    def named(*names: str) -> list[tuple[str, object]]:
        return [(name.removesuffix("_digest").replace("_", " "), row[name]) for name in names]

    def times(*names: str) -> list[tuple[str, object]]:
        return [(n.removesuffix("_at").replace("_", " "), row[n] and f"{readable_time(row[n])} UTC") for n in names]

    print(printable(joined(row["timing_key"], row["library"], row["title"], label(row), by=" · ")))
    print_fields(
        "Result",
        [
            ("value", row["value"] and f"{readable_value(row['value'], row['unit'])} ({row['statistic']})"),
            ("arithmetic", readable_rate(row["tflops"], None)),
            ("bandwidth", readable_rate(None, row["gb_per_s"])),
            ("share of peak", readable_share(row["share_of_peak"])),
            ("rank", f"{row['rank']} of {row['cohort_size']}" if row["is_eligible"] else row["ineligible_reason"]),
            *named("status", "timer", "sample_count", "caveat"),
            ("flag", BEATS_PEAK if row["beats_peak"] else None),
            ("flag", SPIKE if row["is_spike"] else None),
            ("table's fault", row["fault"]),
            *times("observed_at"),
            *row["labels"].items(),
        ],
    )
    print_notes([row])
    dtypes = named("input_dtype", "weight_dtype", "output_dtype", "scaling")
    print_fields("Workload", [*named("operation", "family"), ("shape", readable_axes(row["axes"])), *dtypes])
    print_fields("Environment", named("gpu", "gpu_count"))
    print_fields("Implementation", named("library", "version", "implementation", "project", "commit"))
    print_fields("Identity", named(*DIGESTS))
    print_fields(
        "Source",
        [*named("locator"), *times("first_seen_at", "withdrawn_at"), *named("licence", "attribution", "rights")],
    )
