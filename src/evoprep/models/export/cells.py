"""The schema's rules, once for the languages that have only a few functions for text."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from evoprep.models.export.writer import Code, Writer
from evoprep.models.features import DAYS_PER_YEAR, Feature
from evoprep.reading.dates import parse_date
from evoprep.reading.numbers import is_number
from evoprep.reading.schema import Column
from evoprep.reading.spellings import TRUTHS, number_key, word_key

# These may stand around a number without changing it.
SYMBOLS = "$€£¥₹<>≤≥="
_ENDINGS = ("", ".", ".0", ".00", ",0", ",00")


class CellWriter(Writer):
    """Turns each cell into a text, and that into a value. A date's value is such as 20241231."""

    blank: ClassVar[Code]  # This is the value of a gap.

    def read(self, column: str) -> Code:
        raise NotImplementedError

    def constant(self, value: Any) -> str:
        raise NotImplementedError

    def among(self, text: Code, choices: Iterable[str]) -> Code:
        raise NotImplementedError

    def first_of(self, cases: Sequence[tuple[Code, Any]], otherwise: Any) -> Code:
        """Return the value of the first test that holds."""
        for test, value in reversed(cases):
            otherwise = self.call("if", test, value, otherwise)
        return otherwise

    def call(self, form: str, *operands: Code | str | float) -> Code:
        """Fill a form, or that of this name. Unlike ``apply``, it leaves work in its branch."""
        codes = [self.code(each) if isinstance(each, float) else each for each in operands]
        texts = (each.text if isinstance(each, Code) else self.constant(each) for each in codes)
        level = max((each.level for each in codes if isinstance(each, Code)), default=0)
        return Code(self.forms.get(form, form).format(*texts), level=level)

    def define_sums(self) -> list[Code]:
        names = self.model.columns
        self.raw = {name: self.read(name) for name in dict.fromkeys([*self.keep, *names])}
        values = self.define_all("value", (f"{n} value" for n in names), map(self._value, names))
        self.values = dict(zip(names, values, strict=True))
        return super().define_sums()

    def _replaced(self, text: Code, *pairs: tuple[str, str]) -> Code:
        for pair in pairs:
            text = self.call("replace", text, *pair)
        return text

    def _split(self, text: Code, mark: str) -> tuple[Code, Code]:
        """Return what stands before the first mark and after it, or else the text and nothing."""
        return self.call("before", text, mark), self.call("after", text, mark)

    def _value(self, name: str) -> Code:
        f, cell = self.call, self.raw[name]
        column, gaps = self.model.schema.columns[name], self.model.schema.gap_texts(name)
        trimmed = f("trim", f("text", cell))
        if column.kind == "category":
            return f("if", self.among(trimmed, sorted(gaps)), self.blank, f("text", cell))
        text = f("lower", trimmed)
        if column.kind == "number":
            extras = [column.unit.lower(), " ", "'" if column.decimal == "." else "\xa0"]
            removals = [(extra, "") for extra in extras if extra.strip("%")]
            text = self._replaced(f("bare", text), *removals)
            # Codes that are numbers are compared as such, in ``is_gap``.
            gaps = {t.strip(SYMBOLS) for t in gaps if not (t[-1:].isdigit() and is_number(t))}
            for pair in removals:
                gaps = {each.replace(*pair) for each in gaps}
        text = self.define("text", f"{name} text", text)
        cases: list[tuple[Code, Any]] = [(self.among(text, sorted(gaps)), self.blank)]
        for truth in (0.0, 1.0) if column.yes_no else ():
            cases.append((self.among(text, (w for w in TRUTHS if TRUTHS[w] == truth)), truth))
        if (form := f"stored {column.kind}") in self.forms:
            cases.append((f("is stored", cell), self._unless_misread(name, text, f(form, cell))))
        parse = {"number": self._number, "duration": self._duration, "date": self._date}
        return self.first_of(cases, parse[column.kind](name, column, text))

    def _unless_misread(self, name: str, text: Code, value: Code) -> Code:
        """Raise an error at a stored number that is below the column's ``misread_below``."""
        f, schema = self.call, self.model.schema
        if not (bound := schema.columns[name].misread_below):
            return value
        is_low = f("and", f("{0} > 1", f("abs", value)), f("{0} < {1}", f("abs", value), bound))
        is_misread = f("and", is_low, f("{0} > {1}", value, f("floor", value)))
        for code in schema.gap_numbers(name):
            is_misread = f("and", is_misread, f("{0} <> {1}", value, code))
        message = f("join", text, f" in {name} could be thousands; load that column as text")
        return f("if", is_misread, f("parse", message), value)

    def _number(self, name: str, column: Column, text: Code) -> Code:
        f, other = self.call, ".,".replace(column.decimal, "")
        digits = self._replaced(text, *[("%", "")] * (column.unit == "%"))
        head, tail = self._split(digits, other)
        # The other mark separates thousands in 1.250,5 and 1.250.000, but not in 26.5.
        is_grouped = f("or", f("has", tail, "."), f("has", tail, ","))
        if column.grouped:
            is_short = f("{0} < 4", f("length", f("replace", head, "-", "")))
            fits = f("and", is_short, f("{0} = 3", f("length", tail)))
            leads = f("not", self.among(head, ["", "0", "-0"]))
            is_grouped = f("or", is_grouped, f("and", leads, fits))
        point = [(",", ".")] * (column.decimal == ",")
        joined = f("parse", self._replaced(digits, (other, ""), *point))
        value = self.first_of([(is_grouped, joined)], f("parse", self._replaced(digits, *point)))
        divisor = f("if", f("has", text, "%"), 100, 1)
        return f("{0} / {1}", value, divisor) if column.unit == "%" else value

    def _duration(self, name: str, column: Column, text: Code) -> Code:
        """Read "4:48:24", with perhaps "2 days" before it, or else a number of seconds."""
        pairs = ("days", "d"), ("day", "d"), ("d,", "d"), (" ", ""), ("+", ""), (",", ".")
        f, marked = self.call, self.define("text", f"{name} marked", self._replaced(text, *pairs))
        (days, clock), has_days = self._split(marked, "d"), f("has", marked, "d")
        rest = self.define("text", f"{name} clock", f("if", has_days, clock, marked))
        hours, tail = self._split(rest, ":")
        minutes, seconds = self._split(self.define("text", f"{name} minutes", tail), ":")
        fields = (
            f("parse", f("join", "0", t)) for t in (f("replace", hours, "-", ""), minutes, seconds)
        )
        whole, sign = f("if", has_days, f("parse", days), 0), f("if", f("has", rest, "-"), -1, 1)
        total = f("86400 * {0} + {1} * (3600 * {2} + 60 * {3} + {4})", whole, sign, *fields)
        return f("if", f("or", has_days, f("has", marked, ":")), total, f("parse", marked))

    def _date(self, name: str, column: Column, text: Code) -> Code:
        f, dashed = self.call, self._replaced(text, ("t", " "), (",", " "), ("/", "-"), (".", "-"))
        first, rest = self._split(
            self.define("text", f"{name} date", f("before", dashed, " ")), "-"
        )
        second, third = self._split(self.define("text", f"{name} rest", rest), "-")
        a, b, c = (f("parse", field) for field in (first, second, third))
        other = f("parse", text)  # Without a known order, this raises an error.
        if column.order:
            century = f("if", f("{0} < 69", c), 2000, f("if", f("{0} < 100", c), 1900, 0))
            day, month = (a, b) if column.order == "dmy" else (b, a)
            other = f("10000 * ({0} + {1}) + 100 * {2} + {3}", century, c, month, day)
        year_first = f("10000 * {0} + 100 * {1} + {2}", a, b, c)
        return f("if", f("{0} = 4", f("length", first)), year_first, other)

    def is_gap(self, name: str) -> Code:
        schema, value = self.model.schema, self.values[name]
        column, codes = schema.columns[name], schema.gap_numbers(name)
        if column.kind == "date":
            dates = filter(None, (parse_date(text, column.order or "dmy") for text in schema.na))
            codes = [float(f"{date:%Y%m%d}") for date in dates]
        test = self.call("is blank", value)
        for code in codes if column.kind != "category" else ():
            test = self.call("or", test, self.call("{0} = {1}", value, code))
        return test

    def encoded(self, feature: Feature) -> Code:
        f, name, value = self.call, feature.column, self.values[feature.column]
        match feature.kind:
            case "gap":
                return f("if", self.is_gap(name), 1.0, 0.0)
            case "category" | "other":
                outcomes = (1.0, 0.0) if feature.kind == "category" else (0.0, 1.0)
                value = f("if", self.is_spelling(name, feature.categories), *outcomes)
            case "month":
                value = f("month", value)
            case "year":
                value = f(f"1970 + {{0}} / {DAYS_PER_YEAR}", self.days(name))
            case "weekday":
                value = f("weekday", self.days(name))
        fill = f("undefined") if math.isnan(feature.fill) else float(feature.fill)
        return f("if", self.is_gap(name), fill, value)

    def days(self, name: str) -> Code:
        """Count the days from 1970 to a column's date."""
        return self.call("days", self.values[name])

    def is_spelling(self, name: str, own: Sequence[str]) -> Code:
        """Test for the categories as they are, and for each likely text that the schema accepts."""
        f, cell, column = self.call, self.values[name], self.model.schema.columns[name]
        stems, named = [*map(word_key, own), *TRUTHS], set(own)
        for sign, whole, fraction in filter(None, map(number_key, own)):
            stems.append(f"{sign}{whole}.{fraction}".removesuffix("."))
        likely = dict.fromkeys(stem + end for stem in stems for end in _ENDINGS)
        # The space makes the schema look beyond a category that is spelled in just this way.
        accepted = [text for text in likely if column.match(f" {text}") in named]
        lowered = {t for t in accepted if t == t.lower() and column.match(f" {t.upper()}") in named}
        # SQLite knows the lower case of ASCII alone.
        exact = [text for text in own if not text.isascii() or text.lower() not in lowered]
        trimmed, bare = [text for text in accepted if text not in lowered], f("trim", cell)
        tests = (cell, exact), (bare, trimmed), (f("lower", bare), sorted(lowered))
        found, *more = (self.among(form, texts) for form, texts in tests if texts)
        for test in more:
            found = f("or", found, test)
        others = (text for text in column.categories if text not in named)
        excepted = [text for text in others if column.match(f" {text}") in named]
        return f("and", found, f("not", self.among(cell, excepted))) if excepted else found
