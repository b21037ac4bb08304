"""Made-up events of PyTorch's profiler."""

import json

H100, B200 = "NVIDIA H100 80GB HBM3", "NVIDIA B200"


def event(cat, name, ts, dur, tid=1, **args):
    return {"ph": "X", "cat": cat, "name": name, "pid": 1, "tid": tid, "ts": ts, "dur": dur, "args": args}


def operation(name, ts, dur, dims, tid=1, scalars=(), dtype="c10::BFloat16"):
    inputs = {"Input Dims": dims, "Input type": [dtype] * len(dims), "Concrete Inputs": scalars}
    return event("cpu_op", name, ts, dur, tid, **inputs)


def launched(ts, us, name="kernel", launch="cudaLaunchKernel", cat="kernel", **args):
    return [event("cuda_runtime", launch, ts, 1, correlation=ts), event(cat, name, ts, us, correlation=ts, **args)]


def call(name, ts, us, dims, *, device=0, **inputs):
    return [operation(name, ts, 5, dims, **inputs), *launched(ts + 1, us, device=device)]


def gemm(ts, us, m=1024, n=4096, k=4096, name="aten::mm", **more):
    return call(name, ts, us, [[m, k], [k, n]], **more)


def body_of(events, *gpus):
    devices = [{"id": number, "name": name} for number, name in enumerate(gpus or [H100])]
    return json.dumps({"traceEvents": events, "deviceProperties": devices}).encode()


def written(path, events, *gpus):
    path.write_bytes(body_of(events, *gpus))
    return path


def merged(ranks):
    """As SGLang merges them."""
    return [each | {"pid": f"[TP{rank:02}] {each['pid']}"} for rank, events in enumerate(ranks) for each in events]
