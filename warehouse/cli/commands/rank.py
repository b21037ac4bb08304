"""`kwh rank`."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from warehouse.cli.app import OWN, Format, FormatOption, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.options import AsFormat, DecimalMark, Encoding
from warehouse.cli.output import print_columns, print_dicts, say
from warehouse.cli.render_find import readable_axes
from warehouse.core.database import Connection, Row
from warehouse.core.escaping import printable
from warehouse.core.units import readable_ns
from warehouse.errors import WarehouseError
from warehouse.rights import label

if TYPE_CHECKING:
    from warehouse.sources.local.case import Case

COSTLIEST = 5


@app.command(
    rich_help_panel=OWN, epilog=examples("kwh rank traces.jsonl", "kwh rank eval.log --board trimul --gpu H100")
)
def rank(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="PATH", show_default=False)],
    board: Annotated[str | None, typer.Option(help="By default, told from the file.")] = None,
    gpu: Annotated[str | None, typer.Option(help="Picks the division. By default the file's, or else all.")] = None,
    given_format: AsFormat = None,
    form: FormatOption = Format.TABLE,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
    operation: Annotated[str | None, typer.Option(help="Such as gemm, where the file names none.")] = None,
    dtype: Annotated[str | None, typer.Option(help="Such as bf16, where the file names none.")] = None,
    unit: Annotated[str | None, typer.Option(help="Such as us, where the file names none.")] = None,
) -> None:
    """Estimate where your local run would stand on its board, or against the libraries. It lands nothing."""
    from warehouse.contests.board_cases import NoBoardError
    from warehouse.contests.rank import rank_runs
    from warehouse.sources.local.case import Options
    from warehouse.sources.local.files import cases_of, content_of

    options = Options(format=given_format, encoding=encoding, decimal=decimal, unit=unit, operation=operation)
    cases, _ = cases_of(*content_of(path), options, notices := list[str]())
    for notice in notices:
        say(notice)
    with opened(home_of(context)) as connection:
        try:
            found = rank_runs(connection, cases, board, gpu)
        except NoBoardError as error:
            _rank_against_libraries(
                connection, [replace(c, operation=operation or c.operation) for c in cases], gpu, dtype, form, error
            )
            return
    if form is not Format.TABLE:
        print_dicts(found, form)
        say(found[0]["estimate"])
        return
    for _, group in groupby(found, lambda row: (row["board"], row["implementation"])):
        divisions = list(group)
        for row in divisions if divisions[0]["rank"] else divisions[:1]:
            _print_place(row)
        _print_cases(divisions[0])
        print("", *map(printable, [*divisions[0]["warnings"], divisions[0]["estimate"]]), sep="\n")


def _rank_against_libraries(
    connection: Connection, cases: "list[Case]", gpu: str | None, dtype: str | None, form: Format, no_board: Exception
) -> None:
    from warehouse.cli.render_estimate import print_against
    from warehouse.timings.against_libraries import against_libraries
    from warehouse.timings.estimates.rows import HARNESSES_DIFFER

    found = against_libraries(connection, cases, gpu, dtype)
    if not any(row["gpu"] for row in found):
        raise WarehouseError(f"{no_board} They cannot be set against the libraries either: {found[0]['reason']}")
    if form is Format.TABLE:
        print_against(found)
    else:
        print_dicts(found, form)
        say(HARNESSES_DIFFER)


def _score(value: float | None) -> str:
    return "" if value is None else f"{value:.6f}"


def _print_place(row: Row) -> None:
    title = " on ".join(filter(None, [row["board"], row["division"]]))
    if row["rank"] is None:
        print("\n" + printable(f"{title}: no rank, since {row['why_no_rank']}."))
        return
    result = ", ".join(
        filter(None, [readable_ns(row["latency_ns"]), row["sol_score"] and f"score {row['sol_score']:.6f}"])
    )
    print("\n" + printable(f"{title}: about {row['rank']} of {row['of']}, with {result}."))
    lines = [
        [
            str(s["rank"] + (s["rank"] >= row["rank"])),
            s["author"],
            _score(s["sol_score"]),
            readable_ns(s["latency_ns"]),
            label(s),
        ]
        for s in row["neighbours"]
    ]
    lines.append([str(row["rank"]), "> yours", _score(row["sol_score"]), readable_ns(row["latency_ns"]), ""])
    print_columns(["rank", "author", "SOL score", "time", "rights"], sorted(lines, key=lambda line: int(line[0])))
    gap = row["score_behind_leader"]
    gaps: list[Any] = [
        gap is not None and f"a score {abs(gap):.6f} {'lower' if gap > 0 else 'higher'}",
        row["times_leader"] and f"{row['times_leader']:.3f} times the time",
    ]
    print(f"Against today's leader: {' and '.join(filter(None, gaps))}.")
    print(printable(row["copy"]))
    if row["is_partial"] and row["rank"] == row["of"]:
        print("It is behind every entry that we hold, so its true place may be far lower.")


def _print_cases(row: Row) -> None:
    cases = row["cases"][:COSTLIEST] if row["rank"] else row["cases"]
    if not any(case["axes"] for case in cases):
        return
    if not row["rank"]:
        print("\nCase by case")
    elif cases[0]["sol_score"] is not None or cases[0]["best_ns"]:
        print("\nThe cases that cost it most")
    else:
        print("\nIts slowest cases. The board publishes no time for a single case to set them against.")
    print_columns(
        ["case", "yours", "score", "baseline", "bound", "best known", "times the best"],
        [
            [readable_axes(c["axes"]), readable_ns(c["latency_ns"]) or c["status"], _score(c["sol_score"]),
             *(readable_ns(c[name]) for name in ("baseline_ns", "bound_ns", "best_ns")),
             f"{c['times_best']:.2f}×" if c["times_best"] else ""]
            for c in cases
        ],
    )  # fmt: skip
