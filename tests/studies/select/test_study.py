"""The tiny study, from its runs to its section, without the workflow."""

from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from evoprep import ParetoSelector
from evoprep.config.select import Yardstick
from evoprep.core.files import read_csv, write_csv
from evoprep.experiment.fits import write_fits
from evoprep.experiment.steps import load
from evoprep.experiment.store import Store
from evoprep.studies.select import collect, design, plan, section
from evoprep.studies.select.claims import judge
from evoprep.studies.select.figures import all_fronts, kind_shares, proxy_scatter
from evoprep.studies.select.scores import RUN, by_dataset, papers_alone
from evoprep.studies.select.tables import failing_points
from evoprep.studies.tidy import rows_where
from tests.report.reading import assert_legible, text_of
from tests.studies.select.conftest import select_config

WINE = load_wine(as_frame=True).frame.rename(columns={"target": "class"})
MASKS = np.arange(len(WINE)) % 3 != np.arange(3)[:, None]
SMALL = {"datasets": ["synthetic"], "sizes": ["min"], "yardsticks": [], "sensitivity": []}


def study(config, folder, wine=WINE, store=None):
    """Run every job and join them, as the workflow does. Return the tidy files."""
    write_csv(wine, folder / "wine.csv")
    np.save(folder / "wine.npy", MASKS)
    for name, job in plan.jobs(config).items():
        frames = design.fit(job.settings, [folder / "wine.csv", folder / "wine.npy"], 0, store)
        write_fits(frames.pop("fits"), folder / name / "fits")
        for file, frame in frames.items():
            write_csv(frame, folder / name / file)
    repeats = [folder / name for name in plan.repeats(config, config["datasets"])]
    files = {
        "searches": [each / "fits" for each in repeats],
        "columns": [each / "columns" for each in repeats],
        "sweeps": [folder / name / "fits" for name in plan.sweep_points(config)],
    } | {name: repeats[0] / name for name in plan.EXAMPLE_FILES}
    frames = collect.score(files, config)
    for name, frame in frames.items():
        write_csv(frame, folder / name)
    return {name: read_csv(folder / name) for name in frames}


def best_within(front, objective, limit):
    small = front[front["n_features"] <= limit]
    ranked = small.sort_values("score", ascending=objective == "pca_loss", kind="stable")
    return None if small.empty else ranked.iloc[0]


@pytest.fixture(scope="module")
def config(tiny):
    return tiny | {"datasets": ["wine", "synthetic"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("select")


@pytest.fixture(scope="module")
def frames(config, folder):
    return study(config, folder)


@pytest.fixture(scope="module")
def synthetic(frames, config):
    return by_dataset(frames, config)["synthetic"]


def test_test_rows_guide_nothing(config, frames, tmp_path):
    scrambled = WINE.copy()
    scrambled.loc[~MASKS[0], WINE.columns[:-1]] *= -9
    found = study(config | {"datasets": ["wine"]}, tmp_path, scrambled)
    assert (
        found["proxy"]["test_accuracy"].mean()
        < rows_where(frames["proxy"], dataset="wine")["test_accuracy"].mean()
    )
    for name in "runs", "fronts", "convergence", "yardsticks", "proxy":
        plain = rows_where(frames[name], dataset="wine").reset_index(drop=True)
        pair = (x.drop(columns="test_accuracy", errors="ignore") for x in (plain, found[name]))
        pd.testing.assert_frame_equal(*pair)


def test_a_run_does_not_depend_on_the_others(tiny, frames, tmp_path):
    keys = {"objective": "accuracy", "size": "max", "init": "fixed"}
    alone = study(tiny | SMALL | {f"{key}s": [value] for key, value in keys.items()}, tmp_path)
    together = rows_where(frames["fronts"], dataset="synthetic", **keys)
    pd.testing.assert_frame_equal(alone["fronts"], together.reset_index(drop=True))


def test_stored_fits_give_the_same_files_without_a_search(tiny, tmp_path, monkeypatch):
    config, store = tiny | {"datasets": ["synthetic"], "repeats": 1}, Store(tmp_path / "store")
    first = study(config, tmp_path, store=store)
    monkeypatch.delattr(ParetoSelector, "fit")
    for name, frame in study(config, tmp_path, store=store).items():
        pd.testing.assert_frame_equal(frame, first[name])


def test_a_selector_of_its_own_gives_a_runs_front(frames, folder):
    for (name, objective, size, init, repeat), front in frames["fronts"].groupby(["dataset", *RUN]):
        train = read_csv(folder / name / str(repeat) / "training")
        seed = rows_where(frames["runs"], dataset=name, repeat=repeat)["seed"].iloc[0]
        selector = ParetoSelector(objective, size, init, 6, 3, seed, n_trees=5)
        found = selector.fit(train.drop(columns="class"), train["class"]).front_
        assert [" ".join(map(str, each)) for each in found["features"]] == list(front["features"])
        assert list(found["score"]) == list(front["score"])


def test_the_correlations_are_those_of_the_training_rows(frames, folder):
    train = read_csv(folder / "synthetic/0/training").drop(columns="class")
    np.testing.assert_allclose(frames["correlations"], train.corr(), atol=1e-4)


def test_a_sweep_at_the_default_repeats_the_main_design(tiny, tmp_path):
    sweep = {"objectives": ["accuracy"], "inits": ["fixed"], "points": [{"clusters": 3}]}
    config = tiny | SMALL | {"objectives": ["accuracy"], "inits": ["fixed"]}
    frames = study(config | {"sensitivity": [{"name": "same", **sweep}]}, tmp_path)
    swept = rows_where(frames["sensitivity"], limit=3)
    main = by_dataset(frames, config)["synthetic"]["runs"]
    assert swept["test_accuracy"].tolist() == main["at 3"].tolist()
    for column in "hypervolume", "best_size", "best_accuracy", "proxy_correlation":
        assert swept[column].tolist() == main[column].tolist()


def test_pca_loss_picks_large_blocks_of_noise(frames):
    assert (rows_where(frames["sensitivity"], limit=3)["n_structured_noise"] >= 2).all()


def test_the_history_holds_each_front(frames, synthetic):
    for subset in rows_where(synthetic["fronts"], repeat=0).itertuples():
        mask = hex(sum(2 ** int(feature) for feature in subset.features.split()))
        tried = rows_where(frames["history"], objective=subset.objective, mask=mask)
        assert set(tried["score"]) == {subset.score}


def test_curves_follow_the_rule_for_at_size_k(synthetic):
    curves = synthetic["curves"].set_index([*RUN, "limit"])["test_accuracy"]
    n_empty = 0
    for keys, front in synthetic["fronts"].groupby(RUN):
        for limit in (1, 4, 13):
            best = best_within(front, keys[0], limit)
            expected = np.nan if best is None else best["test_accuracy"]
            np.testing.assert_equal(curves[*keys, limit], expected)
            n_empty += best is None
    assert n_empty > 0


def test_f1_compares_the_best_scoring_subsets_that_were_found(frames, config, synthetic):
    fronts = rows_where(synthetic["fronts"], init="random")
    best = {
        keys: best_within(front, keys[0], 99)["test_accuracy"]
        for keys, front in fronts.groupby(["objective", "size", "repeat"])
    }
    means = 100 * pd.Series(best).groupby(level=[0, 1]).mean()
    assert judge(frames, config, 0)[0]["effect"][0] == pytest.approx(np.ptp(means))


def test_a_contradiction_is_called_not_reproduced(frames, config):
    fronts = frames["fronts"]
    worse = np.where(fronts["objective"] == "pca_loss", 0.5 + fronts["repeat"] / 100, 0.9)
    planted = fronts.assign(test_accuracy=worse)
    claim = judge(frames | {"fronts": planted}, config, 0)[0].set_index("id").loc["F4/3"]
    assert claim["verdict"] == "contradicted"
    assert claim["evidence"].startswith("Not reproduced on our benchmark.")


def test_no_line_of_the_fronts_figure_leaves_its_own_dots(synthetic):
    axes = all_fronts(synthetic).axes[0]
    assert len(axes.collections) == 6
    for dots, line in zip(axes.collections, axes.lines, strict=False):
        found, drawn = dots.get_offsets(), pd.DataFrame(line.get_xydata()).dropna()
        assert (drawn >= found.min(axis=0)).all(axis=None)
        assert (drawn <= found.max(axis=0) + 1e-9).all(axis=None)


def test_the_proxy_figure_states_the_correlation_that_the_eye_sees(synthetic):
    for axes in proxy_scatter(synthetic).axes:
        on_screen = axes.transData.transform(axes.collections[0].get_offsets())
        seen = pd.DataFrame(on_screen).corr("spearman").iloc[0, 1]
        assert axes.get_title().startswith(f"ρ = {seen:.2f};".replace("-", "−"))


def test_a_sweeps_point_judges_the_claims_as_a_whole_study_with_that_setting_does(tiny, tmp_path):
    sweep = {"objectives": ["pca_loss"], "inits": tiny["inits"], "points": [{"components": 2}]}
    swept = tiny | SMALL | {"sensitivity": [{"name": "few", **sweep}]}
    _, rows = judge(study(swept, tmp_path), swept, 0)
    rows = rows[rows["variation"].str.startswith("components: 2")]
    changed = tiny | SMALL | {"scoring": tiny["scoring"] | {"components": 2}}
    whole = judge(study(changed, tmp_path), changed, 0)[0].set_index("id")["effect"]
    assert set(whole.index) - set(rows["id"]) == {"F5/accuracy/min", "F5/silhouette/min"}
    assert list(rows["effect"]) == pytest.approx(list(whole[rows["id"]]))


def test_a_sweep_of_the_data_borrows_no_run_from_the_main_design(tiny, tmp_path):
    sweep = {"objectives": ["pca_loss"], "inits": ["fixed"], "points": [{"noise_blocks": 0}]}
    config = tiny | SMALL | {"inits": ["fixed"], "sensitivity": [{"name": "quiet", **sweep}]}
    tried = set(judge(study(config, tmp_path), config, 0)[1]["variation"])
    assert "a margin of 1" in tried and not any("noise" in name for name in tried)


def test_nothing_beats_the_exact_front(synthetic):
    keys, yardsticks = (
        {"objective": "pca_loss", "size": "min", "repeat": 0},
        synthetic["yardsticks"],
    )
    volumes = rows_where(yardsticks, **keys).groupby("method")["hypervolume"].first()
    assert set(yardsticks["method"]) == {"majority", "all_features", *get_args(Yardstick)}
    assert volumes["exact"] >= volumes["greedy"] > volumes["random_search"]
    assert volumes["exact"] > rows_where(synthetic["runs"], **keys)["hypervolume"].max()


def test_kind_shares_count_each_repeats_own_columns(synthetic):
    shares = kind_shares(synthetic["fronts"], synthetic["columns"])
    subset = rows_where(shares, repeat=1).sort_values("n_features").iloc[-5]
    kinds = rows_where(synthetic["columns"], repeat=1).set_index("feature")["kind"]
    expected = kinds[list(map(int, subset["features"].split()))].value_counts(normalize=True)
    assert subset[expected.index].tolist() == pytest.approx(expected.tolist())


@pytest.mark.slow
def test_the_section_has_the_papers_figures_and_computed_sentences(frames, config, tmp_path):
    section.write(tmp_path / "section.json", frames, config, 0)
    figures = {path.stem for path in tmp_path.glob("figures/*.png")}
    assert figures >= {"correlations", "fronts", "hypervolume", "sensitivity_structured_noise"}
    assert figures >= {
        f"{kind}_{size}" for kind in ("history", "composition") for size in ("min", "max")
    }
    text = text_of(tmp_path / "section.json")
    everything = rows_where(frames["yardsticks"], dataset="wine", method="all_features")
    assert f"{everything['test_accuracy'].mean():.1%} (all features)" in text
    assert "smaller than its full design: 2 of 10 repeats, 12 of 18" in text
    claims, _ = judge(frames, config, 0)
    ids = list(claims["id"])
    assert ids[:7] == ["F1/random", "F1/fixed", "F2/random", "F2/fixed", "F3", "F4/3", "F4/6"]
    assert len(set(ids)) == 13
    assert "on Wine" in claims["elsewhere"][5]
    assert_legible(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        {"datasets": ["wine"], "objectives": ["pca_loss"], "compare_sizes": [50]},
        {"datasets": ["synthetic"], "objectives": ["silhouette"], "sizes": ["max"]},
    ],
)
def test_the_smallest_designs_say_what_was_not_run(tiny, tmp_path, changes):
    config = tiny | SMALL | {"repeats": 1, "inits": ["greedy"]} | changes
    frames = study(config, tmp_path)
    claims, _ = judge(frames, config, 0)
    assert set(claims["id"].str[:2]) == {"F1", "F2", "F3", "F4", "F5"}
    assert set(claims["verdict"]) == {"not run"} and claims["evidence"].str.contains("needs").all()
    section.write(tmp_path / "section.json", frames, config, 0)
    assert min(len(read_csv(path)) for path in tmp_path.glob("tables/*.csv")) > 0


OWN_CODE = """
import numpy as np

def coverage(X, y, features):
    return {} * np.abs(X.T @ X[:, features]).max(axis=1).sum() - 5000
"""


@pytest.mark.slow
def test_an_added_objective_is_in_every_table_and_changes_nothing_else(
    config, frames, tmp_path, monkeypatch
):
    (code := tmp_path / "mine.py").write_text(OWN_CODE.format(1))
    entry = {"name": "my_coverage", "function": f"{code}:coverage"}
    more, store = config | {"objectives": [entry, *config["objectives"]]}, Store(tmp_path / "store")
    study(config, tmp_path, store=store)
    fit, fitted = ParetoSelector.fit, set()
    monkeypatch.setattr(
        ParetoSelector,
        "fit",
        lambda self, *rows: fitted.add(self.objective.name) or fit(self, *rows),
    )
    found = study(more, tmp_path, store=store)
    assert fitted == {"function"}
    for name, rows in papers_alone(found).items():
        pd.testing.assert_frame_equal(rows.reset_index(drop=True), frames[name])
    assert (rows_where(found["runs"], objective="my_coverage", size="min")["hypervolume"] > 0).all()

    (claims, robustness), (before, as_before) = judge(found, more, 0), judge(frames, config, 0)
    pd.testing.assert_frame_equal(claims[: len(before)], before, check_dtype=False)
    pd.testing.assert_frame_equal(robustness, as_before)
    runs = rows_where(by_dataset(found, more)["synthetic"]["runs"], size="min", init="fixed")
    means = 100 * runs.groupby("objective")["at 3"].mean()
    effect = claims.set_index("id")["effect"]["added/my_coverage/synthetic/3"]
    assert effect == pytest.approx(means["my_coverage"] - means.drop("my_coverage").max())

    section.write(tmp_path / "section.json", found, more, 0)
    assert all("my_coverage" in path.read_text() for path in tmp_path.glob("tables/*.csv"))
    assert_legible(tmp_path)


def test_an_added_objective_may_be_the_only_one(tiny, tmp_path):
    (code := tmp_path / "mine.py").write_text(OWN_CODE.format(2))
    entry = {"name": "mine", "function": f"{code}:coverage"}
    config = tiny | SMALL | {"objectives": [entry], "repeats": 1, "inits": ["fixed"]}
    frames = study(config, tmp_path)
    assert set(judge(frames, config, 0)[0]["verdict"]) == {"not run"}
    # The seed of a run repeats it for a function too.
    train, seed = read_csv(tmp_path / "synthetic/0/training"), frames["runs"]["seed"][0]
    selector = ParetoSelector(load(entry), "min", "fixed", 6, 3, seed)
    selector.fit(train.drop(columns="class"), train["class"])
    assert list(selector.front_["score"]) == list(frames["fronts"]["score"])


def test_each_sensitivity_point_changes_only_what_it_names(default):
    points = plan.sweep_points(select_config("config/sensitivity.yaml"))
    sweeps = {"population", "mutation_rate", "generations", "optimizer", "components"}
    sweeps |= {sweep["name"] for sweep in default["sensitivity"]}
    assert {point["labels"]["sweep"] for point in points.values()} == sweeps
    point = points["sweeps/optimizer/optimizer-nsga2"]
    assert point["search"] == default["search"] | {"optimizer": "nsga2"}
    assert (point["scoring"], point["synthetic"]) == (default["scoring"], default["synthetic"])


@pytest.mark.parametrize(
    ("accuracy", "high", "failing"), [(40, -30, ["many"]), (40, 5, []), (70, -10, [])]
)
def test_an_objective_stops_working_where_it_surely_loses_half_its_lead(accuracy, high, failing):
    points = pd.DataFrame({"point": ["few", "many"], "accuracy": [90, accuracy], "high": [0, high]})
    assert failing_points(points, majority=30) == failing
