"""`kwh profile`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from warehouse.api import profile as api
from warehouse.cli.options import plot_option
from warehouse.cli.output import Cells, present, print_cells, print_wrapped
from warehouse.cli.root import ASKING, Format, FormatOption, command, opener
from warehouse.core.units import readable_ns, readable_share
from warehouse.core.wording import cut, listed, readable_axes

NAME_WIDTH, SHAPE_WIDTH = 32, 48
Row = Mapping[str, Any]


def _of_model(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="For replayed graphs, which hide their shapes")


@command(
    ASKING,
    "kwh profile trace.json.gz",
    "kwh profile ranks/ --summary --plot split.png",
    "kwh profile decode.json.gz --model Qwen/Qwen3-8B --tp 1",
    "kwh profile new.json.gz --against old.json.gz",
)
def profile(
    context: typer.Context,
    trace: Annotated[Path, typer.Argument(metavar="TRACE", help="From torch.profiler, or a folder of ranks' traces.")],
    gpu: Annotated[str | None, typer.Option(help="By default, the one that the trace names.")] = None,
    summary: Annotated[bool, typer.Option("--summary", help="Give only the split of the GPU's span.")] = False,
    against: Annotated[Path | None, typer.Option(metavar="TRACE", help="An earlier one, to see what changed.")] = None,
    top: Annotated[int, typer.Option(min=1, help="Rows of the table. JSON and CSV have all.")] = 20,
    model: Annotated[str | None, _of_model("The model that was served, as for `kwh model`.")] = None,
    tp: Annotated[int, _of_model("The number of GPUs.")] = 1,
    ep: Annotated[int, _of_model("Into how many groups they divide the experts.")] = 1,
    dtype: Annotated[str | None, _of_model("Of the weights. By default, the config's.")] = None,
    batch: Annotated[int | None, _of_model("Requests in a step. By default, from the annotations.")] = None,
    tokens: Annotated[int | None, _of_model("A request's mean length. By default, the same.", "--context")] = None,
    plot: Annotated[Path | None, plot_option("the split of the GPU's span")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Where a trace's GPU time goes, what each kernel should have taken, and what changed. It lands nothing."""
    served = {"model": model, "tp": tp, "ep": ep, "dtype": dtype, "batch": batch, "context": tokens}
    answer = api.profile(trace, gpu=gpu, summary=summary, against=against, home=opener(context), **served)  # type: ignore[arg-type]
    if plot:
        from warehouse.cli.charts import draw_splits

        draw_splits(answer.splits, plot)
    present(answer, form, _print_categories if summary else lambda rows: _print_operations(rows, top))


def _print_categories(found: Sequence[Row]) -> None:
    def cells(row: Row) -> Cells:
        time = {"time": readable_ns(row["total_ns"]), "share": readable_share(row["share"])}
        return {
            "category": row["category"],
            **time,
            "also hidden": readable_ns(row["hidden_ns"] or None),
            **_change(row),
        }

    print()
    print_cells(list(map(cells, found)))


def _print_operations(found: Sequence[Row], top: int) -> None:
    kernels, copies = sum(row["total_ns"] for row in found), sum(row["copy_ns"] for row in found)
    gpus = listed(sorted({row["gpu"] for row in found if row["share"]}))
    print()
    print_wrapped(f"{gpus}: {readable_ns(kernels)} in kernels and {readable_ns(copies)} in copies and memsets.")
    lines = [_named(row) | (_compared(row) if "before_ns" in row else _judged(row)) for row in found[:top]]
    if rest := found[top:]:
        time, share = sum(row["total_ns"] + row["copy_ns"] for row in rest), sum(row["share"] for row in rest)
        lines.append({"operation": f"{len(rest):,} others", "time": readable_ns(time), "share": readable_share(share)})
    print_cells(lines, {"shape": 36, "operation": 22})


def _named(row: Row) -> dict[str, Any]:
    axes = row["axes"]
    usual = {"batch": 1 if row["family"] == "gemm" else None, "v_dim": axes.get("qk_dim"), "kv_len": axes.get("q_len")}
    shape = readable_axes({name: size for name, size in axes.items() if usual.get(name) != size})
    return {
        "operation": cut(row["operation"], NAME_WIDTH),
        "shape": shape or cut(row["dims"] or "", SHAPE_WIDTH),
        "dtype": row["dtype"],
        "calls": f"{row['calls']:,}",
    }


def _judged(row: Row) -> dict[str, Any]:
    return {
        "time": readable_ns(row["total_ns"] + row["copy_ns"]),
        "share": readable_share(row["share"]),
        "a call": readable_ns(row["latency_ns"]),
        "bound": readable_ns(row["bound_ns"]),
        "expected": readable_ns(row["expected_ns"]),
        "by": row["library"] or row["basis"],
        "verdict": "" if row["verdict"] == "unknown" else row["verdict"],
        "to be won": readable_ns(row["saving_ns"] or None),
    }


def _compared(row: Row) -> dict[str, Any]:
    calls = {"a call": readable_ns(row["latency_ns"]), "a call before": readable_ns(row["before_latency_ns"])}
    return {"time": readable_ns(row["total_ns"]), **_change(row), **calls}


def _change(row: Row) -> dict[str, str]:
    if "before_ns" not in row:
        return {}
    sign = "-" if row["change_ns"] < 0 else "+"
    return {"before": readable_ns(row["before_ns"]), "change": sign + readable_ns(abs(row["change_ns"]))}
