"""The loops over rows. A stream is an address, and the bytes from one number to the next.

Each symbol's loop, its kernel, is a function of its own, and is compiled only if it is used.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from evoprep.core.jit import emitted, intrinsic
from evoprep.gp.primitives import PRIMITIVES, SYMBOLS
from evoprep.gp.vectors import LANES, WIDE, Cell, Stream, broadcast, clip, fma, where

_STREAM = types.UniTuple(types.int64, 2)
_INTEGER = ir.IntType(64)
# A kernel takes a terminal's number, a count of vectors, the result's address and three streams.
_KERNEL = ir.FunctionType(ir.VoidType(), [ir.DoubleType(), *[_INTEGER] * 8])


def _stream(builder: ir.IRBuilder, pair: ir.Value) -> Stream:
    return Stream(builder, *cgutils.unpack_tuple(builder, pair))


def _kernel(builder: ir.IRBuilder, name: str) -> None:
    primitive = PRIMITIVES[SYMBOLS[name]]
    number, vectors, address, *rest = builder.function.args
    result = Stream(builder, address, _INTEGER(8), WIDE)
    inputs = [Stream(builder, rest[i], rest[i + 1], WIDE) for i in (0, 2, 4)]
    with cgutils.for_range(builder, vectors) as loop:
        operands = [stream.load(loop.index) for stream in inputs[: len(primitive.slots) or 1]]
        if not primitive.slots:
            operands.insert(0, broadcast(builder, number, WIDE))
        result.store(loop.index, primitive.compute(*operands))
    builder.ret_void()


kernel_address = emitted(_KERNEL, _kernel)


@intrinsic
def run_kernel(
    _: Any, kernel: Any, number: Any, vectors: Any, result: Any, a: Any, b: Any, c: Any
) -> Any:
    """Write a symbol's values on the streams a, b and c to ``result``; a variable reads a."""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> None:
        streams = [part for pair in values[4:] for part in cgutils.unpack_tuple(builder, pair)]
        builder.call(builder.inttoptr(values[0], _KERNEL.as_pointer()), [*values[1:4], *streams])

    integer = types.int64
    return types.void(integer, types.float64, integer, integer, *[_STREAM] * 3), emit


@intrinsic
def take(_: Any, count: Any, values: Any, codes: Any, result: Any) -> Any:
    """Set ``result[i] = values[codes[i]]``. The three are addresses, and a code is a byte."""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> None:
        kinds = _INTEGER, ir.IntType(8), _INTEGER
        pointers = zip(arguments[1:], kinds, strict=True)
        values, codes, result = (builder.inttoptr(at, kind.as_pointer()) for at, kind in pointers)
        end, step = arguments[0], _INTEGER(LANES)
        with cgutils.for_range_slice(builder, _INTEGER(0), end, step) as (start, _):
            for row in (builder.add(start, _INTEGER(lane)) for lane in range(LANES)):
                code = builder.zext(builder.load(builder.gep(codes, [row])), _INTEGER)
                builder.store(builder.load(builder.gep(values, [code])), builder.gep(result, [row]))

    return types.void(*[types.int64] * 4), emit


@intrinsic
def squared_error(
    _: Any, vectors: Any, outputs: Any, targets: Any, low: Any, high: Any, undefined: Any
) -> Any:
    """Sum the squared errors of clipped outputs, in a fixed order.

    An output of NaN counts as ``undefined``. A target of NaN marks padding, which is skipped.
    """

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> ir.Value:
        outputs, targets = (_stream(builder, pair) for pair in values[1:3])
        low, high, undefined = (broadcast(builder, scalar) for scalar in values[3:])
        total = Cell(low.like(0.0))
        with cgutils.for_range(builder, values[0]) as loop:
            output = outputs.load(loop.index)
            output = where(output.equals(output), clip(output, low, high), undefined)
            error = output - targets.load(loop.index)
            error = where(error.equals(error), error, 0.0)
            total.set(fma(error, error, total.get()))
        return total.get().sum()

    return types.float64(types.int64, _STREAM, _STREAM, *[types.float64] * 3), emit
