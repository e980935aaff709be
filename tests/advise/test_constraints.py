"""Constraints, costs, weights and periods: each is a part of the procedure that is promised."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from evoprep.advise.claims import judge
from evoprep.advise.procedure import Procedure
from evoprep.core.errors import InputError
from evoprep.core.seeds import derive_seed
from evoprep.models.model import load_model
from tests.advise.examples import SMALL, advise, first_screen, problem_in
from tests.report.reading import text_of


def applicants(rows=900, seed=0):
    """The risk rises with debt and falls with income, but is high at both ends of age."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["age", "debt", "income", "noise"])
    X["plan"] = rng.choice(["a", "b", "c"], rows)
    risk = 1.2 * X["age"] ** 2 + X["debt"] * (1 + (X["plan"] == "a")) - X["income"] - 2
    return X.assign(status=np.where(rng.random(rows) < expit(risk), "bad", "good"))


@pytest.mark.slow
@pytest.mark.parametrize("positive", ["bad", "good"])
@pytest.mark.parametrize("kind", ["formula", "logistic"])
def test_the_chance_of_the_class_of_interest_never_moves_the_wrong_way(kind, positive, tmp_path):
    # The data agree with only one of these directions, whichever the class is.
    options = {"increasing": ["DEBT", "income"], "decreasing": ["age"], "model": kind}
    problem = problem_in(applicants(), tmp_path, target="status", positive=positive, **options)
    procedure = Procedure(problem.goal, SMALL, problem.constraints, 0)
    model = procedure.fit(problem.dataset.X, problem.dataset.y).model_
    assert model.approach == kind
    rows, moves = applicants(50, seed=1), {}
    for name, sign in {"debt": 1, "income": 1, "age": -1}.items():
        values = [-1e6, *np.linspace(-5, 5, 41), 1e6]
        with warnings.catch_warnings(action="ignore"):
            chances = [model.predict_proba(rows.assign(**{name: value})) for value in values]
        moves[name] = sign * np.diff(np.array(chances)[:, :, problem.goal.positive], axis=0)
        assert moves[name].min() >= -1e-12
    assert moves["debt" if positive == "bad" else "income"].max() > 0.01


@pytest.mark.slow
def test_the_promise_is_the_constrained_models_and_the_report_says_what_it_costs(tmp_path):
    options = {"increasing": ["age"], "additive": True, "columns": 2, "cost": 4}
    advice = advise(applicants(), tmp_path, SMALL, target="status", **options)
    text, model, scores = first_screen(advice, tmp_path), advice.model, advice.scores
    for each in (model, *(load_model(details["model"]) for details in advice.folds["details"])):
        assert len(each.columns) <= 2 and not each.interactions
    later = applicants(20_000, seed=1)
    bad, chances = later["status"] == "bad", model.predict_proba(later)[:, 0]
    assert scores.of("saved").mean() == pytest.approx(roc_auc_score(bad, chances), abs=0.04)

    findings = judge(advice)
    assert findings["constraints"].interval.estimate < -5 and findings["constraints"].interval.known
    assert "never falls as 'age' rises" in text and findings["constraints"].sentence in text
    counts = pd.read_csv(tmp_path / "tables/front.csv", index_col="Size")["AUC"]
    assert counts[2] == pytest.approx(scores.of("saved").mean(), abs=1e-3)
    assert counts[1] < counts[2] < counts[3]

    flagged = model.predict(later) == "bad"
    np.testing.assert_array_equal(flagged, chances > 0.2)
    cost = np.mean(np.where(flagged, ~bad, 4 * bad))
    assert -scores.of("saved", "neg_cost").mean() == pytest.approx(cost, abs=0.08)
    share = np.mean(advice.sample.y == 0)
    assert f"all rows costs {1 - share:.3f}, and flagging none {4 * share:.3f}" in text

    # 'bad' is the class 0, and all weights on the page are about it.
    terms = pd.read_csv(tmp_path / "tables/terms.csv")
    assert terms["In words"][:-1].str.contains("'bad'").all()
    formulas = [*pd.read_csv(tmp_path / "tables/shorter.csv")["Formula"].str.lstrip("'")]
    assert formulas[-1] in text_of(tmp_path / "report.html")
    names = {**vars(np), **later[["age", "debt", "income"]]}
    np.testing.assert_allclose(expit(eval(formulas[-1], names)), chances)


@pytest.mark.slow
def test_weights_shape_the_model_and_every_score_and_are_no_feature(tmp_path):
    def survey(rows, seed):
        """Most rows come from a small region, in which the effect of x is the other way round."""
        rng = np.random.default_rng(seed)
        X, is_small = (
            pd.DataFrame(rng.normal(size=(rows, 2)), columns=["x", "z"]),
            rng.random(rows) < 0.6,
        )
        y = rng.random(rows) < expit(3 * X["x"] * np.where(is_small, -1, 1))
        return X.assign(people=np.where(is_small, 10, 500), y=y.astype(int))

    later = survey(3000, 1)
    later.to_csv(tmp_path / "later.csv", index=False)
    options = {"target": "y", "weights": "people", "test": tmp_path / "later.csv"}
    advice = advise(survey(600, 0), tmp_path, SMALL, **options)
    assert list(advice.sample.X) == ["x", "z"]
    chances = advice.model.predict_proba(later)[:, 1]
    area = roc_auc_score(later["y"], chances, sample_weight=later["people"])
    assert area > 0.85 and advice.tested.level("roc_auc").interval.estimate == pytest.approx(
        100 * area
    )
    assert (
        min(advice.scores.of(name).mean() for name in ("saved", "forest", "boosting", "tree")) > 0.7
    )

    dataset, split = advice.dataset, advice.dataset.splits["1/1"]
    train, test = map(dataset.subset, split)
    procedure = Procedure(advice.problem.goal, SMALL, random_state=derive_seed(0, "advise", "1/1"))
    procedure.fit(train.X, train.y, sample_weight=train.weights)
    area = roc_auc_score(test.y, procedure.predict_proba(test.X)[:, 1], sample_weight=test.weights)
    assert advice.scores.of("saved")["1/1"] == pytest.approx(area)
    assert "agrees with the promise" in first_screen(advice, tmp_path)


def test_rows_without_weight_are_left_out_and_the_unit_of_the_weights_is_nothing(tmp_path):
    frame = applicants(100).assign(w=np.arange(100) % 4)
    first, second = (
        problem_in(frame.assign(w=frame["w"] * unit), tmp_path, target="status", weights="w")
        for unit in (1, 1024)
    )
    assert len(first.dataset.y) == 75 and "Left out 25 rows whose 'w' is 0." in first.notes
    np.testing.assert_array_equal(first.dataset.weights, second.dataset.weights)


@pytest.mark.slow
def test_a_change_in_the_last_period_is_shown_there_alone(tmp_path):
    rng, month = np.random.default_rng(0), 202401 + np.arange(2400) // 600
    X = pd.DataFrame(rng.normal(size=(2400, 2)), columns=["moves", "stays"]).assign(month=month)
    X["moves"] += month == 202404
    chances = expit(X["moves"] + X["stays"] - 1 - 1.5 * (month == 202404))
    frame, settings = (
        X.assign(y=(rng.random(2400) < chances).astype(int)),
        SMALL | {"max_rows": 5000},
    )
    text = first_screen(advise(frame, tmp_path, settings, target="y", order="month"), tmp_path)
    assert "They are too high in 202404." in text and "values of 'moves' have shifted" in text
    periods = pd.read_csv(tmp_path / "tables/periods.csv", index_col="Period")
    np.testing.assert_allclose(
        periods["Share seen, %"], 100 * frame.groupby("month")["y"].mean()[1:]
    )
    shifts = pd.read_csv(tmp_path / "tables/shifts.csv", index_col="Column").stack()
    # A normal column that moves by one standard deviation has an index of about 1.
    assert shifts.pop(("moves", "From 202404")) == pytest.approx(1, abs=0.25) and shifts.max() < 0.1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"increasing": ["plan"]}, "needs a column of numbers, but 'plan' holds categories"),
        ({"decreasing": ["day"]}, "'day' holds dates"),
        ({"increasing": ["status"]}, "not one of the columns that the model may read"),
        ({"increasing": ["age"], "exclude": ["age"]}, "not one of the columns"),
        ({"increasing": ["age"], "decreasing": ["Age"]}, "cannot be both"),
        ({"increasing": ["age"], "target": "plan"}, "--increasing needs two classes"),
        ({"cost": 3, "target": "plan"}, "--cost needs two classes"),
        ({"cost": 3, "metric": "f1"}, "would each set the threshold"),
        ({"terms": 3, "model": "logistic"}, "give --columns"),
        ({"weights": "debt"}, "--weights needs numbers of at least 0"),
        ({"weights": "plan"}, "--weights needs numbers"),
        ({"weights": "day"}, "--weights needs numbers"),
        ({"weights": "size", "keep": ["size"]}, "cannot make it a feature"),
        ({"weights": "size", "order": "size"}, "the same column"),
        ({"additive": True, "target": None}, "--additive needs a --target"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(options, message, tmp_path):
    frame = applicants(60).assign(day=pd.date_range("2020", periods=60), size=[1.5, 2, 7] * 20)
    with pytest.raises(InputError, match=message):
        problem_in(frame, tmp_path, **{"target": "status"} | options)
