"""The schema's rules, once for the languages that have only a few functions for text."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import ClassVar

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

    blank: ClassVar[str]  # This is the value of a gap.

    def constant(self, text: str) -> str:
        raise NotImplementedError

    def among(self, text: str, choices: Iterable[str]) -> str:
        raise NotImplementedError

    def first_of(self, cases: Mapping[str, object], otherwise: object) -> str:
        """Return the value of the first test that holds."""
        for test, value in reversed(list(cases.items())):
            otherwise = self.call("if", test, value, otherwise)
        return f"{otherwise}"

    def call(self, name: str, *operands: object) -> str:
        """Fill a form as it stands. Unlike ``apply``, this leaves a branch's work in the branch."""
        return self.forms[name].format(*operands)

    def cells(self) -> dict[str, Code]:
        names = dict.fromkeys([*self.keep, *self.columns])
        self.raw = {name: self.read(name) for name in names}
        values = [self._value(name, self.raw[name]) for name in self.columns]
        titles = (f"{name} value" for name in self.columns)
        return dict(zip(self.columns, self.define_all("value", titles, values), strict=True))

    def _part(self, title: str, text: object) -> Code:
        return self.define("part", title, Code(f"{text}", level=self.steps[-1].level))

    def _replaced(self, text: object, *pairs: tuple[str, str]) -> str:
        for pair in pairs:
            text = self.call("replace", text, *map(self.constant, pair))
        return f"{text}"

    def _split(self, text: object, mark: str) -> tuple[str, str]:
        """Return what stands before the first mark and after it, or else the text and nothing."""
        operands = text, self.constant(mark)
        return self.call("before", *operands), self.call("after", *operands)

    def _has(self, text: object, mark: str) -> str:
        return self.call("has", text, self.constant(mark))

    def _value(self, name: str, cell: Code) -> Code:
        column, gaps = self.model.schema.columns[name], self.model.schema.gap_texts(name)
        written = self.call("text", cell)
        if column.kind == "category":
            is_gap = self.among(self.call("trim", written), sorted(gaps))
            return replace(cell, text=self.call("if", is_gap, self.blank, written))
        lowered = self.call("lower", self.call("trim", written))
        if column.kind == "number":
            extras = [column.unit.lower(), " ", "'" if column.decimal == "." else "\xa0"]
            removals = [(extra, "") for extra in extras if extra.strip("%")]
            lowered = self._replaced(self.call("bare", lowered), *removals)
            # Codes that are numbers are compared as such, in ``encoded``.
            gaps = {t.strip(SYMBOLS) for t in gaps if not (t[-1:].isdigit() and is_number(t))}
            for pair in removals:
                gaps = {text.replace(*pair) for text in gaps}
        text = self.define("part", f"{name} text", replace(cell, text=lowered))
        cases: dict[str, object] = {self.among(f"{text}", sorted(gaps)): self.blank}
        for truth in (0, 1) if column.yes_no else ():
            words = (word for word in TRUTHS if TRUTHS[word] == truth)
            cases[self.among(f"{text}", words)] = self.number(truth)
        if (stored := f"stored {column.kind}") in self.forms:
            value = self._unless_misread(name, text, self.call(stored, cell))
            cases[self.call("is stored", cell)] = value
        parse = {"number": self._number, "duration": self._duration, "date": self._date}
        value = self.first_of(cases, parse[column.kind](name, column, text))
        return Code(value, level=self.steps[-1].level)

    def _unless_misread(self, name: str, text: Code, value: str) -> str:
        """Raise an error where a program that guesses types has evidently read 1.250 as 1.25."""
        column, lowest = self.model.schema.columns[name], self.model.ranges.get(name, [0])[0]
        if not (column.grouped and column.decimal == "," and lowest > 1 and lowest % 1 == 0):
            return value
        is_low = self.call("and", f"{value} > 1", f"{value} < {self.number(min(lowest, 1000))}")
        is_misread = self.call("and", is_low, f"{value} > {self.call('floor', value)}")
        message = self.constant(f" in {name} could be thousands; load that column as text")
        return self.call(
            "if", is_misread, self.call("parse", self.call("join", text, message)), value
        )

    def _number(self, name: str, column: Column, text: Code) -> str:
        other = ".,".replace(column.decimal, "")
        digits = self._replaced(text, *[("%", "")] * (column.unit == "%"))
        head, tail = self._split(digits, other)
        # The other mark separates thousands in 1.250,5 and 1.250.000, but not in 26.5.
        is_grouped = self.call("or", self._has(tail, "."), self._has(tail, ","))
        if column.grouped:
            whole = self.call("length", self._replaced(head, ("-", "")))
            fits = self.call("and", f"{whole} < 4", f"{self.call('length', tail)} = 3")
            leads = self.call("not", self.among(head, ["", "0", "-0"]))
            is_grouped = self.call("or", is_grouped, self.call("and", leads, fits))
        point = [(",", ".")] * (column.decimal == ",")
        joined = self.call("parse", self._replaced(digits, (other, ""), *point))
        value = self.first_of(
            {is_grouped: joined}, self.call("parse", self._replaced(digits, *point))
        )
        if column.unit == "%":
            value += f" / {self.call('if', self._has(text, '%'), 100, 1)}"
        return value

    def _duration(self, name: str, column: Column, text: Code) -> str:
        """Read "4:48:24", with perhaps "2 days" before it, or else a number of seconds."""
        marked = self._replaced(text, ("days", "d"), ("day", "d"), ("d,", "d"), (" ", ""))
        marked = f"{self._part(f'{name} marked', self._replaced(marked, ('+', ''), (',', '.')))}"
        days, clock = self._split(marked, "d")
        has_days = self._has(marked, "d")
        rest = self._part(f"{name} clock", self.call("if", has_days, clock, marked))
        hours, tail = self._split(rest, ":")
        minutes, seconds = self._split(self._part(f"{name} minutes", tail), ":")
        fields = (self._replaced(hours, ("-", "")), minutes, seconds)
        h, m, s = (self.call("parse", self.call("join", self.constant("0"), f)) for f in fields)
        sign = self.call("if", self._has(rest, "-"), -1, 1)
        total = (
            f"86400 * {self.call('if', has_days, self.call('parse', days), 0)}"
            f" + {sign} * (3600 * {h} + 60 * {m} + {s})"
        )
        is_clock = self.call("or", has_days, self._has(marked, ":"))
        return self.call("if", is_clock, total, self.call("parse", marked))

    def _date(self, name: str, column: Column, text: Code) -> str:
        dashed = self._replaced(text, ("t", " "), (",", " "), ("/", "-"), (".", "-"))
        date = self._part(f"{name} date", self._split(dashed, " ")[0])
        first, rest = self._split(date, "-")
        fields = first, *self._split(self._part(f"{name} rest", rest), "-")
        a, b, c = (self.call("parse", field) for field in fields)
        other = self.call("parse", text)  # Without a known order, this raises an error.
        if column.order:
            century = self.call("if", f"{c} < 69", 2000, self.call("if", f"{c} < 100", 1900, 0))
            day, month = (a, b) if column.order == "dmy" else (b, a)
            other = f"10000 * ({century} + {c}) + 100 * {month} + {day}"
        year_first = f"{self.call('length', first)} = 4"
        return self.call("if", year_first, f"10000 * {a} + 100 * {b} + {c}", other)

    def encoded(self, feature: Feature, cell: Code) -> Code:
        schema, value = self.model.schema, cell
        column, codes = schema.columns[feature.column], schema.gap_numbers(feature.column)
        if column.kind == "date":
            dates = filter(None, (parse_date(text, column.order or "dmy") for text in schema.na))
            codes = [float(f"{date:%Y%m%d}") for date in dates]
        is_gap = self.call("is blank", cell)
        for code in codes if column.kind != "category" else ():
            is_gap = self.call("or", is_gap, f"{cell} = {self.number(code)}")
        one, zero = self.number(1), self.number(0)
        match feature.kind:
            case "gap":
                return replace(cell, text=self.call("if", is_gap, one, zero))
            case "category" | "other":
                outcomes = (one, zero) if feature.kind == "category" else (zero, one)
                test = self._is_spelling(f"{cell}", column, feature.categories)
                value = replace(cell, text=self.call("if", test, *outcomes))
            case "month":
                value = self.filled(self.forms["month"], cell)
            case "year":
                value = self.filled(f"1970 + {{0}} / {DAYS_PER_YEAR}", self.days(feature, cell))
            case "weekday":
                value = self.filled(self.forms["weekday"], self.days(feature, cell))
        fill = self.forms["undefined"] if math.isnan(feature.fill) else self.number(feature.fill)
        return replace(value, text=self.call("if", is_gap, fill, value.text))

    def days(self, feature: Feature, date: Code) -> Code:
        """Count the days since 1970."""
        return self.filled(self.forms["days"], date)

    def _is_spelling(self, cell: str, column: Column, own: tuple[str, ...]) -> str:
        """Test for the categories as they are, and for each likely text that the schema accepts."""
        stems = [*map(word_key, own), *TRUTHS]
        for sign, whole, fraction in filter(None, map(number_key, own)):
            stems.append(f"{sign}{whole}.{fraction}".removesuffix("."))
        named = set(own)
        likely = dict.fromkeys(stem + end for stem in stems for end in _ENDINGS)
        # The space makes the schema look beyond a category that is spelled in just this way.
        accepted = [text for text in likely if column.match(f" {text}") in named]
        lowered = [t for t in accepted if t == t.lower() and column.match(f" {t.upper()}") in named]
        caseless = set(lowered)
        trimmed = [text for text in accepted if text not in caseless]
        # SQLite knows the lower case of ASCII alone.
        exact = [text for text in own if not text.isascii() or text.lower() not in caseless]
        bare = self.call("trim", cell)
        tests = zip((cell, bare, self.call("lower", bare)), (exact, trimmed, lowered), strict=True)
        found, *more = (self.among(form, texts) for form, texts in tests if texts)
        for test in more:
            found = self.call("or", found, test)
        others = (text for text in column.categories if text not in named)
        if excepted := [text for text in others if column.match(f" {text}") in named]:
            return self.call("and", found, self.call("not", self.among(cell, excepted)))
        return found
