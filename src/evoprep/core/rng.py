"""Random numbers for compiled code (SplitMix64), the same on every processor."""

import math

import numpy as np
from numpy.typing import NDArray

from evoprep.core.jit import hot, int64

Rng = NDArray[np.uint64]

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_RATIO_BOUND = math.sqrt(2 / math.e)


def new_rng(seed: int) -> Rng:
    """Return a generator's state, which the functions below advance in place."""
    return np.array([seed], dtype=np.uint64)


@hot
def scramble(bits: np.uint64) -> np.uint64:
    """Mix 64 bits one to one, so that each bit of the input affects all of the output."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@hot
def uniform(rng: Rng) -> float:
    """Draw from [0, 1)."""
    rng[0] += _GOLDEN_GAMMA
    return float(np.int64(scramble(rng[0]) >> np.uint64(11))) * 2.0**-53


@hot
def below(rng: Rng, count: int) -> int:
    """Draw from 0, 1, ..., count - 1."""
    return int64(uniform(rng) * count)


@hot
def normal(rng: Rng) -> float:
    """Draw from the standard normal distribution, by the ratio of uniforms.

    The logarithm only accepts or rejects, so a maths library's last bit cannot change a value.
    """
    while True:
        denominator = 1.0 - uniform(rng)
        ratio = _RATIO_BOUND * (2.0 * uniform(rng) - 1.0) / denominator
        if ratio * ratio <= -4.0 * math.log(denominator):
            return ratio
