import pandas as pd

from evoprep.report.pages import read_section
from evoprep.studies.suite import claims, section
from tests.studies.suite.simulated import CONFIG, grid, scores, tidy_files


def test_missing_tables_and_failed_fits_are_announced_as_text(tmp_path):
    frames = tidy_files(scores(grid({}), "scaling", "svm")[:0])
    frames["claims"], frames["robustness"] = claims.judge(frames, CONFIG, seed=0)
    frames["missing"] = pd.DataFrame({"dataset": ["wine", "iris"], "how_to_supply": "Copy it."})
    frames["failures"] = pd.DataFrame({"dataset": ["t00"], "method": "power", "error": "<b>inf"})
    frames["failures"] = frames["failures"].assign(question="scaling", classifier="svm")
    frames["warnings"] = frames["failures"].assign(warnings="UserWarning: Slow.")
    section.write(tmp_path / "section.json", frames, CONFIG, seed=0)
    missing, failed = read_section(tmp_path / "section.json")["notices"]
    assert missing.unescape().endswith("'iris' and 'wine'. Copy it.")
    assert "power,svm,1,UserWarning: Slow." in (tmp_path / "tables/warnings.csv").read_text()
    assert failed.startswith("1 fit failed") and failed.endswith("&#39;t00&#39;: &lt;b&gt;inf")
