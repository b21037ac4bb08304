"""Tables of which a build rewrites only the parts that changed, so that a small change costs little."""

from collections.abc import Iterator

from warehouse.build.models import Model
from warehouse.build.schemas import columns_of
from warehouse.build.state import State
from warehouse.core.database import Connection, column, identifier, literal

PARTS = " (parts)"
BATCH_ROWS = 1_000_000


def refresh_partitions(
    connection: Connection, model: Model, state: State, code: str, is_new: bool, is_selected: bool
) -> str:
    """Returns a condition on the rows that were written."""
    key, _, versions = model.directives["partition"].partition(" by ")
    parts = connection.execute(f"select {key}::varchar, version, row_count from {versions} order by 1").fetchall()
    changes = state.changes(model.name + PARTS, code, {part: version for part, version, _ in parts}, is_selected)
    if is_new:
        _define_changed(connection, [])
        columns = [
            f"{identifier(name)} {kind} {'using compression zstd' if name in model.listed('zstd') else ''}"
            for name, kind in columns_of(connection, f"(\n{model.sql}\n)").items()
        ]
        connection.execute(f"create table {model.relation} ({', '.join(columns)})")
    elif column(connection, f"delete from {model.relation} where {_among(key, list(changes.outdated))}")[0]:
        connection.execute("checkpoint warehouse")  # Frees their blocks for the new rows.
    sizes = {part: row_count for part, _, row_count in parts}
    for batch in _batches([(part, sizes[part]) for part in changes.to_build]):
        _define_changed(connection, batch)
        connection.execute(f"insert into {model.relation} from (\n{model.sql}\n) where {_among(key, batch)}")
    return _among(key, changes.to_build)


def _define_changed(connection: Connection, parts: list[str]) -> None:
    """For a model to filter on early, where DuckDB cannot push the condition down itself."""
    connection.execute(f"create or replace temp macro is_changed(part) as {_among('part', parts)}")


def _among(key: str, parts: list[str]) -> str:
    if not parts:
        return "false"
    # A scan skips row groups by a range, and not by a list. Numeric keys are all equally long, so they sort as text.
    bounds = f"{literal(min(parts))} and {literal(max(parts))}"
    return f"({key} between {bounds} and {key} in ({', '.join(map(literal, parts))}))"


def _batches(parts: list[tuple[str, int]]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for part, row_count in parts:
        if batch and size + row_count > BATCH_ROWS:
            yield batch
            batch, size = [], 0
        batch.append(part)
        size += row_count
    if batch:
        yield batch
