"""Numbers as people and spreadsheets write them, and the ways of writing that there is none."""

import re
from collections.abc import Iterable
from string import ascii_lowercase

import numpy as np

from evoprep.core.names import tidy

# In any column these stand for a missing value.
GAPS = frozenset(
    {"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<null>", "<NA>", "\\N"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
# Among numbers so do these, in any letter case. Elsewhere "none" or "-" may be a category.
GAPS_AMONG_NUMBERS = frozenset(
    {gap.lower() for gap in GAPS}
    | {"none", "missing", "unknown", "n.a.", ".", "..", "-", "--", "–", "—"}
    | {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")}
    | {f".{code}" for code in ascii_lowercase + "_"}  # Stata's and SAS's
)

# Rewritten in this order, so that what is left is a sign, digits, marks and perhaps a "%".
DRESSING = [
    (r"^[<>≤≥]=? ?", ""),  # A value beyond what an instrument can measure is read as that limit.
    (r"[−–]", "-"),
    (r"^([-+(]?) ?[$€£¥₹] ?| ?[$€£¥₹]$", r"\1"),
    (r"^\((.+)\)$", r"-\1"),
    (r"^([0-9.,' ]+)-$", r"-\1"),
    (r" %$", "%"),
]


def _pattern(decimal: str) -> str:
    thousands = "[, '’]" if decimal == "." else "[. '’]"
    grouped = rf"[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+(?:[{decimal}][0-9]*)?"
    plain = rf"(?:[0-9]+(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    return rf"[-+]?(?:{plain}|{grouped})%?"


PATTERNS = {decimal: _pattern(decimal) for decimal in ".,"}
_ANY_NUMBER = re.compile("|".join(PATTERNS.values()))


def is_gap(text: str) -> bool:
    return text.lower() in GAPS_AMONG_NUMBERS


def gap_marks(codes: Iterable[str] | None) -> set[str]:
    """Return the empty cell and the user's codes. With -9 goes -9.0."""
    marks = {"", *map(tidy, codes or ())}
    whole = {match[1] for mark in marks if (match := re.fullmatch(r"(-?\d+)([.,]0+)?", mark))}
    ends = ["", *(point + "0" * zeros for point in ".," for zeros in range(1, 9))]
    return marks | {number + end for number in whole for end in ends}


def _undressed(text: str) -> str:
    for pattern, replacement in DRESSING:
        text = re.sub(pattern, replacement, text)
    return text


def is_number(text: str) -> bool:
    return bool(_ANY_NUMBER.fullmatch(text) or _ANY_NUMBER.fullmatch(_undressed(text)))


def parse_number(text: str, decimal: str) -> float:
    """Return a tidy cell's value with a decimal mark, or NaN if it is then no number."""
    if not re.fullmatch(PATTERNS[decimal], text := _undressed(text)):
        return np.nan
    value = float(re.sub(rf"[^-+0-9eE{decimal}]", "", text).replace(",", "."))
    return value / 100 if text.endswith("%") else value
