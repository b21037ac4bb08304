import pytest

from tests.sweeps import Staged, sheet, tuned

MOE = {
    "cu_num": 256, "token": 1, "model_dim": 6144, "inter_dim": 2048, "expert": 257, "topk": 9,
    "dtype": "torch.bfloat16", "act_type": "ActivationType.Silu",
    "q_dtype_a": "torch.float8_e4m3fn", "q_dtype_w": "torch.float4_e2m1fn_x2",
    "q_type": "QuantType.per_1x32", "use_g1u1": 1, "doweight_stage1": 0, "err1": "7.5%", "us": 40.0196, "_tag": "",
}  # fmt: skip


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    chips = [("gfx942", 304), ("gfx942", 80), ("gfx950", 256), ("gfx1250", 96), ("gfx942", "")]
    moe = sheet(MOE, MOE | {"cu_num": 80, "err1": "0.9%"}, MOE | {"_tag": "flydsl_fallback"})
    files = {
        "a8w8_blockscale_tuned_gemm.csv": sheet(*(tuned(1, 48.8258, *chip) for chip in chips)),
        "model_configs/bf16x_a4w4_blockscale_tuned_gemm.csv": sheet(tuned(1, 2)),
        "a8w8_bpreshuffle_tuned_gemm.csv": sheet(
            tuned(1, 2, errRatio=0.05), tuned(2, 2, errRatio=0.182), q_dtype_w="torch.int8"
        ),
        "bf16_tuned_gemm.csv": sheet(*(tuned(1, us, tflops=0) for us in (0, -1, "inf", 1.0, 1.5)), tuned(2, 1.0)),
        "batched_gemm_a8w8_blockscale_mxscale_tuned.csv": b"gfx,b,m,n,k,us\ngfx950,2,1,8,4,7.8\n",
        "asm_a8w8_gemm.csv": b"M,N,K,bias,outdtype,splitK,us\n128,1280,8192,True,torch.bfloat16,0,13.85\n",
        "a8w8_untuned_gemm.csv": b"M,N,K\n1,2,3\n",
        "tuned_fmoe.csv": moe.replace(b"0.9%,40.0196,", b"0.9%,40.0196"),
        "tuned_fhmoe.csv": sheet({k: v for k, v in MOE.items() if k != "us"}),
        "named_tuned_gemm.csv": sheet(
            tuned(1, 6.5, a_dtype="fp8", b_dtype="fp8"), tuned(1, 5, a_dtype="bf16", b_dtype="fp4")
        ),
        "new_tuned_gemm.csv": sheet(tuned(1, 2, sparsity=2)),
    }
    files = {f"aiter/configs/{name}": content for name, content in files.items()}
    files["aiter/ops/flydsl/gdr_decode_tuned.csv"] = (
        b"arch,dtype,state_dtype,b,sq,num_k_heads,num_v_heads,head_k_dim,head_v_dim,duration\n"
        b"gfx950,torch.bfloat16,torch.float32,1,1,4,8,128,128,5.4\n"
    )
    return Staged(tmp_path_factory.mktemp("aiter"), "aiter", files)


def test_gpus_that_cannot_be_told_apart_are_both_named(staged):
    assert staged.of("/a8w8_blockscale_tuned", "gpu", "input_dtype") == [
        ("AMD Instinct MI300X or MI325X", "fp8_e4m3fnuz"), ("AMD Instinct MI308X", "fp8_e4m3fnuz"),
        ("AMD Instinct MI350X or MI355X", "fp8_e4m3"), ("AMD Instinct MI400 series (96 CUs)", "fp8_e4m3"),
        ("AMD gfx942 (product not recorded)", "fp8_e4m3fnuz"),
    ]  # fmt: skip
    assert staged.of("tuned_fmoe", "gpu") == ["AMD Instinct MI350X or MI355X", "AMD Instinct MI308X"]


def test_times_are_microseconds_and_dtypes_may_be_only_in_the_name(staged):
    assert set(staged.of("/a8w8_blockscale_tuned", "value", "scaling")) == {(48_825.8, "block")}
    assert staged.of("named_", "input_dtype", "weight_dtype") == [("fp8_e4m3fnuz", None), ("bf16", "mxfp4")]
    assert staged.of("a4w4", "input_dtype") == ["mxfp4"]
    assert staged.of("mxscale", "batch", "m", "n", "k", "input_dtype") == [(2, 1, 8, 4, "fp8_e4m3")]
    assert staged.of("tuned_fmoe", "input_dtype", "weight_dtype", "value")[0] == ("mxfp8", "mxfp4", 40_019.6)
    assert staged.of("gdr", "value", "family") == [(5400, "linear_attention")]


def test_placeholders_and_rows_without_a_time_or_a_gpu_are_rejected(staged):
    assert staged.rejected("bf16_tuned") == ["NO_MEASUREMENT"] * 4 and staged.of("bf16_tuned", "value") == [1500, 1000]
    assert staged.rejected("fhmoe") == ["NO_MEASUREMENT"] and staged.rejected("asm") == ["UNKNOWN_GPU"]
    assert staged.rejected("tuned_fmoe") == ["OUT_OF_SCOPE"] and not staged.rejected("untuned")


def test_too_many_mismatches_are_told(staged):
    assert staged.of("bpreshuffle", "status", "layout") == [("passed", "preshuffled"), ("incorrect", "preshuffled")]
    assert [bool(caveat) for caveat in staged.of("tuned_fmoe", "caveat")] == [True, False]


def test_an_unknown_header_is_named(staged):
    (note,) = staged.checked.notes
    assert "new_tuned_gemm.csv" in note and '"sparsity"' in note
