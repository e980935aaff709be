import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy.special import expit
from sklearn.datasets import load_iris, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from evoprep import GPClassifier, Standardizer
from tests.gp.oracle import evaluate_text

X, y = make_classification(200, 5, weights=[0.8], class_sep=0.7, random_state=0)
presets = pytest.mark.parametrize("preset", ["paper", "modern"])


@pytest.mark.slow
@parametrize_with_checks([GPClassifier(20, 5, "modern"), GPClassifier(50, 20, "paper")])
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


@presets
def test_frames_text_labels_search_and_pickle(preset):
    frame, labels = pd.DataFrame(X, columns=list("abcde")), np.array(["no", "yes"])[y]
    pipeline = make_pipeline(Standardizer(), GPClassifier(50, 20, preset))
    grid = {"gpclassifier__max_length": [5, 9]}
    search = GridSearchCV(pipeline.set_output(transform="pandas"), grid, cv=2).fit(frame, labels)
    restored = pickle.loads(pickle.dumps(search.best_estimator_))
    assert restored.predict(frame).tolist() == search.predict(frame).tolist()
    assert set(restored.predict(frame)) == {"no", "yes"}
    assert set() < restored[-1].to_sympy().free_symbols <= set(sympy.symbols("a:e"))
    assert r"\text{" in restored[-1].to_latex()


@presets
@pytest.mark.parametrize("seed", range(5))
def test_every_row_gets_a_class_and_json_keeps_it(preset, seed):
    functions = ["add", "mul", "div", "log", "exp"]
    model = GPClassifier(50, 20, preset, functions, random_state=seed).fit(X, y)
    wild = np.random.default_rng(0).choice([0, -1, 1e300, -1e300, 1e-300], (100, 5))
    assert set(model.predict(wild)) <= {0, 1}
    copy = type(model.model_).from_dict(json.loads(json.dumps(model.model_.to_dict())))
    np.testing.assert_array_equal(copy.predict(wild), model.predict(wild))
    if preset == "modern":
        np.testing.assert_allclose(model.predict_proba(wild).sum(axis=1), 1)


def test_the_formula_is_the_log_odds():
    model = GPClassifier(50, 50).fit(X, y)
    np.testing.assert_allclose(
        expit(evaluate_text(model.formula_, X)), model.predict_proba(X)[:, 1]
    )


def test_threads_change_nothing():
    iris = load_iris(return_X_y=True)
    one, two = (GPClassifier(50, 50, n_jobs=n).fit(*iris) for n in (1, 2))
    assert one.formula_ == two.formula_ and len(one.to_sympy()) == 3
    assert one.score(*iris) > 0.95


@presets
def test_class_weights_favour_the_rare_class(preset):
    plain, balanced = (
        GPClassifier(100, 100, preset, class_weight=w).fit(X, y) for w in (None, "balanced")
    )
    assert recall_score(y, balanced.predict(X)) > recall_score(y, plain.predict(X)) + 0.05


def test_a_shorter_formula_can_be_chosen():
    model = GPClassifier(50, 50).fit(X, y)
    short = model.shortened(4)
    assert len(short.terms_) == 1 < len(model.terms_)
    assert short.length_ == 3 < model.length_
    assert short.formula_ == model.front_.set_index("length").loc[3, "formula"]
    np.testing.assert_array_equal(evaluate_text(short.rule_, X), short.predict(X))


@pytest.mark.parametrize(
    ("parameters", "labels", "message"),
    [
        ({}, y * 0, "one class"),
        ({"preset": "old"}, y, "preset"),
        ({"functions": ["plus"]}, y, "Unknown function 'plus'"),
        ({"max_length": 10**6}, y, "max_length"),
        ({"class_weight": {0: -1, 1: 1}}, y, "not negative"),
        ({"preset": "paper", "checkpoints": [3, 1]}, y, "rising"),
        ({"preset": "paper", "checkpoints": [501]}, y, "exceed generations"),
    ],
)
def test_bad_input_names_its_cause(parameters, labels, message):
    with pytest.raises(ValueError, match=message):
        GPClassifier(**parameters).fit(X, labels)


def test_a_stage_is_the_fit_that_stops_at_its_generation():
    checkpoints = [0, 1, 2, 7, 29, 30]
    model = GPClassifier(20, 30, "paper", checkpoints=checkpoints).fit(X, y)
    stages = model.staged()
    assert 1 < len(set(stages)) == len(set(model.history_[checkpoints])) < len(stages)
    for generation, stage in zip(checkpoints, stages, strict=True):
        stopped = GPClassifier(20, generation, "paper").fit(X, y)
        assert (stage.rule_, stage.train_loss_) == (stopped.rule_, stopped.train_loss_)
        np.testing.assert_array_equal(stage.predict(X), stopped.predict(X))
        assert np.mean((stage.formula_output(X) - y) ** 2) == pytest.approx(stage.train_loss_)


@presets
def test_an_array_gives_what_a_frame_gives_and_takes_its_names_later(preset):
    frame = pd.DataFrame(X, columns=["a", "b c", "d", "e", "f"])
    named, unnamed = (GPClassifier(50, 20, preset).fit(table, y) for table in (frame, X))
    assert unnamed.get_formula(frame.columns) == named.formula_ != unnamed.formula_
    assert unnamed.get_rule(list(frame)) == named.rule_
    with pytest.raises(ValueError, match="all 5 columns"):
        unnamed.get_formula(["a"])


def test_the_transformed_columns_are_the_terms_by_name():
    frame = pd.DataFrame(X, columns=list("abcde"), index=range(5, 205))
    model = GPClassifier(50, 20).set_output(transform="pandas")
    columns = model.fit_transform(frame, y)
    assert list(columns) == model.terms_["formula"].tolist() and columns.index.equals(frame.index)
    scores = columns.to_numpy() @ model.terms_["weight"] + model.intercept_
    assert scores == pytest.approx(model.decision_function(frame))
    assert make_pipeline(model, LogisticRegression()).fit(frame, y).score(frame, y) > 0.85


@pytest.mark.slow
def test_the_default_fit_loads_no_compiler_and_ignores_the_number_of_blas_threads():
    code = """
import sys
from sklearn.datasets import load_breast_cancer
from threadpoolctl import threadpool_limits
from evoprep import GPClassifier
X, y = load_breast_cancer(return_X_y=True)
answers = set()
for threads in 1, 4:
    with threadpool_limits(threads):
        answers.add(GPClassifier().fit(X, y).predict_proba(X).tobytes())
assert len(answers) == 1 and "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
