"""From fitted terms to a formula model: in the columns' own units, and with few digits."""

import math
from collections.abc import Collection
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from evoprep.estimators.classifier.modern.features import Feature
from evoprep.estimators.classifier.modern.terms import (
    Factor,
    Shapes,
    Term,
    design_of,
    sign_of,
    step_near,
)
from evoprep.gp.folding import rounded
from evoprep.gp.programs import Tree, combine, constant
from evoprep.models.formula import FormulaModel
from evoprep.models.plain import evaluate

# Rounding may move a knot by this share of its ramp, and a step by this share of its gap.
_RAMP_TOLERANCE = 5e-4
_STEP_TOLERANCE = 0.02
_SCORE_TOLERANCE = 0.002  # A rounded weight may move a score this far.


def shortest(value: float, tolerance: float) -> float:
    """Return the number with the fewest digits within a tolerance of a value."""
    if abs(value) <= tolerance:
        return 0.0
    options = (float(f"{value:.{digits}g}") for digits in range(1, 17))
    return next((option for option in options if abs(option - value) <= tolerance), value)


def _is_one_level(factor: Factor) -> bool:
    feature, low, high, _ = factor
    return (
        high - low < 1.5 * feature.resolution and low in feature.levels and high in feature.levels
    )


class Written(NamedTuple):
    """A tree whose values are ``offset + span *`` those of a term or factor."""

    tree: Tree
    offset: float
    span: float


class Writer:
    """Writes terms for the table's rows ``X``.

    An "unbounded" term lacks the bounds that none of those rows passes, which saves nodes.
    """

    def __init__(self, X: np.ndarray, functions: Collection[str], shapes: Shapes) -> None:
        self._X, self._functions, self.shapes = X, functions, shapes
        self._written: dict[tuple[Term, bool], Written] = {}

    def term(self, term: Term, unbounded: bool) -> Written:
        unbounded = unbounded and not sign_of(term)  # A direction must hold for any new row too.
        if (term, unbounded) not in self._written:
            parts = [self._factor(factor, unbounded, alone=len(term) == 1) for factor in term]
            tree = reduce(partial(combine, "mul"), (part.tree for part in parts))
            span = math.prod(part.span for part in parts)
            self._written[term, unbounded] = Written(tree, parts[0].offset, span)
        return self._written[term, unbounded]

    def nodes(self, term: Term, unbounded: bool) -> int:
        """Return what a term adds to a formula, with its weight."""
        length = len(self.term(term, unbounded).tree)
        return 2 if length == 1 else length + 3

    def model(self, terms: list[Term], coefficients: np.ndarray, unbounded: bool) -> FormulaModel:
        if not terms:
            return formula_model([], coefficients, *np.zeros((3, 0)))
        trees, offsets, spans = zip(*(self.term(term, unbounded) for term in terms), strict=True)
        _, means, scales = design_of(terms, len(terms[0][0].feature.values))
        sizes = np.array(spans)
        return formula_model(
            list(trees), coefficients, offsets + sizes * means, sizes * scales, sizes
        )

    def _factor(self, factor: Factor, unbounded: bool, alone: bool) -> Written:
        feature, low, high, rising = factor
        if factor.is_step:
            return self._step(factor)
        # From one whole number to the next, a ramp reads better as a step.
        if self.shapes.steps and not (unbounded or factor.is_whole) and _is_one_level(factor):
            return self._step(step_near(feature, low, rising))
        span = feature.unit * (high - low)
        tolerance = _RAMP_TOLERANCE * span
        tree = self._rounded(feature, tolerance)
        start, end = (shortest(feature.origin + feature.unit * at, tolerance) for at in (low, high))
        if self.shapes.ramps and not feature.family:
            real = feature.values[: feature.real_rows]
            floor, ceiling = not unbounded or real.min() < low, not unbounded or real.max() > high
            if floor and ceiling and "clip" in self._functions:
                tree = combine("clip", tree, constant(start), constant(end))
            else:
                tree = combine("max", tree, constant(start)) if floor else tree
                tree = combine("min", tree, constant(end)) if ceiling else tree
        if alone:
            return Written(tree, feature.origin + feature.unit * low, span)
        if not rising:
            return Written(combine("sub", constant(end), tree), 0.0, span)
        return Written(combine("sub", tree, constant(start)) if start else tree, 0.0, span)

    def _step(self, factor: Factor) -> Written:
        feature = factor.feature
        gap = 2 * np.abs(feature.levels - factor.low).min()
        tolerance = _STEP_TOLERANCE * feature.unit * gap
        cut = constant(shortest(feature.origin + feature.unit * factor.low, tolerance))
        sides = [self._rounded(feature, tolerance), cut]
        name, other = ("gt", "lt") if factor.rising else ("lt", "gt")
        condition = (
            combine(name, *sides) if name in self._functions else combine(other, *sides[::-1])
        )
        return Written(combine("if", condition, constant(1), constant(0)), 0.0, 1.0)

    def _rounded(self, feature: Feature, tolerance: float) -> Tree:
        """Round an evolved tree as far as keeps its values, but for outliers, within tolerance."""
        if set(feature.tree["value"].tolist()) <= {0, 1}:
            return feature.tree
        options = [rounded(feature.tree, digits) for digits in (2, 3, 4, 5, 6, 8, 11, 17)]
        values = evaluate(options, self._X).clip(feature.origin, feature.origin + feature.unit)
        close = np.abs(values - values[:, -1:]).max(axis=0) <= tolerance
        return options[close.argmax()] if close.any() else feature.tree


def formula_model(
    trees: list[Tree],
    coefficients: np.ndarray,
    means: np.ndarray,
    scales: np.ndarray,
    spans: np.ndarray,
) -> FormulaModel:
    """Return the model with those coefficients for the standardized trees."""
    weights = np.empty_like(coefficients)
    tolerances = (_SCORE_TOLERANCE / spans).tolist()
    for row, (intercept, *slopes) in zip(weights, coefficients.tolist(), strict=True):
        row[:-1] = list(map(shortest, (slopes / scales).tolist(), tolerances))
        row[-1] = shortest(intercept - math.fsum(row[:-1] * means), _SCORE_TOLERANCE)
    return FormulaModel(tuple(trees), weights)
