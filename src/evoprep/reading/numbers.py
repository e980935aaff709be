"""Numbers as people and spreadsheets write them, and the ways of writing that there is none."""

import re
from collections.abc import Iterable
from string import ascii_lowercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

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

# A value beyond what an instrument can measure is read as that limit.
_BOUND = r"^[<>≤≥]=? ?"
# Rewritten in this order, so that what is left is a sign, digits, marks and perhaps a "%".
_DRESSING = [
    (_BOUND, ""),
    (r"[−–]", "-"),
    (r"^([-+(]?) ?[$€£¥₹] ?| ?[$€£¥₹]$", r"\1"),
    (r"^\((.+)\)$", r"-\1"),
    (r"^([0-9.,' ]+)-$", r"-\1"),
    (r" %$", "%"),
]


def _pattern(decimal: str) -> str:
    thousands = "[, '’]" if decimal == "." else "[. '’]"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+)"
    return rf"[-+]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?%?"


_PATTERNS = {decimal: _pattern(decimal) for decimal in ".,"}
_ANY_NUMBER = re.compile("|".join(_PATTERNS.values()))


def is_gap(text: str) -> bool:
    return text.lower() in GAPS_AMONG_NUMBERS


def gap_marks(codes: Iterable[str] | None) -> set[str]:
    """Return the empty cell and the user's codes. With -9 goes -9.0."""
    marks = {"", *map(tidy, codes or ())}
    whole = {match[1] for mark in marks if (match := re.fullmatch(r"(-?\d+)([.,]0+)?", mark))}
    ends = ["", *(point + "0" * zeros for point in ".," for zeros in range(1, 9))]
    return marks | {number + end for number in whole for end in ends}


def _undressed(text: str) -> str:
    for pattern, replacement in _DRESSING:
        text = re.sub(pattern, replacement, text)
    return text


def is_number(text: str) -> bool:
    return bool(_ANY_NUMBER.fullmatch(text) or _ANY_NUMBER.fullmatch(_undressed(text)))


def parse_number(text: str, decimal: str) -> float:
    """Return what ``read_numbers`` does for one cell and one decimal mark."""
    if not re.fullmatch(_PATTERNS[decimal], text := _undressed(text)):
        return np.nan
    value = float(re.sub(rf"[^-+0-9eE{decimal}]", "", text).replace(",", "."))
    return value / 100 if text.endswith("%") else value


def read_numbers(cells: pa.Array | list[str]) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Return the values with each decimal mark, NaN where there is none, and which are bounds."""
    cells = pa.array(cells, pa.large_string()) if isinstance(cells, list) else cells
    # Most cells are as programs write them, and one pass reads them with both marks.
    plain = np.asarray(pc.match_substring_regex(cells, r"^-?[0-9]+(\.[0-9]+)?$"))
    point, bounds = np.full(len(cells), np.nan), np.zeros(len(cells), bool)
    point[plain] = cells.filter(plain).cast(pa.float64())
    at = np.asarray(pc.find_substring(cells, "."))
    grouped = (
        (np.asarray(pc.binary_length(cells)) - at == 4) & (abs(point) >= 1) & (abs(point) < 1e3)
    )
    comma = np.where(at < 0, point, np.round(1000 * np.where(grouped, point, np.nan)))
    readings = {".": point, ",": comma}

    others = cells.filter(~plain).dictionary_encode()
    texts, codes = others.dictionary, np.asarray(others.indices)
    bounds[~plain] = np.asarray(pc.match_substring_regex(texts, _BOUND))[codes]
    for pattern, replacement in _DRESSING:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    for mark, pattern in _PATTERNS.items():
        valid = pc.if_else(pc.match_substring_regex(texts, f"^(?:{pattern})$"), texts, None)
        digits = pc.replace_substring_regex(valid, rf"[^-+0-9eE{mark}]", "")
        values = np.asarray(pc.replace_substring(digits, ",", ".").cast(pa.float64()))
        readings[mark][~plain] = (values / np.where(pc.ends_with(texts, "%"), 100, 1))[codes]
    return readings, bounds
