"""A template's prose in other forms: as lines for the terminal, as LaTeX, and folded.

These functions read HTML that a template has rendered. All values in it are escaped, so every tag
that they find is the template's own.
"""

import re

from markupsafe import Markup

from evoprep.core.latex import latex_text
from evoprep.report.references import authors_and_year

_LINE = re.compile(r"<(h3|p|li)\b[^>]*>(.*?)</\1>", re.DOTALL)
_HEADING = re.compile(r"(<h3\b.*?</h3>)", re.DOTALL)
_CITED = re.compile(r'<span data-works="(.*?)">.*?</span>')


def lines(html: str) -> list[Markup]:
    """Return the content of each heading, paragraph and list item."""
    return [Markup(text) for _, text in _LINE.findall(html)]


def plain_text(html: str, bullet: str = "- ") -> str:
    """Return a line for each heading, paragraph and list item, as a terminal would show them."""
    starts = {"h3": "\n", "p": "", "li": bullet}
    texts = [f"{starts[tag]}{Markup(text).striptags()}\n" for tag, text in _LINE.findall(html)]
    return "".join(texts).lstrip("\n")


def folded(html: str) -> Markup:
    """Fold each heading's text under it. A heading of the class "open" starts unfolded."""
    first, *parts = _HEADING.split(str(html))
    return Markup(first) + Markup("").join(
        Markup('<details class="fold"{}><summary>{}</summary>{}</details>').format(
            " open" * ('class="open"' in heading.partition(">")[0]), Markup(heading), Markup(text)
        )
        for heading, text in zip(parts[::2], parts[1::2], strict=True)
    )


def cite(*keys: str) -> Markup:
    """Cite works in passing, as " (Holm 1979)". In LaTeX this becomes a ``\\cite``."""
    works = "; ".join(" ".join(authors_and_year(key)) for key in keys)
    return Markup('<span data-works="{}"> ({})</span>' if keys else "").format(
        ",".join(keys), works
    )


def cited_works(html: str) -> list[str]:
    return list(dict.fromkeys(key for keys in _CITED.findall(html) for key in keys.split(",")))


def as_latex(html: str) -> str:
    """Return a paragraph as one line of LaTeX."""
    parts = _CITED.split(str(html).strip())
    parts[::2] = [
        " " * part[:1].isspace() + latex_text(Markup(part).striptags()) for part in parts[::2]
    ]
    parts[1::2] = [f"~\\cite{{{keys}}}" for keys in parts[1::2]]
    return "".join(parts).replace("{-}", "-") + "\n"
