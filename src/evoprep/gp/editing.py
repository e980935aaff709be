"""Copying trees and exchanging their branches, in compiled code."""

from evoprep.core.jit import hot, int64
from evoprep.core.scalars import choose
from evoprep.gp.programs import ARITY, Tree


@hot
def copy_tree(source: Tree, target: Tree) -> None:
    for position in range(source[0].length):
        target[position] = source[position]


@hot
def measure(tree: Tree, position: int) -> None:
    """Set a node's length and depth from those of its arguments."""
    end, depth = position + 1, 0
    for _ in range(ARITY[tree[position].symbol]):
        depth = max(depth, int64(tree[end].depth))
        end += tree[end].length
    tree[position].length = end - position
    tree[position].depth = depth + 1


@hot
def splice(tree: Tree, cut: int, donor: Tree, start: int, child: Tree) -> None:
    """Write into ``child`` the tree with its branch at ``cut`` replaced by the donor's."""
    added, removed = int64(donor[start].length), int64(tree[cut].length)
    # One loop for the three stretches spares the processor two wrong guesses of where they end.
    for position in range(tree[0].length + added - removed):
        donated = (position >= cut) & (position < cut + added)
        own = choose(position < cut + added, min(position, cut), position - added + removed)
        child[position] = choose(donated, donor[start + (position - cut) * donated], tree[own])
    for position in range(cut - 1, -1, -1):
        if position + child[position].length > cut:
            measure(child, position)
