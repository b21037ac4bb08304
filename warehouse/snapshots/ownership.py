"""Where a command may put its output: never over anything that a home or a snapshot owns."""

from fnmatch import fnmatch
from pathlib import Path

from warehouse.errors import UsageError
from warehouse.home import Home
from warehouse.snapshots import LATEST, PACKAGE, PACKAGE_CHECKSUM, VIEWS

IN_A_HOME = (
    *("raw", "cache", "log", "models", "prefect", "check", "sample"),
    *("warehouse.duckdb", "warehouse.duckdb.wal", "kwh.toml", "DEMO"),
    *(".scratch", ".export", ".report", ".runs", ".sql_history", ".*.lock"),
)
IN_A_SNAPSHOT = ("*.parquet", PACKAGE, PACKAGE_CHECKSUM, VIEWS, "README.md")


def check_output_file(path: Path, home: Home) -> None:
    if path.exists() and not path.is_file():  # An output is renamed into place, which would replace a device.
        raise UsageError(f"{path} is not a regular file. Give a file's name for the output.")
    _refuse_owned(path, home)


def check_output_folder(path: Path, home: Home) -> None:
    if _is_snapshot(path):
        raise UsageError(f"{path} is a snapshot, which never changes. Give the folder that holds it.")
    _refuse_owned(path, home)


def _refuse_owned(path: Path, home: Home) -> None:
    if owner := _owner(path.resolve(), home) or _owner(path.parent.resolve() / path.name, home):
        raise UsageError(f"{path} belongs to {owner}, so nothing was written. Give another place for the output.")


def _owner(path: Path, home: Home) -> str | None:
    # A home may keep its large folders on another disk, behind links.
    if any(path.is_relative_to((home.path / name).resolve()) for name in IN_A_HOME):
        return f"the home {home.path}"
    for part in (path, *path.parents):
        if _is_one_of(part, IN_A_HOME) and _is_home(part.parent):
            return f"the home {part.parent}"
        if _is_one_of(part, IN_A_SNAPSHOT) and _is_snapshot(part.parent):
            return f"the snapshot {part.parent}"
    if _is_one_of(path, (LATEST,)) and any(path.parent.glob(f"*/{PACKAGE_CHECKSUM}")):
        return f"the snapshots in {path.parent}"
    return None


def _is_one_of(path: Path, patterns: tuple[str, ...]) -> bool:
    """In any case, as macOS and Windows compare names."""
    return any(fnmatch(path.name.lower(), pattern.lower()) for pattern in patterns)


def _is_home(folder: Path) -> bool:
    return Home(folder).database.is_file() or any(Home(folder).raw.glob("*/*Z/load.json"))


def _is_snapshot(folder: Path) -> bool:
    return (folder / PACKAGE_CHECKSUM).is_file()
