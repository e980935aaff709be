import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare, kstest

from evoprep.core.errors import InputError
from evoprep.core.rng import new_rng
from evoprep.estimators.classifier.paper import PAPER_FUNCTIONS
from evoprep.gp import variation
from evoprep.gp.creation import create_ramped
from evoprep.gp.programs import arguments, combine, constant, new_trees, trimmed, variable
from evoprep.gp.variation import MUTATION_COUNT, cross, mutate, select
from tests.gp.oracle import grammar_of, name_of, random_population, seeds

COMPARISONS, LOGIC = {"gt", "lt"}, {"and", "or", "not"}
function_sets = st.sampled_from(
    [PAPER_FUNCTIONS, ["add", "mul"], ["sin"], ["power"], ["if", "gt", "not"], []]
)


@numba.njit
def cross_all(rng, grammar, trees, children):
    for index in range(len(trees)):
        cross(rng, grammar, trees[index], trees[index - 1], 0.9, children[index])


@numba.njit
def mutate_all(rng, grammar, mutation, trees, spare):
    for index in range(len(trees)):
        mutate(rng, grammar, mutation, trees[index], spare)


@numba.njit
def ramp_all(rng, grammar, trees, shallowest, deepest):
    for index in range(len(trees)):
        create_ramped(rng, grammar, trees[index], shallowest, deepest)


def crossed(trees, grammar, seed):
    children = np.zeros_like(trees)
    cross_all(new_rng(seed), grammar, trees, children)
    return children


def mutated(trees, grammar, mutation, seed):
    children = trees.copy()
    mutate_all(new_rng(seed), grammar, mutation, children, new_trees(2, grammar.max_length))
    return children


def checked_size(tree, functions):
    """Check a branch against the grammar as the documentation words it."""
    name, branches = name_of(tree), arguments(tree)
    below = [name_of(branch) for branch in branches]
    assert name in {"constant", "variable", *functions}
    if name in ("power", "root"):
        assert below == ["variable", "constant"]
    elif name in LOGIC:
        assert set(below) <= COMPARISONS
    else:
        if name == "if":
            assert below.pop(0) in COMPARISONS | LOGIC
        assert not set(below) & (COMPARISONS | LOGIC)
    sizes = [checked_size(branch, functions) for branch in branches]
    size = 1 + sum(n for n, _ in sizes), 1 + max((depth for _, depth in sizes), default=0)
    assert (tree[0]["length"], tree[0]["depth"]) == size
    return size


def assert_legal(trees, functions, grammar):
    for tree in map(trimmed, trees):
        length, depth = checked_size(tree, functions)
        assert length <= grammar.max_length and depth <= grammar.max_depth
        assert name_of(tree) not in COMPARISONS | LOGIC
        assert np.all((tree["feature"] >= 0) & (tree["feature"] < grammar.n_features))


@pytest.mark.slow
@given(function_sets, st.integers(1, 25), st.integers(1, 13), seeds)
def test_creation_and_variation_keep_trees_legal(functions, length, depth, seed):
    grammar = grammar_of(functions, max_length=length, max_depth=depth)
    trees = random_population(grammar, 16, seed)
    ramp_all(new_rng(seed), grammar, trees[8:], 3, 7)
    assert_legal(trees, functions, grammar)
    for mutation in range(MUTATION_COUNT):
        trees = mutated(crossed(trees, grammar, seed + mutation), grammar, mutation, seed)
        assert_legal(trees, functions, grammar)


def test_ptc2_draws_lengths_and_numbers_as_described():
    trees = random_population(grammar_of(PAPER_FUNCTIONS), 4000, 0)
    assert chisquare(np.bincount(trees[:, 0]["length"], minlength=14)[1:]).pvalue > 1e-3
    lone = trees[trees[:, 0]["length"] == 1, 0]
    assert kstest(lone["value"][lone["symbol"] == 0], "uniform", (-20, 40)).pvalue > 1e-3
    assert kstest(lone["value"][lone["symbol"] == 1], "norm", (1, 1)).pvalue > 1e-3


def test_half_of_the_ramped_trees_are_full():
    grammar = grammar_of(["add", "mul"], max_length=127)
    trees = new_trees(1000, 127)
    ramp_all(new_rng(0), grammar, trees, 5, 7)
    full = trees[:, 0][trees[:, 0]["length"] == 2 ** trees[:, 0]["depth"].astype(int) - 1]
    assert [np.mean(full["depth"] == depth) * len(full) / 1000 for depth in (5, 6, 7)] == (
        pytest.approx([1 / 6] * 3, abs=0.04)
    )


def copies(tree, count=2000):
    trees = new_trees(count, 13)
    trees[:, : len(tree)] = tree
    return trees


def test_crossover_prefers_functions_in_both_parents():
    parent, donor = combine("sin", constant(1)), combine("cos", constant(2))
    trees = copies(parent, 4000)
    trees[1::2, :2] = donor
    children = crossed(trees, grammar_of(), 0)[::2]
    lengths = np.bincount(children[:, 0]["length"])[1:]
    assert chisquare(lengths, np.array([0.09, 0.82, 0.09]) * 2000).pvalue > 1e-3


def test_each_mutation_changes_what_it_should():
    tree = combine("add", combine("sin", variable(0, 2.0)), constant(3))
    results = [mutated(copies(tree), grammar_of(), m, 0) for m in range(MUTATION_COUNT)]
    symbols_changed = [(r[:, :4]["symbol"] != tree["symbol"]).sum(axis=1) for r in results]
    values_changed = [(r[:, :4]["value"] != tree["value"]).sum(axis=1) for r in results]
    assert set(symbols_changed[variation.CHANGE_SYMBOL]) == {1}
    assert set(values_changed[variation.SHAKE_ALL]) == {2}
    assert set(values_changed[variation.SHAKE_ONE]) == {1}
    assert set(results[variation.REMOVE_BRANCH][:, 0]["length"]) == {1, 3, 4}
    assert symbols_changed[variation.REPLACE_BRANCH].min() >= 1
    assert results[variation.REPLACE_BRANCH][:, 0]["length"].max() == 13
    moved = results[variation.SHAKE_ALL][:, 2]["feature"] != 0
    assert moved.mean() == pytest.approx(0.2 * 2 / 3, abs=0.03)


def test_tournaments_draw_with_replacement():
    @numba.njit
    def winners(rng, losses, size):
        return [select(rng, losses, size) for _ in range(20_000)]

    counts = np.bincount(winners(new_rng(0), np.arange(4.0), 3))
    assert chisquare(counts, -np.diff(np.linspace(1, 0, 5) ** 3) * 20_000).pvalue > 1e-3


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        (["Sine"], "Did you mean 'sin'"),
        (["if"], "needs a comparison"),
        (["gt"], "add 'if'"),
        ("add", "list"),
    ],
)
def test_unusable_functions_are_refused(functions, message):
    with pytest.raises(InputError, match=message):
        grammar_of(functions)
