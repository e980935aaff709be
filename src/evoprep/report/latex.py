"""Tables as LaTeX that pdfLaTeX compiles with standard packages, whatever the text."""

import unicodedata

from evoprep.report.blocks import Table
from evoprep.report.cells import numeric_columns, shown_rows

PREAMBLE = r"\usepackage{booktabs,graphicx,longtable}"
# Opens a box that scales a table down only if it is wider than the text.
_SHRINK = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_LINES_PER_PAGE = 40
_WRAPPED_FROM = 60  # characters in a column's longest cell

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau"
_MATHEMATICS = {
    **dict(zip("αβγδεζηθικλμνξπρστ", _GREEK.split(), strict=True)),
    **{"χ": "chi", "ω": "omega", "Δ": "Delta", "Σ": "Sigma", "Ω": "Omega", "√": "surd"},
    **{"≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "→": "rightarrow", "∞": "infty"},
}
_ESCAPES = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    # Braces keep these from being read as an argument of \\, or joined into a ligature.
    **{char: f"{{{char}}}" for char in "[]*-"},
    **{char: f"${char}$" for char in "<>|"},
    **{char: f"$\\{name}$" for char, name in _MATHEMATICS.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "−": "$-$",
}
# What LaTeX's default font encoding can set, besides ASCII and the accents below.
_NATIVE = set("±×÷°²³µ·–—‘’“”…€£§ßæÆøØœŒłŁ")  # noqa: RUF001
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def latex_text(text: str) -> str:
    """Escape text. A character that pdfLaTeX has no glyph for is given by its code point."""
    return "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))


def _character(char: str) -> str:
    if char in _ESCAPES:
        return _ESCAPES[char]
    if (char.isascii() and char.isprintable()) or char in _NATIVE:
        return char
    base, *marks = list(unicodedata.normalize("NFD", char))
    if base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"(U+{ord(char):04X})"


def latex_table(table: Table) -> str:
    """Return a ``table`` environment, or a ``longtable`` if it would not fit on a page."""
    rows = shown_rows(table)
    layout = "".join(
        r"p{0.4\linewidth}"
        if any(len(row[column][0]) >= _WRAPPED_FROM for row in rows)
        else ("r" if numeric else "l")
        for column, numeric in enumerate(numeric_columns(table))
    )
    caption = f"\\caption{{{latex_text(table.caption)}}}"
    head = [r"\toprule", _line([(str(name), False) for name in table.frame.columns]), r"\midrule"]
    body = [*map(_line, rows), r"\bottomrule"]
    if _height(rows) > _LINES_PER_PAGE:
        start = [f"\\begin{{longtable}}{{{layout}}}", caption + r" \\", *head, r"\endfirsthead"]
        lines = [*start, *head, r"\endhead", *body, r"\end{longtable}"]
    else:
        grid = [f"\\begin{{tabular}}{{{layout}}}", *head, *body, r"\end{tabular}}"]
        lines = [r"\begin{table}[htbp]", r"\centering", caption, _SHRINK, *grid, r"\end{table}"]
    return "\n".join([f"% Needs {PREAMBLE}", *lines, ""])


def _height(rows: list[list[tuple[str, bool]]]) -> int:
    """Estimate the lines that the rows take."""
    return sum(1 + max(len(text) for text, _ in row) // _WRAPPED_FROM * 2 for row in rows)


def _line(cells: list[tuple[str, bool]]) -> str:
    texts = (
        f"\\textbf{{{latex_text(text)}}}" if bold else latex_text(text) for text, bold in cells
    )
    return " & ".join(texts) + r" \\"
