import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.pipeline import make_pipeline

from evoprep import GPClassifier, Standardizer
from evoprep.config.loading import load_config
from evoprep.config.scale import Scenario
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.classifier.paper import PaperSettings
from evoprep.estimators.scalings import METHODS
from evoprep.experiment.store import Store
from evoprep.studies.scale import plan
from evoprep.studies.scale.collect import tidy
from evoprep.studies.scale.design import DESIGNS

YARDSTICKS = ["majority", "logistic", "forest"]
SCENARIO = {"name": "I", "population": 30, "generations": 10}


def problem(repeats=3, seed=0):
    X, y = make_classification(80, 4, weights=[0.7], flip_y=0, random_state=seed)
    splits = Dataset("t", X, y).with_holdouts(0.65, repeats, 0).masks()
    return pd.DataFrame(10 * X + 5).add_prefix("x"), y, splits


def job(kind, data, methods=(), name="t", seed=0, store=None, **settings):
    """Return a job's rows of each tidy file. ``data`` is what ``problem`` returns."""
    settings = {"methods": methods, "scenario": SCENARIO} | settings
    fits = DESIGNS[kind](Dataset.from_masks(name, *data), settings, seed, store)
    return tidy(kind, fits)


def main_runs(data, methods, seed=0, **changes):
    files = job("runs", data, methods, seed=seed, scenario=SCENARIO | changes)
    return files["runs"], files["convergence"]


def test_a_run_depends_on_its_keys_and_not_on_its_neighbours():
    few, _ = main_runs(problem(2), ["zscore"])
    many, _ = main_runs(problem(3), ["original", "zscore"])
    same = many.query("method == 'zscore' and repeat < 2").reset_index(drop=True)
    pd.testing.assert_frame_equal(few, same)
    other, _ = main_runs(problem(2), ["zscore"], seed=1)
    assert not set(other["formula"]) & set(few["formula"])


def test_test_rows_shape_no_model_except_in_the_variant_that_says_so():
    X, y, splits = problem(1)
    altered = X.mul(np.where(splits[0], 1, 100), axis="index"), np.where(splits[0], y, 1 - y)
    pair = (X, y, splits), (*altered, splits)
    first, second = (main_runs(each, list(METHODS))[0] for each in pair)
    assert first["rule"].tolist() == second["rule"].tolist()
    first, second = (
        job("variants", each, ["zscore"], fixed_splits=0, scale_first=True)["variants"]
        for each in pair
    )
    assert first["train_loss"].item() != second["train_loss"].item()


def test_the_recorded_rule_gives_the_recorded_accuracy():
    X, y, splits = problem()
    runs, _ = main_runs((X, y, splits), ["minmax"], functions=["add", "sub", "mul"])
    for run, train in zip(runs.itertuples(), splits, strict=True):
        scaled = (X - X[train].min()) / (X[train].max() - X[train].min())
        correct = eval(run.rule, vars(np).copy(), dict(scaled.items())) == y
        assert run.train_accuracy == correct[train].mean()
        assert run.test_accuracy == correct[~train].mean()


@pytest.mark.parametrize("method", METHODS)
def test_a_pipeline_on_the_frame_repeats_a_run_from_its_seed(method):
    X, y, splits = problem()
    breeding = {"mutation_rate": 0.5, "elites": 2} if method == "zscore" else {}
    runs, _ = main_runs((X, y, splits), [method], **breeding)
    for run, train in zip(runs.itertuples(), splits, strict=True):
        model = make_pipeline(
            Standardizer(method).set_output(transform="pandas"),
            GPClassifier(30, 10, "paper", random_state=run.seed, breeding=breeding),
        ).fit(X[train], y[train])
        assert (model[-1].formula_, model[-1].rule_) == (run.formula, run.rule)
        assert model.score(X[~train], y[~train]) == run.test_accuracy


def test_the_learning_curve_is_that_of_runs_with_fewer_generations():
    X, y, splits = problem(1)
    X = (X - 5) / 10
    runs, curves = main_runs((X, y, splits), ["original"])
    accuracies = [
        GPClassifier(30, generations, "paper", random_state=runs["seed"].item())
        .fit(X[splits[0]], y[splits[0]])
        .score(X[~splits[0]], y[~splits[0]])
        for generations in range(11)
    ]
    assert len(set(accuracies)) > 1
    assert curves["test_accuracy"].tolist() == accuracies
    assert runs["test_area"].item() == pytest.approx(np.trapezoid(accuracies) / 10)


def test_a_constant_model_shows_heuristiclabs_quirk():
    X, y, splits = problem(20)
    runs, curves = main_runs((0 * X, y, splits), ["original"])
    majority = np.mean(y[~splits[0]] == 0)
    assert runs["constant"].all()
    assert set(runs["test_accuracy"]) == {majority}
    assert sorted(set(runs["test_accuracy_heuristiclab"])) == pytest.approx(
        [1 - majority, majority]
    )
    assert curves["generation"].tolist() == list(range(11))
    assert curves["relative_loss"].is_monotonic_decreasing
    assert curves["relative_loss"].min() >= 1 - 1e-12


def test_the_variants_share_the_main_runs_splits_and_seeds():
    setup = problem()
    losses = main_runs(setup, ["original"])[0]["train_loss"].tolist()
    runs = job("variants", setup, ["original"], fixed_splits=2, scale_first=True)["variants"]
    fixed = runs.query("variant == 'fixed_split'")
    assert runs.query("variant == 'scale_first'")["train_loss"].tolist() == losses
    assert fixed["split"].tolist() == [0, 0, 0, 1, 1, 1]
    assert fixed.query("split == repeat")["train_loss"].tolist() == losses[:2]


def test_the_second_arm_sees_each_methods_scale_and_no_test_row():
    X, y, splits = problem(1)
    methods = ["original", "manhattan"]
    first, second = (
        job("modern", (table, y, splits), methods)["modern"]
        for table in (X, X.mul(np.where(splits[0], 1, 100), axis="index"))
    )
    assert first["rule"].tolist() == second["rule"].tolist()
    scaled = X / X[splits[0]].abs().sum()
    correct = eval(first["rule"][1], vars(np).copy(), dict(scaled.items())) == y
    assert first["test_accuracy"][1] == correct[~splits[0]].mean() > 0.7


def test_the_yardsticks_are_scored_on_the_test_rows():
    X, y, splits = problem(1)
    runs = job("yardsticks", (X, y, splits), models=YARDSTICKS)["yardsticks"]
    majority, *others = runs["test_accuracy"]
    assert majority == np.mean(y[~splits[0]] == 0) < min(others)


def test_the_config_offers_every_setting():
    offered = set(Scenario.model_fields) - {"name", "population", "classifier"}
    assert offered == set(vars(PaperSettings())) - {"population_size"}


def test_stored_fits_serve_only_the_scenario_and_variant_that_made_them(tmp_path):
    for changes in {}, {"name": "II"}, {"elites": 2}:
        settings = {"scenario": SCENARIO | changes, "fixed_splits": 1, "scale_first": True}
        for kind in "runs", "variants", "runs":
            stored = job(kind, problem(2), ["zscore"], store=Store(tmp_path), **settings)
            fresh = job(kind, problem(2), ["zscore"], **settings)
            pd.testing.assert_frame_equal(stored[kind], fresh[kind], check_exact=True)


def test_a_scenario_may_have_the_name_of_an_addition():
    scenarios = [SCENARIO | {"name": name} for name in ("variants", "modern", "yardsticks")]
    config = load_config({"scale": {"scenarios": scenarios}})["scale"]
    jobs = plan.jobs(config)
    for kind, names in plan.job_names(config, config["datasets"]).items():
        assert {jobs[name].settings["kind"] for name in names} == {kind}
