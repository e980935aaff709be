import csv
import re

import jinja2
import pandas as pd
import pytest

from evoprep.core.errors import InputError
from evoprep.core.files import write_text
from evoprep.report.latex import latex_table
from evoprep.report.pages import read_section, write_section
from evoprep.report.tables import Table
from tests.report.awkward import TEXTS, write_awkward_section
from tests.report.reading import assert_legible, compile_tables


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("section")
    write_awkward_section(folder / "section.json")
    return folder


@pytest.mark.slow
def test_a_section_is_the_same_bytes_at_any_time(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    write_awkward_section(tmp_path / "section.json")
    first, second = (
        {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*.*")}
        for root in (folder, tmp_path)
    )
    assert first == second
    assert first["figures/bars.pdf"].startswith(b"%PDF")
    assert first["figures/bars.png"].startswith(b"\x89PNG")


def test_a_spreadsheet_reads_text_as_text_and_numbers_as_numbers(folder):
    with (folder / "tables/short.csv").open(encoding="utf-8", newline="") as file:
        names, gains = zip(*csv.reader(file), strict=True)
    assert names == ("'=name", *TEXTS[:3], "'=SUM(A1)", "' +1 day", "'@home", *TEXTS[6:])
    assert gains[2] == "-0.25"


def test_latex_compiles_whatever_the_text(folder, tmp_path):
    assert "all.pdf" in compile_tables(sorted(folder.glob("tables/*.tex")), tmp_path)
    text = (folder / "tables/short.tex").read_text(encoding="utf-8")
    assert r"\$ in, 50\% \{of\} \#1\_a" in text
    assert r"\caption{Short: \$ in" in text and "$<$i$>$}" in text
    assert len(pd.read_csv(folder / "tables/short_ours.csv")) == 2
    assert r"\label{tab:mine:short}" in text
    assert r"\textbf{$-$1.0}" in text
    assert "continued" in (folder / "tables/long.tex").read_text(encoding="utf-8")


def test_a_wide_and_long_table_comes_in_parts_that_lose_no_cell(tmp_path):
    cells = [[f"{row}.{column:03} ± 0.010" for column in range(20)] for row in range(30)]
    frame = pd.DataFrame(cells).add_prefix("Method ").rename("table {}".format).reset_index()
    text = latex_table(Table(frame), "Wide", "wide")
    write_text(text, tmp_path / "tables/wide.tex")
    assert_legible(tmp_path)
    numbers = [cell.split()[0] for row in cells for cell in row]
    assert sorted(re.findall(r"(?<!± )(?<!±)\b\d+\.\d{3}", text)) == sorted(numbers)
    assert "scriptsize" not in text and "resizebox" not in text


def test_a_template_that_names_an_unknown_value_fails_and_writes_no_section(tmp_path):
    (tmp_path / "template.html").write_text("<p>{{ typo }}</p>")
    with pytest.raises(jinja2.UndefinedError, match="typo"):
        write_section(tmp_path / "section.json", tmp_path / "template.html")
    assert not (tmp_path / "section.json").exists()


def test_a_section_of_another_format_is_refused(tmp_path):
    (tmp_path / "section.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="another version"):
        read_section(tmp_path / "section.json")
