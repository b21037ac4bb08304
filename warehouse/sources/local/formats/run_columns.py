"""Columns that describe a run, such as a date, a build's id or a host. As axes, they would make every case new."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from warehouse.sources.local.case import File, axis_name
from warehouse.sources.local.formats.columns import is_shape, is_size

ASSUMED_AXES = "assumed_axes"
"""A label that lists the axes which later commits may yet show to be such columns."""
MOMENT = re.compile(r"\d{4}[-/]\d\d[-/]\d\d([ T_].*)?|\d\d?[./]\d\d?[./]\d{4}( .*)?|\d\d?:\d\d:\d\d\S*")
NAME = re.compile(r"date(_?time)?|time_?stamp|host(_?name)?|(build|run|job|pipeline)_?(id|number|url)")


def run_columns(file: File, columns: Sequence[str], rows: Sequence[Mapping[str, str]]) -> list[str]:
    """As far as one file tells."""
    found = []
    for name in columns:
        filled = {row[name] for row in rows} - {""}
        if NAME.fullmatch(axis_name(name)) or (filled and all(map(MOMENT.fullmatch, filled))):
            found.append(name)
        elif _follows_the_commit((row.get("commit"), row[name]) for row in rows if row[name]):
            if may_be_size(name):
                file.ask(
                    f"{name} has one value in each commit, and differs between commits. "
                    f"Give --axis {name} if it is a size, or else --ignore {name}."
                )
            found.append(name)
    return found


def may_be_size(name: str) -> bool:
    return is_size(name) or is_shape(name)


def _follows_the_commit(cells: Iterable[tuple[str | None, str]]) -> bool:
    by_commit = defaultdict(set)
    for commit, text in cells:
        by_commit[commit].add(text)
    return all(len(texts) == 1 for texts in by_commit.values()) and len(set().union(*by_commit.values())) > 1
