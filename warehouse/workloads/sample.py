"""A made-up model and a made-up trace, for trying `kwh model` and `kwh profile` on the demo."""

import json
from typing import Any

from warehouse.sources.made_up import CONFIG

OPERATIONS = (
    ("aten::mm", [[1024, 4096], [4096, 4096]], 66.0),
    ("aten::mm", [[1024, 4096], [4096, 14336]], 520.0),
    ("aten::silu", [[1024, 14336]], 24.0),
)


def sample_files() -> dict[str, str]:
    events: list[dict[str, Any]] = []
    for number, (name, dims, us) in enumerate(OPERATIONS * 4):
        at, inputs = {"ph": "X", "pid": 1, "tid": 1, "ts": 1000 * number}, ["c10::BFloat16"] * len(dims)
        events += [
            at | {"cat": "cpu_op", "name": name, "dur": 20, "args": {"Input Dims": dims, "Input type": inputs}},
            at | {"cat": "cuda_runtime", "name": "cudaLaunchKernel", "dur": 5, "args": {"correlation": number}},
            at | {"cat": "kernel", "name": "made_up_kernel", "dur": us, "args": {"correlation": number}},
        ]
    trace = {"deviceProperties": [{"name": "NVIDIA H100 80GB HBM3"}], "traceEvents": events}
    return {"config.json": json.dumps(CONFIG, indent=2), "trace.json": json.dumps(trace)}
