"""Vector arithmetic that reads like NumPy and emits LLVM instructions.

Code that takes a ``Vector`` runs once, at compile time. Every operation here is exactly rounded
by IEEE 754 and the width is fixed, so any processor computes the same bits.
Nothing here imports Numba, which a program that only reads or prints formulas can do without.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from llvmlite import ir

LANES = 8
# Primitives take several vectors at once, since each step of a polynomial waits for the one before.
WIDE = 2 * LANES

_INDEX, _FLOAT = ir.IntType(32), ir.DoubleType()


@dataclass(frozen=True, eq=False)
class Vector:
    """A few floats, their bit patterns, or as many truth values."""

    builder: ir.IRBuilder
    value: ir.Value

    @property
    def width(self) -> int:
        return self.value.type.count

    def _of(self, element: ir.Type) -> ir.VectorType:
        return ir.VectorType(element, self.width)

    def like(self, other: Vector | float) -> Vector:
        """Return a number as a vector of this one's type; a vector stays as it is."""
        if isinstance(other, Vector):
            return other
        return Vector(self.builder, ir.Constant(self.value.type, [other] * self.width))

    def _combine(self, instruction: str, other: Vector | float) -> Vector:
        emit = getattr(self.builder, instruction)
        return Vector(self.builder, emit(self.value, self.like(other).value))

    def _compare(self, relation: str, other: Vector | float) -> Vector:
        value = self.builder.fcmp_ordered(relation, self.value, self.like(other).value)
        return Vector(self.builder, value)

    def call(self, name: str, *others: Vector | float) -> Vector:
        """Apply one of LLVM's intrinsics, such as ``sqrt``, ``rint`` or ``copysign``."""
        values = [self.value, *(self.like(other).value for other in others)]
        signature = ir.FunctionType(self.value.type, [self.value.type] * len(values))
        full_name = f"llvm.{name}.v{self.width}f64"
        function = self.builder.module.declare_intrinsic(full_name, (), signature)
        return Vector(self.builder, self.builder.call(function, values))

    def __add__(self, other: Vector | float) -> Vector:
        return self._combine("fadd" if self.value.type.element == _FLOAT else "add", other)

    def __sub__(self, other: Vector | float) -> Vector:
        return self._combine("fsub" if self.value.type.element == _FLOAT else "sub", other)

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
        return Vector(self.builder, self.builder.bitcast(self.value, self._of(ir.IntType(64))))

    def as_floats(self) -> Vector:
        return Vector(self.builder, self.builder.bitcast(self.value, self._of(_FLOAT)))

    def lanes(self) -> list[ir.Value]:
        return [self.builder.extract_element(self.value, _INDEX(i)) for i in range(self.width)]

    def sum(self) -> ir.Value:
        sums = self.lanes()
        while len(sums) > 1:
            sums = [self.builder.fadd(a, b) for a, b in zip(sums[::2], sums[1::2], strict=True)]
        return sums[0]


def fma(a: Vector, b: Vector | float, c: Vector | float) -> Vector:
    """Return a * b + c, rounded once."""
    return a.call("fma", b, c)


def where(mask: Vector, chosen: Vector | float, otherwise: Vector | float) -> Vector:
    floats = Vector(mask.builder, ir.Constant(mask._of(_FLOAT), None))
    value = mask.builder.select(mask.value, floats.like(chosen).value, floats.like(otherwise).value)
    return Vector(mask.builder, value)


def clip(x: Vector, low: Vector | float, high: Vector | float) -> Vector:
    """Limit x to a range; NaN stays NaN."""
    x = where(x < low, low, x)
    return where(x > high, high, x)


def broadcast(builder: ir.IRBuilder, scalar: ir.Value, width: int = LANES) -> Vector:
    first = builder.insert_element(ir.VectorType(_FLOAT, width)(None), scalar, _INDEX(0))
    return Vector(builder, builder.shuffle_vector(first, first, ir.VectorType(_INDEX, width)(None)))


def look_up(table: np.ndarray, positions: Vector) -> Vector:
    """Return ``table[positions]``; the table becomes part of the compiled code."""
    builder, module = positions.builder, positions.builder.module
    content = ir.Constant(ir.ArrayType(ir.IntType(8), table.nbytes), bytearray(table.tobytes()))
    stored = ir.GlobalVariable(module, content.type, module.get_unique_name("table"))
    stored.linkage, stored.global_constant, stored.initializer = "internal", True, content
    stored.align = table.itemsize
    start, found = builder.bitcast(stored, _FLOAT.as_pointer()), positions._of(_FLOAT)(None)
    for lane, position in enumerate(positions.lanes()):
        entry = builder.load(builder.gep(start, [position]))
        found = builder.insert_element(found, entry, _INDEX(lane))
    return Vector(builder, found)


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
    packed = mask.builder.bitcast(mask.value, ir.IntType(mask.width))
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
    stride: ir.Value  # It counts the bytes from one number to the next.
    width: int = LANES

    def _pointer(self, position: ir.Value) -> ir.Value:
        start = self.builder.inttoptr(self.address, ir.IntType(8).as_pointer())
        step = self.builder.mul(self.stride, self.stride.type(self.width))
        byte = self.builder.gep(start, [self.builder.mul(position, step)])
        return self.builder.bitcast(byte, ir.VectorType(_FLOAT, self.width).as_pointer())

    def load(self, position: ir.Value) -> Vector:
        return Vector(self.builder, self.builder.load(self._pointer(position), align=8))

    def store(self, position: ir.Value, vector: Vector) -> None:
        self.builder.store(vector.value, self._pointer(position), align=8)
