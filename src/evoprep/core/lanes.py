"""A Numba type for a few floats that move through the processor together, in lanes.

LLVM vectorises long loops by itself, but it will not keep a short vector of running sums in
registers. Lanes support ``+ - * /`` with each other and with plain numbers. Each lane gets exactly
the arithmetic of a scalar, so results are the same on every processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from evoprep.core.jit import intrinsic


class _Lanes(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(name=f"Lanes({dtype}, {width})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def _pick(builder: Any, vector: Any, positions: Any) -> Any:
    mask = ir.VectorType(ir.IntType(32), len(positions))(list(positions))
    return builder.shuffle_vector(vector, vector, mask)


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, lanes: _Lanes) -> Any:
    if isinstance(kind, _Lanes):
        return value
    number = context.cast(builder, value, kind, lanes.dtype)
    first = builder.insert_element(context.get_value_type(lanes)(None), number, ir.IntType(32)(0))
    return _pick(builder, first, [0] * lanes.width)


def _lanes_among(*kinds: Any) -> _Lanes | None:
    return next((kind for kind in kinds if isinstance(kind, _Lanes)), None)


def _lane_by_lane(build: Callable) -> Callable:
    """Emit ``build(builder, *operands)``, with each plain number copied to every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(values, signature.args, strict=True)
        lanes = signature.return_type
        return build(builder, *(_as_lanes(context, builder, *each, lanes) for each in operands))

    return emit


def _llvm_function(name: str) -> Callable:
    def build(builder: Any, *vectors: Any) -> Any:
        vector = vectors[0].type
        function = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(vector, [vector] * len(vectors)),
            f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}",
        )
        return builder.call(function, vectors)

    return _lane_by_lane(build)


for _symbol, _instruction in {
    operator.add: ir.IRBuilder.fadd,
    operator.iadd: ir.IRBuilder.fadd,
    operator.sub: ir.IRBuilder.fsub,
    operator.mul: ir.IRBuilder.fmul,
    operator.truediv: ir.IRBuilder.fdiv,
}.items():
    type_callable(_symbol)(lambda _: lambda a, b: _lanes_among(a, b))
    for _operands in [(_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)]:
        lower_builtin(_symbol, *_operands)(_lane_by_lane(_instruction))


@intrinsic(prefer_literal=True)
def spread(typing: Any, number: Any, width: Any) -> Any:
    """Put a float32 or float64 in each of ``width`` lanes: a constant, and a power of two."""
    lanes = _Lanes(number, width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_lanes(context, builder, values[0], number, lanes)

    return lanes(number, width), emit


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: _Lanes) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, values[0])
    parts = zip(cgutils.unpack_tuple(builder, values[1]), index_type, strict=True)
    index = [context.cast(builder, part, kind, types.intp) for part, kind in parts]
    first = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(first, context.get_value_type(lanes).as_pointer())


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, index: Any, width: Any) -> Any:
    """Read ``width`` neighbours of a C-ordered array, from the tuple ``index`` onwards."""
    lanes = _Lanes(array.dtype, width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, lanes), align=4)

    return lanes(array, index, width), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write lanes where ``load`` would read them."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, lanes), align=4)

    return types.void(array, index, lanes), emit


def _where(relation: str) -> Any:
    def build(builder: Any, *vectors: Any) -> Any:
        return builder.select(builder.fcmp_ordered(relation, *vectors[:2]), *vectors[2:])

    @intrinsic
    def where(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        lanes: Any = _lanes_among(a, b, then, otherwise)
        return lanes(a, b, then, otherwise), _lane_by_lane(build)

    return where


# where_greater(a, b, then, otherwise) is np.where(a > b, then, otherwise).
where_greater = _where(">")
where_equal = _where("==")


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, addend: Any) -> Any:
    """Return ``a * b + addend``, rounded once."""
    return addend(a, b, addend), _llvm_function("fma")


@intrinsic
def square_root(typing: Any, lanes: Any) -> Any:
    return lanes(lanes), _llvm_function("sqrt")


def _reduction(combine: Callable) -> Callable:
    """Emit code that combines one half of the lanes with the other until one lane is left."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        while half := vector.type.count // 2:
            halves = [_pick(builder, vector, range(start, start + half)) for start in (0, half)]
            vector = combine(builder, *halves)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return emit


@intrinsic
def lane_sum(typing: Any, lanes: Any) -> Any:
    return lanes.dtype(lanes), _reduction(ir.IRBuilder.fadd)


@intrinsic
def lane_max(typing: Any, lanes: Any) -> Any:
    def larger(builder: Any, a: Any, b: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), a, b)

    return lanes.dtype(lanes), _reduction(larger)
