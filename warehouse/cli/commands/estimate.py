"""`kwh estimate`."""

from pathlib import Path
from typing import Annotated

import typer

from warehouse.cli.app import ASKING, Format, FormatOption, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.options import plot_option
from warehouse.cli.output import print_dicts, say
from warehouse.errors import UsageError


@app.command(
    rich_help_panel=ASKING,
    epilog=examples(
        "kwh estimate gemm --gpu h200 --dtype bf16 m=64 n=14336 k=8192",
        "kwh estimate decode --gpu h200 --dtype bf16 batch=48 kv_len=3000 heads=32 kv_heads=8 head_dim=128",
        "kwh estimate --shapes shapes.csv --format csv",
    ),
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
    from warehouse.cli.render_estimate import print_estimate, print_estimates
    from warehouse.timings.estimates.curve import curve_through, plotted_shape
    from warehouse.timings.estimates.estimator import Estimator
    from warehouse.timings.estimates.rows import estimate_rows
    from warehouse.timings.estimates.shapes import Shape, read_shapes, shape_of, typed_values

    values, notices = typed_values(axes or [])
    if bool(shapes and (values or plot)) or not (shapes or operation):
        raise UsageError("Give either an operation and its axes, or --shapes FILE. --plot draws one shape's curve.")
    filters, asked, axis = {"gpu": gpu, "dtype": dtype, "library": library, "version": version}, list[Shape | str](), ""
    if shapes:
        asked = read_shapes(shapes, {"operation": operation, **filters}, notices)
    elif plot:
        shape, axis, is_whole = plotted_shape(operation or "", values, filters, along)
        asked = [shape] * is_whole
    else:
        asked = [shape_of(operation or "", values, gpu, dtype, library, version)]
    for notice in notices:
        say(notice)
    with opened(home_of(context)) as connection:
        found = estimate_rows(estimator := Estimator(connection), asked)
        if plot:
            from warehouse.cli.charts import draw_estimates

            draw_estimates(curve_through(estimator, shape, axis), plot, marks_shape=bool(asked))
    if form is not Format.TABLE:
        print_dicts(found, form)
    elif found:
        (print_estimates if shapes else print_estimate)(found)
    if plot:
        say(f"Drew {plot}.")
