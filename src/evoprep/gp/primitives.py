"""The one table of symbols: how each is computed, printed and combined with others."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntFlag

from evoprep.gp import elementary
from evoprep.gp.vectors import Vector, where


class Kind(IntFlag):
    """What a symbol gives. A slot for an argument accepts a union of kinds."""

    CONSTANT = 1
    VARIABLE = 2
    FUNCTION = 4
    COMPARISON = 8
    LOGIC = 16
    REAL = CONSTANT | VARIABLE | FUNCTION
    CONDITION = COMPARISON | LOGIC


@dataclass(frozen=True)
class Primitive:
    name: str
    text: str  # It is a NumPy expression of the arguments {0}, {1} and {2}.
    compute: Callable[..., Vector]  # A terminal is given its own number and its column.
    slots: tuple[Kind, ...] = ()
    kind: Kind = Kind.FUNCTION
    precedence: int | None = None  # Only an operator that stands between its arguments has one.


COMPARE, SUM, PRODUCT = range(3)


def _truth(mask: Vector) -> Vector:
    return where(mask, 1.0, -1.0)


def _minimum(a: Vector, b: Vector) -> Vector:
    return where(a < b, a, where(a.equals(a), b, a))


def _maximum(a: Vector, b: Vector) -> Vector:
    return where(a > b, a, where(a.equals(a), b, a))


_ONE = (Kind.REAL,)
_TWO = (Kind.REAL, Kind.REAL)
_POWER = (Kind.VARIABLE, Kind.CONSTANT)
_COMPARISONS = (Kind.COMPARISON, Kind.COMPARISON)

# A symbol is a position in this table, and seeded runs depend on the order: add at the end.
PRIMITIVES = (
    Primitive("constant", "", lambda number, _: number, kind=Kind.CONSTANT),
    Primitive("variable", "", lambda weight, column: weight * column, kind=Kind.VARIABLE),
    Primitive("add", "{0} + {1}", lambda a, b: a + b, _TWO, precedence=SUM),
    Primitive("sub", "{0} - {1}", lambda a, b: a - b, _TWO, precedence=SUM),
    Primitive("mul", "{0} * {1}", lambda a, b: a * b, _TWO, precedence=PRODUCT),
    Primitive("div", "{0} / {1}", lambda a, b: a / b, _TWO, precedence=PRODUCT),
    Primitive("sin", "sin({0})", elementary.sin, _ONE),
    Primitive("cos", "cos({0})", elementary.cos, _ONE),
    Primitive("tan", "tan({0})", elementary.tan, _ONE),
    Primitive("exp", "exp({0})", elementary.exp, _ONE),
    Primitive("log", "log({0})", elementary.log, _ONE),
    Primitive("power", "power({0}, rint({1}))", elementary.power, _POWER),
    Primitive("root", "power({0}, 1 / rint({1}))", elementary.root, _POWER),
    Primitive("gt", "{0} > {1}", lambda a, b: _truth(a > b), _TWO, Kind.COMPARISON, COMPARE),
    Primitive("lt", "{0} < {1}", lambda a, b: _truth(a < b), _TWO, Kind.COMPARISON, COMPARE),
    Primitive("and", "logical_and({0}, {1})", _minimum, _COMPARISONS, Kind.LOGIC),
    Primitive("or", "logical_or({0}, {1})", _maximum, _COMPARISONS, Kind.LOGIC),
    Primitive("not", "logical_not({0})", lambda a: -a, (Kind.COMPARISON,), Kind.LOGIC),
    Primitive(
        "if",
        "where({0}, {1}, {2})",
        lambda condition, a, b: where(condition > 0.0, a, b),
        (Kind.CONDITION, *_TWO),
    ),
    Primitive(
        "protected_div",
        "protected_div({0}, {1})",
        lambda a, b: where(b.equals(0.0), 1.0, a / b),
        _TWO,
    ),
    Primitive("sqrt", "sqrt(abs({0}))", lambda a: abs(a).call("sqrt"), _ONE),
    Primitive("square", "square({0})", lambda a: a * a, _ONE),
    Primitive("asin", "arcsin({0})", elementary.arcsin, _ONE),
    Primitive("acos", "arccos({0})", elementary.arccos, _ONE),
    Primitive("atan", "arctan({0})", elementary.arctan, _ONE),
    Primitive("abs", "abs({0})", abs, _ONE),
    Primitive("min", "minimum({0}, {1})", _minimum, _TWO),
    Primitive("max", "maximum({0}, {1})", _maximum, _TWO),
    Primitive(
        "clip",
        "clip({0}, {1}, {2})",
        lambda a, low, high: _minimum(_maximum(a, low), high),
        (Kind.REAL, *_TWO),
    ),
)

SYMBOLS = {primitive.name: symbol for symbol, primitive in enumerate(PRIMITIVES)}
CONSTANT = SYMBOLS["constant"]
VARIABLE = SYMBOLS["variable"]
