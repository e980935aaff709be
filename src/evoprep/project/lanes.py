"""A Numba type for LANES float32 numbers that move through the processor together.

A perceptron's every step waits for the one before, so one perceptron cannot be vectorised, but
many can be trained side by side. LLVM does not find that form in plain loops, hence this type.
Each lane gets exactly the arithmetic of a scalar float32, on any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

# Four AVX2 registers: enough independent work to fill the wait for each step.
LANES = 32

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
# Numba's annotations would have callers pass the typing context.
intrinsic: Any = extending.intrinsic


def empty_columns(n_rows: int, n_dimensions: int) -> np.ndarray:
    """Return zeros, as rows × dimensions × lanes, with no vector across two cache lines."""
    size = n_rows * n_dimensions * LANES
    memory = np.zeros(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // memory.itemsize
    return memory[start : start + size].reshape(n_rows, n_dimensions, LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _define_operator(symbol: Callable, instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda a, b: _lanes if a == b == _lanes else None)
    lower_builtin(symbol, _lanes, _lanes)(
        lambda context, builder, signature, operands: getattr(builder, instruction)(*operands)
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Point to the vector ``array[i, j, :]``, given the arguments ``array, i, j``."""
    array_type = signature.args[0]
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = [*arguments[1:3], context.get_constant(types.intp, 0)]
    first = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(first, _VECTOR.as_pointer())


@intrinsic
def load(typing: Any, array: Any, i: Any, j: Any) -> Any:
    """Return ``array[i, j, :]`` of a C-ordered float32 array whose last axis is the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(array, types.intp, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, i: Any, j: Any, value: Any) -> Any:
    """Set ``array[i, j, :]``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, types.intp, _lanes), emit


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """Put one number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _lanes(types.float32), emit


def _selector(comparison: str) -> Any:
    @intrinsic
    def select(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.select(builder.fcmp_ordered(comparison, *arguments[:2]), *arguments[2:])

        return _lanes(_lanes, _lanes, _lanes, _lanes), emit

    return select


# where_greater(a, b, then, otherwise) is np.where(a > b, then, otherwise).
where_greater = _selector(">")
where_equal = _selector("==")


@intrinsic
def add_product(typing: Any, total: Any, a: Any, b: Any) -> Any:
    """Return ``total + a * b``, fused where the processor can. Only for exact products."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_VECTOR, [_VECTOR] * 3), f"llvm.fmuladd.v{LANES}f32"
        )
        return builder.call(function, [*arguments[1:], arguments[0]])

    return _lanes(_lanes, _lanes, _lanes), emit


@intrinsic
def all_zero(typing: Any, value: Any) -> Any:
    """Tell whether every lane is zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = ir.IntType(LANES)
        nonzero = builder.fcmp_unordered("!=", arguments[0], _VECTOR(None))
        return builder.icmp_unsigned("==", builder.bitcast(nonzero, bits), bits(0))

    return types.boolean(_lanes), emit
