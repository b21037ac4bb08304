"""The last snapshot in a destination, whose files a new one shares where they did not change."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from warehouse.errors import WarehouseError
from warehouse.snapshots import VIEWS
from warehouse.snapshots.store import StorePath
from warehouse.snapshots.tables import Table


@dataclass
class Previous:
    folder: StorePath | None = None
    resources: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By file name."""

    @classmethod
    def in_store(cls, store: StorePath) -> "Previous":
        try:
            folder = store.snapshot()
            return cls(folder, {resource["path"]: resource for resource in folder.package()["resources"]})
        except WarehouseError:
            return cls()

    @property
    def name(self) -> str:
        return self.folder.path.rpartition("/")[2] if self.folder else ""

    def is_described_like(self, other: StorePath) -> bool:
        """Whether the two packages differ only in their name and date, and this one's own files are whole."""
        if self.folder is None:
            return False
        ours, theirs = self.folder.package(), other.package()
        own = {"readme_sha256": self.folder / "README.md", "views_sha256": self.folder / VIEWS}
        is_whole = all(file.is_file() and file.sha256() == ours["kwh"].get(key) for key, file in own.items())
        for package in (ours, theirs):
            package.update(name=None, created=None)
            package["kwh"].update(readme_sha256=None)
        return is_whole and ours == theirs

    def with_version(self, file_name: str, version: str) -> dict[str, Any] | None:
        """The file's entry in its package, if it has this version and is undamaged."""
        resource = self.resources.get(file_name, {})
        return resource if resource.get("version") == version and self._is_whole(file_name) else None

    def unchanged(self, tables: Sequence[Table]) -> list[str]:
        """The names of the files that it has already, whether or not they were written again."""
        return [
            table.path.name
            for table in tables
            if not table.path.exists()
            or (
                self.resources.get(table.path.name, {}).get("hash") == f"sha256:{table.sha256}"
                and self._is_whole(table.path.name)
            )
        ]

    def local_copy(self, path: Path) -> Path:
        """Where a file of the new snapshot can be read, although it was not written because this one has it."""
        if path.exists() or self.folder is None:
            return path
        if self.folder.is_local:
            return Path((self.folder / path.name).path)
        self.folder.files.get_file((self.folder / path.name).path, str(path))
        return path

    def share(self, file_name: str, target: StorePath) -> None:
        """A hard link, which takes no space. Where there are none, the store copies the file itself."""
        assert self.folder
        source = (self.folder / file_name).path
        if not target.is_local:
            target.files.cp_file(source, target.path)
            return
        try:
            os.link(source, target.path)
        except OSError:
            target.files.cp_file(source, target.path)

    def _is_whole(self, file_name: str) -> bool:
        """Only a local file is read: fetching one costs as much as sending it."""
        if self.folder is None or not (file := self.folder / file_name).is_file():
            return False
        return not file.is_local or self.resources[file_name]["hash"] == f"sha256:{file.sha256()}"
