"""`kwh plan`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from warehouse.api import plan as api
from warehouse.cli.options import KvDtype, ModelArgument, plot_option
from warehouse.cli.output import Cells, present, print_cells, print_wrapped
from warehouse.cli.render_serving import readable_marks, readable_ms, readable_runs, readable_tpot
from warehouse.cli.root import ASKING, Format, FormatOption, command, opener
from warehouse.core.wording import joined
from warehouse.errors import UsageError
from warehouse.kernels.gpus import short_gpu
from warehouse.workloads.serving.plan import PlanRow


@command(
    ASKING,
    "kwh plan DeepSeek-R1 --input-tokens 8192 --output-tokens 1024 --tokens-per-s 40 --ttft 2s --price h200=3.6",
    "kwh plan config.json --gpu h100 --max-gpus 4 --input-tokens 1024 --output-tokens 1024 --plot plan.png",
)
def plan(
    context: typer.Context,
    config: ModelArgument,
    input_tokens: Annotated[int, typer.Option(help="Of each request.")],
    output_tokens: Annotated[int, typer.Option(help="Of each request.")],
    tokens_per_s: Annotated[float | None, typer.Option(help="The least that each user must get.")] = None,
    ttft: Annotated[
        str | None, typer.Option(metavar="TIME", help="The longest time to the first token, such as 2s or 500ms.")
    ] = None,
    gpu: Annotated[list[str] | None, typer.Option(help="Such as h200. May be repeated. By default, all.")] = None,
    library: Annotated[str | None, typer.Option(help="Such as trtllm, vllm or sglang.")] = None,
    dtype: Annotated[str | None, typer.Option(help="Of the weights. By default, narrower ones are tried too.")] = None,
    kv_dtype: KvDtype = None,
    max_gpus: Annotated[int | None, typer.Option(help="For one server.")] = None,
    price: Annotated[
        list[str] | None,
        typer.Option(metavar="GPU=DOLLARS", help="Of one GPU for an hour. May be repeated, and adds to kwh.toml's."),
    ] = None,
    plot: Annotated[Path | None, plot_option("the tokens for each GPU against those for each user")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """On which GPUs, library and layout to serve a model, and what its tokens would cost."""
    answer = api.plan(
        config,
        gpu or (),
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        tokens_per_s=tokens_per_s,
        ttft=ttft,
        library=library,
        dtype=dtype,
        kv_dtype=kv_dtype,
        max_gpus=max_gpus,
        prices=dict(map(_price, price or ())),
        home=opener(context),
    )
    if plot:
        from warehouse.cli.charts import draw_plan

        draw_plan(answer, f"{config} · {input_tokens:,} tokens in, {output_tokens:,} out", plot)
    present(answer, form, _print_plan)


def _price(text: str) -> tuple[str, float]:
    name, _, dollars = text.partition("=")
    try:
        return name.strip(), float(dollars.strip().removeprefix("$"))
    except ValueError:
        raise UsageError(f'--price takes a GPU and dollars for an hour, such as h200=3.6, and not "{text}".') from None


def _print_plan(found: Sequence[PlanRow]) -> None:
    print_cells(list(map(_cells, found)))
    print()
    for row in found:
        if row["runs"]:
            print_wrapped(f"{short_gpu(row['gpu'])}, {row['library']}: {readable_runs(row)}")
    if any(row["is_other_dtype"] for row in found):
        print("* is another dtype than the checkpoint's.")


def _cells(row: PlanRow) -> Cells:
    usd = row["usd_per_million_tokens"]
    layout = joined(*(f"{name}{row[name]}" for name in ("tp", "ep", "dp") if (row[name] or 1) > 1))
    return {
        "GPUs": f"{row['gpus']} {short_gpu(row['gpu'])}",
        "library": row["library"],
        "dtype": row["dtype"] + "*" * row["is_other_dtype"],
        "layout": joined(layout, *readable_marks(row)),
        "batch": row["batch"],
        "TPOT, ms": readable_tpot(row),
        "TTFT": readable_ms(row["ttft_ms"]),
        "tok/s/GPU": f"{row['output_tokens_per_s_per_gpu']:,.0f}",
        "$/Mtok": usd and (f"{usd:.2f}" if usd >= 0.1 else f"{usd:.2g}"),
        "basis": joined(row["basis"], "a tie" if row["ties_with"] else None, by=", "),
        "fails": ", ".join(f"--{name.replace('_', '-')}" for name in row["fails"]),
    }
