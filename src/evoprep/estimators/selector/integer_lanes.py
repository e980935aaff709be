"""What the forest needs of vector lanes beyond ``core.lanes``: integers, bits and shuffles."""

from typing import Any

from llvmlite import ir
from numba import types

from evoprep.core.jit import intrinsic


@intrinsic
def add_above(typing: Any, tallies: Any, amounts: Any, values: Any, cuts: Any) -> Any:
    """Return ``tallies + amounts * (values > cuts)``."""

    def emit(context: Any, builder: Any, signature: Any, lanes: Any) -> Any:
        above = builder.fcmp_ordered(">", lanes[2], lanes[3])
        return builder.select(above, builder.add(lanes[0], lanes[1]), lanes[0])

    return tallies(tallies, amounts, values, cuts), emit


@intrinsic
def count_at(typing: Any, tallies: Any, shift: Any, mask: Any, like: Any) -> Any:
    """Return ``tallies >> shift & mask``, as floats ``like`` the last argument."""

    def emit(context: Any, builder: Any, signature: Any, lanes: Any) -> Any:
        counts = builder.and_(builder.lshr(lanes[0], lanes[1]), lanes[2])
        return builder.sitofp(counts, lanes[3].type)

    return like(tallies, shift, mask, like), emit


@intrinsic
def lanes_equal(typing: Any, a: Any, b: Any) -> Any:
    """Return an integer with a bit for each lane, set where the two are equal."""

    def emit(context: Any, builder: Any, signature: Any, lanes: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("==", *lanes), ir.IntType(a.width))
        return builder.zext(bits, ir.IntType(64))

    return types.uint64(a, b), emit


@intrinsic
def first_of(typing: Any, lanes: Any, bits: Any) -> Any:
    """Return the number in the first lane whose bit is set."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(values[0], builder.cttz(values[1], ir.IntType(1)(0)))

    return lanes.dtype(lanes, bits), emit


@intrinsic
def reordered(typing: Any, lanes: Any, order: Any) -> Any:
    """Return eight lanes in the order that the hexadecimal digits give, the last digit first."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result, vector = values[0], values[1].type
        digits = builder.lshr(values[1], vector(list(range(0, 32, 4))))
        sources = builder.and_(digits, vector([7] * 8))
        for lane in map(ir.IntType(32), range(8)):
            number = builder.extract_element(values[0], builder.extract_element(sources, lane))
            result = builder.insert_element(result, number, lane)
        return result

    return lanes(lanes, order), emit
