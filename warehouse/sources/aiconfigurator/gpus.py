"""Choosing GPUs among NVIDIA's tables, which lie in a folder for each system, such as h200_sxm."""

import re
from collections.abc import Collection, Sequence

from warehouse.errors import UsageError

KNOWN_SYSTEMS = (
    "a100_sxm",
    "b200_sxm",
    "b300_sxm",
    "b60",
    "gb200",
    "gb300",
    "h100_sxm",
    "h200_sxm",
    "l40s",
    "rtx_pro_6000_server",
)
"""For advice where no listing is at hand. A fetch goes by its listing."""
NOT_ASKED = "Its GPU was not asked for."
"""The note of a table that a load left out."""
OTHER_FORMS = ("pcie", "nvl", "workstation")


def system_of(table: str) -> str:
    """An input is named <system>/<family>/<library>/<version>/<file>."""
    return table.split("/")[-5:][0]


def short_name(system: str) -> str:
    return re.sub("_(sxm|pcie|server)$", "", system)


def is_system(name: str, system: str) -> bool:
    """H200 and "NVIDIA H200" both name h200_sxm. GH200 and "H200 NVL" do not."""
    words = re.findall("[a-z0-9]+", name.lower())
    if any(form in words and form not in system for form in OTHER_FORMS):
        return False
    model = " ?".join(map(re.escape, short_name(system).split("_")))
    return bool(re.search(rf"\b{model}\b", " ".join(words)))


def chosen_systems(gpus: Sequence[str], systems: Collection[str]) -> set[str]:
    """All of them, if no GPU is named."""
    chosen = set[str]()
    for name in (name.strip() for given in gpus for name in given.split(",")):
        if not (fitting := {system for system in systems if is_system(name, system)}):
            known = ", ".join(sorted(set(map(short_name, systems))))
            raise UsageError(f'it has no tables of a GPU called "{name}". It has: {known}.')
        chosen |= fitting
    return chosen or set(systems)
