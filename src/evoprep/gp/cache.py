"""A cache of losses, since about half of all children repeat an earlier tree."""

import numpy as np

from evoprep.core.jit import hot
from evoprep.core.rng import scramble
from evoprep.core.scalars import bits_of, choose
from evoprep.gp.programs import Tree

_ENTRY = np.dtype([("key", np.uint64), ("loss", np.float64)], align=True)
_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)


def new_cache(entries: int = 2**13) -> np.ndarray:
    """Return an empty cache; ``entries`` is a power of two."""
    return np.zeros(entries, dtype=_ENTRY)


@hot
def tree_key(tree: Tree) -> np.uint64:
    """Hash a tree. At 64 bits, a false hit is expected once in 10^19 look-ups."""
    key = np.uint64(0)
    for position in range(tree[0].length):
        node = tree[position]
        shape = np.uint64(node.symbol) + (np.uint64(node.feature + 1) << np.uint64(8))
        number = bits_of(node.value)
        key = (key ^ (key >> np.uint64(32)) ^ scramble(number + shape * _MULTIPLIER)) * _MULTIPLIER
    return scramble(key)


@hot
def recall(cache: np.ndarray, key: np.uint64) -> float:
    """Return the loss stored for a key, or NaN."""
    entry = cache[key & np.uint64(len(cache) - 1)]
    return choose(entry.key == key, entry.loss, np.nan)


@hot
def remember(cache: np.ndarray, key: np.uint64, loss: float) -> None:
    entry = cache[key & np.uint64(len(cache) - 1)]
    entry.key, entry.loss = key, loss
