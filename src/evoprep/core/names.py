"""Users' text: tidying it, naming and finding columns, and quoting both in messages."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from evoprep.core.errors import InputError

# Terminal colour codes, control characters, zero-width spaces and byte-order marks.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_LONGEST_QUOTE = 60


def tidy(text: str) -> str:
    """Remove the differences that a reader cannot see, and put the text on one line."""
    if not (text.isascii() and text.isprintable()):
        text = _INVISIBLE.sub("", unicodedata.normalize("NFC", text)).translate(_FULL_WIDTH)
    return " ".join(text.split())


def unquote(text: str) -> str:
    """Remove the single quotes that Weka and SQL put around text."""
    return text[1:-1].replace("\\'", "'") if len(text) > 1 and text[0] == text[-1] == "'" else text


def fold(name: str) -> str:
    return tidy(name).casefold()


def placeholder(position: int) -> str:
    """Name a column that the file leaves unnamed."""
    return f"column_{position + 1}"


def distinct_names(names: Sequence[str]) -> list[str]:
    """Name the unnamed columns, and number the repeats of a name."""
    taken = set(names)
    seen: Counter[str] = Counter()
    result = []
    for position, given in enumerate(names):
        stem = name = given or placeholder(position)
        seen[stem] += 1
        while name in taken and (name != given or seen[stem] > 1):
            name = f"{stem} ({max(seen[stem], 2)})"
            seen[stem] += name in taken
        taken.add(name)
        result.append(name)
    return result


def category_key(text: str) -> str:
    """Return what the spellings of one category have in common."""
    key = re.sub(r"^(-?[0-9]+)[.,]0{1,2}$", r"\1", text)
    folded = fold(key).removesuffix(".")
    # In short codes, such as the genotypes Aa and AA, the case is the meaning.
    return folded if len(folded) > 2 or folded == "no" else key


def quote(text: object) -> str:
    shown = str(text)
    return f"'{shown}'" if len(shown) <= _LONGEST_QUOTE else f"'{shown[:_LONGEST_QUOTE]}...'"


def listing(texts: Iterable[object], most: int = 8) -> str:
    """Quote the first few texts, and count the rest."""
    quoted = [quote(text) for text in texts]
    if len(quoted) > most:
        quoted[most:] = [f"{len(quoted) - most:,} more"]
    return in_a_row(quoted)


def in_a_row(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def suggestion(word: object, valid: Iterable[object]) -> str:
    """Name the valid word that is nearest to a wrong one or, if none is near, all of them."""
    names = {str(name).lower(): name for name in valid}
    if nearest := difflib.get_close_matches(str(word).lower(), names, n=1, cutoff=0.5):
        return f"Did you mean {names[nearest[0]]!r}?"
    return f"Choose from {', '.join(map(str, names.values()))}."


def find_column(wanted: str, names: Collection[str]) -> str:
    """Return the name that ``wanted`` means, regardless of case and stray spaces."""
    if tidy(wanted) in names:
        return tidy(wanted)
    matches = [name for name in names if fold(name) == fold(wanted)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"{quote(wanted)} could mean {listing(matches)}; give the exact name.")
    folded = {fold(name): name for name in names}
    nearest = difflib.get_close_matches(fold(wanted), folded, n=1, cutoff=0.7)
    hint = f" (did you mean {quote(folded[nearest[0]])}?)" if nearest else ""
    raise InputError(
        f"The table has no column {quote(wanted)}{hint}; its columns are {listing(names)}."
    )
