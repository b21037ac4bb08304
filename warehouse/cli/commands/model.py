"""`kwh model`."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from warehouse.cli.app import ASKING, Format, FormatOption, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.options import plot_option
from warehouse.cli.output import print_columns, print_dicts, print_wrapped, say
from warehouse.cli.render_find import readable_axes
from warehouse.core.database import Row
from warehouse.core.units import readable_ns, readable_share

WORTH_SHOWN = 5
TOTALS = ("prefill_ms", "decode_step_ms", "tpot_ms")


@app.command(
    rich_help_panel=ASKING,
    epilog=examples(
        "kwh model config.json --gpu h200 --gpu b200 --tp 4 --batch 64 --input-tokens 4096",
        "kwh model Qwen/Qwen3-32B --gpu h100 --dtype fp8 --plot time.png",
    ),
)
def model(
    context: typer.Context,
    config: Annotated[str, typer.Argument(metavar="CONFIG", help="A config.json, or a Hub id.", show_default=False)],
    gpu: Annotated[list[str], typer.Option(help="Such as h200. May be repeated.", show_default=False)],
    tp: Annotated[int, typer.Option(help="Tensor parallelism: the number of GPUs.")] = 1,
    ep: Annotated[int, typer.Option(help="Into how many groups those GPUs divide the experts.")] = 1,
    dtype: Annotated[str | None, typer.Option(help="Of the weights. By default, the config's.")] = None,
    kv_dtype: Annotated[
        str | None, typer.Option(help="By default fp8 for fp8 and nvfp4 weights, and else bf16.")
    ] = None,
    batch: Annotated[int, typer.Option(help="Concurrent requests.")] = 1,
    input_tokens: Annotated[int, typer.Option(help="Of each request.")] = 1024,
    output_tokens: Annotated[int, typer.Option(help="Of each request.")] = 1024,
    library: Annotated[str | None, typer.Option(help="Such as trtllm, vllm or sglang.")] = None,
    plot: Annotated[Path | None, plot_option("where the time goes")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """What serving a model would cost, kernel by kernel, and which kernel is worth writing."""
    from warehouse.workloads.model import NOT_MODELLED
    from warehouse.workloads.worth import advised_model

    load = {"tp": tp, "ep": ep, "batch": batch, "input_tokens": input_tokens, "output_tokens": output_tokens}
    with opened(home_of(context)) as connection:
        deployment, found = advised_model(connection, config, gpu, library, dtype=dtype, kv_dtype=kv_dtype, **load)
    if plot:
        from warehouse.cli.charts import draw_model

        draw_model(deployment.model.name, found, plot)
        say(f"Drew {plot}.")
    if form is not Format.TABLE:
        print_dicts(found, form)
        return
    print_wrapped(f"{deployment.model.name} · {readable_axes(load)}")
    _print_totals(found)
    for _, (first, *others) in groupby(found, lambda row: row["gpu"]):
        print()
        print_wrapped(
            f"{first['gpu']} with {first['library'] or 'no library'}" + " (--library shows another)" * bool(others)
        )
        _print_kernels(first)
        _print_worth(first)
    print()
    for sentence in [*found[0]["assumed"], NOT_MODELLED]:
        print_wrapped(sentence)


def _print_totals(found: list[Row]) -> None:
    from warehouse.cli.render_estimate import maker

    print_columns(
        ["GPU", "library", "fits", "weights + cache, GiB", "prefill", "decode step", "per output token"],
        [
            [r["gpu"], maker(r), {True: "yes", False: "NO", None: "unknown"}[r["fits"]],
             f"{r['weights_gib']:.1f} + {r['cache_gib']:.1f}" + (f" of {r['memory_gib']:g}" if r["memory_gib"] else ""),
             *(readable_ns(r[key] * 1e6) if r[key] else "unknown" for key in TOTALS)]
            for r in found
        ],
    )  # fmt: skip
    if any(row["fits"] is False for row in found):
        print("Where it does not fit, the times are those that it would have with enough memory.")
    for gpu, missing in {row["gpu"]: row["missing"] for row in found if row["missing"]}.items():
        print_wrapped(f"A total on {gpu} is unknown, since these kernels have no estimate: {', '.join(missing)}.")


def _print_kernels(row: Row) -> None:
    notes = list(dict.fromkeys(kernel["note"] for kernel in row["kernels"] if kernel["note"]))
    print_columns(
        ["phase", "kernel", "shape", "calls", "a call", "share", "basis", "times the bound", "note"],
        [
            [k["phase"], k["name"], " ".join(f"{n}={v}" for n, v in k["axes"].items() if n != "kind"), str(k["calls"]),
             readable_ns(k["latency_ns"]), k["share"] and readable_share(k["share"]), k["basis"] or "no estimate",
             k["bound_ns"] and k["latency_ns"] and f"{k['latency_ns'] / k['bound_ns']:.1f}×",
             k["note"] and f"[{notes.index(k['note']) + 1}]"]
            for k in row["kernels"]
        ],
    )  # fmt: skip
    for number, note in enumerate(notes, 1):
        print_wrapped(f"[{number}] {note}")


def _print_worth(row: Row) -> None:
    if not (
        gains := [gain for gain in row["worth_writing"] if gain["to_bound_ns"] or gain["to_best_ns"]][:WORTH_SHOWN]
    ):
        return
    print("\nWorth writing: what each output token could gain. No real kernel reaches the bound.")
    print_columns(
        ["kernel", "at the bound", "with the best library"],
        [
            [f"{g['name']} ({g['phase']})", readable_ns(g["to_bound_ns"]),
             g["to_best_ns"] and f"{readable_ns(g['to_best_ns'])} ({g['best_library']})"]
            for g in gains
        ],
    )  # fmt: skip
    for family, gain in {gain["family"]: gain for gain in gains}.items():
        if gain["boards"]:
            print_wrapped(f"Boards for {family}: {', '.join(gain['boards'])}.")
        for key in gain["open_kernels"][:1]:
            print_wrapped(f"An open kernel for {family}: `kwh show {key} --code`.")
