"""The comparison with the paper's tables, their audit, and the papers drawn by luck."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evoprep.studies.scale import simulated_papers
from evoprep.studies.scale.audit import audit_table, misprinted_ranks, redrawing_sd
from evoprep.studies.scale.collect import accuracy_table, ranks_table
from evoprep.studies.scale.tables import agreement, driving_cells
from tests.studies.scale.simulated import PUBLISHED, simulated_runs


def test_the_audit_finds_what_is_odd_in_the_published_tables():
    assert misprinted_ranks(PUBLISHED).groupby(["Scenario", "Data set"]).size().to_dict() == {
        ("II", "Australian"): 2,
        ("III", "Breast Cancer"): 5,
        ("III", "ILPD"): 6,
        ("III", "Parkinsons"): 5,
    }
    table = audit_table(PUBLISHED)
    assert table["Friedman's p"].round(3).tolist() == [0.036, 0.155, 0.021]
    assert table["Methods unlike Original"].sum() == 0
    assert table["Means below majority"].sum() == 55


def test_the_sd_from_redrawing_test_rows_is_hypergeometric():
    assert redrawing_sd(0.8, 1000) == pytest.approx(stats.hypergeom.std(1000, 800, 350) / 350, 1e-3)


def test_a_cell_holds_its_runs_summary_and_the_papers():
    runs = simulated_runs({"minmax": 19})
    cells = accuracy_table(runs, PUBLISHED).set_index(["dataset", "method"])
    cell = cells.loc["breast_cancer", "minmax"]
    scores = runs.query("dataset == 'breast_cancer' and method == 'minmax'")["test_accuracy"]
    assert (cell["mean"], cell["sd"]) == pytest.approx((np.mean(scores), np.std(scores, ddof=1)))
    assert (cell["published_mean"], cell["published_sd"]) == (0.939, 0.019)
    assert cell["within_noise"]
    assert not cells.loc[("breast_cancer", "vector"), "within_noise"]


@pytest.mark.parametrize("changes", [{"scenario": "mine"}, {"repeats": 1}])
def test_a_cell_that_cannot_be_compared_is_neither_within_noise_nor_beyond(changes):
    assert accuracy_table(simulated_runs(**changes), PUBLISHED)["within_noise"].isna().all()


def test_the_papers_own_means_agree_with_it_perfectly():
    means = PUBLISHED.accuracy["mean"]
    runs = PUBLISHED.accuracy.assign(test_accuracy=means, test_accuracy_heuristiclab=means - 0.01)
    accuracy = accuracy_table(runs, PUBLISHED)
    table = agreement(accuracy).frame
    assert table["Mean distance"].tolist() == pytest.approx([0, 1] * 3)
    assert table["ρ, rank sums"].tolist() == pytest.approx([1] * 6)
    ranks = ranks_table(accuracy, PUBLISHED).query("scenario == 'I' and dataset == 'breast_cancer'")
    assert ranks["rank"].tolist() == ranks["published_rank"].tolist() == [3, 7, 1, 6, 2, 4, 5]


def test_the_cells_that_drive_the_papers_gain_are_named():
    cells = PUBLISHED.accuracy.query("scenario == 'I'").rename(columns={"mean": "published_mean"})
    # Ours are level on each table, at the mean of its six standardizations.
    level = cells.query("method != 'original'").groupby("dataset")["published_mean"].mean()
    row = driving_cells(cells.assign(mean=cells["dataset"].map(level))).iloc[0]
    gains = row[["Published", "Ours", "Published, without", "Ours, without"]]
    assert gains.tolist() == pytest.approx([2.76, 0, -1.57, 0], abs=0.005)
    named = row["Cells that drive the difference"]
    assert "MONK, Original (0.526 there" in named and "Haberman, Original (0.502 there" in named


def test_runs_become_an_array_whatever_their_order():
    runs = simulated_runs(tables=2, repeats=3)
    reordered = runs.sort_values("repeat", kind="stable")
    array = simulated_papers.accuracy_array(reordered, "test_accuracy", "repeat")
    np.testing.assert_array_equal(array, runs["test_accuracy"].to_numpy().reshape(2, 7, 3))


def test_fixed_splits_let_luck_outweigh_a_small_effect():
    split_luck = np.random.default_rng(0).normal(0, 3, size=(10, 1, 7))
    scores = split_luck + np.array([0.3, 0, 0, 0, 0, 0, 0])[:, None]
    assert simulated_papers.win_shares(simulated_papers.with_fresh_splits(scores, 0))[0] == 1
    assert (
        0.15 < simulated_papers.win_shares(simulated_papers.with_fixed_splits(scores, 0))[0] < 0.4
    )
    scores[:, 0] += 50
    assert simulated_papers.win_shares(
        simulated_papers.with_luck_alone(scores, 0)
    ) == pytest.approx([1 / 7] * 7, abs=0.03)


def test_a_tables_methods_are_dealt_different_splits():
    papers = simulated_papers.with_fixed_splits(np.broadcast_to(np.arange(7.0), (2, 7, 7)), seed=0)
    assert (pd.DataFrame(papers.reshape(-1, 7)).nunique(axis="columns") == 7).all()
