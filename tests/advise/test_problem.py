import numpy as np
import pandas as pd
import pytest

from evoprep.advise.design import ALL_ROWS, SAMPLE, with_splits
from evoprep.advise.holdout import read_holdout
from evoprep.advise.validation import inner_folds
from evoprep.core.errors import InputError
from tests.advise.examples import SETTINGS, loans, planted, problem_in
from tests.datasets.examples import noise, visits


def folds_of(dataset, **changes):
    splits = dict(with_splits(dataset, SETTINGS | changes, seed=0).splits)
    assert len(splits.pop(ALL_ROWS).train) == len(dataset.y)
    return splits.pop(SAMPLE).train, list(splits.values())


def test_a_group_stays_on_one_side_of_outer_and_inner_splits(tmp_path):
    frame = planted().assign(id=np.arange(200) % 40)
    problem = problem_in(frame, tmp_path, target="outcome", groups="ID")
    assert not problem.warnings
    _, folds = folds_of(problem.dataset, repeats=2)
    assert len(folds) == 10
    ids = frame.set_index("x; rm")["id"][problem.dataset.X["x; rm"]].to_numpy()
    for train, test in folds:
        assert not set(ids[train]) & set(ids[test])
        inner = inner_folds(problem.dataset.subset(train), seed=0).splits.values()
        assert inner and not any(set(ids[train[a]]) & set(ids[train[b]]) for a, b in inner)


def test_a_sample_keeps_a_rare_class_and_holds_every_fold(tmp_path):
    frame = planted(2000).assign(outcome=["rare"] * 6 + ["usual"] * 1994)
    dataset = problem_in(frame, tmp_path, target="outcome").dataset
    rows, folds = folds_of(dataset, max_rows=100)
    assert np.sum(dataset.y[rows] == 0) == 6
    assert 100 <= len(rows) <= 106
    assert all(sorted([*train, *test]) == list(rows) for train, test in folds)


def test_neither_the_order_of_rows_and_columns_nor_a_unit_changes_the_table(tmp_path):
    shuffled = planted().sample(frac=1, random_state=0).iloc[:, ::-1]
    frames = planted(), shuffled.assign(**{"x; rm": 2 * shuffled["x; rm"]})
    first, second = (problem_in(frame, tmp_path, target="outcome").dataset for frame in frames)
    second.X["x; rm"] /= 2
    pd.testing.assert_frame_equal(first.X, second.X)
    np.testing.assert_array_equal(first.y, second.y)


def test_in_time_every_split_learns_from_earlier_rows_alone(tmp_path):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(200) // 3, "D")
    frame = planted().assign(opened=days.strftime("%d/%m/%Y"))
    dataset = problem_in(frame, tmp_path, target="outcome", order="OPENED", keep="opened").dataset
    assert "opened" not in problem_in(frame, tmp_path, target="outcome", order="opened").dataset.X
    opened, (_, folds) = dataset.X["opened"].to_numpy(), folds_of(dataset, repeats=2)
    assert len(folds) == 5 and sum(len(test) for _, test in folds) > 160
    for train, test in folds:
        assert opened[train].max() < opened[test].min()
        inner = inner_folds(dataset.subset(train), seed=0).splits.values()
        assert inner and all(opened[train[a]].max() < opened[train[b]].min() for a, b in inner)


def test_an_order_that_follows_the_class_is_refused(tmp_path):
    frame = loans(200).sort_values("status").assign(line=range(200))
    with pytest.raises(InputError, match="check the column given to --order"):
        folds_of(problem_in(frame, tmp_path, target="status", order="line").dataset)


def test_a_class_of_a_few_rows_is_left_out_with_a_warning(tmp_path):
    frame = planted().assign(outcome=["odd"] * 4 + ["ill", "well"] * 98)
    problem = problem_in(frame, tmp_path, target="outcome")
    assert (problem.classes, len(problem.dataset.y)) == (["ill", "well"], 196)
    assert "fewer than 5 rows: 'odd' (4 rows)" in problem.warnings[0]


@pytest.mark.parametrize(("given", "code"), [(None, 0), ("GOOD", 1), ("bad", 0)])
def test_the_class_of_interest_is_the_rarer_unless_named(tmp_path, given, code):
    assert problem_in(loans(), tmp_path, target="status", positive=given).goal.positive == code


@pytest.mark.parametrize(
    ("changes", "entry", "message"),
    [
        ({"outcome": "well"}, {}, "only one class, 'well'"),
        ({"outcome": ["odd"] * 4 + ["well"] * 396}, {}, "'odd' of 'outcome' has 4 rows, too few"),
        ({"outcome": np.linspace(0, 1, 400)}, {}, "looks continuous, with 400 different numbers"),
        ({"outcome": np.arange(400) // 2}, {}, "looks continuous"),
        ({"outcome": [f"c{n % 51}" for n in range(400)]}, {}, "more than 50 classes"),
        ({"id": np.arange(400) % 4}, {"groups": "id"}, "has 4 groups, too few"),
        ({"id": [None] + ["a"] * 399}, {"groups": "id"}, "Line 2 has no group"),
        (dict.fromkeys(["a_b%", "<b>", "=1+1", "x; rm"], 1), {}, "No column varies"),
        ({}, {"metric": "f1"}, "'f1' cannot score 3 classes; try 'f1_macro'"),
        ({}, {"metric": "acuracy"}, "not a scorer of classes; try 'accuracy'"),
        ({}, {"metric": "r2"}, "not a scorer of classes"),
        ({}, {"positive": "sick"}, "--positive is 'sick', but the classes are '-1'"),
        ({}, {"order": "<b>"}, "--order needs numbers or dates"),
        ({"zeros": 1e200}, {}, "'zeros' has values beyond"),
    ],
)
def test_what_cannot_be_split_is_refused(tmp_path, changes, entry, message):
    with pytest.raises(InputError, match=message):
        problem_in(planted(400).assign(**changes), tmp_path, target="outcome", **entry)


def test_copies_and_subjects_are_grouped_unasked(tmp_path):
    problem = problem_in(pd.concat([noise(), noise()]), tmp_path, target="outcome")
    assert (problem.dataset.n_groups, len(problem.grouping)) == (150, 1)
    assert set(problem.dataset.X.groupby(problem.dataset.groups).nunique().max()) == {1}
    problem = problem_in(visits(), tmp_path, target="outcome")
    assert problem.dataset.n_groups == 40 and "animal" not in problem.dataset.X


@pytest.mark.parametrize("entry", [{}, {"groups": "ANIMAL"}])
def test_a_test_file_shares_no_row_and_no_group_with_the_table(tmp_path, entry):
    problem, path = problem_in(visits(), tmp_path, target="outcome", **entry), tmp_path / "new.csv"
    new = visits(10, 2, seed=1)
    new.assign(animal=new["animal"] + 37).to_csv(path, index=False)
    with pytest.raises(InputError, match="holds 3 of the 10 groups that 'animal' names"):
        read_holdout(problem, path)
    pd.concat([new, visits()[:4]]).drop(columns=["animal", "m0"]).to_csv(path, index=False)
    with pytest.raises(InputError, match="holds 4 of the 24 rows"):
        read_holdout(problem, path)
    new.assign(animal=new["animal"] + 40).to_csv(path, index=False)
    assert pd.factorize(read_holdout(problem, path).rows.groups)[0].tolist() == list(
        np.arange(20) // 2
    )
