"""The model that users get. It predicts, explains, saves and exports.

It loads neither scikit-learn nor Numba, so that the commands which apply one start quickly.
"""

import json
import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Annotated, Any, Literal, NoReturn, Self

import numpy as np
import pandas as pd
from pydantic import (
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    TypeAdapter,
    ValidationError,
    with_config,
)

from evoprep.core.errors import InputError
from evoprep.core.files import PathLike, read_json, write_json
from evoprep.core.names import distinct_names, quote
from evoprep.models.explanation import beyond_training, contributions, training_ranges
from evoprep.models.features import (
    DATE_PARTS,
    Feature,
    categories_of,
    encode,
    feature_names,
    source_columns,
)
from evoprep.models.formula import FormulaModel, positions_read
from evoprep.models.links import Logistic, Planes, Thresholds
from evoprep.models.migrations import upgrade_model_file
from evoprep.models.plain import evaluate
from evoprep.models.reasons import find_reasons
from evoprep.models.terms import Wording, split
from evoprep.reading.schema import Schema

KIND, FORMAT = "evoprep model", 3
_SAME = 0.99  # A term that correlates this well with a feature adds nothing to the prepared table.

Position = Annotated[StrictInt, Field(ge=0)]


@dataclass(frozen=True)
class Preparation:
    """The table that the advice recommends: the schema's features, then these terms, scaled."""

    terms: list[Position]
    offset: list[float]
    divisor: list[float]
    squared: bool


@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
@dataclass(eq=False)
class Model:
    """A fitted classifier that finds its columns in a data frame by name.

    Its fields are the content of a ``model.json``, which is checked against their types.
    """

    target: str
    classes: list[StrictStr] | list[StrictInt] | list[StrictBool] | list[StrictFloat]
    schema: Schema
    features: list[Feature]
    approach: Literal["formula", "logistic", "projection"]
    formula: Annotated[
        FormulaModel, PlainValidator(FormulaModel.from_dict), PlainSerializer(FormulaModel.to_dict)
    ]
    # If given, the prediction is the first class with the highest probability ÷ its cutoff.
    cutoffs: list[Annotated[float, Field(gt=0)]] | None = None
    positive: Position | None = None  # It is the position of the class of interest.
    # These are the training rows' quantiles, at the ``levels`` of explanation.py.
    ranges: dict[str, Annotated[list[float], Field(min_length=4)]] = field(default_factory=dict)
    importances: list[float] | None = None
    preparation: Preparation | None = None

    @property
    def classes_(self) -> np.ndarray:
        return np.array(self.classes)

    @property
    def formula_(self) -> str:
        return self.formula.formula(feature_names(self.features))

    @property
    def terms_(self) -> pd.DataFrame:
        """A row for each term, with its formula, its weights, its importance and a sentence."""
        weights, terms = self._weights[:, :-1], self.formula.terms
        titles = [f"weight_{label}" for label in self.classes] if len(weights) > 1 else ["weight"]
        wording, labels = Wording(self.features, self.schema), list(map(quote, self.classes))
        sentences = []
        for term, column in zip(terms, weights.T, strict=True):
            weight, odds = column[0], labels[self.class_of_interest]
            if len(column) > 1:
                weight = np.ptp(column)
                odds = f"{labels[column.argmax()]} against {labels[column.argmin()]}"
            sentences.append(wording.sentence(term, weight, odds))
        table = pd.DataFrame(weights.T, columns=titles)
        table.insert(0, "formula", self.formula.term_formulas(feature_names(self.features)))
        return table.assign(importance=self.importances or np.nan, sentence=sentences)

    @property
    def intercept_(self) -> np.ndarray:
        return self._weights[:, -1]

    @property
    def _weights(self) -> np.ndarray:
        """The formula's weights. A single row is turned to speak of the class of interest."""
        if not self.has_probabilities:
            raise AttributeError("Only a model with probabilities has terms_ and intercept_.")
        weights = self.formula.weights
        return 0 - weights if len(weights) == 1 and self.positive == 0 else weights.copy()

    @property
    def class_of_interest(self) -> int:
        return 1 if self.positive is None else self.positive

    @property
    def flagged(self) -> list[int]:
        """The codes of the classes whose prediction calls for a reason."""
        is_known = len(self.classes) == 2 and self.positive is not None
        return [self.class_of_interest] if is_known else list(range(len(self.classes)))

    @property
    def interactions(self) -> list[int]:
        """The positions of the terms that do more than add several columns, or parts of a date."""
        owners = [(each.column, each.kind in DATE_PARTS and each.kind) for each in self.features]
        weighted = self.formula.terms_reading(self.formula.used)
        parts = ((at, p) for at in weighted for p in split(self.formula.terms[at], "add", "sub"))
        return sorted({at for at, p in parts if len({owners[f] for f in positions_read([p])}) > 1})

    @cached_property
    def columns(self) -> list[str]:
        """The columns that a prediction needs."""
        return source_columns(self.features[at] for at in self.formula.used)

    @property
    def has_probabilities(self) -> bool:
        return isinstance(self.formula.link, Logistic)

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """Return each row's class, by the model's own threshold if it has one."""
        return self.classes_[self.codes(self.encoded(X, self.columns))]

    def codes(self, encoded: np.ndarray) -> np.ndarray:
        if self.cutoffs:
            return (self.formula.probabilities(encoded) / self.cutoffs).argmax(axis=1)
        return self.formula.predict(encoded)

    @property
    def predict_proba(self) -> Callable[[pd.DataFrame], np.ndarray]:
        """A method that only some models have, so that scikit-learn can ask by ``hasattr``."""
        if not self.has_probabilities:
            raise AttributeError("This model gives classes alone, and has no predict_proba.")

        def predict_proba(X: pd.DataFrame) -> np.ndarray:
            """Return each row's probability of each of ``classes_``."""
            return self.formula.probabilities(self.encoded(X, self.columns))

        return predict_proba

    def reasons(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return the three values of each row that most raise the chance of its predicted class.

        For each, some other value of its column would lower that chance, all else being the same.
        """
        self.require_probabilities("reasons")
        cells = self._cells(X, self.columns)
        return find_reasons(self, cells, encode(cells, self.features, len(X))).set_axis(X.index)

    def require_probabilities(self, need: str) -> None:
        if not self.has_probabilities:
            raise InputError(
                f"This model gives classes alone, and so no {need}; "
                "train one with evoprep run, or with GPClassifier's default preset."
            )

    def contributions(self, X: pd.DataFrame) -> dict[str, np.ndarray]:
        """Return how far each column moves each class's score from its mean over these rows."""
        changes = contributions(self, self.encoded(X, self.columns))
        return {name: change - change.mean(axis=0) for name, change in changes}

    def positions(self, column: str) -> list[int]:
        return [at for at, each in enumerate(self.features) if each.column == column]

    def prepare(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return the recommended columns as scaled numbers, and the terms as further columns.

        A model of the first release knows no scaling, and leaves that step out.
        """
        if (plan := self.preparation) is None:
            return self._unscaled(X, self._evolved())
        table = (self._unscaled(X, plan.terms) - plan.offset) / plan.divisor
        return table**2 if plan.squared else table

    def encoded(self, X: pd.DataFrame, columns: Collection[str]) -> np.ndarray:
        """Return a column for each feature. Those that come from other columns stay zero."""
        return encode(self._cells(X, columns), self.features, len(X))

    def _cells(self, X: pd.DataFrame, columns: Collection[str]) -> dict[str, Any]:
        if not isinstance(X, pd.DataFrame):
            raise InputError("A saved model finds its columns by name, so it needs a data frame.")
        schema = self.schema.select(columns)
        cells = schema.apply(schema.found_in(X))
        for warning in beyond_training(cells, self.ranges):
            warnings.warn(warning, stacklevel=4)
        return cells

    def _unscaled(self, X: pd.DataFrame, terms: Sequence[int]) -> pd.DataFrame:
        encoded = self.encoded(X, self.schema.columns)
        kept = [at for at, each in enumerate(self.features) if each.column in self.schema.columns]
        values = evaluate([self.formula.terms[at] for at in terms], encoded)
        names = [self.features[at].name for at in kept] + [f"term_{at + 1}" for at in terms]
        numbers = np.hstack([encoded[:, kept], np.nan_to_num(values)])
        return pd.DataFrame(numbers, X.index, distinct_names(names))

    def _evolved(self) -> list[int]:
        return [at for at, term in enumerate(self.formula.terms) if len(term) > 1]

    def with_training_ranges(self, training: pd.DataFrame) -> Self:
        """Return a copy that knows the training rows' quantiles, and each term's importance."""
        cells = self.schema.select(self.columns).apply(training)
        encoded = encode(cells, self.features, len(training))
        values = np.nan_to_num(evaluate(self.formula.terms, encoded)).T
        importances = np.nan_to_num(self.formula.importances(values)).tolist()
        for name in cells:
            encoded[np.ix_(pd.isna(cells[name]), self.positions(name))] = np.nan
        ranges = training_ranges(self.features, encoded, self.formula.used)
        return replace(self, ranges=ranges, importances=importances)

    def with_preparation(self, training: pd.DataFrame, fit_scaling: Callable[..., Any]) -> Self:
        """Return a copy that prepares the schema's columns, by a scaling fitted to these rows."""
        model, terms = self.reduced(self.schema.columns), self._evolved()
        table, first = model._unscaled(training, terms).to_numpy(), len(model.features)
        with warnings.catch_warnings(action="ignore"):  # Constant columns have no correlation.
            alike = np.abs(np.atleast_2d(np.corrcoef(table.T))[first:, :first])
        new = ~(alike > _SAME).any(axis=1)
        scaling = fit_scaling(table[:, np.append(np.ones(first, bool), new)])
        offset, divisor = scaling.offset.tolist(), scaling.divisor.tolist()
        kept = np.array(terms, int)[new].tolist()
        return replace(model, preparation=Preparation(kept, offset, divisor, scaling.squared))

    def reduced(self, columns: Collection[str] | None = None) -> Self:
        """Keep these columns, or those that are read. Of many categories, keep only those read.

        So many categories may be names or addresses, which a model should not carry around.
        """
        columns = self.columns if columns is None else columns
        read = set(positions_read(self.formula.terms))
        texts = categories_of(self.features[at] for at in read)
        schema = self.schema.keeping(dict.fromkeys(columns, ()) | texts)
        whole = {name for name in columns if schema.columns[name].complete}
        kept = [at for at, each in enumerate(self.features) if at in read or each.column in whole]
        features = [self.features[at] for at in kept]
        schema = schema.select(name for name in source_columns(features) if name in schema.columns)
        ranges = {name: each for name, each in self.ranges.items() if name in columns}
        formula = self.formula.on(kept)
        return replace(self, schema=schema, features=features, formula=formula, ranges=ranges)

    def export(self, language: str, keep: Sequence[str] = (), reasons: bool = False) -> str:
        """Return the model as text. Its results come with the columns to keep, and any reasons."""
        from evoprep.models.export.languages import export  # Most jobs need not load it.

        return export(self.reduced(), language, keep, reasons)

    def save(self, path: PathLike) -> None:
        """Write a ``model.json``."""
        if any(np.isnan(each.fill) for each in self.features):
            raise InputError("This model's release stored no values for gaps; fit it again.")
        write_json(self.to_dict(), path)

    def to_dict(self) -> dict[str, Any]:
        """Return the content of a ``model.json``. The fields' defaults are part of its format."""
        fields = _adapter().dump_python(self, mode="json", exclude_defaults=True)
        return {"kind": KIND, "format": FORMAT, **fields}

    def _checked(self) -> Self:
        """Raise ``ValueError`` unless the parts fit together."""
        size, formula, columns = len(self.classes), self.formula, self.schema.columns
        features = [each for each in self.features if each.column in columns]
        known = {at for at, each in enumerate(self.features) if each.column in columns}
        scores = max(len(formula.weights), 2) if self.has_probabilities else len(formula.weights)
        if isinstance(formula.link, Thresholds):  # It need not predict every class.
            scores = size * ({*formula.link.classes} <= {*range(size)})
        link = Planes if self.approach == "projection" else Logistic | Thresholds
        demands = {
            "a class stands twice": len(set(self.classes)) == size > 1,
            "a column has no feature": columns.keys() <= {each.column for each in features},
            "a feature does not suit its column": all(f.suits(columns[f.column]) for f in features),
            "the formula reads an unknown column": known.issuperset(formula.used)
            and all(0 <= at < len(self.features) for at in positions_read(formula.terms)),
            "the formula does not have one score for each class": scores == size,
            f"the formula is not that of a {self.approach}": isinstance(formula.link, link)
            and (self.has_probabilities or not self.cutoffs),
            "there is not one cutoff for each class": len(self.cutoffs or self.classes) == size,
            "there is not one importance for each term": len(self.importances or formula.terms)
            == len(formula.terms),
            "the positive class is not one of them": (self.positive or 0) < size,
            "a range is not of a column of numbers": self.ranges.keys()
            <= {each.column for each in features if each.kind in ("number", "year")},
        }
        if plan := self.preparation:
            demands["the preparation does not fit the model"] = (
                len(plan.offset) == len(plan.divisor) == len(features) + len(plan.terms)
                and all(plan.divisor)
                and all(term < len(formula.terms) for term in plan.terms)
            )
        if faults := [fault for fault, holds in demands.items() if not holds]:
            raise ValueError(faults[0])
        return self

    def __repr__(self) -> str:
        return f"Model(target={self.target!r}, columns={self.columns!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as the content of a ``model.json``, which every later release can open."""
        return load_model, (self.to_dict(),)

    # With the methods below, scikit-learn takes a model for a fitted classifier.

    def fit(self, X: Any, y: Any) -> NoReturn:
        raise InputError("A saved model cannot be fitted again; use GPClassifier for that.")

    def score(self, X: pd.DataFrame, y: Any, sample_weight: Any = None) -> float:
        """Return the share of rows whose class is predicted."""
        from sklearn.metrics import accuracy_score

        return accuracy_score(y, self.predict(X), sample_weight=sample_weight)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())


@cache
def _adapter() -> TypeAdapter[Model]:
    return TypeAdapter(Model)


def load_model(path: PathLike | dict[str, Any]) -> Model:
    """Open a ``model.json`` of any release, or a dict of its content, as a fitted classifier.

    It takes a data frame as it is, finds its columns by name, and ignores the others. Beside
    ``predict`` and ``predict_proba`` it has ``reasons``, ``terms_``, ``export``, ``save``, and
    ``prepare``, which returns the recommended table.

    Examples
    --------
    >>> import pandas as pd
    >>> model = load_model("model.json")
    >>> model.predict(pd.read_csv("patients.csv").head(3)).tolist()
    ['frail', 'frail', 'frail']
    """
    name = "The model" if isinstance(path, dict) else f"'{path}'"
    try:
        content = path if isinstance(path, dict) else read_json(path)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name} is not a model.json, or is damaged or cut short at line {error.lineno}."
        ) from None
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("kind") != KIND:
        raise InputError(f"{name} is not a model.json that evoprep run has saved, or is cut short.")
    if content.get("format") not in range(1, FORMAT + 1):
        raise InputError(
            f"{name} has format {content.get('format')!r}, and this evoprep reads formats "
            f"up to {FORMAT}; use the version that saved it."
        )
    try:
        return _adapter().validate_python(upgrade_model_file(content))._checked()
    except ValidationError as error:
        first = error.errors()[0]
        fault = first["msg"].rpartition("damaged: ")[2].rstrip(".")
        cause = f"{'.'.join(map(str, first['loc'][:3]))}: {fault}"
    except ValueError as error:
        cause = str(error)
    raise InputError(f"{name} is damaged ({cause}); save it again.")


load_model.__module__ = "evoprep"  # Pickles name the public function, so that this file can move.
