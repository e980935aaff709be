"""Effects with their 95% intervals. Too little data gives an interval without bounds."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

ALPHA = 0.05
MIN_BOOTSTRAP_UNITS = 5
# Scores that agree to this many decimals differ only by the order of a sum.
TIE_DECIMALS = 12


@dataclass(frozen=True)
class Interval:
    """An estimate and its bounds, which are NaN where the data cannot give them."""

    estimate: float
    low: float = math.nan
    high: float = math.nan

    @property
    def known(self) -> bool:
        return not (math.isnan(self.low) or math.isnan(self.high))

    def scaled(self, factor: float) -> "Interval":
        """Change the unit (100 turns accuracy into points) or the direction (-1)."""
        low, high = sorted((self.low * factor, self.high * factor))
        return Interval(self.estimate * factor, low, high)

    def clipped(self, least: float, most: float) -> "Interval":
        """Cut the bounds to the values that are possible, but never past the estimate."""
        if not self.known:
            return self
        least, most = min(least, self.estimate), max(most, self.estimate)
        return Interval(self.estimate, max(self.low, least), min(self.high, most))

    def describe(self, spec: str = "+.2f", unit: str = "") -> str:
        """Return text such as ``+1.20 points (+0.40 to +2.00)``."""
        bounds = f"{self.low:{spec}} to {self.high:{spec}}" if self.known else "no interval"
        return f"{self.estimate:{spec}}{f' {unit}' if unit else ''} ({bounds})".replace("-", "−")


def t_interval(
    sample: ArrayLike, comparisons: int = 1, train_fraction: float = 1, counted: int = 0
) -> Interval:
    """Student's interval for a mean. ``comparisons`` widens it by Bonferroni's correction.

    With a ``train_fraction`` below 1, the values come from repeated splits of one table, and this
    is the corrected resampled t-test of Nadeau and Bengio (2003). The splits share rows, so more
    of them never shrink the interval to nothing: it speaks of new rows, not of this table.
    With ``counted``, the values count as only that many.
    """
    alpha, overlap = ALPHA / comparisons, (1 - train_fraction) / train_fraction
    values = np.asarray(sample, dtype=float)
    n = len(values)
    mean = math.fsum(values) / n if n else math.nan
    if n < 2:
        return Interval(mean)
    variance, n = math.fsum((values - mean) ** 2) / (n - 1), counted or n
    if round(math.sqrt(variance), TIE_DECIMALS) == 0:
        # Accuracies are discrete, so a few can coincide by luck. Equal values give an interval
        # only if there are enough of them for the sign test to be significant.
        mean = round(mean, TIE_DECIMALS)
        return Interval(mean, mean, mean) if 2.0 ** (1 - n) <= alpha else Interval(mean)
    margin = float(stats.t.isf(alpha / 2, n - 1)) * math.sqrt(variance * (1 / n + overlap))
    return Interval(mean, mean - margin, mean + margin)


def bootstrap_interval(
    sample: ArrayLike,
    statistic: Callable[[np.ndarray], float] = np.mean,
    comparisons: int = 1,
    *,
    seed: int,
    resamples: int = 2000,
) -> Interval:
    """Percentile interval of ``statistic``, resampling the first axis of ``sample``.

    The percentiles are moved outwards as Student's t demands, since the plain ones cover too
    little in small samples.
    """
    units = np.asarray(sample, dtype=float)
    n = len(units)
    estimate = float(statistic(units)) if n else math.nan
    if n < MIN_BOOTSTRAP_UNITS:
        return Interval(estimate)
    rng = np.random.default_rng(seed)
    replicates = [statistic(units[rng.integers(n, size=n)]) for _ in range(resamples)]
    tail = stats.norm.sf(math.sqrt(n / (n - 1)) * stats.t.isf(ALPHA / comparisons / 2, n - 1))
    low, high = np.quantile(replicates, [tail, 1 - tail]).round(TIE_DECIMALS)
    return Interval(estimate, float(low), float(high))


def crossed_interval(
    table: ArrayLike, comparisons: int = 1, *, seed: int, resamples: int = 2000
) -> Interval:
    """Interval for the mean of runs × test rows, from a bootstrap over both.

    The bootstrap gives the standard error. Student's t allows for how few the runs are, with
    Satterthwaite's degrees of freedom.
    """
    values = np.asarray(table, dtype=float)
    mean = float(values.mean())
    if len(values) < 2:
        return Interval(mean)
    rng = np.random.default_rng(seed)
    # Resampling n − 1 of n units, and not n, makes the variance of their mean unbiased.
    runs, rows = (rng.multinomial(n - 1, [1 / n] * n, resamples) / (n - 1) for n in values.shape)
    variance = np.einsum("bi,ij,bj->b", runs, values, rows).var()
    between_runs = values.mean(axis=1).var(ddof=1) / len(values)
    share = min(1, between_runs / variance) if variance else 1
    freedom = 1 / (share**2 / (len(values) - 1) + (1 - share) ** 2 / (values.shape[1] - 1))
    quantile = float(stats.t.isf(ALPHA / comparisons / 2, freedom))
    margin = round(quantile * math.sqrt(variance), TIE_DECIMALS)
    return Interval(mean, mean - margin, mean + margin)
