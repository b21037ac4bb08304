"""Tables of which a build rewrites only the parts that changed, so that a small change costs little."""

from collections.abc import Iterator

from warehouse.build.models import INTERNAL, Model
from warehouse.build.shapes import columns_of
from warehouse.core.database import Connection, column, identifier, literal

BUILT = f"{INTERNAL}.partitions"
"""For each model and each of its partitions, the version of the rows that it has."""
BATCH_ROWS = 1_000_000


def refresh_partitions(connection: Connection, model: Model, is_new: bool) -> str:
    """Returns a condition on the rows that were written."""
    key, _, versions = model.directives["partition"].partition(" by ")
    built = f"(select part, version from {BUILT} where model = {literal(model.name)})"
    changed = connection.execute(
        f"""
        select part, coalesce(row_count, 0), current.version is not null
        from (select {key}::varchar as part, version, row_count from {versions}) as current
        full join {built} as built using (part)
        where current.version is distinct from built.version order by part
        """
    ).fetchall()
    condition = _among(key, [part for part, _, _ in changed])
    if is_new:
        _define_changed(connection, [])
        columns = [
            f"{identifier(name)} {kind}{' using compression zstd' * (name in model.listed('zstd'))}"
            for name, kind in columns_of(connection, f"from (\n{model.sql}\n)").items()
        ]
        connection.execute(f"create table {model.relation} ({', '.join(columns)})")
    if column(connection, f"delete from {model.relation} where {condition}")[0]:
        connection.execute("checkpoint warehouse")  # Frees their blocks for the new rows.
    for batch in _batches([(part, row_count) for part, row_count, is_there in changed if is_there]):
        _define_changed(connection, batch)
        connection.execute(f"insert into {model.relation} from (\n{model.sql}\n) where {_among(key, batch)}")
    if changed:
        connection.execute(
            f"delete from {BUILT} where model = {literal(model.name)};"
            f"insert into {BUILT} select {literal(model.name)}, {key}, version from {versions}"
        )
    return condition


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
