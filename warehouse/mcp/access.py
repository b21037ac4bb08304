"""The rows that an agent may see, and the limits on each of its questions."""

import json
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from warehouse.build.public_build import Unwanted, home_without
from warehouse.cli.output import as_json
from warehouse.connection import connect
from warehouse.core.database import Connection, Row, column, literal, rows
from warehouse.core.progress import SILENT
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.rights import records_rights, uncovered
from warehouse.snapshots.store import StorePath

MOST_ROWS = 200
MOST_CHARACTERS = 60_000
LONGEST_TEXT = 4_000
MOST_SECONDS = 20
MEMORY = "2GB"
KEPT_EMPTY = ("latency_ns", "prefill_ms", "decode_step_ms", "tpot_ms")
"""That these are unknown is itself an answer."""


class Access:
    def __init__(self, home: Home, work: Path, with_private: bool) -> None:
        self.home, self.work, self.with_private = home, work, with_private
        self._lock, self._built, self._public = threading.Lock(), (0, 0), home

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """Opened for each question, so that it sees the newest build. It can reach no file but the warehouse's."""
        with self._lock:
            connection = connect(self._readable().path)
        with connection:
            if not self.with_private and (not records_rights(connection) or uncovered(connection).has_private):
                raise WarehouseError(
                    "This warehouse or snapshot may hold private rows that cannot be left out. Ask again after "
                    "`kwh build`, use a snapshot from `kwh export`, or pass --include-private."
                )
            folders = [] if self.home.database.exists() else [StorePath.at(self.home.path).snapshot().path]
            connection.execute(
                f"set memory_limit = '{MEMORY}'; set temp_directory = {literal(self.work / 'spill')}; "
                f"set allowed_directories = [{', '.join(map(literal, folders))}]; set enable_external_access = false"
            )
            done = threading.Event()
            watch = threading.Thread(target=_interrupt_late, args=(connection, done), daemon=True)
            watch.start()
            try:
                yield connection
            except duckdb.InterruptException:
                raise WarehouseError(f"It was stopped after {MOST_SECONDS} s. Narrow the question.") from None
            finally:
                done.set()
                watch.join()

    def _readable(self) -> Home:
        """An agent's SQL could read past a filter, so it gets a copy from which the private rows were taken out."""
        if self.with_private or not self.home.database.exists():
            return self.home
        found = self.home.database.stat()
        if (found.st_ino, found.st_mtime_ns) != self._built:
            with connect(self.home.path) as connection:
                has_private = records_rights(connection) and uncovered(connection).has_private
            shutil.rmtree(self.work / "public", ignore_errors=True)
            self._public = (
                home_without(Unwanted(own_results=True), self.home, self.work, SILENT) if has_private else self.home
            )
            self._built = found.st_ino, found.st_mtime_ns
        return self._public


def _interrupt_late(connection: Connection, done: threading.Event) -> None:
    """Again and again, since an answer may be between two of its queries."""
    pause: float = MOST_SECONDS
    while not done.wait(pause):
        connection.interrupt()
        pause = 0.05


def reply(connection: Connection, found: Sequence[Row], notes: Sequence[str] = ()) -> dict[str, Any]:
    """The first rows that fit, without their empty values, and the terms of their sources."""
    kept, size = [], 0
    for row in found[:MOST_ROWS]:
        short = _shortened(as_json(row))
        if (size := size + len(json.dumps(short))) > MOST_CHARACTERS:
            break
        kept.append(short)
    if is_cut := len(kept) < len(found):
        notes = [*notes, f"Only the first {len(kept)} rows are here. Narrow the question for others."]
    named = {row["source"] for row in found[: len(kept)] if isinstance(row.get("source"), str)}
    sources = sorted(named) or column(connection, "select distinct source from load_report")
    terms = rows(
        connection,
        "select source, licence, attribution, rights from dim_sources where list_contains(?::varchar[], source)",
        [sources],
    )
    return {"rows": kept, "is_cut": is_cut, "notes": list(notes), "terms": terms}


def _shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items() if item is not None or key in KEPT_EMPTY}
    if isinstance(value, list):
        return [*map(_shortened, value[:MOST_ROWS]), *["…"] * (len(value) > MOST_ROWS)]
    return value[:LONGEST_TEXT] + "…" if isinstance(value, str) and len(value) > LONGEST_TEXT else value
