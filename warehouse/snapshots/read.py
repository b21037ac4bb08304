"""Checking a snapshot, and opening one as if it were a warehouse."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from warehouse.build.older import STAND_INS, Note, adapt
from warehouse.core.database import Connection, column, identifier, parquet_paths, scratch_connection
from warehouse.core.progress import SILENT, Progress
from warehouse.kernels.macros import published_macros
from warehouse.snapshots import PACKAGE, PACKAGE_CHECKSUM, VIEWS
from warehouse.snapshots.package import checksum_line
from warehouse.snapshots.store import StorePath
from warehouse.snapshots.views import add_views


def verify(location: str | Path, progress: Progress = SILENT) -> tuple[str, list[str]]:
    """The snapshot's location, and a sentence for each file that is missing or damaged."""
    store = StorePath.at(location)
    with store.reaching():
        store = store.snapshot()
        if not (store / PACKAGE_CHECKSUM).is_file():
            return str(store), [f"{PACKAGE_CHECKSUM} is missing."]
        if (store / PACKAGE_CHECKSUM).read() != checksum_line((store / PACKAGE).sha256()):
            return str(store), [f"{PACKAGE} does not match {PACKAGE_CHECKSUM}: one of them is damaged."]
        package = store.package()
        expected = {resource["path"]: resource["hash"].removeprefix("sha256:") for resource in package["resources"]}
        expected["README.md"] = package["kwh"]["readme_sha256"]
        if "views_sha256" in package["kwh"]:
            expected[VIEWS] = package["kwh"]["views_sha256"]
        problems = []
        for name in progress.track("Verifying", list(expected)):
            if not (store / name).is_file():
                problems.append(f"{name} is missing.")
            elif (store / name).sha256() != expected[name]:
                problems.append(f"{name} is damaged: it does not match its checksum.")
    return str(store), problems


def open_snapshot(folder: Path, note: Note) -> Connection:
    """Views over a local snapshot's files, with the views and macros that are not exported."""
    store, files, columns = StorePath.at(folder).snapshot(), defaultdict(list), {}
    for resource in store.package()["resources"]:
        if "split_of" not in resource:
            files[table := resource.get("part_of", resource["name"])].append(Path(store.path) / resource["path"])
            columns[table] = [field["name"] for field in resource["schema"]["fields"]]
    connection = open_files(files)
    connection.execute("create schema adapted; set search_path = 'memory.adapted,memory.main'")
    if lacking := adapt(connection, "memory.main", columns, STAND_INS):
        note(f"An older version wrote this snapshot. {lacking} Export a newer one.")
    else:
        connection.execute("reset search_path")
    add_views(connection, column(connection, "show tables"))
    return connection


def open_files(files: Mapping[str, list[Path]]) -> Connection:
    connection = scratch_connection()
    connection.execute(published_macros())
    for name, paths in files.items():
        file = f"read_parquet({parquet_paths(paths)}, hive_partitioning = false)"
        connection.execute(f"create view {identifier(name)} as from {file}")
    return connection
