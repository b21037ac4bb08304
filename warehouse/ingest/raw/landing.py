"""Gathering one load in scratch space, and publishing it whole."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.core import disk, limits
from warehouse.errors import EmptiedError, ShrunkError
from warehouse.home import Home
from warehouse.ingest.fetch.http import Document
from warehouse.ingest.raw.code import CodeWriter, hashes_in
from warehouse.ingest.raw.documents import body_hashes
from warehouse.ingest.raw.history import Version, standing_loads, upstream_for, versions_of
from warehouse.ingest.raw.loads import CODE_LINKS, DOCUMENTS, MANIFEST, ROW_KEYS, Input, Load, next_load_id, read_loads
from warehouse.ingest.raw.missing import ABSENT, PartOf, emptied_parts, kind_of_input, known_absent, top_folder
from warehouse.ingest.raw.retraction import retracted_ids, without_retracted
from warehouse.ingest.raw.shrink import shrinkage, total_shrinkage
from warehouse.ingest.readers.text import well_formed

DOCUMENT_SCHEMA = pa.schema(
    {
        "input": pa.string(),
        "part": pa.int32(),
        "address": pa.string(),
        "fetched_at": pa.timestamp("us", "UTC"),
        "status": pa.int32(),
        "sha256": pa.string(),
        "body": pa.binary(),  # null where the source's raw already holds a body with this hash
    }
)
KEY_SCHEMA = pa.schema({"input": pa.string(), "key": pa.string()})


class _Spool:
    """Appends rows to a Parquet file that exists only once it has some."""

    def __init__(self, path: Path, schema: Any) -> None:
        self.path, self.schema = path, schema
        self._writer: Any = None
        self._pending: list[Any] = []
        self._bytes = 0

    def add(self, columns: Sequence[Any]) -> None:
        self._pending.append(pa.table(list(columns), schema=self.schema))
        self._bytes += self._pending[-1].nbytes
        if self._bytes > 16 * limits.MIB:
            self._flush()

    def close(self) -> None:
        self._flush()
        if self._writer:
            self._writer.close()

    def _flush(self) -> None:
        if self._pending:
            self._writer = self._writer or pq.ParquetWriter(self.path, self.schema, compression="zstd")
            self._writer.write_table(pa.concat_tables(self._pending))
            self._pending, self._bytes = [], 0


class Landing:
    """A source says what it found of each input. Those that it does not mention are gone."""

    def __init__(self, home: Home, source: str, address: str, is_configured: bool, is_mirror: bool = False) -> None:
        self.home, self.source, self.address, self.is_configured = home, source, address, is_configured
        self.is_mirror = is_mirror
        self.loads = read_loads(home, source)
        self.upstream_id = upstream_for(self.loads, address, is_configured, is_mirror)
        self.versions = versions_of(self.loads)
        self._holding = {
            v.input.name: v for v in self.versions if v.load.upstream_id == self.upstream_id and v.ended_at is None
        }
        self.previous = {name: version.input for name, version in self._holding.items()}
        self.folder = home.scratch / f"load-{source}"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        self.resumable = home.cache / "downloads" / source
        """Finished pieces of long downloads, kept until their load is published."""
        self.guards_only_total = False
        """Hold the load only if the upstream as a whole shrank, whatever became of single inputs."""
        self.part_of: PartOf = top_folder
        """Each part that had rows must still have some, and so must each kind of input."""
        self.problems: list[str] = []
        self.new_fields: set[str] = set()
        self._inputs: dict[str, Input] = {}
        self._unchanged: set[str] = set()
        self._documents = _Spool(self.folder / DOCUMENTS, DOCUMENT_SCHEMA)
        self._keys = _Spool(self.folder / ROW_KEYS, KEY_SCHEMA)
        self._files = 0
        self._accepts_emptied_part = False
        self._windows: dict[str, int] = {}
        self._stored_bodies: set[str] = set()
        self._searched: set[str] = set()

    @property
    def is_public(self) -> bool:
        return self.is_configured or self.is_mirror

    def etag(self, name: str) -> str | None:
        return self.previous[name].etag if name in self.previous else None

    def keep(self, name: str) -> None:
        self._unchanged.add(name)

    def keep_if_same(self, name: str, fingerprint: str) -> bool:
        is_same = name in self.previous and self.previous[name].fingerprint == fingerprint
        if is_same:
            self.keep(name)
        return is_same

    def skip(self, name: str, why: str) -> None:
        """The input was not read: it keeps its last content."""
        self._inputs[name] = Input(name, "not_read", note=why)

    def keep_absent(self, name: str) -> None:
        """The upstream does not have the input, which says nothing against the rows that it gave."""
        self.skip(name, ABSENT)

    def note_fields(self, kind: str, found: Iterable[str], known: Iterable[str]) -> None:
        fields = {well_formed(f"{kind}.{name}") for name in set(found).difference(known)}
        self.new_fields |= fields - self._mentioned_fields

    def add_documents(
        self,
        name: str,
        kind: str,
        documents: Sequence[Document],
        row_keys: Any,
        *,
        rows: int | None = None,
        fingerprint: str | None = None,
        is_complete: bool = True,
        window_from: int | None = None,
    ) -> None:
        """`row_keys` has one entry for each row: what must still be there for the row not to count as lost.

        It is a sequence of texts or an Arrow array, or None to have the guard go by the number of `rows`.
        `window_from` is the oldest key of a listing that shows only its newest rows, below which none is lost.
        """
        if window_from is not None:
            self._windows[name] = window_from
        hashes = [hashlib.sha256(document.body).hexdigest() for document in documents]
        fingerprint = fingerprint or (hashes[0] if len(hashes) == 1 else _joined_hash(hashes))
        if self.keep_if_same(name, fingerprint):
            return
        self._recall_bodies(name, fingerprint)
        for part, (document, sha256) in enumerate(zip(documents, hashes, strict=True)):
            body = None if sha256 in self._stored_bodies else document.body
            self._stored_bodies.add(sha256)
            row = (name, part, document.address, datetime.now(UTC), document.status, sha256, body)
            self._documents.add([[value] for value in row])
        if isinstance(row_keys, Sequence):
            row_keys = pa.array(map(well_formed, row_keys), pa.string())
        rows = len(row_keys) if rows is None else rows
        self._add(Input(name, "changed", kind, fingerprint, documents[0].etag, rows, is_complete), row_keys)

    def add_table(
        self,
        name: str,
        kind: str,
        fingerprint: str,
        etag: str | None,
        table: Path,
        row_keys: Any,
        rows: int = 0,
        note: str | None = None,
    ) -> None:
        """Take over a Parquet file, unless raw already has one made from the same upstream bytes.

        Staging finds the `note` in `versions`.
        """
        twins = (v.input.table for v in self.versions if (v.input.kind, v.input.fingerprint) == (kind, fingerprint))
        stored = next(twins, None) or self.adopt(table, "table")
        rows = rows if row_keys is None else len(row_keys)
        self._add(Input(name, "changed", kind, fingerprint, etag, rows, table=stored, note=note), row_keys)

    def adopt(self, path: Path, prefix: str) -> str:
        """Put a finished file into the load, under a name of ours."""
        self._files += 1
        target = self.folder / f"{prefix}-{self._files:03}.parquet"
        try:
            os.link(path, target)
        except OSError:
            shutil.copyfile(path, target)
        return target.name

    @cached_property
    def code(self) -> CodeWriter:
        landed = hashes_in(load.verified(name) for load in self.loads for name in load.code_files)
        return CodeWriter(self.folder / "code-000.parquet", landed)

    def refuse_if_emptied(self, is_accepted: bool) -> None:
        """Once a loss has been accepted, that part is no longer expected."""
        had, known = self._standing_inputs()
        absent = {name: entry for name, entry in self._inputs.items() if entry.note == ABSENT}
        expected = [e for name, e in (absent | had).items() if name not in known and (e.rows or name not in had)]

        # An input that was not read may still be as it was.
        unread = {name: had.get(name, e) for name, e in self._inputs.items() if e.state == "not_read"}
        read = [*(self.previous[name] for name in self._unchanged if name in self.previous), *self._inputs.values()]
        found = [entry for entry in read if entry.rows] + [e for name, e in unread.items() if name not in absent]
        emptied = emptied_parts(expected, found, self.part_of) or emptied_parts(expected, found, kind_of_input)
        if is_accepted:
            self._accepts_emptied_part = bool(emptied)
        elif not found:
            raise EmptiedError(f"{self.address} is empty: it gives no rows at all.")
        elif emptied:
            raise EmptiedError(f"At {self.address}, nothing is left of {'; '.join(emptied)}.")

    def commit(
        self, now: datetime, accept_shrink: bool, vet: Callable[[Sequence[Load]], None] | None = None
    ) -> Load | None:
        """Publish the load, or return None if nothing changed. `vet` gets all loads, this one last, and may refuse."""
        self.close()
        load, retracted = self._draft(next_load_id(self.home, now)), retracted_ids(self.home, self.source)
        standing = standing_loads([*self.loads, load], retracted)
        # After a retraction, the same content as was last landed can be news to the build.
        if standing and standing[-1].load_id == load.load_id and _has_changes(standing[-1]):
            versions = versions_of(standing[:-1]) if retracted else self.versions
            holding = [v for v in versions if v.load.upstream_id == self.upstream_id and v.ended_at is None]
            if not accept_shrink and (shrunk := self._shrinkage(standing[-1], holding)):
                more = f", and {len(shrunk) - 3} more inputs shrank" if len(shrunk) > 3 else ""
                raise ShrunkError("; ".join(shrunk[:3]) + more)
            if vet:
                vet([*self.loads, load])
        elif not (_has_changes(load) or self._accepts_emptied_part):
            shutil.rmtree(self.resumable, ignore_errors=True)
            return None
        (self.folder / MANIFEST).write_text(load.manifest(), encoding="utf-8")
        published = replace(load, folder=self.home.raw / self.source / load.load_id)
        disk.publish(self.folder, published.folder)
        shutil.rmtree(self.resumable, ignore_errors=True)
        return published

    def close(self) -> None:
        self._documents.close()
        self._keys.close()
        if "code" in self.__dict__:
            self.code.close()

    def _standing_inputs(self) -> tuple[dict[str, Input], set[str]]:
        """What this upstream has had, leaving retracted loads aside, and which inputs it is known to lack."""
        retracted = retracted_ids(self.home, self.source)
        own = [load for load in without_retracted(self.loads, retracted) if load.upstream_id == self.upstream_id]
        holding = [v.input for v in versions_of(own) if v.ended_at is None] if retracted else self.previous.values()
        return {entry.name: entry for entry in holding if entry.kind != CODE_LINKS}, known_absent(own)

    def _shrinkage(self, load: Load, holding: Sequence[Version]) -> list[str]:
        return total_shrinkage(load, holding) if self.guards_only_total else shrinkage(load, holding, self._windows)

    def _add(self, entry: Input, row_keys: Any) -> None:
        self._inputs[entry.name] = entry
        if row_keys is not None:
            self._keys.add([pa.repeat(entry.name, len(row_keys)), row_keys])

    def _draft(self, load_id: str) -> Load:
        def located(entry: Input) -> Input:
            is_here = entry.table and "/" not in entry.table
            return replace(entry, table=f"{load_id}/{entry.table}") if is_here else entry

        mentioned = self._unchanged | self._inputs.keys()
        gone = [old for old in self.previous.values() if old.name not in mentioned and old.kind != CODE_LINKS]
        inputs = [*self._inputs.values(), *(Input(old.name, "gone", old.kind) for old in gone)]
        return Load(
            source=self.source,
            load_id=load_id,
            previous=self.loads[-1].load_id if self.loads else None,
            address=self.address,
            lane=self.upstream_id or load_id,
            is_configured=self.is_configured,
            inputs=[located(entry) for entry in inputs],
            unchanged=sorted(self._unchanged),
            new_fields=sorted(self.new_fields),
            files={path.name: disk.sha256_of(path) for path in sorted(self.folder.iterdir())},
            folder=self.folder,
            is_mirror=self.is_mirror,
        )

    @cached_property
    def _mentioned_fields(self) -> set[str]:
        return {name for load in self.loads for name in load.new_fields}

    @cached_property
    def _by_fingerprint(self) -> dict[str, Load]:
        return {version.input.fingerprint: version.load for version in self.versions}

    def _recall_bodies(self, name: str, fingerprint: str) -> None:
        """Look for a body only where it is likely: reading every load would cost more with each one."""
        last = self._holding[name].load if name in self._holding else None
        for load in (last, self._by_fingerprint.get(fingerprint)):
            if load and DOCUMENTS in load.files and load.load_id not in self._searched:
                self._searched.add(load.load_id)
                self._stored_bodies |= body_hashes(load)


def _has_changes(load: Load) -> bool:
    return any(entry.state != "not_read" for entry in load.inputs)


def _joined_hash(hashes: Sequence[str]) -> str:
    return hashlib.sha256("".join(hashes).encode()).hexdigest()
