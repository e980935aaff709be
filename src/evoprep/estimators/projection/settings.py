"""What can be set about the 2005 paper's search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from evoprep.estimators.parameters import (
    BOOLEAN,
    FRACTION,
    NAMES,
    NONE,
    Rule,
    check_parameters,
    one_of,
    whole,
)
from evoprep.gp.grammar import Grammar, new_grammar

FITNESSES = ("perceptron", "fisher")
# The paper has three groups of functions. Its division is protected, even when named alone.
_SPELLED_OUT = {
    "arithmetic": ("add", "sub", "mul", "protected_div"),
    "quadratic": ("square", "sqrt"),
    "trigonometric": ("sin", "cos", "tan", "asin", "acos", "atan"),
    "div": ("protected_div",),
}
_CLASSIFIER = Rule(
    lambda x: not isinstance(x, type) and all(hasattr(x, f) for f in ("get_params", "predict")),
    "a classifier, such as KNeighborsClassifier(1)",
)
_RULES = {
    "population_size": whole(2),
    "generations": whole(0),
    "functions": NAMES | NONE,
    "fitness": one_of(*FITNESSES) | _CLASSIFIER,
    "patience": whole(1) | NONE,
    "cycles": whole(1),
    "validation_fraction": FRACTION | NONE,
    "max_samples": whole(10) | NONE,
    "rescale": BOOLEAN,
    "initial_depths": Rule(lambda x: x[0] <= x[1], "the least depth and then the greatest"),
}


@dataclass(frozen=True)
class Settings:
    """The parameters of ``GPProjection(preset="paper")``, and then the keys of its ``breeding``."""

    n_components: int | Literal["auto"] = 3
    population_size: int = 500
    generations: int = 100
    functions: Sequence[str] | None = None
    fitness: Any = "perceptron"
    patience: int | None = 50
    cycles: int = 500
    validation_fraction: float | None = None
    max_length: int = 200
    max_samples: int | None = 2000
    rescale: bool = True
    initial_depths: Sequence[int] = (2, 6)  # A lone leaf has depth 0, as in lil-gp.
    max_depth: int = 17
    tournament_size: int = 7
    crossover_probability: float = 0.9

    def __post_init__(self) -> None:
        check_parameters(self, _RULES)

    @property
    def is_linear(self) -> bool:
        """Whether the fitness is one of our two linear classifiers, and not the user's own."""
        return isinstance(self.fitness, str)

    def grammar(self, n_features: int) -> Grammar:
        names = ("arithmetic", "quadratic") if self.functions is None else self.functions
        return new_grammar(
            [function for name in names for function in _SPELLED_OUT.get(str(name), [name])],
            n_features,
            max_length=self.max_length,
            max_depth=self.max_depth + 1,
            constant_range=1,
            weight_spread=0,
        )
