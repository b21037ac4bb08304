"""Did this commit make anything slower?"""

from collections import Counter
from dataclasses import dataclass

from warehouse.api.answer import Answer, Place, opened
from warehouse.projects.gate import judge
from warehouse.projects.lineage import Lineage
from warehouse.projects.regressions import ComparedCase, failures, is_change
from warehouse.projects.series import read_project


@dataclass(frozen=True, kw_only=True)
class RegressionsAnswer(Answer[ComparedCase]):
    """These are of all its cases, and not only of those that are among the rows."""

    failures: Counter[str]
    gpus: set[str]


def regressions(
    project: str,
    *,
    base: str | None = None,
    head: str | None = None,
    all: bool = False,
    min_change: float = 5,
    main: str | None = None,
    home: Place = None,
) -> RegressionsAnswer:
    """The cases of a project that changed between two commits, or `all` of them. min_change is in percent.

    By default the head is git's HEAD or else the newest commit, and the base is the main branch where that left it.
    It refuses if it could not judge, since no rows would read as a pass. A project's first commit only gets a note.
    """
    with opened(home) as connection:
        judged = judge(Lineage(read_project(connection, project), main), base, head, min_change / 100)
    rows = [row for row in judged.cases if all or is_change(row)]
    counts, gpus = failures(judged.cases), {row["gpu"] for row in judged.cases}
    return RegressionsAnswer(
        ComparedCase, rows, judged.remarks, [judged.heading], judged.not_judged, failures=counts, gpus=gpus
    )
