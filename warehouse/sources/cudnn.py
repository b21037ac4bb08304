"""NVIDIA's cuDNN frontend benchmarks: attention, linear attention and norms, against their rivals."""

import re
from collections.abc import Mapping

from warehouse.errors import BadInputError
from warehouse.ingest.fetch.github import GITHUB
from warehouse.ingest.fetch.http import Document
from warehouse.sources.checkout import Checkout, Repositories, repository_files
from warehouse.sources.job import Fetch
from warehouse.sources.source import Source, Terms
from warehouse.sources.table import Table

REPOSITORIES = Repositories(
    branches=[("NVIDIA/cudnn-frontend", "develop"), ("NVIDIA/cudnn-frontend", "main")],
    path=r"(benchmark/[^/]+/results/.+\.csv)",
    moved=r".+\.csv",
    optional_branches=["develop"],
)

OLD_HEADER = re.compile(rb".*\b(is_causal|forward_time)\b")
LABELS = ("config_name", "model_name", "norm_name", "case_tag", "error_message", "backend_detail", "cudnn_version")
DERIVED = (
    "tflops", "fwd_tflops", "bwd_tflops", "gbps", "fwd_gbps", "bwd_gbps", "fwd_bw", "bwd_bw", "sol_pct",
    "peak_mma_tflops", "max_diff",
)  # fmt: skip
COMMON = dict.fromkeys((*LABELS, *DERIVED, "gpu_name"), str) | {
    "success": bool, "skipped": bool, "num_iterations": float, "cudnn_backend_version": float,
}  # fmt: skip
PASSES = dict.fromkeys(("time_ms", "fwd_time_ms", "bwd_time_ms"), float)
HEADS = dict.fromkeys(("batch_size", "num_q_heads", "num_kv_heads", "head_dim_qk", "head_dim_vo"), int)

TABLES = {
    "training": Table(
        dict.fromkeys(("backend", "data_type", "attn_mask", "profile_pass"), str)
        | HEADS
        | {"q_seqlen": int, "kv_seqlen": int},
        COMMON
        | PASSES
        | {"deterministic_bwd": bool, "sliding_window_size": float, "layout": str, "thd_min_fill": float},
        is_strict=True,
    ),
    "inference": Table(
        dict.fromkeys(("backend", "data_type", "phase", "kind"), str) | HEADS | {"q_tokens": int, "kv_len": int},
        COMMON
        | dict.fromkeys(("time_ms", "sliding_window_size", "page_size", "kv_min_fill"), float)
        | {"kv_cache_dtype": str, "kv_layout": str},
        is_strict=True,
    ),
    "norm": Table(
        dict.fromkeys(("backend", "data_type", "norm_type", "profile_pass"), str) | {"N": int, "C": int},
        COMMON | PASSES | {"has_bias": bool, "epsilon": str},
        is_strict=True,
    ),
    "linear": Table(
        {"backend": str, "variant": str}
        | dict.fromkeys(("batch_size", "seqlen", "num_q_heads", "num_kv_heads", "head_dim"), int),
        COMMON
        | dict.fromkeys(("fwd_ms", "bwd_ms", "num_iters"), float)
        | {"checkpoint_chunks": int, "batch_invariant": bool},
        is_strict=True,
    ),
}


def fetch(job: Fetch) -> None:
    """Old sweeps get deleted and their folders renamed, and neither says anything against their results."""
    from warehouse.sources.table_landing import land_document

    checkout, landing = Checkout(job, repository_files(job, REPOSITORIES)), job.landing
    first_names = {entry.etag: name for name, entry in landing.previous.items()}
    files = {}
    for name, file in checkout.files.items():
        first_name = first_names.setdefault(checkout.content_id(file), name)
        if first_name == name or first_name not in checkout.files or name in landing.previous:
            files[name if name in landing.previous else first_name] = file

    def land(name: str, document: Document) -> None:
        if OLD_HEADER.match(document.body):
            raise BadInputError(
                f"{name}: it has an old layout (is_causal, forward_time), which names no dtype or GPU and is not read."
            )
        land_document(landing, name, document, TABLES)

    checkout.land_changed(files, land)
    checkout.keep_deleted(files)


def sample() -> Mapping[str, bytes]:
    sizes = "batch_size,q_seqlen,kv_seqlen,num_q_heads,num_kv_heads,head_dim_qk,head_dim_vo"
    lines = [f"backend,data_type,attn_mask,{sizes},profile_pass,time_ms,success,gpu_name,backend_detail"]
    lines += [
        f"{backend},bfloat16,top_left,1,{n},{n},32,8,128,128,fwd,{cost * n * n / 1e8:.3f},True,NVIDIA B200,made_up_plan"
        for backend, cost in (("cudnn", 0.7), ("flash_attention", 0.8))
        for n in (4096, 8192, 16384)
    ]
    return {"benchmark/attention_training/results/made_up/b200/made_up_20260201.csv": "\n".join(lines).encode()}


SOURCE = Source(
    name="cudnn",
    address=GITHUB,
    cron="30 5 * * *",
    terms=Terms(
        title="NVIDIA cuDNN frontend benchmarks",
        url="https://github.com/NVIDIA/cudnn-frontend",
        licence="Apache-2.0 AND MIT",
        licence_url="https://www.apache.org/licenses/LICENSE-2.0",
        attribution="cuDNN frontend, Copyright NVIDIA Corporation",
        rights="May be redistributed with the copyright notice and both licences: the repository was MIT until 2026.",
        is_redistributable=True,
    ),
    fetch=fetch,
    sample=sample,
    tables=TABLES,
)
