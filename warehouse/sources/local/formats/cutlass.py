"""The CUTLASS profiler's CSV, saved or as the console shows it."""

import re
from itertools import pairwise

from warehouse.errors import BadInputError
from warehouse.ingest.readers.spreadsheet import words_of
from warehouse.sources.local.case import Axis, Case, File, axis_name, axis_value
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
    "fe2m1": "fp4_e2m1", "e2m1": "fp4_e2m1",
}  # fmt: skip
DENSE_GEMMS = ("block_scaled_gemm", "blockwise_gemm")
# A block-scaled kernel's name has the type of its scales.
SCALED = {("ue4m3", "fp4_e2m1"): "nvfp4", ("ue8m0", "fp4_e2m1"): "mxfp4", ("ue8m0", "fp8_e4m3"): "mxfp8"}


def read(file: File) -> list[Case]:
    """A log has a table for each run of the profiler, and their columns may differ."""
    lines, cases = file.text.split("\n"), []
    starts = [number for number, line in enumerate(lines) if _is_header(line)]
    if not starts:
        raise BadInputError("it has no CSV of the profiler's results. Run that with --output=FILE, and add the file.")
    is_log, end = "CSV Results:" in file.text, 0
    for start, following in pairwise([*starts, len(lines)]):
        # In a log, other output follows the rows.
        end = next((n for n in range(start + 1, following) if is_log and not _is_row(lines[n])), following)
        sheet = whole_sheet("\n".join(lines[start:end]), REQUIRED, (*SIZES, *OPERANDS, *TUNING), lines_before=start)
        sizes = [name for name in (*SIZES, *TUNING) if name in sheet.header]
        cases += [_case(place, row) for place, row in plain_rows(file, sheet, ["Runtime"], sizes)]
        if stray := [n + 1 for n in range(end, following) if re.match(r"\d+,CUTLASS,", lines[n])]:
            file.notices.append(f"Left out {len(stray)} rows that other output cut off, from line {stray[0]} on.")
    if cut_off := sum("Problem ID:" in line for line in lines[end:]):
        file.notices.append(f"The log ends before the CSV of its last {cut_off} results, so they are missing.")
    return cases


def _is_header(line: str) -> bool:
    return "isposition" in line.lower() and "operationkind" in (axis_name(w).replace("_", "") for w in words_of(line))


def _is_row(line: str) -> bool:
    return len(words_of(line)) >= len(REQUIRED)


def _case(place: str, row: dict[str, str]) -> Case:
    if (disposition := row["Disposition"].lower()) not in STATUSES:
        raise BadInputError(f'{place}: "{row["Disposition"]}" is no disposition of the profiler.')
    # C and D are operands in a GEMM, and sizes in a convolution.
    operands = [row[name].lower().partition(":") for name in (*OPERANDS, "c", "d") if ":" in row.get(name, "")]
    scales = "".join(re.findall("ue4m3|ue8m0", row["Operation"])[:1])
    dtypes = [DTYPES.get(dtype, dtype) for dtype, _, _ in operands]
    dtypes[:2] = [SCALED.get((scales, dtype), dtype) for dtype in dtypes[:2]]
    kind = re.sub(r"\s+", "_", row["OperationKind"].lower())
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
        "gemm" if kind in DENSE_GEMMS else kind,
        STATUSES[disposition],
        implementation=" ".join([row["Operation"], *tuning]),
        dtype=dtypes[0] if dtypes else None,
        weight_dtype=dtypes[1] if dtypes[1:] else None,
        output_dtype=dtypes[-1] if dtypes[2:] else None,
        timer="cuda_events",
        statistic="mean",
        labels={"is_verified": disposition == "passed"},
    )
