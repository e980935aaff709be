"""What the languages share: a model becomes named steps, each short enough to read and to parse."""

import keyword
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import count
from string import Formatter
from typing import Any, ClassVar, Literal

import numpy as np

from evoprep.core.errors import InputError
from evoprep.core.names import distinct_names
from evoprep.gp.formulas import fold_tree
from evoprep.gp.primitives import PRIMITIVES, PRODUCT, SUM, SYMBOLS
from evoprep.gp.programs import Tree
from evoprep.models.features import Feature, source_columns
from evoprep.models.links import FARTHEST, LARGEST_SCORE, Planes, Thresholds
from evoprep.models.model import Model

CALL, ATOM = PRODUCT + 1, PRODUCT + 2
Kind = Literal[
    "cell", "value", "input", "part", "term", "score", "bounded", "top", "odds", "result"
]

# SQLite's parser and Excel give up at about 30 and 64 nested calls, and a form holds up to four.
_DEEPEST = 8
# This many characters hold fewer than SQLite's 1,000 operations, and fit in Excel's 8,192.
_LONGEST_CHAIN = 3000
_UNBOUNDED = {"div", "exp", "log", "power", "root"}
_BOUNDED = {"sin", "cos", "tan", "asin", "acos", "atan"}
_ALWAYS_DEFINED = {"gt", "lt", "and", "or", "not", "finite", "bounded"}


@dataclass(frozen=True)
class Code:
    """An expression. In a form, ``{0}`` is its text, and ``{0:()}`` adds any needed brackets."""

    text: str  # It has a newline wherever a chain of operators may be broken.
    precedence: int = CALL
    depth: int = 0
    level: int = 0  # It is the highest level among the steps that the expression reads.
    number: float | None = None
    # These say what its value may be, leaving aside an overflow in plain arithmetic.
    infinite: bool = False
    undefined: bool = False  # It may be NaN or infinite.
    negative: bool = False  # Its zero is -0.0, which decides the sign of a division by it.

    def __format__(self, spec: str) -> str:
        text = self.text.replace("\n", " ")
        return f"({text})" if spec and (self.precedence < CALL or text[0] == "-") else text

    def lines(self, width: int) -> list[str]:
        """Return it on one line if it fits, or else with a line for each link of its chain."""
        return [format(self)] if len(self.text) <= width else self.text.split("\n")


@dataclass(frozen=True)
class Step:
    kind: Kind
    name: str
    title: str
    code: Code
    level: int  # A step reads only steps of lower levels.


class Writer:
    """Writes one model once.

    Besides the primitives, ``forms`` has "finite": {0} if that is finite, else {1}.
    """

    operators: ClassVar[dict[str, str]] = {}  # It lists those that differ from NumPy's.
    forms: ClassVar[dict[str, str]]
    # These forms serve operands that may be infinite or, in a comparison, undefined.
    careful_forms: ClassVar[dict[str, str]] = {}
    longest: ClassVar[int]  # A longer operand becomes a step.
    reserved: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, model: Model, keep: Sequence[str] = ()) -> None:
        self.model = model
        self.keep = list(dict.fromkeys([keep] if isinstance(keep, str) else keep))
        # Of equal names, a result keeps its own, as in ``evoprep predict``.
        results = ["prediction", *(f"p_{label}" for label in model.classes)]
        self.kept_names = distinct_names([*results, *self.keep])[len(results) :]
        self.features = [model.features[position] for position in model.formula.used]
        self.columns = source_columns(self.features)
        self.has_log_odds = model.has_probabilities and len(model.formula.weights) == 1
        # These are the lowest and the highest score, and what stands in for an undefined one.
        self.bounds = (-LARGEST_SCORE, LARGEST_SCORE, 0.0)
        # If one score decides, these are its cuts, and the label up to each cut and above the last.
        self.stretches: tuple[Sequence[float], Sequence[Any]] | None = None
        if isinstance(link := model.formula.link, Thresholds):
            self.bounds = link.clipping
            self.stretches = link.cuts, [model.classes[code] for code in link.classes]
        elif self.has_log_odds and not model.cutoffs:
            self.stretches = [0.0], model.classes
        self.steps: list[Step] = []
        self._taken = set(self.reserved)
        self._parts: dict[str, Code] = {}
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        self._lowest_level = 1

    def text(self) -> str:
        raise NotImplementedError

    def read(self, column: str) -> Code:
        """Define the step that takes a column from the table."""
        raise NotImplementedError

    def cells(self) -> dict[str, Code]:
        return {column: self.read(column) for column in self.columns}

    def encoded(self, feature: Feature, cell: Code) -> Code:
        raise NotImplementedError

    def literal(self, value: float) -> str:
        return repr(value)

    def name(self, kind: Kind, title: str) -> str:
        """Return what other steps call the next step."""
        letters = unicodedata.normalize("NFKD", title.lower().replace("=", " is "))
        words = re.findall("[a-z0-9]+", "".join(c for c in letters if not unicodedata.combining(c)))
        stem = name = "_".join(words)[:40]
        if not stem[:1].isalpha() or keyword.iskeyword(stem):
            stem = name = f"{kind}_{stem}".strip("_")
        while name in self._taken:
            name = f"{stem}_{next(self._numbers[stem]) + 1}"
        self._taken.add(name)
        return name

    def number(self, value: float) -> Code:
        return Code(self.literal(float(value)), ATOM, number=value, negative=value < 0)

    def define(self, kind: Kind, title: str, code: Code) -> Code:
        level = max(code.level + 1, self._lowest_level)
        step = Step(kind, self.name(kind, title), title, code, level)
        self.steps.append(step)
        return replace(code, text=step.name, precedence=ATOM, depth=0, level=level)

    def define_all(self, kind: Kind, titles: Iterable[str], codes: Iterable[Code]) -> list[Code]:
        """Define steps side by side, after all that came before and before all that follows."""
        pairs = list(zip(titles, codes, strict=True))
        read = max((code.level for _, code in pairs), default=0)
        self._lowest_level = max(self._lowest_level, read + 1)
        defined = [self.define(kind, title, code) for title, code in pairs]
        self._lowest_level += 1
        return defined

    def named(self, code: Code, title: str | None = None) -> Code:
        """Return a name for the code, the same each time."""
        if code.precedence != ATOM and code.text not in self._parts:
            title = title or f"part {next(self._numbers['untitled part'])}"
            self._parts[code.text] = self.define("part", title, code)
        return self._parts.get(code.text, code)

    def apply(self, name: str, *operands: Code) -> Code:
        """Return the code of a primitive, with the care that its operands call for."""
        infinite = [operand.infinite for operand in operands]
        if name in ("gt", "lt", "bounded"):
            careful = any(operand.undefined for operand in operands)
        else:
            careful = all(infinite) if name in ("add", "sub") else any(infinite)
        form = (self.careful_forms.get(name) if careful else None) or self.forms.get(name)
        code = self.filled(form, *operands) if form else self._joined(name, *operands)
        if name in _ALWAYS_DEFINED:
            return code
        undefined = any(operand.undefined for operand in operands)
        return replace(
            code,
            infinite=name in _UNBOUNDED or (any(infinite) and name not in _BOUNDED),
            undefined=undefined or name in {*_UNBOUNDED, "asin", "acos"},
            negative=_is_negative(name, [operand.negative for operand in operands]),
        )

    def filled(self, form: str, *operands: Code) -> Code:
        """Put operands into a form. One that it holds twice is computed once."""
        fields = [field for _, field, _, _ in Formatter().parse(form)]
        ready = [
            self.named(code) if fields.count(str(slot)) > 1 else self._short(code)
            for slot, code in enumerate(operands)
        ]
        depth = 1 + max(code.depth for code in ready)
        return Code(form.format(*ready), CALL, depth, max(code.level for code in ready))

    def _short(self, code: Code) -> Code:
        return self.named(code) if len(code.text) > self.longest or code.depth >= _DEEPEST else code

    def _joined(self, name: str, left: Code, right: Code) -> Code:
        precedence = PRIMITIVES[SYMBOLS[name]].precedence
        assert precedence is not None, f"{type(self).__name__} has no form for {name}"
        chained = left.precedence == precedence and len(left.text) < _LONGEST_CHAIN
        left, right = left if chained else self._short(left), self._short(right)
        start = left.text if chained else format(left, "()" * (left.precedence < precedence))
        # Brackets keep the order of operations, since rounding depends on it.
        end = format(right, "()" * (right.precedence <= precedence or precedence == PRODUCT))
        if precedence == SUM and end[0] == "-":
            name, end = "sub" if name == "add" else "add", end[1:]
        sign = self.operators.get(name) or PRIMITIVES[SYMBOLS[name]].text.split()[1]
        space = " " if left.number is not None or precedence < SUM else "\n"
        depth = max(left.depth + (not chained), right.depth + 1)
        return Code(f"{start}{space}{sign} {end}", precedence, depth, max(left.level, right.level))

    def total(self, codes: Iterable[Code]) -> Code:
        return reduce(partial(self.apply, "add"), codes)

    def scores(self) -> tuple[list[str], list[Code]]:
        """Define the inputs and the terms. Return the scores' titles and their code."""
        model, link = self.model.formula, self.model.formula.link
        cells = self.cells()
        encoded = [self.encoded(feature, cells[feature.column]) for feature in self.features]
        self.inputs = self.define_all("input", (each.name for each in self.features), encoded)
        self._inputs = dict(zip(model.used, self.inputs, strict=True))
        if isinstance(link, Thresholds):
            return ["score"], [self._tree(model.terms[0])]
        if isinstance(link, Planes):
            parts = zip(model.terms, link.centres.tolist(), link.gains.tolist(), strict=True)
            terms = {at: self._standardized(*each) for at, each in enumerate(parts)}
        else:
            weighted = np.count_nonzero(model.weights, axis=0)
            terms = {at: self._tree(term) for at, term in enumerate(model.terms) if weighted[at]}
        named = [at for at, code in terms.items() if code.precedence != ATOM]
        titles = [f"term {at + 1}" for at in named]  # ``prepare`` numbers them alike.
        codes = self.define_all("term", titles, (terms[at] for at in named))
        terms |= zip(named, codes, strict=True)
        titles = [f"score {label}" for label in self.model.classes]
        sums = [self._weighted_sum(terms, row) for row in model.weights.tolist()]
        return ["log odds"] if self.has_log_odds else titles[: len(sums)], sums

    def _times(self, factor: float, code: Code) -> Code:
        return code if factor == 1 else self.apply("mul", self.number(factor), code)

    def _tree(self, tree: Tree) -> Code:
        return fold_tree(
            tree,
            self.number,
            lambda feature, weight: self._times(weight, self._inputs[feature]),
            lambda primitive, *operands: self.apply(primitive.name, *operands),
        )

    def _standardized(self, tree: Tree, centre: float, gain: float) -> Code:
        value = self.apply("finite", self._tree(tree), self.number(centre))
        scaled = self._times(gain, self.apply("sub", value, self.number(centre)))
        return self.apply("clip", scaled, self.number(-FARTHEST), self.number(FARTHEST))

    def _weighted_sum(self, terms: dict[int, Code], weights: Sequence[float]) -> Code:
        parts = [self._times(weights[at], code) for at, code in terms.items() if weights[at]]
        return self.total([*parts, *[self.number(weights[-1])] * bool(weights[-1] or not parts)])


def _is_negative(name: str, signs: list[bool]) -> bool:
    """Tell the sign of a zero result, where it follows from the signs of the operands."""
    match name:
        case "mul" | "div" | "protected_div":
            return signs[0] != signs[1]
        case "sub":
            return signs[0] and not signs[1]
        case "if":
            return all(signs[1:])
    return name in ("add", "min", "max", "sin", "tan", "asin", "atan") and all(signs)


def exponent(name: str, code: Code) -> float:
    """Return the exponent that "power" or "root" makes of its constant."""
    if code.number is None:
        raise InputError("This formula cannot be exported: an exponent in it is not a constant.")
    whole = round(code.number, 0)
    if name == "power":
        return whole
    return 1 / whole if whole else math.copysign(math.inf, whole)
