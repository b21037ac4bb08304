"""The rows that an agent may see, and the limits on each of its questions."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from warehouse.build.older import Note
from warehouse.build.public_build import Unwanted, home_without
from warehouse.connection import open_any
from warehouse.core.database import Connection, literal
from warehouse.core.progress import SILENT
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.rights import records_rights, uncovered
from warehouse.snapshots.store import StorePath

MOST_SECONDS = 20
MEMORY = "2GB"


class Access:
    def __init__(self, home: Home, work: Path, with_private: bool) -> None:
        self.home, self.work, self.with_private = home, work, with_private
        self._lock, self._built, self._public = threading.Lock(), (0, 0), home

    @contextmanager
    def connection(self, note: Note = lambda sentence: None) -> Iterator[Connection]:
        """Opened for each question, so that it sees the newest build. It can reach no file but the warehouse's."""
        with self._lock:
            connection = open_any(self._readable(), note)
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
            with open_any(self.home) as connection:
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
