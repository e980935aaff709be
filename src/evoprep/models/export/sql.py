"""A model as one query that SQLite and DuckDB both run.

NULL stands for NaN, and 9e999 is infinity. DuckDB raises outside a function's domain, and takes
its own NaN for the largest number, so the forms never let either happen.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, ClassVar

from evoprep.core.errors import InputError
from evoprep.core.names import listing
from evoprep.models.export.cells import SYMBOLS, CellWriter
from evoprep.models.export.writer import Code, Kind, Step, exponent
from evoprep.models.features import Feature

_WIDTH = 100
_START = """WITH
-- A classifier, exported by evoprep, for {}. It reads a table or view named data.
"""
_TABLES = {
    **{
        "cell": "cells",
        "value": "readings",
        "input": "inputs",
        "part": "parts",
        "term": "terms",
        "score": "sums",
    },
    **{"bounded": "scores", "top": "highest", "odds": "odds", "result": "probabilities"},
}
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
    blank = "NULL"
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

    def apply(self, name: str, *operands: Code) -> Code:
        first, *rest = operands
        if name in ("power", "root"):
            return super().apply(name, first, self.number(exponent(name, *rest)))
        if name in ("abs", "sqrt") and first.negative:  # SQLite's abs leaves -0.0 as it is
            operands = (self.apply("add", first, self.number(0)),)
        if name == "clip":
            low, high = (code.number for code in rest)
            if low is None or high is None or low > high:
                return self.apply("min", self.apply("max", first, rest[0]), rest[1])
        return super().apply(name, *operands)

    def constant(self, text: str) -> str:
        return _value(text)

    def among(self, text: str, choices: Iterable[str]) -> str:
        return f"{text} IN ({', '.join(map(_value, choices))})"

    def first_of(self, cases: Mapping[str, object], otherwise: object) -> str:
        return _case(list(cases), list(map(format, [*cases.values(), otherwise])))

    def read(self, column: str) -> Code:
        # SQLite would take the bare name of a missing column for text.
        return self.define("cell", f"{column} cell", Code(f"data.{_identifier(column)}"))

    def days(self, feature: Feature, date: Code) -> Code:
        year = self.named(self.filled(_YEAR, date), f"{feature.column} year from March")
        month = self.named(self.filled(_MONTH, date, year), f"{feature.column} month from March")
        return self.named(self.filled(_DAYS, date, year, month), f"{feature.column} days")

    def text(self) -> str:
        model = self.model
        spellings = Counter(column.encode().lower() for column in self.columns)
        if twins := [column for column in self.columns if spellings[column.encode().lower()] > 1]:
            raise InputError(f"SQL cannot tell the columns {listing(twins)} apart; rename one.")
        titles, sums = self.scores()
        sums = self.define_all("score", (f"raw {title}" for title in titles), sums)
        bounds = list(map(self.number, self.bounds))
        scores = self.define_all(
            "bounded", titles, (self.apply("bounded", s, *bounds) for s in sums)
        )
        chances = self._probabilities(scores) if model.has_probabilities else []
        if model.cutoffs:
            pairs = zip(chances, map(self.number, model.cutoffs), strict=True)
            prediction = _highest([f"{p} / {cutoff}" for p, cutoff in pairs], self._labels())
        elif self.stretches:
            cuts, labels = self.stretches
            tests = [f"{scores[0]} <= {self.number(cut)}" for cut in cuts]
            prediction = _case(tests, list(map(_value, labels)))
        else:
            prediction = _highest(list(map(format, scores)), self._labels())
        results = {"prediction": prediction}
        for label, chance in zip(model.classes, chances, strict=False):
            results[f"p_{label}"] = chance.text
        inputs = zip(self.features, self.inputs, strict=True)
        if unfilled := " + ".join(f"{code}" for each, code in inputs if math.isnan(each.fill)):
            test = f"CASE WHEN {unfilled} IS NOT NULL THEN"
            results = {name: f"{test} {code} END" for name, code in results.items()}
        keys = [f"{self.raw[column]}" for column in self.keep]
        columns = (dict(zip(self.kept_names, keys, strict=True)) | results).items()
        return self._query(keys, [f"{code} AS {_identifier(name)}" for name, code in columns])

    def _labels(self) -> list[str]:
        return list(map(_value, self.model.classes))

    def _probabilities(self, scores: list[Code]) -> list[Code]:
        titles = [f"p {label}" for label in self.model.classes]
        if self.has_log_odds:
            signed = scores[0], self.named(self.filled("-{0}", *scores), "opposite log odds")
            chances = (self.filled("1 / (1 + {0})", self.apply("exp", each)) for each in signed)
            return self.define_all("result", titles, chances)
        names = list(map(format, scores))
        [top] = self.define_all("top", ["top score"], [Code(_highest(names, names))])
        powers = (self.apply("exp", self.apply("sub", score, top)) for score in scores)
        odds = self.define_all("odds", (f"odds {label}" for label in self.model.classes), powers)
        total = self.named(self.total(odds), "total odds")
        return self.define_all("result", titles, (self.filled("{0} / {1}", o, total) for o in odds))

    def _query(self, keys: list[str], results: list[str]) -> str:
        tables, previous, seen = [], "data", Counter[str]()
        width = 0
        steps = sorted(self.steps, key=attrgetter("level"))
        for level, group in groupby(steps, attrgetter("level")):
            together = list(group)
            table = _TABLES[together[-1].kind]
            seen[table] += 1
            table += f"_{seen[table]}" * (seen[table] > 1)
            # Once the values are known, only the keys are needed of what came before.
            is_fresh = level == 1 or together[-1].kind == "value"
            carried = keys * (level > 1) if is_fresh else ["*"]
            width = len(together) + (len(carried) if is_fresh else width)
            if width > self.most_columns:
                raise InputError(
                    f"This model needs more columns of working than the {self.most_columns:,} "
                    f"that a query for {self.engines} may have; export it to Python instead."
                )
            start = " ".join(["SELECT", *(f"{name}," for name in carried)])
            columns = ",\n    ".join(map(_column, together))
            # Unless materialized, SQLite puts each expression in wherever its name stands.
            tables.append(
                f"{table} AS MATERIALIZED (\n  {start}\n    {columns}\n  FROM {previous}\n)"
            )
            previous = table
        working, last = ",\n".join(tables), ",\n    ".join(results)
        query = f"{_START.format(self.engines)}{working}\nSELECT\n    {last}\nFROM {previous}\n"
        if "\0" in query:
            raise InputError("SQL cannot hold the NUL character in one of this model's names.")
        return query


def _column(step: Step) -> str:
    # A newline in these is the user's own, or part of the layout.
    if step.kind in ("cell", "value", "input", "top"):
        return f"{step.code.text} AS {step.name}"
    return "\n      ".join(step.code.lines(_WIDTH - len(step.name))) + f" AS {step.name}"


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _value(value: Any) -> str:
    if isinstance(value, int | float):
        return repr(value).upper()
    return "'" + str(value).replace("'", "''") + "'"


def _case(tests: Sequence[str], values: Sequence[str]) -> str:
    """Take the value of the first test that holds, or else the last value."""
    lines = [f"WHEN {test} THEN {value}" for test, value in zip(tests, values, strict=False)]
    return (
        "\n      ".join(["CASE", *lines, f"ELSE {values[-1]}"]) + "\n    END"
        if tests
        else values[-1]
    )


def _highest(scores: Sequence[str], values: Sequence[str]) -> str:
    """Take the value of the highest score, and of equals the first."""
    tests = [
        " AND ".join(f"{score} >= {later}" for later in scores[position + 1 :])
        for position, score in enumerate(scores[:-1])
    ]
    return _case(tests, values)
