"""Printing figures as Markdown."""

from collections.abc import Iterable, Sequence


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    if lines := list(rows):
        print("\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *lines]), end="\n\n")
