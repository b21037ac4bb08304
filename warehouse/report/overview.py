"""What the report's first view picks out."""

from warehouse.report.contents import Board, Division, Report, Source

SHOWN = 8


def recent_records(report: Report) -> list[tuple[Source, Board, Division]]:
    """The divisions whose standing record is newest. A first run is no record, since it beat nobody."""
    found = [
        (source, board, division)
        for source in report.sources
        for board in source.boards
        for division in board.divisions
        if division.records[1:]
    ]
    return sorted(found, key=lambda each: each[2].records[-1].set_at, reverse=True)[:SHOWN]


def most_contested(report: Report) -> list[tuple[Source, Board]]:
    found = [(source, board) for source in report.sources for board in source.boards if board.author_count]
    return sorted(found, key=lambda each: (-each[1].author_count, -each[1].attempt_count))[:SHOWN]
