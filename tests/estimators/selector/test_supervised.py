"""The default search with labels."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils.estimator_checks import check_estimator

from evoprep import ParetoSelector
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.selector.kernel import Kernel, KernelRidge


def normal(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def kept(X, y, groups=None, **parameters):
    return ParetoSelector(**parameters).fit(X, y, groups).get_support(indices=True).tolist()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_follows_scikit_learns_conventions():
    check_estimator(ParetoSelector())


@pytest.mark.parametrize("groups", [None, np.arange(40) // 3])
def test_the_kernels_error_and_slopes_are_those_of_refitting_without_each_group(groups):
    X, y = np.random.default_rng(0).integers(2, size=(40, 3)) * 1.0, (np.arange(40) % 4).clip(0, 2)
    counts = 1 / np.bincount(y)[y]
    counts, targets = counts / counts.mean(), np.eye(3)[y] - 1 / 3
    units = np.arange(40) if groups is None else groups

    def refitted(weights):
        K, total = np.exp(-np.abs(X[:, None] - X) @ weights) + 1, 0
        for out in units == np.unique(units)[:, None]:
            duals = np.linalg.solve(K[~out][:, ~out] + np.diag(0.5 / counts[~out]), targets[~out])
            total += counts[out] @ np.sum((targets[out] - K[out][:, ~out] @ duals) ** 2, axis=1)
        return total

    model, weights = (
        KernelRidge(Dataset("", X, y, groups=groups), np.arange(3), 3, 3),
        [0.7, 0.2, 0],
    )
    kernel, error = Kernel(np.array(weights), 0.5), refitted(weights)
    assert model.error(kernel) == pytest.approx(error, rel=1e-4)
    falls = [(error - refitted(weights + step)) / 1e-6 for step in 1e-6 * np.eye(3)]
    assert model.tuned(kernel, probe=True)[1] == pytest.approx(np.array(falls) * 40 / error, 1e-2)


def test_keeps_the_columns_that_matter_and_none_of_their_copies():
    X = normal(400, 12)
    X[:, 9] = X[:, 3]
    y = np.where(X[:, 3] + X[:, 8] > 0, "high", "low")
    assert kept(X, y) in ([3, 8], [8, 9])
    assert {8} < {*kept(X, y, max_features=8)} <= {3, 8, 9}


def test_finds_a_pure_interaction():
    X = normal(600, 30)
    assert kept(X, X[:, 4] * X[:, 21] > 0) == [4, 21]


def test_a_rare_class_counts():
    X = normal(3000, 8)
    y = np.where(X[:, 6] > 2.3, 2, X[:, 0] + 0.7 * X[:, 1] > 0)
    assert kept(X, y, max_features=2, max_samples=300) == [0, 6]


@pytest.mark.slow
def test_a_dozen_rows_in_a_long_table_are_enough_for_a_class():
    X = normal(1500, 5)
    y = np.arange(1500) < 12
    X[y, 3] += 3
    selector = ParetoSelector().fit(X, y)
    assert selector.get_support(indices=True).tolist() == [3]
    assert selector.front_["score"].max() > 0.3


def test_a_wide_table_gives_its_shifted_columns():
    X, y = normal(120, 2500), np.arange(120) % 2
    X[:, 100:105] += 1.2 * y[:, None]
    assert kept(X, y, max_features=5) == [100, 101, 102, 103, 104]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "columns", "every"), [(100, 1000, 2), (200, 20, 3), (200, 20, 25)]
)
def test_claims_nothing_on_noise(rows, columns, every):
    fits = [
        ParetoSelector().fit(normal(rows, columns, seed), np.arange(rows) % every == 0)
        for seed in range(3)
    ]
    scores = sorted(each.front_["score"].max() for each in fits)
    assert scores[:2] == [0, 0] and scores[2] < 0.05
    assert np.median([each.support_.sum() for each in fits]) == 1


def test_claims_nothing_for_recognising_subjects():
    subjects = np.arange(240) // 6
    X = pd.DataFrame(normal(40, 6)[subjects] + 0.05 * normal(240, 6, 1)).add_prefix("x")
    X["subject"], y = [f"s{each}" for each in subjects], subjects % 2
    assert ParetoSelector().fit(X, y).front_["score"].max() > 0.8
    assert ParetoSelector().fit(X, y, subjects).front_["score"].max() == 0


def test_with_groups_a_noisy_sign_beats_the_columns_that_name_a_subject():
    subjects = np.arange(360) // 6
    X, y = normal(60, 6)[subjects], subjects % 2
    X[:, 2] = 2 * y + normal(360, 1, 1)[:, 0]
    assert kept(X, y, subjects, max_features=1) == [2]
    assert 2 in kept(X, y, subjects, max_features=2)


def test_new_rows_confirm_the_score():
    X = normal(3400, 15)
    y = (X[:, :3].sum(axis=1) + normal(3400, 1, 1)[:, 0] > 0).astype(int)
    selector = ParetoSelector().fit(X[:400], y[:400])
    forest = RandomForestClassifier(30, min_samples_leaf=5, random_state=0)
    chances = forest.fit(selector.transform(X[:400]), y[:400]).predict_proba(
        selector.transform(X[400:])
    )
    skill = 1 - np.mean((chances[:, 1] - y[400:]) ** 2) / 0.25
    front = selector.front_.set_index("features")
    assert front["score"][tuple(selector.get_support(indices=True))] == pytest.approx(
        skill, abs=0.08
    )
    assert (front.diff()[1:] > 0).all(axis=None)


def test_a_category_or_a_gap_can_be_what_matters():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(normal(300, 4), columns=[*"abcd"]).assign(
        same=1, town=rng.choice([*"xyz"], 300)
    )
    X.loc[rng.random(300) < 0.3, "c"] = np.nan
    selector = ParetoSelector().fit(X, (X["town"] == "y") | X["c"].isna())
    assert list(pickle.loads(pickle.dumps(selector)).transform(X)) == ["c", "town"]


def test_threads_and_units_change_nothing():
    X = normal(120, 12)
    y = X[:, 0] > X[:, 1]
    one, other = ParetoSelector().fit(X, y), ParetoSelector(n_jobs=3).fit(X * 2.0**600, y)
    pd.testing.assert_frame_equal(one.history_, other.history_)


def test_one_stray_label_does_not_spoil_the_score():
    X = normal(150, 3)
    selector = ParetoSelector().fit(X, [2, *(X[1:, 1] > 0)])
    assert selector.get_support(indices=True).tolist() == [1]
    assert selector.front_["score"].max() > 0.7


def test_says_what_it_ignores():
    with pytest.warns(UserWarning, match="ignores generations"):
        ParetoSelector(generations=3).fit(normal(7, 3), np.arange(7) % 2)
