import numpy as np
import pytest

from evoprep.gp.interpreter import evaluate
from evoprep.gp.programs import combine, constant, variable
from tests.gp.oracle import interpret

SPECIAL = [0.0, 1.0, 0.5, 2.0, np.inf, np.nan, 5e-324, 2.3e-308, 1.7e308, 709.7, 745.1, 2.0**42]
# The float that lies nearest to a multiple of pi / 2.
HARDEST_ANGLE = 6381956970095103 * 2.0**797


def arguments():
    rng = np.random.default_rng(0)
    sizes = np.concatenate(
        [
            SPECIAL,
            rng.uniform(0, 1, 20_000),
            rng.uniform(0, 30, 20_000),
            rng.uniform(0, 760, 5_000),
            1 + rng.normal(size=2_000) * 1e-9,
            10 ** rng.uniform(0, 18, 20_000),
            10 ** rng.uniform(-323, 308, 20_000),
            np.arange(1, 2_000) * (np.pi / 2),
        ]
    )
    return np.concatenate([sizes, -sizes])[:, None]


def assert_within(ulps, tree, X):
    ours, expected = evaluate([tree], X)[:, 0], interpret(tree, X)
    finite = np.isfinite(expected)
    np.testing.assert_array_equal(ours[~finite], expected[~finite])
    assert (
        np.max(np.abs(ours[finite] - expected[finite]) / np.spacing(np.abs(expected[finite])))
        <= ulps
    )


@pytest.mark.parametrize("name", ["sin", "cos", "tan", "exp", "log", "asin", "acos", "atan"])
def test_functions_are_within_a_few_ulps_at_any_argument(name):
    assert_within(2 if name == "exp" else 5, combine(name, variable(0)), arguments())


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_the_hardest_angle_is_reduced(name):
    tree, X = combine(name, variable(0)), np.array([[HARDEST_ANGLE]])
    np.testing.assert_allclose(evaluate([tree], X)[:, 0], interpret(tree, X), rtol=1e-11)


@pytest.mark.parametrize("exponent", [-20, -3.2, -2, -1, -0.3, 0.3, 1, 1.5, 2.5, 3, 19.6, 400])
@pytest.mark.parametrize("name", ["power", "root"])
def test_powers_and_roots_round_their_exponent(name, exponent):
    tree, X = combine(name, variable(0), constant(exponent)), arguments()
    if name == "root" and exponent in (1.5, 2.5):
        X = X[X[:, 0] != -np.inf]  # NumPy may take a square root here, unlike C's pow
    ours = evaluate([tree], X)[:, 0]
    tolerance = 5e-16 if name == "power" else 2e-13
    np.testing.assert_allclose(ours, interpret(tree, X), rtol=tolerance, atol=1e-300)


@pytest.mark.parametrize(
    ("name", "x", "value"),
    [("cos", 0, 1), ("sin", 0, 0), ("tan", 0, 0), ("exp", 0, 1), ("log", 1, 0)],
)
def test_exact_values_are_exact(name, x, value):
    assert evaluate([combine(name, variable(0))], np.array([[float(x)]])) == value


def test_a_row_does_not_depend_on_its_neighbours():
    tree, X = combine("sin", variable(0)), np.array([[0.7], [1e200], [12.0]])
    alone = [evaluate([tree], row[None]).item() for row in X]
    assert evaluate([tree], X)[:, 0].tolist() == alone


def test_the_cosine_of_tiny_angles_is_exactly_numpys():
    assert_within(0, combine("cos", variable(0)), np.geomspace(1e-12, 1e-6, 500)[:, None])
