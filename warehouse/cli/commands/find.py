"""`kwh find`."""

from pathlib import Path
from typing import Annotated

import typer

from warehouse.api import find as api
from warehouse.cli.options import plot_option
from warehouse.cli.output import present
from warehouse.cli.render_find import print_found
from warehouse.cli.root import ASKING, Format, FormatOption, command, opener
from warehouse.timings.curves import curves


@command(
    ASKING,
    "kwh find gemm --gpu a100 --dtype bf16 m=4096 n=4096 k=4096",
    "kwh find rmsnorm 'hidden>=4096' --licence apache",
    "kwh find gemm --gpu h100 --dtype bf16 n=4096 k=4096 --plot gemm.png",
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
    answer = api.find(
        operation,
        *axes or [],
        gpu=gpu,
        dtype=dtype,
        library=library,
        version=version,
        all_versions=all_versions,
        source=source,
        licence=licence,
        top=top,
        limit=limit,
        mine=mine,
        home=(home := opener(context)),
    )
    if plot:
        from warehouse.cli.charts import draw_curves

        with home.connect() as connection:
            draw_curves(curves(connection, answer.search), plot)
    present(answer, form, lambda rows: print_found(rows, answer.asked))
