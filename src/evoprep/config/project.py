"""The config's ``project`` section."""

from typing import Annotated, Any, Literal, get_args

from evoprep.config.fields import (
    AnyOf,
    Count,
    Named,
    Number,
    OrNull,
    Section,
    Share,
    SomeOf,
    Whole,
    key,
    optional,
)
from evoprep.config.steps import NamedEstimator, name_or

DatasetName = Literal["ellipse", "ellipse_rt", "ripley", "ripley_drawn", "pima"]
FunctionGroup = Literal["arithmetic", "quadratic", "trigonometric"]
Algebraic = Literal["add", "sub", "mul", "div", "square", "sqrt"]
Transcendental = Literal["sin", "cos", "tan", "asin", "acos", "atan", "exp", "log"]
Baseline = Literal["perceptron", "linear_svm", "logistic", "mlp", "pca_logistic"]
Option = Literal["auto", "validation", "fisher", "forest", "svm", "network", "swapped"]
# These names stand beside a fitness's in the results, or in the folder of jobs.
_TAKEN = "main", "bayes", "bayes_swapped", "afterwards", "baselines"
Fitness: Any = name_or(
    Literal["perceptron"], NamedEstimator, *_TAKEN, *get_args(Option), *get_args(Baseline)
)
Population = Annotated[Whole, key("Individuals in a generation.", ge=2, le=100_000)]


class Budget(Section):
    n_components: Count = key("Dimensions of the projection: the trees in an individual.", le=32)
    population: Population
    generations: Whole = key("Generations after the random one, unless the run stops early.", ge=0)
    runs: Count = optional("Runs on this data set, but no more than `repeats`.")


class Budgets(Section):
    ellipse: Budget
    ellipse_rt: Budget
    ripley: Budget
    pima: Budget


class ProjectionSearch(Section):
    functions: SomeOf[Literal[FunctionGroup, Algebraic, Transcendental]] = key(
        "The paper's three groups, or single functions."
    )
    cycles: Count = key("The most passes that a perceptron makes over the training rows.")
    initial_depths: list[Annotated[Whole, key("A depth.", ge=0, le=10)]] = key(
        "The least and the greatest depth of the first trees.", min_length=2, max_length=2
    )
    tournament_size: Count = key("Individuals that compete to become a parent.")
    crossover_probability: Share = key("The share of children from crossover; others are copies.")
    max_depth: Count = key("The greatest depth of a tree. A lone leaf has depth 0.", le=50)
    max_length: Whole = key("The most nodes in a tree.", ge=3, le=1000)


class Drawing(Section):
    train_rows: Whole = key("Points to draw for training.", ge=50, le=100_000)
    test_rows: Whole = key("Points to draw for testing.", ge=50, le=100_000)


class Ellipses(Drawing):
    distance_ratio: Number = key(
        "On the ellipse, the distances to the foci sum to this × their own distance.",
        ge=1.05,
        le=100,
    )


class Variants(Section):
    options: AnyOf[Option] = key("Other searches, and classifiers on the projections.")
    repeats: Count = key("The most runs that an option gets on a data set.")
    validation_fraction: Number = key("The share of rows that `validation` scores.", ge=0.1, le=0.9)


class Project(Section):
    """The project study: projections evolved by genetic programming."""

    datasets: SomeOf[DatasetName] = key("Without its files, `ripley` gives way to `ripley_drawn`.")
    repeats: Count = key("Pima's splits, and the most runs that any other data set gets.")
    train_fraction: Number = key("The share of Pima's rows that train.", ge=0.05, le=0.95)
    budgets: Budgets = key("The size of each data set's runs. `ripley_drawn` has that of `ripley`.")
    pima_populations: SomeOf[Population] = key("Sizes that get one run each on Pima's first split.")
    patience: OrNull[Count] = key("Generations without a gain that end a run, or null for no end.")
    search: ProjectionSearch = key("Settings that all runs share.")
    fitness: Named[Fitness] = key("Classifiers that each get all the runs, as the perceptron does.")
    ellipses: Ellipses = key("How both ellipses are drawn.")
    ripley_drawn: Drawing = key("How the stand-in for Ripley's files is drawn.")
    baselines: AnyOf[Baseline] = key("Classifiers on the original features. P3 needs `logistic`.")
    margin: Number = key("The shortfall that counts as matching, in P2 and P3.", ge=0, le=0.5)
    variants: Variants = key("The paper's future work, on Ripley and Pima.")
