import numpy as np
import pytest
from scipy.stats import multivariate_normal

from evoprep.core.files import read_csv, write_csv
from evoprep.studies.project.generators import (
    FOCI,
    bayes_classes,
    bayes_rate,
    draw_ellipse,
    draw_ripley,
)
from evoprep.studies.project.problems import as_dataset, make_table, split_of

DRAWING = {"train_rows": 60, "test_rows": 80, "distance_ratio": 1.5}


@pytest.mark.parametrize("ratio", [1.2, 1.5, 4])
@pytest.mark.parametrize("name", FOCI)
def test_class_0_fills_an_ellipse_and_half_of_the_box(name, ratio):
    X, y = draw_ellipse(name, 20_000, ratio, seed=0)
    first, second = (complex(*focus) for focus in FOCI[name])
    # In this frame the foci are at −1 and 1.
    points = (X.to_numpy() @ [1, 1j] - (first + second) / 2) / ((second - first) / 2)
    inside = points.real**2 / ratio**2 + points.imag**2 / (ratio**2 - 1) < 1
    np.testing.assert_array_equal(y, ~inside)
    assert y.mean() == pytest.approx(0.5, abs=0.015)
    assert (X[inside].min() > X.min()).all() and (X[inside].max() < X.max()).all()


def test_the_bayes_rule_is_scipys_and_its_rate_is_that_of_a_large_sample():
    X, y = draw_ripley(100_000, seed=0)
    densities = [
        sum(multivariate_normal(centre, 0.03).pdf(X) for centre in centres)
        for centres in ([(-0.7, 0.3), (0.3, 0.3)], [(-0.3, 0.7), (0.4, 0.7)])
    ]
    rule = bayes_classes(X.to_numpy())
    np.testing.assert_array_equal(rule, np.argmax(densities, axis=0))
    assert bayes_rate() == pytest.approx(np.mean(rule == y), abs=0.003)


def test_the_bayes_rule_scores_92_percent_on_ripleys_test_file(shared):
    table = np.loadtxt(shared / "datasets/synth.te", skiprows=1)
    assert np.mean(bayes_classes(table[:, :2]) == table[:, 2]) == 0.92


def points_of(name, drawing, repeat):
    dataset = as_dataset(name, make_table(name, [], drawing, seed=0))
    return [dataset.X.to_numpy()[rows] for rows in split_of(dataset, repeat)]


@pytest.mark.parametrize("name", ["ellipse", "ripley_drawn"])
def test_test_rows_are_new_and_leave_the_training_rows_alone(name):
    X, X_test = points_of(name, DRAWING, 3)
    assert (len(X), len(X_test)) == (60, 80) and not np.isin(X_test, X).any()
    same, _ = points_of(name, DRAWING | {"test_rows": 50}, 0)
    np.testing.assert_array_equal(same, X)


def test_a_problem_with_many_splits_survives_its_file(tmp_path):
    X, y = draw_ripley(40, seed=0)
    masks = np.random.default_rng(0).random((12, 40)) < 0.7
    write_csv(X.assign(**{"class": y}), tmp_path / "clean.csv")
    np.save(tmp_path / "splits.npy", masks)
    table = make_table("pima", [tmp_path / "clean.csv", tmp_path / "splits.npy"], {}, seed=0)
    write_csv(table, tmp_path / "pima.csv")
    dataset = as_dataset("pima", read_csv(tmp_path / "pima.csv"))
    np.testing.assert_equal(
        (dataset.X.to_numpy(), dataset.y, dataset.masks()), (X.values, y, masks)
    )
