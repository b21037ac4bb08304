"""Which GPU a name means. sql/reference/known_gpus.sql has each one's memory and peaks."""

import re

from warehouse.core.database import Connection, Row, rows
from warehouse.core.sql_files import sql_path
from warehouse.kernels.macros import load_macros

USUAL_FORM, OTHER_FORM = re.compile(r" (sxm\d?|server)\b"), re.compile(r"\b(pcie|nvl|workstation)\b")
FIGURES = ("_gib", "_mib", "_per_s", "_tflops")
VENDOR = re.compile("^(nvidia|amd|intel) (instinct )?")


def is_gpu(product: str, name: str) -> bool:
    """Whether the product has the name's words. The macro is_gpu says the same in SQL.

    So b200 is no GB200, mi300 is an MI300X, and h100_sxm is an H100 that is not PCIe.
    """
    product, name = (" ".join(re.findall("[a-z0-9]+", text.lower())) for text in (product, name))
    if not name or (USUAL_FORM.search(name) and OTHER_FORM.search(product)):
        return False
    pattern = OTHER_FORM.sub(r".*\1", VENDOR.sub("", USUAL_FORM.sub("", name))).replace(" ", " ?")
    return bool(re.search(rf"\b{pattern}[xa]?\b", USUAL_FORM.sub("", product)))


def is_same_gpu(one: str, other: str) -> bool:
    """For two names of which either may be the shorter, such as a user's and a board's."""
    return is_gpu(one, other) or is_gpu(other, one)


def is_named(gpu: Row, name: str | None) -> bool:
    """For a row with `gpu` and `architecture`. Without a name, any GPU is meant."""
    return not name or is_gpu(f"{gpu['gpu']} {gpu['architecture']}", name)


def own_figures(connection: Connection, gpu: Row, name: str) -> Row:
    """A row of dim_gpus. Where that stands for several products and the name means one, with that one's figures."""
    first, *others = gpu["gpu"].split(" or ")
    products = [first, *(f"{first.rpartition(' ')[0]} {other}" for other in others)]
    meant = [product for product in products if is_gpu(product, name)]
    if not others or len(meant) != 1:
        return gpu
    known = known_gpu(connection, meant[0]) or {}
    return gpu | {key: known[key] for key in gpu if known.get(key) and (key == "gpu" or key.endswith(FIGURES))}


def known_gpu(connection: Connection, product: str) -> Row | None:
    """Its architecture, memory and peaks, if it is of a known family."""
    load_macros(connection, "40_gpus")
    found = rows(
        connection,
        f"""
        with named as (select ? as gpu), known_gpus as ({sql_path("reference", "known_gpus.sql").read_text("utf-8")})
        select gpu, known.* from with_known_gpu('named', 'known_gpus', any_vendor := true) where known is not null
        """,
        [product],
    )
    return (
        {key: value and float(value) if key.endswith(FIGURES) else value for key, value in found[0].items()}
        if found
        else None
    )


UNSPOKEN = r"^(NVIDIA|AMD Instinct|Intel) | (80GB HBM3|SXM6 AC|Blackwell Server Edition)$"
"""The parts of a GPU's name that people leave out. The report's script uses this pattern too."""


def short_gpu(product: str) -> str:
    """As people say it, where a table has no room for the whole name."""
    return re.sub(UNSPOKEN, "", product)
