"""GPU kernel benchmark results in one DuckDB warehouse.

>>> import warehouse
>>> warehouse.query("select * from standings where board = ?", ["trimul"])  # doctest: +SKIP
"""

from warehouse import aliases  # noqa: F401  First, since it adds to the modules that are imported after it.
from warehouse.core.version import __version__ as __version__
from warehouse.errors import WarehouseError
from warehouse.own.api import add
from warehouse.publish.frames import estimate, find, leaderboard, model, profile, regressions
from warehouse.publish.reading import connect, query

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
