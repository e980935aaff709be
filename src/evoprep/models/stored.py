"""What a ``model.json`` may hold. All of a file is checked before any of it is used."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictInt,
    StrictStr,
    ValidationError,
    model_validator,
)

from evoprep.models.features import Contents, Kind

KIND = "evoprep model"
FORMAT = 2
_MOST_NODES = 20_000  # The limit holds for each formula.

Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Position = Annotated[StrictInt, Field(ge=0, lt=2**31)]
Node = (
    tuple[Literal["variable"], Position, Number] | tuple[Literal["constant"], Number] | tuple[str]
)
Nodes = Annotated[list[Node], Field(min_length=1, max_length=_MOST_NODES)]
_KINDS = {type(None): {"number"}, list: {"category", "other"}, str: {"year", "month", "weekday"}}


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Feature(_Part):
    column: str
    fill: Number
    kind: Kind = "number"
    categories: tuple[str, ...] = ()


class _Classifier(_Part):
    """The formula's parts. ``FormulaModel`` checks how they fit together."""

    format: int | None = None
    trees: list[Nodes]
    weights: list[list[Number]]
    centres: list[Number] | None = None
    gains: list[Number] | None = None


class Preparation(_Part):
    """The table that the advice recommends: these columns' features, then these terms, scaled."""

    columns: dict[str, Contents]
    terms: list[Position]
    offset: list[Number]
    divisor: list[Number]
    squared: bool


class _Reading(_Part):
    na: list[str | float] | None = None
    dates: Literal["auto", "dmy", "mdy"] | None = None


class Stored(_Part):
    kind: str
    format: Literal[2]
    target: str
    classes: Annotated[list[StrictStr] | list[StrictInt], Field(min_length=2)]
    columns: dict[str, Contents]
    features: list[_Feature]
    approach: Literal["formula", "logistic", "projection"]
    classifier: _Classifier
    cutoffs: list[Annotated[Number, Field(gt=0)]] | None = None
    positive: Position | None = None
    reading: _Reading | None = None
    ranges: dict[str, tuple[Number, Number, Number, Number]] | None = None
    usual: dict[str, list[Number]] | None = None
    preparation: Preparation | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        size, prepared = len(self.classes), self.preparation
        columns = {**(prepared.columns if prepared else {}), **self.columns}
        features = [each for each in self.features if each.column in columns]
        demands = {
            "a class stands twice": len(set(self.classes)) == size,
            "a column has no feature": self.columns.keys() <= {f.column for f in features},
            "a feature does not suit its column": all(
                _suits(f, columns[f.column]) for f in features
            ),
            "a list does not have one number for each class": all(
                len(row) == size
                for row in [self.cutoffs or self.classes, *(self.usual or {}).values()]
            ),
            "the positive class is not one of them": (self.positive or 0) < size,
            "a range is not of a column of numbers": all(
                self.columns.get(name, "") is None for name in self.ranges or {}
            ),
        }
        if prepared:
            width = sum(f.column in prepared.columns for f in features) + len(prepared.terms)
            demands["the preparation does not fit the model"] = (
                self.columns.items() <= prepared.columns.items()
                and len(prepared.offset) == len(prepared.divisor) == width
                and all(prepared.divisor)
                and all(term < len(self.classifier.trees) for term in prepared.terms)
            )
        if faults := [fault for fault, holds in demands.items() if not holds]:
            raise ValueError(faults[0])
        return self


def _suits(feature: _Feature, contents: Contents) -> bool:
    named = isinstance(contents, list) and set() < set(feature.categories) <= set(contents)
    kinds = _KINDS[type(contents)] | {"gap"}
    return feature.kind in kinds and (named or feature.kind not in ("category", "other"))


def checked(content: Any) -> Stored:
    """Raise ``ValueError`` with the first fault in a few words."""
    try:
        return Stored.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"][:3])
        fault = first["msg"].removeprefix("Value error, ")
        raise ValueError(f"{place}: {fault}" if place else fault) from None
