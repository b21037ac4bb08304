"""`kwh find`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import duckdb
import typer

from warehouse.cli.app import ASKING, Format, FormatOption, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.options import plot_option
from warehouse.cli.output import print_dicts, print_wrapped, say
from warehouse.cli.render_find import closing_sentences, opening_sentences, print_found
from warehouse.core.database import Connection, Row
from warehouse.errors import UsageError
from warehouse.timings import find as find_answer
from warehouse.timings.search import Search
from warehouse.timings.typed_axes import nanoseconds, parse_axes


@app.command(
    rich_help_panel=ASKING,
    epilog=examples(
        "kwh find gemm --gpu a100 --dtype bf16 m=4096 n=4096 k=4096",
        "kwh find rmsnorm 'hidden>=4096' --licence apache",
        "kwh find gemm --gpu h100 --dtype bf16 n=4096 k=4096 --plot gemm.png",
    ),
)
def find(
    context: typer.Context,
    operation: Annotated[
        str,
        typer.Argument(
            metavar="OPERATION", help="A family, a synonym of one, or part of an operation's name.", show_default=False
        ),
    ],
    axes: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="AXIS=VALUE",
            help="Such as m=1024, m=1,64, bytes=16MiB, or a range in quotes: 'm>=1024'.",
            show_default=False,
        ),
    ] = None,
    gpu: Annotated[str | None, typer.Option(help="Such as b200, mi300x or sm_90.")] = None,
    dtype: Annotated[str | None, typer.Option(help="Such as bf16 or fp8: the weights', where they differ.")] = None,
    source: Annotated[str | None, typer.Option(help="Who measured it.")] = None,
    licence: Annotated[
        str | None, typer.Option("--licence", "--license", help="Part of the code's or the source's licence.")
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=1, help="Results for each cohort. Default: 3, or 100 with --all-versions.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="Cohorts, the most contested first.")] = 10,
    form: FormatOption = Format.TABLE,
    library: Annotated[str | None, typer.Option(help="Such as trtllm, vllm, aiter or cudnn.")] = None,
    plot: Annotated[Path | None, plot_option("throughput against the one free axis")] = None,
    mine: Annotated[
        str | None, typer.Option(metavar="TIME", help="Place your own time among them, such as 50us.")
    ] = None,
    version: Annotated[str | None, typer.Option(help="Only this version, instead of each library's newest.")] = None,
    all_versions: Annotated[bool, typer.Option("--all-versions", help="Older versions too.")] = False,
) -> None:
    """The fastest known kernels for an operation and a shape, from the libraries and the contests."""
    wanted, ranges, readings = parse_axes(axes or [])
    top = top or (100 if all_versions else 3)
    search = Search(
        operation, wanted, gpu, dtype, source, licence, top, limit, library, ranges, None, version, all_versions
    )
    with opened(home_of(context)) as connection:
        found = find_answer.find(connection, search)
        estimates = _estimates(connection, search, found) if found.missing else []
        if mine:
            found = find_answer.with_mine(found, nanoseconds(mine))
        if plot:
            from warehouse.cli.charts import draw_curves
            from warehouse.timings.curves import curves

            draw_curves(curves(connection, search), plot)
    tell = print_wrapped if form is Format.TABLE else say
    if estimates:
        _lead_with(estimates, nanoseconds(mine) if mine else None, form)
    for sentence in [*readings, *opening_sentences(found)]:
        tell(sentence)
    if form is Format.TABLE:
        print_found(found.runs, [found.synonyms.get(name, name) for name in search.asked])
    else:
        print_dicts(found.runs, form)
    for sentence in closing_sentences(found):
        tell(sentence)
    more = {"cohort": found.cohorts_left_out, "timing": found.timings_left_out}
    if counted := [f"{count:,} more {name}{'s' * (count > 1)}" for name, count in more.items() if count]:
        verb = "match" if sum(more.values()) > 1 else "matches"
        say(f"\n{' and '.join(counted)} {verb}. Add filters, or raise --limit{' and --top' * bool(more['timing'])}.")
    if mine and not estimates and all(row["comparison_key"] for row in found.runs):
        say("Yours is not placed, since no single case of exactly this shape has a time.")
    if plot:
        say(f"Drew {plot}.")


def _estimates(connection: Connection, search: Search, found: find_answer.Found) -> list[Row]:
    """For a search that names one whole shape, and has no filter that an estimate would ignore."""
    from warehouse.timings.estimates.estimator import Estimator
    from warehouse.timings.estimates.rows import estimate_rows
    from warehouse.timings.estimates.shapes import shape_of

    if search.shapes[1:] or search.ranges or search.source or search.licence:
        return []
    try:
        shape = shape_of(search.operation, found.missing[0], search.gpu, search.dtype, search.library, search.version)
        rows = estimate_rows(Estimator(connection), [shape])
    except (UsageError, duckdb.BinderException, duckdb.CatalogException):  # Older snapshots lack what it needs.
        return []
    return rows if any(row["latency_ns"] for row in rows) else []


def _lead_with(estimates: list[Row], mine_ns: float | None, form: Format) -> None:
    from warehouse.cli.render_estimate import print_against, print_estimate
    from warehouse.timings.against_libraries import set_against

    with redirect_stdout(sys.stdout if form is Format.TABLE else sys.stderr):
        print_estimate(estimates, with_points=False)
        if mine_ns:
            print()
            print_against([set_against(mine_ns, estimates)])
        print()
