"""The format of a load on disk. docs/raw-format.md describes it; released versions must stay readable."""

import hashlib
import heapq
import json
import os
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

from warehouse.core import disk
from warehouse.errors import WarehouseError
from warehouse.home import Home

FORMAT = 2
MANIFEST = "load.json"
DOCUMENTS = "documents.parquet"
ROW_KEYS = "keys.parquet"
ID_FORMAT = "%Y%m%dT%H%M%S%fZ"
ID_PATTERN = re.compile(r"\d{8}T\d{12}Z")
CODE_LINKS = "code_links"
"""The kind of input that ties submissions to landed code. It outlives loads that do not mention it."""
CLOCK_SLACK = timedelta(hours=1)
"""A time further ahead of the clock than this came from a clock that was wrong."""


@dataclass(frozen=True)
class Input:
    """A file, a listing or a board, and what one load found of it."""

    name: str
    state: Literal["changed", "gone", "not_read"]
    kind: str = ""
    fingerprint: str = ""
    etag: str | None = None
    rows: int = 0
    is_complete: bool = True
    table: str | None = None
    """`<load>/<file>` of an input that is a table; the others are in the load's documents."""
    note: str | None = None


@dataclass(frozen=True)
class Load:
    source: str
    load_id: str
    previous: str | None
    address: str
    lane: str
    """What load.json calls the `upstream_id`."""
    is_configured: bool
    inputs: list[Input]
    unchanged: list[str]
    new_fields: list[str]
    files: dict[str, str]
    """SHA-256 by file name."""
    folder: Path = field(compare=False)
    is_mirror: bool = False
    """Its address was declared a copy of the public upstream."""
    checksum: str = field(default="", compare=False)
    """Of its manifest, once it has landed."""
    corrected_at: datetime | None = field(default=None, compare=False)
    """Set where the loads around it show that the time in its id is wrong."""
    holders: Mapping[str, "Load"] = field(default_factory=dict, compare=False, repr=False)
    """For an input whose content came with a retracted load, that load."""

    @cached_property
    def loaded_at(self) -> datetime:
        return self.corrected_at or time_of(self.load_id)

    @property
    def upstream_id(self) -> str:
        """Only the loads of one upstream can withdraw each other's rows."""
        return self.lane

    @property
    def code_files(self) -> list[str]:
        return [name for name in self.files if name.startswith("code-")]

    def verified(self, name: str) -> Path:
        path = self.folder / name
        if not path.is_file():
            raise damaged(path, "is missing")
        if disk.sha256_of(path) != self.files[name]:
            raise damaged(path, "is damaged: it does not match its checksum")
        return path

    def manifest(self) -> str:
        content = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        content = {"format": FORMAT, **content, "inputs": [vars(entry) for entry in self.inputs]}
        return json.dumps({**content, "checksum": _checksum(content)}, indent=1)


class DamagedRawError(WarehouseError):
    """A part of raw is missing, or cannot be read by this version."""


def damaged(path: Path, problem: str) -> DamagedRawError:
    return DamagedRawError(
        f"{path} {problem}. Restore it from a backup, or move its load and that source's later ones out of raw/."
    )


def time_of(load_id: str) -> datetime:
    return datetime.fromisoformat(f"{load_id[:15]}.{load_id[15:]}")


def is_ahead(moment: datetime, now: datetime) -> bool:
    return moment > now + CLOCK_SLACK


def load_ids(home: Home, source: str) -> list[str]:
    folder = home.raw / source
    return sorted(filter(ID_PATTERN.fullmatch, os.listdir(folder))) if folder.is_dir() else []  # noqa: PTH208


def landed_sources(home: Home) -> list[str]:
    return sorted(path.name for path in home.raw.glob("*") if path.is_dir() and load_ids(home, path.name))


def next_load_id(home: Home, now: datetime) -> str:
    """Later than every load of every source if the clock was set back a little. One dated far ahead moves nothing."""
    horizon = (now + CLOCK_SLACK).strftime(ID_FORMAT)
    taken = [name for source in landed_sources(home) for name in load_ids(home, source) if name < horizon]
    return (max(now, time_of(max(taken)) + timedelta(microseconds=1)) if taken else now).strftime(ID_FORMAT)


def read_loads(home: Home, source: str) -> list[Load]:
    """Every load, retracted ones too, in the order in which they landed."""
    loads, damage = readable_loads(home, source)
    if damage:
        raise damage
    return loads


def readable_loads(home: Home, source: str) -> tuple[list[Load], DamagedRawError | None]:
    """The loads before the first one that cannot be read, and what is wrong with that one."""
    root, names = home.raw / source, load_ids(home, source)
    following: dict[str | None, list[tuple[str, Load]]] = defaultdict(list)
    damage = None
    for name in names:
        try:
            path = root / name / MANIFEST
            load = _read(path, disk.signature(path))
        except FileNotFoundError:
            damage = damage or damaged(path, "is missing")
        except DamagedRawError as error:
            damage = damage or error
        else:
            following[load.previous].append((name, load))
    # By `previous` and not by id, since a clock can be wrong.
    loads, ready = [], following.pop(None, [])
    while ready:
        name, load = heapq.heappop(ready)
        loads.append(load)
        for later in following.pop(name, []):
            heapq.heappush(ready, later)
    if following and not damage:
        damage = damaged(root / min(map(str, following.keys() - set(names) or following)), "is missing")
    return loads, damage


@lru_cache(maxsize=50_000)
def _read(path: Path, signature: str) -> Load:
    """A refresh goes through a source's loads several times, so each is parsed once while its file stays the same."""
    folder = path.parent
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise DamagedRawError(
                f"{folder} is in raw format {content['format']}, newer than this version reads ({FORMAT}). "
                "Upgrade kernel-warehouse."
            )
        if (checksum := content.pop("checksum")) != _checksum(content):
            raise damaged(path, "is damaged: it does not match its checksum")
    except (ValueError, KeyError, TypeError):
        raise damaged(path, "is damaged") from None
    del content["format"]
    inputs = [Input(**entry) for entry in content["inputs"]]
    return Load(**{**content, "inputs": inputs}, folder=folder, checksum=checksum)


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
