"""A model as named steps, each short enough to read and to parse.

The steps, from inputs to probabilities and reasons, are written here once. A language adds a form
for each primitive, the reading of cells, and the layout.
"""

import keyword
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from string import Formatter
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from evoprep.core.errors import InputError
from evoprep.core.names import distinct_names
from evoprep.gp.formulas import fold_tree
from evoprep.gp.primitives import PRIMITIVES, PRODUCT, SUM, SYMBOLS
from evoprep.gp.programs import Tree
from evoprep.models.features import Feature
from evoprep.models.links import FARTHEST, LARGEST_SCORE, Planes, Thresholds
from evoprep.models.model import Model
from evoprep.models.reason_texts import REASONS
from evoprep.models.reasons import Arithmetic, strengths, trials

CALL, ATOM = PRODUCT + 1, PRODUCT + 2
Kind = Literal["cell", "text", "value", "input", "part", "term", "score", "result", "reason"]

# SQLite's parser and Excel give up at about 30 and 64 nested calls, and a form holds up to four.
_DEEPEST = 8
# This many characters hold fewer than SQLite's 1,000 operations, and fit in Excel's 8,192.
_LONGEST_CHAIN = 3000
_MOST_AT_ONCE = 1000  # After so many steps for reasons, the next columns wait, to keep SQL narrow.
_PARTIAL = {"div", "exp", "log", "power", "root", "asin", "acos"}
_ALWAYS_DEFINED = {"gt", "lt", "and", "or", "not", "finite", "bounded"}


@dataclass(frozen=True)
class Code:
    """An expression. In a form, ``{0}`` is its text, and ``{0:()}`` adds any needed brackets."""

    text: str  # It has a newline wherever a chain of operators may be broken.
    precedence: int = CALL
    depth: int = 0
    level: int = 0  # It is the highest level among the steps that the expression reads.
    number: float | None = None
    undefined: bool = (
        False  # It may be NaN or infinite, other than by overflow in plain arithmetic.
    )
    negative: bool = False  # Its zero is -0.0, which decides the sign of a division by it.

    def __format__(self, spec: str) -> str:
        text = self.text.replace("\n", " ")
        return f"({text})" if spec and (self.precedence < CALL or text[0] == "-") else text

    def lines(self, width: int) -> list[str]:
        """Return it on one line if it fits, or else with a line for each link of its chain."""
        return [format(self)] if len(self.text) <= width else self.text.split("\n")


class Step(NamedTuple):
    kind: Kind
    name: str
    title: str
    code: Code
    level: int  # A step reads only steps of lower levels.


class Writer(Arithmetic):
    """Writes one model once.

    ``forms`` has those of ``Arithmetic``, and "bounded": {0} within {1} and {2}, or {3} for NaN.
    """

    operators: ClassVar[dict[str, str]] = {}  # It lists those that differ from NumPy's.
    forms: ClassVar[dict[str, str]]
    careful_forms: ClassVar[dict[str, str]] = {}  # They serve operands that may be undefined.
    longest: ClassVar[int]  # A longer operand becomes a step.
    reserved: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, model: Model, keep: Iterable[str], reasons: bool) -> None:
        self.model, self.keep, self.has_reasons = model, list(keep), reasons
        self.titles = [f"p_{label}" for label in model.classes if model.has_probabilities]
        # Of equal names, a result keeps its own, as in ``evoprep predict``.
        results = ["prediction", *self.titles, *REASONS * reasons]
        self.kept_names = distinct_names([*results, *self.keep])[len(results) :]
        self.features = [model.features[position] for position in model.formula.used]
        self.has_log_odds = model.has_probabilities and len(model.formula.weights) == 1
        # These are the lowest and the highest score, and what stands in for an undefined one.
        self.bounds = getattr(model.formula.link, "clipping", (-LARGEST_SCORE, LARGEST_SCORE, 0.0))
        self.steps: list[Step] = []
        self._taken = set(self.reserved)
        self._parts: dict[str, Code] = {}
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        self._lowest_level = 1

    def text(self) -> str:
        raise NotImplementedError

    def encoded(self, feature: Feature) -> Code:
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

    def code(self, value: Code | float) -> Code:
        if isinstance(value, Code):
            return value
        return Code(self.literal(float(value)), ATOM, number=value, negative=value < 0)

    def define(self, kind: Kind, title: str, code: Code) -> Code:
        level = max(code.level + 1, self._lowest_level)
        self.steps.append(Step(kind, self.name(kind, title), title, code, level))
        return replace(code, text=self.steps[-1].name, precedence=ATOM, depth=0, level=level)

    def define_all(self, kind: Kind, titles: Iterable[str], codes: Iterable[Any]) -> list[Code]:
        """Define steps side by side, after all that came before and before all that follows."""
        pairs = list(zip(titles, map(self.code, codes), strict=True))
        self._lowest_level = max([self._lowest_level, *(code.level + 1 for _, code in pairs)])
        defined = [self.define(kind, title, code) for title, code in pairs]
        self._lowest_level += 1
        return defined

    def named(self, value: Code | float, title: str | None = None) -> Code:
        """Return a name for the code, the same each time."""
        code = self.code(value)
        if code.precedence != ATOM and code.text not in self._parts:
            title = title or f"part {next(self._numbers['untitled part'])}"
            self._parts[code.text] = self.define("part", title, code)
        return self._parts.get(code.text, code)

    def apply(self, name: str, *operands: Code | float) -> Code:
        return self.primitive(name, *map(self.code, operands))

    def primitive(self, name: str, *operands: Code) -> Code:
        """Return the code of a primitive, with the care that its operands call for."""
        doubts = [operand.undefined for operand in operands]
        careful = all(doubts) if name in ("add", "sub") else any(doubts)
        form = (self.careful_forms.get(name) if careful else None) or self.forms.get(name)
        code = self.filled(form, *operands) if form else self._joined(name, *operands)
        if name in _ALWAYS_DEFINED:
            return code
        negative = _is_negative(name, [operand.negative for operand in operands])
        return replace(code, undefined=name in _PARTIAL or any(doubts), negative=negative)

    def or_zero(self, value: Code) -> Code:
        return super().or_zero(value) if value.undefined else value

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

    def tree(self, tree: Tree) -> Code:
        return fold_tree(
            tree,
            self.code,
            lambda feature, weight: self.times(weight, self.inputs[feature]),
            lambda primitive, *operands: self.apply(primitive.name, *operands),
        )

    def define_sums(self) -> list[Code]:
        """Define the inputs, the terms and their weighted sums."""
        formula, link = self.model.formula, self.model.formula.link
        names, encoded = (each.name for each in self.features), map(self.encoded, self.features)
        self.inputs = dict(zip(formula.used, self.define_all("input", names, encoded), strict=True))
        if isinstance(link, Thresholds):
            return self.define_all("score", ["score"], map(self.tree, formula.terms))
        is_read = np.count_nonzero(formula.weights, axis=0) + isinstance(link, Planes)
        terms = {at: self.tree(term) for at, term in enumerate(formula.terms) if is_read[at]}
        if isinstance(link, Planes):
            for at, (centre, gain) in enumerate(zip(link.centres, link.gains, strict=True)):
                value = self.apply("sub", self.apply("finite", terms[at], centre), centre)
                terms[at] = self.apply("clip", self.times(gain, value), -FARTHEST, FARTHEST)
        named = {at: code for at, code in terms.items() if code.precedence != ATOM}
        titles = (f"term {at + 1}" for at in named)  # ``prepare`` numbers them alike.
        defined = self.define_all("term", titles, named.values())
        self.terms = terms | dict(zip(named, defined, strict=True))
        sums = [self.weighted_sum(self.terms, row, row[-1]) for row in formula.weights.tolist()]
        labels = ["log odds"] if self.has_log_odds else [f"score {c}" for c in self.model.classes]
        return self.define_all("score", labels[: len(sums)], sums)

    def define_results(self) -> None:
        """Define ``scores``, the ``predicted`` class's position, and the ``chances``."""
        self.sums = self.define_sums()
        titles = [f"bounded {step.title}" for step in self.steps[-len(self.sums) :]]
        bounded = (self.apply("bounded", each, *self.bounds) for each in self.sums)
        self.scores = self.define_all("score", titles, bounded)
        [self.predicted] = self.define_all("result", ["class code"], [self._predicted()])
        chances = self._chances() if self.titles else []
        self.chances = self.define_all("result", self.titles, chances)

    def _predicted(self) -> Code | float:
        model, link = self.model, self.model.formula.link
        handicaps = np.log(model.cutoffs or np.ones(len(model.classes))).tolist()
        if self.has_log_odds:
            link = Thresholds((handicaps[1] - handicaps[0],), (0, 1))
        if isinstance(link, Thresholds):
            code: Code | float = link.classes[0]
            for cut, above in zip(link.cuts, link.classes[1:], strict=True):
                code = self.apply("if", self.apply("gt", *self.scores, cut), above, code)
            return code
        pairs = zip(self.scores, handicaps, strict=False)
        ranks = [self.named(self.apply("sub", score, by)) if by else score for score, by in pairs]
        top, code = self.named(self.largest(ranks), "top rank"), len(ranks) - 1
        for at in reversed(range(len(ranks) - 1)):  # Of equal classes the first wins.
            code = self.apply("if", self.apply("lt", ranks[at], top), code, at)
        return code

    def _chances(self) -> list[Code]:
        if self.has_log_odds:
            against = (self.exp(self.times(sign, *self.scores)) for sign in (1, -1))
            return [self.filled("1 / (1 + {0})", odds) for odds in against]
        top = self.named(self.largest(self.scores), "top score")
        odds = [self.named(self.exp(self.apply("sub", score, top))) for score in self.scores]
        total = self.named(self.total(odds), "total odds")
        return [self.filled("{0} / {1}", each, total) for each in odds]

    def define_strengths(self) -> list[Code]:
        """Define how strong a reason each of the model's columns is."""
        tried = {name: trials(self.model, name) for name in self.model.columns}
        weights = self.model.formula.weights
        found = strengths(self, weights, tried, self.terms, self.sums, self.predicted)
        defined, start = [], len(self.steps)
        for name, code in zip(tried, found, strict=True):
            defined.append(self.define("reason", f"{name} strength", code))
            if len(self.steps) > start + _MOST_AT_ONCE:
                self._lowest_level, start = defined[-1].level + 1, len(self.steps)
        return defined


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
