"""The shared SQL macros, with the facts of this package written into them."""

import json
import re
from pathlib import Path

from warehouse.core.database import Connection, identifier, literal
from warehouse.core.sql_files import sql_path
from warehouse.kernels.families import ESTIMATED, FAMILIES, varying_axes
from warehouse.kernels.ties import DEFAULT_NOISE

PEAK_MARGIN = 1.1
"""A time is impossible if it is this many times faster than its GPU's peaks allow. They are only nominal."""
LAUNCH_NS = 2_000
"""What a kernel costs that does next to nothing. docs/trust.md has the measurements."""


def _by_family(expressions: dict[str, str | None]) -> str:
    cases = (f"when {literal(family)} then {expression}" for family, expression in expressions.items() if expression)
    return f"case family {' '.join(cases)} end"


def _sizes(family: str) -> str:
    usual = ESTIMATED[family].usual
    sizes = [
        (f"try_cast(axes::json ->> {literal(name)} as bigint)", usual.get(name)) for name in FAMILIES[family].sizes
    ]
    return f"[{', '.join(f'coalesce({size}, {default})' if default else size for size, default in sizes)}]"


FACTS = {
    "default_noise": DEFAULT_NOISE,
    "peak_margin": PEAK_MARGIN,
    "launch_ns": LAUNCH_NS,
    "sweep_axis": _by_family({name: family.sweep and literal(family.sweep) for name, family in FAMILIES.items()}),
    "swept_size": _by_family({name: family.sweep and identifier(family.sweep) for name, family in FAMILIES.items()}),
    "slice_sizes": _by_family({name: _sizes(name) for name in ESTIMATED}),
    "slice_sizes_out": _by_family(
        {name: f"{literal(json.dumps(dict.fromkeys(varying_axes(name))))}::json" for name in ESTIMATED}
    ),
    **{
        formula: _by_family({name: getattr(family, formula) for name, family in FAMILIES.items()})
        for formula in ("flops", "traffic", "least_flops", "least_traffic")
    },
}


def macro_files() -> dict[Path, str]:
    return {path: macros_in(path.stem) for path in sorted(sql_path("macros").glob("*.sql"))}


def macros_in(name: str) -> str:
    """A file of sql/macros, in which each `{{fact}}` is filled in."""
    text = sql_path("macros", f"{name}.sql").read_text("utf-8-sig")
    return re.sub(r"\{\{(\w+)\}\}", lambda found: str(FACTS[found[1]]), text)


def published_macros() -> str:
    """The macros that views need, as statements that store them in the current database."""
    return macros_in("00_published").replace("create temp ", "create or replace ")


def load_macros(connection: Connection, *names: str) -> None:
    """For a question that needs what only a build has."""
    connection.execute("\n".join(map(macros_in, names)).replace("create temp ", "create or replace temp "))
