"""The whole warehouse as one HTML file that works offline."""

from contextlib import closing
from datetime import datetime
from pathlib import Path

from warehouse.core import disk
from warehouse.core.progress import SILENT, Progress
from warehouse.home import Home
from warehouse.report.contents import Report
from warehouse.report.read import reports
from warehouse.report.render import render
from warehouse.rights import UNRECORDED
from warehouse.snapshots.audience import Audience
from warehouse.snapshots.ownership import check_output_file

MOST_BYTES = 8_000_000
"""Of which the chart library takes about a quarter."""


def write_report(
    home: Home,
    out: Path,
    now: datetime,
    *,
    include_private: bool = False,
    redistributable_only: bool = False,
    progress: Progress = SILENT,
) -> None:
    """Report on a warehouse or a snapshot. An earlier report at `out` is replaced whole or not at all."""
    check_output_file(out, home)
    audience = Audience.of(include_private, redistributable_only)
    with closing(reports(home, now, audience, progress)) as in_less_and_less_detail:
        for report in in_less_and_less_detail:
            if len((page := render(report)).encode()) < MOST_BYTES:
                break
    disk.replace_text(out.resolve(), page)
    if include_private and report.uncovered is None:
        progress.note(f"The snapshot may hold private rows. {UNRECORDED}")
    _warn(report, progress)


def _warn(report: Report, progress: Progress) -> None:
    restricted = [s.name for s in report.sources if s.results and not s.is_redistributable and not report.is_demo]
    held = [f"{name}, whose terms do not allow passing it on" for name in restricted]
    if report.uncovered and report.uncovered.phrase:
        held.append(f"{report.uncovered.phrase}, which the sources' licences do not cover")
    for what in held:
        progress.note(f"This report holds {what}. See --redistributable-only.")
