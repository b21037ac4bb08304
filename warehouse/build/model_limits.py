"""The time and the space that one of the user's own models may take, in a build or in an export."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from warehouse.core.database import Connection, literal
from warehouse.core.settings import Settings
from warehouse.errors import WarehouseError


@contextmanager
def within_limits(connection: Connection, settings: Settings) -> Iterator[None]:
    """The space is what DuckDB spills to disk, so the rows must go to a temporary table or through a sort."""
    connection.execute(f"set max_temp_directory_size = {literal(settings.model_space)}")
    connection.execute(f"set max_execution_time = {max(1, round(settings.model_timeout * 1000))}")
    try:
        yield
    except duckdb.InterruptException as error:
        if "maximum execution time" not in str(error):
            raise
        raise WarehouseError(f"it ran for longer than model_timeout, which is {settings.model_timeout:g} s.") from None
    except duckdb.OutOfMemoryException as error:
        if "max_temp_directory_size" in str(error):
            raise WarehouseError(f"it needs more disk than model_space, which is {settings.model_space}.") from None
        raise WarehouseError(f"it needs more memory than memory_limit, which is {settings.memory_limit}.") from None
    finally:
        connection.execute("reset max_execution_time; reset max_temp_directory_size")
