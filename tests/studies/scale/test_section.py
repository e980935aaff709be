"""The section must come out of any subset of data sets, methods, repeats and additions."""

import re

import pandas as pd
import pytest

from evoprep.compare.baselines import BASELINES
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.scalings import METHODS
from evoprep.experiment.findings import claims_table, robustness_table
from evoprep.report.blocks import Figure, Paragraph, Table
from evoprep.report.cells import shown_rows
from evoprep.studies.scale.audit import audit
from evoprep.studies.scale.baselines import yardstick_runs
from evoprep.studies.scale.claims import THEIR_THRESHOLDS, findings
from evoprep.studies.scale.columns import no_runs
from evoprep.studies.scale.context import second_arm, yardsticks
from evoprep.studies.scale.explanations import explanations, thresholds_table
from evoprep.studies.scale.paper_tables import paper_tables
from evoprep.studies.scale.published import PAPER_METHODS
from evoprep.studies.scale.results import Results
from evoprep.studies.scale.runs import Experiment, main_runs
from evoprep.studies.scale.scores import LABELS
from evoprep.studies.scale.section import build_section
from evoprep.studies.scale.tables import accuracy_table, ranks_table
from evoprep.studies.scale.variants import variant_runs
from evoprep.studies.statements import STATEMENTS
from tests.report.test_sections import assert_legible
from tests.studies.scale.simulated import PUBLISHED, simulated_runs
from tests.studies.scale.test_runs import SCENARIO, problem


def results_of(runs, scenarios=(SCENARIO,), **frames):
    config = {
        "methods": list(runs["method"].unique()),
        "repeats": runs["repeat"].nunique(),
        "train_fraction": 0.65,
        "scenarios": scenarios,
    }
    accuracy = accuracy_table(runs, PUBLISHED)
    data = {name: problem()[:2] for name in runs["dataset"].unique()}
    claims = findings(runs, seed=0) if "convergence" in frames else {}
    frames = {
        "convergence": no_runs(),
        "ranks": ranks_table(accuracy, PUBLISHED),
        "claims": claims_table("scale", STATEMENTS, claims),
        "robustness": robustness_table([(THEIR_THRESHOLDS, claims)]),
    } | frames
    return Results(config, 0, PUBLISHED, data, runs, accuracy, **frames)


def evolved(datasets, methods, repeats, names):
    scenarios = [SCENARIO | {"name": name} for name in names]
    frames = {"runs": [], "convergence": [], "variants": [], "yardsticks": []}
    for seed, dataset in enumerate(datasets):
        data = Dataset.from_masks(dataset, *problem(repeats, seed))
        setups = [Experiment(data, s, seed=0) for s in scenarios]
        for runs, curves in (main_runs(setup, methods) for setup in setups):
            frames["runs"].append(runs)
            frames["convergence"].append(curves)
        frames["variants"].append(
            variant_runs(setups[0], methods, fixed_splits=2, scale_first=True)
        )
        frames["yardsticks"].append(yardstick_runs(data, ["majority"], seed=0))
    joined = {name: pd.concat(parts, ignore_index=True) for name, parts in frames.items()}
    first = joined["runs"][joined["runs"]["scenario"] == names[0]]
    return results_of(scenarios=scenarios, modern=first, **joined)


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
def test_any_subset_gives_a_section_without_holes(design, n_figures):
    blocks = build_section(evolved(*design)).blocks
    assert sum(isinstance(block, Figure) for block in blocks) == n_figures
    texts = [block.text for block in blocks if isinstance(block, Paragraph)]
    texts += [
        str(shown_rows(block)) + block.caption for block in blocks if isinstance(block, Table)
    ]
    assert not re.search(r"\b(nan|None|inf)\b", " ".join(texts))


def test_with_no_data_set_the_section_says_so():
    assert "0 of 10 tables" in build_section(results_of(no_runs())).notices[0]


def test_only_a_run_unlike_the_papers_gets_a_notice():
    papers = [
        {"name": name, **budget} for name, budget in PUBLISHED.budgets.to_dict("index").items()
    ]
    data = dict.fromkeys(PUBLISHED.datasets.index)

    def notices(**changes):
        config = {"methods": METHODS, "repeats": 30, "train_fraction": 0.65, "scenarios": papers}
        return build_section(
            Results(config | changes, 0, PUBLISHED, data, *[no_runs()] * 6)
        ).notices

    assert notices() == []
    assert notices(repeats=5, scenarios=[papers[0] | {"elites": 2}]) == [
        "This run is smaller than the paper's: 1 of 3 scenarios, 5 of 30 repeats.",
        "Unlike the paper's: the budget or settings of scenario I.",
    ]


def test_tables_4_and_5_put_the_papers_line_under_ours():
    blocks = paper_tables(results_of(simulated_runs({"zscore": 9}, tables=2)))
    tables = {block.name: block for block in blocks if isinstance(block, Table)}
    ours, theirs, *_ = shown_rows(tables["table4_accuracy"])
    assert [bold for _, bold in ours] == [False] * 7 + [True, False]
    assert [text for text, bold in theirs if bold] == ["0.939 ± 0.019"]
    sums = tables["table5_ranks"].frame.set_index(["Data set", "From"]).sort_index().loc["Rank Sum"]
    assert (sums.loc["ours", "Z-score"], sums.loc["paper", "Manhattan"]) == (2, 14)
    alone = tables["table4_accuracy"].ours_alone
    assert list(alone.frame)[1:] == [PAPER_METHODS[m] for m in PUBLISHED.accuracy["method"][:7]]
    assert shown_rows(alone)[0] == [ours[0], *ours[2:]] and len(alone.frame) == 2


def test_every_table_of_a_full_study_is_legible(tmp_path):
    names = ["I", "II", "III"]
    results = evolved(["mammographic", "breast_cancer"], list(METHODS), 2, names)
    full = results_of(simulated_runs(tables=10, repeats=2))
    assert_legible([*build_section(results).blocks, *paper_tables(full)], tmp_path)


def test_the_quirks_share_of_an_effect_is_what_was_planted():
    runs = simulated_runs({"minmax": 2}, noise=0)
    runs.loc[runs["method"] == "original", "test_accuracy_heuristiclab"] -= 0.03
    row = thresholds_table(results_of(runs)).set_index("Method").loc["Min-Max"]
    assert (row["Our thresholds"], row["HeuristicLab's"]) == pytest.approx((2, 5))
    assert row["Made by the quirks"].startswith("+3.00")


@pytest.mark.parametrize(
    ("modern", "answer"),
    [
        (simulated_runs({"zscore": 3}), "supported"),
        (simulated_runs(noise=0.1), "negligible"),
        (simulated_runs(repeats=1), "inconclusive"),
    ],
)
def test_the_second_arms_answer_follows_from_its_runs(modern, answer):
    _, paragraph, *_ = second_arm(results_of(simulated_runs({"minmax": 5}), modern=modern))
    assert f"its accuracy is {answer}." in paragraph.text


def test_the_second_arm_tells_squaring_from_a_change_of_unit():
    modern = simulated_runs({"peldschus": -3}, noise=0.01)
    _, answer, linear, *_ = second_arm(results_of(simulated_runs(), modern=modern))
    assert "its accuracy is supported" in answer.text
    assert "the widest gap is +0.00 points" in linear.text


def test_an_eighth_standardization_changes_nothing_that_is_said_of_the_paper(monkeypatch):
    def said(runs):
        results = results_of(runs)
        blocks = [*audit(PUBLISHED), *explanations(results)]
        return (
            [found.evidence for found in findings(runs, seed=0).values()],
            [repr(block) for block in blocks if not isinstance(block, Figure)],
        )

    seven = simulated_runs({"zscore": -3}, repeats=6)
    before = said(seven)
    monkeypatch.setitem(METHODS, "eighth", METHODS["vector"])
    monkeypatch.setitem(LABELS, "eighth", "Eighth")
    eighth = simulated_runs({"eighth": -20}, methods=["eighth"], repeats=6)
    assert said(seven) == said(pd.concat([seven, eighth])) == before


def test_every_yardstick_is_in_the_figure():
    names = [*BASELINES, "mine"]
    others = simulated_runs(methods=names).rename(columns={"method": "model"})
    blocks = yardsticks(results_of(simulated_runs(), yardsticks=others))
    (drawn,) = (block.figure for block in blocks if isinstance(block, Figure))
    labels = [text.get_text() for text in drawn.legends[0].get_texts()]
    assert len(labels) == len(drawn.axes[0].lines) == 1 + len(names)
    assert labels[-1] == "mine"
