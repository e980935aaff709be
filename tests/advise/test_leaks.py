import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris

from evoprep.advise.features import Features, likeness
from evoprep.advise.leaks import duplicated_columns, repeated_rows, suspects
from tests.advise.examples import loans, problem_in

LEAKS = {
    "word": lambda y, rng: np.where(y, "written off", rng.choice(["paid", "running"], len(y))),
    "amount": lambda y, rng: y * rng.lognormal(8, 1, len(y)),
    "flipped": lambda y, rng: (y ^ (rng.random(len(y)) < 0.08)).astype(int),
    "blurred": lambda y, rng: y + rng.normal(0, 0.25, len(y)),
    "gaps": lambda y, rng: np.where(y ^ (rng.random(len(y)) < 0.03), rng.random(len(y)), np.nan),
    "filled for some": lambda y, rng: np.where(
        y & (rng.random(len(y)) < 0.25), rng.random(len(y)), np.nan
    ),
}


def found_in(frame, folder, target="target"):
    problem = problem_in(frame, folder, target=target)
    features = Features(50).fit(problem.dataset.X, problem.dataset.y)
    return {each.column: each.leak for each in suspects(problem, problem.dataset, features, 0)}


@pytest.mark.parametrize("kind", LEAKS)
@pytest.mark.parametrize("table", ["loans", "cancer"])
def test_a_planted_leak_is_named_alone(kind, table, tmp_path):
    if table == "loans":
        frame = loans().rename(columns={"status": "target"})
        y = frame["target"] == "bad"
    else:
        frame = load_breast_cancer(as_frame=True).frame.iloc[:, 20:]
        y = frame["target"] == 0
    frame = frame.assign(later=LEAKS[kind](y.to_numpy(), np.random.default_rng(1)))
    assert [column for column, leak in found_in(frame, tmp_path).items() if leak] == ["later"]


@pytest.mark.parametrize("load", [load_iris, load_breast_cancer])
def test_an_honest_strong_column_draws_one_mild_note(load, tmp_path):
    assert list(found_in(load(as_frame=True).frame, tmp_path).values()) == [False]


def test_luck_among_many_columns_is_no_leak(tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(16, 400))).add_prefix("gene ")
    assert found_in(noise.assign(target=["a", "b"] * 8), tmp_path) == {}


def test_repeated_rows_and_duplicated_columns_are_mentioned(tmp_path):
    frame = loans().assign(months=lambda t: -12 * t["age"], office=lambda t: "at " + t["branch"])
    dataset = problem_in(pd.concat([frame, frame[:60]]), tmp_path, target="status").dataset
    features = Features(50)
    alike = likeness(features.fit_transform(dataset.X, dataset.y), features.owners_)
    assert repeated_rows(dataset) == 60
    assert duplicated_columns(alike) == [["age", "months"], ["branch", "office"]]
