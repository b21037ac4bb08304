"""`kwh steps`."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated

import typer

from warehouse.api import steps as api
from warehouse.cli.output import Cells, present, print_cells, print_code
from warehouse.cli.render_standings import flag_names
from warehouse.cli.root import ASKING, Format, FormatOption, command, home_of, opener
from warehouse.core.database import Row
from warehouse.core.escaping import printable
from warehouse.core.units import readable_ns, readable_time
from warehouse.core.wording import joined
from warehouse.rights import label


@command(ASKING, "kwh steps trimul alice --division H100", "kwh steps matmul_v2 bob --no-diff")
def steps(
    context: typer.Context,
    board: Annotated[str, typer.Argument(metavar="BOARD")],
    author: Annotated[str, typer.Argument(metavar="AUTHOR", help="A name or an author_key.")],
    division: Annotated[str | None, typer.Option(help="Only this one, such as H100.")] = None,
    diff: Annotated[bool, typer.Option(help="Show what each step changed in the landed code.")] = True,
    form: FormatOption = Format.TABLE,
) -> None:
    """An author's submissions to a board in order, with the diff of each."""
    answer = api.steps(board, author, division=division, raw=home_of(context) if diff else None, home=opener(context))
    present(answer, form, _print_steps)


def _print_steps(found: Sequence[Row]) -> None:
    for name, group in groupby(found, lambda row: row["division"]):
        own = list(group)
        print("\n" + printable(f"{own[0]['author']} on {own[0]['board']}, {name or 'in no division'}"))
        print_cells(lines := list(map(_cells, own)))
        for row, line in zip(own, lines, strict=True):
            if row.get("diff"):
                print(joined(f"\nStep {line['step']}:", line["outcome"], line["change"]))
                print_code(row["diff"])


def _cells(row: Row) -> Cells:
    return {
        "step": row["attempt_number"],
        "submission": f"{row['source']}:{row['submission_id']}",
        "submitted (UTC)": readable_time(row["submitted_at"]),
        "time": readable_ns(row["latency_ns"]),
        "change": "" if row["change"] is None else f"{row['change']:+.1%}",
        "outcome": row["outcome"].replace("_", " "),
        "flags": flag_names(row["flags"]),
        "rights": label(row),
    }
