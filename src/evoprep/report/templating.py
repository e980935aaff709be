"""Rendering a template, with the functions and filters that every template can use.

A template is HTML whose values are escaped. Its top-level ``{% set %}`` tags name the parts that
are shown elsewhere than its body, such as its title. A table or a figure inside a section is also
saved, under ``tables/`` or ``figures/``.
"""

import base64
import operator
import platform
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import pandas as pd
import yaml
from markupsafe import Markup

from evoprep.core.cells import spreadsheet_safe
from evoprep.core.files import atomic, write_csv, write_text
from evoprep.core.names import count, in_a_row, listing, quote
from evoprep.report.latex import latex_table
from evoprep.report.layout import TEMPLATES
from evoprep.report.prose import cite, cited_works, folded, lines
from evoprep.report.references import citation, software_versions
from evoprep.report.tables import Table, number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Caller = Callable[[], Markup]  # Jinja passes the text inside a {% call %} block as one of these.


def _as_yaml(content: Mapping[str, Any], flow: bool | None = None) -> str:
    return yaml.safe_dump(
        dict(content), sort_keys=False, default_flow_style=flow, allow_unicode=True
    )


_FILTERS = {
    "number": number,
    "counted": count,
    "in_a_row": lambda words: in_a_row(list(words)),
    "listing": listing,
    "quote": quote,
    "yaml": _as_yaml,
    "lines": lines,
    "folded": folded,
    "cited_works": cited_works,
}
_FUNCTIONS = {
    "citation": citation,
    "cite": cite,
    "python_version": platform.python_version,
    "software_versions": software_versions,
    "zip": zip,
}


def render(
    template: Path, context: Mapping[str, Any], folder: Path | None = None, key: str | None = None
) -> dict[str, Any]:
    """Return what the template sets, with its ``body``, ``notices`` and own ``sections``.

    Tables and figures are saved in ``folder``. With a ``key``, the whole template is one section.
    """
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(_FILTERS)
    environment.tests["containing"] = operator.contains
    macros: Any = environment.get_template("elements.html").module
    calls = _Calls(macros, folder, key)
    environment.globals.update(
        _FUNCTIONS,
        bullets=macros.bullets,
        formula=macros.formula,
        table=calls.table,
        figure=calls.figure,
        notice=calls.notice,
        notices=calls.notices,
        section=calls.section,
        what_was_run=calls.what_was_run,
    )
    # As globals, the values reach the macros that the template imports too.
    environment.globals.update(context)
    module = environment.get_template(template.name).module
    parts = {name: value for name, value in vars(module).items() if not name.startswith("_")}
    return parts | {"body": Markup(module), "notices": calls.notices, "sections": calls.sections}


def _one_line(html: Markup) -> Markup:
    return Markup(" ".join(html.split()))


@dataclass
class _Calls:
    """The functions that a template uses with ``{% call %}``, and what they gather."""

    macros: Any
    folder: Path | None
    key: str | None  # The section that is being rendered, if any.
    notices: list[Markup] = field(default_factory=list)
    sections: list[dict[str, Any]] = field(default_factory=list)
    protocol: str = ""

    def notice(self, caller: Caller) -> str:
        """Show a warning at the top of the page."""
        self.notices.append(_one_line(caller()))
        return ""

    def what_was_run(self, caller: Caller) -> str:
        """End the LaTeX caption of each later table with this, as it is read without its page."""
        self.protocol = caller().striptags()
        return ""

    def section(self, key: str, title: str, caller: Caller) -> str:
        """Add a section to a page from within the page's own template."""
        self.key = key
        self.sections.append({"key": key, "title": title, "body": caller()})
        self.key = None
        return ""

    def table(
        self,
        name: str,
        table: Table | pd.DataFrame,
        *,
        caller: Caller,
        folded: bool = False,
        **options: Any,
    ) -> Markup:
        """Show a table, or fold it under its caption. ``options`` are fields of ``Table``."""
        table = replace(table, **options) if isinstance(table, Table) else Table(table, **options)
        caption, files = _one_line(caller()), ""
        if self.folder and self.key:
            versions = {name: table}
            if table.ours_alone is not None:
                versions[f"{name}_ours"] = replace(table, frame=table.ours_alone)
            for stem, each in versions.items():
                frame = spreadsheet_safe(each.frame.rename(columns=each.csv_names))
                in_full = f"{caption.striptags()} {self.protocol}"
                latex = latex_table(each, in_full, f"tab:{self.key}:{stem}")
                write_csv(frame, self.folder / "tables" / f"{stem}.csv")
                write_text(latex, self.folder / "tables" / f"{stem}.tex")
            files = "tables/" + " and ".join(f"{stem}.csv, .tex" for stem in versions)
        return self.macros.table(table, caption, files, folded)

    def figure(self, name: str, figure: "Figure", *, caller: Caller) -> Markup:
        """Show a figure. Its caption should say what to look at."""
        # This import loads Matplotlib, which a page of finished sections does not need.
        from evoprep.report.style import PAGE_WIDTH, figure_bytes

        png, files = figure_bytes(figure, "png"), ""
        if self.folder and self.key:
            for kind, image in {"png": png, "pdf": figure_bytes(figure, "pdf")}.items():
                with atomic(self.folder / "figures" / f"{name}.{kind}") as partial:
                    partial.write_bytes(image)
            files = f"figures/{name}.png, .pdf"
        share = round(min(1.0, figure.get_figwidth() / PAGE_WIDTH), 2)
        return self.macros.figure(base64.b64encode(png).decode(), share, _one_line(caller()), files)
