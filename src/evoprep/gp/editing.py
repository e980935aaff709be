"""Copying trees and exchanging their branches, in compiled code."""

from evoprep.core.jit import hot, int64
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
    for position in range(added):
        child[cut + position] = donor[start + position]
    for position in range(cut + removed, tree[0].length):
        child[position + added - removed] = tree[position]
    for position in range(cut - 1, -1, -1):
        child[position] = tree[position]
        if position + tree[position].length > cut:
            measure(child, position)
