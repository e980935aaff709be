"""The config's ``tables``, and the budgets for the advice on them."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import ValidationError

from evoprep.config.fields import (
    Count,
    Entry,
    Number,
    Section,
    SomeOf,
    Text,
    Whole,
    key,
    matches,
    optional,
)
from evoprep.config.mistakes import explain
from evoprep.core.errors import InputError

FolderName = Annotated[
    Text,
    matches(
        r"[A-Za-z0-9][A-Za-z0-9_-]*$",
        "It names a folder, so it holds only letters, digits, _ and -.",
    ),
]


class Table(Entry):
    name: FolderName
    path: Text = key("The table's file, absolute or relative to the working folder.")
    target: Text = optional("The column of classes. Without it, only columns are selected.")
    metric: Text = optional("The scikit-learn scorer that every choice and comparison goes by.")
    positive: Text | bool | float = optional("The class of interest. By default the rarest.")
    test: Text = optional("A file of further rows, on which the saved model is scored once.")
    order: Text = optional("A column of dates or numbers, along which to validate forwards.")
    weights: Text = optional("A column that says how much each row counts, in fits and scores.")
    cost: Number = optional("What a missed case costs, in false alarms.", gt=1e-6, lt=1e6)
    increasing: list[Text] = optional("The class of interest never gets less likely as these rise.")
    decreasing: list[Text] = optional("The class of interest never gets likelier as these rise.")
    additive: bool = optional("Whether each term may read only one column.")
    model: Literal["formula", "logistic"] = optional("Which to save. By default the better.")
    columns: Count = optional("Save a model of at most this many columns.")
    terms: Count = optional("Save a formula of at most this many terms.")
    groups: Text = optional("Rows with one value in this column stay on one side of every split.")
    split_copies: bool = optional("Whether copies of a row may lie on both sides of a split.")
    exclude: list[Text] = optional("Columns to leave out.")
    keep: list[Text] = optional(
        "Columns to take as written, even if they look like ids, subjects or leaks."
    )
    na: list[Text | float] = optional("What marks a gap. In text, instead of ?, NA and the like.")
    dates: Literal["auto", "dmy", "mdy"] = optional("Day or month first, where it is in doubt.")
    encoding: Text = optional("The encoding of a text file that is not UTF-8.")
    header: bool = optional("Whether the table has column names. By default its first rows decide.")
    decimal: Literal[".", ","] = optional("The decimal mark. By default the numbers decide.")
    sheet: Text = optional("The sheet of a workbook. By default the largest.")


def check_options(entry: Mapping[str, Any], prefix: str = "") -> None:
    """Check an entry whose keys were given as options, which start with ``prefix``."""
    try:
        Table.model_validate(entry)
    except ValidationError as failure:
        message = explain(failure)
        for name in failure.errors()[0]["loc"][:1]:
            message = re.sub(rf"(?<!')\b{name}\b", f"{prefix}{name}", message, count=1)
        raise InputError(message) from None


class SearchBudget(Section):
    population: Whole = key("Individuals in a generation.", ge=4)
    generations: Count = key("Generations after the first.")


class ScalingBudget(SearchBudget):
    classifiers: SomeOf[Literal["gp", "neighbours"]] = key("What each scaling is tried on.")


class OtherSearch(Section):
    """Giving one of these keys asks for a paper's evolutionary search instead of the default."""

    population: Whole = optional("Individuals in a generation of the paper's search.", ge=4)
    generations: Count = optional("Its generations after the first.")


class SubsetBudget(OtherSearch):
    max_rows: Whole = key("Subsets are compared on at most this many training rows.", ge=50)


class ProjectionBudget(OtherSearch):
    fitness: Literal["fisher", "perceptron"] = optional("What judges a projection in that search.")
    max_length: Whole = optional("The most nodes in each dimension's formula.", ge=3, le=200)


class BoostingBudget(Section):
    """These are parameters of scikit-learn's HistGradientBoostingClassifier."""

    max_iter: Count = key("Rounds of boosting.")
    learning_rate: Number = key("How much of each round's tree is added.", gt=0, le=1)
    max_leaf_nodes: Whole = key("The most leaves in a tree.", ge=2)
    max_bins: Whole = key("The most ranges that a feature is cut into.", ge=2, le=255)


class UnsupervisedBudget(SearchBudget):
    explained: Number = key("The share of the variation that the subset must explain.", gt=0, le=1)


class Advise(Section):
    """The budgets for the advice on each of `tables`."""

    folds: Whole = key("Folds of the cross-validation that scores every approach.", ge=3, le=20)
    repeats: Count = key("Rounds of that cross-validation.")
    max_rows: Whole = key("A longer table is represented by a sample of this many rows.", ge=50)
    max_features: Whole = key("Of more features, a test keeps this many per split.", ge=2, le=5000)
    scaling: ScalingBudget = key("The comparison of the standardizations, and its GP.")
    subset: SubsetBudget = key("The search for a small subset that serves a forest.")
    boosting: BoostingBudget = key("The gradient boosting that the model is compared with.")
    projection: ProjectionBudget = key("The search for two dimensions that separate the classes.")
    formula: SearchBudget = key("The search for a readable formula.")
    unsupervised: UnsupervisedBudget = key("The selection for a table without a target.")
