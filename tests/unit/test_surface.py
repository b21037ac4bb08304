"""The numerics of an estimate, on made-up tables."""

from itertools import product

import numpy as np
import pytest

from warehouse.timings.estimates.surface import Surface

ROWS = (1, 2, 4, 8, 16, 32, 33, 64, 65, 128, 129, 192, 193, 256, 257, 512, 1024, 2048)
WIDTHS = (512, 1024, 1536, 2048, 3072, 4096, 8192)


def true_ns(points):
    m, n, k, _ = points.T
    return 3000 + np.maximum(2 * np.ceil(m / 64) * 64 * n * k / 6e5, 2 * n * k / 3000)


def table(seed, kept=0.8, noise=0.04):
    chance = np.random.default_rng(seed)
    points = np.array([(*sizes, 1) for sizes in product(ROWS, WIDTHS, WIDTHS)])
    points = points[chance.random(len(points)) < kept]
    return chance, points, true_ns(points) * chance.lognormal(0, noise, len(points))


@pytest.mark.parametrize(("seed", "kept"), [(0, 1), (1, 0.8), (2, 0.1), (3, 0.004)])
def test_a_measured_shape_returns_its_measurement_whatever_the_holes(seed, kept):
    _, points, ns = table(seed, kept)
    found = Surface("gemm", points, ns).predict(points)
    assert found.is_measured.all() and not found.error.any()
    assert found.ns.tolist() == ns.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_the_range_holds_about_nine_in_ten_unseen_shapes(seed):
    _, points, ns = table(seed)
    gone = np.isin(points[:, 1], (1536, 4096)) | np.isin(points[:, 0], (8, 129, 512))
    found = Surface("gemm", points[~gone], ns[~gone]).predict(points[gone])
    missed_by = np.abs(np.log(found.ns / ns[gone]))
    assert np.median(missed_by) < 0.05
    assert 0.82 < (missed_by <= found.error).mean() < 0.98


def test_a_size_just_past_a_step_climbs_part_of_it():
    _, points, ns = table(0, 1, 0)
    gone = (points[:, 0] == 193) & (points[:, 1] == 8192)
    found = Surface("gemm", points[~gone], ns[~gone]).predict(points[gone])
    before = true_ns(points[gone] - [1, 0, 0, 0])
    climbed = (found.ns - before) / (ns[gone] - before)
    assert ((climbed > 0.25) & (climbed <= 1)).all()  # By its size alone it would have climbed 2%.


@pytest.mark.parametrize(("seed", "axis"), list(product(range(3), range(3))))
def test_beyond_the_table_time_never_falls_and_the_range_widens(seed, axis):
    chance, points, ns = table(seed)
    shapes = np.repeat(chance.choice(points, 1), 6, axis=0)
    shapes[:, axis] = points[:, axis].max() * np.array([1, 1.1, 1.5, 2, 4, 8])
    found = Surface("gemm", points, ns).predict(shapes)
    assert (np.diff(found.ns) >= 0).all() and (np.diff(found.error[1:]) > 0).all()
    assert (found.beyond[1:] > 0).all()
