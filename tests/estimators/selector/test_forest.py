import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from evoprep.estimators.selector.forest import Forest

ALL = np.arange(12)


def table(n_classes, seed, n_rows=1400):
    return make_classification(
        n_rows, len(ALL), n_informative=6, n_classes=n_classes, class_sep=1.5, random_state=seed
    )


@pytest.mark.slow
@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("n_classes", [2, 3, 10])
def test_is_as_accurate_as_scikit_learns(n_classes, tied):
    gaps = []
    for seed in range(8):
        X, y = table(n_classes, seed)
        X = np.round(X / 2) if tied else X
        ours = Forest(X[:400], y[:400], X[400:], n_trees=30, seed=seed)
        theirs = RandomForestClassifier(30, oob_score=True, random_state=seed).fit(X[:400], y[:400])
        out_of_bag = ours.out_of_bag_accuracy(ALL) - theirs.oob_score_
        gaps.append(
            (out_of_bag, np.mean(ours.predict(ALL) == y[400:]) - theirs.score(X[400:], y[400:]))
        )
    # Two forests' seeds alone move these means by about 0.007.
    np.testing.assert_allclose(np.mean(gaps, axis=0), 0, atol=0.02)


def test_out_of_bag_accuracy_on_noise_is_chance():
    rng = np.random.default_rng(0)
    forest = Forest(rng.normal(size=(2000, 12)), rng.integers(4, size=2000), n_trees=30, seed=0)
    assert forest.out_of_bag_accuracy(ALL) == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize("rare_value", [-1, 1])
def test_finds_a_rare_value_at_either_end(rare_value):
    y = np.arange(3000) % 2
    X = np.zeros((3000, 1))
    X[y == 1, 0] = np.where(np.arange(1500) % 100 == 37, rare_value, 0)
    forest = Forest(X, y, np.array([[rare_value]]), n_trees=9, seed=0)
    assert forest.votes(np.arange(1)).tolist() == [[0, 9]]


def test_cuts_lie_halfway_even_far_from_zero():
    X, y = 1e12 + np.repeat([[0.0], [10.0]], 20, axis=0), np.repeat([0, 1], 20)
    forest = Forest(X, y, 1e12 + np.array([[4.9], [5.1]]), n_trees=5, seed=0)
    assert forest.predict(np.arange(1)).tolist() == [0, 1]


def test_a_constant_column_predicts_the_majority():
    forest = Forest(np.ones((100, 1)), (np.arange(100) < 80).astype(int), n_trees=30, seed=0)
    assert forest.out_of_bag_accuracy(np.arange(1)) == 0.8


def test_new_rows_and_earlier_calls_shape_no_tree():
    X, y = table(3, seed=0, n_rows=300)
    few, many = (Forest(X[:200], y[:200], new, n_trees=5, seed=0) for new in (X[200:220], X[200:]))
    many.predict(ALL[:3])
    np.testing.assert_array_equal(few.predict(ALL), many.predict(ALL[::-1])[:20])


@pytest.mark.parametrize("n_classes", [2, 3, 13])
@pytest.mark.parametrize("n_rows", [14, 37, 300, pytest.param(4200, marks=pytest.mark.slow)])
def test_trees_on_one_feature_vote_as_scikit_learns_do(n_rows, n_classes):
    # Such a tree is the same whatever the order of its splits, and ties leave mixed leaves.
    rng = np.random.default_rng(n_rows)
    X, y = rng.integers(n_rows // 2, size=(n_rows, 1)) * 1.0, np.arange(n_rows) % n_classes
    y, samples = np.sort(y), np.random.default_rng(1)
    expected = 0
    for _ in range(40):
        draws = np.bincount(samples.integers(n_rows, size=n_rows), minlength=n_rows)
        expected += DecisionTreeClassifier().fit(X, y, draws).predict_proba(X + 0.1) / 40
    votes = Forest(X, y, X + 0.1, n_trees=40, seed=1).votes(np.arange(1))
    np.testing.assert_allclose(votes / 40, expected, atol=1e-6)


@pytest.mark.parametrize("tied", [False, True])
def test_stopping_at_a_majority_changes_no_answer(tied):
    X, y = table(5, seed=0, n_rows=600)
    X = np.round(X / 3) if tied else X
    forest, subset = Forest(X[:300], y[:300], X[300:], n_trees=15, seed=0), ALL[:4]
    np.testing.assert_array_equal(forest.predict(subset), forest.votes(subset).argmax(axis=1))
    right = forest.out_of_bag_votes(subset).argmax(axis=1) == np.sort(y[:300])
    assert forest.out_of_bag_accuracy(subset) == right.mean()
