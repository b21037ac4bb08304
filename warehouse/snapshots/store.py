"""Where snapshots are kept: a local folder or any fsspec URL."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fsspec

from warehouse.core.stopping import reraise_stop
from warehouse.errors import OutageError, UsageError, WarehouseError, first_line
from warehouse.ingest.fetch.http import redacted
from warehouse.snapshots import FORMAT, LATEST, PACKAGE

SNAPSHOT_NAME = re.compile(r"\d{4}-\d\d-\d\dT\d{6}Z(-scheduled)?")


@dataclass(frozen=True)
class StorePath:
    files: Any
    """An fsspec file system."""
    path: str

    @classmethod
    def at(cls, location: str | Path) -> "StorePath":
        if "://" not in str(location):
            return cls(fsspec.filesystem("file"), Path(location).expanduser().absolute().as_posix())
        try:
            files, path = fsspec.core.url_to_fs(str(location), skip_instance_cache=True, use_listings_cache=False)
        except ImportError as error:
            extra = 'Install the extra: pip install ".[s3]".' if str(location).startswith("s3") else first_line(error)
            raise WarehouseError(f"{redacted(str(location))} needs another package. {extra}") from None
        except ValueError as error:
            raise UsageError(f"{redacted(str(location))}: {first_line(error)}") from None
        return cls(files, path.rstrip("/"))

    def __truediv__(self, name: str) -> "StorePath":
        return StorePath(self.files, f"{self.path}/{name}")

    def __str__(self) -> str:
        return self.path if self.is_local else str(self.files.unstrip_protocol(self.path))

    @property
    def is_local(self) -> bool:
        return bool(getattr(self.files, "local_file", False))

    def is_file(self) -> bool:
        return bool(self.files.isfile(self.path))

    def read(self) -> bytes:
        return bytes(self.files.cat_file(self.path))

    def sha256(self) -> str:
        with self.files.open(self.path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def names(self) -> list[str]:
        try:
            return sorted(path.rstrip("/").rpartition("/")[2] for path in self.files.ls(self.path, detail=False))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def snapshot(self) -> "StorePath":
        """This path if it is a snapshot, or the one that its `latest` pointer names."""
        parent, _, name = self.path.rpartition("/")
        if name in (LATEST, PACKAGE) and self.is_file():
            return StorePath(self.files, parent).snapshot()
        if (self / PACKAGE).is_file():
            return self
        if (self / LATEST).is_file():
            newest = (self / LATEST).read().decode("utf-8", "replace").strip()
            if not SNAPSHOT_NAME.fullmatch(newest) or not (self / newest / PACKAGE).is_file():
                raise WarehouseError(f"{self / LATEST} does not name a snapshot that has its {PACKAGE}.")
            return self / newest
        raise WarehouseError(f"{self} is not a snapshot: {PACKAGE} is missing.")

    def package(self) -> dict[str, Any]:
        try:
            package: dict[str, Any] = json.loads((self / PACKAGE).read())
            is_newer = package["kwh"]["format"] > FORMAT
            is_contained = all(re.fullmatch(r"\w[\w.]*", resource["path"]) for resource in package["resources"])
        except (ValueError, KeyError, TypeError):
            raise WarehouseError(f"{self / PACKAGE} is damaged.") from None
        if is_newer:
            raise WarehouseError(
                f"{self} is in a newer snapshot format than this version reads. Upgrade kernel-warehouse."
            )
        if not is_contained:
            raise WarehouseError(f"{self / PACKAGE} is damaged: it names a file outside its folder.")
        return package

    @contextmanager
    def reaching(self) -> Iterator[None]:
        """Each store's library has errors of its own."""
        try:
            yield
        except WarehouseError:
            raise
        except Exception as error:
            reraise_stop(error)
            kind = WarehouseError if self.is_local or isinstance(error, PermissionError) else OutageError
            raise kind(f"{self} cannot be used: {first_line(error)}") from None
