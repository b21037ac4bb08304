"""Choosing GPUs among NVIDIA's tables, which lie in a folder for each system, such as h200_sxm."""

import re
from collections.abc import Collection, Sequence

from warehouse.core.database import Connection, column
from warehouse.core.sql_files import sql_path
from warehouse.errors import UsageError
from warehouse.kernels.gpus import is_same_gpu

NOT_ASKED = "Its GPU was not asked for."
"""The note of a table that a load left out."""


def usual_systems(connection: Connection) -> list[str]:
    """For advice where no listing is at hand. A fetch goes by its listing."""
    listed = sql_path("staging", "aiconfigurator", "reference", "aiconfigurator_systems.sql")
    return column(connection, listed.read_text("utf-8"))


def system_of(table: str) -> str:
    """An input is named <system>/<family>/<library>/<version>/<file>."""
    return table.split("/")[-5:][0]


def short_name(system: str) -> str:
    return re.sub("_(sxm|pcie|server)$", "", system)


def chosen_systems(gpus: Sequence[str], systems: Collection[str]) -> set[str]:
    """All of them, if no GPU is named."""
    chosen = set[str]()
    for name in (name.strip() for given in gpus for name in given.split(",")):
        if not (fitting := {system for system in systems if is_same_gpu(name, system)}):
            known = ", ".join(sorted(set(map(short_name, systems))))
            raise UsageError(f'it has no tables of a GPU called "{name}". It has: {known}.')
        chosen |= fitting
    return chosen or set(systems)
