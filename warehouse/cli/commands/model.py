"""`kwh model`."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from warehouse.api import model as api
from warehouse.cli.options import KvDtype, ModelArgument, plot_option
from warehouse.cli.output import Cells, present, print_cells, print_wrapped
from warehouse.cli.render_serving import readable_ms, readable_runs, readable_tpot
from warehouse.cli.root import ASKING, Format, FormatOption, command, opener
from warehouse.core.units import readable_ns, readable_share
from warehouse.core.wording import readable_axes, readable_maker
from warehouse.workloads.kernel_rows import KernelRow
from warehouse.workloads.pricing import ModelRow
from warehouse.workloads.worth import Gain

WORTH_SHOWN = 5


@command(
    ASKING,
    "kwh model config.json --gpu h200 --gpu b200 --tp 4 --batch 64 --input-tokens 4096",
    "kwh model deepseek-ai/DeepSeek-R1 --gpu b200 --tp 8 --ep 8 --dp 8 --batch 256",
    "kwh model Qwen/Qwen3-32B --gpu h100 --dtype fp8 --plot time.png",
)
def model(
    context: typer.Context,
    config: ModelArgument,
    gpu: Annotated[list[str], typer.Option(help="Such as h200. May be repeated.")],
    tp: Annotated[int, typer.Option(help="Tensor parallelism: the number of GPUs.")] = 1,
    ep: Annotated[int, typer.Option(help="Into how many groups those GPUs divide the experts.")] = 1,
    dp: Annotated[int, typer.Option(help="Into how many groups they divide the requests for attention.")] = 1,
    dtype: Annotated[str | None, typer.Option(help="Of the weights. By default, the config's.")] = None,
    kv_dtype: KvDtype = None,
    batch: Annotated[int, typer.Option(help="Concurrent requests.")] = 1,
    input_tokens: Annotated[int, typer.Option(help="Of each request.")] = 1024,
    output_tokens: Annotated[int, typer.Option(help="Of each request.")] = 1024,
    library: Annotated[str | None, typer.Option(help="Such as trtllm, vllm or sglang.")] = None,
    version: Annotated[str | None, typer.Option(help="Of the library. By default, its newest tables.")] = None,
    plot: Annotated[Path | None, plot_option("where the time goes")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """How fast a server would run a model, by measured runs or by its kernels, and which kernel is worth writing."""
    load = {"tp": tp, "ep": ep, "dp": dp, "batch": batch, "input_tokens": input_tokens, "output_tokens": output_tokens}
    answer = api.model(
        config, gpu, dtype=dtype, kv_dtype=kv_dtype, library=library, version=version, home=opener(context), **load
    )
    if plot:
        from warehouse.cli.charts import draw_model

        draw_model(answer.rows, plot)
    present(answer, form, lambda rows: _print_model(rows, readable_axes(load)))


def _print_model(found: Sequence[ModelRow], load: str) -> None:
    print_wrapped(f"{found[0]['model']} · {found[0]['parameters'] / 1e9:,.2f} billion parameters · {load}")
    print_cells(list(map(_served, found)))
    for row in found:
        if row["runs"]:
            print_wrapped(f"{row['gpu']}, {row['library']}: {readable_runs(row)}")
    print("\nIts memory, and its kernels' times by the libraries' tables alone")
    print_cells(list(map(_totals, found)))
    for _, (first, *others) in groupby((row for row in found if row["kernels"]), lambda row: row["gpu"]):
        print()
        hint = " (--library shows another)" if others else ""
        print_wrapped(f"{first['gpu']} with {first['library'] or 'no library'}{hint}")
        notes = list(dict.fromkeys(kernel["note"] for kernel in first["kernels"] if kernel["note"]))
        print_cells([_kernel(kernel, notes) for kernel in first["kernels"]])
        for number, note in enumerate(notes, 1):
            print_wrapped(f"[{number}] {note}")
        _print_worth([gain for gain in first["worth_writing"] if gain["to_bound_ns"] or gain["to_best_ns"]])
    print()
    for sentence in dict.fromkeys(sentence for row in found for sentence in row["assumed"]):
        print_wrapped(sentence)


def _served(row: ModelRow) -> Cells:
    throughput = row["output_tokens_per_s_per_gpu"]
    return {
        "GPU": row["gpu"],
        "library": readable_maker(row["library"], row["version"]),
        "fits": {True: "yes", False: "NO", None: "unknown"}[row["fits"]],
        "ms per output token (90%)": readable_tpot(row),
        "first token": readable_ms(row["ttft_ms"]),
        "tokens/s/GPU": throughput and f"{throughput:,.1f}",
        "basis": row["basis"],
    }


def _totals(row: ModelRow) -> Cells:
    times = {"prefill": row["prefill_ms"], "decode step": row["decode_step_ms"], "a token": row["kernels_tpot_ms"]}
    memory = f" of {row['memory_gib']:g}" if row["memory_gib"] else ""
    return {
        "GPU": row["gpu"],
        "library": row["library"],
        "weights + cache, GiB": f"{row['weights_gib']:.1f} + {row['cache_gib']:.1f}{memory}",
        "cache": row["kv_dtype"],
        **{name: readable_ns(ms * 1e6) if ms else "unknown" for name, ms in times.items()},
        "borrowed": readable_share(row["borrowed_share"]),
        "assumed": readable_share(row["assumed_share"]),
    }


def _kernel(row: KernelRow, notes: list[str]) -> Cells:
    return {
        "phase": row["phase"],
        "kernel": row["name"],
        "shape": readable_axes({name: size for name, size in row["axes"].items() if name != "kind"}),
        "calls": row["calls"],
        "a call": readable_ns(row["latency_ns"]),
        "share": readable_share(row["share"]),
        "basis": row["basis"] or "no estimate",
        "times the bound": f"{row['latency_ns'] / row['bound_ns']:.1f}×"
        if row["bound_ns"] and row["latency_ns"]
        else "",
        "note": f"[{notes.index(row['note']) + 1}]" if row["note"] else "",
    }


def _print_worth(gains: Sequence[Gain]) -> None:
    def cells(gain: Gain) -> Cells:
        best = f"{readable_ns(gain['to_best_ns'])} ({gain['best_library']})" if gain["to_best_ns"] else ""
        name = f"{gain['name']} ({gain['phase']})"
        return {"kernel": name, "at the bound": readable_ns(gain["to_bound_ns"]), "with the best library": best}

    if gains:
        print("\nWorth writing: what each output token could gain. No real kernel reaches the bound.")
        print_cells(list(map(cells, gains[:WORTH_SHOWN])))
    for family, gain in {gain["family"]: gain for gain in gains[:WORTH_SHOWN]}.items():
        if gain["boards"]:
            print_wrapped(f"Boards for {family}: {', '.join(gain['boards'])}.")
        for key in gain["open_kernels"][:1]:
            print_wrapped(f"An open kernel for {family}: `kwh show {key} --code`.")
