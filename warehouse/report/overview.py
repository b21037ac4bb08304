"""What the report's first view picks out."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from warehouse.core.database import Row
from warehouse.report.contents import Board, Report, Source

SHOWN = 8
NEWS_DAYS = 7
NEWS_NOUNS = {
    "record": "record",
    "board": "board",
    "version": "library version",
    "serving": "serving run",
    "doubt": "doubt",
}


class News(NamedTuple):
    kind: str
    noun: str
    counts: Mapping[str, int]
    """By day."""
    items: Sequence[Row]
    """The newest."""

    def count_since(self, day: str) -> int:
        return sum(count for own, count in self.counts.items() if own >= day)


def news(report: Report) -> list[News]:
    found = {row["kind"]: row for row in report.news}
    return [
        News(kind, noun, found[kind]["counts"], found[kind]["items"])
        for kind, noun in NEWS_NOUNS.items()
        if kind in found
    ]


def news_since(made_at: datetime) -> str:
    return f"{made_at.astimezone(UTC) - timedelta(NEWS_DAYS):%Y-%m-%d}"


def most_contested(report: Report) -> list[tuple[Source, Board]]:
    found = [(source, board) for source in report.sources for board in source.boards if board.author_count]
    return sorted(found, key=lambda each: (-each[1].author_count, -each[1].attempt_count))[:SHOWN]
