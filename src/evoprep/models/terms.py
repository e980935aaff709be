"""The shape of a term: its factors, where it bends, and what it says in words."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from evoprep.core.names import in_a_row, quote
from evoprep.gp.formulas import to_text
from evoprep.gp.primitives import CONSTANT, PRIMITIVES, SYMBOLS
from evoprep.gp.programs import Tree, arguments, combine
from evoprep.models.features import Feature, feature_names, first_day
from evoprep.reading.schema import Column, Schema

_BENDING = [SYMBOLS[name] for name in ("clip", "min", "max", "gt", "lt")]
_YEARS = " year(s)"  # This unit marks a date.
_NOTICEABLE = 0.3  # An endless slope is told for a step that moves the log-odds about this far.


def split(tree: Tree, *functions: str) -> Iterator[Tree]:
    """Yield the branches that these functions join, such as a product's factors."""
    unopened = [tree]
    while unopened:
        if PRIMITIVES[unopened[-1][0]["symbol"]].name in functions:
            unopened += arguments(unopened.pop())[::-1]
        else:
            yield unopened.pop()


def _opened(tree: Tree) -> tuple[Any, ...]:
    """Return the first node's name, and its branches or numbers. Constants become floats."""
    symbol, _, _, feature, value = tree[0].item()
    branches = (b["value"].item() if b[0]["symbol"] == CONSTANT else b for b in arguments(tree))
    return PRIMITIVES[symbol].name, *(list(branches) or (feature, value))


def just_above(values: Any) -> Any:
    return values + 1e-12 * np.where(values, np.abs(values), 1)


def knots(terms: Iterable[Tree], position: int | None) -> dict[float, bool]:
    """Return the values of a feature where a term bends or jumps, and whether just above them."""
    found: dict[float, bool] = {}
    for term in terms:
        for at in np.flatnonzero(np.isin(term["symbol"], _BENDING)):
            name, *operands = _opened(term[at:])
            bounds = [each for each in operands if isinstance(each, float)]
            for side, each in enumerate(operands):
                match isinstance(each, float) or _opened(each):
                    case "variable", feature, weight if feature == position and weight:
                        is_above = name == ("gt", "lt", None)[side]
                        found |= {bound / weight: is_above for bound in bounds}
    return found


@dataclass(frozen=True)
class _Ramp:
    """A factor that follows a quantity between two bounds."""

    quantity: Tree
    low: float = -math.inf
    high: float = math.inf
    rising: bool = True
    from_zero: bool = False  # It has both bounds, and is 0 at the one where it starts.

    @classmethod
    def of(cls, factor: Tree) -> "_Ramp":
        zero, rising = 0.0, True
        match _opened(factor):
            case "sub", float(zero), np.ndarray() as factor:
                rising = False
            case "sub", np.ndarray() as factor, float(zero):
                pass
        low, high, quantity = -math.inf, math.inf, factor
        while True:
            match _opened(quantity):
                case "clip", np.ndarray() as quantity, float(floor), float(ceiling):
                    low, high = max(low, floor), min(high, ceiling)
                case "max", np.ndarray() as quantity, float(floor):
                    low = max(low, floor)
                case "min", np.ndarray() as quantity, float(ceiling):
                    high = min(high, ceiling)
                case _:
                    from_zero = high - low < math.inf and zero == (low if rising else high)
                    return cls(quantity, low, high, rising, from_zero)


class Wording:
    """Puts terms into sentences, in the names and units of the user's columns."""

    def __init__(self, features: Sequence[Feature], schema: Schema) -> None:
        self._features, self._names = features, feature_names(features)
        self._columns = schema.columns

    def sentence(self, term: Tree, weight: float, odds: str) -> str:
        """Say what a term does to the odds in whose logarithm it has this weight."""
        factors = [(each, self._condition(each)) for each in split(term, "mul")]
        others = [each for each, condition in factors if not condition]
        ramps = list(map(_Ramp.of, others))
        if len(ramps) > 1 and not all(ramp.from_zero for ramp in ramps):
            ramps = [_Ramp(reduce(partial(combine, "mul"), others))]
        changes = []
        for ramp in ramps:
            change, weight = self._change(ramp, weight)
            changes.append(change)
        conditions = in_a_row([condition for _, condition in factors if condition])
        clauses = filter(None, [in_a_row(changes), conditions and f"if {conditions}"])
        times = _number(float(f"{math.exp(min(abs(weight), 700)):.3g}"))
        verb = "divided" if weight < 0 else "multiplied"
        return f"The odds of {odds} are {verb} by {times} {', '.join(clauses)}."

    def _condition(self, factor: Tree, negation: str = "") -> str | None:
        """Say when a factor is 1, if it is otherwise 0."""
        match _opened(factor):
            case "sub", float(1.0), np.ndarray() as inner if not negation:
                return self._condition(inner, "not ")
            case "clip", np.ndarray() as inner, float(0.0), float(1.0):
                return self._condition(inner, negation)
            case "if", test, float(1.0), float(0.0):
                match _opened(test):
                    case "gt" | "lt" as sign, np.ndarray() as quantity, float(cut):
                        name, unit, scale = self._quantity(quantity)
                        is_above, cut = (sign == "gt") == (scale > 0), cut / scale
                        side = "above" if is_above else "below"
                        if unit == _YEARS:
                            side, cut = (
                                ("on or after", just_above(cut)) if is_above else ("before", cut)
                            )
                        return f"{name} is {negation}{side} {_value(cut, unit)}"
        parts = [_opened(part) for part in split(factor, "add")]
        if any(part[0] != "variable" or part[2] != 1 for part in parts):
            return None
        features = [self._features[part[1]] for part in parts]
        kinds, name = {each.kind for each in features}, features[0].column
        if len(parts) == 1 and kinds == {"number"} and self._columns.get(name, Column()).yes_no:
            return f"{name} is {'0 (no)' if negation else '1 (yes)'}"
        if {each.column for each in features} != {name} or kinds - {"category", "other", "gap"}:
            return None
        named = [quote(text) for f in features if f.kind == "category" for text in f.categories]
        named[6:] = [f"one of {len(named) - 6} more"] if len(named) > 7 else named[6:]
        named += ["rare"] * ("other" in kinds) + ["empty"] * ("gap" in kinds)
        return f"{name} is {negation}{' or '.join(named)}"

    def _change(self, ramp: _Ramp, weight: float) -> tuple[str, float]:
        """Describe a change of a ramp's quantity, and return its effect on the log-odds."""
        name, unit, scale = self._quantity(ramp.quantity)
        rises = ramp.rising == (scale > 0)
        ends = sorted((ramp.low / scale, ramp.high / scale), reverse=not rises)
        pairs = zip(("from", "to"), ends, strict=True)
        way = "".join(f" {word} {_value(end, unit)}" for word, end in pairs if math.isfinite(end))
        motion, slope = f"{name} {'rises' if rises else 'falls'}{way}", weight * abs(scale)
        if math.isfinite(span := abs(ends[1] - ends[0])):
            return f"as {motion}", slope * span
        step = 10.0 ** math.floor(math.log10(_NOTICEABLE / abs(slope or 1)) + 0.5)
        step = max(step, 1) if abs(slope) < 10 * _NOTICEABLE else step
        return f"for each {_number(step)}{unit} that {motion}", slope * step

    def _quantity(self, tree: Tree) -> tuple[str, str, float]:
        """Return a tree's name and unit, and its value at one of that unit."""
        match _opened(tree):
            case "variable", at, weight if weight and self._features[at].column in self._columns:
                column = self._columns[self._features[at].column]
                if self._features[at].kind == "year":
                    return self._features[at].column, _YEARS, weight
                if column.unit == "%":
                    return self._names[at], "%", weight / 100
                unit = "s" if column.kind == "duration" else column.unit
                return self._names[at], f" {unit}".rstrip(), weight
        return to_text(tree, self._names), "", 1.0


def _value(value: float, unit: str) -> str:
    return str(first_day(value)) if unit == _YEARS else _number(value) + unit


def _number(value: float) -> str:
    """Group the thousands of all numbers but those that may be years."""
    return f"{value + 0.0:{',' * (abs(value) >= 1e4)}.12g}"
