"""Single instructions for compiled code, which Numba lacks or is slow to compile."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from evoprep.core.jit import intrinsic


@intrinsic
def choose(typing: Any, condition: Any, then: Any, otherwise: Any) -> Any:
    """Return ``then if condition else otherwise`` with no branch for the processor to guess."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = builder.select(*values)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    kind = types.unliteral(typing.unify_types(then, otherwise))
    return kind(types.boolean, kind, kind), emit


@intrinsic
def bits_of(typing: Any, number: Any) -> Any:
    """Return the bit pattern of a float."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], ir.IntType(64))

    return types.uint64(types.float64), emit


@intrinsic
def count_ones(typing: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(types.int64), emit


@intrinsic(prefer_literal=True)
def scratch(typing: Any, count: Any) -> Any:
    """Return room on the stack for a constant count of integers, until the function returns."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with builder.goto_entry_block():
            return builder.alloca(cgutils.intp_t, count.literal_value)

    return types.CPointer(types.intp)(count), emit
