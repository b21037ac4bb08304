"""`kwh profile`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from warehouse.api import profile as api
from warehouse.cli.output import Cells, present, print_cells, print_wrapped
from warehouse.cli.root import ASKING, Format, FormatOption, command, opener
from warehouse.core.units import readable_ns, readable_share
from warehouse.core.wording import cut, readable_axes
from warehouse.workloads.profile import ProfileRow

NAME_WIDTH, SHAPE_WIDTH = 32, 56


@command(ASKING, "kwh profile trace.json.gz", "kwh profile trace.json --gpu mi300x")
def profile(
    context: typer.Context,
    trace: Annotated[Path, typer.Argument(metavar="TRACE", help="From torch.profiler.")],
    gpu: Annotated[str | None, typer.Option(help="By default, the one that the trace names.")] = None,
    top: Annotated[int, typer.Option(min=1, help="Rows of the table. JSON and CSV have all.")] = 20,
    form: FormatOption = Format.TABLE,
) -> None:
    """Where a trace's GPU time goes, and which kernels are slower than the libraries'. It lands nothing."""
    present(api.profile(trace, gpu=gpu, home=opener(context)), form, lambda rows: _print_operations(rows, top))


def _print_operations(found: Sequence[ProfileRow], top: int) -> None:
    kernels, copies = sum(row["total_ns"] for row in found), sum(row["copy_ns"] for row in found)
    print_wrapped(
        f"{found[0]['gpu']}: {readable_ns(kernels)} in kernels and {readable_ns(copies)} in copies and memsets."
    )
    lines = list(map(_cells, found[:top]))
    if rest := found[top:]:
        time, share = sum(row["total_ns"] + row["copy_ns"] for row in rest), sum(row["share"] for row in rest)
        lines.append({"operation": f"{len(rest):,} others", "time": readable_ns(time), "share": readable_share(share)})
    print_cells(lines)


def _cells(row: ProfileRow) -> Cells:
    axes = row["axes"]
    usual = {"batch": 1 if row["family"] == "gemm" else None, "v_dim": axes.get("qk_dim"), "kv_len": axes.get("q_len")}
    shape = readable_axes({name: size for name, size in axes.items() if usual.get(name) != size})
    return {
        "operation": cut(row["operation"], NAME_WIDTH),
        "shape": shape or cut(row["dims"] or "", SHAPE_WIDTH),
        "dtype": row["dtype"],
        "calls": f"{row['calls']:,}",
        "time": readable_ns(row["total_ns"] + row["copy_ns"]),
        "share": readable_share(row["share"]),
        "a call": readable_ns(row["latency_ns"]),
        "expected": readable_ns(row["expected_ns"]),
        "by": row["library"],
        "verdict": row["verdict"],
        "to be won": readable_ns(row["saving_ns"] or None),
    }
