import pytest

from tests.sweeps import Staged, collective, xla_table
from warehouse.errors import WarehouseError

MIB = 1 << 20


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    files = xla_table(
        sm_100_B200=[
            collective("all-reduce", MIB, 8, 100),
            collective("reduce-scatter", MIB // 8, 8, 100, moved=MIB),
            collective("all-gather", MIB, 2, 50, groups=4),
            collective("collective-permute", MIB, 2, 50),
            collective("all-reduce", MIB, 4, None),
        ],
        gfx950=[collective("all-to-all", MIB, 8, 80)],
        sm_999=[collective("all-reduce", MIB, 8, 100)],
    )
    return Staged(tmp_path_factory.mktemp("xla"), "xla", files)


def test_a_time_is_the_bytes_over_the_throughput_and_a_reduce_scatter_counts_its_input(staged):
    found = [(*shape, round(ns / 1e3)) for *shape, ns in staged.of("", "kind", "bytes", "gpus", "groups", "value")]
    assert sorted(found) == [
        ("all_gather", MIB, 2, 4, 50),
        ("all_reduce", MIB, 8, None, 100),
        ("all_to_all", MIB, 8, None, 80),
        ("reduce_scatter", MIB, 8, None, 100),
    ]
    assert set(staged.of("", "gpu")) == {"NVIDIA B200", "AMD Instinct MI350X or MI355X"}


def test_every_other_entry_has_its_reason(staged):
    assert sorted(staged.rejected("")) == ["NO_MEASUREMENT", "OUT_OF_SCOPE", "UNKNOWN_GPU"]


@pytest.mark.parametrize(("cut", "cause"), [(lambda body: body[:-2], "cut off"), (lambda body: b"<html>", "line 1")])
def test_a_damaged_table_is_refused(tmp_path, cut, cause):
    files = {name: cut(body) for name, body in xla_table(gfx950=[collective("all-reduce", MIB, 8, 80)]).items()}
    with pytest.raises(WarehouseError, match=cause):
        Staged(tmp_path, "xla", files)
