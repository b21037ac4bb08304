"""Comparing an input's rows with those of its version before."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

INDEX = "records"
"""What the record index is attached as."""


class Head(NamedTuple):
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


def compare(before: list[Head], rows: Iterable[Seen], version_id: int, changes: Changes) -> list[Head]:
    """The new version's rows, each with the record that it continues or begins."""
    waiting: dict[int, list[Head]] = {}
    for head in reversed(before):
        waiting.setdefault(head.content_hash, []).append(head)
    heads = []
    for position, (content_hash, place, rank) in enumerate(rows, 1):
        if not (same := waiting.get(content_hash)):
            heads.append(Head(content_hash, first_record_id(version_id) + position, position, place, rank, version_id))
            continue
        head = same.pop()
        if head.position != position or head.place != place:
            changes.moves.append((head.record_id, version_id, position, place))
            head = Head(content_hash, head.record_id, position, place, head.rank, head.ranked_since)
        if head.rank != rank:
            _end_rank(head, version_id, changes)
            head = Head(content_hash, head.record_id, position, place, rank, version_id)
        heads.append(head)
    for head in (head for same in waiting.values() for head in same):
        changes.endings.append((head.record_id, version_id))
        _end_rank(head, version_id, changes)
    return heads


def _end_rank(head: Head, version_id: int, changes: Changes) -> None:
    if head.rank is not None:
        changes.past_ranks.append((head.record_id, head.rank, head.ranked_since, version_id))
