"""What a search finds: terms, a table of weights, and a link. It takes encoded columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from evoprep.core.errors import InputError
from evoprep.gp.formulas import Names, to_text
from evoprep.gp.primitives import VARIABLE
from evoprep.gp.programs import Tree, from_data, to_data
from evoprep.models.links import Link, Logistic, Planes, Thresholds, weighted_sum
from evoprep.models.plain import evaluate

_CLIPPING = ("low", "high", "undefined")
_PLANES_FORMAT = 1
_MOST_NODES = 30_000  # The interpreter counts the nodes of one score in 16 bits.


def positions_read(trees: Iterable[Tree]) -> list[int]:
    reads = (tree["feature"][tree["symbol"] == VARIABLE].tolist() for tree in trees)
    return sorted(set().union(*reads))


@dataclass(frozen=True, eq=False)
class FormulaModel:
    terms: Sequence[Tree]
    weights: np.ndarray  # Each score has a row, with a weight for each term and then the intercept.
    link: Link = field(default_factory=Logistic)

    @classmethod
    def of(cls, trees: Sequence[Tree], link: Link | None = None) -> Self:
        """Make a model in which each tree is a whole score."""
        return cls(tuple(trees), np.eye(len(trees), len(trees) + 1), link or Logistic())

    @cached_property
    def trees(self) -> Sequence[Tree]:
        """The printed formulas: the scores, the value to be thresholded, or the dimensions."""
        if not isinstance(self.link, Logistic):
            return self.terms
        return tuple(weighted_sum(self.terms, row) for row in self.weights.tolist())

    @property
    def length(self) -> int:
        return sum(map(len, self.trees))

    @property
    def used(self) -> list[int]:
        """The positions of the columns that the formulas read."""
        return positions_read(self.trees)

    def terms_reading(self, positions: Iterable[int | None]) -> list[int]:
        """Return the positions of the terms that have a weight and read any of these columns."""
        wanted = set(positions)
        return [at for at, read in self._reads.items() if not wanted.isdisjoint(read)]

    def part(self, positions: Iterable[int]) -> Self:
        """Return the model without the terms that read none of these columns."""
        kept = self.terms_reading(positions)
        return replace(
            self, terms=[self.terms[at] for at in kept], weights=self.weights[:, [*kept, -1]]
        )

    @cached_property
    def _reads(self) -> dict[int, list[int]]:
        weighted = np.flatnonzero(self.weights[:, :-1].any(axis=0)).tolist()
        return {at: positions_read([self.terms[at]]) for at in weighted}

    def on(self, kept: Sequence[int]) -> Self:
        """Return the model for a table that has only the columns at these rising positions."""
        terms = [term.copy() for term in self.terms]
        for term in terms:
            reads = term["symbol"] == VARIABLE
            term["feature"][reads] = np.searchsorted(kept, term["feature"][reads])
        return replace(self, terms=terms)

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Return the formulas' values, a column for each, with the link's stand-ins for NaN."""
        return self.link.defined(evaluate(self.trees, np.asarray(X, dtype=float)))

    def standardized(self, X: np.ndarray) -> np.ndarray:
        """Return the coordinates that a projection's classifier sees."""
        assert isinstance(self.link, Planes)
        return self.link.standardized(self.transform(X))

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.link.scores(self.transform(X), self.weights)

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return class codes."""
        if isinstance(self.link, Thresholds):
            return self.link.classify(self.transform(X)[:, 0])
        return self.scores(X).argmax(axis=1)

    def decisions(self, X: np.ndarray, classes: int) -> np.ndarray:
        """Return the scores as scikit-learn's ``decision_function`` does."""
        scores = self.scores(X)
        # Thresholds know nothing of classes above those that they predict.
        scores = np.pad(scores, [(0, 0), (0, classes - scores.shape[1])], constant_values=-1)
        return scores[:, 1] - scores[:, 0] if classes == 2 else scores

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """Return the scores' softmax, which has a meaning only under the logistic link."""
        scores = self.scores(X)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def importances(self, values: np.ndarray) -> np.ndarray:
        """Return the standard deviation of what each term adds, from a row of values for each."""
        sizes = np.sqrt((self.weights[:, :-1] ** 2).mean(axis=0))
        with np.errstate(all="ignore"):
            return (values * sizes[:, None]).std(axis=1)

    def term_formulas(self, names: Names = None) -> list[str]:
        return [to_text(term, names) for term in self.terms]

    def formulas(self, names: Names = None) -> list[str]:
        return [to_text(tree, names) for tree in self.trees]

    def formula(self, names: Names = None) -> str:
        texts = self.formulas(names)
        return texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"

    def rule(self, names: Names = None) -> str:
        """Return a NumPy expression for a classifier's class code."""
        formula, link = self.formula(names), self.link
        # The cuts lie inside the clipping range, so the rule need not clip.
        if isinstance(link, Thresholds):
            output, rule = f"nan_to_num({formula}, nan={link.clipping[2]!r})", str(link.classes[0])
            for cut, label in zip(link.cuts, link.classes[1:], strict=True):
                rule = f"where({output} > {cut!r}, {label}, {rule})"
            return rule
        if len(self.trees) == 1:
            return f"where({formula} > 0, 1, 0)"
        return f"argmax(nan_to_num(broadcast_arrays(*{formula})), axis=0)"

    def to_dict(self) -> dict[str, Any]:
        """Return the model as JSON can hold it. The keys tell the link."""
        trees, link = [to_data(term) for term in self.terms], self.link
        if isinstance(link, Thresholds):
            clipping = dict(zip(_CLIPPING, link.clipping, strict=True))
            return {"tree": trees[0], **vars(link), "clipping": clipping}
        content: dict[str, Any] = {"trees": trees}
        if isinstance(link, Planes):
            scaling = {"centres": link.centres.tolist(), "gains": link.gains.tolist()}
            content = {"format": _PLANES_FORMAT, **content, **scaling}
        return content | {"weights": self.weights.tolist()}

    @classmethod
    def from_dict(cls, content: Mapping[str, Any]) -> Self:
        """Rebuild what ``to_dict`` returned, and refuse it if it is damaged."""
        try:
            if sum(len(nodes) + 3 for nodes in content.get("trees", ())) > _MOST_NODES:
                raise ValueError("it is too long")
            return cls.from_trusted_dict(content)._checked()
        except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"The saved formula is damaged: {error}.") from None

    @classmethod
    def from_trusted_dict(cls, content: Mapping[str, Any]) -> Self:
        """Rebuild a model without the limits that a file must keep to, as a pickle needs."""
        if "tree" in content:
            low, high, undefined = (float(content["clipping"][key]) for key in _CLIPPING)
            cuts, classes = tuple(map(float, content["cuts"])), tuple(map(int, content["classes"]))
            link = Thresholds(cuts, classes, (low, high, undefined))
            return cls.of([from_data(content["tree"])], link)
        terms = tuple(from_data(nodes) for nodes in content["trees"])
        if "centres" not in content:
            return cls(terms, np.array(content["weights"], float))
        if content["format"] != _PLANES_FORMAT:
            raise ValueError("it is from another version of evoprep")
        planes = Planes(*(np.array(content[key], float) for key in ("centres", "gains")))
        return cls(terms, np.array(content["weights"], np.float32), planes)

    def _checked(self) -> Self:
        link, size = self.link, len(self.terms)
        per_term = [link.centres, link.gains] if isinstance(link, Planes) else []
        if self.weights.shape[1:] != (size + 1,) or any(x.shape != (size,) for x in per_term):
            raise ValueError("its parts differ in their number of terms")
        if isinstance(link, Thresholds) and len(link.classes) != len(link.cuts) + 1:
            raise ValueError("its classes do not suit its cuts")
        numbers = [self.weights, *per_term, *(term["value"] for term in self.terms)]
        if not (len(self.weights) and all(np.isfinite(each).all() for each in numbers)):
            raise ValueError("it holds numbers that are not finite")
        return self
