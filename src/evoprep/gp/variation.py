"""Selection, crossover and HeuristicLab's five mutations. Every child is a legal tree."""

import numpy as np

from evoprep.core.jit import hot, int64
from evoprep.core.rng import Rng, below, normal, uniform
from evoprep.core.scalars import choose, scratch
from evoprep.gp.creation import TRIES, draw_weight, ptc2, set_symbol
from evoprep.gp.editing import copy_tree, splice
from evoprep.gp.grammar import (
    ACCEPTED,
    ACCEPTING,
    LONGEST,
    OF_ARITY,
    SHORTEST,
    SLOT_SHORTEST,
    Grammar,
    draw_symbol,
    fitting,
    locate,
)
from evoprep.gp.primitives import CONSTANT, VARIABLE
from evoprep.gp.programs import ARITY, MAX_LENGTH, Tree

CHANGE_SYMBOL, SHAKE_ALL, SHAKE_ONE, REMOVE_BRANCH, REPLACE_BRANCH = range(5)
MUTATION_COUNT = 5
_RELATIVE_SHAKE = 0.03
_NEW_FEATURE_RATE = 0.2


@hot
def select(rng: Rng, losses: np.ndarray, tournament_size: int) -> int:
    """Return the position of the lowest loss among some drawn with replacement."""
    winner = below(rng, len(losses))
    lowest = losses[winner]
    for _ in range(tournament_size - 1):
        rival = below(rng, len(losses))
        winner = choose(losses[rival] < lowest, rival, winner)
        lowest = min(lowest, losses[rival])
    return winner


@hot
def _draw_branch(
    rng: Rng, tree: Tree, internal_rate: float, symbols: int, length: int, depth: int
) -> int:
    """Draw where a fitting branch starts, at a function or a terminal; -1 if none fits."""
    at_functions, at_terminals = scratch(MAX_LENGTH), scratch(MAX_LENGTH)
    functions = terminals = 0
    for position in range(tree[0].length):
        node = tree[position]
        fits = (symbols >> int64(node.symbol)) & (node.length <= length) & (node.depth <= depth)
        # Every position is written, and only those that fit are kept: this needs no branch.
        at_functions[functions] = at_terminals[terminals] = position
        functions += fits & (node.length > 1)
        terminals += fits & (node.length == 1)
    if functions + terminals == 0:
        return -1
    internal = terminals == 0 or (functions > 0 and uniform(rng) < internal_rate)
    wanted = below(rng, choose(internal, functions, terminals))
    return choose(internal, at_functions, at_terminals)[wanted]


@hot
def cross(
    rng: Rng, grammar: Grammar, parent: Tree, donor: Tree, internal_rate: float, child: Tree
) -> None:
    """Write into ``child`` the parent with one branch from the donor, if any fits."""
    cut = _draw_branch(
        rng, parent, internal_rate, grammar.symbols, grammar.max_length, grammar.max_depth
    )
    slot, level = locate(parent, cut)
    room = grammar.max_length - int64(parent[0].length) + int64(parent[cut].length)
    start = _draw_branch(rng, donor, internal_rate, ACCEPTED[slot], room, grammar.max_depth - level)
    if start < 0:
        copy_tree(parent, child)
    else:
        splice(parent, cut, donor, start, child)


@hot
def _draw_argument(rng: Rng, tree: Tree) -> int:
    """Draw a function and then one of its arguments; the whole tree counts as one more."""
    length = int64(tree[0].length)
    parent = below(rng, length + 1)
    while parent < length and tree[parent].length == 1:
        parent = below(rng, length + 1)
    if parent == length:
        return 0
    position = parent + 1
    for _ in range(below(rng, ARITY[tree[parent].symbol])):
        position += tree[position].length
    return position


@hot
def _accepting_arguments(tree: Tree, position: int) -> int:
    """Return the symbols that could take over a node's arguments as they are."""
    arity, start = ARITY[tree[position].symbol], position + 1
    symbols = OF_ARITY[arity]
    for argument in range(arity):
        symbols &= ACCEPTING[argument, tree[start].symbol]
        start += tree[start].length
    return symbols


@hot
def _shake(rng: Rng, grammar: Grammar, tree: Tree, position: int) -> None:
    node = tree[position]
    if node.symbol == CONSTANT and uniform(rng) < 0.5:
        node.value += normal(rng)
    else:
        node.value *= 1.0 + _RELATIVE_SHAKE * normal(rng)
    if node.symbol == VARIABLE and uniform(rng) < _NEW_FEATURE_RATE:
        feature = below(rng, grammar.n_features)
        if feature != node.feature:
            node.feature, node.value = feature, draw_weight(rng, grammar)


@hot
def mutate(rng: Rng, grammar: Grammar, mutation: int, tree: Tree, spare: np.ndarray) -> None:
    """Apply one of the five mutations in place. ``spare`` is room for two trees."""
    length = int64(tree[0].length)
    if mutation == SHAKE_ALL:
        for position in range(length):
            if tree[position].length == 1:
                _shake(rng, grammar, tree, position)
        return
    if mutation == SHAKE_ONE:
        position = below(rng, length)
        while tree[position].length > 1:
            position = below(rng, length)
        _shake(rng, grammar, tree, position)
        return

    # The other three need a node where some different symbol could stand.
    for _ in range(TRIES):
        position = _draw_argument(rng, tree)
        slot, level = locate(tree, position)
        accepted = grammar.symbols & ACCEPTED[slot]
        others = accepted & ~(1 << int64(tree[position].symbol))
        room = grammar.max_length - length + int64(tree[position].length)
        depth = grammar.max_depth - level
        if mutation == CHANGE_SYMBOL:
            others &= _accepting_arguments(tree, position)
        else:
            others = fitting(others, int64(1), room, depth)
        if others:
            break
    else:
        return

    symbol = draw_symbol(rng, others)
    if mutation == CHANGE_SYMBOL:
        set_symbol(rng, grammar, tree, position, symbol)
        return
    if mutation == REMOVE_BRANCH:
        tops, shortest, longest = accepted, SLOT_SHORTEST[slot], SLOT_SHORTEST[slot]
    else:
        tops, shortest, longest = 1 << symbol, SHORTEST[symbol], min(room, LONGEST[symbol])
    ptc2(rng, grammar, spare[0], tops, shortest, longest, depth)
    splice(tree, position, spare[0], int64(0), spare[1])
    copy_tree(spare[1], tree)
