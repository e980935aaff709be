"""The Bayesian signed-rank test of Benavoli et al. (2017)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evoprep.stats.intervals import TIE_DECIMALS

_PRIOR_STRENGTH = 0.5  # The prior is one imagined difference of zero, with this weight.
_DRAWS = 50_000


class Chances(NamedTuple):
    """For each outcome, the posterior probability that it is the likeliest on a new data set."""

    better: float = math.nan
    equivalent: float = math.nan
    worse: float = math.nan


def signed_rank_chances(differences: ArrayLike, margin: float) -> Chances:
    """``differences`` has one value per data set. Those within ±``margin`` count as equivalent."""
    values = np.append(0.0, np.asarray(differences, dtype=float))
    if len(values) < 3:
        return Chances()
    # The draws only approximate an integral, so they need no seed from the config.
    strengths = np.append(_PRIOR_STRENGTH, np.ones(len(values) - 1))
    weights = np.random.default_rng(0).dirichlet(strengths, _DRAWS)
    means = (values[:, None] + values) / 2

    def share(beyond: np.ndarray) -> np.ndarray:
        return ((weights @ np.heaviside(beyond.round(TIE_DECIMALS), 0.5)) * weights).sum(axis=1)

    better, worse = share(means - margin), share(-means - margin)
    shares = np.column_stack([better, 1 - better - worse, worse]).round(TIE_DECIMALS)
    likeliest = shares == shares.max(axis=1, keepdims=True)
    return Chances(*(likeliest / likeliest.sum(axis=1, keepdims=True)).mean(axis=0).tolist())
