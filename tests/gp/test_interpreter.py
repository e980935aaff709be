import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from evoprep.gp.interpreter import BLOCK_ROWS, evaluate
from evoprep.gp.programs import arguments, trimmed, variable
from tests.gp.oracle import ALL_FUNCTIONS, NUMPY, apply, grammar_of, interpret, random_trees, seeds

EXACT = ["add", "sub", "mul", "div", "gt", "lt", "and", "or", "not", "if"]
EXACT += ["protected_div", "sqrt", "square", "abs", "min", "max"]
any_tables = arrays(float, st.tuples(st.integers(1, 20), st.just(3)), elements=st.floats())


def test_the_oracle_knows_every_function():
    assert set(NUMPY) == set(ALL_FUNCTIONS)


@given(any_tables, seeds)
def test_every_node_equals_numpy_on_any_numbers(X, seed):
    # Node by node, since tan(exp(x)) can turn a last bit into any difference at all.
    for tree in random_trees(grammar_of(), 10, seed):
        for branch in (trimmed(tree[start:]) for start in range(len(tree))):
            ours, *operands = evaluate([branch, *arguments(branch)], X).T
            expected = apply(branch, X, operands)
            if not (np.isneginf(operands[:1]).any() and branch[0]["length"] == 3):
                np.testing.assert_allclose(ours, expected, rtol=2e-13, atol=1e-300)


@given(st.sampled_from([1, 7, 8, BLOCK_ROWS, BLOCK_ROWS + 1, 3 * BLOCK_ROWS - 5]), seeds)
def test_exact_functions_equal_numpy_across_blocks_and_full_tapes(rows, seed):
    X = np.random.default_rng(seed).integers(-3, 4, (rows, 3)).astype(float)
    trees = random_trees(grammar_of(EXACT, max_length=60), 50, seed)
    trees += trees[::7]
    expected = np.column_stack([interpret(tree, X) for tree in trees])
    np.testing.assert_array_equal(evaluate(trees, X), expected)


def test_a_missing_column_is_refused():
    with pytest.raises(ValueError, match="not among the 2"):
        evaluate([variable(2)], np.zeros((4, 2)))
