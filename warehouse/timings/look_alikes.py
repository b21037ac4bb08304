"""Telling apart the cohorts of an answer that would be described in the same words."""

import json
from collections import defaultdict
from collections.abc import Sequence

from warehouse.contests.lookup import rows_by
from warehouse.core.database import Connection, Row
from warehouse.timings.compare import leaves

SHOWN = ("source", "operation", "workload", "dtype", "input_dtype", "scaling", "gpu", "timer", "mode", "statistic")
PARTS = ("environment", "protocol", "workload")
MOST_DIFFERENCES = 3


def told_apart(connection: Connection, found: Sequence[Row]) -> list[Row]:
    """Adds `cohort_note`: what a row's cohort has that its look-alikes have not. None if it has no look-alike."""
    alike: dict[tuple[object, ...], dict[str, Row]] = defaultdict(dict)
    for row in found:
        looks = (*(row[name] for name in SHOWN), row["division"] if row["is_suite"] else None)
        alike[looks].setdefault(row["comparison_key"], row)
    notes = {}
    for cohorts in (cohorts for cohorts in alike.values() if len(cohorts) > 1):
        facts = _facts(connection, cohorts)
        paths = dict.fromkeys(path for own in facts.values() for path in own)
        differing = [path for path in paths if len({str(own.get(path)) for own in facts.values()}) > 1]
        for key, own in facts.items():
            said = [
                f"{path.rpartition('.')[2]} {str(own.get(path, 'not given'))[:40]}"
                for path in differing[:MOST_DIFFERENCES]
            ]
            notes[key] = f"Cohort {key.removeprefix('sha256:')[:8]}: {', '.join(said) or 'another metric'}."
    return [row | {"cohort_note": notes.get(row["comparison_key"])} for row in found]


def _facts(connection: Connection, cohorts: dict[str, Row]) -> dict[str, dict[str, object]]:
    facts: dict[str, dict[str, object]] = {key: {} for key in cohorts}
    for part in PARTS:
        name = f"{part}_digest"
        if len(digests := {row[name] for row in cohorts.values()}) > 1:
            specs = {
                row[name]: json.loads(row["manifest"])["spec"]
                for row in rows_by(connection, f"dim_{part}s", name, sorted(digests))
            }
            for key, row in cohorts.items():
                facts[key] |= {
                    path.replace(".version", " version"): value for path, value in leaves(specs[row[name]], part)
                }
    return facts
