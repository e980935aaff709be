import numba
import numpy as np
import pytest

from evoprep.core import lanes

WIDTH = 8


@numba.njit(error_model="numpy")
def compute(table, out):
    a, b = lanes.load(table, (0, 1), WIDTH), lanes.load(table, (1, 1), WIDTH)
    total = lanes.spread(table[0, 0], WIDTH)
    total += (3 - a) * b / (a + 0.5)
    lanes.store(out, (0, 0), total)
    lanes.store(out, (1, 0), lanes.where_greater(a, b, lanes.square_root(a), -1))
    lanes.store(out, (2, 0), lanes.multiply_add(a, 2, b))
    return lanes.lane_sum(a), lanes.lane_max(b)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_lanes_compute_what_numpy_does(dtype):
    table = np.random.default_rng(0).integers(9, size=(2, WIDTH + 1)).astype(dtype)
    out = np.empty((3, WIDTH), dtype)
    a, b = table[:, 1:]
    assert compute(table, out) == (a.sum(), b.max())
    expected = [table[0, 0] + (3 - a) * b / (a + 0.5), np.where(a > b, np.sqrt(a), -1), 2 * a + b]
    np.testing.assert_array_equal(out, expected)
