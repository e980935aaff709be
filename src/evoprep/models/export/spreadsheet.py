"""A model as a row of formulas, in functions that Excel and LibreOffice both have.

A spreadsheet has neither NaN nor infinity. An error stands for the one, and ±1E307 for the other.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, pairwise
from string import digits
from typing import Any, ClassVar

from openpyxl import Workbook
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from evoprep.core.errors import InputError
from evoprep.core.files import PathLike, atomic
from evoprep.core.names import quote
from evoprep.models.export.cells import SYMBOLS, CellWriter
from evoprep.models.export.writer import Code, Kind, exponent

_PASTING = (
    "Then paste all this text into A1 of an empty sheet of that workbook. "
    "For LibreOffice first replace data!$ with data.$ and split at tabs only."
)
_NOTES = (
    "Exported by evoprep. Put your table on a sheet named data with its headers in row 1.",
    _PASTING,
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
    blank = Code('""')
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
        "plain exp": "EXP({0})",
        "power": "IFERROR(POWER({0},{1}),IF(ABS({0})<1,0,POWER(SIGN({0}),{1})*1E307))",
        "root": "IF({0}<0,NA(),POWER({0},{1}))",  # LibreOffice would take odd roots.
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

    def primitive(self, name: str, *operands: Code) -> Code:
        if name in ("div", "protected_div"):
            operands += (self.code(-_INFINITY if operands[1].negative else _INFINITY),)
        if name in ("power", "root"):
            return self._power(name, operands[0], exponent(name, operands[1]))
        code = super().primitive(name, *operands)
        if name == "bounded" and (inputs := list(self.inputs.values())):
            # A missing column or a bad cell must not pass for an undefined formula.
            return Code(f"IF(COUNT({inputs[0]}:{inputs[-1]})<{len(inputs)},NA(),{code})")
        return code

    def _power(self, name: str, base: Code, power: float) -> Code:
        """POWER itself is sound for positive, finite exponents only."""
        if power in (0, 1):
            return base if power else self.code(1)
        if power < 0:
            return self.apply("div", 1, self._power(name, base, -power))
        if math.isinf(power):
            return replace(
                self.filled("CHOOSE(2+SIGN(ABS({0})-1),0,1,1E307)", base), undefined=True
            )
        code = super().primitive(name, base, self.code(power))
        return replace(code, negative=base.negative and power % 2 == 1)

    def read(self, column: str) -> Code:
        position = f"{_letters(self.name('cell', column))}${_POSITIONS}"
        cell = f"INDEX(data!$A:$XFD,$A{_ROW},{position})"
        # An error in a cell is a gap, but a missing column stays an error.
        code = f'IF({position}>0,IFERROR(IF({cell}="","",{cell}),""))'
        return self.define("cell", column, Code(code))

    def constant(self, value: Any) -> str:
        if not isinstance(value, str):
            return repr(value).upper()
        pieces = [
            f"CHAR({ord(piece)})" if piece < " " else '"' + piece.replace('"', '""') + '"'
            for piece in re.findall(rf"[\0-\x1f]|[^\0-\x1f]{{1,{_PIECE}}}", value)
        ]
        return "&".join(pieces) or '""'

    def among(self, text: Code, choices: Iterable[str]) -> Code:
        """Search a list of the choices, which is cut into pieces that fit in a formula."""
        lists, framed = ["¦"], self.call('"¦"&{0}&"¦"', text)
        for choice in choices:
            lists += ["¦"] * (len(lists[-1]) > self.longest // 2)
            lists[-1] += f"{choice}¦"
        return self._short(self.total([self.call("has", each, framed) for each in lists]))

    def text(self) -> str:
        self.define_results()
        kinds, labels = [step.kind for step in self.steps], self.model.classes
        # The labels stand above the scores, since LibreOffice's CHOOSE takes only 30 values.
        first = kinds.index("score")
        ends = (f"{get_column_letter(first + 2 + at)}${_POSITIONS}" for at in (0, len(labels) - 1))
        label = self.define(
            "result", "prediction", Code(f"INDEX({':'.join(ends)},1,1+{self.predicted})")
        )
        notes = "\n".join(_NOTES).format(row=_ROW, prediction=_letters(label.text))
        positions = [
            f"={_POSITION.format(f'{_letters(c.text)}{HEADERS}')}" for c in self.raw.values()
        ]
        gap = [""] * (first - len(positions))
        rows = [
            ["", *(f"{kind}s" * (kind != before) for before, kind in pairwise(["", *kinds]))],
            ["column in data", *positions, *gap, *(f"={self.constant(each)}" for each in labels)],
            ["row in data", *(self._header(step.title) for step in self.steps)],
            [f"=ROW()-ROW(A${HEADERS})+1", *(f"={step.code}" for step in self.steps)],
        ]
        if len(longest := max(chain(*rows), key=len)) > _LONGEST_FORMULA:
            raise _too_large(f"more than {_LONGEST_FORMULA:,} characters for {quote(longest)}")
        return "\n".join([notes, *map("\t".join, rows)]) + "\n"

    def _header(self, title: str) -> str:
        """Return a formula for any title that pasting could read as other than text."""
        plain = re.fullmatch(r"prediction|log odds|(term|part) [0-9]+", title)
        return title if plain else f"={self.constant(title)}"


def _letters(cell: str) -> str:
    return cell.rstrip(digits)


def _too_large(need: str) -> InputError:
    return InputError(
        f"This model needs {need}, which is Excel's limit; export it to Python instead."
    )


def pasted(text: str) -> Workbook:
    """Return the sheets ``model``, which holds the export, and ``data``, which is empty."""
    book = Workbook()
    sheet = book.active
    sheet.title = "model"
    for line in text.replace(_PASTING, "This sheet computes the model.", 1).split("\n"):
        sheet.append(line.split("\t"))
    for cell in sheet[HEADERS]:
        cell.font = Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = 16
    book.create_sheet("data")
    return book


def write_workbook(text: str, path: PathLike) -> None:
    """Write the export as a file, which opens whatever the language of the spreadsheet."""
    with atomic(path) as partial:
        pasted(text).save(partial)
