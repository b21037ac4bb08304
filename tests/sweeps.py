"""Made-up files of the library sources, in their real layouts."""

import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq

from tests.kwh import Kwh
from warehouse.plugin import check_source
from warehouse.sources import SOURCES
from warehouse.sources.xla import TABLE as XLA_TABLE

AIC, AITER, CUDNN = "ai-dynamo/aiconfigurator", "ROCm/aiter", "NVIDIA/cudnn-frontend"
AIC_ROOT = "aic-core/src/aiconfigurator_core/systems/data"
DATASET_ROOT, WHEEL_ROOT = "data/op-latency", "aisimulate_core/systems/data"
H200, A100 = "NVIDIA H200", "NVIDIA A100-SXM4-80GB"


def parquet(*rows, **common):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist([common | row for row in rows]), sink)
    return sink.getvalue().to_pybytes()


def table(kind, *rows, system="h200_sxm", device=H200, library="sglang", version="1.0", root=AIC_ROOT, **common):
    """One of AIConfigurator's, by its path."""
    said = {"framework": library.upper(), "version": version, "device": device} if device else {}
    return {f"{root}/{system}/x/{library}/{version}/{kind}_perf.parquet": parquet(*rows, **said | common)}


def gemm(m, ms, dtype="bfloat16", n=4096, k=4096):
    return {"kernel_source": "kernel", "gemm_dtype": dtype, "m": m, "n": n, "k": k, "latency": float(ms)}


def sheet(*rows, **common):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(common | rows[0]))
    writer.writeheader()
    writer.writerows(common | row for row in rows)
    return text.getvalue().encode()


def tuned(m, us, gfx="gfx942", cu_num=304, **others):
    return {
        "gfx": gfx,
        "cu_num": cu_num,
        "M": m,
        "N": 4096,
        "K": 4096,
        "kernelName": "ck",
        "us": us,
        "tflops": 1,
    } | others


def training(ms, length=8192, **others):
    return {
        "backend": "cudnn", "data_type": "bfloat16", "attn_mask": "top_left", "batch_size": 2, "q_seqlen": length,
        "kv_seqlen": length, "num_q_heads": 64, "num_kv_heads": 8, "head_dim_qk": 128, "head_dim_vo": 128,
        "profile_pass": "fwd", "time_ms": ms, "num_iterations": 10, "sliding_window_size": "", "success": True,
        "error_message": "", "gpu_name": "NVIDIA GB200", "cudnn_backend_version": "92200.000",
    } | others  # fmt: skip


def collective(opcode, size, gpus, us, groups=1, moved=None):
    """An entry of XLA's table, whose output has `size` bytes."""
    speed = f"network_throughput_bytes_per_sec: {round((moved or size) / us * 1e6)}" if us else ""
    shape = f"shape {{ element_type: F32 dimensions: {size // 4} }}"
    devices = f"iota_collective_device_list {{ num_replica_groups: {groups} num_devices_per_group: {gpus} }}"
    return f'entries {{ instruction {{ opcode: "{opcode}" {shape} {devices} }} {speed} }}\n'


def xla_table(**devices):
    tables = (f'entries {{ key: "{key}" value {{ {"".join(entries)} }} }}\n' for key, entries in devices.items())
    return {XLA_TABLE: f"# Made up.\n{''.join(tables)}".encode()}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


class Staged:
    """What a source makes of these files, without a build."""

    def __init__(self, folder, source, files):
        self.checked = check_source(SOURCES[source], folder / "home", write(folder / "files", files))
        self.home = Kwh(folder / "home")
        self.timings = [row | {"axes": json.loads(row["axes"])} for row in self.home.rows("from timings")]

    def of(self, part, *columns):
        """These columns of the timings from the files with `part` in their name."""
        found = [row | row["axes"] for row in self.timings if part in row["input"]]
        return [tuple(row.get(name) for name in columns) if columns[1:] else row.get(columns[0]) for row in found]

    def rejected(self, part):
        return self.home.column("select reason from rejects where contains(locator, ?) order by position", part)
