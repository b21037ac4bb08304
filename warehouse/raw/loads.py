"""The format of a load on disk. docs/raw-format.md describes it; released versions must stay readable."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from warehouse import disk
from warehouse.errors import WarehouseError
from warehouse.home import Home

FORMAT = 1
MANIFEST = "load.json"
DOCUMENTS = "documents.parquet"
ROW_KEYS = "keys.parquet"
ID_FORMAT = "%Y%m%dT%H%M%S%fZ"
ID_PATTERN = re.compile(r"\d{8}T\d{12}Z")
CODE_LINKS = "code_links"
"""The kind of input that ties submissions to landed code. It outlives loads that do not mention it."""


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
    """Loads of one lane describe one upstream, so only they can withdraw each other's rows."""
    is_configured: bool
    inputs: list[Input]
    unchanged: list[str]
    new_fields: list[str]
    files: dict[str, str]
    """SHA-256 by file name."""
    folder: Path = field(compare=False)

    @property
    def loaded_at(self) -> datetime:
        return time_of(self.load_id)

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
        content = {"format": FORMAT, **asdict(self)}
        del content["folder"]
        return json.dumps({**content, "checksum": _checksum(content)}, indent=1)


def damaged(path: Path, problem: str) -> WarehouseError:
    return WarehouseError(
        f"{path} {problem}. Restore it from a backup, or move its load and that source's later ones out of raw/."
    )


def time_of(load_id: str) -> datetime:
    return datetime.strptime(load_id, ID_FORMAT).replace(tzinfo=UTC)


def load_ids(home: Home, source: str) -> list[str]:
    return sorted(path.name for path in (home.raw / source).glob("*") if ID_PATTERN.fullmatch(path.name))


def landed_sources(home: Home) -> list[str]:
    return sorted(path.name for path in home.raw.glob("*") if path.is_dir() and load_ids(home, path.name))


def next_load_id(home: Home, now: datetime) -> str:
    """Later than every load of every source, even if the clock was set back."""
    newest = [time_of(load_ids(home, source)[-1]) + timedelta(microseconds=1) for source in landed_sources(home)]
    return max([now, *newest]).strftime(ID_FORMAT)


def read_loads(home: Home, source: str) -> list[Load]:
    loads = [_read(home.raw / source / load_id) for load_id in load_ids(home, source)]
    present = {load.load_id for load in loads}
    for load in loads:
        if load.previous and load.previous not in present:
            raise damaged(home.raw / source / load.previous, "is missing")
    return loads


def _read(folder: Path) -> Load:
    path = folder / MANIFEST
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise WarehouseError(
                f"{folder} is in raw format {content['format']}, newer than this version reads ({FORMAT}). "
                "Upgrade kernel-warehouse."
            )
        if content.pop("checksum") != _checksum(content):
            raise damaged(path, "is damaged: it does not match its checksum")
    except FileNotFoundError:
        raise damaged(path, "is missing") from None
    except (ValueError, KeyError, TypeError):
        raise damaged(path, "is damaged") from None
    del content["format"]
    return Load(**{**content, "inputs": [Input(**entry) for entry in content["inputs"]]}, folder=folder)


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
