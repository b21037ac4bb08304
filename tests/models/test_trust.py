"""Which timings are set aside and which must not be, and what `find`, `list` and the comparisons then say."""

import random
import re

import pytest
from packaging.version import Version

from tests.kwh import Kwh
from tests.sweeps import AIC, gemm, table, write
from warehouse.core.database import column, scratch_connection
from warehouse.kernels.macros import published_macros
from warehouse.snapshots.export import export
from warehouse.timings.typed_axes import parse_axes

LENGTHS = [512, 1024, 2048, 4096, 8192, 16384]
HEADS = {"num_heads": 16, "num_key_value_heads": 2, "head_dim": 128, "attn_dtype": "bfloat16", "kernel_source": "fa"}
PREFILL = ("prefill", "--gpu", "h200", "--dtype", "bf16", "batch=1", "heads=16", "window=none")


def prefill(length, us, window=0, cache="bfloat16", batch=1):
    sizes = {"batch_size": batch, "isl": length, "step": 0, "window_size": window, "kv_cache_dtype": cache}
    return HEADS | sizes | {"latency": us / 1e3}


def prefills(tflops, **options):
    return [prefill(length, 5 + 4096 * length**2 / tflops / 1e6, **options) for length in LENGTHS]


def decodes(us):
    sizes = {"batch_size": 16, "isl": 1, "window_size": 0, "kv_cache_dtype": "bfloat16"}
    return [HEADS | sizes | {"step": length - 1, "latency": us(length) / 1e3} for length in LENGTHS]


def reading(length):
    return 8 + length * 16384 / 3e6


def gemms(slower=1.0, n=4096):
    return [gemm(m, slower * (0.012 + m * n * 8192 / 7e11), n=n) for m in (1, 64, 512, 1024, 2048, 4096)]


def moe(tp, hidden):
    sizes = {"num_tokens": 64, "hidden_size": hidden, "inter_size": 512, "topk": 8, "num_experts": 256}
    sizes |= {"distribution": "balanced"}
    return sizes | {"moe_dtype": "bfloat16", "moe_tp_size": tp, "moe_ep_size": 1, "latency": 0.4 / tp}


def arrange(upstream):
    def attention(kind, library, version, rows, **options):
        return table(f"{kind}_attention", *rows, library=library, version=version, **options)

    # Half the work of the longest shapes is missing, but even they stay under the peak.
    linear = [prefill(length, 12 + length / 70, window) for length in LENGTHS[:5] for window in (0, 128)]
    linear = [row | {"num_heads": 4} for row in linear] + [prefill(12288, 190, w) | {"num_heads": 4} for w in (0, 128)]
    spiked = [row | {"latency": 1.0} if row["m"] == 64 else row for row in gemms(1.3)]
    absurd = [row for n in range(1024, 9216, 32) for row in gemms(n=n)]
    absurd[-1]["latency"] = absurd[-2]["latency"] = 0.002
    reduced = {"op_name": "all_reduce", "num_gpus": 8, "nccl_dtype": "half"}
    upstream.github[AIC] = {
        **attention("context", "sglang", "0.5.14", [*prefills(550), *prefills(1400, cache="fp8")]),
        **attention("context", "vllm", "0.9.0", prefills(480)),
        **attention("context", "vllm", "0.19.0", [*prefills(9000), *prefills(9e4, window=8)]),
        **attention("context", "trtllm", "1.3.0rc9", linear),
        **attention("generation", "trtllm", "1.3.0rc9", decodes(lambda length: reading(length) * 0.9)),
        **attention("generation", "trtllm", "1.3.0rc20", decodes(lambda length: reading(length) * 1.2)),
        **attention("generation", "vllm", "0.24.0", decodes(reading)),
        **attention("generation", "vllm", "0.25.0", decodes(lambda length: reading(length) + 3)),
        **attention("generation", "sglang", "0.5.14", decodes(lambda length: 14 + length / 1e5), device="Acme X1"),
        **table("gemm", *absurd, library="sglang", version="0.5.14"),
        **table("gemm", *gemms(1.05), library="trtllm", version="1.3.0rc9"),
        **table("gemm", *gemms(0.9), library="trtllm", version="1.3.0rc10"),
        **table("gemm", *gemms(0.95), library="vllm", version="0.22.0"),
        **table("gemm", *spiked, library="vllm", version="0.24.0"),
        **table("moe", *(moe(tp, hidden) for tp in (1, 32) for hidden in (2048, 4096))),
        **table("nccl", *({"message_size": 2**power, "latency": power / 200} for power in (7, 23)), **reduced),
    }


@pytest.fixture(scope="module")
def home(built):
    return built(arrange, "aiconfigurator")


def shown(home, *arguments):
    return [(row["library"], row["version"]) for row in home.run("find", *arguments, "--format", "json").json]


def test_each_rule_condemns_its_slice_and_nothing_else(home):
    faults = "select library, version, operation, is_windowed, reason, timings from timing_faults order by all"
    assert home.tuples(faults) == [
        ("sglang", "0.5.14", "generation_attention", False, "FLAT_TIME", 6),
        ("trtllm", "1.3.0rc9", "context_attention", False, "AS_FAST_AS_WINDOWED", 6),
        ("trtllm", "1.3.0rc9", "generation_attention", False, "ADMITTED_FAULT", 6),
        ("vllm", "0.19.0", "context_attention", False, "BEATS_PEAK", 6),
    ]
    assert home.mapping("select ineligible_reason, count(*) from timings where rank is null group by 1") == {
        "SUSPECT_TABLE": 20,
        "IMPOSSIBLE": 6,
    }


def test_a_few_absurd_rows_go_alone_and_fp8_may_pass_the_bf16_peak(home):
    assert home.tuples("select n, m from gemm_timings where not is_eligible order by m") == [(9184, 2048), (9184, 4096)]
    assert home.one("select max(share_of_peak) from attention_timings where dtype = 'fp8_e4m3' and rank = 1") > 1.3
    assert "narrower dtype" in home.run("find", "prefill", "--dtype", "fp8", "q_len=16384").out


def test_a_faster_version_keeps_its_wins_and_is_the_latest(home):
    assert set(home.tuples("select library, version from gemm_timings where n = 4096 and rank = 1")) == {
        ("trtllm", "1.3.0rc10")
    }
    latest = "select distinct operation, version from timings where is_latest and library = ? order by all"
    assert home.tuples(latest, "trtllm")[1:] == [("gemm", "1.3.0rc10"), ("generation_attention", "1.3.0rc20")]
    # Only the windowed slice of 0.19.0 is trusted, and that is enough.
    assert home.tuples(latest, "vllm")[:2] == [("context_attention", "0.19.0"), ("gemm", "0.24.0")]


def test_find_leaves_a_broken_table_out_even_below_the_peak_and_show_says_why(home):
    assert shown(home, *PREFILL, "q_len=512") == [("sglang", "0.5.14"), ("vllm", "0.9.0")]
    text = " ".join(home.run("find", *PREFILL, "q_len=512").out.split())
    assert "Left out 1 timing of vllm 0.19.0 that cannot be trusted: 1 is from a table that is broken" in text
    told = home.run("show", re.search(r"kwh show (\S+)`", text)[1]).out
    assert "SUSPECT_TABLE" in told and "4 of its 6 timings are over 10% beyond the GPU's peak" in told
    assert "cannot be trusted" in home.run("find", "decode", "--version", "1.3.0rc9").err


def test_find_shows_the_newest_version_and_says_when_an_older_was_faster(home):
    search = ("gemm", "m=4096", "n=4096", "--library", "vllm")
    assert shown(home, *search) == [("vllm", "0.24.0")]
    assert "The older vllm 0.22.0 was faster here: 197.9 µs." in home.run("find", *search).out
    assert shown(home, *search, "--version", "0.22.0") == [("vllm", "0.22.0")]
    assert len(shown(home, *search[:3], "--all-versions")) == 5
    assert "older" not in home.run("find", "decode", "kv_len=16384", "--library", "vllm").out.split("Ranks")[0]


def test_a_spike_keeps_its_rank_and_is_no_comparisons_worst_shape(home):
    assert home.tuples("select version, m, rank is not null from timings where is_spike") == [("0.24.0", 64, True)]
    (ratio,) = home.rows("from compare_versions('vllm', '0.22.0', '0.24.0')")
    (offset,) = home.rows("from compare_versions('vllm', '0.24.0', '0.25.0')")
    assert (ratio["shapes"], ratio["offset_ns"]) == (5, None)
    assert ratio["worst_speedup"] == pytest.approx(0.95 / 1.3) == ratio["median_speedup"]
    assert offset["offset_ns"] == pytest.approx(3000) and offset["geomean_speedup"] < 0.9


def test_libraries_are_compared_at_their_newest_versions_also_in_a_snapshot(home, tmp_path):
    query = "select geomean_speedup, b_versions from compare_libraries('trtllm', 'vllm'{}) where family = 'gemm'"
    assert home.tuples(query.format("")) == [(pytest.approx(0.9 / 1.3), ["0.24.0"])]
    assert home.tuples(query.format(", all_versions := true")) == [(pytest.approx(0.9 / 0.95), ["0.22.0", "0.24.0"])]
    snapshot = Kwh(export(home.home, tmp_path))
    assert snapshot.tuples(query.format("")) == [(pytest.approx(0.9 / 1.3), ["0.24.0"])]
    assert snapshot.tuples("from timing_faults order by all") == home.tuples("from timing_faults order by all")


def test_a_table_that_is_mended_is_trusted_again(kwh, upstream):
    ranked = "select count(rank) from timings"
    for tflops, expected in [(9000, (0, 1)), (500, (6, 0)), (9000, (0, 1))]:
        upstream.github[AIC] = table("context_attention", *prefills(tflops))
        assert (kwh.refresh("aiconfigurator").one(ranked), kwh.one("select count(*) from timing_faults")) == expected


def test_a_broken_files_other_slices_are_judged_against_the_previous_version(kwh, tmp_path):
    def version(name, time_of_dtype, library="vllm"):
        """At a fifth of its time the bf16 slice beats the peak, and the others do not."""
        sizes = {"bfloat16": (1024, 2048, 4096, 8192), "fp8": (1, 2, 4), "sq": (1, 2, 4), "int4_wo": (1, 2, 4)}
        rows = [
            gemm(m, share * (0.05 + m / 2e4), dtype) for dtype, share in time_of_dtype.items() for m in sizes[dtype]
        ]
        return table("gemm", *rows, library=library, version=name)

    def faults():
        return kwh.build().tuples("select library, version, dtype, reason from timing_faults order by all")

    files = {
        **version("1", {"bfloat16": 1, "fp8": 1, "sq": 1}),
        **version("2", {"bfloat16": 0.2, "fp8": 0.9, "sq": 0.7, "int4_wo": 0.2}),
        **version("3", {"bfloat16": 0.2, "fp8": 0.2, "int4_wo": 0.04}),
        **version("4", {"bfloat16": 0.21, "fp8": 0.21}),
        **version("1", {"bfloat16": 1, "fp8": 1}, "sglang"),
        **version("2", {"bfloat16": 0.9, "fp8": 0.19}, "sglang"),  # Nothing else speaks against this file.
        **version("2", {"bfloat16": 0.22, "fp8": 0.22, "sq": 0.2}, "trtllm"),
    }
    kwh.land("aiconfigurator", write(tmp_path / "public", files), mirror=True)
    earlier = write(tmp_path / "earlier", version("1", {"bfloat16": 1.1, "fp8": 1.1}, "trtllm"))
    kwh.land("aiconfigurator", earlier)  # Private, so no yardstick for public rows.
    expected = [
        ("trtllm", "2", "bf16", "BEATS_PEAK"),
        ("vllm", "2", "bf16", "BEATS_PEAK"),
        ("vllm", "3", "bf16", "BEATS_PEAK"),
        ("vllm", "3", "fp8_e4m3", "BROKEN_FILE"),
        ("vllm", "3", "int4", "BROKEN_FILE"),
        ("vllm", "4", "bf16", "BEATS_PEAK"),
        ("vllm", "4", "fp8_e4m3", "BROKEN_FILE"),
    ]
    assert faults() == expected
    key = kwh.one("select min(timing_key) from timings where version = '4' and dtype = 'fp8_e4m3' and rank is null")
    assert "takes 0.21 times as long as in version 1" in " ".join(kwh.run("show", key).out.split())

    kwh.land("aiconfigurator", earlier, mirror=True)
    assert set(faults()) - set(expected) == {("trtllm", "2", dtype, "BROKEN_FILE") for dtype in ("fp8_e4m3", "int8")}


def test_ones_own_impossible_timing_is_warned_of_and_ranked(kwh, tmp_path):
    (tmp_path / "a.csv").write_text("operation,dtype,m,n,k,value,unit\ngemm,bf16,4096,4096,4096,2,us\n")
    added = kwh.run("add", tmp_path / "a.csv", "--project", "mine", "--gpu", "H200")
    assert added.code == 0 and "peak" in added.err
    assert kwh.tuples("select rank, beats_peak from timings") == [(1, True)]
    assert "beats its GPU's peak" in kwh.run("find", "gemm").out


def test_versions_sort_as_packaging_sorts_them():
    chance = random.Random(0)
    endings = (["", "", "a1", "b2", "rc9", "rc10"], ["", "", ".post1", ".post10"], ["", "", ".dev2", ".dev11"])
    versions = {
        Version(text): text
        for _ in range(300)
        if (text := chance.choice(["0.9", "0.10.0", "1.0", "1.0.1"]) + "".join(map(chance.choice, endings)))
    }
    with scratch_connection() as connection:
        connection.execute(published_macros())
        ordered = column(connection, "from unnest(?) as given(v) order by version_key(v)", [list(versions.values())])
    assert ordered == [versions[version] for version in sorted(versions)]


@pytest.mark.parametrize(
    ("typed", "read", "is_explained"),
    [
        ("bytes=16MB", "16777216", True),
        ("bytes=1.5 KiB", "1536", False),
        ("kv_len=8k", "8192", True),
        ("m=4,096", "4096", False),
        ("m=16,384", "16,384", True),
        ("m=1, 64", "1,64", False),
        ("window=0", "none", False),
        ("model=8b", "8b", False),
    ],
)
def test_axes_are_read_as_people_type_them(typed, read, is_explained):
    axes, _, readings = parse_axes([typed])
    assert (list(axes.values()), bool(readings)) == ([read], is_explained)


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("gemm --gpu h2000", 1, "--gpu h2000 leaves none. These exist: NVIDIA H200."),
        ("gemm --gpu h200 --dtype float16", 1, "--dtype float16 leaves none. With --gpu h200, these exist: bf16."),
        ("allreduce bytes=16XB", 2, '"16XB" cannot be read'),
        ("gemm m=1 m=2", 2, "write m=1,2"),
        ("gemm m=1,2,3,4,5,6 n=1,2,3,4,5,6", 2, "36 shapes"),
        ("decode heads=16 num_heads=8", 2, "two names"),
        ("allreduce gpus=8 bytes=16MB", 0, "kind=all_reduce gpus=8 bytes=16777216"),
        ("gemm m=1,64 n=4096 --library trtllm", 0, r"A: m=1\n.*\nB: m=64\n"),
        ("decode batch=16 seq_len=8192 num_heads=16", 0, "(?s)Took seq_len for kv_len, num_heads for heads.* GB/s"),
        ("moe tokens=64 --limit 1", 0, "(?s)hidden: 2048, 4096.*tp: 1, 32.*intermediate=512 .* tp=1 "),
    ],
)
def test_find_helps_a_newcomer_in_120_columns(home, arguments, code, words):
    done = home.run("find", *arguments.split())
    assert done.code == code and re.search(words, done.err if code else done.out)
    assert max(map(len, done.out.splitlines()), default=0) <= 120


def test_list_names_what_there_is_and_the_ranges(home):
    def listed(*arguments):
        return {row["name"]: row for row in home.run("list", *arguments, "--format", "json").json}

    assert list(listed("gpus")) == ["NVIDIA H200"]  # The other one has nothing that can be trusted.
    assert listed("operations", "--gpu", "h200")["gemm"]["axes"]["m"] == [1, 4096]
    assert list(listed("dtypes", "--operation", "prefill")) == ["bf16", "fp8_e4m3"]
    assert listed("libraries", "--operation", "gemm")["trtllm"]["versions"] == ["1.3.0rc9", "1.3.0rc10"]
    assert "timing_faults" in listed("tables") and len(listed("tables", "--operation", "gemm")) == 5
    assert "moe: tokens=64 hidden=2048..4096" in home.run("list").out
    assert "--gpu b200 leaves none" in home.run("list", "dtypes", "--gpu", "b200").err
