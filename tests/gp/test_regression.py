import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoprep.gp import regression
from evoprep.gp.breeding import Breeding
from evoprep.gp.interpreter import BLOCK_ROWS, ROWS
from evoprep.gp.levels import new_table
from evoprep.gp.losses import Clipping
from tests.gp.oracle import grammar_of, interpret, seeds

EXACT = ["add", "sub", "mul", "div", "gt", "lt", "if", "min", "abs"]
CLIPPING = Clipping(-9.0, 10.0, 0.5)


def table(rows, seed):
    """Two columns of few values, among them both zeros, and one without repeats."""
    rng = np.random.default_rng(seed)
    few = rng.choice([-2.0, -0.0, 0.0, 1.0, 7.5], rows)
    X = np.column_stack([few, rng.integers(0, 40, rows), rng.normal(size=rows)])
    return X, X[:, 0] * X[:, 1] / 50 + X[:, 2]


def evolve(X, y, seed, threads=1):
    breeding = Breeding(tournament_size=3, mutation_rate=0.3, internal_point_rate=0.9, elites=1)
    return regression.minimise_squared_error(
        X, y, CLIPPING, grammar_of(EXACT), breeding, 30, 8, seed, range(8), threads=threads
    )


def test_only_columns_that_repeat_their_values_have_levels():
    X, _ = table(500, seed=0)
    assert (new_table(X).domains != ROWS).tolist() == [True, True, False]


@given(st.sampled_from([5, 130, BLOCK_ROWS + 1, 5 * BLOCK_ROWS - 3]), seeds)
def test_each_leaders_loss_equals_numpys(rows, seed):
    X, y = table(rows, seed)
    leaders, history = evolve(X, y, seed)
    outputs = np.array([interpret(tree, X) for tree in leaders]).clip(CLIPPING.low, CLIPPING.high)
    errors = np.nan_to_num(outputs, nan=CLIPPING.undefined) - y
    np.testing.assert_allclose(history, np.mean(errors**2, axis=1), rtol=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [300, 13 * BLOCK_ROWS + 5], ids=["by trees", "by rows"])
def test_threads_change_nothing(rows, monkeypatch):
    monkeypatch.setattr(regression, "_THREAD_WORK", 1)
    X, y = table(rows, seed=1)
    (one, one_history), (three, three_history) = (evolve(X, y, 1, threads) for threads in (1, 3))
    np.testing.assert_array_equal(one_history, three_history)
    np.testing.assert_array_equal(np.concatenate(one), np.concatenate(three))
