"""What a note may be about, and the notes on something."""

from collections.abc import Sequence
from enum import StrEnum

from warehouse.contests.lookup import look_up, rows_by
from warehouse.core.database import Connection, Row
from warehouse.errors import UsageError
from warehouse.projects.lineage import Lineage
from warehouse.projects.series import read_project
from warehouse.timings.show import timing


class Kind(StrEnum):
    NOTE = "note"
    REPRODUCED = "reproduced"
    NOT_REPRODUCED = "not_reproduced"
    DOUBT = "doubt"
    OUTLIER = "outlier"
    ACCEPTED = "accepted"


def targets_of(connection: Connection, name: str, kind: Kind) -> list[str]:
    """Keys that never change, whichever way the id was given."""
    project, at, commit = name.partition("@")
    if at and ":" not in project:
        return [f"{project}@{Lineage(read_project(connection, project)).measured(commit)}"]
    found = timing(connection, name)
    if kind in (Kind.OUTLIER, Kind.ACCEPTED) and not (found and found["project"]):
        if not found:
            look_up(connection, name)
        raise UsageError(f"The kind {kind} is for your own timings: give a timing's key, or PROJECT@COMMIT.")
    if found:
        return [found["timing_key"]]
    subject = look_up(connection, name)
    is_one_run = len(subject.runs) == 1
    return [subject.runs[0]["run_key"]] if is_one_run else [attempt["attempt_key"] for attempt in subject.attempts]


def notes_on(connection: Connection, rows: Sequence[Row]) -> list[list[Row]]:
    """For each run, attempt or timing, the notes on it or on what it is a part of, oldest first."""

    def keys(row: Row) -> list[str]:
        own = [row.get(name) for name in ("run_key", "attempt_key", "timing_key")]
        return [key for key in (*own, row.get("project") and f"{row['project']}@{row['commit']}") if key]

    notes = rows_by(connection, "notes", "target", [key for row in rows for key in keys(row)])
    notes.sort(key=lambda note: note["written_at"])
    return [[note for note in notes if note["target"] in keys(row)] for row in rows]
