"""What a reader should know before quoting a run: how far it was checked, what it compares with, and its licence."""

from collections.abc import Sequence

from warehouse.contests.leaderboard import caveats, caveats_on
from warehouse.core.database import Connection, Row, rows

RELAYED = "Its runs came only through {}, and the source that measured them may have more."


def correctness(run: Row, specs: Row) -> str:
    policy = specs["workload"].get("correctness", {})
    if run["status"] != "passed":
        return f"The source marked it {run['status']}."
    if policy.get("comparator") in ("none", "not_asserted", "unspecified"):
        return "Nothing says that its output was checked."
    if run.get("max_absolute_error") is not None:
        return "Passed the source's own check, with the errors shown. It was not run again here."
    return "Marked passed by the source, which publishes no errors for it. It was not run again here."


def comparability(specs: Row) -> str:
    notes = specs["protocol"].get("comparability", {}).get("notes")
    return str(notes or "Comparable only inside its cohort: the same workload, protocol, environment and metric.")


def licence_verdict(row: Row) -> str:
    """Takes a described run or attempt."""
    if row["is_private"]:
        return "Private. The source's terms do not cover it."
    if not row["code_sha256"]:
        return "No code is held, so there is nothing to reuse."
    if row.get("code_licence"):
        return f"The code may be reused under {row['code_licence']}."
    if row["licence"] == "unknown":
        return "The code's licence is unknown, and so are the terms of its board. Ask its author."
    return f"The code's own licence is unknown. This copy comes under its source's: {row['licence']}."


def partial_cohorts(connection: Connection, runs: Sequence[Row]) -> dict[str, list[str]]:
    """For each of these runs' cohorts, why the warehouse may not have all of it."""
    known = caveats(connection, "history_gaps")
    origins = rows(
        connection,
        "select comparison_key, string_agg(distinct origin, ' and ' order by origin) as origins from fact_runs "
        "where comparison_key in (select unnest(?::varchar[])) "
        "group by comparison_key having count_if(origin = source) = 0",
        [[run["comparison_key"] for run in runs if run["origin"] != run["source"]]],
    )
    relayed = {row["comparison_key"]: [RELAYED.format(row["origins"])] for row in origins}
    return {run["comparison_key"]: caveats_on(known, run) + relayed.get(run["comparison_key"], []) for run in runs}
