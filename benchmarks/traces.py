"""Writes a made-up profiler trace of about so many bytes: python -m benchmarks.traces FILE BYTES"""

import json
import sys
from pathlib import Path
from typing import Any


def events_of(number: int) -> list[dict[str, Any]]:
    """Without Python's stack, which fills most real traces and is quicker to pass over."""
    at, dims = {"ph": "X", "pid": 1, "tid": 1, "ts": 4.9e12 + 50 * number}, [[1 + number % 500, 4096], [4096, 4096]]
    inputs = {
        "External id": number,
        "Input Dims": dims,
        "Input type": ["c10::BFloat16"] * 2,
        "Concrete Inputs": ["", ""],
    }
    launch = {"External id": number, "correlation": number}
    return [
        at | {"cat": "cpu_op", "name": "aten::linear", "dur": 30, "args": inputs},
        at | {"cat": "cpu_op", "name": "aten::mm", "dur": 20, "args": inputs},
        at | {"cat": "cuda_runtime", "name": "cudaLaunchKernel", "dur": 5, "args": launch},
        at | {"cat": "ac2g", "name": "ac2g", "ph": "s", "id": number},
        at | {"cat": "kernel", "name": "made_up_gemm_" * 6, "dur": 25.5, "args": launch | {"grid": [132, 1, 1]}},
    ]


def main() -> None:
    with Path(sys.argv[1]).open("w") as file:
        size, number = file.write('{"deviceProperties": [{"name": "NVIDIA H100 80GB HBM3"}], "traceEvents": ['), 0
        while size < int(sys.argv[2]):
            size, number = size + file.write(json.dumps(events_of(number))[1:-1] + ",\n"), number + 1
        file.write("{}]}")


if __name__ == "__main__":
    main()
