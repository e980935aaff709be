"""Random trees: PTC2 as HeuristicLab has it, and Koza's ramped half-and-half."""

from evoprep.core.jit import hot, int64
from evoprep.core.rng import Rng, below, normal, uniform
from evoprep.gp.editing import measure
from evoprep.gp.grammar import (
    ACCEPTED,
    ARGUMENT_SLOTS,
    ROOT_SLOT,
    SLOT_LONGEST,
    SLOT_SHORTEST,
    TERMINALS,
    Grammar,
    draw_symbol,
    fitting,
)
from evoprep.gp.primitives import CONSTANT, VARIABLE
from evoprep.gp.programs import ARITY, Tree

TRIES = 100
# While a tree grows, an open slot is a node with this symbol. Its ``feature`` says which kinds
# it accepts, and its ``depth`` how deep its branch may become.
_OPEN = 255


@hot
def draw_weight(rng: Rng, grammar: Grammar) -> float:
    return 1.0 + grammar.weight_spread * normal(rng)


@hot
def set_symbol(rng: Rng, grammar: Grammar, tree: Tree, position: int, symbol: int) -> None:
    """Give a node a symbol and, if that is a terminal, fresh numbers."""
    node = tree[position]
    node.symbol, node.feature, node.value = symbol, 0, 0.0
    if symbol == CONSTANT:
        node.value = grammar.constant_range * (2.0 * uniform(rng) - 1.0)
    elif symbol == VARIABLE:
        node.feature = below(rng, grammar.n_features)
        node.value = draw_weight(rng, grammar)


@hot
def _fill(rng: Rng, grammar: Grammar, tree: Tree, size: int, position: int, symbol: int) -> int:
    """Put a symbol in an open slot and open its arguments' slots. Return the tree's new size."""
    arity, depth = ARITY[symbol], tree[position].depth
    for later in range(size - 1, position, -1):
        tree[later + arity] = tree[later]
    for argument in range(arity):
        slot = tree[position + 1 + argument]
        slot.symbol, slot.feature, slot.depth = _OPEN, ARGUMENT_SLOTS[symbol, argument], depth - 1
    set_symbol(rng, grammar, tree, position, symbol)
    return size + arity


@hot
def _others_lengths(tree: Tree, size: int, position: int) -> tuple[int, int]:
    """Return the least and the most nodes that the tree can end with, outside one open slot."""
    least = most = 0
    for other in range(size):
        if other != position:
            is_open = tree[other].symbol == _OPEN
            least += SLOT_SHORTEST[tree[other].feature] if is_open else 1
            most += SLOT_LONGEST[tree[other].feature] if is_open else 1
    return least, most


@hot
def grow_to_length(
    rng: Rng, grammar: Grammar, tree: Tree, tops: int, length: int, depth: int
) -> bool:
    """Try to grow a tree of exactly that length from one of ``tops``, by filling random slots."""
    tree[0].depth = depth
    size, position, symbols, open_slots = int64(1), int64(0), tops, 1
    while True:
        least, most = _others_lengths(tree, size, position)
        symbols = fitting(symbols, length - most, length - least, int64(tree[position].depth))
        if symbols == 0:
            return False
        symbol = draw_symbol(rng, symbols)
        size = _fill(rng, grammar, tree, size, position, symbol)
        open_slots += ARITY[symbol] - 1
        if open_slots == 0:
            break
        position = int64(-1)
        for _ in range(1 + below(rng, open_slots)):
            position += 1
            while tree[position].symbol != _OPEN:
                position += 1
        symbols = grammar.symbols & ACCEPTED[tree[position].feature]
    for position in range(size - 1, -1, -1):
        measure(tree, position)
    return True


@hot
def ptc2(
    rng: Rng, grammar: Grammar, tree: Tree, tops: int, shortest: int, longest: int, depth: int
) -> None:
    """Grow a tree whose length is uniform among the reachable ones in a range."""
    for _ in range(TRIES):
        length = shortest + below(rng, longest - shortest + 1)
        if grow_to_length(rng, grammar, tree, tops, length, depth):
            return
    grow_to_length(rng, grammar, tree, tops, shortest, depth)


@hot
def create_ptc2(rng: Rng, grammar: Grammar, tree: Tree) -> None:
    tops = grammar.symbols & ACCEPTED[ROOT_SLOT]
    ptc2(rng, grammar, tree, tops, int64(1), grammar.max_length, grammar.max_depth)


@hot
def create_ramped(rng: Rng, grammar: Grammar, tree: Tree, shallowest: int, deepest: int) -> None:
    """Grow a tree to a uniform depth limit; half the time, fill every branch to that depth.

    As in Koza's method, each feature counts as a terminal of its own, and constants as one more.
    A lone terminal has depth 1.
    """
    full = uniform(rng) < 0.5
    depth = min(shallowest + below(rng, deepest - shallowest + 1), grammar.max_depth)
    tree[0].feature, tree[0].depth = ROOT_SLOT, depth
    size, position = int64(1), int64(0)
    while position < size:
        least, _ = _others_lengths(tree, size, position)
        accepted = grammar.symbols & ACCEPTED[tree[position].feature]
        room = grammar.max_length - least
        symbols = fitting(accepted, int64(1), room, int64(tree[position].depth))
        if (full or position == 0) and symbols & ~TERMINALS:
            symbols &= ~TERMINALS
        symbol = draw_symbol(rng, symbols)
        # Drawing again in this way gives VARIABLE the weight of all its features.
        while symbols >> VARIABLE & 1 and symbol != VARIABLE and below(rng, grammar.n_features) > 0:
            symbol = draw_symbol(rng, symbols)
        size = _fill(rng, grammar, tree, size, position, symbol)
        position += 1
    for position in range(size - 1, -1, -1):
        measure(tree, position)
