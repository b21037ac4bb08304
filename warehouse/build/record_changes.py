"""Comparing an input's rows with those of its version before."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

INDEX = "records"
"""What the record index is attached as."""


class LatestRecord(NamedTuple):
    """A row of an input's newest version."""

    content_hash: int
    record_id: int
    position: int
    place: str | None
    rank: int | None
    ranked_since: int


Seen = tuple[int, str | None, int | None]
"""A row's content hash, place and rank."""


@dataclass
class Changes:
    """Rows for the tables of sql/raw/record_index.sql."""

    endings: list[tuple[Any, ...]] = field(default_factory=list)
    moves: list[tuple[Any, ...]] = field(default_factory=list)
    past_ranks: list[tuple[Any, ...]] = field(default_factory=list)


def first_record_id(version_id: int) -> int:
    return version_id << 32


def compare(before: list[LatestRecord], rows: Iterable[Seen], version_id: int, changes: Changes) -> list[LatestRecord]:
    """The new version's rows, each with the record that it continues or begins."""
    waiting: dict[int, list[LatestRecord]] = {}
    for kept in reversed(before):
        waiting.setdefault(kept.content_hash, []).append(kept)
    latest = []
    for position, (content_hash, place, rank) in enumerate(rows, 1):
        if not (same := waiting.get(content_hash)):
            latest.append(
                LatestRecord(content_hash, first_record_id(version_id) + position, position, place, rank, version_id)
            )
            continue
        kept = same.pop()
        if kept.position != position or kept.place != place:
            changes.moves.append((kept.record_id, version_id, position, place))
            kept = LatestRecord(content_hash, kept.record_id, position, place, kept.rank, kept.ranked_since)
        if kept.rank != rank:
            _end_rank(kept, version_id, changes)
            kept = LatestRecord(content_hash, kept.record_id, position, place, rank, version_id)
        latest.append(kept)
    for kept in (kept for same in waiting.values() for kept in same):
        changes.endings.append((kept.record_id, version_id))
        _end_rank(kept, version_id, changes)
    return latest


def _end_rank(kept: LatestRecord, version_id: int, changes: Changes) -> None:
    if kept.rank is not None:
        changes.past_ranks.append((kept.record_id, kept.rank, kept.ranked_since, version_id))
