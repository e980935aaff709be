"""Vector arithmetic that reads like NumPy and emits LLVM instructions.

Code that takes a ``Vector`` runs once, at compile time. Every operation here is exactly rounded
by IEEE 754 and the width is fixed, so any processor computes the same bits.
Nothing here imports Numba, which a program that only reads or prints formulas can do without.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from llvmlite import ir

LANES = 8

_INDEX = ir.IntType(32)
_FLOATS = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(64), LANES)


@dataclass(frozen=True, eq=False)
class Vector:
    """Eight floats, their eight bit patterns, or eight truth values."""

    builder: ir.IRBuilder
    value: ir.Value

    def like(self, other: Vector | float) -> Vector:
        """Return a number as a vector of this one's type; a vector stays as it is."""
        if isinstance(other, Vector):
            return other
        return Vector(self.builder, ir.Constant(self.value.type, [other] * LANES))

    def _combine(self, instruction: str, other: Vector | float) -> Vector:
        emit = getattr(self.builder, instruction)
        return Vector(self.builder, emit(self.value, self.like(other).value))

    def _compare(self, relation: str, other: Vector | float) -> Vector:
        value = self.builder.fcmp_ordered(relation, self.value, self.like(other).value)
        return Vector(self.builder, value)

    def call(self, name: str, *others: Vector | float) -> Vector:
        """Apply one of LLVM's intrinsics, such as ``sqrt``, ``rint`` or ``copysign``."""
        values = [self.value, *(self.like(other).value for other in others)]
        signature = ir.FunctionType(_FLOATS, [_FLOATS] * len(values))
        function = self.builder.module.declare_intrinsic(f"llvm.{name}.v{LANES}f64", (), signature)
        return Vector(self.builder, self.builder.call(function, values))

    def __add__(self, other: Vector | float) -> Vector:
        return self._combine("fadd" if self.value.type == _FLOATS else "add", other)

    def __sub__(self, other: Vector | float) -> Vector:
        return self._combine("fsub" if self.value.type == _FLOATS else "sub", other)

    def __mul__(self, other: Vector | float) -> Vector:
        return self._combine("fmul", other)

    def __truediv__(self, other: Vector | float) -> Vector:
        return self._combine("fdiv", other)

    def __rsub__(self, other: float) -> Vector:
        return self.like(other) - self

    def __rtruediv__(self, other: float) -> Vector:
        return self.like(other) / self

    def __neg__(self) -> Vector:
        return Vector(self.builder, self.builder.fneg(self.value))

    def __abs__(self) -> Vector:
        return self.call("fabs")

    def __and__(self, other: Vector | int) -> Vector:
        return self._combine("and_", other)

    def __or__(self, other: Vector | int) -> Vector:
        return self._combine("or_", other)

    def __xor__(self, other: Vector | int) -> Vector:
        return self._combine("xor", other)

    def __lshift__(self, places: int) -> Vector:
        return self._combine("shl", places)

    def __rshift__(self, places: int) -> Vector:
        return self._combine("lshr", places)

    def __lt__(self, other: Vector | float) -> Vector:
        return self._compare("<", other)

    def __gt__(self, other: Vector | float) -> Vector:
        return self._compare(">", other)

    def equals(self, other: Vector | float) -> Vector:
        return self._compare("==", other)

    def is_negative_integer(self) -> Vector:
        return Vector(self.builder, self.builder.icmp_signed("<", self.value, self.like(0).value))

    def as_bits(self) -> Vector:
        return Vector(self.builder, self.builder.bitcast(self.value, _INTEGERS))

    def as_floats(self) -> Vector:
        return Vector(self.builder, self.builder.bitcast(self.value, _FLOATS))

    def lanes(self) -> list[ir.Value]:
        return [self.builder.extract_element(self.value, _INDEX(lane)) for lane in range(LANES)]

    def sum(self) -> ir.Value:
        sums = self.lanes()
        while len(sums) > 1:
            sums = [self.builder.fadd(a, b) for a, b in zip(sums[::2], sums[1::2], strict=True)]
        return sums[0]


def fma(a: Vector, b: Vector | float, c: Vector | float) -> Vector:
    """Return a * b + c, rounded once."""
    return a.call("fma", b, c)


def where(mask: Vector, chosen: Vector | float, otherwise: Vector | float) -> Vector:
    floats = Vector(mask.builder, ir.Constant(_FLOATS, None))
    value = mask.builder.select(mask.value, floats.like(chosen).value, floats.like(otherwise).value)
    return Vector(mask.builder, value)


def clip(x: Vector, low: Vector | float, high: Vector | float) -> Vector:
    """Limit x to a range; NaN stays NaN."""
    x = where(x < low, low, x)
    return where(x > high, high, x)


def from_lanes(builder: ir.IRBuilder, scalars: Sequence[ir.Value]) -> Vector:
    value = ir.Constant(_FLOATS, ir.Undefined)
    for lane, scalar in enumerate(scalars):
        value = builder.insert_element(value, scalar, _INDEX(lane))
    return Vector(builder, value)


def broadcast(builder: ir.IRBuilder, scalar: ir.Value) -> Vector:
    return from_lanes(builder, [scalar] * LANES)


def look_up(table: np.ndarray, positions: Vector) -> Vector:
    """Return ``table[positions]``; the table becomes part of the compiled code."""
    builder = positions.builder
    content = ir.Constant(ir.ArrayType(ir.DoubleType(), len(table)), table.tolist())
    module = builder.module
    stored = ir.GlobalVariable(module, content.type, module.get_unique_name("table"))
    stored.linkage, stored.global_constant, stored.initializer = "internal", True, content
    cells = [builder.gep(stored, [_INDEX(0), position]) for position in positions.lanes()]
    return from_lanes(builder, [builder.load(cell) for cell in cells])


class Cell:
    """A vector that can be assigned to inside a branch or a loop."""

    def __init__(self, initial: Vector) -> None:
        self._builder = initial.builder
        with self._builder.goto_entry_block():
            self._pointer = self._builder.alloca(initial.value.type)
        self.set(initial)

    def get(self) -> Vector:
        return Vector(self._builder, self._builder.load(self._pointer))

    def set(self, vector: Vector) -> None:
        self._builder.store(vector.value, self._pointer)


def _any(mask: Vector) -> ir.Value:
    packed = mask.builder.bitcast(mask.value, ir.IntType(LANES))
    return mask.builder.icmp_unsigned("!=", packed, packed.type(0))


@contextmanager
def if_any(mask: Vector) -> Iterator[None]:
    """Run the block in the rare case that some lane is true."""
    with mask.builder.if_then(_any(mask), likely=False):
        yield


def repeat(builder: ir.IRBuilder, step: Callable[[], Vector]) -> None:
    """Run ``step``, and again for as long as some lane of what it returns is true."""
    body, end = builder.append_basic_block("repeat"), builder.append_basic_block("repeated")
    builder.branch(body)
    builder.position_at_end(body)
    builder.cbranch(_any(step()), body, end)
    builder.position_at_end(end)


@dataclass(frozen=True)
class Stream:
    """Consecutive vectors in memory. With a stride of zero it repeats one vector."""

    builder: ir.IRBuilder
    address: ir.Value
    stride: ir.Value  # in bytes

    def _pointer(self, position: ir.Value) -> ir.Value:
        start = self.builder.inttoptr(self.address, ir.IntType(8).as_pointer())
        byte = self.builder.gep(start, [self.builder.mul(position, self.stride)])
        return self.builder.bitcast(byte, _FLOATS.as_pointer())

    def load(self, position: ir.Value) -> Vector:
        return Vector(self.builder, self.builder.load(self._pointer(position), align=8))

    def store(self, position: ir.Value, vector: Vector) -> None:
        self.builder.store(vector.value, self._pointer(position), align=8)
