"""Which trees are legal: the symbols in use, the slots that accept them, and the size limits.

A set of symbols is an integer with one bit for each.
"""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from evoprep.core.errors import InputError
from evoprep.core.jit import hot, int64
from evoprep.core.rng import Rng, below
from evoprep.core.scalars import count_ones
from evoprep.gp.primitives import PRIMITIVES, SYMBOLS, Kind
from evoprep.gp.programs import ARITY, MAX_DEPTH, MAX_LENGTH, Tree

SYMBOL_COUNT = len(PRIMITIVES)
ROOT_SLOT = int(Kind.REAL)
_SLOTS = range(2 ** len(Kind))
_UNBOUNDED = 2 * MAX_LENGTH


def _of_kinds(kinds: int) -> int:
    return sum(1 << symbol for symbol, p in enumerate(PRIMITIVES) if p.kind & kinds)


# These are indexed by slot. The smallest branch is a terminal, or else a comparison of two.
ACCEPTED = np.array([_of_kinds(slot) for slot in _SLOTS])
SLOT_SHORTEST = np.array([1 if slot & Kind.REAL else 3 for slot in _SLOTS])
SLOT_LONGEST = np.array([_UNBOUNDED if slot >= Kind.FUNCTION else 1 for slot in _SLOTS])
TERMINALS = _of_kinds(Kind.CONSTANT | Kind.VARIABLE)

# These give each symbol's slots, and the sizes that a branch starting with it can have.
ARGUMENT_SLOTS = np.array([[*p.slots, 0, 0, 0][:3] for p in PRIMITIVES], dtype=np.int64)
SHORTEST = np.array([1 + sum(SLOT_SHORTEST[slot] for slot in p.slots) for p in PRIMITIVES])
LONGEST = np.array([1 + sum(SLOT_LONGEST[slot] for slot in p.slots) for p in PRIMITIVES])
SHALLOWEST = np.array(
    [1 + max((1 if slot & Kind.REAL else 2 for slot in p.slots), default=0) for p in PRIMITIVES]
)

# For each size up to _LARGE, these give the symbols whose branch can be so long, short or shallow.
_LARGE = int(SHORTEST.max()) + 1
_BITS, _SIZES = 1 << np.arange(SYMBOL_COUNT), np.arange(_LARGE + 1)[:, None]
_FITTING = np.array([_SIZES <= LONGEST, _SIZES >= SHORTEST, _SIZES >= SHALLOWEST]) @ _BITS

# For an argument's position and symbol, this gives the symbols that accept it there.
ACCEPTING = np.array(
    [[(slots & p.kind > 0) @ _BITS for p in PRIMITIVES] for slots in ARGUMENT_SLOTS.T]
)
OF_ARITY = np.array([(arity == ARITY) @ _BITS for arity in range(4)])


class Grammar(NamedTuple):
    symbols: int
    n_features: int
    max_length: int
    max_depth: int  # A lone terminal has depth 1.
    constant_range: float  # New constants are uniform between minus and plus this.
    weight_spread: float  # New weights are normal about 1, so zero gives plain variables.


def symbols_of(functions: Iterable[str]) -> int:
    """Return the terminals and the named functions, or say what is wrong with them."""
    known = [p.name for p in PRIMITIVES if p.slots]
    if isinstance(functions, str):
        raise InputError(f"functions must be a list of names, such as [{functions!r}].")
    symbols = TERMINALS
    for name in functions:
        if name not in known:
            nearest = get_close_matches(str(name).lower(), known, n=1)
            hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
            raise InputError(f"Unknown function {name!r}. {hint}Choose from {', '.join(known)}.")
        symbols |= 1 << SYMBOLS[name]
    has_if = symbols >> SYMBOLS["if"] & 1
    if has_if and not symbols & ACCEPTED[Kind.COMPARISON]:
        raise InputError("The function 'if' needs a comparison: add 'gt' or 'lt'.")
    if not has_if and symbols & ACCEPTED[Kind.CONDITION]:
        raise InputError("Comparisons and logic occur only in a condition: add 'if'.")
    return symbols


def new_grammar(
    functions: Iterable[str],
    n_features: int,
    *,
    max_length: int,
    max_depth: int,
    constant_range: float,
    weight_spread: float,
) -> Grammar:
    """Return the grammar of the named functions and sizes, or say what is wrong with them."""
    symbols = symbols_of(functions)
    for name, size, most in ("length", max_length, MAX_LENGTH), ("depth", max_depth, MAX_DEPTH):
        if not 1 <= size <= most:
            raise InputError(f"max_{name} must be between 1 and {most}, not {size}.")
    sizes = int(n_features), int(max_length), int(max_depth)
    return Grammar(symbols, *sizes, float(constant_range), float(weight_spread))


@hot
def locate(tree: Tree, position: int) -> tuple[int, int]:
    """Return the slot that a node fills, and how many nodes lie above it."""
    node, slot, level = 0, ROOT_SLOT, 0
    while node < position:
        symbol, argument = tree[node].symbol, 0
        node += 1
        while node + tree[node].length <= position:
            node += tree[node].length
            argument += 1
        slot = ARGUMENT_SLOTS[symbol, argument]
        level += 1
    return slot, level


@hot
def fitting(symbols: int, at_least: int, at_most: int, depth: int) -> int:
    """Return those symbols that can start a branch of such a length, within that depth."""
    for kind, size in enumerate((int64(at_least), int64(at_most), int64(depth))):
        symbols &= _FITTING[kind, max(min(size, _LARGE), 0)]
    return symbols


@hot
def draw_symbol(rng: Rng, symbols: int) -> int:
    """Draw one of a set of symbols, which must not be empty."""
    for _ in range(below(rng, count_ones(symbols))):
        symbols &= symbols - 1
    # The zeros below the lowest set bit give its position.
    return count_ones(~symbols & (symbols - 1))
