"""What the forest needs of vector lanes beyond ``core.lanes``: integers, bits and shuffles."""

from typing import Any

from llvmlite import ir
from numba import types

from evoprep.core.jit import intrinsic


def _filled(builder: Any, word: Any, vector: Any) -> Any:
    """Fill a vector with copies of 32 bits. Lanes of 16 bits need their number in both halves."""
    words = ir.VectorType(word.type, vector.count * vector.element.width // 32)
    first = builder.insert_element(words(None), word, word.type(0))
    return builder.bitcast(builder.shuffle_vector(first, first, words(None)), vector)


@intrinsic
def set_where(typing: Any, lanes: Any, mask: Any, word: Any) -> Any:
    """Return the lanes with a word's number wherever the mask is negative."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        is_set = builder.icmp_signed("<", values[1], values[1].type(None))
        return builder.select(is_set, _filled(builder, values[2], values[0].type), values[0])

    return lanes(lanes, mask, word), emit


@intrinsic
def add_above(typing: Any, tallies: Any, amount: Any, rank: Any, cuts: Any) -> Any:
    """Return ``tallies + amount * (rank > cuts)``, where ``amount`` and ``rank`` are words."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        amounts, ranks = (_filled(builder, word, values[0].type) for word in values[1:3])
        above = builder.sext(builder.icmp_signed(">", ranks, values[3]), amounts.type)
        return builder.add(values[0], builder.and_(above, amounts))

    return tallies(tallies, amount, rank, cuts), emit


@intrinsic
def count_at(typing: Any, tallies: Any, shift: Any, mask: Any, like: Any) -> Any:
    """Return ``tallies >> shift & mask``, as floats ``like`` the last argument."""

    def emit(context: Any, builder: Any, signature: Any, lanes: Any) -> Any:
        counts = builder.and_(
            builder.lshr(builder.zext(lanes[0], lanes[1].type), lanes[1]), lanes[2]
        )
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
