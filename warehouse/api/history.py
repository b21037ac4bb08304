"""How has my project changed from commit to commit?"""

from collections.abc import Sequence
from dataclasses import dataclass

from warehouse.api.answer import Answer, Place, opened
from warehouse.core.wording import counted
from warehouse.errors import WarehouseError
from warehouse.projects.history import HistoryPoint, history_of, series_name
from warehouse.projects.lineage import Lineage
from warehouse.projects.series import read_project


@dataclass(frozen=True, kw_only=True)
class HistoryAnswer(Answer[HistoryPoint]):
    series: Sequence[Sequence[HistoryPoint]]
    """The same rows, grouped."""


def history(
    project: str, *, only: str | Sequence[str] = (), min_change: float = 5, home: Place = None
) -> HistoryAnswer:
    """Each series of a project by commit. `is_change` marks the commits at which it stepped to another level.

    only has words that a series' name must have, such as n=4096. min_change is in percent.
    """
    with opened(home) as connection:
        whole = read_project(connection, project)
    known, notes = Lineage(whole).history(), []
    if others := len(whole.commits) - len(known.commits):
        notes.append(f"Left out {counted(others, 'commit')} that git does not have among HEAD's ancestors.")
    # With a space after it, n=64 is not taken for n=640.
    words = [f"{word} " if "=" in word else word for word in ([only] if isinstance(only, str) else only)]
    series = [
        history_of(each, min_change / 100)
        for each in known.series
        if each.points and all(word.lower() in f"{series_name(each.described)} ".lower() for word in words)
    ]
    if not series:
        raise WarehouseError(f"{project} has no series{' with those words' if only else ''}.")
    return HistoryAnswer(HistoryPoint, [point for points in series for point in points], opening=notes, series=series)
