"""Running a source's staging models, and filling the shapes from them."""

from collections.abc import Collection

from warehouse.database import Connection, column
from warehouse.models import SQL, Model, dependencies, read_models
from warehouse.sources.source import Source
from warehouse.transform.record_index import INDEX
from warehouse.transform.session import BuildContext, join_order

STAGED = "staged"


def create_shapes(connection: Connection, catalog: str) -> list[str]:
    """The empty tables that every source's staging ends in."""
    shapes = (SQL / "shapes.sql").read_text(encoding="utf-8")
    connection.execute(shapes.replace("create table ", f"create table if not exists {catalog}."))
    return _tables_in(connection, catalog)


def reused_shapes(source: Source) -> set[str]:
    """The shapes in which incremental models leave rows for the next staging."""
    models = read_models(f"staging/{source.name}").values()
    return {shape for model in models if "incremental" in model.directives for shape in model.listed("fills")}


def _clear_earlier_staging(connection: Connection, source: Source) -> None:
    reused = reused_shapes(source)
    for shape in _tables_in(connection, STAGED):
        connection.execute(
            f"delete from {STAGED}.{shape} where made_from is null"
            if shape in reused
            else f"drop table {STAGED}.{shape}"
        )


def _tables_in(connection: Connection, catalog: str) -> list[str]:
    return column(connection, "select table_name from duckdb_tables() where database_name = ?", [catalog])


def run_models(context: BuildContext, connection: Connection, source: Source, only_rows: bool = False) -> None:
    """Fill the shapes in the database attached as STAGED. `only_rows` stops once each row is kept or rejected."""
    with context.step(f"{source.name}/raw"):
        _clear_earlier_staging(connection, source)
        shapes = create_shapes(connection, STAGED)
    own = read_models(f"staging/{source.name}")
    models = {**read_models("reference"), **own}
    plan = _needed(dependencies(connection, models), [name for name in own if name.endswith("_rows") or not only_rows])
    for name in list(plan) if only_rows else context.progress.track(f"Staging {source.name}", list(plan)):
        read = plan.pop(name)
        still_read = set().union(*plan.values())
        with context.step(f"{source.name}/{name}"), join_order(connection, models[name]):
            _run(connection, models[name], is_shape=name in shapes, is_read=name in still_read)
            for finished in (read | {name}) - still_read:
                if models[finished].materialize != "indexed":
                    connection.execute(f"drop table if exists temp.{finished}")


def _needed(reads: dict[str, set[str]], own: Collection[str]) -> dict[str, set[str]]:
    """The source's own models, and only those reference tables that they come to read."""
    needed = set(own)
    for name in reversed(reads):
        if name in needed:
            needed |= reads[name]
    return {name: read for name, read in reads.items() if name in needed}


def _run(connection: Connection, model: Model, is_shape: bool, is_read: bool) -> None:
    name = model.name
    if model.materialize == "indexed":
        connection.execute(
            f"create temp view {name} as select *, (record_id >> 32)::integer as version_id from {INDEX}.{name}"
        )
        return
    if is_shape and not is_read:
        # Straight into the file: this may be a million rows.
        connection.execute(f"create temp view {name}_select as\n{model.sql}")
        _fill(connection, name, f"{name}_select", "")
        return
    if "incremental" in model.directives:
        only_new = _leave_out_rows_already_made(connection, model)
        connection.execute(f"create temp table {name} as {only_new} from (\n{model.sql}\n)")
    else:
        connection.execute(f"create temp table {name} as\n{model.sql}")
    for shape in [name] if is_shape else model.listed("fills"):
        _fill(connection, shape, name, "" if is_shape or shape in ("runs", "attempts") else "distinct")
    if name.endswith("_rows"):
        part = "part" if "part" in connection.table(f"temp.{name}").columns else "null as part"
        connection.execute(
            f"""
            insert into {STAGED}.row_counts from rows_by_version('{name}');
            create or replace temp table rejected as
            select record_id, version_id, last_version_id, rejection, {part} from {name} where rejection is not null
            """
        )
        if column(connection, "select 1 from rejected limit 1"):
            connection.execute(
                f"""
                insert into {STAGED}.rejects
                select version_id, position, concat_ws(', ', input, nullif(place, ''), part), rejection.*
                from sightings('rejected') join versions using (version_id)
                """
            )


def _fill(connection: Connection, shape: str, table: str, distinct: str) -> None:
    shared = set(connection.table(f"temp.{table}").columns) & set(connection.table(f"{STAGED}.{shape}").columns)
    connection.execute(f"insert into {STAGED}.{shape} by name select {distinct} {', '.join(shared)} from temp.{table}")


def _leave_out_rows_already_made(connection: Connection, model: Model) -> str:
    """Drop what was made from rows that are gone, and give a WITH that hides the rows that need no making."""
    rows, shapes = model.directives["incremental"], model.listed("fills")
    connection.execute(
        f"create or replace temp view hashed as select *, hash(*columns(*)) as made_from from temp.{rows}"
    )
    connection.execute("create or replace temp table hashes as select made_from from hashed")
    for shape in shapes:
        connection.execute(
            f"delete from {STAGED}.{shape} where made_from is not null and made_from not in (from hashes)"
        )
    return f"with {rows} as (from hashed anti join {STAGED}.{shapes[0]} using (made_from))"
