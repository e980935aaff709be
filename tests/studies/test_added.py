import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evoprep.experiment.contrast import Contrast
from evoprep.experiment.findings import Finding, claims_table, robustness_table
from evoprep.report.overview import headlines
from evoprep.report.pages import write_section
from evoprep.studies.added import Standing, standings_table, with_added
from tests.report.reading import text_of

NOISE = np.random.default_rng(0).normal(size=(3, 20))


def standing(name, *gaps):
    leads = {
        f"Rival {n}": Contrast(gap + NOISE[n], margin=0.5, comparisons=len(gaps))
        for n, gap in enumerate(gaps)
    }
    return Standing(name, "I", leads)


@pytest.mark.parametrize(
    ("gaps", "verdict"),
    [((5, 3), "supported"), ((5, -3), "contradicted"), ((5, 0), "inconclusive"), ((), "not run")],
)
def test_an_added_method_must_beat_every_rival(gaps, verdict):
    assert standing("mine", *gaps).finding.verdict == verdict


def test_the_effect_is_the_lead_over_the_strongest_rival():
    found = standing("mine", 5, 3, 9).finding
    expected = stats.ttest_1samp(3 + NOISE[1], 0).confidence_interval(1 - 0.05 / 3)
    assert (found.interval.low, found.interval.high) == pytest.approx(tuple(expected))
    assert "differs from Rival 1 by" in found.evidence


def test_its_rows_follow_the_papers_and_count_as_no_published_claim():
    papers = claims_table("scale", {"S1": "It matters"}, {"S1": Finding.not_run("runs")})
    claims = with_added(papers, "scale", [standing("mine", 5)])
    assert claims["id"].tolist() == ["S1", "added/mine/I"]
    pd.testing.assert_frame_equal(claims[:1], papers)
    assert [each.id for each in headlines(claims, robustness_table([]), [])] == ["S1"]


def test_its_table_says_what_was_run_and_keeps_its_name_as_text(tmp_path):
    (tmp_path / "template.html").write_text(
        '{% from "added.html" import added_methods %}{% call what_was_run() %}20 runs.{% endcall %}'
        "{% call added_methods(standings, leads) %}points{% endcall %}"
    )
    standings = [standing("a<b>_5%", 5, 0)]
    context = {"standings": standings, "leads": standings_table(standings)}
    write_section(tmp_path / "section.json", tmp_path / "template.html", **context)
    assert "a<b>_5% beats the paper's methods (I): " in text_of(tmp_path / "section.json")
    latex = (tmp_path / "tables/added_methods.tex").read_text()
    assert r"a$<$b$>$\_5\%" in latex and "are bold. 20 runs.}" in latex
    assert latex.count(r"\textbf") == 1
