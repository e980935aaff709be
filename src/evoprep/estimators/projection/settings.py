"""What can be set about the 2005 paper's search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from evoprep.estimators.parameters import (
    BOOLEAN,
    FRACTION,
    NAMES,
    NONE,
    PROBABILITY,
    Rule,
    check_parameters,
    dict_of,
    one_of,
    whole,
)
from evoprep.gp.grammar import Grammar, new_grammar

MAX_COMPONENTS = 32
FITNESSES = ("perceptron", "fisher")
# The paper has three groups of functions. Its division is protected, even when named alone.
_SPELLED_OUT = {
    "arithmetic": ("add", "sub", "mul", "protected_div"),
    "quadratic": ("square", "sqrt"),
    "trigonometric": ("sin", "cos", "tan", "asin", "acos", "atan"),
    "div": ("protected_div",),
}
_DEPTHS = Rule(
    lambda x: isinstance(x, list | tuple) and len(x) == 2 and all(map(whole(0, 10).accepts, x)),
    "two depths from 0 to 10",
)
BREEDING = dict_of(
    initial_depths=_DEPTHS,
    max_depth=whole(1, 50),
    tournament_size=whole(1),
    crossover_probability=PROBABILITY,
)
_RULES = {
    "n_components": one_of("auto") | whole(1, MAX_COMPONENTS),
    "population_size": whole(2),
    "generations": whole(0),
    "functions": NAMES | NONE,
    "fitness": one_of(*FITNESSES),
    "patience": whole(1) | NONE,
    "cycles": whole(1),
    "validation_fraction": FRACTION | NONE,
    "max_length": whole(1),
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
    fitness: str = "perceptron"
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
