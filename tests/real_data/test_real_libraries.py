"""The libraries' real tables, broken ones among them, and the cases that an earlier release misread."""

import pytest

from tests.kwh import SHARED, Kwh
from warehouse.errors import WarehouseError
from warehouse.plugin import check_source
from warehouse.sources import SOURCES

DATA = SHARED / "data"
CASES = DATA / "cases-0.2.0" / "libraries"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the reference data in ../shared is absent")


def microseconds(home, search):
    found = home.run("find", *search.split(), "--format", "json").json
    return [(row["library"], row["version"], round(row["latency_ns"] / 1e3, 1)) for row in found]


def test_broken_tables_win_nothing(kwh):
    home = kwh.land("aiconfigurator", DATA / "libraries").build()
    prefill = "prefill --gpu h200 --dtype bf16 batch=1 heads=16 kv_heads=2 qk_dim=128"
    assert microseconds(home, f"{prefill} q_len=4096")[0] == ("sglang", "0.5.14", 131.7)
    assert all(27.5 <= us <= 53.5 for *_, us in microseconds(home, f"{prefill} q_len=1536 window=none --all-versions"))
    decode = "decode --gpu h100 --dtype bf16 batch=32 kv_len=8192 heads=32 kv_heads=8 qk_dim=128 window=none"
    assert microseconds(home, f"{decode} --all-versions") == [("trtllm", "1.3.0rc20", pytest.approx(364, abs=0.6))]
    spikes = "(gpu, library, scaling, n, k) = ('NVIDIA H200', 'vllm', 'block', 8192, 768) and m in (49, 64, 65)"
    assert home.mapping(f"select m, is_spike from timings where {spikes}") == {49: False, 64: True, 65: False}
    assert set(home.column("select distinct version from timing_faults")) == {"0.19.0", "0.19.1", "0.5.12", "1.3.0rc10"}
    assert home.one("select count(*) from timings where not is_eligible and family = 'gemm'") == 0
    versions = "compare_versions('vllm', '0.22.0', '0.24.0')"
    (compared,) = home.rows(f"from {versions} where (family, dtype) = ('attention_decode', 'bf16')")
    assert compared["geomean_speedup"] is None and "without the write to the KV cache" in compared["not_compared"]
    experts = "moe --gpu h200 --dtype fp8_block tokens=32 hidden=7168 intermediate=256 experts=256 top_k=8"
    for split in ("", "tp=8"):
        (row,) = home.run("estimate", *f"{experts} {split} --library vllm --format json".split()).json
        assert round(row["latency_ns"] / 1e3) == 248
    impossible = DATA / "cases-0.3.0" / "readers" / "impossible-moe.csv"
    (ranked,) = home.run("rank", impossible, "--gpu=h200", "--dtype=fp8", "--format=json").json
    assert ranked["verdict"] == "impossible" and "1.41 GB alone takes 293.6 µs" in ranked["reason"]


def test_each_case_keeps_its_upstreams_meaning(kwh):
    for source, folder in {"aiconfigurator": "aiconfigurator", "cudnn": "cudnn"}.items():
        kwh.land(source, CASES / folder)
    home = kwh.build()

    def of(part, columns):
        return home.tuples(f"select distinct {columns} from timings where contains(input, ?) order by all", part)

    assert of("h100_sxm/attention", "version, is_eligible") == [("1.3.0rc10", False), ("1.3.0rc20", True)]
    assert of("l40s", "version, is_eligible") == [("0.5.12", False), ("0.5.14", True)]
    assert [timer for _, timer in of("b200_sxm", "version, timer")] == ["cuda_graph", "eager", "cuda_graph"]
    assert of("b60", "timer") == [("eager",)]
    assert of("h100_sxm/mla", "cohort_size") == [(2,)]
    assert of("qwen3vl_vit", "mask, round(tflops)") == [("none", 400)]
    assert of("llama", "input_dtype, version, page_size") == [("bf16", "9.28.0", None), ("fp8_e4m3", "9.28.0", None)]


@pytest.mark.parametrize(
    ("source", "folder", "words"),
    [("aiconfigurator", "aiconfigurator-txt", "[Oo]nly Parquet"), ("cudnn", "cudnn-old-layout", "old layout")],
)
def test_a_refusal_names_the_real_cause(tmp_path, source, folder, words):
    with pytest.raises(WarehouseError, match=words):
        check_source(SOURCES[source], tmp_path, CASES / folder)


def test_aiters_new_columns_are_read(tmp_path):
    checked = check_source(SOURCES["aiter"], tmp_path, CASES / "aiter-new-columns")
    assert 6500 in Kwh(tmp_path).column("select value from timings")
    assert "bf16_tuned_gemm.csv" in " ".join(checked.notes)
