"""The config's ``scale`` section."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from evoprep.config.compare import Chain
from evoprep.config.fields import (
    AnyOf,
    Count,
    Entry,
    Named,
    Number,
    Section,
    Share,
    SomeOf,
    Text,
    Whole,
    key,
    optional,
)
from evoprep.config.mistakes import Mistake
from evoprep.config.steps import MethodName, NamedEstimator, name_or
from evoprep.datasets.catalogue import read_catalogue
from evoprep.estimators.scalings import METHODS

DatasetName: Any = Literal[*read_catalogue()]
# "From" heads a column of the paper's tables, beside the methods' names.
Standardization: Any = name_or(
    Literal[*METHODS], NamedEstimator, "From", *(method.label for method in METHODS.values())
)


class Scenario(Entry):
    """A budget of the paper's GP, or another classifier. I, II and III are the paper's."""

    name: MethodName
    classifier: Annotated[Chain, Field(min_length=1)] = optional("A step, or a list of steps.")
    population: Whole = optional("Individuals in a generation.", ge=2, le=100_000)
    generations: Count = optional("Generations in a run.", le=100_000)
    functions: SomeOf[Text] = optional("Names from docs/estimators.md; by default, the paper's 17.")
    max_length: Count = optional("Nodes in an expression. The paper's 15 leaves 13.", le=1000)
    max_depth: Count = optional("Levels in an expression. The paper's 15 leaves 13.", le=255)
    tournament_size: Count = optional("Individuals that compete to become a parent.", le=100_000)
    mutation_rate: Share = optional("The chance that a child is mutated.")
    elites: Whole = optional("How many of the best survive; fewer than the population.", ge=0)
    internal_point_rate: Share = optional("The chance that crossover cuts at a function.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = self.model_fields_set - {"name", "classifier"}
        if not self.classifier:
            if missing := {"population", "generations"} - given:
                raise Mistake(f"lacks the key {max(missing)!r}, or else a classifier.")
        elif given:
            raise Mistake(f"has a classifier, so {min(given)!r} belongs under its params.")
        elif self.name in ("I", "II", "III"):
            raise Mistake(f"cannot be called {self.name!r}, which stands for the paper's GP.")
        return self


class Scale(Section):
    """The scale study: standardizations under a GP classifier."""

    datasets: SomeOf[DatasetName] = key("Names from the catalogue.")
    methods: Named[Standardization] = key("Standardizations, ours or any.", min_length=1)
    repeats: Count = key("Splits. Each method is run once on each, in each scenario.", le=10_000)
    train_fraction: Number = key("The share of rows that a split trains on.", gt=0, lt=1)
    scenarios: Named[Scenario] = key("Budgets of GP, or other classifiers.", min_length=1)
    yardsticks: AnyOf[Literal["majority", "logistic", "forest"]] = key("Ordinary classifiers.")
    fixed_splits: Whole = key("On how many splits to run all repeats of the first scenario.", ge=0)
    scale_first: bool = key("Whether to repeat the first scenario, standardized before splitting.")
    modern_repeats: Whole = key("On how many splits to run the modern GP.", ge=0)
