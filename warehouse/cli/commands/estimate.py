"""`kwh estimate`."""

from pathlib import Path
from typing import Annotated

import typer

from warehouse.api import estimate as api
from warehouse.cli.options import plot_option
from warehouse.cli.output import present
from warehouse.cli.render_estimate import print_estimate, print_estimates, print_points
from warehouse.cli.root import ASKING, Format, FormatOption, command, opener
from warehouse.errors import UsageError
from warehouse.timings.estimates.curve import curve_through, plotted_shape
from warehouse.timings.estimates.estimator import Estimator
from warehouse.timings.estimates.shapes import typed_values


@command(
    ASKING,
    "kwh estimate gemm --gpu h200 --dtype bf16 m=64 n=14336 k=8192",
    "kwh estimate decode --gpu h200 --dtype bf16 batch=48 kv_len=3000 heads=32 kv_heads=8 head_dim=128",
    "kwh estimate --shapes shapes.csv --format csv",
)
def estimate(
    context: typer.Context,
    operation: Annotated[
        str | None, typer.Argument(metavar="OPERATION", help="gemm, prefill, decode, mla_decode, moe, all_reduce...")
    ] = None,
    axes: Annotated[list[str] | None, typer.Argument(metavar="AXIS=VALUE", help="Such as m=64 or bytes=16MiB.")] = None,
    gpu: Annotated[str | None, typer.Option(help="Such as h200 or mi355x.")] = None,
    dtype: Annotated[
        str | None, typer.Option(help="Such as bf16, fp8 or fp8_block: the weights' or the cache's.")
    ] = None,
    library: Annotated[str | None, typer.Option(help="Such as trtllm, vllm, sglang or aiter.")] = None,
    version: Annotated[str | None, typer.Option(help="Instead of each library's newest.")] = None,
    shapes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV with operation, gpu, dtype and a column for each axis.")
    ] = None,
    plot: Annotated[Path | None, plot_option("the curve")] = None,
    along: Annotated[
        str | None, typer.Option(metavar="AXIS", help="The plot's axis. Default: m, the length, tokens or bytes.")
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Each library's time for any shape, with a 90% range."""
    filters, home = {"gpu": gpu, "dtype": dtype, "library": library, "version": version}, opener(context)
    if plot:
        from warehouse.cli.charts import draw_estimates

        if shapes or not operation:
            raise UsageError("--plot draws one shape's curve. Give an operation and its axes, and no --shapes.")
        shape, axis, is_whole = plotted_shape(operation, typed_values(axes or [])[0], filters, along)
        with home.connect() as connection:
            draw_estimates(curve_through(Estimator(connection), shape, axis), plot, marks_shape=is_whole)
        if not is_whole:
            return
    answer = api.estimate(operation, *axes or [], shapes=shapes, home=home, **filters)
    present(answer, form, print_estimates if shapes else print_estimate)
    if form is Format.TABLE and not shapes:
        print_points(answer.rows)
