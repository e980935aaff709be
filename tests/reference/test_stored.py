"""The stored results are what today's code gives, and the docs are what they give."""

import re
from importlib import import_module

import pandas as pd
import pytest
from threadpoolctl import threadpool_info

from evoprep.config.loading import load_config, read_config
from evoprep.core.files import read_csv, write_csv
from evoprep.reference.stored import RUNS, STORED, record_of, stored_files
from evoprep.reference.verify import verify
from publish.docs import pages
from tests.report.browser import cut_off, on_first_screen, sound_page
from tests.workflow.harness import CHECKOUT, Folder

STUDIES = [(run, study) for run, studies in RUNS.items() for study in studies]
# The first repeat of a few runs of each kind, at the stored budgets. Two tables come from wheels.
FEW = {
    "data_sources": ["wheel"],
    "scale": {"datasets": ["monks"], "repeats": 1, "fixed_splits": 1},
    "select": {
        **{"datasets": ["synthetic"], "repeats": 1, "sizes": ["min"], "inits": ["fixed"]},
        **{"yardsticks": ["informative", "laplacian"], "sensitivity": []},
    },
    "project": {
        **{"datasets": ["pima", "ellipse"], "repeats": 1, "pima_populations": [300]},
        "variants": {"options": ["fisher", "svm"]},
    },
    "suite": {
        "datasets": ["ionosphere"],
        "scaling": {
            "scenarios": [{"name": "I", "population": 50, "generations": 100, "repeats": 1}],
            "repeats": dict.fromkeys(["modern", "neighbours", "svm", "logistic", "forest"], 1),
        },
        "selection": {"repeats": 1},
        "projection": {"repeats": 1, "dimensions": [2]},
    },
}


@pytest.mark.parametrize(("run", "study"), STUDIES)
def test_each_run_had_todays_config(run, study):
    config = load_config(read_config(CHECKOUT / f"config/{run or 'config'}.yaml"))
    record = record_of(STORED / run / study)
    assert (record["seed"], record["config"]) == (config["seed"], config[study])


def test_they_are_small_and_hold_no_rows_but_those_that_we_draw():
    files = [path for path in STORED.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 10**7
    tables = [path for path in files if ".csv" in path.name]
    with_rows = {path.name for path in tables if "class" in pd.read_csv(path, nrows=0)}
    assert with_rows == {"ellipse.csv.xz", "ellipse_rt.csv.xz"}


@pytest.mark.slow
def test_a_few_runs_are_repeated_and_the_docs_repeat_them_too(tmp_path, monkeypatch):
    folder = Folder(tmp_path / "run", FEW)
    records = [f"results/{study}/run.json" for study in RUNS[""][:3]]
    folder.run(*records, "results/datasets.csv", cores=2)
    if "missing" in set(read_csv(folder.path / "results/datasets.csv")["source"]):
        pytest.skip("needs a package index, for the wheels that hold two of the tables")
    folder.run("results/suite/run.json", cores=2)

    # The stored runs had these routines of BLAS. Others may send a search along another path.
    is_exact = "Haswell" in {library.get("architecture") for library in threadpool_info()}
    for study, found in verify(folder.path / "results").items():
        lines = "\n".join([study, *found.lines()])
        assert found.compared and ", as " not in lines, lines
        assert not (found.changed if is_exact else found.differences), lines

    monkeypatch.chdir(folder.path)
    text = (CHECKOUT / "docs/papers.md").read_text(encoding="utf-8")
    exec(re.search(r"## Repeat a run.*?```python\n(.*?)```", text, re.DOTALL)[1], {})


@pytest.mark.slow
@pytest.mark.parametrize(("run", "study"), STUDIES)
def test_the_verdicts_follow_from_the_runs(run, study, tmp_path):
    frames = {name: read_csv(path) for name, path in stored_files(STORED / run / study).items()}
    record = record_of(STORED / run / study)
    judge = import_module(f"evoprep.studies.{study}.claims").judge
    made = judge(frames, record["config"], record["seed"])
    for name, frame in zip(["claims", "robustness"], made, strict=True):
        write_csv(frame, tmp_path / name)
        pd.testing.assert_frame_equal(read_csv(tmp_path / name), frames[name])


@pytest.mark.slow
def test_the_docs_say_what_the_stored_results_give():
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text, "Run `python -m publish`."


@pytest.mark.slow
def test_their_report_needs_no_data_and_leads_with_the_reproduction(tmp_path):
    folder = Folder(tmp_path / "run", {"seed": 7, "studies": ["select"]})
    assert folder.planned("reference") == {"section", "report", "reference"}
    # The second page has the same templates, and would double the time.
    jobs = folder.run("results/reference/report.html", cores=2).jobs
    assert {job.partition("/")[0] for job in jobs} == {"section", "reference"}
    assert not (folder.path / "results/provenance.json").exists()
    with sound_page(folder.path / "results/reference/report.html") as page:
        assert "These are stored results" in page.inner_text(".notice")
        assert on_first_screen(page, "#scale .lead table") and on_first_screen(page, "#S8")
        assert page.locator(".claim").count() == 16 and page.locator("#suite .lead img").count()
        assert page.evaluate("document.documentElement.scrollHeight") < 8000
        assert cut_off(page) == []
        assert "The figure of Ripley is left out" in page.inner_text("#project")
        assert "The seed is 0." in page.inner_text("#about")
