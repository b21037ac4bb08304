"""The guard against an upstream that has moved or been emptied, which would otherwise look like one with no news."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from warehouse.ingest.raw.loads import Input, Load

ABSENT = "The upstream does not have it. Any rows that it gave stay."
"""The note of an input that was not read for that reason."""
MOST_NAMED = 3
PartOf = Callable[[Input], str | None]
"""Names the part of an upstream that an input belongs to, in words that can follow "nothing is left of"."""


def top_folder(entry: Input) -> str | None:
    folder, slash, _ = entry.name.partition("/")
    return folder + slash if slash else None


def kind_of_input(entry: Input) -> str | None:
    return f"its {entry.kind.replace('_', ' ')} inputs" if entry.kind else None


def known_absent(loads: Iterable[Load]) -> set[str]:
    """The inputs that were absent when these loads last looked for them."""
    absent: set[str] = set()
    for load in loads:
        if absent:
            absent -= {*load.unchanged, *(entry.name for entry in load.inputs if entry.state != "not_read")}
        absent |= {entry.name for entry in load.inputs if entry.note == ABSENT}
    return absent


def emptied_parts(expected: Collection[Input], found: Collection[Input], part_of: PartOf) -> list[str]:
    """The parts in which rows were expected and none was found, with some of its inputs."""
    parts, names = defaultdict(list), {entry.name for entry in found}
    for entry in expected:
        parts[part_of(entry)].append(entry.name)
    filled = {None, *map(part_of, found)}
    emptied = [
        f"{part} ({_some(sorted(inputs))})"
        for part, inputs in parts.items()
        if part not in filled and names.isdisjoint(inputs)
    ]
    more = [f"{len(emptied) - MOST_NAMED:,} more"] if emptied[MOST_NAMED:] else []
    return emptied[:MOST_NAMED] + more


def _some(names: list[str]) -> str:
    if len(names) <= MOST_NAMED:
        return ", ".join(names)
    return f"{names[0]} and {len(names) - 1:,} more"
