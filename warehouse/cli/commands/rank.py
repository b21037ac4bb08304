"""`kwh rank`."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

from warehouse.api import rank as api
from warehouse.api.answer import Answer
from warehouse.cli.options import (
    AsFormat,
    DecimalMark,
    Encoding,
    ServedModel,
    ServerBatch,
    ServerDp,
    ServerEp,
    ServerLibrary,
    ServerTokens,
    ServerTp,
    ServerVersion,
    server_flags,
)
from warehouse.cli.output import Cells, present, print_cells
from warehouse.cli.render_estimate import print_against
from warehouse.cli.render_serving import print_standings
from warehouse.cli.root import OWN, Format, FormatOption, command, opener
from warehouse.contests.rank import BoardCase, BoardPlace
from warehouse.core.database import Row
from warehouse.core.escaping import printable
from warehouse.core.units import readable_ns
from warehouse.core.wording import joined, readable_axes
from warehouse.rights import label
from warehouse.timings.estimates.shapes import typed_values
from warehouse.workloads.serving.standing import ServerStanding

COSTLIEST = 5


@command(
    OWN, "kwh rank traces.jsonl", "kwh rank eval.log --board trimul --gpu H100", "kwh rank sglang.jsonl --gpu h200"
)
def rank(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="PATH")],
    axes: Annotated[
        list[str] | None, typer.Argument(metavar="[AXIS=VALUE]...", help="Sizes that the file lacks.")
    ] = None,
    board: Annotated[str | None, typer.Option(help="By default, told from a contest's own log.")] = None,
    gpu: Annotated[str | None, typer.Option(help="Picks the division. By default the file's, or else all.")] = None,
    given_format: AsFormat = None,
    form: FormatOption = Format.TABLE,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
    operation: Annotated[str | None, typer.Option(help="Such as gemm, where the file names none.")] = None,
    dtype: Annotated[str | None, typer.Option(help="Such as bf16, where the file names none.")] = None,
    unit: Annotated[str | None, typer.Option(help="Such as us, where the file names none.")] = None,
    model: ServedModel = None,
    library: ServerLibrary = None,
    version: ServerVersion = None,
    tp: ServerTp = None,
    ep: ServerEp = None,
    dp: ServerDp = None,
    batch: ServerBatch = None,
    input_tokens: ServerTokens = None,
    output_tokens: ServerTokens = None,
) -> None:
    """Where your run would stand on its board, or against the libraries or other servers. It lands nothing."""
    answer: Answer[Any] = api.rank(
        path,
        board=board,
        gpu=gpu,
        operation=operation,
        dtype=dtype,
        unit=unit,
        format=given_format,
        encoding=encoding,
        decimal=decimal,
        axes=typed_values(axes or [])[0],
        server=server_flags(context),
        home=opener(context),
    )
    printers: dict[type, Any] = {BoardPlace: _print_places, ServerStanding: print_standings}
    present(answer, form, printers.get(answer.row_type, print_against))


def _print_places(found: Sequence[BoardPlace]) -> None:
    for _, (first, *others) in groupby(found, lambda row: (row["board"], row["implementation"])):
        for row in [first, *others] if first["rank"] else [first]:
            _print_place(row)
        _print_cases(first)
        print()


def _score(value: float | None) -> str:
    return "" if value is None else f"{value:.6f}"


def _print_place(row: BoardPlace) -> None:
    title, rank, gap = joined(row["board"], row["division"], by=" on "), row["rank"], row["score_behind_leader"]
    if rank is None:
        print("\n" + printable(f"{title}: no rank, since {row['why_no_rank']}."))
        return
    result = joined(
        readable_ns(row["latency_ns"]), f"score {row['sol_score']:.6f}" if row["sol_score"] else "", by=", "
    )
    print("\n" + printable(f"{title}: about {rank} of {row['of']}, with {result}."))
    others = [other | {"rank": other["rank"] + 1} if other["rank"] >= rank else other for other in row["neighbours"]]
    print_cells([_standing(each) for each in sorted([*others, {**row, "author": "> yours"}], key=lambda s: s["rank"])])
    gaps = [
        None if gap is None else f"a score {abs(gap):.6f} {'lower' if gap > 0 else 'higher'}",
        f"{row['times_leader']:.3f} times the time" if row["times_leader"] else None,
    ]
    print(f"Against today's leader: {joined(*gaps, by=' and ')}.")
    print(printable(row["copy"]))


def _standing(row: Row) -> Cells:
    result = {"SOL score": _score(row["sol_score"]), "time": readable_ns(row["latency_ns"])}
    return {"rank": row["rank"], "author": row["author"], **result, "rights": label(row)}


def _print_cases(row: BoardPlace) -> None:
    cases = row["cases"][:COSTLIEST] if row["rank"] else row["cases"]
    if not any(case["axes"] for case in cases):
        return
    if not row["rank"]:
        print("\nCase by case")
    elif cases[0]["sol_score"] is not None or cases[0]["best_ns"]:
        print("\nThe cases that cost it most")
    else:
        print("\nIts slowest cases. The board publishes no time for a single case to set them against.")
    print_cells(list(map(_case, cases)))


def _case(case: BoardCase) -> Cells:
    return {
        "case": readable_axes(case["axes"]),
        "yours": readable_ns(case["latency_ns"]) or case["status"],
        "score": _score(case["sol_score"]),
        "baseline": readable_ns(case["baseline_ns"]),
        "bound": readable_ns(case["bound_ns"]),
        "best known": readable_ns(case["best_ns"]),
        "times the best": f"{case['times_best']:.2f}×" if case["times_best"] else "",
    }
