"""GPU kernel benchmark results in one DuckDB warehouse.

>>> import warehouse
>>> warehouse.query("select * from standings where board = ?", ["trimul"])  # doctest: +SKIP
"""

from warehouse.database import connect, query
from warehouse.errors import WarehouseError

__all__ = ["WarehouseError", "connect", "query"]
__version__ = "0.1.0"
