"""`kwh compare`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import typer

from warehouse.api import compare as api
from warehouse.cli.output import Cells, present, print_cells, print_code, print_fields, say
from warehouse.cli.root import ASKING, Format, FormatOption, command, home_of, opener
from warehouse.core.database import Row
from warehouse.core.serialising import as_json
from warehouse.core.units import readable_value
from warehouse.core.wording import joined
from warehouse.timings.compare import VERDICTS


@command(ASKING, "kwh compare sol:36577 sol:35829", "kwh compare kernelbot:3700 kernelbot:18667 --diff")
def compare(
    context: typer.Context,
    a: Annotated[str, typer.Argument(metavar="A", help="An id, as for `kwh show`.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Another.")],
    diff: Annotated[bool, typer.Option("--diff", help="Compare the landed code too.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """How two results compare in each cohort that they share, and whether the gap is beyond the noise."""
    answer = api.compare(a, b, raw=home_of(context) if diff else None, home=opener(context))
    (row,) = answer.rows
    if form is Format.JSON:
        print(json.dumps(as_json(row), indent=2))
        say("\n".join(answer.notes))
        return
    present(
        replace(answer, rows=row.get("cohorts", [row])),
        form,
        _print_cohorts if row["comparable"] else _print_differences,
    )
    if diff and form is Format.TABLE:
        print_code(f"\n{row['diff']}" if row["diff"] else "\nThe code is identical.\n")


def _print_differences(rows: Sequence[Row]) -> None:
    print_fields("What differs", rows[0]["differences"].items())


def _print_cohorts(pairs: Sequence[Row]) -> None:
    def side(pair: Row, name: str) -> str:
        reason = pair[f"{name}_ineligible_reason"]
        return joined(readable_value(pair[f"{name}_value"], pair["unit"]), f"({reason})" if reason else None)

    def cells(pair: Row) -> Cells:
        sides = {"workload": pair["workload"], "gpu": pair["gpu"], "A": side(pair, "a"), "B": side(pair, "b")}
        noise = {"noise": f"{pair['noise']:.1%}", "from": _basis(pair), "verdict": VERDICTS[pair["verdict"]]}
        return {**sides, "A / B" if pairs[0]["higher_is_better"] else "B / A": f"{pair['ratio']:.3f}", **noise}

    print()
    print_cells(list(map(cells, pairs)))


def _basis(pair: Row) -> str:
    if pair["noise_samples"]:
        where = "in the cohort" if pair["noise_basis"] == "cohort" else "on the runner"
        return f"{pair['noise_samples']:,} repeats {where}"
    return "assumed" if pair["is_noise_assumed"] else "reported margins"
