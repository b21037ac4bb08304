"""Reading landed documents back. A body is stored once, so it may lie in an earlier load than the one that met it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow.parquet as pq

from warehouse.ingest.raw.history import Version
from warehouse.ingest.raw.loads import DOCUMENTS, Load, damaged


def body_hashes(load: Load) -> set[str]:
    """The bodies that the load holds or refers to."""
    return set(pq.ParquetFile(load.verified(DOCUMENTS)).read(["sha256"])[0].to_pylist())


def with_byte_order_mark(stored: bytes) -> bytes:
    """Releases up to 0.3.0 landed UTF-16 and UTF-32 that had none."""
    encoding = json.detect_encoding(stored)
    is_unmarked_text = encoding.endswith(("-le", "-be")) and "\0" not in stored.decode(encoding, "replace")
    return "\ufeff".encode(encoding) + stored if is_unmarked_text else stored


class DocumentReader:
    """Opens only the loads that it needs, and is quickest when versions are asked for in order."""

    def __init__(self, loads: Sequence[Load]) -> None:
        self._loads = [load for load in loads if DOCUMENTS in load.files]
        self._searched: set[str] = set()
        self._places: dict[str, tuple[Path, int, int]] = {}
        """File, row group and row of each body in the loads that were searched."""
        self._parts: tuple[str, dict[str, list[str]]] = ("", {})
        self._group: tuple[tuple[Path, int] | None, list[bytes | None]] = (None, [])

    def bodies(self, version: Version) -> Iterator[bytes]:
        holder = version.holder
        if self._parts[0] != holder.load_id:
            self._parts = (holder.load_id, self._search(holder))
        for sha256 in self._parts[1][version.input.name]:
            for load in [] if sha256 in self._places else self._before(holder):
                if sha256 in self._places:
                    break
                if load.load_id not in self._searched:
                    self._search(load)
            if sha256 not in self._places:
                raise damaged(holder.folder / DOCUMENTS, "refers to a document that no load holds")
            path, group, row = self._places[sha256]
            yield with_byte_order_mark(self._row_group(path, group)[row] or b"")

    def _before(self, holder: Load) -> Iterable[Load]:
        loads = reversed(self._loads)
        next((load for load in loads if load.load_id == holder.load_id), None)
        return loads

    def _search(self, load: Load) -> dict[str, list[str]]:
        """Note where the load's bodies are, and return each input's hashes in order."""
        path, parts = load.verified(DOCUMENTS), defaultdict(list)
        with pq.ParquetFile(path) as file:
            for group in range(file.num_row_groups):
                listed = file.read_row_group(group, ["input", "sha256"], use_threads=False).to_pylist()
                for row, (entry, body) in enumerate(zip(listed, self._row_group(path, group), strict=True)):
                    parts[entry["input"]].append(entry["sha256"])
                    if body is not None:
                        self._places[entry["sha256"]] = (path, group, row)
        self._searched.add(load.load_id)
        return parts

    def _row_group(self, path: Path, group: int) -> list[bytes | None]:
        if self._group[0] != (path, group):
            with pq.ParquetFile(path) as file:
                self._group = ((path, group), file.read_row_group(group, ["body"], use_threads=False)[0].to_pylist())
        return self._group[1]
