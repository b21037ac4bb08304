"""The questions that Python and MCP offer. A command imports only its own, so that it starts quickly."""

from warehouse.api.estimate import estimate
from warehouse.api.find import find
from warehouse.api.history import history
from warehouse.api.inventory import inventory
from warehouse.api.leaderboard import leaderboard
from warehouse.api.model import model
from warehouse.api.plan import plan
from warehouse.api.profile import profile
from warehouse.api.rank import rank
from warehouse.api.regressions import regressions
from warehouse.api.show import show

__all__ = [
    "estimate",
    "find",
    "history",
    "inventory",
    "leaderboard",
    "model",
    "plan",
    "profile",
    "rank",
    "regressions",
    "show",
]
