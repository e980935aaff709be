"""The study from its config to its section, as the rules chain it, and once through Snakemake."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from evoprep import GPProjection
from evoprep.config.loading import load_config, merged, read_config
from evoprep.core.errors import InputError
from evoprep.core.files import read_csv, write_csv
from evoprep.core.installation import PIPELINE
from evoprep.datasets.dataset import Dataset
from evoprep.experiment.fits import details, write_fits
from evoprep.experiment.store import Store
from evoprep.models.formula import FormulaModel
from evoprep.studies.project import collect, design, plan, section
from evoprep.studies.project.claims import judge
from evoprep.studies.project.problems import as_dataset, hits, make_table, split_of
from tests.estimators.projection.test_estimator import numpy_values
from tests.report.reading import assert_legible, text_of

TINY = PIPELINE / "tests/studies/project/tiny.yaml"
DATASETS = ["ellipse", "ellipse_rt", "ripley_drawn", "pima"]


def configured(changes, base=None):
    config = merged(base or {}, {"project": changes})
    return load_config(config)["project"]


def tiny(**changes):
    return configured(changes, yaml.safe_load(TINY.read_text()))


def table_for(name, config):
    if name != "pima":
        return make_table(name, [], plan.drawing(config, name), seed=0)
    X, y = make_classification(120, 8, flip_y=0.2, random_state=0)
    masks = Dataset(name, X, y).with_holdouts(0.75, config["repeats"], seed=0).masks()
    splits = pd.DataFrame(masks.T, dtype=int).add_prefix("train_")
    return pd.DataFrame(X).add_prefix("x").assign(**{"class": y}).join(splits)


def evolved(job, table, folder, store=None, **changes):
    write_csv(table, folder / "table.csv")
    return details(design.fit(job.settings | changes, [folder / "table.csv"], 0, store)["fits"])


def study(config, folder, datasets=None):
    """Return the tidy files, as the rules `judge` and `section` read them."""
    paths, fits = {}, {"runs": [], "baselines": [], "problems": []}
    for name in config["datasets"] if datasets is None else datasets:
        paths[f"problems/{name}"] = folder / plan.PROBLEM.format(dataset=name)
        write_csv(table_for(name, config), paths[f"problems/{name}"])
        fits["problems"].append(paths[f"problems/{name}"])
        for job_name, job in plan.jobs(config, name).items():
            found = design.fit(job.settings, [folder / each for each in job.inputs], seed=0)
            write_fits(found["fits"], path := folder / plan.FITS.format(job=job_name))
            fits["baselines" if "baselines" in job_name else "runs"].append(path)
    for name, frame in collect.score(fits, config).items():
        write_csv(frame, paths.setdefault(name, folder / f"{name}.csv"))
    return {name: read_csv(path) for name, path in paths.items()}


def rows_of(frames, run):
    dataset = as_dataset(run.dataset, frames[f"problems/{run.dataset}"])
    return [dataset.rows(rows) for rows in split_of(dataset, run.repeat)]


def model_of(run):
    return FormulaModel.from_dict(json.loads(run.model))


WHOLE = tiny(
    datasets=DATASETS,
    repeats=3,
    pima_populations=[20, 30, 40],
    baselines=configured({})["baselines"],
    variants={
        "options": ["auto", "validation", "fisher", "forest", "svm", "swapped"],
        "repeats": 2,
    },
)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return study(WHOLE, tmp_path_factory.mktemp("whole"))


@pytest.fixture(scope="module")
def claims(whole):
    return judge(whole, WHOLE, 0)[0].set_index("id")


def test_the_default_plan_is_the_protocol():
    config = configured({})
    main = {
        name: [job.settings for key, job in plan.jobs(config, name).items() if "/main/" in key]
        for name in config["datasets"]
    }
    runs = {name: [run for job in jobs for run in job["runs"]] for name, jobs in main.items()}
    assert [len(planned) for planned in runs.values()] == [3, 3, 5, 24]
    assert main["ripley"][0]["search"]["patience"] is None
    assert sorted(size for size, repeat in runs["pima"] if repeat == 0) == [100, 200, 300, 400, 500]
    assert [len(job["runs"]) for job in main["ellipse_rt"]] == [1, 1, 1]


def test_options_and_baselines_change_no_main_job():
    plain = plan.jobs(configured({"baselines": [], "variants": {"options": []}}), "pima")
    assert plain and plain.items() <= plan.jobs(configured({}), "pima").items()


def test_a_run_is_the_same_in_any_job(tmp_path):
    job, table = plan.jobs(tiny(), "pima")["pima/main/0"], table_for("pima", tiny())
    together, alone = evolved(job, table, tmp_path), evolved(job, table, tmp_path, runs=[(30, 1)])
    assert alone.iloc[0].equals(together.iloc[1])
    assert together["model"].is_unique


def test_a_stored_run_is_not_evolved_again(tmp_path, monkeypatch):
    job, table = plan.jobs(tiny(), "pima")["pima/main/0"], table_for("pima", tiny())
    first = evolved(job, table, tmp_path, Store(tmp_path))
    monkeypatch.delattr(GPProjection, "fit")
    again = evolved(job, table, tmp_path, Store(tmp_path), runs=[(30, 1)])
    assert again.iloc[0].equals(first.iloc[1])


@pytest.mark.parametrize("variant", [plan.MAIN, "auto", "validation", "fisher"])
def test_test_rows_do_not_shape_a_model(variant, tmp_path):
    config = tiny(repeats=1, variants={"options": ["auto", "validation", "fisher"]})
    job = plan.jobs(config, "ripley_drawn")[f"ripley_drawn/{variant}/0"]
    table, spoilt = (table_for("ripley_drawn", config) for _ in range(2))
    spoilt.loc[table["train_0"] == 0, ["x1", "x2", "class"]] *= [1e6, 1e6, 0]
    first, second = (evolved(job, each, tmp_path) for each in (table, spoilt))
    assert first["model"].equals(second["model"])
    assert not first["test_accuracy"].equals(second["test_accuracy"])


@pytest.mark.slow
def test_stored_formulas_models_and_accuracies_agree(whole):
    last = whole["history"].groupby(["dataset", "population", "repeat"]).last()
    for run in whole["runs"].merge(whole["models"]).itertuples():
        _, (X, y) = rows_of(whole, run)
        values = numpy_values(run.formulas.split("; "), X)
        np.testing.assert_allclose(values, model_of(run).transform(X))
        end = last.loc[run.dataset, run.population, run.repeat]
        assert run.test_accuracy == np.mean(model_of(run).predict(X) == y) == end["test_accuracy"]
        assert run.train_accuracy == pytest.approx(end["best_fitness"])


def test_the_public_estimator_gives_a_runs_formulas(whole):
    budget = {"generations": 3, "cycles": 20, "rescale": False}
    for run in whole["runs"].itertuples():
        training, test = rows_of(whole, run)
        projection = GPProjection(
            run.n_components, population_size=run.population, random_state=run.seed, **budget
        ).fit(*training)
        assert "; ".join(projection.formulas_) == run.formulas
        assert projection.score(*test) == run.test_accuracy


def test_the_public_estimator_takes_a_studys_own_breeding(tmp_path):
    breeding = {"tournament_size": 2, "initial_depths": [1, 3], "crossover_probability": 1}
    frames = study(tiny(datasets=["ripley_drawn"], repeats=1, search=breeding), tmp_path)
    (run,) = frames["runs"].itertuples()
    budget = {"population_size": 30, "generations": 3, "cycles": 20, "rescale": False}
    projection = GPProjection(**budget, random_state=run.seed, breeding=breeding)
    training, _ = rows_of(frames, run)
    assert "; ".join(projection.fit(*training).formulas_) == run.formulas
    with pytest.raises(ValueError, match="tournament_size, a whole number of at least 1"):
        projection.set_params(breeding={"tournament_size": 0}).fit(*training)


def test_a_classifier_afterwards_is_trained_on_its_main_runs_projection(whole):
    runs = whole["variants"].query("variant == 'svm'").merge(whole["models"])
    assert len(runs) == 4
    for run in runs.itertuples():
        (X, y), (X_test, y_test) = rows_of(whole, run)
        project = model_of(run).standardized
        assert run.test_accuracy == SVC().fit(project(X), y).score(project(X_test), y_test)


def test_p3_pairs_each_split_with_its_logistic_regression(whole, claims):
    differences = []
    for run in whole["runs"].query("dataset == 'pima' and population == 30").itertuples():
        (X, y), (X_test, y_test) = rows_of(whole, run)
        scale = StandardScaler().fit(X).transform
        logistic = LogisticRegression().fit(scale(X), y).score(scale(X_test), y_test)
        differences.append(run.test_accuracy - logistic)
    assert len(differences) == 3
    assert claims.loc["P3", "effect"] == pytest.approx(100 * np.mean(differences))


def test_with_fewer_runs_than_splits_pima_is_compared_on_the_runs_splits(tmp_path):
    config = tiny(datasets=["pima"], repeats=4, budgets={"pima": {"runs": 3}})
    frames = study(config, tmp_path)
    section.write(tmp_path / "section.json", frames, config, 0)
    lead = read_csv(tmp_path / "tables/pima_splits.csv").iloc[1]
    gaps = frames["runs"]["test_accuracy"] - frames["baselines"]["test_accuracy"][:3]
    assert lead["From"] < lead["Projection's lead"] == pytest.approx(100 * gaps.mean())


@pytest.mark.slow
def test_the_section_has_the_papers_tables_and_figures(whole, claims, tmp_path):
    section.write(tmp_path / "section.json", whole, WHOLE, 0)
    tables = {path.stem: read_csv(path) for path in tmp_path.glob("tables/*.csv")}
    assert list(tables["pima_runs"]["Population"]) == [20, 30, 40]
    lower = tables["pima_runs"][["Training, %", "Test, %"]].min(axis=1)
    best, mean = tables["pima_baselines"]["Lower of the two, %"][:2]
    assert (best, mean) == pytest.approx((lower.max(), lower.mean()))
    ripley = tables["ripley_drawn_baselines"].set_index("Method")["Test, %"]
    gap = ripley["GP projection, mean of the runs"] - ripley["Bayes rule"]
    assert claims.loc["P2", "effect"] == pytest.approx(gap)
    for _, options in tables["variants"].groupby("Data"):
        options = options[~options["Method"].str.contains("larger file")]
        assert list(options["Runs"]) == [2] * 6
        gains = options["Test, %"] - options["Test, %"].iloc[0]
        assert list(options["Gain"][1:]) == pytest.approx(list(gains[1:]))
    figures = {path.stem for path in tmp_path.glob("figures/*.png")}
    projections = {f"{name}_projection" for name in DATASETS[:3]}
    assert figures == {*projections, "boundaries", "learning_curves"}
    text = text_of(tmp_path / "section.json")
    assert "on Ellipse, population 30 of 5000 and generations 3 of 500" in text
    assert "Published" not in (tmp_path / "tables/pima_baselines_ours.tex").read_text()
    assert_legible(tmp_path)


def test_the_stored_errors_give_the_stored_accuracies(whole):
    for frame in whole["runs"], whole["variants"], whole["baselines"]:
        for run in frame.assign(variant=frame.get("variant")).itertuples():
            _, y = rows_of(whole, run)[0 if run.variant == "swapped" else 1]
            assert hits(run.test_errors, len(y)).mean() == pytest.approx(run.test_accuracy)


def test_robustness_judges_the_same_runs_by_other_rules(whole, claims):
    rows, pima = judge(whole, WHOLE, 0)[1].set_index(["id", "variation"]), claims.loc["P3"]
    shared = rows.loc["P3", "allowing for shared rows"]
    assert shared["high"] - shared["low"] == pytest.approx(2**0.5 * (pima["high"] - pima["low"]))
    ours = whole["runs"].query("dataset == 'ripley_drawn'")
    mlp = whole["baselines"].query("dataset == 'ripley_drawn' and method == 'mlp'")
    assert rows.loc[("P2", "against a multilayer perceptron"), "effect"] == pytest.approx(
        100 * (ours["test_accuracy"].mean() - mlp["test_accuracy"].item())
    )
    assert ("P2", "Ripley's larger file trains") in rows.index


@pytest.mark.slow
@pytest.mark.parametrize("n_components", [1, 4])
@pytest.mark.parametrize("dataset", DATASETS[1:])
def test_one_run_of_one_data_set_is_reported_and_decides_no_claim(
    dataset, n_components, tmp_path, monkeypatch
):
    # Saving the figures would take most of this test's time.
    monkeypatch.setattr("evoprep.report.style.figure_bytes", lambda figure, kind: b"")
    sizes = {"n_components": n_components, "generations": 0}
    budgets = {dataset.removesuffix("_drawn"): sizes}
    config = tiny(datasets=[dataset], repeats=1, baselines=[], budgets=budgets)
    frames = study(config, tmp_path)
    on_ripley = "inconclusive" if dataset == "ripley_drawn" else "not run"
    assert list(judge(frames, config, 0)[0]["verdict"]) == ["not run", on_ripley, "not run"]
    section.write(tmp_path / "section.json", frames, config, 0)
    assert list(tmp_path.glob("tables/*_runs.csv"))


NEAREST = {"name": "near", "class": "sklearn.neighbors.KNeighborsClassifier"}


@pytest.mark.slow
def test_an_added_fitness_is_shown_and_judged_and_changes_no_other_run(whole, claims, tmp_path):
    config = WHOLE | {"fitness": ["perceptron", NEAREST]}
    frames = study(config, tmp_path)
    assert frames["runs"].equals(whole["runs"])
    runs = frames["variants"].query("variant == 'near'").merge(frames["models"])
    assert len(runs) == len(whole["runs"])
    for run in runs.itertuples():
        (X, y), (X_test, y_test) = rows_of(frames, run)
        project = model_of(run).standardized
        nearest = KNeighborsClassifier().fit(project(X).astype(float), y)
        assert run.test_accuracy == nearest.score(project(X_test).astype(float), y_test)
    judged = judge(frames, config, 0)[0].set_index("id")
    assert judged.loc[claims.index].equals(claims)
    assert judge(frames, config, 0)[1].equals(judge(whole, WHOLE, 0)[1])
    ours, theirs = (
        each.query("dataset == 'pima' and population == 30") for each in (runs, whole["runs"])
    )
    gap = ours["test_accuracy"].mean() - theirs["test_accuracy"].mean()
    assert judged.loc["added/near/pima", "effect"] == pytest.approx(100 * gap)
    section.write(tmp_path / "section.json", frames, config, 0)
    for path in tmp_path.glob("tables/*.csv"):
        assert "near" in path.read_text(encoding="utf-8").replace("inear", ""), path.name
    assert len(list(tmp_path.glob("figures/*_projection_near.png"))) == 3
    assert_legible(tmp_path)


def test_an_added_fitness_changes_no_other_job_and_is_checked():
    future = load_config(read_config(PIPELINE / "config/future_work.yaml"))["project"]
    plain, jobs = plan.jobs(future | {"fitness": []}, "pima"), plan.jobs(future, "pima")
    assert plain.items() < jobs.items()
    assert {name.split("/")[1] for name in jobs.keys() - plain} == {"adaline", "neighbour"}
    with pytest.raises(InputError, match="cannot be called 'fisher'"):
        tiny(fitness=[NEAREST | {"name": "fisher"}])
    with pytest.raises(InputError, match=r"project\.fitness.*must be a classifier"):
        plan.jobs(tiny(fitness=[NEAREST | {"class": "sklearn.decomposition.PCA"}]), "pima")


def test_a_study_without_data_says_so(tmp_path):
    config = tiny(datasets=["pima"])
    frames = study(config, tmp_path, datasets=[])
    claims, robustness = judge(frames, config, 0)
    assert set(claims["verdict"]) == {"not run"} and robustness.empty
    section.write(tmp_path / "section.json", frames, config, 0)
    assert "no runs on Pima" in text_of(tmp_path / "section.json")


@pytest.mark.slow
def test_the_workflow_draws_ripley_and_leaves_out_pima_when_their_files_are_missing(tmp_path):
    settings = {"datasets": ["ripley", "pima"], "variants": {"options": ["svm"]}}
    config = merged(yaml.safe_load(TINY.read_text()), {"project": settings})
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "snakemake", "project", "--cores", "1"]
    options = ["--snakefile", PIPELINE / "Snakefile", "--configfile", "config.yaml"]
    subprocess.run([*command, *options], cwd=tmp_path, check=True)
    folder = tmp_path / "results/project"
    assert list(read_csv(folder / "runs.csv")["dataset"]) == ["ripley_drawn"] * 2
    assert list(read_csv(folder / "variants.csv")["variant"]) == ["svm"] * 2
    assert list(read_csv(folder / "claims.csv")["verdict"] == "not run") == [True, False, True]
    assert "lacks Ripley's files" in text_of(folder / "section.json")
    assert (folder / "figures/ripley_drawn_projection.pdf").exists()
