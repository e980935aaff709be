"""Which category or class a text spells."""

import re
from collections.abc import Callable, Collection, Iterable

from evoprep.core.names import category_key, fold, tidy, unquote

TRUTHS = {
    **dict.fromkeys(("yes", "y", "true", "t", "1"), 1),
    **dict.fromkeys(("no", "n", "false", "f", "0"), 0),
}


def word_key(text: str) -> str:
    return category_key(unquote(tidy(text)))


def truth_key(text: str) -> int | None:
    return TRUTHS.get(word_key(text).lower())


def number_key(text: str) -> tuple[str, ...] | None:
    """Return the digits that remain of a code, such as 044, once it was stored as a number."""
    match = re.fullmatch(r"(-?)0*([0-9]+)(?:\.([0-9]+))?", tidy(text))
    return (match[1], match[2], (match[3] or "").rstrip("0")) if match else None


def are_yes_or_no(texts: Collection[str]) -> bool:
    """Tell answers, with perhaps a "maybe", from other letters, such as the bases T and N."""
    others = (text for text in texts if truth_key(text) is None)
    is_words = all(len(text) > 2 and text[0].isalpha() for text in others)
    return is_words and {0, 1} <= set(map(truth_key, texts))


def matcher(known: Iterable[str], yes_no: bool = False) -> Callable[[str], str | None]:
    """Return a function that finds the known text which a text spells, or else None.

    The closest kind of match counts, and of several such matches the first.
    """
    keys: list[Callable[[str], object]] = [str, word_key, *[truth_key] * yes_no, number_key]
    last_first = list(known)[::-1]
    tables = [(key, {key(text): text for text in last_first}) for key in keys]

    def match(text: str) -> str | None:
        for key, table in tables:
            if (found := key(text)) is not None and found in table:
                return table[found]
        return None

    return match


def find_class(label: object, classes: Iterable[object]) -> int | None:
    """Return the position of the class that a label means. Here "m" may also stand for "M"."""
    names = list(map(str, classes))
    if (name := matcher(names, are_yes_or_no(names))(str(label))) is not None:
        return names.index(name)
    alike = [code for code, name in enumerate(names) if fold(name) == fold(str(label))]
    return alike[0] if len(alike) == 1 else None
