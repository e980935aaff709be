import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris

from evoprep.advise.features import Features, duplicated_columns, likeness
from evoprep.advise.leaks import left_out, suspects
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


def found_in(frame, folder, **options):
    problem = problem_in(frame, folder, target="target", **options)
    return {each.column: each.level for each in suspects(problem.dataset, 50, 0)}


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
    found = found_in(frame, tmp_path)
    assert found.pop("later") == ("suspect" if kind in ("flipped", "blurred") else "leak")
    assert set(found.values()) <= {"strong"}


def test_two_leaks_do_not_vouch_for_each_other(tmp_path):
    frame = loans().rename(columns={"status": "target"})
    lost = (frame["target"] == "bad") * frame["age"] ** 2
    found = found_in(frame.assign(lost=lost, fee=lost / 10), tmp_path)
    assert found == {"fee": "leak", "lost": "leak"}


def test_a_leak_stays_if_it_is_kept_or_is_all_there_is(tmp_path):
    frame = loans().assign(lost=lambda t: t["age"].where(t["status"] == "bad"))
    dataset = problem_in(frame, tmp_path, target="status").dataset
    found = suspects(dataset, 50, 0)
    assert left_out(found, dataset.X, []) == ["lost"]
    assert left_out(found, dataset.X, ["lost"]) == [] == left_out(found, dataset.X[["lost"]], [])


def test_petals_that_part_two_species_exactly_are_not_left_out(tmp_path):
    found = found_in(load_iris(as_frame=True).frame[:100], tmp_path)
    assert found and "leak" not in found.values()


def test_a_few_subjects_with_many_rows_make_no_leak(tmp_path):
    who = np.arange(600) // 20
    frame = loans().assign(who=who, target=who % 2, dose=np.where(np.isin(who, [1, 3]), 5, np.nan))
    assert found_in(frame.assign(height=150 + who * 7 % 30), tmp_path, groups="who") == {}


@pytest.mark.parametrize("load", [load_iris, load_breast_cancer])
def test_an_honest_strong_column_draws_one_mild_note(load, tmp_path):
    assert list(found_in(load(as_frame=True).frame, tmp_path).values()) == ["strong"]


def test_luck_among_many_columns_is_no_leak(tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(16, 400))).add_prefix("gene ")
    assert found_in(noise.assign(target=["a", "b"] * 8), tmp_path) == {}


def test_duplicated_columns_are_mentioned(tmp_path):
    frame = loans().assign(months=lambda t: -12 * t["age"], office=lambda t: "at " + t["branch"])
    dataset = problem_in(frame, tmp_path, target="status").dataset
    features = Features(50)
    alike = likeness(features.fit_transform(dataset.X, dataset.y), features.owners_)
    assert duplicated_columns(alike) == [["age", "months"], ["branch", "office"]]
