"""Axes that turn out to describe the run. A file of one commit cannot show that, and a project's commits can."""

import json
from collections import defaultdict
from collections.abc import Sequence

from warehouse.core.database import Row


def move_run_axes(timings: Sequence[Row]) -> None:
    """Takes them from each timing's `axes`, and gives them as its `run`. Only a plain CSV's assumed axes can move."""
    by_operation = defaultdict(list)
    for timing in timings:
        timing["run"] = {}
        by_operation[timing["operation"]].append(timing)
    for alike in by_operation.values():
        assumed = {name for listed in {t["assumed_axes"] for t in alike} - {None} for name in json.loads(listed)}
        parsed = {text: json.loads(text) for text in {timing["axes"] for timing in alike}}
        moved = [name for name in sorted(assumed) if _describes_the_run(name, alike, parsed)]
        for timing in alike if moved else []:
            axes = parsed[timing["axes"]]
            timing["run"] = {name: axes[name] for name in moved if name in axes}
            timing["axes"] = json.dumps({name: axes[name] for name in axes if name not in moved})


def _describes_the_run(name: str, timings: Sequence[Row], parsed: dict[str, Row]) -> bool:
    """It is constant within a commit and differs between commits. A commit that was run again may have two values."""
    in_file, in_commit = defaultdict(set), defaultdict(set)
    for timing in timings:
        value = parsed[timing["axes"]].get(name)
        if value is not None and f'"{name}"' not in (timing["assumed_axes"] or ""):
            return False  # Somebody named it with --axis.
        in_file[timing["commit"], timing["load_id"], timing["input"]].add(value)
        in_commit[timing["commit"] or timing["load_id"]].add(value)
    if len(in_commit) < 2 or any(len(values) > 1 for values in in_file.values()):
        return False
    never_recurs = len(set().union(*in_commit.values())) == sum(map(len, in_commit.values()))
    constants = [values for values in in_commit.values() if len(values) == 1]
    return never_recurs or (len(set().union(*constants)) > 1 and 2 * len(constants) > len(in_commit))
