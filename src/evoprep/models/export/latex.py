"""A model as LaTeX that needs only amsmath. It compiles alone, and as part of a document."""

import math
from typing import Any, ClassVar

from evoprep.core.latex import latex_text
from evoprep.models.export.writer import Code, Kind, Step, Writer, exponent
from evoprep.models.features import DAYS_PER_YEAR, Feature
from evoprep.models.links import Thresholds

_START = r"""% A classifier, exported by evoprep. Compile this file, or \input it with amsmath.
\ifdefined\section\else
  \documentclass{article}\usepackage{amsmath}\begin{document}\def\evoprepend{\end{document}}
\fi
\begingroup\allowdisplaybreaks\raggedright"""
_END = "\\par\\endgroup\n\\csname evoprepend\\endcsname\n"
_WIDTH = 80  # This many characters of source surely fit on a printed line.
_LETTERS = {"input": "x", "part": "u", "term": "t", "score": "s"}
_MEANINGS = {
    "number": "{0}",
    "category": "1 if {0} is {1}, else 0",
    "other": "0 if {0} is {1}, else 1",
    "gap": "1 if {0} is empty, else 0",
    "year": f"1970 plus the days from 1970-01-01 to {{0}}, divided by {DAYS_PER_YEAR}",
    "month": "the month of {0}, from 1 to 12",
    "weekday": "the weekday of {0}, from 1 for Monday to 7",
}
# What a reader needs to know, if the formulas hold the key.
_NOTATION = {
    r"\mathbf{1}": r"$\mathbf{1}[c]$ is 1 if $c$ holds, else 0.",
    "{clip}": r"$\operatorname{clip}(v, a, b)$ is $\min(\max(v, a), b)$.",
    "{if}": r"$\operatorname{if}(c, a, b)$ is $a$ if $c$ holds, else $b$.",
    "{div}": r"$\operatorname{div}(a, b)$ is $a / b$, or 1 if $b$ is 0.",
    "{finite}": r"$\operatorname{finite}(a, b)$ is $a$ if that is a finite number, else $b$.",
}


class LatexWriter(Writer):
    operators: ClassVar = {"mul": r"\cdot"}
    forms: ClassVar = {
        **{name: rf"\{name}({{0}})" for name in ("sin", "cos", "tan", "exp")},
        **{f"a{name}": rf"\arc{name}({{0}})" for name in ("sin", "cos", "tan")},
        **{name: rf"\{name}({{0}}, {{1}})" for name in ("min", "max")},
        "div": r"\frac{{{0}}}{{{1}}}",
        "protected_div": r"\operatorname{{div}}({0}, {1})",
        "log": r"\ln({0})",
        "power": "{{({0})}}^{{{1}}}",
        "root": "{{({0})}}^{{1/{1:()}}}",
        "square": "{{({0})}}^2",
        "sqrt": r"\sqrt{{\lvert {0} \rvert}}",
        "abs": r"\lvert {0} \rvert",
        "and": r"({0} \land {1})",
        "or": r"({0} \lor {1})",
        "not": r"\lnot({0})",
        "if": r"\operatorname{{if}}({0}, {1}, {2})",
        "clip": r"\operatorname{{clip}}({0}, {1}, {2})",
        "finite": r"\operatorname{{finite}}({0}, {1})",
    }
    longest = 44

    def literal(self, value: float) -> str:
        digits, _, power = repr(value).removesuffix(".0").partition("e")
        return rf"{digits} \times 10^{{{int(power)}}}" if power else digits

    def name(self, kind: Kind, title: str) -> str:
        number = title.removeprefix("term ") if kind == "term" else next(self._numbers[kind])
        return f"{_LETTERS[kind]}_{{{number}}}"

    def primitive(self, name: str, *operands: Code) -> Code:
        if name in ("power", "root"):
            operands = operands[0], self.code(exponent("power", operands[1]))
        if name == "if" and [code.number for code in operands[1:]] == [1, 0]:
            return self.filled(r"\mathbf{{1}}[{0}]", operands[0])
        if name in self.forms and sum(len(code.text) for code in operands) > _WIDTH * 3 // 4:
            # A call cannot be broken across lines.
            operands = tuple(self.named(c) if len(c.text) > _WIDTH // 4 else c for c in operands)
        return super().primitive(name, *operands)

    def encoded(self, feature: Feature) -> Code:
        named = " or ".join(map(_quoted, feature.categories))
        meaning = _MEANINGS[feature.kind].format(_italic(feature.column), named)
        if feature.kind == "number" and self.model.schema.columns[feature.column].kind != "number":
            meaning += ", in seconds"
        if feature.kind != "gap" and not math.isnan(feature.fill):
            meaning += f"; ${self.literal(float(feature.fill))}$ if it is empty"
        return Code(meaning)

    def text(self) -> str:
        sums = self.define_sums()
        inputs = [rf"${s.name}$: {s.code}.\par" for s in self.steps if s.kind == "input"]
        if codes := self.model.schema.na:
            inputs.append(rf"A cell with {' or '.join(map(_quoted, codes))} counts as empty.\par")
        if self.keep:
            inputs.append(f"A row is known by {' and '.join(map(_italic, self.keep))}.")
        terms = _equations([step for step in self.steps if step.kind in ("part", "term")])
        scores = _equations([step for step in self.steps if step.kind == "score"])
        notes = [note for key, note in _NOTATION.items() if key in terms + scores]
        if any(each.undefined for each in sums):
            stand_in = self.literal(float(self.bounds[2]))
            notes.append(
                f"An undefined comparison is false, and an undefined score is ${stand_in}$."
            )
        sections = {
            "Inputs": "\\leavevmode\\par\n" * bool(inputs) + "\n".join(inputs),
            "Terms": terms,
            "Scores": "\n".join([scores, *notes]),
            "Prediction": self._prediction(),
        }
        body = (f"\\paragraph{{{title}}}\n{text}" for title, text in sections.items() if text)
        return "\n\n".join([_START, *body, _END])

    def _prediction(self) -> str:
        model = self.model
        numbered = (f"{k}~{_quoted(label)}" for k, label in enumerate(model.classes, start=1))
        lines, highest = [f"The classes are {', '.join(numbered)}."], "s_k"
        if model.has_probabilities:
            formula = r"p_k = \frac{\exp(s_k)}{\sum_j \exp(s_j)}"
            if self.has_log_odds:
                formula = r"p_2 = \frac{1}{1 + \exp(-s_1)}, \qquad p_1 = 1 - p_2"
            lines, highest = [*lines, rf"Their probabilities are \[ {formula}. \]"], "p_k"
        elif isinstance(link := model.formula.link, Thresholds):
            labels = [model.classes[code] for code in link.classes]
            ways = zip(map(_quoted, labels), map(self.code, link.cuts), strict=False)
            tests = "".join(rf"{label} if $s_1 \le {cut}$, else " for label, cut in ways)
            return f"The prediction is {tests}{_quoted(labels[-1])}."
        if model.cutoffs:
            cutoffs = (f"$c_{{{k}}} = {self.code(c)}$" for k, c in enumerate(model.cutoffs, 1))
            lines, highest = [*lines, f"Their cutoffs are {', '.join(cutoffs)}."], "p_k / c_k"
        return "\n".join(
            [*lines, f"The prediction is the first class with the highest ${highest}$."]
        )


def _italic(name: str) -> str:
    return rf"\textit{{{latex_text(name)}}}"


def _quoted(label: Any) -> str:
    return f"``{{{latex_text(str(label))}}}''"


def _equations(steps: list[Step]) -> str:
    rows = []
    for step in steps:
        first, *links = step.code.text.split("\n")
        lines = [first]
        for link in links:
            if len(lines[-1]) + len(link) > _WIDTH:
                lines.append(rf"&\quad {{}} {link}")
            else:
                lines[-1] += f" {link}"
        rows.append(f"{step.name} &= " + " \\\\\n    ".join(lines))
    return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}" if rows else ""
