from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from evoprep.core.errors import InputError
from evoprep.estimators.selector.pca import standardized
from evoprep.studies.select.generators import draw_benchmark, features_of_kind


def drawn(config, repeat=0, **changes):
    dataset, columns = draw_benchmark(config["synthetic"] | changes, 0, repeat)
    X, y = dataset.rows(dataset.splits[repeat].train)
    return SimpleNamespace(X=standardized(X.to_numpy()), y=y, columns=columns)


@pytest.fixture(scope="module")
def problem(default):
    return drawn(default, train_rows=2000)


def test_has_the_protocols_shape(default):
    problem, (dataset, _) = drawn(default), draw_benchmark(default["synthetic"], 0, 0)
    assert (problem.X.shape, len(dataset.splits[0].test)) == ((500, 100), 2000)
    assert problem.columns["kind"].value_counts(sort=False).tolist() == [10, 20, 20, 10, 20, 20]
    assert features_of_kind(problem.columns, "informative") != tuple(range(10))


def test_each_column_comes_from_its_recorded_parents(problem):
    X, informative = problem.X, set(features_of_kind(problem.columns, "informative"))
    n_parents = {"linear redundant": 3, "non-linear redundant": 2, "sweep": 1}
    explained = {}
    for column in problem.columns.itertuples():
        parents = list(map(int, column.parents.split()))
        assert len(parents) == n_parents.get(column.kind, 0) and set(parents) <= informative
        if parents:
            pair = X[:, parents], X[:, column.feature]
            explained.setdefault(column.kind, []).append(LinearRegression().fit(*pair).score(*pair))
    np.testing.assert_allclose(explained["linear redundant"], 1 / 1.01, atol=0.003)
    np.testing.assert_allclose(np.sqrt(explained["sweep"]), np.linspace(0.9, 0.1, 10), atol=0.06)
    assert max(explained["non-linear redundant"]) < 0.9


def test_structured_noise_is_alike_within_blocks_and_blind_to_the_class(problem):
    noise = problem.columns[problem.columns["kind"] == "structured noise"]
    values, blocks = problem.X[:, noise["feature"]], noise["block"].to_numpy()
    expected = 0.8 * (blocks == blocks[:, None]) + 0.2 * np.eye(len(blocks))
    np.testing.assert_allclose(np.corrcoef(values.T), expected, atol=0.08)
    class_means = [values[problem.y == label].mean(axis=0) for label in range(3)]
    assert np.ptp(class_means, axis=0).max() < 0.2


def test_repeats_differ_but_more_noise_keeps_the_other_columns(default):
    problem = drawn(default)
    noisier = drawn(default, noise_blocks=9)
    other = drawn(default, repeat=1)
    ours, kept, redrawn = (
        each.X[:, each.columns["feature"][:100]] for each in (problem, noisier, other)
    )
    np.testing.assert_allclose(ours, kept)
    assert not np.allclose(ours, redrawn)


def test_too_many_clusters_are_refused(default):
    with pytest.raises(InputError, match="too many for 3 informative"):
        drawn(default, informative=3, classes=5)
