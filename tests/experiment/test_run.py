import os
import random
import time
import warnings
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from joblib.externals.loky.process_executor import TerminatedWorkerError
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from evoprep import GPProjection, ParetoSelector
from evoprep.core.seeds import derive_seed
from evoprep.datasets.dataset import Dataset, Split
from evoprep.experiment.baselines import BASELINES
from evoprep.experiment.fits import details, read_fits, scores, warning_counts, write_fits
from evoprep.experiment.jobs import announce_forced, pack
from evoprep.experiment.method import Method, warm_up
from evoprep.experiment.run import run
from evoprep.experiment.store import Store, store_for_job

WINE = Dataset("wine", *load_wine(return_X_y=True)).with_holdouts(0.65, 3, 0)
SCALER = Method("scaler", StandardScaler())
FOREST = Method("forest", RandomForestClassifier(5))
CALLS = []


def seed_of(name, split):
    return derive_seed(0, name, split)


class Counted(ClassifierMixin, TransformerMixin, BaseEstimator):
    """Notes each fit, spoils the rows that it is given, and can misbehave."""

    def __init__(self, fault=None):
        self.fault = fault

    def fit(self, X, y):
        CALLS.append(X.copy())
        X[:] = 0
        if self.fault == "raise":
            raise ValueError("No luck.")
        if self.fault == "exit":
            os._exit(3)
        if self.fault == "wait":
            time.sleep(60)
        self.classes_ = np.unique(y)
        return self

    def transform(self, X):
        return X

    def predict(self, X):
        return np.zeros(len(X), int)


@pytest.fixture(autouse=True)
def no_calls():
    CALLS.clear()


def fingerprint(fits):
    return scores(fits, ["accuracy", "neg_log_loss"]).to_csv(), details(fits).to_csv()


def importances(fit):
    return {"seed": fit.seed, "importances": fit.estimator.feature_importances_}


def test_the_scores_are_those_of_scikit_learns_loop():
    metrics = ["accuracy", "f1_macro", "neg_log_loss", "roc_auc_ovr"]
    method = Method("logistic", LogisticRegression(), preparation=(SCALER,))
    found = scores(run(WINE, [method], seed_of), metrics)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    expected = cross_validate(pipeline, WINE.X, WINE.y, cv=WINE.splits.values(), scoring=metrics)
    for metric, rows in found.groupby("metric"):
        assert rows["score"].tolist() == pytest.approx(expected[f"test_{metric}"], abs=1e-12)


def test_a_metric_that_a_classifier_cannot_give_fails_alone():
    found = scores(
        run(WINE, [Method("svm", SVC(), splits=[1])], seed_of), ["accuracy", "neg_log_loss"]
    )
    assert found["split"].tolist() == [1, 1]
    assert found["score"].notna().tolist() == found["error"].isna().tolist() == [True, False]


@pytest.mark.parametrize("processes", [1, 2])
def test_neither_processes_nor_other_methods_change_a_fit(processes):
    forest = replace(FOREST, describe=importances, preparation=(SCALER,))
    together = run(WINE, [Method("svm", SVC()), forest], seed_of, processes=processes)
    alone = run(WINE, [forest], seed_of)
    assert fingerprint(together[3:].reset_index(drop=True)) == fingerprint(alone)
    assert details(alone)["seed"].tolist() == [seed_of("forest", n) for n in range(3)]


def test_a_preparation_is_fitted_once_on_training_rows_and_no_method_can_spoil_it():
    run(
        WINE,
        [
            replace(FOREST, name=n, preparation=(step,))
            for step in [Method("step", Counted())]
            for n in "ab"
        ],
        seed_of,
    )
    assert [X.tolist() for X in CALLS] == [WINE.X[s.train].tolist() for s in WINE.splits.values()]
    CALLS.clear()
    run(WINE, [Method(n, Counted(), preparation=(SCALER,), splits=[0]) for n in "ab"], seed_of)
    assert CALLS[0].any()
    assert np.array_equal(*CALLS)


def test_a_fit_on_all_rows_is_described_but_not_scored():
    whole = WINE.with_splits({"all": Split.from_mask(np.ones(178, bool))})
    fits = run(whole, [replace(FOREST, describe=importances, preparation=(SCALER,))], seed_of)
    assert len(details(fits)["importances"].item()) == 13
    assert scores(fits, ["accuracy"]).empty


def test_an_isolated_fit_that_fails_costs_only_itself():
    methods = [
        Method(str(fault), Counted(fault), splits=[0]) for fault in ("raise", "exit", "wait", None)
    ]
    assert run(WINE, methods, seed_of, processes=1, time_limit=2)["error"].tolist() == [
        "ValueError: No luck.",
        "It ended its process (exit 3).",
        "It passed the time limit of 2 s.",
        "",
    ]
    with pytest.raises(ValueError, match="No luck"):
        run(WINE, methods[:1], seed_of)


def test_stored_fits_equal_new_ones_and_read_back_from_a_file(tmp_path):
    forest = replace(FOREST, describe=importances, labels={"classifier": "trees"})
    new, stored = (run(WINE, [forest], seed_of, Store(tmp_path)) for _ in range(2))
    write_fits(stored, tmp_path / "fits.parquet", timed=True)
    for fits in (stored, read_fits(tmp_path / "fits.parquet")):
        assert fingerprint(fits) == fingerprint(new)
        pd.testing.assert_series_equal(fits["seconds"], new["seconds"])


def test_only_what_has_changed_is_fitted_again(tmp_path):
    def new_fits(dataset=WINE, seeds=seed_of, code="", **changes):
        CALLS.clear()
        run(dataset, [replace(Method("a", Counted()), **changes)], seeds, Store(tmp_path, code))
        return len(CALLS)

    assert [new_fits(), new_fits(), new_fits(labels={"any": 1})] == [3, 0, 0]
    assert new_fits(WINE.with_holdouts(0.65, 5, 0)) == 2
    assert new_fits(WINE.with_holdouts(0.65, 3, 1)) == 3
    assert new_fits(replace(WINE, X=WINE.X + 1)) == 3
    assert new_fits(seeds=lambda *_: 1) == 3
    assert new_fits(code="edited") == 3
    assert new_fits(estimator=Counted("another value")) == 3
    assert new_fits(preparation=(SCALER,)) == 3
    assert new_fits() == 0


def test_a_crash_is_tried_again_and_so_is_a_slow_fit_under_another_limit(tmp_path):
    def tries(fault, limit):
        made = []
        method, options = (
            Method("a", Counted(fault), splits=[0]),
            {"processes": 1, "time_limit": limit},
        )
        run(WINE, [method], seed_of, Store(tmp_path), progress=lambda *_: made.append(1), **options)
        return len(made)

    assert [tries("exit", None), tries("exit", None)] == [1, 1]
    assert [tries("wait", 0.1), tries("wait", 0.1), tries("wait", 0.2)] == [1, 0, 1]
    assert [tries(None, 30), tries(None, 40)] == [1, 0]


JOB = SimpleNamespace(rule="fit", output=["fits.parquet"], wildcards={"job": "0"})


def test_a_forced_job_fits_anew_whatever_else_has_changed(tmp_path, monkeypatch):
    monkeypatch.setenv("EVOPREP_FORCED", "")

    def new_fits(names, *forced):
        CALLS.clear()
        announce_forced(forced)
        with store_for_job(tmp_path, "code", JOB) as store:
            run(WINE, [Method(name, Counted(), splits=[0]) for name in names], seed_of, store)
        return len(CALLS)

    assert [new_fits("a"), new_fits("a"), new_fits("a", "score")] == [1, 0, 0]
    assert [new_fits("ab", "fit"), new_fits("ab", "fits.parquet"), new_fits("ab")] == [2, 2, 0]


def test_packing_keeps_the_order_and_stays_near_the_budget():
    costs = np.random.default_rng(0).uniform(1, 9, size=200)
    batches = pack(range(200), costs, 50)
    assert [item for batch in batches for item in batch] == list(range(200))
    assert all(abs(costs[batch].sum() - 50) <= 4.5 for batch in batches[:-1])
    assert pack("abc", [1, 1, 1]) == [list("abc")]
    assert pack("abc", [500, 1, 500]) == [["a"], ["b"], ["c"]]


def test_a_seed_reaches_every_step_but_one_that_has_its_own():
    assert BASELINES["perceptron"].seeded(5)[-1].random_state == 5
    assert Method("own", RandomForestClassifier(random_state=1)).seeded(5).random_state == 1


def test_a_fit_that_names_groups_gets_those_of_its_training_rows():
    class Grouped(BaseEstimator):
        def fit(self, X, y, groups=None):
            self.groups_ = groups
            return self

    dataset = replace(WINE, groups=np.arange(178) // 2, times=np.arange(178))
    method = Method("grouped", Grouped(), lambda fit: {"seen": fit.estimator.groups_}, (), ())
    seen = details(run(dataset, [method], seed_of))["seen"]
    assert list(seen) == [(train // 2).tolist() for train, _ in WINE.splits.values()]


@pytest.mark.parametrize(
    ("error", "is_stored"),
    [(MemoryError, False), (OSError, False), (TerminatedWorkerError, False), (ValueError, True)],
)
def test_a_failure_of_the_machine_is_not_stored_and_starts_its_job_again(
    tmp_path, monkeypatch, error, is_stored
):
    class Failing(BaseEstimator):
        def fit(self, X, y):
            raise error

    monkeypatch.chdir(tmp_path)
    with store_for_job(tmp_path, "code", JOB) as store:
        method = Method("failing", Failing(), identity="failing")
        assert run(WINE, [method], seed_of, store, processes=1)["error"].all()
    assert any(tmp_path.rglob("*.parquet")) == is_stored
    assert any(tmp_path.glob(".snakemake/retries/*")) != is_stored


class Drawing(BaseEstimator):
    def fit(self, X, y):
        self.drawn_ = [random.random(), np.random.rand()]  # noqa: NPY002
        return self


def test_the_global_generators_are_seeded_for_a_fit_and_then_restored():
    method = Method("a", Drawing(), lambda fit: {"drawn": fit.estimator.drawn_}, responses=())
    state = random.getstate()
    here, forked = (
        list(details(run(WINE, [method], seed_of, processes=n))["drawn"]) for n in (0, 1)
    )
    assert here == forked
    assert len({number for drawn in here for number in drawn}) == 6
    assert random.getstate() == state


class Wary(StandardScaler):
    def fit(self, X, y=None):
        warnings.warn(f"Mind {object()}.", RuntimeWarning, stacklevel=1)
        warnings.warn("For its authors.", DeprecationWarning, stacklevel=1)
        return super().fit(X)


def test_each_fit_keeps_its_warnings_and_those_of_a_shared_step(tmp_path):
    step = Method("step", Wary())
    methods = [
        Method(name, LogisticRegression(max_iter=most), preparation=(step,))
        for name, most in [("hasty", 1), ("patient", 500)]
    ]
    new, stored = (run(WINE, methods, seed_of, Store(tmp_path), processes=2) for _ in range(2))
    assert list(new["warnings"]) == list(stored["warnings"])
    assert list(new["warnings"]) == list(run(WINE, methods, seed_of)["warnings"])
    counts = warning_counts(stored, ["method"])
    assert [(row.method, row.fits, row.warning[:36]) for row in counts.itertuples()] == [
        ("hasty", 3, "RuntimeWarning: Mind <object object>"),
        ("hasty", 3, "ConvergenceWarning: lbfgs failed to "),
        ("patient", 3, "RuntimeWarning: Mind <object object>"),
    ]


class Keeping(BaseEstimator):
    def fit(self, X, y, groups=None, sample_weight=None):
        self.seen_ = {"X": X, "y": y, "groups": groups, "weights": sample_weight}
        return self


@pytest.mark.parametrize("name", ["RandomOverSampler", "SMOTE"])
def test_a_sampler_changes_the_training_rows_with_their_groups_and_weights(name):
    sampler = getattr(pytest.importorskip("imblearn.over_sampling"), name)()
    dataset = replace(WINE, groups=np.arange(178), weights=1 + np.arange(178))
    steps = (Method("sampler", sampler),)

    def describe(fit):
        return fit.estimator.seen_ | {"test": fit.X_test}

    (seen,) = run(dataset, [Method("a", Keeping(), describe, steps, (), [0])], seed_of)["details"]
    train, test = WINE.splits[0]
    assert np.bincount(seen["y"]).tolist() == [np.bincount(WINE.y[train]).max()] * 3
    assert seen["test"] == WINE.X[test].tolist()
    assert seen["groups"] == train[cdist(seen["X"], WINE.X[train]).argmin(axis=1)].tolist()
    assert seen["weights"] == [1 + group for group in seen["groups"]]


@pytest.mark.parametrize("side", ["train", "test"])
def test_probabilities_are_scored_over_all_classes_where_rows_lack_one(side):
    rows = dict(WINE.splits[0]._asdict())
    rows[side] = rows[side][WINE.y[rows[side]] != 1]
    split = Split(**rows)
    fits = run(WINE.with_splits({0: split}), [Method("a", GaussianNB())], seed_of)
    metrics = ["neg_log_loss", "roc_auc_ovr", "roc_auc_ovo", "top_k_accuracy"]
    found = scores(fits, metrics).set_index("metric")["score"]
    assert found.notna().all()
    said = GaussianNB().fit(*WINE.rows(split.train)).predict_proba(WINE.X[split.test])
    said, truth = np.insert(said, 1, 0, axis=1) if side == "train" else said, WINE.y[split.test]
    of_truth = said[np.arange(len(truth)), truth].clip(np.finfo(float).eps)
    assert found["neg_log_loss"] == pytest.approx(np.log(of_truth).mean())
    areas = [roc_auc_score(truth == label, said[:, label]) for label in set(truth)]
    assert found["roc_auc_ovr"] == pytest.approx(np.mean(areas))


@pytest.mark.parametrize("cls", [GPProjection, ParetoSelector])
def test_warming_up_shortens_a_search_but_does_not_choose_another(cls, monkeypatch):
    monkeypatch.setattr(cls, "fit", lambda self, X, y: CALLS.append(self.generations))
    warm_up(cls())
    warm_up(cls(generations=77))
    assert [cls().generations, 2] == CALLS
