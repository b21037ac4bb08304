"""AMD's AITER: the winning kernel and its time for each shape that AMD has tuned."""

from collections.abc import Mapping
from typing import Any

from warehouse.ingest.fetch.github import GITHUB
from warehouse.ingest.readers import PROBLEM
from warehouse.sources.checkout import Repositories, land_from_git
from warehouse.sources.source import Source, Terms
from warehouse.sources.table import Table

TUNED = r"(?![^/]*untuned)[^/]+\.csv"
REPOSITORIES = Repositories(
    branches=[("ROCm/aiter", "main")],
    path=rf"(aiter/(?:configs/(?:.+/)?{TUNED}|ops/flydsl/[^/]+_tuned\.csv))",
    moved=TUNED,
)

# Time and GPU are optional, so that the rows of a file without one are counted and rejected.
COMMON = {"gfx": str, "arch": str, "cu_num": int, "us": float, "duration": float, "tflops": float, "bw": str}
MOE_SIZES = ("token", "model_dim", "inter_dim", "expert", "topk", "use_g1u1", "doweight_stage1")
MOE_TUNING = (
    "block_m", "ksplit", "run_1stage", "xbf16", "flat", "max_m", "tile_m", "tile_n", "tile_k", "tile_m2", "tile_n2",
    "tile_k2", "m_warp", "n_warp", "m_warp2", "n_warp2", "num_buffers", "num_buffer_stage2", "split_k1", "split_k2",
    "grouped_persistent_m", "persistent_workers", "wave_specialized_tdm", "tdm_as_in_prologue", "cluster_n",
    "waves_per_tensor_tdm", "next_stage_prefetch",
)  # fmt: skip
CHUNK_FLAGS = (
    "is_varlen", "use_h0", "store_fs", "snapshot_bf16", "state_bf16", "use_g", "use_gk", "save_vn", "wu_contig",
)  # fmt: skip


def _parse_moe(body: bytes) -> Any:
    """Rows may lack the last field, `_tag`."""
    import pyarrow as pa

    rows = TABLES["moe"].parsed_csv(body)
    *header, _, _ = rows.column_names
    harmless = header[-1] == "_tag" and f"the row has {len(header) - 1} cells and the header {len(header)}"
    problems = [None if problem == harmless else problem for problem in rows[PROBLEM].to_pylist()]
    return rows.set_column(rows.column_names.index(PROBLEM), PROBLEM, pa.array(problems, pa.string()))


TABLES: Mapping[str, Table] = {
    "gemm": Table(
        dict.fromkeys("MNK", int),
        COMMON
        | dict.fromkeys(("q_dtype_w", "dtype", "a_dtype", "b_dtype", "outdtype"), str)
        | dict.fromkeys(("libtype", "kernelName", "kernelId", "solidx", "splitK"), str)
        | {"B": int, "bias": bool, "scaleAB": bool, "bpreshuffle": bool, "errRatio": float},
        is_strict=True,
    ),
    "moe": Table(
        dict.fromkeys(MOE_SIZES, int) | dict.fromkeys(("act_type", "dtype", "q_dtype_a", "q_dtype_w", "q_type"), str),
        COMMON
        | dict.fromkeys(("shared_expert_id", "hidden_pad", "intermediate_pad"), int)
        | dict.fromkeys(("kernelName1", "kernelName2", "us1", "us2", "err1", "err2", "gate_mode", "_tag"), str)
        | dict.fromkeys(MOE_TUNING, str),
        parse=_parse_moe,
        is_strict=True,
    ),
    "chunk": Table(
        {"dtype": str} | dict.fromkeys(("K", "V", "BT", "H", "Hg", "T_flat", "N", "BV"), int),
        COMMON | dict.fromkeys(CHUNK_FLAGS, bool) | {"total_chunks": int, "max_seq_chunks": int},
        is_strict=True,
    ),
    "decode": Table(
        {"dtype": str, "state_dtype": str}
        | dict.fromkeys(("b", "sq", "num_k_heads", "num_v_heads", "head_k_dim", "head_v_dim"), int),
        COMMON | dict.fromkeys(("NUM_BLOCKS_PER_V_DIM", "NUM_WARPS", "WARP_THREADS_K"), str),
        is_strict=True,
    ),
}


def sample() -> Mapping[str, bytes]:
    lines = ["gfx,cu_num,M,N,K,libtype,kernelName,splitK,us,errRatio"]
    lines += [f"gfx942,304,{m},4096,4096,ck,made_up_kernel,0,{9 + m / 27:.2f},0.0" for m in (16, 256, 1024, 4096)]
    return {"aiter/configs/a8w8_blockscale_tuned_gemm.csv": "\n".join(lines).encode()}


SOURCE = Source(
    name="aiter",
    address=GITHUB,
    cron="20 5 * * *",
    terms=Terms(
        title="AMD AITER tuned kernels",
        url="https://github.com/ROCm/aiter",
        licence="MIT",
        licence_url="https://opensource.org/license/mit",
        attribution="AITER, Copyright Advanced Micro Devices, Inc.",
        rights="May be redistributed with the copyright notice and the licence.",
        is_redistributable=True,
    ),
    fetch=lambda job: land_from_git(job, REPOSITORIES, TABLES),
    sample=sample,
    tables=TABLES,
)
