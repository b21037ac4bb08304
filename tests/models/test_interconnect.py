"""`kwh rank` and the gate, on what nccl-tests and nsys write."""

import pytest

from tests.profilers import nccl_log, nsys_summary
from tests.sweeps import AIC, gemm, table

US = {2**size: 20 + 2**size / 250e3 for size in range(20, 31)}


def arrange(upstream):
    fixed = {"op_name": "all_reduce", "num_gpus": 8, "nccl_dtype": "half"}
    sweep = [fixed | {"message_size": size // 2, "latency": us / 1e3} for size, us in US.items()]
    upstream.github[AIC] = table("nccl", *sweep, library="nccl") | table("gemm", gemm(4096, 0.2))


@pytest.fixture(scope="module")
def home(built):
    return built(arrange, "aiconfigurator")


@pytest.fixture
def rank(home, tmp_path):
    def of(content, *flags):
        (tmp_path / "log").write_text(content)
        return home.run("rank", tmp_path / "log", *flags)

    return of


@pytest.mark.parametrize(("slowness", "state"), [(1.02, "is healthy"), (2, "is SLOW")])
def test_an_interconnect_is_judged_size_by_size(rank, slowness, state):
    log = nccl_log({size: us * slowness for size, us in US.items()})
    assert [row["times_best"] for row in rank(log, "-f", "json").json] == pytest.approx([slowness] * 11, rel=0.001)
    assert state in rank(log).out


@pytest.mark.parametrize(
    ("log", "said"),
    [
        (nccl_log(US, hosts="aaaabbbb"), "It ran on 2 hosts"),
        (nccl_log(US, gpu="NVIDIA L4"), "No table has this collective on 8 of NVIDIA L4"),
    ],
    ids=["hosts", "gpu"],
)
def test_a_log_that_no_table_matches_is_refused(rank, log, said):
    done = rank(log)
    assert done.code == 1 and said in done.err


def test_small_sizes_and_wrong_values_are_never_called_healthy(rank):
    assert "not judged" in " ".join(rank(nccl_log({2**20: 24})).out.split())
    assert "NOT healthy" in rank(nccl_log(US, wrong=1)).out


def test_a_profilers_longest_kernel_is_ranked_once_it_is_given_a_shape(rank):
    assert "has no shapes" in rank(nsys_summary(400_000), "--gpu", "h200").err
    shape = "--gpu h200 --operation gemm --dtype bf16 m=4096 n=4096 k=4096 -f json"
    (row,) = rank(nsys_summary(400_000), *shape.split()).json
    assert (row["times_best"], row["verdict"]) == (pytest.approx(2), "loses")


def test_a_retuned_kernel_that_nsys_finds_slower_fails_the_gate(kwh, tmp_path):
    for commit, content in {"a": nsys_summary(20_000), "b": nsys_summary(30_000, tile=8)}.items():
        (file := tmp_path / "kernels.csv").write_text(content)
        assert kwh.run("add", file, "--project", "p", "--gpu", "H100", "--commit", commit).code == 0
    done = kwh.run("regressions", "--project", "p")
    assert done.code == 3 and "1 slower, 1 same" in done.out
