"""The tiny study, from its runs to its section, without the workflow."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import laplacian
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine
from sklearn.neighbors import kneighbors_graph

from evoprep import ParetoSelector
from evoprep.compare.laplacian import laplacian_scores
from evoprep.core.files import read_csv, write_csv
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.selector.fronts import best_within
from evoprep.estimators.selector.objectives import OBJECTIVES
from evoprep.report.blocks import Figure, Paragraph, Table
from evoprep.stats.verdicts import robustness_table
from evoprep.studies.select import plan
from evoprep.studies.select.baselines import YARDSTICKS
from evoprep.studies.select.claims import judge_claims
from evoprep.studies.select.extra_figures import proxy_scatter
from evoprep.studies.select.figures import all_fronts, kind_shares
from evoprep.studies.select.generators import draw_benchmark
from evoprep.studies.select.repeat import Repeat
from evoprep.studies.select.results import RUN, Results, rows_where
from evoprep.studies.select.robustness import variations
from evoprep.studies.select.runs import run_repeat
from evoprep.studies.select.section import _finding, build_section
from evoprep.studies.select.sweeps import run_point
from tests.report.test_sections import assert_legible
from tests.studies.select.conftest import select_config


def data(config, name, repeat):
    if name == "synthetic":
        return draw_benchmark(config["synthetic"], 0, repeat)
    X, y = load_wine(return_X_y=True)
    masks = np.arange(len(y)) % 3 != np.arange(3)[:, None]
    return Dataset.from_masks(name, pd.DataFrame(X), y, masks), None


def run(config, name="synthetic", repeat=0, alter=lambda dataset: dataset):
    dataset, columns = data(config, name, repeat)
    return run_repeat(
        Repeat(alter(dataset), repeat, plan.repeat_settings(config, name), 0, columns)
    )


def study(config, folder):
    jobs = [run(config, *job) for job in plan.repeats(config, config["datasets"])]
    frames = jobs[0] | {name: pd.concat(job[name] for job in jobs) for name in plan.JOINED_FILES}
    if points := plan.sweep_points(config):
        frames["sensitivity"] = pd.concat(run_point(point, 0) for point in points.values())
    del frames["training"]
    for name, frame in frames.items():
        write_csv(frame, folder / name)
    return Results(config, **{name: read_csv(folder / name) for name in frames})


@pytest.fixture(scope="module")
def results(tiny, tmp_path_factory):
    return study(tiny | {"datasets": ["wine", "synthetic"]}, tmp_path_factory.mktemp("select"))


def test_test_rows_guide_nothing(tiny):
    def scramble(dataset):
        factors = np.where(dataset.X.index.isin(dataset.splits[0].test), -9, 1)
        return replace(dataset, X=dataset.X.mul(factors, axis="index"))

    plain, scrambled = run(tiny), run(tiny, alter=scramble)
    assert plain.keys() == set(plan.REPEAT_FILES)
    assert not plain["fronts"].equals(scrambled["fronts"])
    for name in plain:
        pair = (
            each[name].drop(columns="test_accuracy", errors="ignore") for each in (plain, scrambled)
        )
        pd.testing.assert_frame_equal(*pair)


def test_a_run_does_not_depend_on_the_others(tiny, results):
    keys = {"objective": "accuracy", "size": "max", "init": "fixed"}
    alone = run(tiny | {f"{key}s": [value] for key, value in keys.items()}, repeat=1)["fronts"]
    together = rows_where(results.fronts, dataset="synthetic", repeat=1, **keys)
    pd.testing.assert_frame_equal(alone, together.reset_index(drop=True))


def test_the_public_selector_gives_a_runs_front(tiny, results):
    for (name, objective, size, init, repeat), front in results.fronts.groupby(RUN):
        dataset, _ = data(tiny, name, repeat)
        seed = rows_where(results.runs, dataset=name, repeat=repeat)["seed"].iloc[0]
        selector = ParetoSelector(objective, size, init, 6, 3, seed, n_trees=5)
        found = selector.fit(*dataset.rows(dataset.splits[repeat].train)).front_
        assert [" ".join(map(str, each)) for each in found["features"]] == list(front["features"])
        assert list(found["score"]) == pytest.approx(list(front["score"]))


def test_a_sweep_at_the_default_repeats_the_main_design(tiny, results):
    sweep = {"objectives": ["accuracy"], "inits": ["fixed"], "points": [{"population": 6}]}
    (point,) = plan.sweep_points(tiny | {"sensitivity": [{"name": "same", **sweep}]}).values()
    swept = rows_where(run_point(point, 0), limit=3)["test_accuracy"]
    assert swept.tolist() == results.accuracy_at("synthetic", "fixed", 3)["accuracy"].tolist()


def test_pca_loss_picks_large_blocks_of_noise(results):
    assert (rows_where(results.sensitivity, limit=3)["n_structured_noise"] >= 2).all()


def test_the_history_holds_each_front(results):
    for subset in rows_where(results.fronts, dataset="synthetic", repeat=0).itertuples():
        mask = hex(sum(2 ** int(feature) for feature in subset.features.split()))
        tried = rows_where(results.history, objective=subset.objective, mask=mask)
        assert set(tried["score"]) == {subset.score}


def test_curves_follow_the_rule_for_at_size_k(results):
    curves = results.curves.set_index([*RUN, "limit"])["test_accuracy"]
    n_empty = 0
    for keys, front in results.fronts.groupby(RUN):
        for limit in (1, 4, 13):
            best = best_within(front, OBJECTIVES[keys[1]], limit)
            expected = np.nan if best is None else best["test_accuracy"]
            np.testing.assert_equal(curves[*keys, limit], expected)
            n_empty += best is None
    assert n_empty > 0


def test_f1_compares_the_best_scoring_subsets_that_were_found(results):
    fronts = rows_where(results.fronts, dataset="synthetic", init="random")
    best = {
        keys: best_within(front, OBJECTIVES[keys[0]], 99)["test_accuracy"]
        for keys, front in fronts.groupby(["objective", "size", "repeat"])
    }
    means = 100 * pd.Series(best).groupby(level=[0, 1]).mean()
    assert judge_claims(results)[0].effect == pytest.approx(np.ptp(means))


def test_no_line_of_the_fronts_figure_leaves_its_own_dots(results):
    axes = all_fronts(results).axes[0]
    assert len(axes.collections) == 6
    for dots, line in zip(axes.collections, axes.lines, strict=False):
        found, drawn = dots.get_offsets(), pd.DataFrame(line.get_xydata()).dropna()
        assert (drawn >= found.min(axis=0)).all(axis=None)
        assert (drawn <= found.max(axis=0) + 1e-9).all(axis=None)


def test_the_proxy_figure_states_the_correlation_that_the_eye_sees(results):
    for axes in proxy_scatter(results).axes:
        on_screen = axes.transData.transform(axes.collections[0].get_offsets())
        seen = pd.DataFrame(on_screen).corr("spearman").iloc[0, 1]
        assert axes.get_title().startswith(f"ρ = {seen:.2f};".replace("-", "−"))


def test_a_sweeps_point_judges_the_claims_as_a_whole_study_with_that_setting_does(tiny, tmp_path):
    sweep = {"objectives": ["pca_loss"], "inits": tiny["inits"], "points": [{"components": 2}]}
    base = tiny | {"datasets": ["synthetic"], "sizes": ["min"], "yardsticks": []}
    swept = study(base | {"sensitivity": [{"name": "few", **sweep}]}, tmp_path)
    rows = robustness_table(variations(swept))
    rows = rows[rows["variation"].str.startswith("components: 2")]
    changed = base | {"sensitivity": [], "scoring": tiny["scoring"] | {"components": 2}}
    whole = {claim.id: claim.effect for claim in judge_claims(study(changed, tmp_path))}
    assert set(whole) - set(rows["id"]) == {"F5/accuracy/min", "F5/silhouette/min"}
    assert list(rows["effect"]) == pytest.approx([whole[name] for name in rows["id"]])


def test_a_sweep_of_the_data_borrows_no_run_from_the_main_design(tiny, tmp_path):
    sweep = {"objectives": ["pca_loss"], "inits": ["fixed"], "points": [{"noise_blocks": 0}]}
    small = {"datasets": ["synthetic"], "sizes": ["min"], "inits": ["fixed"], "yardsticks": []}
    results = study(tiny | small | {"sensitivity": [{"name": "quiet", **sweep}]}, tmp_path)
    tried = set(robustness_table(variations(results))["variation"])
    assert "a margin of 1" in tried and not any("noise" in name for name in tried)


def test_nothing_beats_the_exact_front(results):
    keys = {"dataset": "synthetic", "objective": "pca_loss", "size": "min", "repeat": 0}
    volumes = rows_where(results.yardsticks, **keys).groupby("method")["hypervolume"].first()
    assert set(results.yardsticks["method"]) == set(YARDSTICKS)
    assert volumes["exact"] >= volumes["greedy"] > volumes["random_search"]
    assert volumes["exact"] > rows_where(results.runs, **keys)["hypervolume"].max()


def test_kind_shares_count_each_repeats_own_columns(results):
    subset = rows_where(kind_shares(results), repeat=1).sort_values("n_features").iloc[-5]
    kinds = rows_where(results.columns, dataset="synthetic", repeat=1).set_index("feature")["kind"]
    expected = kinds[list(map(int, subset["features"].split()))].value_counts(normalize=True)
    assert subset[expected.index].tolist() == pytest.approx(expected.tolist())


def test_laplacian_scores_follow_their_matrix_form():
    X = np.random.default_rng(0).normal(size=(60, 4))
    near, squares = kneighbors_graph(X, 5).toarray() > 0, cdist(X, X, "sqeuclidean")
    weights = (near | near.T) * np.exp(-squares / squares[near | near.T].mean())
    centred = X - np.average(X, axis=0, weights=weights.sum(axis=0))
    expected = np.diag(centred.T @ laplacian(weights) @ centred) / (
        weights.sum(axis=0) @ centred**2
    )
    scores = laplacian_scores(np.column_stack([X, np.zeros(60)]))
    np.testing.assert_allclose(scores, [*expected, np.inf])


def test_the_section_has_the_papers_figures_and_computed_sentences(results, tmp_path):
    section = build_section(results)
    figures = {block.name for block in section.blocks if isinstance(block, Figure)}
    assert figures >= {"correlations", "fronts", "hypervolume", "sensitivity_structured_noise"}
    assert figures >= {
        f"{kind}_{size}" for kind in ("history", "composition") for size in ("min", "max")
    }
    text = " ".join(block.text for block in section.blocks if isinstance(block, Paragraph))
    assert f"{results.baseline('wine', 'all_features').mean():.1%} (all features)" in text
    assert "2 of 10 repeats" in section.notices[0]
    ids = [claim.id for claim in judge_claims(results)]
    assert ids[:7] == ["F1/random", "F1/fixed", "F2/random", "F2/fixed", "F3", "F4/3", "F4/6"]
    assert len(set(ids)) == 13
    assert "on Wine" in judge_claims(results)[5].elsewhere
    assert_legible(section.blocks, tmp_path)


@pytest.mark.parametrize(
    "changes",
    [
        {"datasets": ["wine"], "objectives": ["pca_loss"], "compare_sizes": [50]},
        {"datasets": ["synthetic"], "objectives": ["silhouette"], "sizes": ["max"]},
    ],
)
def test_the_smallest_designs_are_inconclusive_with_a_reason(tiny, tmp_path, changes):
    smallest = {"repeats": 1, "inits": ["greedy"], "yardsticks": [], "sensitivity": []}
    results = study(tiny | smallest | changes, tmp_path)
    claims = judge_claims(results)
    assert {claim.id[:2] for claim in claims} == {"F1", "F2", "F3", "F4", "F5"}
    assert all(claim.verdict == "inconclusive" and "needs" in claim.evidence for claim in claims)
    assert all(
        len(block.frame) for block in build_section(results).blocks if isinstance(block, Table)
    )


def test_each_sensitivity_point_changes_only_what_it_names(default):
    points = plan.sweep_points(select_config("config/sensitivity.yaml"))
    sweeps = {"population", "mutation_rate", "generations", "optimizer", "components"}
    sweeps |= {sweep["name"] for sweep in default["sensitivity"]}
    assert {point["labels"]["sweep"] for point in points.values()} == sweeps
    point = points["optimizer/optimizer-nsga2"]
    assert point["search"] == default["search"] | {"optimizer": "nsga2"}
    assert (point["scoring"], point["synthetic"]) == (default["scoring"], default["synthetic"])


@pytest.mark.parametrize(
    ("accuracy", "high", "fails"), [(40, -30, True), (40, 5, False), (70, -10, False)]
)
def test_an_objective_stops_working_where_it_surely_loses_half_its_lead(accuracy, high, fails):
    points = pd.DataFrame({"point": ["few", "many"], "accuracy": [90, accuracy], "high": [0, high]})
    points = points.assign(objective="PCA loss", start="fixed", **{"structured noise": 0.5})
    assert ("stops working at (many)" in _finding(points, majority=30)) == fails
