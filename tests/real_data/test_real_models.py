"""Real configs on real tables, against figures that were worked out apart from this code."""

import random
import shutil
from itertools import pairwise

import pytest

import warehouse
from tests.kwh import SHARED, Kwh
from warehouse.timings.estimates.estimator import Estimator
from warehouse.workloads.blocks.block import Layout
from warehouse.workloads.costs import Costs, Server
from warehouse.workloads.deployment import Deployment
from warehouse.workloads.named_model import named_model
from warehouse.workloads.totals import totals

DATA = SHARED / "data"
CASES = DATA / "cases-0.3.0" / "models"
pytestmark = pytest.mark.skipif(not DATA.exists(), reason="the reference data in ../shared is absent")


@pytest.fixture(scope="module")
def home(once):
    def make(folder):
        for origin in ("aiconfigurator", "libraries"):
            files = shutil.copytree(DATA / origin, folder / "files", dirs_exist_ok=True, copy_function=shutil.copyfile)
        Kwh(folder / "home").land("aiconfigurator", files).land("xla", DATA / "xla").land(
            "aiter", DATA / "aiter"
        ).build()

    return Kwh(once("real-models", make) / "home")


@pytest.fixture(scope="module")
def connection(home):
    with warehouse.connect(home.path) as opened:
        yield opened


@pytest.mark.parametrize(
    ("name", "billions", "a_token", "fixed_mib"),
    [
        ("Qwen3.5-397B-A17B", 396.35, 30_720, 183.2),
        ("Nemotron-H-56B-Base-8K", 56.32, 40_960, 870.3),
        ("NVIDIA-Nemotron-3-Super-120B-A12B-FP8", 120.67, 8_192, 162.3),
        ("Kimi-K3", 2779.48, 27_648, 428.6),
        ("DeepSeek-V3.2", 671.88, 78_324, 0),
        ("GLM-5.2", 743.38, 92_628, 0),
        ("DeepSeek-V4-Flash", 284.33, 3_850, 3.1),
        ("MiniMax-M3", 426.17, 137_472, 0),
        ("Llama-4-Scout-17B-16E-Instruct", 107.77, 49_152, 1_152),
        ("gemma-4-26B-A4B", 25.23, 20_480, 200),
        ("MiMo-V2-Flash", 308.78, 23_040, 24.4),
        ("Llama-3_3-Nemotron-Super-49B-v1", 49.87, 200_704, 0),
    ],
)
def test_parameters_and_cache(connection, name, billions, a_token, fixed_mib):
    model, dtype, long = named_model(connection, name), "fp8" if "V4" in name else "bf16", 2**16
    once, twice = (
        sum(layers * block.cache_bytes(Layout(), length, dtype) for block, _, layers in model.blocks)
        for length in (long, 2 * long)
    )
    assert model.parameters / 1e9 == pytest.approx(billions, abs=0.015)
    assert (round((twice - once) / long), round((2 * once - twice) / 2**20, 1)) == (a_token, fixed_mib)


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ("side-file --gpu h200", {"dtype": "fp8", "weights_gib": 67.7, "fits": True}),
        ("ignored-modules.json --gpu b200", {"weights_gib": 55.9}),
        ("int4-experts-only.json --gpu h200 --tp 4", {"weights_gib": 139.9, "fits": False}),
        (
            "fp8-no-kv-scheme.json --gpu h100 --tp 2 --batch 56 --input-tokens 7168 --library vllm",
            {"kv_dtype": "bf16", "cache_gib": 70, "fits": False},
        ),
        ("int4-with-fp8-cache.json --gpu h100 --batch 48 --input-tokens 4096", {"kv_dtype": "fp8", "cache_gib": 30}),
        ("mxfp4-compressed.json --gpu b200", {"dtype": "mxfp4"}),
        ("405b-fp8.json --gpu mi300x --tp 2 --batch 32", {"memory_gib": 192, "fits": False}),
    ],
)
def test_whether_a_checkpoint_fits(home, asked, expected):
    for row in case(home, asked):
        assert {key: row[key] for key in expected} == pytest.approx(expected, abs=0.05)


def case(home, asked):
    name, *flags = asked.split()
    return home.run("model", CASES / name, *flags, "--format", "json").json


def decode(row):
    return {kernel["name"]: kernel for kernel in row["kernels"] if kernel["phase"] == "decode"}


def test_the_kernels_of_a_checkpoint(home):
    padded = case(home, "block-not-divisible.json --gpu h100 --tp 8")[0]
    assert decode(padded)["experts"]["axes"]["intermediate"] == 256 and "--ep 8" in " ".join(padded["assumed"])
    gemma = decode(case(home, "gemma3-sparse.json --gpu h100")[0])
    assert (gemma["lm_head"]["axes"]["n"], gemma["attention"]["axes"]["qk_dim"]) == (262_208, 256)
    assert decode(case(home, "cohere2.json --gpu h100 --tp 8")[0])["all_reduce"]["calls"] == 64


def test_every_landed_config_is_priced(connection, home):
    costs, names = Costs(Estimator(connection)), home.column("select model from dim_models")
    servers = [Server(Deployment(named_model(connection, name), 2), costs.gpu("h200"), "sglang") for name in names]
    times = [totals(server, own, 10_000).tpot_ms for server, own in zip(servers, costs.of(servers), strict=True)]
    assert len(names) == 84 and all(0.5 < ms < 200 for ms in times)


@pytest.mark.parametrize(("gpu", "gpus", "us"), [("b200", 8, 3115.0), ("gb200", 64, 2819.5)])
def test_xlas_all_reduce_of_a_gib(home, gpu, gpus, us):
    found = home.run("find", "all_reduce", f"--gpu={gpu}", f"gpus={gpus}", f"bytes={2**30}", "-f", "json").json
    assert [round(row["latency_ns"] / 1e3, 1) for row in found if row["library"] == "xla"] == [us]


def test_a_step_never_gets_shorter_as_the_batch_or_the_context_grows(connection, home):
    costs, chance = Costs(Estimator(connection)), random.Random(0)
    names = ["DeepSeek-R1", "Qwen3.5-397B-A17B", "GLM-5", "gpt-oss-120b", "Qwen3-32B"]
    for name in names + chance.sample(home.column("select model from dim_models order by all"), 10):
        model, gpu = named_model(connection, name), costs.gpu(chance.choice(("h200", "h200", "b200")))
        batches, lengths = (sorted({round(2 ** chance.uniform(0, most)) for _ in range(12)}) for most in (11, 16))
        for library in ("trtllm", "vllm", "sglang"):
            for loads in ([(b, 2048) for b in batches], [(32, n) for n in lengths]):
                servers = [Server(Deployment(model, 2, batch=b, input_tokens=n), gpu, library) for b, n in loads]
                times = [totals(s, own, 10_000) for s, own in zip(servers, costs.of(servers), strict=True)]
                for earlier, later in pairwise(times):
                    assert later.decode_step_ms >= 0.999 * earlier.decode_step_ms, (name, library)
                    assert later.prefill_ms >= 0.999 * earlier.prefill_ms, (name, library)
