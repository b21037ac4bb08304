"""`kwh profile`."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from warehouse.cli.app import ASKING, Format, FormatOption, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.output import print_columns, print_dicts, print_wrapped
from warehouse.cli.render_find import readable_axes
from warehouse.core.database import Row
from warehouse.core.units import readable_ns, readable_share

NAME_WIDTH, SHAPE_WIDTH = 32, 56


@app.command(
    rich_help_panel=ASKING, epilog=examples("kwh profile trace.json.gz", "kwh profile trace.json --gpu mi300x")
)
def profile(
    context: typer.Context,
    trace: Annotated[Path, typer.Argument(metavar="TRACE", help="From torch.profiler.", show_default=False)],
    gpu: Annotated[str | None, typer.Option(help="By default, the one that the trace names.")] = None,
    top: Annotated[int, typer.Option(min=1, help="Rows of the table. JSON and CSV have all.")] = 20,
    form: FormatOption = Format.TABLE,
) -> None:
    """Where a trace's GPU time goes, and which kernels are slower than the libraries'. It lands nothing."""
    from warehouse.timings.estimates.estimator import Estimator
    from warehouse.workloads.profile import profile_trace

    with opened(home_of(context)) as connection:
        found = profile_trace(Estimator(connection, for_serving=True), trace, gpu)
    if form is Format.TABLE:
        _print_operations(found, top)
        _print_unknown(found)
    else:
        print_dicts(found, form)


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def _shape(row: Row) -> str:
    usual = {
        "batch": 1 if row["family"] == "gemm" else None,
        "v_dim": row["axes"].get("qk_dim"),
        "kv_len": row["axes"].get("q_len"),
    }
    return readable_axes({n: v for n, v in row["axes"].items() if usual.get(n) != v}) or _cut(
        row["dims"] or "", SHAPE_WIDTH
    )


def _print_operations(found: list[Row], top: int) -> None:
    kernels, copies, saving = (sum(row[key] for row in found) for key in ("total_ns", "copy_ns", "saving_ns"))
    print_wrapped(
        f"{found[0]['gpu']}: {readable_ns(kernels)} in kernels and {readable_ns(copies)} in copies and memsets."
    )
    lines = [
        [_cut(r["operation"], NAME_WIDTH), _shape(r), r["dtype"], f"{r['calls']:,}",
         readable_ns(r["total_ns"] + r["copy_ns"]), readable_share(r["share"]), readable_ns(r["latency_ns"]),
         readable_ns(r["expected_ns"]), r["library"], r["verdict"], readable_ns(r["saving_ns"] or None)]
        for r in found[:top]
    ]  # fmt: skip
    if rest := found[top:]:
        time, share = sum(r["total_ns"] + r["copy_ns"] for r in rest), sum(r["share"] for r in rest)
        lines.append([f"{len(rest):,} others", "", "", "", readable_ns(time), readable_share(share), *[""] * 5])
    names = [
        "operation",
        "shape",
        "dtype",
        "calls",
        "time",
        "share",
        "a call",
        "expected",
        "by",
        "verdict",
        "to be won",
    ]
    print_columns(names, lines)
    compared = sum(row["share"] for row in found if row["verdict"] != "unknown")
    outcome = f"Up to {readable_ns(saving)} could be won." if saving else "None of it is slow." * bool(compared)
    print_wrapped(f"{readable_share(compared)} of the time could be compared. {outcome}")


def _print_unknown(found: list[Row]) -> None:
    shares = defaultdict[tuple[bool, str], float](float)
    for row in found:
        if row["verdict"] == "unknown":
            shares[bool(row["no_shape"]), row["reason"]] += row["share"]
    for (has_no_shape, reason), share in sorted(shares.items(), key=lambda item: -item[1]):
        print_wrapped(f"{readable_share(share)} {'has no shape' if has_no_shape else 'has no verdict'}. {reason}")
