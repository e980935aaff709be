"""The 2018 paper's classifier: GP on the squared error of class codes, then thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from evoprep.core.errors import InputError
from evoprep.estimators.classifier.thresholds import fit_thresholds
from evoprep.estimators.progress import Progress
from evoprep.gp.breeding import Breeding
from evoprep.gp.grammar import new_grammar
from evoprep.gp.interpreter import evaluate
from evoprep.gp.losses import Clipping
from evoprep.gp.primitives import VARIABLE
from evoprep.gp.regression import minimise_squared_error
from evoprep.models.formula import FormulaModel
from evoprep.models.links import Thresholds

PAPER_FUNCTIONS = (
    *("add", "sub", "mul", "div", "sin", "cos", "tan", "exp", "log", "power", "root"),
    *("gt", "lt", "and", "or", "not", "if"),
)
CONSTANT_RANGE = 20.0
_CLIPPING_RANGES = 10


@dataclass(frozen=True)
class PaperSettings:
    population_size: int = 200
    generations: int = 500
    functions: tuple[str, ...] = PAPER_FUNCTIONS
    # The paper's limits of 15 count two wrapper nodes that HeuristicLab puts above each tree.
    max_length: int = 13
    max_depth: int = 13
    tournament_size: int = 5
    mutation_rate: float = 0.15
    elites: int = 1
    internal_point_rate: float = 0.9


def fit_paper(
    X: np.ndarray,
    y: np.ndarray,
    settings: PaperSettings,
    seed: int,
    class_weights: np.ndarray,
    checkpoints: Sequence[int],
    progress: Progress,
    threads: int,
) -> tuple[list[tuple[FormulaModel, float]], np.ndarray]:
    """Evolve a classifier for a matrix of floats and class codes counted from zero.

    Return the best model with its loss at each checkpoint and at the end, and the best loss
    after each generation. Class weights move the thresholds alone.
    """
    if not 0 <= settings.elites < settings.population_size:
        raise InputError(
            f"The population ({settings.population_size}) must be larger than its number of "
            f"elites ({settings.elites})."
        )
    if max(checkpoints, default=0) > settings.generations:
        raise InputError(f"checkpoints must not exceed generations ({settings.generations}).")
    # HeuristicLab drops features that are constant on the training rows.
    features = np.flatnonzero(X.min(axis=0) < X.max(axis=0))
    features = features if len(features) else np.arange(X.shape[1])
    grammar = new_grammar(
        settings.functions,
        len(features),
        max_length=settings.max_length,
        max_depth=settings.max_depth,
        constant_range=CONSTANT_RANGE,
        weight_spread=1.0,
    )
    breeding = Breeding(
        int(settings.elites),
        int(settings.tournament_size),
        float(settings.internal_point_rate),
        float(settings.mutation_rate),
    )
    mean, margin = float(y.mean()), float(_CLIPPING_RANGES * np.ptp(y))
    clipping = Clipping(mean - margin, mean + margin, mean)
    budget = settings.population_size, settings.generations

    def report(generation: int, loss: float) -> None:
        progress.step("generation", generation, settings.generations, best_loss=loss)

    trees, history = minimise_squared_error(
        X[:, features],
        y,
        clipping,
        grammar,
        breeding,
        *budget,
        seed,
        checkpoints,
        report if progress.verbose else None,
        threads,
    )
    # The best tree changes only when the loss falls.
    losses = history[[*checkpoints, -1]].tolist()
    leaders = dict(zip(losses, trees, strict=True))
    for tree in leaders.values():
        tree["feature"] = features[tree["feature"]] * (tree["symbol"] == VARIABLE)
    outputs = Thresholds((), (0,), clipping).defined(evaluate(list(leaders.values()), X).T)
    models = {}
    for (loss, tree), output in zip(leaders.items(), outputs, strict=True):
        thresholds = replace(fit_thresholds(output, y, class_weights), clipping=clipping)
        models[loss] = FormulaModel.of([tree], thresholds)
    return [(models[loss], loss) for loss in losses], history
