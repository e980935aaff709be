import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Perceptron

from evoprep.estimators.projection.fisher import fit_discriminants
from evoprep.estimators.projection.perceptron import (
    LANES,
    count_correct,
    train_perceptrons,
)


def empty_columns(n_rows, n_dimensions):
    return np.zeros((n_rows, n_dimensions, LANES), np.float32)


def plain_predict(weights, rows):
    scores = weights[:, -1]
    for dimension in range(rows.shape[1]):
        scores = scores + rows[:, dimension, None] * weights[:, dimension]
    return scores.argmax(axis=1)


def plain_perceptron(rows, labels, n_classes, cycles):
    """The twin of one lane: a textbook loop, in float32."""
    weights = np.zeros((n_classes, rows.shape[1] + 1), np.float32)
    best, most = None, -1
    for _ in range(cycles):
        for row, label in zip(rows, labels, strict=True):
            winner = plain_predict(weights, row[None])[0]
            if winner != label:
                weights[label] += np.append(row, np.float32(1))
                weights[winner] -= np.append(row, np.float32(1))
                if n_classes == 2:
                    weights[0] = 0
        correct = np.sum(plain_predict(weights, rows) == labels)
        if correct > most:
            best, most = weights.copy(), correct
    return best, most


def classes_in_lanes(seed, n_rows, n_dimensions, n_classes):
    """The first lanes hold pure noise, and the last ones classes that lie far apart."""
    random = np.random.default_rng(seed)
    labels = random.permutation(np.arange(n_rows) % n_classes)
    centres = random.normal(size=(n_classes, n_dimensions, LANES)) * np.linspace(0, 4, LANES)
    columns = empty_columns(n_rows, n_dimensions)
    columns[:] = centres[labels] + random.normal(size=columns.shape)
    return columns, labels


@pytest.mark.slow
@settings(max_examples=25)
@given(
    seed=st.integers(0, 2**32),
    n_rows=st.integers(1, 30),
    n_dimensions=st.integers(1, 4),
    n_classes=st.sampled_from([2, 2, 3, 5]),
    cycles=st.integers(1, 12),
    ties=st.booleans(),
)
def test_lanes_give_exactly_the_plain_loop(seed, n_rows, n_dimensions, n_classes, cycles, ties):
    columns, labels = classes_in_lanes(seed, n_rows, n_dimensions, n_classes)
    if ties:
        columns[:] = columns.round()
    weights = train_perceptrons(columns, labels.astype(np.float32), n_classes, cycles)
    correct = count_correct(columns, labels.astype(np.float32), weights)
    for lane in range(LANES):
        best, most = plain_perceptron(columns[:, :, lane], labels, n_classes, cycles)
        np.testing.assert_array_equal(weights[:, :, lane], best)
        assert correct[lane] == most


@pytest.mark.parametrize("n_classes", [2, 3])
def test_no_drift_from_the_plain_loop_over_500_cycles(n_classes):
    columns, labels = classes_in_lanes(0, 60, 3, n_classes)
    weights = train_perceptrons(columns, labels.astype(np.float32), n_classes, 500)
    for lane in (0, 9):
        best, _ = plain_perceptron(columns[:, :, lane], labels, n_classes, 500)
        np.testing.assert_array_equal(weights[:, :, lane], best)


def test_one_cycle_is_scikit_learns_perceptron():
    columns, labels = classes_in_lanes(1, 200, 3, 2)
    labels[0] = 1  # the two rules differ only on a score of zero for class 0
    weights = train_perceptrons(columns, labels.astype(np.float32), 2, 1)
    for lane in range(LANES):
        theirs = Perceptron(shuffle=False).partial_fit(columns[:, :, lane], labels, [0, 1])
        expected = [*theirs.coef_[0], *theirs.intercept_]
        np.testing.assert_allclose(weights[1, :, lane], expected, atol=1e-4)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_converged_perceptrons_stop(n_classes):
    labels = np.arange(30) % n_classes
    columns = empty_columns(30, n_classes)
    columns[:] = np.eye(n_classes)[labels, :, None]
    # This many cycles would never end.
    weights = train_perceptrons(columns, labels.astype(np.float32), n_classes, 10**15)
    assert (count_correct(columns, labels.astype(np.float32), weights) == 30).all()


@pytest.mark.parametrize("n_classes", [2, 4])
def test_fisher_is_scikit_learns_discriminant(n_classes):
    columns, labels = classes_in_lanes(2, 203, 3, n_classes)
    labels[:40] = 0  # unequal priors
    weights = fit_discriminants(columns, labels.astype(np.float32), n_classes)
    for lane in range(LANES):
        rows = columns[:, :, lane].astype(float)
        theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(rows, labels)
        ours = weights[:, :, lane] if n_classes > 2 else np.diff(weights[:, :, lane], axis=0)
        np.testing.assert_allclose(ours, np.c_[theirs.coef_, theirs.intercept_], 1e-4, 1e-4)


def test_fisher_copes_with_equal_and_constant_columns():
    labels = np.arange(40, dtype=np.float32) % 2
    columns = empty_columns(40, 3)
    columns[:, :2] = (2 * labels - 1)[:, None, None]
    weights = fit_discriminants(columns, labels, 2)
    assert np.isfinite(weights).all()
    assert (count_correct(columns, labels, weights) == 40).all()
