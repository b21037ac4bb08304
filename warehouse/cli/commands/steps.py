"""`kwh steps`."""

from itertools import groupby
from typing import Annotated

import typer

from warehouse.cli.app import ASKING, Format, FormatOption, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.output import print_code, print_dicts, print_labelled, say
from warehouse.cli.render_standings import flag_names
from warehouse.contests import steps as steps_answer
from warehouse.core.database import Row
from warehouse.core.escaping import printable
from warehouse.core.units import readable_ns, readable_time
from warehouse.rights import label


@app.command(
    rich_help_panel=ASKING,
    epilog=examples("kwh steps trimul alice --division H100", "kwh steps matmul_v2 bob --no-diff"),
)
def steps(
    context: typer.Context,
    board: Annotated[str, typer.Argument(metavar="BOARD", show_default=False)],
    author: Annotated[str, typer.Argument(metavar="AUTHOR", help="A name or an author_key.", show_default=False)],
    division: Annotated[str | None, typer.Option(help="Only this one, such as H100.")] = None,
    diff: Annotated[bool, typer.Option(help="Show what each step changed in the landed code.")] = True,
    form: FormatOption = Format.TABLE,
) -> None:
    """An author's submissions to a board in order, with the diff of each."""
    home = home_of(context)
    with opened(home) as connection:
        found = steps_answer.steps(connection, board, author, division)
    found = steps_answer.with_diffs(home, found) if diff else found
    if form is not Format.TABLE:
        print_dicts(found, form)
        return
    for name, group in groupby(found, lambda row: row["division"]):
        own = list(group)
        print("\n" + printable(f"{own[0]['author']} on {own[0]['board']}, {name or 'in no division'}"))
        print_labelled(
            ["step", "submission", "submitted (UTC)", "time", "change", "outcome", "flags"],
            [
                [r["attempt_number"], f"{r['source']}:{r['submission_id']}", readable_time(r["submitted_at"]),
                 readable_ns(r["latency_ns"]), _change(r), r["outcome"].replace("_", " "), flag_names(r)]
                for r in own
            ],
            list(map(label, own)),
        )  # fmt: skip
        for row in own:
            if row.get("diff"):
                print(f"\nStep {row['attempt_number']}: {row['outcome'].replace('_', ' ')} {_change(row)}".rstrip())
                print_code(row["diff"])
    if diff and len(found) > 1 and all(row["diff"] is None for row in found):
        say("\nThere is no code to compare. `kwh refresh --with-code` lands it, where the source has any.")


def _change(row: Row) -> str:
    return "" if row["change"] is None else f"{row['change']:+.1%}"
