"""GPU kernel benchmark results in one DuckDB warehouse.

>>> import warehouse
>>> warehouse.query("select * from standings where board = ?", ["trimul"])  # doctest: +SKIP
"""

from warehouse.api.add import add
from warehouse.connection import connect, query
from warehouse.core.version import __version__ as __version__
from warehouse.errors import WarehouseError
from warehouse.frames import estimate, find, leaderboard, model, profile, regressions

__all__ = [
    "WarehouseError",
    "add",
    "connect",
    "estimate",
    "find",
    "leaderboard",
    "model",
    "profile",
    "query",
    "regressions",
]
