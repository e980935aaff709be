"""The config's ``select`` section."""

from typing import Annotated, Any, Literal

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
    matches,
    optional,
    satisfies,
)
from evoprep.config.mistakes import Mistake
from evoprep.config.steps import NamedFunction, name_or
from evoprep.datasets.catalogue import read_catalogue
from evoprep.studies.select.plan import LABELS

DatasetName: Any = Literal[*read_catalogue(), "synthetic"]
# Importing these registries would load Numba, so a test keeps the names in step with them.
Objective = Literal["accuracy", "silhouette", "pca_loss"]
AnyObjective: Any = name_or(Objective, NamedFunction, *LABELS)
Start = Literal["random", "segmented", "fixed", "greedy"]
Optimizer = Literal["sms_emoa", "nsga2"]
Yardstick = Literal[
    "informative", "random_subsets", "laplacian", "greedy", "random_search", "exact"
]

Population = Annotated[Whole, key("Subsets kept, and bred in each generation.", ge=2, le=10_000)]
Generations = Annotated[Whole, key("Generations after the initial population.", ge=0)]
CrossoverRate = Annotated[Share, key("The chance that an offspring is a cross of two parents.")]
MutationRate = Annotated[Number, key("Bits flipped per offspring, on average.", ge=0)]
Components = Annotated[
    Number,
    key("Principal components: their number, or their share of the variance.", gt=0),
    satisfies(
        lambda value: value < 1 or value == int(value),
        "It must be a whole number of principal components, or below 1 their share of the "
        "variance.",
    ),
]
Clusters = Annotated[Whole, key("Clusters for the silhouette.", ge=2)]
Separation = Annotated[Number, key("How far apart the clusters lie.", ge=0)]
NoiseBlocks = Annotated[Whole, key("Blocks of alike columns that tell nothing.", ge=0, le=100)]
NoiseBlockSize = Annotated[Count, key("Columns in each block of structured noise.", le=100)]


class Real(Section):
    repeats: Count = key("Splits of each table; select.repeats is the most that count.")
    inits: SomeOf[Start] = key("The initial populations.")


class SubsetSearch(Section):
    optimizer: Optimizer = key("The multiobjective algorithm.")
    population: Population
    generations: Generations
    crossover_rate: CrossoverRate
    mutation_rate: MutationRate


class Scoring(Section):
    trees: Count = key("Trees in the accuracy objective's forest.")
    clusters: Clusters
    kmeans_starts: Count = key("Starts of k-means for each subset.")
    components: Components


class Proxy(Section):
    subsets: Whole = key("Subsets in each repeat.", ge=3)
    size: Count = key("Features in each subset.")


class Synthetic(Section):
    train_rows: Whole = key("Training rows.", ge=20, le=100_000)
    test_rows: Whole = key("Test rows.", ge=20, le=100_000)
    classes: Whole = key("Classes.", ge=2, le=100)
    clusters_per_class: Count = key("Clusters in each class.")
    separation: Separation
    informative: Whole = key("Informative columns.", ge=3, le=1000)
    linear: Whole = key("Linear mixes of informative columns.", ge=0, le=1000)
    nonlinear: Whole = key("Bent mixes of informative columns.", ge=0, le=1000)
    redundant_noise: Number = key("The noise on those mixes (sd).", ge=0)
    sweep: Whole = key("Ever noisier copies of informative columns.", ge=0, le=1000)
    sweep_range: list[Share] = key(
        "Correlations with the original: the first copy's and the last's.",
        min_length=2,
        max_length=2,
    )
    noise: Whole = key("Columns of independent noise.", ge=0, le=1000)
    noise_blocks: NoiseBlocks
    noise_block_size: NoiseBlockSize
    noise_correlation: Share = key("The correlation within a block.")


class Point(Entry):
    """What one point of a sweep changes."""

    optimizer: Optimizer = optional()
    population: Population = optional()
    generations: Generations = optional()
    crossover_rate: CrossoverRate = optional()
    mutation_rate: MutationRate = optional()
    clusters: Clusters = optional()
    components: Components = optional()
    separation: Separation = optional()
    noise_blocks: NoiseBlocks = optional()
    noise_block_size: NoiseBlockSize = optional()
    noise_correlation: Share = optional()

    def model_post_init(self, context: Any) -> None:
        if not self.model_fields_set:
            raise Mistake("cannot be {}. It must change at least one setting.")


class Sweep(Entry):
    name: Annotated[
        Text, matches(r"[A-Za-z0-9_]+$", "It must be made of letters, digits and underscores.")
    ]
    objectives: SomeOf[Objective]
    inits: SomeOf[Start]
    points: SomeOf[Point]


class Select(Section):
    """The select study: multiobjective feature selection."""

    datasets: SomeOf[DatasetName] = key("The synthetic benchmark, and the catalogue's tables.")
    repeats: Count = key("Draws of the synthetic benchmark. Each is shared by all formulations.")
    objectives: Named[AnyObjective] = key(
        "The qualities that subsets are searched for: the paper's, or {name, function}.",
        min_length=1,
    )
    sizes: SomeOf[Literal["min", "max"]] = key("Whether a subset's size is minimised or maximised.")
    inits: SomeOf[Start] = key("The initial populations.")
    real: Real = key("The smaller design for the catalogue's tables.")
    train_fraction: Number = key("The share of a table's rows that train.", ge=0.05, le=0.95)
    search: SubsetSearch = key("The evolutionary search.")
    scoring: Scoring = key("The objectives' settings.")
    test_trees: Count = key("Trees in the forest that gives a subset's test accuracy.")
    yardsticks: AnyOf[Yardstick] = key("What fronts are set beside, apart from all features.")
    compare_sizes: SomeOf[Count] = key("The subset sizes at which accuracy is compared.")
    proxy: Proxy = key("The random subsets on which claim F3 relates objectives to test accuracy.")
    synthetic: Synthetic = key("The synthetic benchmark.")
    sensitivity: Named[Sweep] = key("Sweeps on the synthetic benchmark, with size minimised.")
