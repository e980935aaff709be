"""`evoprep verify`, on folders that start as copies of the stored results."""

import json

import pandas as pd
import pytest

from evoprep.cli import main
from evoprep.config.loading import merged
from evoprep.core.files import read_csv, write_csv, write_json
from evoprep.reference.stored import RECORD, STORED, record_of, stored_files


def copy_of(folder, study, name, change=lambda rows: rows, run="", **record):
    """Put one stored file in a folder of results, as a run with this record would have left it."""
    stored, ours = STORED / run / study, folder / "results" / study
    write_csv(change(read_csv(stored_files(stored)[name])), ours / f"{name}.csv")
    write_json(merged(record_of(stored), record), ours / RECORD)
    return ours / f"{name}.csv"


@pytest.fixture
def verify(tmp_path, capsys):
    def run():
        with pytest.raises(SystemExit) as stop:
            main(["verify", str(tmp_path)])
        printed = capsys.readouterr()
        return stop.value.code, printed.out + printed.err

    return run


def shifted(column, gap, **where):
    def change(rows):
        rows.loc[(rows[list(where)] == pd.Series(where)).all(axis="columns"), column] += gap
        return rows

    return change


def test_a_file_that_was_shuffled_and_saved_again_is_identical(tmp_path, verify):
    path = copy_of(tmp_path, "scale", "runs")
    pd.read_csv(path).sample(frac=1, random_state=0).to_csv(path, float_format="%.15g")
    status, text = verify()
    assert status == 0 and "scale: identical. Compared: 6,300 of" in text
    assert "select: not compared" in text and "'modern.csv'" in text


@pytest.mark.parametrize(
    ("study", "name", "column", "gap", "where"),
    [
        ("scale", "runs", "test_accuracy", 0.002, {"dataset": "sonar"}),
        ("scale", "runs", "test_accuracy", -0.02, {"dataset": "blood", "method": "vector"}),
        ("scale", "accuracy", "mean", 0.01, {"dataset": "ilpd"}),
        ("select", "fronts", "test_accuracy", 0.02, {"dataset": "ionosphere"}),
        ("project", "runs", "test_accuracy", -0.05, {"dataset": "ellipse"}),
        ("project", "runs", "test_accuracy", 0.01, {"dataset": "pima"}),
        ("suite", "scores", "score", 0.02, {"dataset": "wine", "question": "projection"}),
    ],
)
def test_altered_accuracies_fail_and_name_their_table(
    tmp_path, verify, study, name, column, gap, where
):
    copy_of(tmp_path, study, "scores" if study == "suite" else "runs")
    copy_of(tmp_path, study, name, shifted(column, gap, **where))
    status, text = verify()
    assert status == 1 and f"{study}: different" in text
    (line,) = [line for line in text.splitlines() if " differs by " in line]
    assert line.startswith(f"  {where['dataset']} in {name}.csv")


def later_repeats(rows):
    """Number the later half of the repeats from 0. They are as independent as another seed's."""
    unit, by = (
        ("split", ["question", "classifier"]) if "question" in rows else ("repeat", "dataset")
    )
    skipped = rows.groupby(by)[unit].transform("max") // 2 + 1
    return rows.assign(**{unit: rows[unit] - skipped}).query(f"{unit} >= 0")


@pytest.mark.slow
def test_another_seed_is_within_noise_unless_a_table_is_beyond_it(tmp_path, verify):
    for study, name in ("scale", "runs"), ("select", "runs"), ("select", "fronts"):
        copy_of(tmp_path, study, name, later_repeats, seed=1)
    # The suite's selections have only two repeats each here, whose gaps often coincide.
    selection = "question == 'selection'"
    copy_of(tmp_path, "suite", "scores", lambda rows: later_repeats(rows.query(selection)), seed=1)
    status, text = verify()
    assert status == 0 and text.count(": within the noise of runs") == 3
    assert "Your seed is 1" in text

    moved = shifted("test_accuracy", 0.05, dataset="haberman")
    copy_of(tmp_path, "scale", "runs", lambda rows: moved(later_repeats(rows)), seed=1)
    status, text = verify()
    assert status == 1 and text.count(" differs by ") == text.count("haberman in runs.csv") == 1


def test_another_formula_with_the_same_scores_is_not_identical(tmp_path, verify):
    copy_of(tmp_path, "project", "runs", lambda rows: rows.assign(formulas="x1"))
    assert "project: within the noise of runs" in verify()[1]


def test_what_cannot_be_compared_is_named_and_is_no_difference(tmp_path, verify):
    def change(rows):
        rows = shifted("test_accuracy", -0.2, scenario="I")(rows)
        return rows.query("dataset != 'ilpd' and scenario != 'III'").replace("vector", "mine")

    budgets = [("I", 20, 100), ("II", 100, 200)]
    scenarios = [dict(zip(["name", "population", "generations"], b, strict=True)) for b in budgets]
    copy_of(tmp_path, "scale", "runs", change, config={"scenarios": scenarios})
    status, text = verify()
    assert status == 0 and f"scale: identical. Compared: {9 * 6 * 30:,} of" in text
    assert "the table 'ilpd', absent from your 'runs.csv'" in text and "scenario 'III'" in text
    assert "the method 'mine', absent from the stored 'runs.csv'" in text
    assert "scenarios.I.population is 20, not 50" in text


def test_a_file_that_an_earlier_config_left_is_not_compared(tmp_path, verify):
    copy_of(tmp_path, "project", "variants", shifted("test_accuracy", -0.2, dataset="pima"))
    copy_of(tmp_path, "project", "runs", files=["runs"])
    status, text = verify()
    assert status == 0 and "'variants.csv'" in text


def test_a_run_is_set_against_the_stored_config_that_it_had(tmp_path, verify):
    copy_of(tmp_path, "scale", "runs", run="sensitivity")
    assert "scale: identical. Compared: 8,400 of" in verify()[1]


def test_a_folder_without_records_takes_its_config_from_its_provenance(tmp_path, verify):
    path = copy_of(tmp_path, "select", "runs").with_name(RECORD)
    config = merged(json.loads(path.read_text())["config"], {"search": {"generations": 9}})
    write_json({"config": {"seed": 0, "select": config}}, tmp_path / "results/provenance.json")
    path.unlink()
    status, text = verify()
    assert status == 0 and "search.generations is 9, not 40" in text
    assert text.endswith("Nothing could be compared, so this confirms nothing.\n")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (None, "There is no folder"),
        (lambda rows: rows.drop(columns="repeat"), "runs.csv has no column 'repeat'"),
        (lambda rows: rows.assign(test_accuracy="high"), "'high'"),
    ],
)
def test_trouble_is_told_from_a_difference(tmp_path, verify, change, cause):
    if change:
        copy_of(tmp_path, "project", "runs", change)
    status, text = verify()
    assert status == 2 and cause in text
