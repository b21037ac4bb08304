"""What hipblaslt-bench prints: for each solution that it tried, a line of names and a line of values."""

import re
from collections.abc import Iterator

from warehouse.errors import BadInputError
from warehouse.sources.local.case import Axis, Case, File, axis_name, axis_value
from warehouse.sources.local.formats.sheets import measure

HEADER = re.compile(r"\s*(?:\[(\d+)\]:)?(.*hipblaslt-Gflops.*)")
REQUIRED = ("m", "n", "k", "transa", "transb", "us")
USUAL: dict[str, Axis] = {
    "grouped_gemm": 0,
    "alpha": 1,
    "beta": 0,
    "scalea": 0,
    "scaleb": 0,
    "scalec": 0,
    "scaled": 0,
    "amaxd": 0,
    "swizzle_a": 0,
    "swizzle_b": 0,
    "bias_vector": 0,
    "activation_type": "none",
    "compute_type": "f32_r",
}
"""Any other value makes another case."""
DTYPES = {
    "f16_r": "fp16",
    "bf16_r": "bf16",
    "f32_r": "fp32",
    "f64_r": "fp64",
    "i8_r": "int8",
    "i32_r": "int32",
    "f8_r": "fp8_e4m3",
    "f8_fnuz_r": "fp8_e4m3fnuz",
    "bf8_r": "fp8_e5m2",
    "bf8_fnuz_r": "fp8_e5m2fnuz",
}


def read(file: File) -> list[Case]:
    """Of several solutions of one problem, the fastest counts. The log repeats that one under `Winner:`."""
    runs: list[list[Case]] = []
    gpu, version = _gpu(file.text), re.search(r"hipBLASLt version: (\S+)", file.text)
    for place, is_first, row in _solutions(file.text.split("\n")):
        if is_first or not runs:
            runs.append([])
        runs[-1].append(_case(place, row, gpu, {"hipblaslt": version[1]} if version else {}))
    if any(len(run) > 1 for run in runs):
        file.notices.append("Where several solutions were timed, the fastest was kept.")
    return [min(run, key=lambda case: case.value or float("inf")) for run in runs]


def _solutions(lines: list[str]) -> Iterator[tuple[str, bool, dict[str, str]]]:
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    for index, (number, line) in enumerate(filled):
        if "hipblaslt-Gflops" not in line or not (header := HEADER.match(line)):
            continue
        names = [axis_name(name) for name in header[2].split(",")]
        cells = [cell.strip() for _, values in filled[index + 1 : index + 2] for cell in values.split(",")]
        if missing := [name for name in REQUIRED if name not in names]:
            raise BadInputError(f'line {number}: it has no column "{missing[0]}". Add the log as it was printed.')
        if len(cells) != len(names):
            raise BadInputError(f"line {number}: its {len(names)} names are followed by {len(cells)} values.")
        is_winner = index > 0 and filled[index - 1][1].strip().startswith("Winner")
        is_first = header[1] in (None, "0") and not is_winner
        yield f"line {filled[index + 1][0]}", is_first, dict(zip(names, cells, strict=True))


def _gpu(text: str) -> str | None:
    target = re.search(r"Target device ID is (\d{1,3})", text)
    named = re.search(rf"Device ID {target[1] if target else 0} : (.{{1,100}}?) gfx", text)
    # Without its table of names, the driver calls every GPU this.
    return named[1] if named and named[1] != "AMD Radeon Graphics" else None


def _case(place: str, row: dict[str, str], gpu: str | None, software: dict[str, str]) -> Case:
    cells = {name: axis_value(text) for name, text in row.items()}
    axes = {"batch": cells.get("batch_count", 1), **{name: cells[name] for name in "mnk"}}
    axes |= {"layout": row["transa"] + row["transb"]}
    axes |= {name: cells[name] for name, usual in USUAL.items() if cells.get(name, usual) != usual}
    packed = {
        "lda": cells["m" if row["transa"] == "N" else "k"],
        "ldb": cells["k" if row["transb"] == "N" else "n"],
        "ldd": cells["m"],
    }
    axes |= {name: cells[name] for name, size in packed.items() if cells.get(name, size) != size}
    dtypes = {name: DTYPES.get(text, text.removesuffix("_r")) for name, text in row.items() if name.endswith("_type")}
    return Case(
        place,
        measure(place, "us", row["us"]),
        "us",
        axes,
        "gemm",
        gpu=gpu,
        implementation="hipblaslt",
        dtype=dtypes.get("a_type"),
        weight_dtype=dtypes.get("b_type"),
        output_dtype=dtypes.get("d_type"),
        software=software,
        statistic="mean",
    )
