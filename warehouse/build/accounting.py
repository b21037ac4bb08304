"""Every row is accounted for: counting the records that a model read, and noting those that it rejected."""

from warehouse.build.schemas import STAGED, columns_of
from warehouse.core.database import Connection, column


def account_for(connection: Connection, table: str, by_history: bool = False) -> None:
    """`table` has a row for each record. With `by_history`, counts and rejects take the made_from of batch_versions."""
    part = "part" if "part" in columns_of(connection, table) else "null as part"
    made_from = "batch_versions" if by_history else "(select version_id, null as made_from from versions)"
    connection.execute(
        f"""
        insert into {STAGED}.row_counts
        select version_id, rows_read, made_from from rows_by_version('{table}') join {made_from} using (version_id);
        create or replace temp table rejected as
        select record_id, version_id, last_version_id, rejection, {part} from {table} where rejection is not null
        """
    )
    if column(connection, "select 1 from rejected limit 1"):
        connection.execute(
            f"""
            insert into {STAGED}.rejects
            select version_id, position, concat_ws(', ', input, nullif(place, ''), part), rejection.*, made_from
            from in_each_version('rejected') join (select version_id, input from versions) using (version_id)
            join (select version_id, made_from from {made_from}) using (version_id)
            """
        )
