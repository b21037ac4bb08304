"""The user's own models in a snapshot."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from warehouse.build.model_limits import within_limits
from warehouse.build.models import Model
from warehouse.build.own_models import description_of
from warehouse.build.schemas import columns_of
from warehouse.build.session import is_disk_refusal, limit_resources
from warehouse.core.database import Connection, identifier, literal
from warehouse.core.progress import Progress
from warehouse.core.settings import Settings
from warehouse.core.stopping import reraise_stop
from warehouse.errors import WarehouseError, first_line
from warehouse.snapshots.previous import Previous
from warehouse.snapshots.read import open_files
from warehouse.snapshots.tables import Column, Table, copy_rows
from warehouse.snapshots.views import add_views


def write_own_models(
    connection: Connection, models: Sequence[Model], folder: Path, settings: Settings, progress: Progress
) -> list[Table]:
    written = []
    for model in (model for model in models if "snapshot" not in model.directives):
        with _failing_alone(model, folder, progress), within_limits(connection, settings):
            written.append(_write(connection, model, folder))
    return written


def write_from_files(
    models: Sequence[Model],
    tables: Sequence[Table],
    previous: Previous,
    folder: Path,
    settings: Settings,
    progress: Progress,
) -> list[Table]:
    """A filtered snapshot's models are run again on its own files, so they cannot hold what it leaves out."""
    files: dict[str, list[Path]] = {}
    for table in (table for table in tables if not table.split_of):
        files.setdefault(table.part_of or table.name, []).append(previous.local_copy(table.path))
    written = []
    with open_files(files) as connection:
        add_views(connection, files)
        limit_resources(connection, settings, folder.with_name("model-spill"))
        folders = ", ".join({literal(path.parent) for paths in files.values() for path in paths})
        connection.execute(f"set allowed_directories = [{folders}]; set enable_external_access = false")
        for model in models:
            with _failing_alone(model, folder, progress):
                connection.execute(f"create view {identifier(model.name)} as\n{model.sql}")
                written += write_own_models(connection, [model], folder, settings, progress)
    return written


@contextmanager
def _failing_alone(model: Model, folder: Path, progress: Progress) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, WarehouseError) as error:
        reraise_stop(error)
        if is_disk_refusal(error):
            raise
        (folder / f"{model.name}.parquet").unlink(missing_ok=True)
        progress.note(f"Your model {model.name} is left out of this snapshot: {first_line(error)}")


def _write(connection: Connection, model: Model, folder: Path) -> Table:
    name, path = identifier(model.name), folder / f"{model.name}.parquet"
    columns = [Column(each, kind, description_of(model, each)) for each, kind in columns_of(connection, name).items()]
    count = copy_rows(connection, columns, f"from {name} order by all", path)
    return Table(model.name, model.description or "A model of your own.", model.grain, columns, count, path)
