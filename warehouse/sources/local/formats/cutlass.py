"""The CUTLASS profiler's CSV, saved or as the console shows it."""

import re

from warehouse.errors import BadInputError
from warehouse.readers.text import decode
from warehouse.sources.local.case import Axis, Case, Options, axis_name, axis_value
from warehouse.sources.local.formats.sheets import measure, plain_rows, whole_sheet

REQUIRED = ("OperationKind", "Operation", "Disposition", "Runtime")
# Columns vary by version and operation, so the workload's are listed, and the kernel's that its name leaves out.
SIZES = (
    "m", "n", "k", "batch_count", "alpha", "beta", "h", "w", "d", "c", "t", "r", "s", "g", "z", "p", "q", "pad_d",
    "pad_h", "pad_w", "stride_d", "stride_h", "stride_w", "dilation_d", "dilation_h", "dilation_w", "problem-sizes",
    "conv_kind", "conv_mode", "side_mode", "fill_mode", "diag_type",
)  # fmt: skip
OPERANDS = ("A", "B", "Activation", "Filter", "Output")
TUNING = (
    "split_k_mode",
    "split_k_slices",
    "raster_order",
    "swizzle_size",
    "cluster_m",
    "cluster_n",
    "cluster_k",
    "use_pdl",
)
USUAL = {"split_k_mode": "serial", "raster_order": "heuristic", "use_pdl": "false"}
STATUSES = {
    "passed": "passed", "not_verified": "passed", "incorrect": "incorrect", "failed": "failed", "not_run": "skipped",
    "not_supported": "skipped", "invalid_problem": "skipped",
}  # fmt: skip
DTYPES = {
    "f16": "fp16", "f32": "fp32", "tf32": "fp32", "f64": "fp64", "s8": "int8", "s4": "int4", "s32": "int32",
    "e4m3": "fp8_e4m3", "fe4m3": "fp8_e4m3", "e5m2": "fp8_e5m2", "fe5m2": "fp8_e5m2",
}  # fmt: skip


def read(body: bytes, options: Options) -> list[Case]:
    before, mark, after = decode(body).rpartition("CSV Results:")
    if mark:
        body = after.encode()
    sheet = whole_sheet(body, REQUIRED, (*SIZES, *OPERANDS, *TUNING), lines_before=before.count("\n"))
    sizes = [name for name in (*SIZES, *TUNING) if name in sheet.header]
    return [_case(place, row) for place, row in plain_rows(sheet, ["Runtime"], sizes)]


def _case(place: str, row: dict[str, str]) -> Case:
    if (disposition := row["Disposition"].lower()) not in STATUSES:
        raise BadInputError(f'{place}: "{row["Disposition"]}" is no disposition of the profiler.')
    # C and D are operands in a GEMM, and sizes in a convolution.
    operands = [row[name].lower().partition(":") for name in (*OPERANDS, "c", "d") if ":" in row.get(name, "")]
    dtypes = [DTYPES.get(dtype, dtype) for dtype, _, _ in operands]
    axes: dict[str, Axis] = {
        "batch" if name == "batch_count" else axis_name(name): axis_value(row[name])
        for name in SIZES
        if row.get(name) and ":" not in row[name]
    }
    axes |= {"layout": ",".join(layout for _, _, layout in operands)} if operands else {}
    chosen = {name: str(axis_value(row[name])).lower() for name in TUNING if row.get(name)}
    tuning = [f"{name}={value}" for name, value in chosen.items() if value not in ("1", USUAL.get(name))]
    return Case(
        place,
        measure(place, "Runtime", row["Runtime"]) if STATUSES[disposition] == "passed" else None,
        "ms",
        {name: size for name, size in axes.items() if (name, size) not in (("alpha", 1), ("beta", 0))},
        re.sub(r"\s+", "_", row["OperationKind"].lower()),
        STATUSES[disposition],
        implementation=" ".join([row["Operation"], *tuning]),
        dtype=dtypes[0] if dtypes else None,
        weight_dtype=dtypes[1] if dtypes[1:] else None,
        output_dtype=dtypes[-1] if dtypes[2:] else None,
        timer="cuda_events",
        statistic="mean",
        labels={"is_verified": disposition == "passed"},
    )
