"""Write docs/findings.md, and the README's findings, from the stored results."""

import re
import textwrap
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import jinja2
import pandas as pd

from evoprep.core.files import read_csv
from evoprep.core.installation import PIPELINE
from evoprep.core.names import in_a_row
from evoprep.reference.stored import STORED, record_of, stored_files
from evoprep.report.overview import headlines, tally
from evoprep.report.tables import Table, described, number
from evoprep.studies.project import scores as project_scores
from evoprep.studies.project import tables as project_tables
from evoprep.studies.scale import claims as scale_claims
from evoprep.studies.scale import tables as scale_tables
from evoprep.studies.select.claims import NOT_REPRODUCED
from evoprep.studies.suite import origins, rules_of_thumb
from evoprep.studies.suite import scores as suite_scores
from evoprep.studies.suite import tables as suite_tables

BLOCK = re.compile(r"(?<=<!-- python -m publish writes this -->\n).*(?=<!-- end -->)", re.DOTALL)
WIDTH = 120


@cache
def study(folder):
    frames = {name: read_csv(path) for name, path in stored_files(STORED / folder).items()}
    return SimpleNamespace(frames=frames, **frames, **record_of(STORED / folder))


def verdicts(*folders):
    claims, robustness = (
        pd.concat(study(folder).frames[name] for folder in folders)
        for name in ("claims", "robustness")
    )
    return headlines(claims, robustness, [{"key": "select", "contradicted": NOT_REPRODUCED}])


def markdown(table, **options):
    table = table if isinstance(table, Table) else Table(table, **options)
    rows = [[f"**{text}**" if bold else text for text, bold in row] for row in table.cells]
    lines = [f"| {' | '.join(row)} |" for row in (map(str, table.frame.columns), *rows)]
    return "\n".join([lines[0], "|---" * table.frame.shape[1] + "|", *lines[1:]])


def in_short(effect):
    """Give an effect's mean, its median and its share of tables won."""
    median, won = effect.summaries.values()
    star = " \\*" * effect.is_clear
    return f"{number(effect.interval.estimate, '+.1f')}{star} ({number(median, '+.1f')}, {won:.0%})"


def holds(condition):
    """Stop at a sentence whose words the results no longer bear out."""
    if not condition:
        raise ValueError("The stored results do not bear out this finding. Reword it.")
    return ""


@cache
def templates():
    """Return what fills both pages, with the suite's effects worked out once."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": number, "markdown": markdown, "in_short": in_short}
    environment.filters |= {"described": described, "in_a_row": in_a_row}
    environment.filters["of"] = lambda mapping, keys: [mapping[key] for key in keys]
    grids = suite_scores.Grids.of(study("suite").frames, study("suite").config)
    questions = rules_of_thumb.settings(grids)
    environment.globals |= {
        "study": study,
        "verdicts": verdicts,
        "tally": tally,
        "holds": holds,
        "grids": grids,
        "questions": questions,
        "settings": {q: {each.name: each for each in found} for q, found in questions.items()},
        "scale": SimpleNamespace(claims=scale_claims, tables=scale_tables),
        "project": SimpleNamespace(scores=project_scores, tables=project_tables),
        "suite": SimpleNamespace(scores=suite_scores, tables=suite_tables, origins=origins),
    }
    return environment


def render(name):
    blocks = templates().get_template(name).render().strip().split("\n\n")
    return "\n\n".join(map(wrapped, filter(str.strip, blocks))) + "\n"


def wrapped(block):
    """Fill a paragraph, or each item of a list, whatever the lengths of its figures."""
    if block.lstrip().startswith(("|", "#", "!", "<")):
        return block.strip()
    options = {"width": WIDTH, "break_long_words": False, "break_on_hyphens": False}
    items = [" ".join(item.split()) for item in re.split(r"\n(?=- )", block)]
    return "\n".join(
        textwrap.fill(item, subsequent_indent="  " * item.startswith("- "), **options)
        for item in items
    )


def pages():
    readme, findings = PIPELINE / "README.md", render("readme.md.jinja")
    text, blocks = BLOCK.subn(lambda _: findings, readme.read_text(encoding="utf-8"))
    assert blocks == 1, "The README has lost the marks around its findings."
    return {readme: text, PIPELINE / "docs/findings.md": render("findings.md.jinja")}


def write_docs():
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
