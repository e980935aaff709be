"""What is exported, and the facts about it that several languages need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from evoprep.core.names import category_key
from evoprep.models.features import Feature
from evoprep.models.formula import FormulaModel
from evoprep.models.links import LARGEST_SCORE, Logistic, Thresholds

_ENDINGS = ("", ".", ".0", ".00", ",0", ",00")
_TRUTHS = {"true": "1", "false": "0"}


class Spellings(NamedTuple):
    """The texts that count as a feature's categories, for languages without regular expressions."""

    exact: list[str]
    trimmed: list[str]  # They match once the spaces around the cell are cut.
    lowered: list[str]  # They match once the cell is in lower case too.
    excepted: list[str]  # These are other categories, which trimming or lowering would take in.


@dataclass(frozen=True)
class Source:
    columns: Mapping[str, Any]
    features: Sequence[Feature]
    model: FormulaModel
    classes: Sequence[Any]
    cutoffs: Sequence[float] | None = None

    @property
    def has_probabilities(self) -> bool:
        return isinstance(self.model.link, Logistic)

    @property
    def has_log_odds(self) -> bool:
        return self.has_probabilities and len(self.model.weights) == 1

    @property
    def bounds(self) -> tuple[float, float, float]:
        """The lowest and the highest score, and what stands in for an undefined one."""
        link = self.model.link
        return link.clipping if isinstance(link, Thresholds) else (-LARGEST_SCORE, LARGEST_SCORE, 0)

    @property
    def stretches(self) -> tuple[Sequence[float], list[Any]] | None:
        """If one score decides: its cuts, and the label up to each cut and above the last."""
        link = self.model.link
        if isinstance(link, Thresholds):
            return link.cuts, [self.classes[code] for code in link.classes]
        return ([0.0], list(self.classes)) if self.has_log_odds and not self.cutoffs else None

    def known(self, column: str) -> list[str]:
        contents = self.columns.get(column)
        return contents if isinstance(contents, list) else []

    def spellings(self, feature: Feature) -> Spellings:
        """Follow ``typed``: a known text is itself, and any other the first that shares its key."""
        known = {text: category_key(text) for text in self.known(feature.column)}
        first = {key: text for text, key in reversed(known.items())}
        own = set(feature.categories)
        keys = {key for key, text in first.items() if text in own}
        found = Spellings(
            [], [], [], [t for t, key in known.items() if key in keys and t not in own]
        )
        for text in feature.categories:
            key = known.get(text, "")
            caseless = key == key.lower() and category_key(key.upper()) == key
            forms = [key + end for end in _ENDINGS if category_key(key + end) == key]
            if first.get(key) != text:
                forms = []
            elif first.keys() <= _TRUTHS.keys():
                forms.append(_TRUTHS[key])  # SQLite stores a boolean as 1 or 0.
            (found.lowered if caseless else found.trimmed).extend(forms)
            # SQLite knows the lower case of ASCII alone.
            if not text.isascii() or (text.lower() if caseless else text) not in forms:
                found.exact.append(text)
        return found
