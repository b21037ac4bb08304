"""The folder that holds a warehouse, and the rules for writing into it."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from warehouse.errors import WarehouseError

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def at(cls, path: Location | None = None) -> "Home":
        """The given folder, else `KWH_HOME`, else `./data`."""
        return cls(Path(path or os.environ.get("KWH_HOME") or "data").expanduser().absolute())

    @property
    def raw(self) -> Path:
        return self.path / "raw"

    @property
    def database(self) -> Path:
        return self.path / "warehouse.duckdb"

    @property
    def cache(self) -> Path:
        return self.path / "cache"

    @property
    def scratch(self) -> Path:
        """Unfinished work. It shares a file system with raw and the database, so a rename publishes it."""
        return self.path / ".scratch"

    @property
    def snapshots(self) -> Path:
        return self.path / "snapshots"

    @property
    def models(self) -> Path:
        """The user's own SQL models."""
        return self.path / "models"

    @property
    def settings_file(self) -> Path:
        return self.path / "kwh.toml"

    @property
    def demo_marker(self) -> Path:
        return self.path / "DEMO"

    def create(self) -> None:
        """For its owner alone, also if someone made the folder just to put settings in it."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        found = self.path.stat()
        is_open_to_all = found.st_mode & stat.S_IRWXO and not found.st_mode & (stat.S_ISGID | stat.S_ISVTX)
        if os.name == "posix" and is_open_to_all and found.st_uid == os.getuid() and self._is_unused():
            self.path.chmod(0o700)

    def _is_unused(self) -> bool:
        return all(path in (self.settings_file, self.models) for path in self.path.iterdir())

    def refuse_if_demo(self) -> None:
        if self.demo_marker.exists():
            raise WarehouseError(f"{self.path} holds the demo's made-up rows. Give real data its own --home.")

    @contextmanager
    def lock(self, name: str, on_wait: Callable[[str], None]) -> Iterator[None]:
        """Wait for an operating-system lock, which dies with its holder."""
        from filelock import FileLock, Timeout

        self.create()
        lock = FileLock(self.path / f".{name}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait(f"Another kwh process is writing to {self.path}; waiting for it to finish.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def writing(self, on_wait: Callable[[str], None]) -> Iterator[None]:
        """Be the only writer, with whatever a killed one left cleared away."""
        with self.lock("write", on_wait), emptied(self.scratch):
            yield


@contextmanager
def emptied(folder: Path) -> Iterator[Path]:
    """A folder that starts empty and is removed afterwards."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
