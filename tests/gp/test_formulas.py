import json
import subprocess
import sys

import numpy as np
import pytest
import sympy
from hypothesis import given

from evoprep.gp.formulas import to_latex, to_sympy, to_text
from evoprep.gp.programs import combine, constant, from_data, to_data, variable
from tests.gp.oracle import evaluate_text, grammar_of, interpret, random_trees, seeds

X = np.random.default_rng(0).normal(size=(30, 3))
AWKWARD_NAMES = ["a_b%", "x; rm `y`", "sin"]


@given(seeds)
def test_printed_text_computes_the_tree_to_the_last_bit(seed):
    for tree in random_trees(grammar_of(max_length=25), 10, seed):
        np.testing.assert_allclose(evaluate_text(to_text(tree), X), interpret(tree, X), rtol=1e-14)


def test_sympy_computes_the_tree_and_latex_prints_it():
    compared = 0
    for tree in random_trees(grammar_of(), 150, seed=0):
        expression = to_sympy(tree)
        assert to_latex(tree)
        steps = np.array([interpret(tree[start:], X) for start in range(len(tree))])
        # SymPy's numbers are complex and unbounded, so compare where floats are neither.
        for row in np.flatnonzero(np.all(np.abs(steps) < 1e3, axis=0))[:1]:
            values = {sympy.Symbol(f"x{i}"): sympy.Float(x) for i, x in enumerate(X[row])}
            if not expression.has(sympy.Pow(0, -1, evaluate=False)):  # a root of degree zero
                assert float(expression.xreplace(values).doit()) == pytest.approx(steps[0, row])
                compared += 1
    assert compared >= 50


def test_signs_and_brackets():
    difference = combine("sub", variable(0), combine("add", variable(1, -2.0), constant(-3)))
    assert to_text(difference) == "x0 - (-2.0 * x1 - 3.0)"
    assert to_text(combine("div", constant(1), variable(0, 2.0))) == "1.0 / (2.0 * x0)"
    assert to_text(combine("protected_div", variable(0), variable(1))) == "protected_div(x0, x1)"


def test_column_names_stay_text():
    tree = combine("add", combine("mul", variable(0), variable(1)), variable(2))
    assert to_text(tree, AWKWARD_NAMES) == "`a_b%` * `x; rm ``y``` + `sin`"
    assert {symbol.name for symbol in to_sympy(tree, AWKWARD_NAMES).free_symbols} == set(
        AWKWARD_NAMES
    )
    assert r"\text{a\_b\%}" in to_latex(tree, AWKWARD_NAMES)


@given(seeds)
def test_trees_survive_json(seed):
    for tree in random_trees(grammar_of(), 5, seed):
        np.testing.assert_array_equal(from_data(json.loads(json.dumps(to_data(tree)))), tree)


@pytest.mark.parametrize(
    "nodes", [[], [["add"], ["constant", 1]], [["constant", 1]] * 2, [["nope"]]]
)
def test_broken_trees_are_refused(nodes):
    with pytest.raises(ValueError, match="formula"):
        from_data(nodes)


def test_choices_nest_in_sympy():
    quotient = combine(
        "protected_div", variable(0), combine("protected_div", constant(0), variable(1))
    )
    choice = combine("if", combine("gt", quotient, variable(2)), quotient, variable(1))
    tree = combine("square", choice)
    function = sympy.lambdify(sympy.symbols("x0:3"), to_sympy(tree))
    np.testing.assert_allclose(function(*X.T), interpret(tree, X))
    assert to_latex(tree).startswith(r"\left(\begin{cases}")


def test_a_long_sum_is_flat_in_latex():
    tree = constant(0.5)
    for weight in 2.0, -3.0, 4.0:
        ramp = combine("max", variable(1), constant(1))
        tree = combine("add", tree, combine("mul", constant(weight), ramp))
    text = to_latex(combine("sub", tree, variable(0)))
    ramp = r" \cdot \max\left(1.0, x_{1}\right)"
    assert text == f"0.5 + 2.0{ramp} - 3.0{ramp} + 4.0{ramp} - x_{{0}}"


def test_reading_and_printing_formulas_needs_no_compiler():
    code = "import sys, evoprep.gp.formulas; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "evoprep.gp.programs" in loaded
    assert not {"numba", "llvmlite.binding"} & set(loaded)
