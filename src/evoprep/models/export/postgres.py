"""A model as one query for PostgreSQL.

PostgreSQL raises an error where other engines overflow, underflow or divide by zero. So a form
that could do so first finds the logarithm of its result's size.
"""

from typing import ClassVar

from evoprep.models.export.sql import SqlWriter, or_null
from evoprep.models.export.writer import Code, exponent


def _in_range(value: str, size: str, sign: str, safe: str) -> str:
    # The lower limit leaves room to multiply the result by a small weight.
    return (
        f"CASE WHEN {safe} THEN {value}\nWHEN {size} > 709.78 THEN {sign} * 9e999\n"
        f"WHEN {size} < -700 THEN {sign} * 0\nELSE {value} END"
    )


def _sum(sign: str) -> str:
    half = f"{{0}} / 2 {sign} {{1}} / 2"
    return f"CASE WHEN abs({half}) < 8.98e307 THEN {{0}} {sign} {{1}}\nELSE ({half}) * 9e999 END"


_SIGN = "sign({0}) * sign({1})"
_PRODUCT = _in_range("{0} * {1}", "ln(abs({0})) + ln(abs({1}))", _SIGN, "{0} = 0 OR {1} = 0")
_QUOTIENT = _in_range(
    "{0} / {1}", "ln(abs({0})) - ln(abs({1}))", _SIGN, "{0} = 0 OR abs({1}) = 9e999"
)
_POWER = _in_range(
    "power({0}, {1})", "{1} * ln(abs({0}))", "power(sign({0}), {1})", "abs({0}) IN (0, 1)"
)
_GUARDED = {
    # The angle has the sign of the zero.
    "div": or_null(
        f"CASE WHEN {{1}} = 0 THEN {{0}} * (atan2({{1}}, -1) * 9e999)\nELSE {_QUOTIENT} END"
    ),
    "protected_div": or_null(f"CASE WHEN {{1}} = 0 THEN 1\nELSE {_QUOTIENT} END"),
    "product": or_null(_PRODUCT),
    "exp": "CASE WHEN {0} > 709.78 THEN 9e999 WHEN {0} < -700 THEN 0 ELSE exp({0}) END",
    "power": _POWER,
    "square": _POWER.replace("{1}", "2"),
    "root": f"CASE WHEN {{0}} >= 0 OR {{1}} = floor({{1}}) THEN\n{_POWER} END",
}
_CELL_FORMS = {
    **{
        name: SqlWriter.forms[name].replace("instr", "strpos")
        for name in ("has", "before", "after")
    },
    "parse": "CAST({0} AS FLOAT8)",
    "shown": "{0}::numeric::float8::text",  # The type numeric rounds to 15 digits.
    "is stored": "pg_typeof({0})::text ~ 'double|real|numeric|boolean'",
    # Of all casts, only that to text exists for every type.
    **dict.fromkeys(
        ("stored number", "stored duration"),
        "CASE {0}::text WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE {0}::text::float8 END",
    ),
}


class PostgresWriter(SqlWriter):
    engines = "PostgreSQL"
    most_columns = 1600
    forms: ClassVar = SqlWriter.forms | _GUARDED | _CELL_FORMS
    careful_forms: ClassVar = SqlWriter.careful_forms | {
        **_GUARDED,
        "add": or_null(_sum("+")),
        "sub": or_null(_sum("-")),
        "mul": _GUARDED["product"],
    }

    def literal(self, value: float) -> str:
        # Without the cast, PostgreSQL would compute with exact decimals.
        return f"{repr(value).removesuffix('.0')}::float8".replace("inf", "'Infinity'")

    def filled(self, form: str, *operands: Code) -> Code:
        return super().filled(form.replace("9e999", "'Infinity'::float8"), *operands)

    def primitive(self, name: str, *operands: Code) -> Code:
        if name == "mul" and all(code.number is None for code in operands):
            name = "product"
        if name in ("power", "root") and exponent(name, operands[1]) < 0:
            # PostgreSQL refuses to raise zero to a negative power.
            mirrored = -exponent("power", operands[1])
            return self.apply("div", 1, self.apply(name, operands[0], mirrored))
        return super().primitive(name, *operands)
