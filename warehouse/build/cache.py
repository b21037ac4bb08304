"""Work that builds reuse. A file's name holds its checksum, so a damaged one is never read: it is made again."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from warehouse.core import disk

FOLDERS = ("records", "staging", "code")  # Earlier releases wrote the last.
CHECKSUM_DIGITS = 16


@dataclass
class Cache:
    folder: Path
    borrows_from: Path | None = None
    """Another cache, which is only read."""
    is_fresh: bool = False
    """Trust only what this build has made."""
    _verified: set[Path] = field(default_factory=set)

    def find(self, kind: str, key: str, *, even_if_fresh: bool = False) -> Path | None:
        for path in (self.folder / kind).glob(f"{key}.*.duckdb"):
            if path in self._verified or ((even_if_fresh or not self.is_fresh) and _is_whole(path)):
                self._verified |= set() if self.is_fresh else {path}
                return path
        for path in (self.borrows_from / kind).glob(f"{key}.*.duckdb") if self.borrows_from else []:
            with suppress(FileNotFoundError):  # A build has just replaced it.
                if _is_whole(held := _held(path, self.folder / kind)):
                    return held
        return None

    def keep(self, kind: str, key: str, finished: Path) -> Path:
        target = self.folder / kind / f"{key}.{disk.checksum_of(finished)[:CHECKSUM_DIGITS]}.duckdb"
        for earlier in target.parent.glob(f"{key}.*.duckdb"):
            earlier.unlink()
        disk.publish(finished, target)
        self._verified.add(target)
        return target

    def keep_only(self, keys: Collection[str]) -> None:
        for kind in FOLDERS:
            for path in (self.folder / kind).glob("*"):
                if key_of(path) not in keys:
                    path.unlink()


def key_of(path: Path) -> str:
    return path.name.partition(".")[0]


def _held(path: Path, folder: Path) -> Path:
    """A hard link, which outlasts a build that removes the file. From another disk, the file itself: it is large."""
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):
        (folder / path.name).hardlink_to(path)
        return folder / path.name
    return path


def _is_whole(path: Path) -> bool:
    return path.suffixes[-2] == f".{disk.checksum_of(path)[:CHECKSUM_DIGITS]}"
