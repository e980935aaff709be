"""The section must come out of any subset of data sets, methods, repeats and additions."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from matplotlib.figure import Figure

from evoprep.core.files import read_csv, write_text
from evoprep.estimators.scalings import METHODS
from evoprep.experiment.baselines import BASELINES
from evoprep.report import style
from evoprep.report.latex import latex_table
from evoprep.report.pages import read_section
from evoprep.studies.scale import figures, paper_tables, section, tables
from evoprep.studies.scale.claims import judge
from evoprep.studies.scale.collect import accuracy_table, ranks_table, score
from evoprep.studies.scale.explanations import threshold_quirks
from evoprep.studies.scale.published import PAPER_METHODS
from evoprep.studies.scale.scores import gains, mean_by
from tests.report.reading import assert_legible, text_of
from tests.studies.scale.simulated import PUBLISHED, PUBLISHED_FILES, config_of, simulated_runs
from tests.studies.scale.test_runs import SCENARIO, job, problem

SLOW_FIGURES = "effects", "curves", "differences", "threshold_quirks", "shares", "feature_ranges"
NO_RUNS = score({"published": PUBLISHED_FILES.values()}, {})


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Return a function that writes the section of some runs, and returns its path."""
    # Figures take most of a section's time, so none is saved, and they are built only if asked.
    monkeypatch.setattr(style, "figure_bytes", lambda figure, kind: b"")

    def write(runs, datasets=None, config=(), with_figures=False, **frames):
        for name in () if with_figures else SLOW_FIGURES:
            monkeypatch.setattr(figures, name, lambda *args, **options: Figure())
        config = config_of(runs) | dict(config)
        X, y, _ = problem()
        names = runs["dataset"].unique() if datasets is None else datasets
        accuracy = accuracy_table(runs, PUBLISHED)
        frames = {
            "runs": runs if "constant" in runs else runs.assign(constant=False),
            "convergence": runs.assign(generation=runs["repeat"], relative_loss=1.0),
            "accuracy": accuracy,
            "ranges": accuracy.assign(range=1.0),
            "failures": NO_RUNS["failures"],
            "warnings": NO_RUNS["warnings"],
            "ranks": ranks_table(accuracy, PUBLISHED),
            **{f"published/{name}": read_csv(path) for name, path in PUBLISHED_FILES.items()},
            "datasets": pd.DataFrame({"dataset": names}).assign(
                rows=len(y), features=X.shape[1], majority=len(y) - y.sum(), minority=y.sum()
            ),
        } | frames
        # The page shows only the verdicts under both thresholds, which one table is enough for.
        few = frames | {"runs": runs[runs["dataset"].isin(runs["dataset"][:1])]}
        frames["claims"], frames["robustness"] = judge(
            few | {"variants": NO_RUNS["variants"]}, config, seed=0
        )
        section.write(tmp_path / "section.json", frames, config, seed=0)
        return tmp_path / "section.json"

    return write


def evolved(datasets, methods, repeats, names):
    jobs = []
    for seed, dataset in enumerate(datasets):
        first, *_ = scenarios = [SCENARIO | {"name": name} for name in names]
        common = problem(repeats, seed), methods, dataset
        jobs += [job("runs", *common, scenario=scenario) for scenario in scenarios]
        jobs.append(job("variants", *common, scenario=first, fixed_splits=2, scale_first=True))
        jobs.append(job("yardsticks", *common, models=["majority"]))
    frames = {
        name: pd.concat([each[name] for each in jobs if name in each], ignore_index=True)
        for name in ("runs", "convergence", "variants", "yardsticks", "ranges")
    }
    return frames | {"modern": frames["runs"][frames["runs"]["scenario"] == names[0]]}


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("design", "n_figures"),
    [
        ((["blood", "sonar"], list(METHODS), 3, ["I", "III"]), 11),
        ((["blood"], ["minmax"], 1, ["I"]), 6),
        ((["blood"], ["original"], 2, ["I"]), 6),
        ((["blood", "sonar"], ["zscore", "original"], 1, ["II"]), 10),
        ((["pima", "blood"], ["minmax", "vector"], 2, ["I", "a", "b", "c"]), 8),
        ((["pima"], ["original", "vector"], 2, ["mine"]), 9),
    ],
)
def test_any_subset_gives_a_section_without_holes(write, design, n_figures):
    path = write(with_figures=True, **evolved(*design))
    assert len(list(path.parent.glob("figures/*.png"))) == n_figures
    assert not re.search(r"\b(nan|None|inf)\b", text_of(path))


def test_only_a_run_unlike_the_papers_gets_a_notice(write):
    budgets = PUBLISHED.budgets.to_dict("index")
    papers = [{"name": name, **budget} for name, budget in budgets.items()]

    def notices(datasets=PUBLISHED.datasets.index, **changes):
        config = {"methods": METHODS, "repeats": 30, "scenarios": papers} | changes
        path = write(NO_RUNS["runs"], datasets, config)
        return [notice.striptags() for notice in read_section(path)["notices"]]

    assert notices() == []
    assert notices(datasets=[]) == ["This run is smaller than the paper's: 0 of 10 tables."]
    assert notices(repeats=5, scenarios=[papers[0] | {"elites": 2}], train_fraction=0.5) == [
        "This run is smaller than the paper's: 1 of 3 scenarios, 5 of 30 repeats.",
        "Unlike the paper's: the budget or settings of scenario I, the share of training rows.",
    ]


def test_tables_4_and_5_put_the_papers_line_under_ours():
    cells = accuracy_table(simulated_runs({"zscore": 9}, tables=2), PUBLISHED)
    table = paper_tables.accuracy(cells)
    ours, theirs, *_ = table.cells
    assert [bold for _, bold in ours] == [False] * 7 + [True, False]
    assert [text for text, bold in theirs if bold] == ["0.939 ± 0.019"]
    ranks = paper_tables.ranks(ranks_table(cells, PUBLISHED)).frame
    sums = ranks.set_index(["Data set", "From"]).sort_index().loc["Rank Sum"]
    assert (sums.loc["ours", "Z-score"], sums.loc["paper", "Manhattan"]) == (2, 14)
    alone = table.ours_alone
    assert list(alone)[1:] == [PAPER_METHODS[m] for m in PUBLISHED.accuracy["method"][:7]]
    assert alone.iloc[0].tolist() == [text for text, _ in (ours[0], *ours[2:])]
    assert len(alone) == 2


@pytest.mark.slow
def test_every_table_of_a_full_study_is_legible(write):
    frames = evolved(["mammographic", "breast_cancer"], list(METHODS), 2, ["I", "II", "III"])
    folder = write(**frames).parent
    # This replaces the paper's Tables 2, 4 and 5 with versions that have all ten data sets.
    write(simulated_runs(tables=10, repeats=2))
    assert_legible(folder)


def test_the_quirks_share_of_an_effect_is_what_was_planted():
    runs = simulated_runs({"minmax": 2}, noise=0)
    runs.loc[runs["method"] == "original", "test_accuracy_heuristiclab"] -= 0.03
    table = threshold_quirks(runs, accuracy_table(runs, PUBLISHED))
    row = table.set_index("Method").loc["Min-Max"]
    assert (row["Our thresholds"], row["HeuristicLab's"]) == pytest.approx((2, 5))
    assert row["Made by the quirks"].startswith("+3.00")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("modern", "answer"),
    [
        (simulated_runs({"zscore": 3}), "its accuracy is supported\\."),
        (simulated_runs(noise=0.1), "its accuracy is negligible\\."),
        (simulated_runs(repeats=1), "its accuracy is inconclusive\\."),
        (
            simulated_runs({"peldschus": -3}, noise=0.01),
            r"its accuracy is supported\..* linear methods alone, [^.]* by \+0\.00 points",
        ),
    ],
)
def test_the_second_arms_answer_follows_from_its_runs(write, modern, answer):
    assert re.search(answer, text_of(write(simulated_runs({"minmax": 5}, tables=1), modern=modern)))


@pytest.mark.slow
def test_what_is_added_changes_nothing_that_is_said_of_the_paper(write):
    def said(runs, **config):
        path = write(runs, config=config)
        of_the_paper = re.search("Ours against the paper.*Why scaling can", text_of(path))[0]
        frames, config = NO_RUNS | {"runs": runs}, config_of(runs) | config
        claims, varied = judge(frames, config, seed=0)
        claims = claims[~claims["id"].str.startswith("added/")]
        ranks = read_csv(path.parent / "tables/table5_ranks.csv")
        ranks = ranks[ranks["From"] == ("ours, of seven" if "mine" in ranks else "ours")]
        tests = read_csv(path.parent / "tables/other_tables.csv").query("Scenario == 'I'")
        tests = tests[["Holm's p", "Ahead on"]][:7]
        numbers = claims, varied, ranks.iloc[:, 2:9].astype(float), tests
        return of_the_paper, [each.to_csv(index=False) for each in numbers]

    shape = {"tables": 2, "repeats": 6}
    seven = simulated_runs({"zscore": -3}, **shape)
    mine = simulated_runs({"mine": 20}, methods=["mine"], **shape)
    svm = simulated_runs({"vector": 9}, scenario="svm", methods=[*METHODS, "mine"], **shape)
    scenarios = [{"name": "svm", "classifier": [{"class": "sklearn.svm.SVC"}]}, SCENARIO]
    assert said(pd.concat([svm, seven, mine], ignore_index=True), scenarios=scenarios) == said(
        seven
    )
    both = gains(pd.concat([seven, mine]))
    assert both.pop("mine").low > 15 and both == gains(seven)


def test_table_4_holds_an_eighth_method_in_one_piece(tmp_path):
    runs = simulated_runs(methods=[*METHODS, "robust"], tables=10, repeats=2, noise=9)
    table = paper_tables.accuracy(accuracy_table(runs, PUBLISHED))
    latex = latex_table(replace(table, frame=table.ours_alone), "A long caption. " * 40, "table4")
    write_text(latex, tmp_path / "tables/table4.tex")
    assert "robust" in latex and "continued" not in latex
    assert_legible(tmp_path)


def test_every_yardstick_is_in_the_figure():
    names = [*BASELINES, "mine"]
    others = simulated_runs(methods=names).rename(columns={"method": "model"})
    compared = tables.beside_yardsticks(simulated_runs({"minmax": 9}), "I", others)
    drawn = figures.yardsticks(mean_by(compared, "dataset"))
    labels = [text.get_text() for text in drawn.legends[0].get_texts()]
    assert len(labels) == len(drawn.axes[0].lines) == 1 + len(names)
    assert (labels[0], labels[-1]) == ("GP, Min-Max, I", "mine")
