import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from evoprep.compare.loading import load_dataset
from evoprep.core.errors import InputError
from evoprep.core.files import file_digest
from evoprep.core.installation import PIPELINE
from evoprep.core.seeds import derive_seed
from evoprep.datasets.dataset import Dataset
from tests.compare.examples import (
    BAYES,
    KNN,
    SCALER,
    compared,
    new_fits,
    planned,
    table,
    write_tables,
)
from tests.datasets.examples import noise

MINE = {"class": "mine.py:Mine"}


def with_folds(frame):
    return frame.assign(fold=np.arange(len(frame)) % 3 + 1)


def first_columns(folder):
    """Return the first column of the rows that each fit of the user's transformer saw."""
    lines = (folder / "mine.py.fits").read_text().splitlines()
    return [set(map(float, line.split())) for line in lines]


def test_the_scores_are_those_of_cross_validate(tmp_path):
    write_tables(tmp_path, one=(frame := with_folds(table(90))))
    metrics = ["accuracy", "f1", "roc_auc", "neg_log_loss"]
    chain = [
        {"class": "sklearn.preprocessing.MinMaxScaler", "params": {"feature_range": [-1, 1]}},
        {
            "class": "sklearn.feature_selection.SelectKBest",
            "params": {"k": 2, "score_func": {"function": "sklearn.feature_selection.f_classif"}},
        },
    ]
    oracles = {
        "knn": KNeighborsClassifier(4),  # with ties
        "forest": RandomForestClassifier(4, random_state=1, class_weight={0: 1, 1: 3}),
        "lda": LinearDiscriminantAnalysis(tol=1e-3),
    }
    forest = {"n_estimators": 4, "random_state": 1, "class_weight": {0: 1, 1: 3}}
    classifiers = {
        "knn": {"class": KNN, "params": {"n_neighbors": 4}},
        "forest": {"class": "sklearn.ensemble.RandomForestClassifier", "params": forest},
        "lda": {
            "class": "sklearn.discriminant_analysis.LinearDiscriminantAnalysis",
            "params": {"tol": "1e-3"},
        },
    }
    results = compared(
        tmp_path,
        methods={"chain": chain},
        classifiers=classifiers,
        metrics=metrics,
        splits={"column": "fold"},
    )
    scores = results.scores.groupby(["classifier", "metric"])["score"].agg(list)
    assert set(results.scores["split"]) == {"1", "2", "3"}
    for name, oracle in oracles.items():
        pipeline = make_pipeline(MinMaxScaler((-1, 1)), SelectKBest(k=2), oracle)
        X, y = frame[list("abcd")], (frame["class"] == "yes").astype(int)
        expected = cross_validate(
            pipeline, X, y, cv=PredefinedSplit(frame["fold"]), scoring=metrics
        )
        for metric in metrics:
            np.testing.assert_allclose(scores[name, metric], expected[f"test_{metric}"], rtol=1e-12)


@pytest.mark.slow
def test_the_published_scores_of_amorim_2023_are_reproduced(shared, tmp_path):
    (tmp_path / "keel-folds").symlink_to(shared / "datasets/keel-folds")
    (comparison,) = yaml.safe_load((PIPELINE / "config/amorim2023.yaml").read_text())["compare"]
    published = pd.read_csv(shared / "published/amorim2023_accuracy.csv", dtype={"fold": str})
    both = published.rename(columns={"fold": "split"}).merge(
        compared(tmp_path, **comparison).scores
    )
    assert (len(both), both["reproduced"].sum()) == (960, 937)
    np.testing.assert_allclose(
        *both[both["reproduced"]][["score", "accuracy"]].T.to_numpy(), atol=1e-9
    )


def test_a_grid_is_searched_on_training_rows_alone(tmp_path):
    write_tables(tmp_path, one=(frame := with_folds(table(90))))
    results = compared(
        tmp_path,
        methods={"mine": MINE},
        classifiers={"knn": {"class": KNN, "grid": {"n_neighbors": [1, 15]}}},
        splits={"column": "fold"},
    )
    X, y, test = (
        frame[list("abcd")].to_numpy(),
        (frame["class"] == "yes").to_numpy(int),
        frame["fold"] == 1,
    )
    seed = derive_seed(0, "compare", "one", 1, "inner folds")
    inner = Dataset("inner", None, y[~test]).folds(3, seed)
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 15]}, cv=inner).fit(
        X[~test], y[~test]
    )
    assert results.scores["score"][0] == search.score(X[test], y[test])
    assert (
        results.tuned["tuned"][0]
        == f'{{"KNeighborsClassifier.n_neighbors": {search.best_params_["n_neighbors"]}}}'
    )
    seen = first_columns(tmp_path)[:7]
    assert [len(rows) for rows in seen] == [40] * 6 + [60]
    assert set().union(*seen) == set(X[~test, 0])


@pytest.mark.parametrize("splits", [{"folds": 3}, {"train_fraction": 0.6, "repeats": 3}])
def test_groups_stay_whole_and_classifiers_share_a_methods_fit(tmp_path, splits):
    write_tables(tmp_path, one=(frame := table().assign(who=np.arange(60) // 6)))
    files = [{"path": "data/*.csv", "target": "class", "groups": "who"}]
    classifiers = {"knn": KNN, "bayes": BAYES}
    compared(
        tmp_path,
        datasets=files,
        methods={"a": MINE, "b": MINE},
        classifiers=classifiers,
        splits=splits,
    )
    seen = first_columns(tmp_path)
    assert len(seen) == 2 * 3
    assert seen[::2] == seen[1::2]
    assert seen[0] != seen[2]
    for rows in seen:
        assert set(frame["a"].isin(rows).groupby(frame["who"]).mean()) == {0, 1}


def test_the_positive_class_can_be_named(tmp_path):
    write_tables(tmp_path, one=table())
    path, options = tmp_path / "data/one.csv", {"target": "class", "positive": "No"}
    identity = {"kind": "file", "content": file_digest(path), "options": options}
    dataset, *_, about = load_dataset("one", identity, path, {"folds": 2}, [0], 0)
    assert about["positive"] == "no"
    assert dataset.y.tolist() == (table()["class"] == "no").tolist()


def test_a_cap_keeps_the_classes_proportions(tmp_path):
    frame = table(120).assign(**{"class": ["no"] * 90 + ["yes"] * 30})
    write_tables(tmp_path, one=frame)
    compared(tmp_path, methods={"mine": MINE}, max_train_rows=20)
    for rows in first_columns(tmp_path):
        assert frame["class"][frame["a"].isin(rows)].value_counts().tolist() == [15, 5]


def test_gaps_and_text_are_encoded_unless_a_step_asks_for_the_raw_table(tmp_path):
    frame = table().assign(colour=lambda rows: rows["class"].map({"no": "red", "yes": "blue"}))
    frame.loc[::7, "b"] = None
    write_tables(tmp_path, one=frame)
    one_hot = {
        "class": "sklearn.preprocessing.OneHotEncoder",
        "params": {"handle_unknown": "ignore"},
    }
    tree = "sklearn.tree.DecisionTreeClassifier"
    methods = {
        "encoded": [SCALER, tree],
        "sparse": [one_hot | {"raw": True}, tree],
        "raw": [{"class": SCALER, "raw": True}, tree],
    }
    results = compared(tmp_path, methods=methods, classifiers={})
    assert results.scores.groupby("method")["score"].min().to_dict() == {"encoded": 1, "sparse": 1}
    assert set(results.failures["method"]) == {"raw"}
    assert "string" in results.failures["error"][0]


@pytest.mark.slow
def test_only_new_fits_are_made_and_old_rows_stay(tmp_path):
    write_tables(tmp_path, one=table())
    forest = {"class": "sklearn.ensemble.ExtraTreesClassifier", "params": {"n_estimators": 2}}
    design = {"methods": {"none": None, "mine": MINE}, "classifiers": {"forest": forest}}
    before = compared(tmp_path, **design).scores

    def new(**changes):
        return new_fits(tmp_path, **design | changes)

    assert new() == new(metrics=["f1", "accuracy"], margin=0.1, time_limit=9) == 0
    more = {"standard": SCALER, **design["methods"]}
    assert new(methods=more) == 3
    assert new(classifiers={"knn": KNN, "forest": forest}) == 6
    assert new(splits={"folds": 3, "repeats": 3}) == 12
    assert [new(seed=1), new(splits={"folds": 4}), new(max_train_rows=30), new()] == [6, 8, 6, 0]

    mine = tmp_path / "mine.py"
    mine.write_text("# A comment.\n" + mine.read_text())
    assert new() == 0
    mine.write_text(mine.read_text() + "import helper\n")
    (tmp_path / "helper.py").write_text("A = 1")
    assert new() == 3
    (tmp_path / "helper.py").write_text("A = 2")
    assert new() == 3

    # Another folder, with more of everything, in another order, and cut into other jobs.
    write_tables(other := tmp_path / "other", one=table(), another=table(seed=1))
    after = compared(
        other, **design | {"methods": more}, splits={"folds": 3, "repeats": 2}, fits_per_job=9
    )
    assert len(after.scores.merge(before)) == len(before) == 6
    table(seed=2).to_csv(other / "data/one.csv", index=False)
    assert new_fits(other, **design) == 6


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "error"),
    [
        ("raise", "RuntimeError: too many rows"),
        ("crash", "(exit 3)"),
        ("hang", "time limit of 2 s"),
    ],
)
def test_a_fit_that_fails_is_recorded_and_the_rest_goes_on(tmp_path, fault, error):
    write_tables(tmp_path, large=table(90), small=table())
    design = {
        "methods": {"mine": MINE | {"params": {"fault": fault, "rows": 50}}, "none": None},
        "splits": {"train_fraction": 0.7},
    }
    results = compared(tmp_path, **design, time_limit=2)
    (failure,) = results.failures.itertuples()
    assert (failure.dataset, failure.method, failure.split) == ("large", "mine", "0")
    assert error in failure.error
    assert len(results.scores) == 3


def test_a_metric_that_a_classifier_cannot_give_fails_alone(tmp_path):
    write_tables(tmp_path, one=table())
    results = compared(
        tmp_path, classifiers={"svm": "sklearn.svm.SVC"}, metrics=["roc_auc", "neg_log_loss"]
    )
    assert set(results.scores["metric"]) == {"roc_auc"}
    assert set(results.failures["metric"]) == {"neg_log_loss"}
    assert "predict_proba" in results.failures["error"][0]


def test_many_fits_make_few_jobs(tmp_path):
    write_tables(tmp_path, one=table())
    methods = {f"m{number}": SCALER for number in range(100)}
    plan = planned(tmp_path, methods=methods, splits={"folds": 10, "repeats": 100})
    assert sum(len(batch) for batch in plan.batches) == 10_000
    assert 4 <= len(plan.batches) <= 10


def step(name, **keys):
    return {"methods": {"odd": {"class": name, **keys}}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (step("sklearn.preprocessing.StandardScalar"), "Did you mean 'StandardScaler'?"),
        (step("sklearn.preprocesing.StandardScaler"), "Did you mean 'preprocessing'?"),
        (step("evoprep.Standardiser"), "Did you mean 'Standardizer'?"),
        (step("StandardScaler"), "must be a full name"),
        (step("my_file.Mine"), "A file of your own is written as my_file.py:Name."),
        (step("mine.py:Mien"), "Did you mean 'Mine'?"),
        (step("absent.py:Mine"), "There is no file"),
        (step("broken.py:Mine"), "cannot be imported (SyntaxError"),
        (step("collections.Counter"), "must derive from sklearn.base.BaseEstimator"),
        (step(SCALER, params={"with_means": True}), "Did you mean 'with_mean'?"),
        (step("mine.py:Mine", grid={"row": [1]}), "method 'odd': Mine has no parameter 'row'"),
        (step(SCALER, grid={"with_mean": [True, "perhaps"]}), "Got 'perhaps'"),
        (step("evoprep.Standardizer", params={"method": "min-max"}), "minmax"),
        (step(SCALER, parms={}), "Did you mean 'params'?"),
        (step(KNN), "must be a transformer, with the methods fit and transform"),
        ({"classifiers": {}}, "It needs a classifier."),
        ({"metrics": ["f1-macro"]}, "Did you mean 'f1_macro'?"),
        ({"baseline": "standrad"}, "Did you mean 'standard'?"),
        ({"datasets": ["suit"]}, "Did you mean 'suite'?"),
        ({"datasets": ["data/*.csv"]}, "Give files with their column of classes"),
        ({"datasets": [{"path": "data/*.tsv", "target": "y"}]}, "There is no table at"),
        ({"datasets": [{"path": "data"}]}, "needs a target"),
        ({"datasets": ["iris"], "splits": {"column": "fold"}}, "has no column of folds"),
        ({"splits": {"folds": 5, "column": "fold"}}, "has both column and folds"),
    ],
)
def test_a_mistake_is_refused_before_any_fit(tmp_path, changes, message):
    write_tables(tmp_path, one=table())
    (tmp_path / "broken.py").write_text("class Mine(")
    with pytest.raises(InputError) as refusal:
        planned(tmp_path, **changes)
    assert message in str(refusal.value)


def test_a_table_that_cannot_be_split_is_named(tmp_path):
    write_tables(tmp_path, one=table())
    with pytest.raises(InputError, match="In the table 'one': No class has the 50 rows"):
        compared(tmp_path, splits={"folds": 50})


@pytest.mark.parametrize(
    ("splits", "is_grouped"), [({"folds": 3}, True), ({"column": "fold"}, False)]
)
def test_copies_stay_together_unless_the_folds_are_given(tmp_path, splits, is_grouped):
    frame = pd.concat([noise(100)] * 3)
    write_tables(tmp_path, one=frame if is_grouped else with_folds(frame))
    nearest = {"knn": {"class": KNN, "params": {"n_neighbors": 1}}}
    files = [{"path": "data", "target": "outcome"}]
    results = compared(tmp_path, datasets=files, classifiers=nearest, splits=splits)
    assert (results.scores["score"].mean() < 0.65) == is_grouped
    assert ("200 copies" in results.datasets["warnings"][0]) == is_grouped


CHECKING_GROUPS = """
from sklearn.base import BaseEstimator, TransformerMixin

class Mine(TransformerMixin, BaseEstimator):
    def __init__(self, unused=0):
        self.unused = unused

    def fit(self, X, y, groups=None):
        assert len(set(zip(X[:, 0], groups, strict=True))) == len(set(groups))
        return self

    def transform(self, X):
        return X
"""


@pytest.mark.parametrize("grid", [{}, {"grid": {"unused": [0, 1]}}])
def test_a_step_that_names_groups_gets_those_of_its_rows(tmp_path, grid):
    write_tables(tmp_path, one=pd.concat([table()] * 2))
    (tmp_path / "mine.py").write_text(CHECKING_GROUPS)
    results = compared(tmp_path, methods={"mine": MINE | grid})
    assert (len(results.scores), len(results.failures)) == (3, 0)


def favoured(folder, labels, step, positive):
    """Return the label that a heavy weight makes the classifier predict for every row."""
    frame = table().assign(**{"class": [labels[0]] * 40 + [labels[1]] * 20})
    write_tables(folder, one=frame)
    files = [{"path": "data", "target": "class", "positive": str(positive)}]
    design = {"methods": {"a": step}, "classifiers": {}, "splits": {"train_fraction": 0.7}}
    (accuracy,) = compared(folder, datasets=files, **design).scores["score"]
    return {12: labels[0], 6: labels[1]}[round(18 * accuracy)]


def weighted(key, where="params"):
    weights = {key: 1e4}
    ridge = {"class": "sklearn.linear_model.RidgeClassifier", "params": {"alpha": 1e12}}
    if where == "grid":
        return ridge | {"grid": {"class_weight": [weights]}}
    ridge["params"]["class_weight"] = weights
    pipeline = {"class": "sklearn.pipeline.Pipeline", "params": {"steps": [["last", ridge]]}}
    return pipeline if where == "pipeline" else ridge


@pytest.mark.slow
@pytest.mark.parametrize(
    ("labels", "key", "where", "expected"),
    [
        (["no", "yes"], 0, "params", "no"),
        (["no", "yes"], 1, "grid", "yes"),
        (["no", "yes"], 1, "pipeline", "yes"),
        (["no", "yes"], "1", "params", "yes"),  # as from --config
        (["no", "yes"], True, "params", "yes"),  # as YAML reads yes
        (["bad", "good"], "good", "params", "good"),
        ([0, 1], 1, "params", 1),
        ([1, 2], "1", "params", 1),
        ([1, 2], "2", "params", 2),
    ],
)
def test_a_class_weight_is_of_the_same_class_whichever_is_positive(
    tmp_path, labels, key, where, expected
):
    found = [favoured(tmp_path, labels, weighted(key, where), positive) for positive in labels]
    assert found == [expected] * 2


@pytest.mark.parametrize(
    ("key", "message"),
    [(1, "could mean the class '1', or the one at that position"), (2, "in quotes"), ("a", "'1'")],
)
def test_a_class_weight_that_names_no_one_class_is_refused(tmp_path, key, message):
    with pytest.raises(InputError, match=message):
        favoured(tmp_path, [1, 2], weighted(key), 2)


def test_priors_are_listed_in_sorted_order_whichever_class_is_positive(tmp_path):
    step = {"class": BAYES, "params": {"priors": [1e-99, 1], "var_smoothing": 1000}}
    assert [favoured(tmp_path, "ab", step, positive) for positive in "ab"] == ["b", "b"]


def test_a_rare_class_costs_no_table_its_log_loss(tmp_path):
    write_tables(tmp_path, one=table().assign(**{"class": ["a", "b"] * 29 + ["rare"] * 2}))
    results = compared(
        tmp_path,
        classifiers={"knn": {"class": KNN, "grid": {"n_neighbors": [9, 15]}}},
        metrics=["neg_log_loss"],
        tuning={"metric": "neg_log_loss"},
    )
    assert (len(results.scores), len(results.failures)) == (6, 0)


@pytest.mark.parametrize("grid", [{}, {"grid": {"k_neighbors": [3]}}])
def test_a_sampler_gives_the_scores_of_imbalanced_learns_pipeline(tmp_path, grid):
    imblearn = pytest.importorskip("imblearn")
    frame = with_folds(table(120).query("`class` == 'no' or index < 50"))
    write_tables(tmp_path, one=frame)
    params = {"random_state": 0} | ({} if grid else {"k_neighbors": 3})
    smote = {"class": "imblearn.over_sampling.SMOTE", "params": params, **grid}
    results = compared(tmp_path, methods={"smote": [SCALER, smote]}, splits={"column": "fold"})
    sampler = imblearn.over_sampling.SMOTE(random_state=0, k_neighbors=3)
    pipeline = imblearn.pipeline.make_pipeline(StandardScaler(), sampler, KNeighborsClassifier())
    X, y, folds = frame[list("abcd")], frame["class"], PredefinedSplit(frame["fold"])
    expected = cross_validate(pipeline, X, y, cv=folds)["test_score"]
    assert results.scores["score"].tolist() == expected.tolist()
