"""A model as one query that SQLite and DuckDB both run.

NULL stands for NaN, and 9e999 is infinity. DuckDB raises outside a function's domain, and takes
its own NaN for the largest number, so the forms never let either happen.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Any, ClassVar

from evoprep.core.errors import InputError
from evoprep.core.names import listing
from evoprep.models.export.writer import Code, Kind, Step, Writer, exponent
from evoprep.models.features import DAYS_PER_YEAR, Feature

_MOST_COLUMNS = 2000  # SQLite's limit
_WIDTH = 100
_START = """WITH
-- A classifier, exported by evoprep, for SQLite and DuckDB. It reads a table or view named data.
-- To carry a key along, add it to the first and the last SELECT.
"""
_TABLES = {
    **{"cell": "cells", "input": "inputs", "part": "parts", "term": "terms", "score": "sums"},
    **{"bounded": "scores", "top": "highest", "odds": "odds", "result": "probabilities"},
}
_MONTH = "CAST(substr({0}, 6, 2) AS INTEGER)"
_DATE_PARTS = {
    "year from March": f"CAST(substr({{0}}, 1, 4) AS INTEGER) - CAST({_MONTH} < 3 AS INTEGER)",
    "month from March": f"({_MONTH} + 9) % 12",
    "day": "CAST(substr({0}, 9, 2) AS INTEGER)",
}
_WEEKDAY = "{0} + 4 - 7 * floor(({0} + 3) / 7e0)"
# Years that start in March end with the leap day, and their months' lengths follow a line.
_DAYS = (
    "365 * {0} + floor({0} / 4e0) - floor({0} / 100e0) + floor({0} / 400e0)\n"
    "+ floor((153 * {1} + 2) / 5e0) + {2} - 719469"
)


def _or_null(form: str) -> str:
    return f"NULLIF({form}, 9e999 - 9e999)"


class SqlWriter(Writer):
    forms: ClassVar = {
        # The power keeps the sign of a zero.
        "div": _or_null("CASE WHEN {1} = 0 THEN {0} * power({1}, -1) ELSE {0} / {1} END"),
        "protected_div": "CASE WHEN {1} = 0 THEN 1.0 ELSE {0:()} / {1} END",
        **{name: f"{name}({{0}})" for name in ("sin", "cos", "tan", "exp", "atan", "abs")},
        **{name: f"CASE WHEN abs({{0}}) <= 1 THEN {name}({{0}}) END" for name in ("asin", "acos")},
        "log": "CASE WHEN {0} > 0 THEN ln({0}) WHEN {0} = 0 THEN -9e999 END",
        "power": "power({0}, {1})",
        "root": _or_null("power({0}, {1})"),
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
        "add": _or_null("{0} + {1:()}"),
        "sub": _or_null("{0} - {1:()}"),
        "mul": _or_null("{0:()} * {1:()}"),
        "protected_div": _or_null(forms["protected_div"]),
        **{f: f"CASE WHEN abs({{0}}) < 9e999 THEN {f}({{0}}) END" for f in ("sin", "cos", "tan")},
        "gt": "coalesce({0} > {1}, FALSE)",
        "lt": "coalesce({0} < {1}, FALSE)",
    }
    longest = 160

    def literal(self, value: float) -> str:
        if math.isinf(value):
            return "-" * (value < 0) + "9e999"
        # Without an exponent DuckDB reads a decimal, whose conversion can be off by a bit.
        return repr(value) + "e0" * ("e" not in repr(value) and not (value * 4).is_integer())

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

    def read(self, column: str) -> Code:
        # SQLite would take the bare name of a missing column for text.
        cell = f"data.{_identifier(column)}"
        code, contents = f"CAST({cell} AS TEXT)", self.source.columns[column]
        if contents is None:
            code = f"CASE WHEN {code} NOT IN ('', 'nan', '-nan') THEN CAST({cell} AS DOUBLE) END"
        elif contents == "date":
            code = f"NULLIF({code}, '')"
        return self.define("cell", f"{column} cell", Code(code))

    def encoded(self, feature: Feature, cell: Code) -> Code:
        value = cell
        match feature.kind:
            case "gap":
                return replace(cell, text=f"CAST({cell} IS NULL AS DOUBLE)")
            case "category":
                value = replace(cell, text=f"CAST({self._among(feature, cell)} AS DOUBLE)")
            case "other":
                value = replace(cell, text=f"1 - CAST({self._among(feature, cell)} AS DOUBLE)")
            case "month":
                value = self.filled("CAST(substr({0}, 6, 2) AS DOUBLE)", cell)
            case "year":
                value = self.filled(f"1970 + {{0}} / {DAYS_PER_YEAR}", self._days(feature, cell))
            case "weekday":
                value = self.filled(_WEEKDAY, self._days(feature, cell))
        fill = "NULL" if math.isnan(feature.fill) else self.literal(float(feature.fill))
        return replace(value, text=f"coalesce({value.text}, {fill})")

    def _among(self, feature: Feature, cell: Code) -> str:
        *lists, excepted = self.source.spellings(feature)
        forms = (f"{cell}", f"trim({cell})", f"lower(trim({cell}))")
        pairs = zip(forms, lists, strict=True)
        found = " OR ".join(f"{form} IN {_list(texts)}" for form, texts in pairs if texts)
        return f"({found}) AND {cell} NOT IN {_list(excepted)}" if excepted else found

    def _days(self, feature: Feature, cell: Code) -> Code:
        """Count the days since 1970. The two engines share no function for dates."""
        year, month, day = (
            self.named(self.filled(form, cell), f"{feature.column} {title}")
            for title, form in _DATE_PARTS.items()
        )
        return self.named(self.filled(_DAYS, year, month, day), f"{feature.column} days")

    def text(self) -> str:
        source = self.source
        spellings = Counter(column.encode().lower() for column in self.columns)
        if twins := [column for column in self.columns if spellings[column.encode().lower()] > 1]:
            raise InputError(f"SQL cannot tell the columns {listing(twins)} apart; rename one.")
        titles, sums = self.scores()
        sums = self.define_all("score", (f"raw {title}" for title in titles), sums)
        bounds = list(map(self.number, source.bounds))
        scores = self.define_all(
            "bounded", titles, (self.apply("bounded", s, *bounds) for s in sums)
        )
        chances = self._probabilities(scores) if source.has_probabilities else []
        if source.cutoffs:
            pairs = zip(chances, map(self.number, source.cutoffs), strict=True)
            prediction = _highest([f"{p} / {cutoff}" for p, cutoff in pairs], self._labels())
        elif source.stretches:
            cuts, labels = source.stretches
            tests = [f"{scores[0]} <= {self.number(cut)}" for cut in cuts]
            prediction = _case(tests, list(map(_value, labels)))
        else:
            prediction = _highest(list(map(format, scores)), self._labels())
        results = {"prediction": prediction}
        for label, chance in zip(source.classes, chances, strict=False):
            results[_identifier(f"p_{label}")] = chance.text
        inputs = zip(self.features, self.inputs, strict=True)
        if unfilled := " + ".join(f"{code}" for each, code in inputs if math.isnan(each.fill)):
            test = f"CASE WHEN {unfilled} IS NOT NULL THEN"
            results = {name: f"{test} {code} END" for name, code in results.items()}
        return self._query([f"{code} AS {name}" for name, code in results.items()])

    def _labels(self) -> list[str]:
        return list(map(_value, self.source.classes))

    def _probabilities(self, scores: list[Code]) -> list[Code]:
        titles = [f"p {label}" for label in self.source.classes]
        if self.source.has_log_odds:
            forms = ("1 / (1 + exp({0}))", "1 / (1 + exp(-{0}))")
            return self.define_all("result", titles, (self.filled(f, *scores) for f in forms))
        names = list(map(format, scores))
        [top] = self.define_all("top", ["top score"], [Code(_highest(names, names))])
        powers = (self.filled("exp({0} - {1})", score, top) for score in scores)
        odds = self.define_all("odds", (f"odds {label}" for label in self.source.classes), powers)
        total = self.named(self.total(odds), "total odds")
        return self.define_all("result", titles, (self.filled("{0} / {1}", o, total) for o in odds))

    def _query(self, results: list[str]) -> str:
        if len(self.steps) > _MOST_COLUMNS:
            raise InputError(
                f"This model needs {len(self.steps):,} columns of working, and SQLite allows "
                f"{_MOST_COLUMNS:,}; export it to Python instead."
            )
        tables, previous, seen = [], "data", Counter[str]()
        steps = sorted(self.steps, key=attrgetter("level"))
        for level, group in groupby(steps, attrgetter("level")):
            together = list(group)
            table = _TABLES[together[-1].kind]
            seen[table] += 1
            table += f"_{seen[table]}" * (seen[table] > 1)
            start = "SELECT *," if level > 1 else "SELECT"
            columns = ",\n    ".join(map(_column, together))
            # Unless materialized, SQLite puts each expression in wherever its name stands.
            tables.append(
                f"{table} AS MATERIALIZED (\n  {start}\n    {columns}\n  FROM {previous}\n)"
            )
            previous = table
        working, last = ",\n".join(tables), ",\n    ".join(results)
        query = f"{_START}{working}\nSELECT\n    {last}\nFROM {previous}\n"
        if "\0" in query:
            raise InputError("SQL cannot hold the NUL character in one of this model's names.")
        return query


def _column(step: Step) -> str:
    # A newline in these is the user's own, or part of the layout.
    if step.kind in ("cell", "input", "top"):
        return f"{step.code.text} AS {step.name}"
    return "\n      ".join(step.code.lines(_WIDTH - len(step.name))) + f" AS {step.name}"


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _value(value: Any) -> str:
    if isinstance(value, int | float):
        return repr(value).upper()
    return "'" + str(value).replace("'", "''") + "'"


def _list(texts: Sequence[str]) -> str:
    return f"({', '.join(map(_value, texts))})"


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
