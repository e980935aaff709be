"""What terms are made of: columns, sets of categories, ratios and evolved expressions.

The search sees each in standard units and on a grid, so that a change of a column's units, and
the last bits that this leaves, do not steer it.
"""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from evoprep.estimators.classifier.constraints import Constraints
from evoprep.gp.programs import Tree, variable
from evoprep.models.formula import positions_read

KNOT_COST = 1.5  # Describing a knot, or any other number, takes this many nats.
_QUANTILES = np.array([0, 3, 10, 21, 35, 50, 65, 79, 90, 97, 100]) / 100
SCAN_KNOTS = len(_QUANTILES)
_GRID = 2.0**24
_ORDINARY_EXPONENT = 30
_TAIL = 0.01  # This share of the rows at each end may be outliers.
_REACH = 0.5  # An inlier may lie beyond the middle rows by this share of their range.


def inlier_range(values: np.ndarray) -> tuple[float, float]:
    """Return the lowest and highest value that is not an outlier."""
    ordered = np.sort(values)
    tail = min(1 + int(_TAIL * len(ordered)), len(ordered) // 10)
    low, high = ordered[[tail, -1 - tail]].tolist()
    if low < high:
        reach = _REACH * high - _REACH * low
        # Whole numbers often lie exactly on the limit, and rounding must not decide.
        reach *= 1 + 1e-6
        ordered = ordered[(ordered >= low - reach) & (ordered <= high + reach)]
    return float(ordered[0]), float(ordered[-1])


@dataclass(frozen=True, eq=False)
class Feature:
    """A tree of the table's columns, which is ``origin + unit * values`` on the search's rows."""

    tree: Tree
    values: np.ndarray  # They run from 0 to 1, but for outliers.
    origin: float
    unit: float
    real_rows: int  # The rows after these are synthetic.
    cost: float  # Describing the feature takes this many nats.
    family: tuple[str, bool] | None = None  # Indicators of one family exclude each other.
    sign: int = 0  # With 1 or -1, the log-odds may only rise or only fall along the feature.
    genes: np.ndarray | None = None  # An evolved feature was made from these.

    @cached_property
    def positions(self) -> tuple[int, ...]:
        return tuple(positions_read([self.tree]))

    @property
    def is_compound(self) -> bool:
        return len(self.tree) > 1 and not self.family

    @cached_property
    def clipped(self) -> np.ndarray:
        return np.clip(self.values, 0.0, 1.0)

    @cached_property
    def ordered(self) -> np.ndarray:
        return np.sort(self.clipped[: self.real_rows])

    @cached_property
    def levels(self) -> np.ndarray:
        return np.unique(self.ordered)

    @cached_property
    def resolution(self) -> float:
        return float(np.diff(self.levels).min())

    @cached_property
    def knots(self) -> np.ndarray:
        """The values at which the scan lets a ramp start or end."""
        if len(self.levels) <= SCAN_KNOTS:
            return self.levels
        knots = np.unique(self.ordered[(_QUANTILES * (self.real_rows - 1)).astype(int)])
        spare = SCAN_KNOTS - len(knots)  # Quantiles coincide where many rows tie, as at zero.
        return np.union1d(knots, self.levels[np.arange(spare) * len(self.levels) // (spare + 1)])

    @cached_property
    def bins(self) -> np.ndarray:
        """Each row's nearest knot."""
        cuts = (self.knots[1:] + self.knots[:-1]) / 2
        return np.searchsorted(cuts, self.clipped).astype(np.uint8)


def new_feature(
    tree: Tree, values: np.ndarray, real_rows: int, cost: float, **traits: Any
) -> Feature | None:
    """Return the feature with those values, unless they are constant or not all finite."""
    if not np.isfinite(values).all():
        return None
    low, high = inlier_range(values[:real_rows])
    if not 1e-12 * abs(low) < high - low < np.inf:
        return None
    with np.errstate(over="ignore"):
        scaled = np.rint(np.clip((values - low) / (high - low), -_GRID, _GRID) * _GRID) / _GRID
    return Feature(tree, scaled, low, high - low, real_rows, cost, **traits)


def column_feature(
    position: int, values: np.ndarray, real_rows: int, constraints: Constraints
) -> Feature | None:
    """Return the feature for a column of the encoded table. Naming one of many costs more."""
    source, cost = constraints.features[position], math.log(len(constraints.features))
    # A product of columns in extreme units would overflow.
    exponent = Decimal(max(map(abs, inlier_range(values[:real_rows])))).adjusted()
    weight = float(f"1e{min(-exponent, 300)}") if abs(exponent) > _ORDINARY_EXPONENT else 1.0
    with np.errstate(over="ignore"):
        values = np.nan_to_num(weight * values)
    is_indicator = source.kind in ("category", "other", "gap")
    family = (source.column, source.kind == "gap") if is_indicator else None
    tree, sign = variable(position, weight), constraints.sign(source)
    return new_feature(tree, values, real_rows, cost, family=family, sign=sign)
