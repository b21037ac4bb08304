"""Retracted loads. Raw keeps them, beside a marker, and builds go on as if they had not landed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from warehouse.core import disk
from warehouse.home import Home
from warehouse.ingest.raw.loads import CODE_LINKS, Input, Load

MARKER = ".retracted"


def retracted_ids(home: Home, source: str) -> set[str]:
    return {path.stem for path in (home.raw / source).glob(f"*{MARKER}")}


def set_retracted(home: Home, source: str, load_id: str, is_retracted: bool) -> None:
    marker: Path = home.raw / source / f"{load_id}{MARKER}"
    if is_retracted:
        disk.replace_text(marker, f"Builds leave this load out. To undo: kwh retract {source} {load_id} --undo\n")
    else:
        marker.unlink(missing_ok=True)


def without_retracted(loads: Sequence[Load], retracted: Collection[str]) -> Iterator[Load]:
    """A load records what changed since the one before it, so those after a retracted one are worked out again."""
    if not retracted:
        yield from loads
        return
    landed: dict[tuple[str, str], tuple[Input, Load]] = {}
    standing: dict[str, dict[str, Input]] = defaultdict(dict)
    for load in loads:
        changed = [entry for entry in load.inputs if entry.state == "changed"]
        landed.update({(load.upstream_id, entry.name): (entry, load) for entry in changed})
        if load.load_id in retracted:
            continue
        before = standing[load.upstream_id]
        found = [landed[load.upstream_id, name] for name in [*(entry.name for entry in changed), *load.unchanged]]
        not_read = [entry for entry in load.inputs if entry.state == "not_read"]
        same = {e.name for e, _ in found if e.name in before and before[e.name].fingerprint == e.fingerprint}
        new = [(entry, holder) for entry, holder in found if entry.name not in same]
        mentioned = {entry.name for entry, _ in found} | {entry.name for entry in not_read}
        gone = [old for old in before.values() if old.name not in mentioned and old.kind != CODE_LINKS]
        for old in gone:
            del before[old.name]
        before.update({entry.name: entry for entry, _ in new})
        if new or gone:
            yield replace(
                load,
                inputs=[*(entry for entry, _ in new), *not_read, *(Input(old.name, "gone", old.kind) for old in gone)],
                unchanged=sorted(same),
                holders={entry.name: holder for entry, holder in new},
            )
