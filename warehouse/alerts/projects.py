"""Commits that slowed a watched project, or could not be judged."""

from typing import Any

from warehouse.alerts.memory import Message
from warehouse.core.database import Connection
from warehouse.core.units import readable_value
from warehouse.projects.gate import judge
from warehouse.projects.lineage import Lineage
from warehouse.projects.regressions import ComparedCase
from warehouse.projects.series import read_project, short

MOST_COMMITS, MOST_CASES = 20, 8


def news(connection: Connection, name: str, seen: dict[str, Any]) -> list[Message]:
    """Judges each commit that got results since the last look, as `kwh regressions` would. Brings `seen` up to date."""
    project = read_project(connection, name)
    loads = [
        (point.commit, timing["load_id"])
        for series in project.series
        for point in series.points.values()
        for timing in point.timings
    ]
    if not loads:
        return []
    before = seen.get(name, {"load_id": min(load_id for _, load_id in loads), "told": []})
    fresh = {commit for commit, load_id in loads if load_id > before["load_id"]} - set(before["told"])
    # A history that was there before anyone watched is no news, except for where it stands now.
    heads = [commit for commit in project.commits[0 if name in seen else -1 :] if commit in fresh][-MOST_COMMITS:]
    messages, told, lineage = [], list(before["told"]), Lineage(project)
    for head in heads:
        judged = judge(lineage, None, head)
        if judged.not_judged:
            messages.append(Message("warning", f"{name} could not be judged at {short(head)}", [judged.not_judged]))
        elif (slower := judged.slower) and (base := judged.base):
            told.append(head)
            lines = [f"{len(slower):,} slower than at {short(base)}:", *map(_described, slower[:MOST_CASES])]
            lines += sorted({f"The {text}." for row in slower for text in row["differences"]})[:3]
            lines.append(f"See: kwh regressions --project {name} --head {short(head)}")
            messages.append(Message("warning", f"{name} regressed at {short(head)}", lines))
    seen[name] = {"load_id": max(load_id for _, load_id in loads), "told": told}
    return messages


def _described(row: ComparedCase) -> str:
    before, after = (readable_value(value, row["unit"]) for value in (row["before"], row["after"]))
    return f"{row['series']}: {before} to {after} ({row['change']:+.1%})"
