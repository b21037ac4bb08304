"""Tables whose last columns a Python module works out, because they are estimates that SQL cannot make."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from warehouse.build.models import Model
from warehouse.build.schemas import columns_of
from warehouse.build.session import append_rows
from warehouse.core.database import Connection, column

KEY = "input_key"


@contextmanager
def completing(connection: Connection, model: Model, is_new: bool) -> Iterator[None]:
    """Around the filling of its table. Only the rows with a new input_key are worked out."""
    if not is_new:
        connection.execute(f"create temp table completed as select distinct on ({KEY}) * from {model.relation}")
    yield
    names = list(columns_of(connection, model.relation))
    names = names[names.index(KEY) :]
    connection.execute(f"create temp table if not exists completed as from {model.relation} limit 0")
    if pending := column(connection, f"select {KEY} from {model.relation} except select {KEY} from completed"):
        connection.execute(f"create temp table worked_out as select {', '.join(names)} from completed limit 0")
        append_rows(connection, "worked_out", import_module(model.directives["completed_by"]).rows(connection, pending))
        connection.execute("insert into completed by name from worked_out; drop table worked_out")
    values = ", ".join(f"{name} = completed.{name}" for name in names[1:])
    connection.execute(f"update {model.relation} as t set {values} from completed where t.{KEY} = completed.{KEY}")
    connection.execute("drop table completed")
