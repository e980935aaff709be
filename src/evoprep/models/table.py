"""A model of a user's table: the encoding, the formula and the labels, saved as versioned JSON.

It needs neither scikit-learn nor Numba, so that the commands which apply one start quickly.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from evoprep.core.errors import InputError
from evoprep.core.files import PathLike, read_json
from evoprep.core.names import distinct_names, find_column
from evoprep.models.explanation import RANGE_LEVELS, beyond_training, contributions
from evoprep.models.features import Contents, Feature, encode, feature_names, typed
from evoprep.models.formula import FormulaModel
from evoprep.models.links import Logistic
from evoprep.models.migrations import upgrade_model_file
from evoprep.models.plain import evaluate, probabilities, scores
from evoprep.models.stored import FORMAT, KIND, Preparation, checked

_SAME = 0.99  # A term that correlates this well with a feature adds nothing to the prepared table.


@dataclass(eq=False, repr=False)
class TableModel:
    target: str
    classes: list[Any]
    columns: dict[str, Contents]  # It lists only the columns that the formula needs.
    features: Sequence[Feature]
    approach: str
    model: FormulaModel
    # If given, the prediction is the first class with the highest probability ÷ its cutoff.
    cutoffs: list[float] | None = None
    positive: int | None = None  # It is the position of the class of interest.
    reading: dict[str, Any] = field(default_factory=dict)  # The table was read with these options.
    ranges: Mapping[str, Sequence[float]] = field(default_factory=dict)
    # These are each column's mean contributions on the training rows.
    usual: Mapping[str, Sequence[float]] = field(default_factory=dict)
    preparation: Preparation | None = None

    @property
    def classes_(self) -> np.ndarray:
        return np.array(self.classes)

    @property
    def formula_(self) -> str:
        return self.model.formula(feature_names(self.features))

    @property
    def has_probabilities(self) -> bool:
        return isinstance(self.model.link, Logistic)

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """Return each row's class, by the model's own threshold if it has one."""
        if self.cutoffs:
            return self.classes_[(self.predict_proba(X) / self.cutoffs).argmax(axis=1)]
        return self.classes_[scores(self.model, self._encoded(X, self.columns)).argmax(axis=1)]

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        """Return each row's probability of each of ``classes_``."""
        return probabilities(self.model, self._encoded(X, self.columns))

    def prepare(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return the recommended columns as scaled numbers, and the terms as further columns.

        A model of the first release knows no scaling, and leaves that step out.
        """
        plan = self.preparation
        if plan is None:
            return self._unscaled(X, self.columns, self._evolved())
        table = (self._unscaled(X, plan.columns, plan.terms) - plan.offset) / plan.divisor
        return table**2 if plan.squared else table

    def export(self, language: str) -> str:
        """Return the model, with its encoding, as "python", "sql", "excel" or "latex"."""
        from evoprep.models.export.languages import export  # Most jobs need not load it.

        return export(language, self.columns, self.features, self.model, self.classes, self.cutoffs)

    def _unscaled(
        self, X: pd.DataFrame, columns: Mapping[str, Contents], terms: Sequence[int]
    ) -> pd.DataFrame:
        encoded = self._encoded(X, columns)
        kept = [at for at, feature in enumerate(self.features) if feature.column in columns]
        values = [evaluate([self.model.terms[at] for at in terms], encoded)] if terms else []
        names = [self.features[at].name for at in kept] + [f"term_{at + 1}" for at in terms]
        numbers = np.hstack([encoded[:, kept], *map(np.nan_to_num, values)])
        return pd.DataFrame(numbers, X.index, distinct_names(names))

    def _evolved(self) -> list[int]:
        return [at for at, term in enumerate(self.model.terms) if len(term) > 1]

    def _encoded(self, X: pd.DataFrame, columns: Mapping[str, Contents]) -> np.ndarray:
        if not isinstance(X, pd.DataFrame):
            raise InputError("A saved model finds its columns by name, so it needs a data frame.")
        names = list(map(str, X.columns))
        found = [names.index(n if n in names else find_column(n, names)) for n in columns]
        table = X.iloc[:, found].set_axis(list(columns), axis=1)
        numbers = {name: typed(table[name], None) for name in self.ranges}
        for warning in beyond_training(numbers, self.ranges):
            warnings.warn(warning, stacklevel=3)
        return encode(table, columns, self.features)

    def contributions(self, X: pd.DataFrame) -> dict[str, np.ndarray]:
        """Return how far each column moves each class's score from that of an average row."""
        changes = contributions(self.model, self.features, self._encoded(X, self.columns))
        return {name: change - self.usual.get(name, 0.0) for name, change in changes}

    def with_training_ranges(self, training: pd.DataFrame) -> Self:
        """Return a copy that knows the training rows' ranges, and what is usual among them."""
        numbers = (name for name, contents in self.columns.items() if contents is None)
        ranges = {name: training[name].quantile(RANGE_LEVELS).tolist() for name in numbers}
        changes = contributions(self.model, self.features, self._encoded(training, self.columns))
        usual = {name: change.mean(axis=0).tolist() for name, change in changes}
        return replace(self, ranges=ranges, usual=usual)

    def with_preparation(
        self,
        training: pd.DataFrame,
        columns: Mapping[str, Contents],
        fit_scaling: Callable[..., Any],
    ) -> Self:
        """Return a copy that prepares these columns, by a scaling fitted to the training rows."""
        terms = self._evolved()
        table = self._unscaled(training, columns, terms).to_numpy()
        first = table.shape[1] - len(terms)
        with np.errstate(all="ignore"):
            alike = np.abs(np.atleast_2d(np.corrcoef(table.T))[first:, :first])
        new = ~(alike > _SAME).any(axis=1)
        scaling = fit_scaling(table[:, np.append(np.ones(first, bool), new)])
        preparation = Preparation(
            columns=dict(columns),
            terms=np.array(terms, int)[new].tolist(),
            offset=scaling.offset.tolist(),
            divisor=scaling.divisor.tolist(),
            squared=scaling.squared,
        )
        return replace(self, preparation=preparation)

    def to_dict(self) -> dict[str, Any]:
        """Return the content of a ``model.json``."""
        content: dict[str, Any] = {"kind": KIND, "format": FORMAT}
        content |= {each.name: getattr(self, each.name) for each in fields(self)}
        content["features"] = [asdict(feature) for feature in self.features]
        content["classifier"] = content.pop("model").to_dict()
        content["preparation"] = self.preparation and self.preparation.model_dump()
        return content

    @classmethod
    def from_dict(cls, content: dict[str, Any]) -> Self:
        """Rebuild what ``to_dict`` of any release returned, or raise ``ValueError``."""
        stored = checked(upgrade_model_file(content) if content.get("format") == 1 else content)
        model = FormulaModel.from_dict(stored.classifier.model_dump(exclude_none=True))
        features = [Feature(**feature.model_dump()) for feature in stored.features]
        if not all(
            at < len(features) and features[at].column in stored.columns for at in model.used
        ):
            raise ValueError("the formula reads a column that the model does not have")
        logistic = isinstance(model.link, Logistic)
        if len(stored.classes) != (max(len(model.weights), 2) if logistic else len(model.weights)):
            raise ValueError("the formula does not have one score for each class")
        if logistic == (stored.approach == "projection") or (stored.cutoffs and not logistic):
            raise ValueError(f"the formula is not that of a {stored.approach}")
        return cls(
            *(stored.target, stored.classes, stored.columns, features, stored.approach, model),
            *(stored.cutoffs, stored.positive),
            stored.reading.model_dump(exclude_none=True) if stored.reading else {},
            stored.ranges or {},
            stored.usual or {},
            stored.preparation,
        )

    @classmethod
    def read(cls, source: PathLike | dict[str, Any]) -> Self:
        """Open a ``model.json``, or its content, and say in one line what is wrong with it."""
        name = "The model" if isinstance(source, dict) else f"'{source}'"
        try:
            content = source if isinstance(source, dict) else read_json(source)
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from None
        except (ValueError, RecursionError):
            content = None
        if not isinstance(content, dict) or content.get("kind") != KIND:
            raise InputError(
                f"{name} is not a model.json that evoprep run has saved, or is cut short."
            )
        if content.get("format") not in (1, FORMAT):
            raise InputError(
                f"{name} has format {content.get('format')}, and this evoprep reads formats "
                f"up to {FORMAT}; use the version that saved it."
            )
        try:
            return cls.from_dict(content)
        except ValueError as error:
            cause = str(error).removeprefix("The saved formula is damaged: ").rstrip(".")
            raise InputError(f"{name} is damaged ({cause}); save it again.") from None
