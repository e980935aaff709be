"""A model as a row of formulas, in functions that Excel and LibreOffice both have.

A spreadsheet has neither NaN nor infinity. An error stands for the one, and ±1E307 for the other.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from string import digits
from typing import Any, ClassVar

from openpyxl.utils import column_index_from_string, get_column_letter

from evoprep.core.errors import InputError
from evoprep.core.names import quote
from evoprep.models.export.cells import SYMBOLS, CellWriter
from evoprep.models.export.writer import Code, Kind, exponent

PASTING = (
    "Then paste all this text into A1 of an empty sheet of that workbook. "
    "For LibreOffice first replace data!$ with data.$ and split at tabs only."
)
_NOTES = (
    "Exported by evoprep. Put your table on a sheet named data with its headers in row 1.",
    PASTING,
    "Fill row {row} down once for each row of data. The prediction is in column {prediction}.",
)
_POSITIONS, HEADERS, _ROW = (len(_NOTES) + line for line in (2, 3, 4))
# These are Excel's limits.
_LONGEST_FORMULA, _MOST_COLUMNS = 8192, 16_384
_PIECE = 120  # Texts are cut into pieces, since one holds 255 UTF-16 units with its quotes doubled.
_INFINITY = 1e307
_POSITION = (
    "IFERROR(SUMPRODUCT(MATCH(TRUE,EXACT(data!$1:$1,{0}),0)),"
    "SUMPRODUCT(MATCH(TRUE,"
    'EXACT(LOWER(TRIM(SUBSTITUTE(data!$1:$1,CHAR(10)," "))),LOWER({0})),0)))'
)
_DATE = "DATE(INT({0}/10000),MOD(INT({0}/100),100),MOD({0},100))"
_CELL_FORMS = {
    "text": '{0}&""',
    **{"lower": "LOWER({0})", "trim": "TRIM({0})", "length": "LEN({0})", "join": "{0}&{1}"},
    "bare": "SUBSTITUTE(" * len(SYMBOLS) + "{0}" + "".join(f',"{s}","")' for s in SYMBOLS),
    "replace": "SUBSTITUTE({0},{1},{2})",
    "floor": "INT({0})",
    "has": "ISNUMBER(FIND({1},{0}))",
    "before": "LEFT({0},FIND({1},{0}&{1})-1)",
    "after": "MID({0},FIND({1},{0}&{1})+1,99)",
    # The second character of one half is the decimal mark of the spreadsheet's language.
    "parse": 'VALUE(SUBSTITUTE({0},".",MID(1/2,2,1)))',
    "is stored": "NOT(ISTEXT({0}))",
    "stored number": "1*{0}",
    "stored duration": "ROUND(86400*{0},6)",
    "stored date": "10000*YEAR({0})+100*MONTH({0})+DAY({0})",
    "is blank": '{0}=""',
    "undefined": "NA()",
    "month": "MOD(INT({0}/100),100)",
    "days": f"({_DATE}-DATE(1970,1,1))",
    "weekday": "MOD({0}+3,7)+1",
}
# {2} is one over a zero of the divisor's sign.
_CAREFUL_QUOTIENT = (
    "IF(ABS({1})>=1E307,IF(ABS({0})>=1E307,NA(),0),IF({1}=0,IF({0}=0,NA(),SIGN({0})*{2:()}),"
    "IF(ABS({0})>=1E307,{0}*SIGN({1}),IFERROR({0}/{1},SIGN({0})*SIGN({1})*1E307))))"
)


class SpreadsheetWriter(CellWriter):
    blank = '""'
    forms: ClassVar = {
        **_CELL_FORMS,
        "div": "IF({1}=0,IF({0}=0,NA(),SIGN({0})*{2:()}),{0}/{1})",
        "protected_div": "IF({1}=0,1,{0:()}/{1})",
        **{
            name: f"{name.upper()}({{0}})"
            for name in ("sin", "cos", "tan", "asin", "acos", "atan", "abs", "not")
        },
        **{name: f"{name.upper()}({{0}},{{1}})" for name in ("and", "or", "min", "max")},
        "exp": "IF({0}>706,1E307,EXP({0}))",
        "log": "IF({0}=0,-1E307,LN({0}))",
        "power": "IFERROR(POWER({0},{1}),IF(ABS({0})<1,0,POWER(SIGN({0}),{1})*1E307))",
        "root": "IF({0}<0,NA(),POWER({0},{1}))",  # LibreOffice would take odd roots
        "sqrt": "SQRT(ABS({0}))",
        "square": "POWER({0},2)",
        "if": "IF({0},{1},{2})",
        "clip": "MIN(MAX({0},{1}),{2})",
        "finite": "IFERROR(IF(ABS({0})<1E307,{0},{1}),{1})",
        "bounded": "MEDIAN({1},{0},{2})",
    }
    careful_forms: ClassVar = {
        "add": "IF(AND(ABS({0})>=1E307,{0}=-{1}),NA(),MEDIAN(-1E307,{0}+{1},1E307))",
        "sub": "IF(AND(ABS({0})>=1E307,{0}={1}),NA(),MEDIAN(-1E307,{0}-{1},1E307))",
        "mul": "IF(MAX(ABS({0}),ABS({1}))<1E307,IFERROR({0}*{1},SIGN({0})*SIGN({1})*1E307),"
        "IF(OR({0}=0,{1}=0),NA(),SIGN({0})*SIGN({1})*1E307))",
        "div": _CAREFUL_QUOTIENT,
        "protected_div": f"IF({{1}}=0,1,{_CAREFUL_QUOTIENT})",
        **{
            name: f"IF(ABS({{0}})<1E307,{name.upper()}({{0}}),NA())"
            for name in ("sin", "cos", "tan")
        },
        "log": "IF({0}=0,-1E307,IF({0}<1E307,LN({0}),1E307))",
        "sqrt": "IF(ABS({0})<1E307,SQRT(ABS({0})),1E307)",
        "square": "IF(ABS({0})<3E153,POWER({0},2),1E307)",
        "gt": "IFERROR({0}>{1},FALSE)",
        "lt": "IFERROR({0}<{1},FALSE)",
        "bounded": "IFERROR(MEDIAN({1},{0},{2}),{3})",
    }
    longest = 1000

    def literal(self, value: float) -> str:
        return repr(value).removesuffix(".0").upper()

    def name(self, kind: Kind, title: str) -> str:
        if len(self.steps) + 2 > _MOST_COLUMNS:
            raise _too_large(f"more than {_MOST_COLUMNS:,} columns")
        return f"{get_column_letter(len(self.steps) + 2)}{_ROW}"

    def apply(self, name: str, *operands: Code) -> Code:
        if name in ("div", "protected_div"):
            operands += (self.number(-_INFINITY if operands[1].negative else _INFINITY),)
        if name in ("power", "root"):
            return self._power(name, operands[0], exponent(name, operands[1]))
        return super().apply(name, *operands)

    def _power(self, name: str, base: Code, power: float) -> Code:
        """POWER itself is sound for positive, finite exponents only."""
        if power == 0:
            return self.number(1)
        if power < 0:
            return self.apply("div", self.number(1), self._power(name, base, -power))
        if power == 1:
            return base
        if math.isinf(power):
            code = self.filled("CHOOSE(2+SIGN(ABS({0})-1),0,1,1E307)", base)
            return replace(code, infinite=True, undefined=True)
        code = super().apply(name, base, self.number(power))
        return replace(code, negative=base.negative and power % 2 == 1)

    def read(self, column: str) -> Code:
        position = f"{_letters(self.name('cell', column))}${_POSITIONS}"
        cell = f"INDEX(data!$A:$XFD,$A{_ROW},{position})"
        # An error in a cell is a gap, but a missing column stays an error.
        code = f'IF({position}>0,IFERROR(IF({cell}="","",{cell}),""))'
        return self.define("cell", column, Code(code))

    def constant(self, text: str) -> str:
        return _text(text)

    def among(self, text: str, choices: Iterable[str]) -> str:
        """Search a list of the choices, which is cut into pieces that fit in a formula."""
        lists = ["¦"]
        for choice in choices:
            lists += ["¦"] * (len(lists[-1]) > self.longest // 2)
            lists[-1] += f"{choice}¦"
        tests = (Code(self.call("has", _text(each), f'"¦"&{text}&"¦"')) for each in lists)
        return f"{self._short(self.total(tests))}"

    def text(self) -> str:
        labels = self._define_results()
        notes = "\n".join(_NOTES).format(row=_ROW, prediction=_letters(self.steps[-1].name))
        kinds = [step.kind for step in self.steps]
        cells = (_letters(step.name) for step in self.steps if step.kind == "cell")
        positions = [f"={_POSITION.format(f'{column}{HEADERS}')}" for column in cells]
        gap = [""] * (kinds.index("score") - len(positions))
        rows = [
            ["", *(f"{kind}s" * (kind != before) for before, kind in pairwise(["", *kinds]))],
            ["column in data", *positions, *gap, *(f"={_value(label)}" for label in labels)],
            ["row in data", *(_header(step.title) for step in self.steps)],
            [f"=ROW()-ROW(A${HEADERS})+1", *(f"={step.code}" for step in self.steps)],
        ]
        if len(longest := max(chain(*rows), key=len)) > _LONGEST_FORMULA:
            raise _too_large(f"more than {_LONGEST_FORMULA:,} characters for {quote(longest)}")
        return "\n".join([notes, *map("\t".join, rows)]) + "\n"

    def _define_results(self) -> Sequence[Any]:
        """Return the labels, which are to stand above the scores."""
        model = self.model
        titles, sums = self.scores()
        bounds = list(map(self.number, self.bounds))
        bounded = [self.apply("bounded", each, *bounds) for each in sums]
        if any("IFERROR" in each.text for each in [*bounded, *(s.code for s in self.steps)]):
            # A missing column or a bad cell must not pass for an undefined formula.
            test = f"COUNT({_range(self.inputs)})<{len(self.inputs)}" if self.inputs else "FALSE"
            bounded = [Code(f"IF({test},NA(),{each})") for each in bounded]
        chances = scores = self.define_all("score", titles, bounded)
        first = _letters(scores[0].text)
        if model.has_probabilities:
            row = _range(scores)
            texts = [f"EXP({s}-MAX({row}))/SUMPRODUCT(EXP({row}-MAX({row})))" for s in scores]
            if self.has_log_odds:
                texts = [f"1/(1+EXP(MIN({sign}{scores[0]},700)))" for sign in ("", "-")]
            titles = [f"p_{label}" for label in model.classes]
            chances = self.define_all("result", titles, map(Code, texts))
        if model.cutoffs:
            pairs = zip(chances, map(self.number, model.cutoffs), strict=True)
            titles = [f"{title} over its cutoff" for title in titles]
            scores = self.define_all("result", titles, (Code(f"{p}/{c}") for p, c in pairs))
        labels: Sequence[Any] = model.classes
        choice = f"MATCH(MAX({_range(scores)}),{_range(scores)},0)"
        if self.stretches:
            cuts, labels = self.stretches
            choice = "+".join(["1", *(f"({scores[0]}>{self.number(cut)})" for cut in cuts)])
        # LibreOffice's CHOOSE takes only 30 values.
        last = get_column_letter(column_index_from_string(first) + len(labels) - 1)
        places = f"{first}${_POSITIONS}:{last}${_POSITIONS}"
        self.define("result", "prediction", Code(f"INDEX({places},1,{choice})"))
        return labels


def _letters(cell: str) -> str:
    return cell.rstrip(digits)


def _too_large(need: str) -> InputError:
    return InputError(
        f"This model needs {need}, which is Excel's limit; export it to Python instead."
    )


def _range(cells: list[Code]) -> str:
    return f"{cells[0]}:{cells[-1]}"


def _header(title: str) -> str:
    """Return a formula for any title that pasting could read as other than text."""
    plain = re.fullmatch(r"prediction|log odds|(term|part) [0-9]+", title)
    return title if plain else f"={_text(title)}"


def _value(value: Any) -> str:
    return repr(value).upper() if isinstance(value, int | float) else _text(str(value))


def _text(text: str) -> str:
    pieces = [
        f"CHAR({ord(piece)})" if piece < " " else '"' + piece.replace('"', '""') + '"'
        for piece in re.findall(rf"[\0-\x1f]|[^\0-\x1f]{{1,{_PIECE}}}", text)
    ]
    return "&".join(pieces) or '""'
