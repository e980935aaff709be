"""The section must come out of any subset of data sets, methods, repeats and additions."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from matplotlib.figure import Figure

from evoprep.core.files import read_csv
from evoprep.estimators.scalings import METHODS
from evoprep.experiment.baselines import BASELINES
from evoprep.report import style
from evoprep.report.pages import read_section
from evoprep.studies.scale import figures, paper_tables, section, tables
from evoprep.studies.scale.claims import judge
from evoprep.studies.scale.collect import accuracy_table, ranks_table, score
from evoprep.studies.scale.explanations import threshold_quirks
from evoprep.studies.scale.published import PAPER_METHODS
from evoprep.studies.scale.scores import LABELS, mean_by
from tests.report.reading import assert_legible, text_of
from tests.studies.scale.simulated import PUBLISHED, PUBLISHED_FILES, simulated_runs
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
        config = {
            "methods": list(runs["method"].unique()),
            "repeats": runs["repeat"].nunique(),
            "train_fraction": 0.65,
            "scenarios": [SCENARIO | {"name": name} for name in runs["scenario"].unique()],
        } | dict(config)
        X, y, _ = problem()
        names = runs["dataset"].unique() if datasets is None else datasets
        accuracy = accuracy_table(runs, PUBLISHED)
        frames = {
            "runs": runs if "constant" in runs else runs.assign(constant=False),
            "convergence": runs.assign(generation=runs["repeat"], relative_loss=1.0),
            "accuracy": accuracy,
            "ranks": ranks_table(accuracy, PUBLISHED),
            **{f"published/{name}": read_csv(path) for name, path in PUBLISHED_FILES.items()},
            **{f"data/{name}": X.assign(**{"class": y}) for name in names},
        } | frames
        # The page shows only the verdicts under both thresholds, which one table is enough for.
        few = {"runs": runs[runs["dataset"].isin(runs["dataset"][:1])]}
        frames["claims"], frames["robustness"] = judge(few, config, seed=0)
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
        for name in ("runs", "convergence", "variants", "yardsticks")
    }
    return frames | {"modern": frames["runs"][frames["runs"]["scenario"] == names[0]]}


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


def test_an_eighth_standardization_changes_nothing_that_is_said_of_the_paper(write, monkeypatch):
    def said(runs):
        text = text_of(write(runs))
        of_the_paper = re.search("The published tables, recomputed.*Why scaling can", text)[0]
        claims, _ = judge({"runs": runs}, {"train_fraction": 0.65}, seed=0)
        return claims["evidence"].tolist(), of_the_paper

    seven = simulated_runs({"zscore": -3}, tables=1, repeats=6)
    before = said(seven)
    monkeypatch.setitem(METHODS, "eighth", replace(METHODS["vector"], label="Eighth"))
    monkeypatch.setitem(LABELS, "eighth", "Eighth")
    eighth = simulated_runs({"eighth": -20}, methods=["eighth"], tables=1, repeats=6)
    assert said(pd.concat([seven, eighth], ignore_index=True)) == before


def test_every_yardstick_is_in_the_figure():
    names = [*BASELINES, "mine"]
    others = simulated_runs(methods=names).rename(columns={"method": "model"})
    compared = tables.beside_yardsticks(simulated_runs(), "minmax", others)
    drawn = figures.yardsticks(mean_by(compared, "dataset"))
    labels = [text.get_text() for text in drawn.legends[0].get_texts()]
    assert len(labels) == len(drawn.axes[0].lines) == 1 + len(names)
    assert (labels[0], labels[-1]) == ("GP, Min-Max, I", "mine")
