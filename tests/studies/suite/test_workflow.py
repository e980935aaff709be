"""A tiny run of the study, with no source of data but the generator of MONK's table."""

import pandas as pd
import pytest
import yaml

from tests.workflow.harness import CHECKOUT, Folder


@pytest.mark.slow
def test_the_study_runs_alone_and_shows_verdicts_that_are_there(tmp_path):
    suite = yaml.safe_load((CHECKOUT / "config/quick.yaml").read_text())["suite"]
    folder = Folder(tmp_path / "run", {"suite": suite})
    # The quick run in CI has the other two questions.
    folder.configure(
        suite={"datasets": ["monks", "sonar"], "selection": {"min_columns": 15}}
        | {"projection": {"repeats": 0}}
    )
    theirs = folder.path / "results/scale/claims.csv"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("study,id,verdict\nscale,S5/I,contradicted\n")

    jobs = folder.run("suite").jobs
    assert not [job for job in jobs if job.startswith(("scale", "select", "project"))]
    scores = pd.read_csv(folder.path / "results/suite/scores.csv").query("metric == 'accuracy'")
    tuned = {"neighbours_tuned": 10, "svm_tuned": 10}
    counts = scores.groupby("classifier").size().to_dict()
    assert counts == {"I": 30, "neighbours": 20, "svm": 20, **tuned}
    claims = pd.read_csv(folder.path / "results/suite/claims.csv")
    assert set(claims["verdict"]) == {"inconclusive", "not run"}  # One table has no interval.
    page = folder.read("results/suite/report.html").decode()
    assert "<td>contradicted</td><td>inconclusive</td>" in page
    assert "no source supplied the data: &#39;sonar&#39;" in page
