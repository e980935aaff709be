"""The config's ``compare`` entries."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from evoprep.config.advise import FolderName, Table
from evoprep.config.fields import (
    AnyOf,
    Count,
    Entry,
    Number,
    OrNull,
    SomeOf,
    Text,
    Whole,
    key,
    matches,
    optional,
)
from evoprep.config.mistakes import Mistake
from evoprep.config.steps import Step, name_or
from evoprep.core.names import suggestion


def _steps(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [] if given in (None, "null") else [given]


class Files(Table):
    """The tables in a folder, or those that match a pattern such as data/*.csv."""

    name: FolderName = optional("It is put before the name of each file.")


Chain = Annotated[
    list[Step], BeforeValidator(_steps, json_schema_input_type=list[Step | str] | Step | str | None)
]
Name = Annotated[Text, matches(r"\w", "A name starts with a letter or a digit.")]
Datasets: Any = name_or(Text, Files)


class Splits(Entry):
    folds: Whole = optional("Folds of a cross-validation. The default is 5.", ge=2, le=1000)
    train_fraction: Number = optional("Or the share of rows that a holdout trains on.", gt=0, lt=1)
    column: Text = optional("Or the column that holds the fold in which each row is tested.")
    repeats: Count = key("Rounds of the folds, or holdouts.", default=1, le=100_000)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        kinds = sorted(self.model_fields_set - {"repeats"})
        if len(kinds) > 1:
            raise Mistake(f"has both {kinds[0]} and {kinds[1]}. Choose one.")
        if self.column and self.repeats > 1:
            raise Mistake("cannot repeat the folds of a column.")
        if not kinds:
            self.folds = 5
        return self


class Tuning(Entry):
    folds: Whole = key("Inner folds of each split's training rows.", default=3, ge=2, le=100)
    metric: Text = key("The scorer that chooses from a grid.", default="accuracy")


class Comparison(Entry):
    """Methods × classifiers × tables × splits. It gets results/compare/NAME/report.html."""

    fills_defaults: ClassVar[bool] = True

    name: FolderName
    datasets: SomeOf[Datasets] = optional(
        "Names under `tables` or in the catalogue, `suite`, or files. By default, all of `tables`."
    )
    methods: dict[Name, Chain] = key("Each is null, a step or a list of steps.", default={})
    classifiers: dict[Name, Annotated[Chain, Field(min_length=1)]] = key(
        "Each is a step or a list of steps. Without any, each method ends in its own.", default={}
    )
    metrics: SomeOf[Text] = key("Names of scikit-learn's scorers.", default=["accuracy"])
    splits: Splits = Splits(folds=5)
    tuning: Tuning = Tuning()
    max_train_rows: OrNull[Whole] = optional("A split trains on at most this many rows.", ge=10)
    time_limit: OrNull[Number] = optional("Seconds after which a fit counts as failed.", gt=0)
    fits_per_job: Count = optional("By default, jobs are sized by a guess at the fits' cost.")
    scores: AnyOf[Text] = key("Files of scores from elsewhere, like scores.csv.", default=[])
    better: dict[Text, Literal["higher", "lower"]] = optional(
        "Which way each metric of those files points, if its name does not tell."
    )
    baseline: Text = optional("The method that the others are set against. By default the first.")
    margin: Number = key("A difference below this does not matter.", default=0.01, ge=0)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (self.methods or self.scores):
            raise Mistake("needs methods to fit, or scores to rank.")
        if self.baseline and not self.scores and self.baseline not in self.methods:
            hint = suggestion(self.baseline, self.methods)
            raise Mistake(f"has the baseline {self.baseline!r}, which is no method. {hint}")
        return self
