"""A model as one query that SQLite and DuckDB both run.

NULL stands for NaN, and 9e999 is infinity. DuckDB raises outside a function's domain, and takes
its own NaN for the largest number, so the forms never let either happen.
"""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, ClassVar

from evoprep.core.errors import InputError
from evoprep.core.names import listing
from evoprep.models.export.cells import SYMBOLS, CellWriter
from evoprep.models.export.writer import Code, Kind, Step, exponent
from evoprep.models.reason_texts import NO_REASON, REASONS

_WIDTH = 100
_QUERY = """WITH
-- A classifier, exported by evoprep, for {}. It reads a table or view named data.
{}
SELECT
    {}
FROM {}
"""
_CELL_FORMS = {
    "text": "CAST({0} AS TEXT)",
    **{name: f"{name}({{0}})" for name in ("lower", "trim", "length", "floor")},
    "bare": f"trim({{0}}, '{SYMBOLS}')",
    "replace": "replace({0}, {1}, {2})",
    "join": "({0} || {1})",
    "has": "instr({0}, {1}) > 0",
    "before": "substr({0}, 1, instr({0} || {1}, {1}) - 1)",
    "after": "substr({0}, instr({0} || {1}, {1}) + 1)",
    # SQLite reads any text as a number. A bad JSON path is its one way to raise a message.
    "parse": "CAST(CASE WHEN CAST({0} AS FLOAT8) <> {0} "
    "THEN json_extract('[]', 'unreadable cell: ' || {0}) || '' ELSE {0} END AS FLOAT8)",
    "is stored": "typeof({0}) IN ('real', 'FLOAT', 'DOUBLE', 'BOOLEAN') OR typeof({0}) LIKE 'DEC%'",
    **{f"stored {kind}": "CAST({0} AS FLOAT8)" for kind in ("number", "duration")},
    "is blank": "{0} IS NULL",
    "undefined": "NULL",
    "month": "floor({0} / 100) - 100 * floor({0} / 10000)",
    "shown": "printf('%.15g', {0} + 0.0)",
    "shown date": "substr({0}, 1, 4) || '-' || substr({0}, 5, 2) || '-' || substr({0}, 7, 2)",
    "weekday": "{0} + 4 - 7 * floor(({0} + 3) / 7)",
}
# The engines share no function for dates. Years that start in March end with the leap day, and
# their months' lengths follow a line.
_YEAR = "floor(({0} - 300) / 10000)"
_MONTH = "floor({0} / 100) - 100 * {1} - 3 - CASE WHEN floor({0} / 10000) > {1} THEN 88 ELSE 0 END"
_DAYS = (
    "365 * {1} + floor({1} / 4) - floor({1} / 100) + floor({1} / 400)\n"
    "+ floor((153 * {2} + 2) / 5) + {0} - 100 * floor({0} / 100) - 719469"
)


def or_null(form: str) -> str:
    return f"NULLIF({form}, 9e999 - 9e999)"


class SqlWriter(CellWriter):
    blank = Code("NULL")
    engines = "SQLite and DuckDB"
    most_columns = 2000  # This is SQLite's limit.
    forms: ClassVar = {
        **_CELL_FORMS,
        # The power keeps the sign of a zero.
        "div": or_null("CASE WHEN {1} = 0 THEN {0} * power({1}, -1) ELSE {0} / {1} END"),
        "protected_div": "CASE WHEN {1} = 0 THEN 1.0 ELSE {0:()} / {1} END",
        **{name: f"{name}({{0}})" for name in ("sin", "cos", "tan", "exp", "atan", "abs")},
        **{name: f"CASE WHEN abs({{0}}) <= 1 THEN {name}({{0}}) END" for name in ("asin", "acos")},
        "log": "CASE WHEN {0} > 0 THEN ln({0}) WHEN {0} = 0 THEN -9e999 END",
        "plain exp": "exp({0})",
        "plain log": "ln({0})",
        "power": "power({0}, {1})",
        "root": or_null("power({0}, {1})"),
        "sqrt": "sqrt(abs({0}))",
        "square": "power({0}, 2)",
        "and": "({0} AND {1})",
        "or": "({0} OR {1})",
        "not": "(NOT {0})",
        "if": "CASE WHEN {0} THEN {1} ELSE {2} END",
        # The two engines share no function for these.
        "min": "CASE WHEN {0} < {1} THEN {0} WHEN {0} >= {1} THEN {1} END",
        "max": "CASE WHEN {0} > {1} THEN {0} WHEN {0} <= {1} THEN {1} END",
        "clip": "CASE WHEN {0} < {1} THEN {1} WHEN {0} > {2} THEN {2} ELSE {0} END",
        "finite": "CASE WHEN abs({0}) < 9e999 THEN {0} ELSE {1} END",
        "bounded": "CASE WHEN {0} < {1} THEN {1}\nWHEN {0} <= {2} THEN {0}\n"
        "WHEN {0} <= 9e999 THEN {2} ELSE {3} END",
    }
    careful_forms: ClassVar = {
        "add": or_null("{0} + {1:()}"),
        "sub": or_null("{0} - {1:()}"),
        "mul": or_null("{0:()} * {1:()}"),
        "protected_div": or_null(forms["protected_div"]),
        **{f: f"CASE WHEN abs({{0}}) < 9e999 THEN {f}({{0}}) END" for f in ("sin", "cos", "tan")},
        "gt": "coalesce({0} > {1}, FALSE)",
        "lt": "coalesce({0} < {1}, FALSE)",
    }
    longest = 160

    def literal(self, value: float) -> str:
        if math.isinf(value):
            return "-" * (value < 0) + "9e999"
        # Without an exponent DuckDB reads a decimal, whose conversion can be off by a bit.
        return repr(value).removesuffix(".0") + "e0" * ("e" not in repr(value))

    def name(self, kind: Kind, title: str) -> str:
        name = super().name(kind, title)
        return f'"{name}"' if kind == "input" else name  # An input's name may be a keyword.

    def primitive(self, name: str, *operands: Code) -> Code:
        first, *rest = operands
        if name in ("power", "root"):
            operands = first, self.code(exponent(name, *rest))
        if name in ("abs", "sqrt") and first.negative:  # SQLite's abs leaves -0.0 as it is.
            operands = (self.apply("add", first, 0),)
        if name == "clip":
            low, high = (code.number for code in rest)
            if low is None or high is None or low > high:
                return self.apply("min", self.apply("max", first, rest[0]), rest[1])
        return super().primitive(name, *operands)

    def constant(self, value: Any) -> str:
        return _quoted(value, "'") if isinstance(value, str) else repr(value).upper()

    def among(self, text: Code, choices: Iterable[str]) -> Code:
        return self.call("{0} IN ({1})", text, Code(", ".join(map(self.constant, choices))))

    def first_of(self, cases: Sequence[tuple[Code, Any]], otherwise: Any) -> Code:
        lines = [f"WHEN {{{2 * at}}} THEN {{{2 * at + 1}}}" for at in range(len(cases))]
        form = "\n      ".join(["CASE", *lines, f"ELSE {{{2 * len(cases)}}}"]) + "\n    END"
        return self.call(form if cases else "{0}", *(x for case in cases for x in case), otherwise)

    def read(self, column: str) -> Code:
        # SQLite would take the bare name of a missing column for text.
        return self.define("cell", f"{column} cell", Code(f"data.{_quoted(column)}"))

    def days(self, name: str) -> Code:
        date = self.values[name]
        year = self.named(self.filled(_YEAR, date), f"{name} year from March")
        month = self.named(self.filled(_MONTH, date, year), f"{name} month from March")
        return self.named(self.filled(_DAYS, date, year, month), f"{name} days")

    def text(self) -> str:
        f, columns = self.call, self.model.columns
        spellings = Counter(column.encode().lower() for column in columns)
        if twins := [column for column in columns if spellings[column.encode().lower()] > 1]:
            raise InputError(f"SQL cannot tell the columns {listing(twins)} apart; rename one.")
        self.define_results()
        *labels, last = (Code(self.constant(label)) for label in self.model.classes)
        cases = [(f("{0} = {1}", self.predicted, at), label) for at, label in enumerate(labels)]
        results = {"prediction": self.first_of(cases, last)}
        results |= zip(self.titles, self.chances, strict=True)
        results |= zip(REASONS, self._reasons(), strict=True) if self.has_reasons else ()
        inputs = zip(self.features, self.inputs.values(), strict=True)
        if unfilled := [code for feature, code in inputs if math.isnan(feature.fill)]:
            is_empty = f("is blank", self.total(unfilled))
            results = {name: f("if", is_empty, self.blank, code) for name, code in results.items()}
        kept = dict(zip(self.kept_names, (self.raw[name] for name in self.keep), strict=True))
        return self._query([f"{c.text} AS {_quoted(name)}" for name, c in (kept | results).items()])

    def _reasons(self) -> Iterable[Code]:
        """Yield the strongest cell, then the strongest of those that are weaker, and so on."""
        f, columns, strengths = self.call, self.model.columns, self.define_strengths()
        tops, left = [], strengths
        for title in REASONS:
            top = self.code(self.largest(left or [0]))
            tops.append(self.define("reason", f"{title} strength", top))
            left = [self.apply("if", self.apply("lt", s, tops[-1]), s, 0) for s in strengths]
        titles = (f"{name} reason" for name in columns)
        texts = self.define_all("text", titles, map(self._cell, columns))
        is_flagged = f("{0} IN ({1})", self.predicted, Code(str(self.model.flagged)[1:-1]))
        for top, lacking in zip(tops, [f("if", is_flagged, NO_REASON, ""), "", ""], strict=True):
            cases = zip((f("{0} = {1}", each, top) for each in strengths), texts, strict=True)
            yield self.first_of([(f("{0} <= 0", top), lacking), *cases], "")

    def _cell(self, name: str) -> Code:
        """Return a column's cell as ``reason_table`` names it."""
        f, value, column = self.call, self.values[name], self.model.schema.columns[name]
        if column.kind == "category":
            spellings = [(self.is_spelling(name, [text]), text) for text in column.categories]
            value = self.first_of(spellings, value)
        else:
            value = f("shown date" if column.kind == "date" else "{0}", f("shown", value))
        return f("if", self.is_gap(name), f"{name} is empty", f("join", f"{name} = ", value))

    def _query(self, results: list[str]) -> str:
        """Make a table of each level's steps, and of the earlier ones that are still needed."""
        steps = sorted(self.steps, key=attrgetter("level"))
        texts = [(step.level, step.code.text) for step in steps] + [(math.inf, " ".join(results))]
        last_read = {word: level for level, text in texts for word in re.findall(r"\w+", text)}
        tables, previous, held = [], "data", list[str]()
        for level, group in groupby(steps, attrgetter("level")):
            together = list(group)
            needed = [name for name in held if last_read.get(name.strip('"'), 0) > level]
            # A star reads better than a list, as long as it carries little that is of no more use.
            held, carried = (held, ["*"]) if len(held) < 2 * len(needed) else (needed, needed)
            held = held + [step.name for step in together]
            if len(held) > self.most_columns:
                raise InputError(
                    f"This model needs more columns of working than the {self.most_columns:,} "
                    f"that a query for {self.engines} may have; export it to Python instead."
                )
            start = " ".join(["  SELECT", *(f"{name}," for name in carried)])
            lines = [*textwrap.wrap(start, _WIDTH), ",\n    ".join(map(_column, together))]
            table, select = f"{together[-1].kind}s_{level}", "\n    ".join(lines)
            # Unless materialized, SQLite puts each expression in wherever its name stands.
            tables.append(f"{table} AS MATERIALIZED (\n{select}\n  FROM {previous}\n)")
            previous = table
        query = _QUERY.format(self.engines, ",\n".join(tables), ",\n    ".join(results), previous)
        if "\0" in query:
            raise InputError("SQL cannot hold the NUL character in one of this model's names.")
        return query


def _column(step: Step) -> str:
    # In the steps that hold texts, a newline is the user's own or part of the layout.
    lines = step.code.lines(_WIDTH - len(step.name))
    lines = [step.code.text] if step.kind in ("cell", "text", "value", "input") else lines
    return "\n      ".join(lines) + f" AS {step.name}"


def _quoted(text: str, mark: str = '"') -> str:
    return mark + text.replace(mark, 2 * mark) + mark
