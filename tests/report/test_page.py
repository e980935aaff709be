import pandas as pd
import pytest

from evoprep.core.files import write_csv, write_text
from evoprep.report.overview import outcome, side_by_side
from evoprep.report.pages import write_page, write_section
from evoprep.report.papers import write_papers_report
from evoprep.report.prose import plain_text
from tests.report.awkward import TEMPLATES, TEXTS, write_awkward_section
from tests.report.browser import sound_page
from tests.report.reading import text_of


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ({"supported"}, "supported"),
        ({"inconclusive"}, "inconclusive"),
        ({"not run"}, "not run"),
        ({"supported", "inconclusive"}, "partly supported"),
        ({"supported", "not run"}, "partly supported"),
        ({"negligible", "inconclusive", "not run"}, "partly negligible"),
        ({"inconclusive", "not run"}, "inconclusive"),
        ({"contradicted", "inconclusive"}, "partly contradicted"),
        ({"supported", "contradicted", "inconclusive"}, "mixed"),
    ],
)
def test_only_a_unanimous_claim_gets_a_plain_verdict(verdicts, expected):
    assert outcome(verdicts) == expected


@pytest.mark.slow
def test_a_page_that_opens_with_a_recommendation_keeps_users_text_as_text(tmp_path):
    write_awkward_section(section := tmp_path / "mine/section.json")
    context = {"text": TEXTS[0], "frame": pd.DataFrame({"a": [TEXTS[0]]})}
    parts = write_page(tmp_path / "page.html", TEMPLATES / "page.html", [section], **context)
    assert plain_text(parts["opening"]) == f"Answer\n- {TEXTS[0]}\n- Two\n"
    assert {file.stem for file in tmp_path.glob("tables/*")} == {"inside"}
    with sound_page(tmp_path / "page.html") as page:
        assert page.title() == page.inner_text(".opening li") == TEXTS[0]
        assert page.inner_text("#mine h2") == page.inner_text("#mine nav a") == TEXTS[0]
        assert page.inner_text("#mine td") == page.inner_text("pre") == TEXTS[0]
        assert page.get_attribute("img", "alt") == '"quoted" <i>'
        assert page.locator("script").count() == 0
        assert page.inner_text(".notice") == "A small run."
        assert " mine/tables/short.csv" in page.inner_text("#mine")
        assert " tables/inside.csv" in page.inner_text("#own")
        assert "A choice." in page.inner_text("#about")


def claims(study, verdicts):
    row = {
        "study": study,
        "claim": "It is so",
        "evidence": "By 3 points.",
        "elsewhere": "Not there.",
    }
    effect = {"effect": 1.0, "low": 0.0, "high": 2.0}
    return pd.DataFrame(row | {"id": id_, "verdict": v} | effect for id_, v in verdicts.items())


def papers_page(folder, verdicts, variations=()):
    """Write the report of one study, whose section is in ``folder/mine``."""
    described = dict.fromkeys(["rows", "features", "title", "credit", "licence", "doi"])
    missing = {"dataset": "ilpd", "source": "missing", "how_to_supply": "Put it there."}
    varied = pd.DataFrame(variations, columns=["id", "variation", "verdict"])
    write_csv(pd.DataFrame([described | missing]), folder / "datasets.csv")
    write_csv(claims("mine", verdicts), folder / "mine/claims.csv")
    write_csv(varied.assign(effect=1, low=0, high=2), folder / "mine/robustness.csv")
    inputs = {name: [folder / f"mine/{name}.csv"] for name in ("claims", "robustness")}
    inputs |= {"sections": [folder / "mine/section.json"], "datasets": folder / "datasets.csv"}
    outputs = {name: folder / name for name in ("claims", "robustness", "references")}
    records = {"scale": {"seed": 41, "config": {}}}
    write_papers_report(inputs, outputs | {"page": folder / "report.html"}, records)
    return folder / "report.html"


def test_the_papers_page_names_missing_data_then_claims_then_its_settings(tmp_path):
    write_text("{% set title = 'Mine' %}", tmp_path / "mine/template.html")
    write_section(tmp_path / "mine/section.json", tmp_path / "mine/template.html")
    text = text_of(papers_page(tmp_path, {"S1/I": "supported", "S1/II": "inconclusive"}))
    order = [
        "ilpd",
        "Put it there.",
        "1 partly supported",
        "By 3 points.",
        "Not there.",
        "10.5220/0006959000790085",
        "seed: 41",
    ]
    assert sorted(order, key=text.index) == order
    assert "Not run means" not in text
    assert list(pd.read_csv(tmp_path / "claims")["id"]) == ["S1/I", "S1/II"]


@pytest.mark.slow
def test_the_first_screen_tells_each_verdict_and_the_choices_that_change_one(tmp_path):
    write_awkward_section(tmp_path / "mine/section.json")
    verdicts = {"F4": "contradicted", "F5": "supported", "F6": "negligible", "F7": "not run"}
    verdicts |= {"F8/a": "inconclusive", "F8/b": "not run"}
    variations = [("F4", "no noise", "inconclusive"), ("F4", "more noise", "contradicted")]
    variations += [("F5", "no noise", "supported"), ("F5", "more noise", "supported")]
    variations += [("F5", "fewer methods", "not run"), ("F7", "no noise", "not run")]
    with sound_page(papers_page(tmp_path, verdicts, variations)) as page:
        moved, firm, small, absent, half = page.locator(".claim").all_inner_texts()
        assert "not reproduced here" in moved and "⚠ Inconclusive: no noise" in moved
        assert "more noise" not in moved and "⚠" not in firm
        assert "negligible" in small and "not run" in absent
        assert "? a" in half and "– b" in half
        assert "1 negligible" in page.inner_text(".tally") and "1 not run" in page.inner_text(
            ".tally"
        )
        assert "Not run means" in page.inner_text(".key")
        assert "stays under" not in page.inner_text(".card")
        page.click("#F5 summary")
        assert "stays under all 2 other choices" in page.inner_text("#F5")
        assert page.text_content(".card").count("stays under") == 1


def test_the_suites_verdicts_stand_beside_the_papers():
    papers = claims("scale", {"S5/I": "inconclusive"})
    suite = {"S5/I": "supported", "S5/I/multiclass": "contradicted", "P3": "not run"}
    assert side_by_side(papers) is None
    shown = side_by_side(pd.concat([papers, claims("suite", suite).assign(median=0.5, won=0.75)]))
    first, second = ([text for text, _ in row] for row in shown.cells)
    effect = ["+1.00 (+0.00 to +2.00)", "+0.50", "75%"]
    assert first == ["S5/I", "It is so", "inconclusive", "supported", *effect, "contradicted"]
    assert second == ["P3", "", "–", "not run", *effect, "–"]
    assert list(shown.bold["Suite"]) == [True, False]
