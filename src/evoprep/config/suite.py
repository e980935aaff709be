"""The config's ``suite`` section."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from evoprep.config.fields import (
    Count,
    Entry,
    Named,
    Number,
    Section,
    SomeOf,
    Text,
    Whole,
    key,
    optional,
    satisfies,
)
from evoprep.config.mistakes import Mistake
from evoprep.config.steps import MethodName, NamedEstimator, refuse_taken
from evoprep.estimators.scalings import METHODS
from evoprep.studies.suite.plan import CLASSIFIERS, OTHER_LABELS, PROXIES, TUNED

_ARMS = (*CLASSIFIERS, *TUNED.values())
Repeats = Annotated[Whole, Field(ge=0, le=1000)]
Rows = Annotated[Whole, Field(ge=30)]


def _with_free_name(entry: NamedEstimator) -> NamedEstimator:
    labels = {key: method.label for key, method in METHODS.items()} | OTHER_LABELS
    refuse_taken(entry.name, [*labels, *labels.values(), PROXIES])
    return entry


class Selector(NamedEstimator):
    """A scikit-learn selector, or an objective for the select study's search."""

    class_: Text = optional("Such as sklearn.feature_selection.SelectKBest.", alias="class")
    function: Text = optional("Or an objective, such as my_file.py:my_function.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.function) == bool(self.class_) or (self.function and self.params):
            raise Mistake("needs either a class, perhaps with params, or a function.")
        return self


Transformers = Named[Annotated[NamedEstimator, AfterValidator(_with_free_name)]]


class Budget(Entry):
    """A budget of the paper's GP. The claims speak of those named I, II and III."""

    name: Annotated[
        MethodName, satisfies(lambda name: name not in _ARMS, "A classifier has that name.")
    ]
    population: Whole = key("Individuals in a generation.", ge=2, le=100_000)
    generations: Count = key("Generations in a run.", le=100_000)
    repeats: Count = key("Splits of each table.", le=1000)


class ClassifierRepeats(Section):
    """Splits of each table under each other classifier. 0 leaves it out."""

    modern: Repeats
    neighbours: Repeats
    svm: Repeats
    logistic: Repeats
    forest: Repeats


class Scaling(Section):
    """Does scaling matter, and which?"""

    methods: Transformers = key("Transformers to run beside the suite's own.")
    max_train_rows: Rows = key("A split trains on at most this many rows.")
    scenarios: Named[Budget] = key("Budgets of the paper's GP.")
    repeats: ClassifierRepeats


class _Searched(Section):
    max_train_rows: Rows = key("A split trains on at most this many rows.")
    repeats: Repeats = key("Splits of each table. 0 leaves the question out.")
    population: Whole = key("Individuals in a generation.", ge=2, le=100_000)
    generations: Count = key("Generations in a search.", le=100_000)


class Selection(_Searched):
    """Which objective selects well?"""

    methods: Named[Annotated[Selector, AfterValidator(_with_free_name)]] = key(
        "Selectors or objectives to run beside the suite's own."
    )
    min_columns: Whole = key("Tables with fewer columns are left out.", ge=2)
    sizes: SomeOf[Count] = key("The numbers of features at which selectors are compared.")
    proxy_subsets: Whole = key("Random subsets on which claim F3 is measured.", ge=3, le=10_000)


class Projection(_Searched):
    """Do evolved projections help?"""

    methods: Transformers = key("Transformers with n_components, to run beside the suite's own.")
    dimensions: SomeOf[Annotated[Count, Field(le=32)]] = key("How many to project to.")


class Suite(Section):
    """The suite study: the papers' claims on many tables, beside today's methods."""

    datasets: SomeOf[Text] = key("Names from the catalogue, or `suite` for its 56 tables.")
    train_fraction: Number = key("The share of rows that a split trains on.", gt=0, lt=1)
    max_test_rows: Rows = key("A split tests on at most this many rows.")
    tuned_repeats: Repeats = key("A classifier is also tuned on this many of its splits.")
    scaling: Scaling
    selection: Selection
    projection: Projection
