"""Running a source's staging models, and filling the staging tables from them."""

from collections.abc import Collection, Mapping

from warehouse.build import timings
from warehouse.build.accounting import account_for
from warehouse.build.fingerprints import staging_fingerprint
from warehouse.build.headers import CHECKS, STAGING, check_headers
from warehouse.build.models import Model, dependencies, names_read, read_model, read_models
from warehouse.build.raw_tables import RawTables
from warehouse.build.record_changes import INDEX
from warehouse.build.schemas import (
    RECORD_COLUMNS,
    STAGED,
    TIMINGS,
    check_columns,
    columns_of,
    create_staging_tables,
    fillable_tables,
    stored_tables,
)
from warehouse.build.session import BuildContext, ModelError, create_table, join_order, repeated_key, set_folder
from warehouse.build.source_sql import all_models, own_models, sql_folder
from warehouse.build.state import WHOLE, State
from warehouse.core.database import Connection, column, identifier
from warehouse.core.sql_files import sql_path
from warehouse.errors import ContractError
from warehouse.sources.source import Source

LASTING = ("state", "analysed_code")
SHARED_REFERENCES = ("known_metrics", "known_units")
"""What the checks and the shared SQL read, whether or not a model does."""


def reused_tables(source: Source) -> set[str]:
    """The staging tables in which incremental models leave rows for the next staging."""
    models = own_models(source).values()
    filled = {table for model in models if "incremental" in model.directives for table in model.listed("fills")}
    return filled - {TIMINGS} | set(timings.REUSED if TIMINGS in filled else ())


def run_models(context: BuildContext, raw: RawTables, only_rows: bool = False) -> State:
    """Fill the tables of the database attached as STAGED. `only_rows` stops once each row is kept or rejected."""
    connection, source, schemas = raw.connection, raw.source, fillable_tables()
    own, models = own_models(source), all_models(source)
    with context.step(f"{source.name}/raw"):
        reads = dependencies(connection, models)
        _check_own(source, own, schemas, set().union(*reads.values()))
        state = _earlier_state(context, connection, source)
        _create_shared_views(connection, models)
    wanted = [name for name, model in own.items() if not only_rows or "rejects" in model.directives]
    plan, tables = _plan(reads, models, wanted), set[str]()
    shown: set[str] | None = None
    for name in list(plan) if only_rows else context.progress.track(f"Staging {source.name}", list(plan)):
        model, read = models[name], plan.pop(name)
        still_read = set().union(*plan.values())
        with context.step(f"{source.name}/{name}", model.path), join_order(connection, model):
            set_folder(connection, model.path.parent)
            if TIMINGS in model.listed("fills"):
                timings.fill(context, raw, model, state, only_rows)
            else:
                kinds = set(raw.kinds_among(names_read(connection, model)))
                if shown is None or not kinds <= shown:
                    raw.show(kinds - (shown or set()))
                    shown = kinds | (shown or set())
                # A view is bound again at each use, which costs more than storing a few rows does.
                must_store = name in still_read or source.name in context.small
                is_table = _run(connection, model, {} if only_rows else schemas, must_store, state)
                tables |= {name} if is_table else set()
            if context.keeps_models and name in own:
                connection.execute(f"create table {STAGED}.models.{name} as from temp.{name}")
            for finished in ((read | {name}) - still_read) & tables:
                connection.execute(f"drop table temp.{finished}")
    if not only_rows:
        with context.step(f"{source.name}/checks"):
            _check_filled(connection, own.values(), schemas)
    return state


def _check_own(source: Source, own: Mapping[str, Model], schemas: Collection[str], read: Collection[str]) -> None:
    if not own:
        raise ContractError(f"{sql_folder(source)} has no model. A source needs at least one .sql file there.")
    check_headers(own.values(), STAGING)
    for name, model in own.items():
        fills = model.listed("fills")
        if unknown := [table for table in fills if table not in schemas]:
            raise model.error(
                f'it fills "{unknown[0]}", which is not a staging table. Choose from: {", ".join(schemas)}.'
            )
        if not (fills or name in read or "rejects" in model.directives):
            unknown = [f' ("{word}" is not a directive)' for word in model.columns]
            raise model.error(
                f"its header has neither `fills` nor `rejects`{''.join(unknown[:1])}, and no model reads it."
            )
        if TIMINGS in fills and (len(fills) > 1 or name in read):
            raise model.error("a model that fills timings can fill nothing else, and no other model can read it.")


def _earlier_state(context: BuildContext, connection: Connection, source: Source) -> State:
    """Leaves of an earlier staging only the rows that parts made, and those only if the same code made them."""
    tables = column(connection, "select table_name from duckdb_tables() where database_name = ?", [STAGED])
    if "state" not in tables:
        create_staging_tables(connection, STAGED)
    state = State(connection, f"{STAGED}.state")
    changes = state.changes(WHOLE, staging_fingerprint(source), {WHOLE: ""}, source.name in context.selected)
    reused = set() if changes.to_build else reused_tables(source)
    if changes.to_build:
        state.before = {name: parts for name, parts in state.before.items() if name not in own_models(source)}
    if tables:
        connection.execute(";".join(f"drop table {STAGED}.{name}" for name in set(tables) - {*reused, *LASTING}))
        create_staging_tables(connection, STAGED)
    for table in (table for table in reused if "made_from" in stored_tables()[table].columns):
        connection.execute(f"delete from {STAGED}.{table} where made_from is null")
    return state


def _create_shared_views(connection: Connection, models: Mapping[str, Model]) -> None:
    for model in [*(models[name] for name in SHARED_REFERENCES), read_model(sql_path("raw", "source_metrics.sql"))]:
        connection.execute(f"create temp view {model.name} as\n{model.sql}")


def _plan(reads: Mapping[str, set[str]], models: Mapping[str, Model], wanted: Collection[str]) -> dict[str, set[str]]:
    """The wanted models and what they come to read. Timings go last, since they need the source's metrics."""
    needed = set(wanted)
    for name in reversed(list(reads)):
        if name in needed:
            needed |= reads[name]
    planned = [name for name in reads if name in needed and name not in SHARED_REFERENCES]
    return {name: reads[name] for name in sorted(planned, key=lambda name: TIMINGS in models[name].listed("fills"))}


def _run(connection: Connection, model: Model, schemas: Mapping[str, Model], must_store: bool, state: State) -> bool:
    """Returns whether it left a table, and not a view."""
    name, fills = model.name, [table for table in model.listed("fills") if table in schemas]
    if model.materialize == "indexed":
        select = f"select *, (record_id >> 32)::integer as version_id from {INDEX}.{name}"
    elif "incremental" in model.directives:
        select = f"{_leave_out_rows_already_made(connection, model, state)} from (\n{model.sql}\n)"
    else:
        select = model.sql
    # What is needed only once goes straight into its staging table: it may be a million rows.
    is_needed_once = len(fills) == 1 and not (must_store or model.directives.keys() & {"rejects", "grain"})
    is_table = not (is_needed_once or model.materialize == "indexed")
    connection.execute(f"create temp {'table' if is_table else 'view'} {name} as\n{select}")
    selected = columns_of(connection, f"temp.{name}")
    model.check_names(selected)
    if model.grain and (example := repeated_key(connection, f"temp.{name}", model.grain)):
        raise ModelError(f"{model.path}: it has several rows for ({', '.join(model.grain)}) = {example}.")
    if fills:
        check_columns(connection, model, selected, {table: f"{STAGED}.{table}" for table in fills})
    for table in fills:
        shared = [identifier(name) for name in columns_of(connection, f"{STAGED}.{table}") if name in selected]
        distinct = "distinct" if len(fills) > 1 and not schemas[table].grain else ""
        connection.execute(
            f"insert into {STAGED}.{table} by name select {distinct} {', '.join(shared)} from temp.{name}"
        )
    if "rejects" in model.directives:
        if missing := [name for name in RECORD_COLUMNS if name not in selected]:
            raise model.error(f"its header has `rejects`, so it must select {', '.join(missing)}.")
        account_for(connection, name)
    return is_table


def _leave_out_rows_already_made(connection: Connection, model: Model, state: State) -> str:
    """Each row that it reads is a part. Gives a WITH that hides those which need no building."""
    rows = model.directives["incremental"]
    hashed = f"(select *, hash(*columns(*)) as made_from from temp.{rows})"
    parts = dict.fromkeys(column(connection, f"select made_from::varchar from {hashed}"), "")
    changes = state.changes(model.name, "", parts)
    for name, keys in {"new_parts": changes.to_build, "old_parts": changes.outdated}.items():
        create_table(connection, name, {"made_from": "ubigint"}, [(key,) for key in keys])
    for table in model.listed("fills") if changes.outdated else []:
        connection.execute(f"delete from {STAGED}.{table} where made_from in (from old_parts)")
    return f"with {rows} as (from {hashed} semi join new_parts using (made_from))"


def _check_filled(connection: Connection, own: Collection[Model], schemas: Mapping[str, Model]) -> None:
    def files(table: str) -> str:
        return " or ".join(str(model.path) for model in own if table in model.listed("fills"))

    for name, schema in schemas.items():
        if schema.grain and files(name) and (example := repeated_key(connection, f"{STAGED}.{name}", schema.grain)):
            raise ModelError(f"{files(name)}: it stages several {name} with the {schema.grain[0]} {example[0]}.")
    checks = read_models("checks/staging").values()
    check_headers(checks, CHECKS)
    for check in checks:
        blamed = files(check.directives["about"])
        if blamed and (offenders := connection.execute(f"{check.sql}\nlimit 3").fetchall()):
            raise ModelError(f"{blamed}: {check.directives['fail']} Broken by {offenders}.")
