"""The report of a real, tiny run of the workflow."""

import pandas as pd
import pytest

from tests.report.browser import on_first_screen, sound_page
from tests.report.reading import compile_tables


@pytest.mark.slow
def test_the_report_its_tables_and_snakemakes_own_report(finished, tmp_path):
    finished.run("--report", tmp_path / "snakemake.html")
    assert "convergence.png" in (tmp_path / "snakemake.html").read_text(encoding="utf-8")

    results = finished.path / "results"
    assert "alshorman2018" in (results / "references.bib").read_text(encoding="utf-8")
    assert "HeuristicLab's thresholds" in set(pd.read_csv(results / "robustness.csv")["variation"])
    claims = pd.read_csv(results / "claims.csv")
    with sound_page(results / "report.html") as page:
        assert page.locator(".claim").count() == 8
        assert page.locator(".finding").count() == len(claims)
        assert on_first_screen(page, ".lead table")
        assert "3 of 30 repeats" in page.inner_text("#scale .notice")
        assert page.locator("img").count() == len(list(results.glob("scale/figures/*.pdf")))
    assert "all.pdf" in compile_tables(sorted(results.glob("scale/tables/*.tex")), tmp_path)
