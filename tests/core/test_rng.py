import numba
import numpy as np
from scipy.stats import chisquare, kstest

from evoprep.core.rng import below, new_rng, normal, uniform


@numba.njit
def draw(rng, count):
    return [(uniform(rng), normal(rng), below(rng, 7)) for _ in range(count)]


def test_draws_have_their_distributions():
    uniforms, normals, integers = np.array(draw(new_rng(0), 20_000)).T
    assert kstest(uniforms, "uniform").pvalue > 1e-3
    assert kstest(normals, "norm").pvalue > 1e-3
    assert chisquare(np.bincount(integers.astype(int), minlength=7)).pvalue > 1e-3


def test_the_stream_is_splitmix64s():
    # The first output of the reference implementation from a state of zero.
    assert draw(new_rng(0), 1)[0][0] == (0xE220A8397B1DCDAF >> 11) / 2**53
