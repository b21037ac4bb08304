"""Filling the staging table `timings`: a source's flat rows to narrow ones, in batches. sql/timings/ has the steps."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from warehouse.build.accounting import account_for
from warehouse.build.fingerprints import staging_fingerprint
from warehouse.build.models import Model, names_read, read_model
from warehouse.build.raw_tables import RawTables
from warehouse.build.schemas import STAGED, TIMINGS, check_columns, columns_of
from warehouse.build.session import BuildContext, ModelError, create_table, repeated_key
from warehouse.build.state import State
from warehouse.core.database import Connection, Row, column, identifier, literal, rows
from warehouse.core.sql_files import sql_path

BATCH_ROWS = 500_000
BATCH_FILES = 100
BY_HISTORY = ("timing_rows", "timing_parts", "row_counts", "rejects")
"""Their rows say which history of which input they were made from."""
REUSED = (*BY_HISTORY, "timing_configs", "timing_workloads")

FILES = """
    select
        concat(any_value(input), ' since version ', history_id) as part, any_value(made_from) as made_from,
        list(version_id) as versions, max(row_count) as row_count
    from history_versions group by history_id order by history_id
"""

KIND = ("operation", "family", "dtype", "weight_dtype", "output_dtype", "scaling")
WORKLOAD = (*KIND, "axes", "more_axes")
CONFIG = (
    "operation", "family", "gpu", "gpu_count", "gpu_architecture", "software", "library", "version", "implementation",
    "timer", "protocol", "metric", "statistic", "unit", "status", "project", "commit", "caveat",
)  # fmt: skip
NUMBER = r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL.*"
FITTING_TYPES = {
    "BIGINT": (NUMBER, "as_integer()"),
    "DOUBLE": (NUMBER, "as_number()"),
    "TIMESTAMP WITH TIME ZONE": ("TIMESTAMP.*|DATE", "as_time()"),
    "JSON": (r"JSON|(STRUCT|MAP)\(.*\)", "a struct such as {'m': m}"),
}
"""A cast from any other type could raise on one value, at every build."""


def fill(context: BuildContext, raw: RawTables, model: Model, state: State, only_rows: bool) -> None:
    """With `incremental`, only the inputs whose history changed are read, a few at a time."""
    connection, read = raw.connection, names_read(raw.connection, model)
    kinds, is_incremental = raw.kinds_among(read), "incremental" in model.directives
    raw.show(kinds, only=())
    connection.execute(f"create temp view {model.name} as\n{model.sql}")
    given = _checked_columns(connection, model)
    _note_histories(raw, model, kinds if is_incremental and "raw_records" not in read else None)
    files = rows(connection, FILES)
    changes = state.changes(model.name, "", {file["part"]: str(file["made_from"]) for file in files})
    _drop(connection, [int(part.inputs) for part in changes.outdated.values()])
    connection.execute("create or replace temp table workload_ids (workload_hash ubigint, workload_id bigint)")
    to_build = set(changes.to_build)
    batches = list(_batches([file for file in files if file["part"] in to_build], is_incremental))
    for batch in context.progress.track(f"Reading {model.name}", batches) if len(batches) > 1 else batches:
        connection.execute(
            "create or replace temp table batch_versions as select version_id, newest_version_id, made_from "
            "from history_versions where version_id in (select unnest(?))",
            [batch],
        )
        raw.show(kinds, batch if is_incremental else None)
        _judge(connection, model, given)
        _note_records(connection, model)
        connection.execute("create or replace temp view batch_records as from with_last_version('judged_records')")
        account_for(connection, "batch_records", by_history=True)
        if not only_rows:
            _add_configs(connection, model, raw.source.name)
            _add_workloads(connection, raw.source.name)
            connection.execute(
                f"""
                insert into {STAGED}.timing_rows by name {_step("rows")};
                insert into {STAGED}.timing_parts select made_from, group_id, count(*) from {STAGED}.timing_rows
                semi join batch_versions using (version_id, made_from) group by all
                """
            )
    raw.show(kinds, None if context.keeps_models else ())
    if changes.outdated:
        _drop_unused(connection)
    for table in ("judged_rows", "batch_workloads", "workload_ids"):
        connection.execute(f"drop table if exists temp.{table}")


def _drop(connection: Connection, outdated: Sequence[int]) -> None:
    """Leaves the table `dropped`, with the configs and workloads that those parts had."""
    if outdated:
        create_table(connection, "old_parts", {"made_from": "ubigint"}, [(str(each),) for each in outdated])
        gone = "where made_from in (from old_parts)"
        connection.execute(
            f"create or replace temp table dropped as select workload_id, config_id from {STAGED}.timing_rows {gone};"
            + ";".join(f"delete from {STAGED}.{table} {gone}" for table in BY_HISTORY)
        )


def _drop_unused(connection: Connection) -> None:
    for table, key in (("timing_workloads", "workload_id"), ("timing_configs", "config_id")):
        connection.execute(
            f"""
            delete from {STAGED}.{table} where {key} in (
                select {key} from dropped
                except select {key} from {STAGED}.timing_rows where {key} in (select {key} from dropped)
            )
            """
        )


def _step(name: str) -> str:
    return read_model(sql_path("timings", f"{name}.sql")).sql


def _checked_columns(connection: Connection, model: Model) -> dict[str, str]:
    """For each column of the staging table that the model selects, the expression that gives it."""
    schema = read_model(sql_path("schemas", f"{TIMINGS}.sql")).sql
    connection.execute(schema.replace(f"create table {TIMINGS}", "create or replace temp table timings_schema"))
    selected = columns_of(connection, f"temp.{model.name}")
    model.check_names(selected)
    if "rejects" not in model.directives or "rejection" not in selected:
        raise model.error("it fills timings, so it needs `rejects` in its header and a column `rejection`.")
    check_columns(connection, model, selected, {TIMINGS: "timings_schema"})
    given = {}
    for name, kind, _, _, default, _ in connection.execute("describe timings_schema").fetchall():
        if selected.get(name, '"NULL"') == '"NULL"':
            continue
        fitting, advice = FITTING_TYPES.get(kind, (".*", ""))
        if not re.fullmatch(fitting, selected[name]):
            raise model.error(f'its column "{name}" is {selected[name]}, and must be {kind}. Use {advice}.')
        # A struct stays one until its distinct values are known, which is far cheaper than JSON for each row.
        value = identifier(name) if kind == "JSON" else f"{identifier(name)}::{kind}"
        given[name] = f"coalesce({value}, {default})" if default else value
    return given


def _note_histories(raw: RawTables, model: Model, kinds: Collection[str] | None) -> None:
    """Give each input's history a hash that changes whenever the model's rows of it could."""
    if depends_on := model.directives.get("incremental"):
        stamp = "hash(*columns(* exclude (last_seen_at)))" if depends_on == "versions" else "hash(*columns(*))"
        extra = f"select version_id, sum({stamp}) as extra from {depends_on} group by version_id"
    else:
        extra = "select version_id, (select sum(hash(*columns(*))) from versions) as extra from versions"
    salt = literal(f"{raw.source.name} {staging_fingerprint(raw.source)} {model.name}")
    raw.connection.execute(
        f"""
        create or replace temp table history_versions as
        select
            version_id, history_id, input, row_count, max(version_id) over history as newest_version_id,
            md5_number_lower({salt} || string_agg(
                concat_ws(' ', version_id, load_id, upstream_id, is_private, loaded_at, ended_at, extra, input), chr(10)
            ) over history)::ubigint as made_from
        from versions left join ({extra}) using (version_id)
        where $kinds::varchar[] is null or list_contains($kinds::varchar[], kind)
        window history as (
            partition by history_id order by version_id rows between unbounded preceding and unbounded following
        )
        """,
        {"kinds": list(kinds) if kinds else None},
    )


def _batches(files: Sequence[Row], is_incremental: bool) -> Iterator[list[int]]:
    """Their versions. A file's history is never split, and only an incremental model is batched."""
    batch: list[int] = []
    size = count = 0
    for versions, row_count in ((file["versions"], file["row_count"]) for file in files):
        if batch and is_incremental and (size + row_count > BATCH_ROWS or count == BATCH_FILES):
            yield batch
            batch, size, count = [], 0, 0
        batch, size, count = batch + versions, size + row_count, count + 1
    if batch:
        yield batch


def _judge(connection: Connection, model: Model, given: Mapping[str, str]) -> None:
    """Leaves the view `judged`. Columns that the model does not select are constants there, and take no room."""
    schema = connection.execute("describe timings_schema").fetchall()
    absent = {name: f"({default or 'null'})::{kind}" for name, kind, _, _, default, _ in schema if name not in given}
    stored = list(dict.fromkeys([*given, "rejection", "value"]))

    def named(values: Mapping[str, str]) -> list[str]:
        return [f"{value} as {identifier(name)}" for name, value in values.items()]

    def hashed(names: Sequence[str]) -> str:
        return f"hash({', '.join(['0', *(identifier(name) for name in names if name in given)])})"

    constants = named({name: value for name, value in absent.items() if name not in stored})
    connection.execute(
        f"""
        create or replace temp view given as select {", ".join(named({**given, **absent}))} from temp.{model.name};
        create or replace temp table judged_rows as
        select
            {", ".join(map(identifier, stored))}, {hashed(KIND)} as kind_hash, {hashed(WORKLOAD)} as workload_hash,
            {hashed(CONFIG)} as config_hash, rejection is null as is_sound
        from ({_step("judged")});
        create or replace temp view judged as select {", ".join(["*", "rowid as row_id", *constants])} from judged_rows
        """
    )


def _note_records(connection: Connection, model: Model) -> None:
    """Leaves the view `judged_records`."""
    strays = "select record_id from judged anti join batch_versions on version_id = record_id >> 32 limit 1"
    if column(connection, strays):
        raise model.error("a record_id is not that of a record which it was given. Select it from a raw_ table.")
    if column(connection, "select count(*) = count(distinct record_id) from judged")[0]:
        each = "select record_id, (record_id >> 32)::integer as version_id, rejection from judged"
        connection.execute(f"create or replace temp view judged_records as {each}")
        return
    connection.execute(f"create or replace temp view judged_records as\n{_step('records')}")
    sound = "(from judged where is_sound)"
    if example := repeated_key(connection, sound, ["record_id", "workload_hash", "config_hash"]):
        (name,) = column(connection, "select input from versions where version_id = ? >> 32", [example[0]])
        raise ModelError(f"{model.path}: it gives the same timing twice for row {example[0] % 2**32} of {name}.")


def _add_configs(connection: Connection, model: Model, source: str) -> None:
    _select_distinct(connection, "distinct_configs", source, ["config_hash", *CONFIG])
    connection.execute(f"create or replace temp table batch_configs as\n{_step('configs')}")
    for unfit in rows(connection, "select metric, given_unit from batch_configs where scale is null limit 1"):
        known = rows(connection, "select metric, string_agg(unit, ' or ') as units from source_metrics group by 1")
        units = {row["metric"]: row["units"] for row in known}
        if unfit["metric"] in units:
            problem = f'the unit "{unfit["given_unit"]}" does not fit {unfit["metric"]}, in {units[unfit["metric"]]}.'
        else:
            choices = ", ".join(sorted(units))
            problem = f'the metric "{unfit["metric"]}" is unknown. Choose from {choices}, or fill `metrics` with it.'
        raise ModelError(f"{model.path}: {problem}")
    _add_new(connection, "batch_configs", "timing_configs", "config_id")


def _add_workloads(connection: Connection, source: str) -> None:
    """Most of a batch's workloads were in an earlier one, measured on another GPU or by another library."""
    names = ["workload_hash", "kind_hash", *WORKLOAD]
    _select_distinct(connection, "distinct_workloads", source, names, "anti join workload_ids using (workload_hash)")
    connection.execute(
        f"""
        create or replace temp table batch_workloads as {_step("workloads")};
        insert into workload_ids select workload_hash, workload_id from batch_workloads
        """
    )
    _add_new(connection, "batch_workloads", "timing_workloads", "workload_digest")


def _select_distinct(connection: Connection, table: str, source: str, names: Sequence[str], unless: str = "") -> None:
    """One sound row for each value of the first name, which is a hash of the others."""
    connection.execute(
        f"""
        create or replace temp table {table} as
        select {literal(source)} as source, {", ".join(map(identifier, names))} from judged
        where row_id in (select min(row_id) from judged {unless} where is_sound group by {names[0]})
        """
    )


def _add_new(connection: Connection, batch: str, table: str, key: str) -> None:
    names = ", ".join(map(identifier, columns_of(connection, f"{STAGED}.{table}")))
    connection.execute(
        f"insert into {STAGED}.{table} select distinct on ({key}) {names} "
        f"from {batch} anti join {STAGED}.{table} using ({key})"
    )
