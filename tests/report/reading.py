"""What a test needs of a written section or page, without a browser."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markupsafe import Markup

from evoprep.report.latex import PREAMBLE
from evoprep.report.pages import read_section


def text_of(path):
    """Return all that a page or a ``section.json`` says, without tags and on one line."""
    if Path(path).suffix == ".json":
        section = read_section(path)
        parts = [section[name] for name in ("title", "legend", "lead", "body", "choices")]
        html = " ".join([*section["notices"], *parts])
    else:
        html = Path(path).read_text(encoding="utf-8").partition("<body>")[2]
    return Markup(re.sub(r"</(td|th|li|p|h\d|a|summary|figcaption)>", " ", html)).striptags()


def compile_tables(tables, folder, layout="onecolumn"):
    """Compile LaTeX tables into one article, and return its log. None may stick out sideways."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    body = "\n\\clearpage\n".join(table.read_text(encoding="utf-8") for table in tables)
    start = rf"\documentclass[{layout}]{{article}}{PREAMBLE}\begin{{document}}"
    (folder / "all.tex").write_text(f"{start}\n{body}\\end{{document}}\n", encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert not re.search(r"Overfull \\hbox.*\n.*tabular|Overfull \\hbox.*\n *\[\] *\n", done.stdout)
    return done.stdout


def assert_legible(folder):
    """Every file in ``folder/tables`` fits its pages, in one column of text and in two."""
    files = sorted(folder.glob("tables/*.tex"))
    assert files
    for layout in "onecolumn", "twocolumn":
        log = compile_tables(files, folder, layout)
        assert "Float too large" not in log and "Overfull" not in log, log
