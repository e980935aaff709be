import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoprep.gp.folding import scaled, unstandardized
from evoprep.gp.formulas import to_text
from evoprep.gp.programs import combine, constant, variable
from tests.gp.oracle import grammar_of, interpret, random_trees, seeds

FUNCTIONS = ["add", "sub", "mul", "min", "max", "abs", "square", "atan", "if", "gt", "lt", "not"]
X = np.random.default_rng(0).normal([5, -3, 100], [1, 0.1, 20], size=(40, 3))
MEANS, SCALES = X.mean(axis=0), X.std(axis=0)


@pytest.mark.slow
@given(seeds, st.sampled_from([-2.5, -1.0, 0.0, 0.3, 1.0]))
def test_folding_keeps_a_trees_values(seed, factor):
    for tree in random_trees(grammar_of(FUNCTIONS), 10, seed):
        expected = interpret(tree, (X - MEANS) / SCALES)
        term = unstandardized(tree, MEANS, SCALES)
        tolerance = {"rel": 1e-7, "abs": 1e-7}
        assert interpret(scaled(term.whole(), factor), X) == pytest.approx(
            factor * expected, **tolerance
        )


def test_scales_and_shifts_vanish_into_a_hinge():
    hinge = combine("max", constant(0.5), variable(0))
    term = unstandardized(hinge, np.array([10.0]), np.array([2.0]))
    assert (to_text(scaled(term.core, -4.0)), term.shift) == ("minimum(-2.0 * x0, -22.0)", -5.0)


def test_a_sum_inside_a_sum_is_flattened():
    tree = combine("sub", variable(0), combine("sub", variable(1, 2.0), variable(2)))
    assert to_text(unstandardized(tree, np.zeros(3), np.ones(3)).whole()) == "x0 - 2.0 * x1 + x2"
