"""The elementary functions on vectors, within a few units of the last place at any argument.

The system's maths library is several times slower, and its last bit varies between machines.
Coefficients and tables are derived at compile time, in high precision.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from evoprep.gp.vectors import Cell, Vector, clip, fma, if_any, look_up, repeat, where

# Adding this rounds a float to an integer, which is then found in the sum's lowest bits.
_ROUNDER = 1.5 * 2.0**52
_EXPONENT_BIAS = 1023
_MANTISSA_BITS = 52
# Beyond this, three floats of pi no longer reduce an angle exactly enough.
_HUGE_ANGLE = 2.0**42
# The ninth convergent of Lambert's continued fraction: tan x = x P(x²) / Q(x²).
_TAN_P = [term / 34459425 for term in (1, -990, 135135, -4729725, 34459425)]
_TAN_Q = [term / 34459425 for term in (45, -13860, 945945, -16216200, 34459425)]


@cache
def _exact(bits: int = 200) -> Any:
    import mpmath  # It is slow to import, and only compiling needs it.

    context = mpmath.mp.clone()
    context.prec = bits
    return context


def _split(number: Any) -> list[float]:
    """Return three floats that sum to ``number``, to 159 bits."""
    parts = []
    for _ in range(3):
        parts.append(float(number))
        number -= parts[-1]
    return parts


def _polynomial(x: Vector, coefficients: Sequence[float]) -> Vector:
    """Evaluate by Horner's rule, from the highest power."""
    total = x.like(coefficients[0])
    for coefficient in coefficients[1:]:
        total = fma(total, x, coefficient)
    return total


def _fit(function: Callable[[Any], Any], low: float, high: float, terms: int) -> list[float]:
    return [float(term) for term in _exact().chebyfit(function, [low, high], terms)]


@cache
def _odd_tail(name: str, reach: float, terms: int) -> list[float]:
    """Fit P in f(x) = x + x³ P(x²), for x up to ``reach``."""
    function, sqrt = getattr(_exact(), name), _exact().sqrt
    return _fit(lambda s: (function(sqrt(s)) / sqrt(s) - 1) / s, 0, reach * reach, terms)


def _odd_series(x: Vector, name: str, reach: float, terms: int) -> Vector:
    square = x * x
    return x * fma(square, _polynomial(square, _odd_tail(name, reach, terms)), 1.0)


def _two_sum(a: Vector, b: Vector) -> tuple[Vector, Vector]:
    """Return a + b and its rounding error."""
    total = a + b
    share = total - a
    return total, (a - (total - share)) + (b - share)


def _two_product(a: Vector, b: Vector | float) -> tuple[Vector, Vector]:
    """Return a * b and its rounding error."""
    product = a * b
    return product, fma(a, b, -product)


@cache
def _turns_per_unit() -> np.ndarray:
    """For each exponent, the fraction of a turn in the last place of a float, as three floats."""
    exact = _exact(1300)
    turn = 1 / (2 * exact.pi)
    first = -_EXPONENT_BIAS - _MANTISSA_BITS
    return np.array([_split(exact.frac(exact.ldexp(turn, first + e))) for e in range(2048)])


def _wrap(x: Vector) -> tuple[Vector, Vector]:
    """Return a huge angle less its whole turns, as a sum of two floats (Payne and Hanek)."""
    bits = x.as_bits()
    exponent = (bits >> _MANTISSA_BITS) & 2047
    integer_exponent = (_EXPONENT_BIAS + _MANTISSA_BITS) << _MANTISSA_BITS
    units = ((bits & ~(2047 << _MANTISSA_BITS)) | integer_exponent).as_floats()
    first, second, third = (look_up(column, exponent) for column in _turns_per_unit().T)
    whole, whole_error = _two_product(units, first)
    small, small_error = _two_product(units, second)
    turns, first_error = _two_sum(whole - whole.call("rint"), whole_error)
    turns, second_error = _two_sum(turns, small)
    rest = fma(units, third, small_error) + first_error + second_error
    turn, turn_error, _ = _split(2 * _exact().pi)
    angle, angle_error = _two_product(turns, turn)
    return angle, fma(turns, turn_error, fma(rest, turn, angle_error))


def _reduce(x: Vector, steps_per_pi: int, offset: float = 0.0) -> tuple[Vector, Vector]:
    """Write x as (n + offset) steps plus a rest. Return the rest, and n's parity as a sign bit."""
    step = _exact().pi / steps_per_pi

    def subtract_steps(angle: Vector) -> tuple[Vector, Vector]:
        if offset:
            rounded = fma(angle, float(1 / step), -offset) + _ROUNDER
            steps = (rounded - _ROUNDER) + offset
        else:
            rounded = fma(angle, float(1 / step), _ROUNDER)
            steps = rounded - _ROUNDER
        for part in _split(step):
            angle = fma(steps, -part, angle)
        return angle, rounded

    rest, rounded = map(Cell, subtract_steps(x))
    with if_any(abs(x) > _HUGE_ANGLE):
        huge = (abs(x) > _HUGE_ANGLE) & (abs(x) < math.inf)
        angle, error = _wrap(x)
        huge_rest, huge_rounded = subtract_steps(angle)
        rest.set(where(huge, huge_rest + error, rest.get()))
        rounded.set(where(huge, huge_rounded, rounded.get()))
    return rest.get(), rounded.get().as_bits() << 63


def _shifted_sine(x: Vector, offset: float) -> Vector:
    rest, sign = _reduce(x, 1, offset)
    return (_odd_series(rest, "sin", 1.573, 8).as_bits() ^ sign).as_floats()


def sin(x: Vector) -> Vector:
    return where(x.equals(0.0), x, _shifted_sine(x, 0.0))


def cos(x: Vector) -> Vector:
    # Scaled data is full of tiny values, where log(cos(x)) hangs on the last bit.
    return where(abs(x) < 1e-4, fma(x * -0.5, x, 1.0), _shifted_sine(x, -0.5))


def tan(x: Vector) -> Vector:
    rest, parity = _reduce(x, 2)
    square = rest * rest
    sine, cosine = rest * _polynomial(square, _TAN_P), _polynomial(square, _TAN_Q)
    odd = parity.is_negative_integer()
    return where(x.equals(0.0), x, where(odd, -cosine, sine) / where(odd, sine, cosine))


def arctan(x: Vector) -> Vector:
    size = abs(x)
    small, large = size < math.sqrt(2) - 1, size > math.sqrt(2) + 1
    numerator = where(small, size, where(large, -1.0, size - 1.0))
    denominator = where(small, 1.0, where(large, size, size + 1.0))
    start = where(small, 0.0, where(large, math.pi / 2, math.pi / 4))
    return (start + _odd_series(numerator / denominator, "atan", 0.415, 11)).call("copysign", x)


def arcsin(x: Vector) -> Vector:
    return arctan(x / ((1.0 - x) * (x + 1.0)).call("sqrt"))


def arccos(x: Vector) -> Vector:
    return arctan(((1.0 - x) / (x + 1.0)).call("sqrt")) * 2.0


@cache
def _exp_tail() -> list[float]:
    """Fit P in exp x = 1 + x + x² P(x). An even count keeps the fit's nodes away from zero."""
    return _fit(lambda x: (_exact().exp(x) - 1 - x) / (x * x), -0.347, 0.347, 12)


def exp(x: Vector) -> Vector:
    ln2, ln2_error, _ = _split(+_exact().ln2)
    x = clip(x, -746.0, 710.0)
    rounder = _ROUNDER + _EXPONENT_BIAS
    doublings = fma(x, 1 / ln2, _ROUNDER) - _ROUNDER
    rest = fma(doublings, -ln2, x)
    # Rounding errors are carried along, since the sine of a large power magnifies its last bit.
    head = rest + 1.0
    tail = fma(rest * rest, _polynomial(rest, _exp_tail()), (1.0 - head) + rest)
    power = head + fma(doublings * -ln2_error, head + tail, tail)
    # The power of two is split into two factors, since one could overflow before the result does.
    half = fma(doublings, 0.5, rounder)
    other_half = (doublings - (half - rounder)) + rounder
    for exponent in (half, other_half):
        power = power * (exponent.as_bits() << _MANTISSA_BITS).as_floats()
    return power


def log(x: Vector) -> Vector:
    subnormal = x < 2.0**-1022
    bits = where(subnormal, x * 2.0**54, x).as_bits()
    # Take out the power of two that leaves a mantissa between √½ and √2.
    one, lowest = (int(np.float64(number).view(np.int64)) for number in (1, math.sqrt(0.5)))
    biased = (bits + (one - lowest)) >> _MANTISSA_BITS
    mantissa = (bits - (biased << _MANTISSA_BITS) + one).as_floats()
    exponent = (biased | x.like(_ROUNDER).as_bits()).as_floats()
    exponent -= where(subnormal, _ROUNDER + _EXPONENT_BIAS + 54, _ROUNDER + _EXPONENT_BIAS)
    half = _odd_series((mantissa - 1.0) / (mantissa + 1.0), "atanh", 0.172, 7)
    result = where(x < math.inf, fma(exponent, float(_exact().ln2), half + half), x)
    return where(x > 0.0, result, where(x.equals(0.0), -math.inf, math.nan))


def power(x: Vector, exponent: Vector) -> Vector:
    """Return x to the rounded exponent, by repeated squaring in twice the precision."""
    exponent = exponent.call("rint")
    zero = x.like(0.0)
    base = where(exponent < 0.0, 1.0 / x, x)
    square, square_error = Cell(base), Cell(where(exponent < 0.0, fma(-base, x, 1.0) * base, zero))
    total, total_error, remaining = Cell(x.like(1.0)), Cell(zero), Cell(abs(exponent))

    def multiply_by_square(factor: Cell, factor_error: Cell, wanted: Vector) -> None:
        product, error = _two_product(factor.get(), square.get())
        error = fma(factor.get(), square_error.get(), fma(factor_error.get(), square.get(), error))
        factor.set(where(wanted, product, factor.get()))
        factor_error.set(where(wanted, error, factor_error.get()))

    def use_lowest_bit() -> Vector:
        half = remaining.get() * 0.5
        remaining.set(half.call("floor"))
        more = (remaining.get() > 0.0) & (half < math.inf)
        multiply_by_square(total, total_error, half > remaining.get())
        multiply_by_square(square, square_error, more)
        return more

    repeat(x.builder, use_lowest_bit)
    ordinary = (abs(total.get()) > 0.0) & (abs(total_error.get()) < math.inf)
    return where(ordinary, total.get() + total_error.get(), total.get())


def root(x: Vector, degree: Vector) -> Vector:
    """Return x to the power of one over the rounded degree, with C's special cases."""
    exponent = 1.0 / degree.call("rint")
    size = where(abs(x).equals(1.0), 1.0, exp(log(abs(x)) * exponent))
    undefined = (x < 0.0) & (x > -math.inf) & (abs(exponent) < 1.0)
    result = where(undefined, math.nan, size)
    return where(exponent.equals(1.0), x, where(exponent.equals(-1.0), 1.0 / x, result))
