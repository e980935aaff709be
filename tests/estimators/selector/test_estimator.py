import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from evoprep import ParetoSelector
from evoprep.core.seeds import STORED
from evoprep.estimators.selector.objectives import OBJECTIVES, SharedObjective

X, y = load_wine(return_X_y=True, as_frame=True)


def small(objective="pca_loss", **parameters):
    return ParetoSelector(objective, **{"population_size": 8, "generations": 4, **parameters})


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("objective", OBJECTIVES)
def test_follows_scikit_learns_conventions(objective):
    check_estimator(small(objective, generations=1))


@pytest.mark.parametrize("objective", ["pca_loss", "silhouette"])
def test_unsupervised_objectives_never_look_at_labels(objective):
    pd.testing.assert_frame_equal(small(objective).fit(X).front_, small(objective).fit(X, y).front_)


def test_finds_the_two_columns_that_decide_a_text_label():
    table = np.random.default_rng(0).normal(size=(300, 12))
    labels = np.where(table[:, 3] + table[:, 8] > 0, "high", "low")
    selector = ParetoSelector("accuracy", population_size=20, generations=10).fit(table, labels)
    assert selector.get_support(indices=True).tolist() == [3, 8]


def test_the_knee_keeps_one_column_of_each_group_of_copies():
    rng = np.random.default_rng(0)
    table = np.repeat(rng.normal(size=(200, 3)), 5, axis=1) + rng.normal(0, 0.05, (200, 15))
    assert (small().fit(table).get_support(indices=True) // 5).tolist() == [0, 1, 2]


def test_max_features_keeps_the_fronts_subset_of_that_size():
    selector = small(max_features=4).set_output(transform="pandas").fit(X)
    (features,) = selector.front_.query("size == 4")["features"]
    assert list(selector.front_.columns) == ["size", "score", "features"]
    pd.testing.assert_frame_equal(selector.transform(X), X.iloc[:, list(features)])


def test_with_size_maximised_pca_loss_keeps_everything():
    assert small(size="max").fit(X).front_["size"].tolist() == [X.shape[1]]


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_units_and_constant_columns_do_no_harm(objective):
    table = X.assign(zero=0.0, tenth=0.1)
    rescaled = table * 2.0 ** np.arange(-700, 701, 100)
    plain, extreme = (small(objective).fit(each, y).front_ for each in (table, rescaled))
    assert np.isfinite(plain["score"]).all()
    pd.testing.assert_frame_equal(plain, extreme)


def test_works_in_a_grid_search_and_pickles():
    pipeline = make_pipeline(small(), StandardScaler(), LogisticRegression())
    search = GridSearchCV(pipeline, {"paretoselector__max_features": [1, 6]}, cv=3).fit(X, y)
    assert search.best_params_ == {"paretoselector__max_features": 6}
    assert (pickle.loads(pickle.dumps(search)).predict(X) == search.predict(X)).all()


def test_the_seed_alone_decides_even_in_threads():
    before = random.getstate()
    with ThreadPoolExecutor(3) as pool:
        first, second, other = pool.map(
            lambda seed: small("silhouette", random_state=seed).fit(X).history_, [1, 1, 2]
        )
    pd.testing.assert_frame_equal(first, second)
    assert not first.equals(other)
    assert random.getstate() == before


def test_counts_each_subset_once_and_samples_long_tables():
    selector = small("silhouette", max_samples=50).fit(X)
    assert selector.n_evaluations_ == len(selector.history_) == 8 * 5
    assert selector.n_samples_ == 50
    assert small(max_samples=50).fit(X).n_samples_ == len(X)


@pytest.mark.parametrize(
    ("selector", "table", "labels", "cause"),
    [
        (small(), X.mask(X > 1500, np.inf), None, "'proline' contains infinity"),
        (small(), X.iloc[:, :1], None, "2 to 25,000 columns, but X has 1 "),
        (small("auto"), np.eye(3, 25_001), None, "2 to 25,000 columns, but X has 25,001 "),
        (small("silhouette"), np.eye(3, 2001), None, "2 to 2,000 columns, but X has 2,001 "),
        (small(), np.full((9, 3), 0.1), None, "Every column is constant"),
        (small("silhouette"), X[:3], None, "3 clusters needs more rows"),
        (small("accuracy"), X, None, "without labels"),
        (small("accuracy"), X, y * 0, "two classes"),
        (small("accuracy"), X, X["hue"], "continuous"),
        (small("pca"), X, None, "objective must be 'auto' or 'accuracy' or"),
        (small(lambda X, y, features: np.nan), X, None, "must return a finite number"),
        (small(lambda X, y, features: X.fill(0)), X, None, "read-only"),
        (ParetoSelector(), X, X["hue"], "continuous"),
        (ParetoSelector(), X, y * 0, "two classes"),
        (ParetoSelector(), X * 0, y, "Every column is constant"),
        (small(population_size=1), X, None, "population_size must be"),
        (small(init="random", generations=0, max_features=1), X, None, "smallest subset tried"),
    ],
)
def test_bad_input_gets_an_error_that_names_the_cause(selector, table, labels, cause):
    with pytest.raises(ValueError, match=cause):
        selector.fit(table, labels)


@pytest.mark.parametrize(
    "settings",
    [
        {"objective": "accuracy", "init": "greedy"},
        {"objective": "silhouette", "init": "random"},
        {"objective": "silhouette", "optimizer": "nsga2"},
    ],
)
@pytest.mark.parametrize("width", [4, 12])
def test_threads_change_no_result(settings, width):
    X, y = np.random.default_rng(0).normal(size=(60, width)), np.arange(60) % 2
    one, three = (
        ParetoSelector(**settings, population_size=8, generations=4, n_jobs=n_jobs).fit(X, y)
        for n_jobs in (None, 3)
    )
    pd.testing.assert_frame_equal(three.history_, one.history_)
    assert three.n_evaluations_ == one.n_evaluations_


def test_a_function_gets_standardized_columns_the_labels_and_the_groups():
    names, subjects = y.map("class {}".format), np.arange(len(y)) // 2

    def nearness(table, labels, features, groups):
        np.testing.assert_allclose(table, StandardScaler().fit_transform(X), atol=1e-12)
        assert list(labels) == list(names) and list(groups) == list(subjects)
        random.seed(0)
        return -1000.0 - 50 * len({*features} ^ {2, 5, 11})

    selector = ParetoSelector(nearness, population_size=13, generations=20).fit(X, names, subjects)
    assert selector.front_["score"].tolist() == [-1100, -1050, -1000]
    assert selector.get_support(indices=True).tolist() == [2, 5, 11]
    assert small(lambda table, labels, features: labels is None).fit(X).front_["score"][0] == 1


def test_without_labels_the_default_is_pca_loss():
    pd.testing.assert_frame_equal(small("auto").fit(X).history_, small().fit(X).history_)


def test_the_pca_loss_of_a_wide_table_is_that_of_least_squares():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(30, 4)) @ rng.normal(size=(4, 2500)) + rng.normal(size=(30, 2500))
    scaled = StandardScaler().fit_transform(table)
    Z = PCA(0.95).fit_transform(scaled)
    front = small("auto").fit(table).front_
    for features, loss in zip(front["features"][:-1], front["score"], strict=False):
        residuals = np.linalg.lstsq(scaled[:, features], Z)[1]
        assert loss == pytest.approx(residuals.sum() / np.sum(Z**2), abs=1e-9)
    assert front["features"][0] == (np.sum((scaled.T @ Z) ** 2, axis=1).argmax(),)


def test_only_verbose_prints(capsys):
    X = np.random.default_rng(0).normal(size=(60, 12))
    ParetoSelector(population_size=8, generations=3).fit(X)
    assert capsys.readouterr().out == ""
    selector = ParetoSelector(population_size=8, generations=3, verbose=2).fit(X)
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 5
    assert lines[3].endswith(f"generation 3 of 3: best score {selector.front_['score'].min():.4g}")


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_shared_objective_saves_scores_and_changes_no_search(objective):
    shared = small(SharedObjective(objective), n_jobs=2)
    for rows, seed in (slice(None), 1), (slice(None), 2), (slice(0, None, 2), 2):
        tried = set()
        for size in "min", "max":
            options = {"size": size, "init": "random", "random_state": STORED + seed}
            found = clone(shared).set_params(**options).fit(X[rows], y[rows])
            alone = small(objective, **options).fit(X[rows], y[rows])
            pd.testing.assert_frame_equal(found.history_, alone.history_)
            tried |= set(found.history_["features"])
        assert found.n_evaluations_ == len(tried)
    assert pickle.dumps(shared.objective) == pickle.dumps(SharedObjective(objective))
