"""GPU kernel benchmark results in one DuckDB warehouse.

>>> import warehouse
>>> warehouse.query("select * from standings where board = ?", ["trimul"])  # doctest: +SKIP
"""

from typing import TYPE_CHECKING, Any

from warehouse.api.add import add
from warehouse.connection import connect, query
from warehouse.core.version import __version__ as __version__
from warehouse.errors import WarehouseError, WarehouseWarning

__all__ = ["WarehouseError", "WarehouseWarning", "add", "connect", "estimate", "query"]
__all__ += ["find", "history", "inventory", "leaderboard", "model", "plan", "profile", "rank", "regressions"]

if TYPE_CHECKING:
    from warehouse.frames import (
        estimate,
        find,
        history,
        inventory,
        leaderboard,
        model,
        plan,
        profile,
        rank,
        regressions,
    )
else:

    def __getattr__(name: str) -> Any:
        """Imported on first use, since Polars and NumPy would slow every command."""
        if name not in __all__:
            raise AttributeError(f"module 'warehouse' has no attribute {name!r}")
        from warehouse import frames

        return getattr(frames, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
