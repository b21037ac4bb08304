"""Giving a database or a snapshot of an earlier release today's tables and columns, once, as it is opened.

What it lacks is worked out where today's SQL can do that, and is otherwise empty. The files are never changed.
"""

import contextlib
import json
import re
from collections.abc import Callable, Collection, Mapping

import duckdb

from warehouse.core.database import Connection, column, identifier, literal, open_warehouse
from warehouse.core.sql_files import sql_path
from warehouse.core.wording import joined
from warehouse.home import Home
from warehouse.kernels.macros import macros_in

Note = Callable[[str], None]
STAND_INS = {
    "cohort_bounds.work_bound_ns": "bound_ns",
    "dim_boards.ranked_by": "map {'highest_sol_score': 'SOL score', 'lowest_score': 'time'}[ranking_rule]",
    # Release 0.1.0 knew no other board outside its source's licence than those that only GPU MODE's site had.
    "dim_boards.is_redistributable": """(
        select count_if(origin = 'gpumode') = 0 or count_if(origin = 'kernelbot' and is_private is not true) > 0
        from fact_attempts where fact_attempts.source = stored.source and fact_attempts.board = stored.board
    )""",
    "dim_cohorts.higher_is_better": "case when metric is not null then false end",
    "dim_gpus.gpus_per_node": "case when regexp_matches(gpu, ' GB[23]00') then 4 else 8 end",
    "dim_sources.is_measurer": "kernelindex_name is not null or url is null",
    "fact_attempts.standing_score": "coalesce(sol_score, score_seconds)",
    "flags.attempt_key": "(select attempt_key from fact_runs where fact_runs.run_key = stored.run_key)",
    "headroom.work_bound_ns": "bound_ns",
    "standings.standing_score": "coalesce(sol_score, latency_ns / 1e9)",
    "standings.ranked_by": "if(sol_score is null, 'time', 'SOL score')",
    "timings.is_spike": "false",
}
"""For columns that were added later. Any other is null."""
SERVING_RUNS = """
    (select {empty} limit 0) union all by name
    select
        run_key, source, origin, model, accelerator as gpu, total_accelerators as gpus, observed_at, is_eligible,
        value / nullif(total_accelerators, 0) as output_tokens_per_s_per_gpu, is_private
    from fact_serving_runs
"""
"""Before serving_results, MLPerf's were the only ones."""
STORED = """
    select table_name, list(column_name) from duckdb_columns()
    where database_name = 'warehouse' and schema_name = 'main' group by table_name
"""


def open_database(home: Home, note: Note = lambda sentence: None) -> Connection:
    """As `open_warehouse`, whichever release built it."""
    connection = open_warehouse(home)
    with contextlib.suppress(duckdb.CatalogException):
        if column(connection, "from build.published_columns") == [sql_path("published.json").read_text("utf-8")]:
            return connection
    stored = dict(connection.execute(STORED).fetchall())
    if "load_report" not in stored:  # `kwh check` leaves only staging tables.
        return connection
    has = set(column(connection, "select function_name from duckdb_functions() where database_name = 'warehouse'"))
    for statement in connection.extract_statements(macros_in("00_published")):
        if re.findall(r"create temp macro (\w+)", statement.query)[0] not in has:
            connection.execute(statement)
    # Beside the database and not temporary, since its own views would read temporary ones.
    connection.execute("create schema memory.build")
    path = column(
        connection, "select 'warehouse.' || schema_name from duckdb_schemas() where database_name = 'warehouse'"
    )
    connection.execute(
        f"set search_path = {literal(','.join(['memory.main', 'memory.build', *sorted(path, reverse=True)]))}"
    )
    can_tell = "is_private" not in stored["fact_attempts"] and home.raw.is_dir()
    private = {"fact_attempts.is_private": _is_of_private_load(home)} if can_tell else {}
    if lacking := adapt(connection, "warehouse.main", stored, STAND_INS | private):
        note(f"An older version built the warehouse. {lacking} Run `kwh build`.")
    _add_stand_ins(connection, has)
    return connection


def _add_stand_ins(connection: Connection, has: Collection[str]) -> None:
    """For the unpublished macros and slices that it lacks, those that a snapshot has in their place."""
    from warehouse.build.models import macro_statement, read_models

    models = read_models("snapshot")
    for name in () if "points_of" in has else ("slice_rows", "slice_parts"):
        connection.execute(f"create view memory.{models[name].relation} as\n{models[name].sql}")
    for name, model in models.items():
        if model.materialize.endswith("macro") and name not in has:
            connection.execute(macro_statement(model).replace("macro build.", "macro memory.build.", 1))


def adapt(
    connection: Connection, schema: str, stored: Mapping[str, Collection[str]], stand_ins: Mapping[str, str]
) -> str | None:
    """Views in the current schema hide the tables of `schema` that lack a column.

    Returns what an answer may miss, if anything.
    """
    from warehouse.build.models import dependencies, macro_statement, read_models

    added = {
        table: {name: kind for name, kind in columns.items() if name not in stored.get(table, ())}
        for table, columns in json.loads(sql_path("published.json").read_text("utf-8")).items()
    }
    if not any(added.values()):
        return None
    models, empty = read_models("marts"), []
    # Other stand-ins read its added columns.
    for table in filter(added.get, sorted(added, key=lambda table: table != "fact_attempts")):
        known = stand_ins if table in stored else {}
        values = ", ".join(
            f"({known.get(f'{table}.{name}', 'null')})::{kind} as {identifier(name)}"
            for name, kind in added[table].items()
        )
        if table in stored:
            connection.execute(f"create view {table} as select *, {values} from {schema}.{table} as stored")
        else:
            connection.execute(f"create view {table} as select {values} limit 0")
            empty.append(table)
    for table in (table for table in dependencies(connection, models) if table in empty):
        with contextlib.suppress(duckdb.BinderException, duckdb.CatalogException):
            if models[table].materialize == "view":
                connection.execute(f"create or replace view {table} as\n{models[table].sql}")
                empty.remove(table)
    if "serving_results" in empty:
        empty.remove("serving_results")
        mlperf = SERVING_RUNS.format(
            empty=", ".join(f"null::{kind} as {identifier(name)}" for name, kind in added["serving_results"].items())
        )
        connection.execute(f"create or replace view serving_results as {mlperf}")
    if added["standings"]:
        connection.execute(macro_statement(models["standings_at"]))
    return joined(
        f"It lacks these tables, which read as empty: {', '.join(empty)}." if empty else "It lacks newer columns.",
        "It did not set broken timings aside." if "timings" in stored and "is_latest" in added["timings"] else None,
    )


def _is_of_private_load(home: Home) -> str:
    """Release 0.1.0 did not record them in its database, and the raw beside it tells."""
    from warehouse.ingest.raw.history import public_upstreams
    from warehouse.ingest.raw.loads import landed_sources, readable_loads

    found = []
    for source in landed_sources(home):
        loads, _ = readable_loads(home, source)
        public = public_upstreams(loads)
        found += [literal(f"{source}/{load.load_id}") for load in loads if load.upstream_id not in public]
    return f"list_contains([{', '.join(found)}]::varchar[], origin || '/' || load_id)"
