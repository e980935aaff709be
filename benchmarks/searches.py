"""One search in four engines: the same functions, length limit, selection, loss and budget.

Each takes a table, a budget and a seed, and returns the lowest mean squared error that it found.
"""

import operator
import random
import warnings

import numpy as np
import pyoperon
import pyoperon.sklearn
from deap import algorithms, base, creator, gp, tools
from gplearn.genetic import SymbolicRegressor

from evoprep import GPClassifier
from evoprep.core.seeds import STORED
from evoprep.estimators.classifier.paper import CONSTANT_RANGE, PaperSettings

FUNCTIONS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "exp": np.exp,
    "log": np.log,
}
PAPER = PaperSettings()

warnings.filterwarnings("ignore", "Objectives requiring linear scaling")  # not in _PlainOperon

creator.create("Loss", base.Fitness, weights=(-1.0,))
creator.create("Program", gp.PrimitiveTree, fitness=creator.Loss)


def evoprep(X, y, population, generations, seed):
    gp = GPClassifier(population, generations, "paper", list(FUNCTIONS), random_state=STORED + seed)
    return gp.fit(X, y).train_loss_


def best_of_six(X, y, population, generations, seed):
    """Six runs of ours, which together take less time than Operon's median run."""
    return min(evoprep(X, y, population, generations, 6 * seed + run) for run in range(6))


class _PlainOperon(pyoperon.sklearn.SymbolicRegressor):
    @staticmethod
    def _init_evaluator(objective, problem, dtable, uncertainty):
        # The stock estimator always adds linear scaling, which the paper's search lacks.
        return pyoperon.Evaluator(problem, dtable, pyoperon.MSE(), False)


def operon(X, y, population, generations, seed):
    search = _PlainOperon(
        allowed_symbols=",".join([*FUNCTIONS, "constant", "variable"]),
        objectives=["mse"],
        population_size=population,
        pool_size=population - PAPER.elites,
        reinserter="replace-worst",
        generations=generations,
        max_evaluations=10**9,
        max_length=PAPER.max_length,
        max_depth=PAPER.max_depth,
        initialization_max_length=PAPER.max_length,
        mutation_probability=PAPER.mutation_rate,
        tournament_size=PAPER.tournament_size,
        random_state=seed,
    ).fit(X, y)
    assert search.stats_["generations"] == generations, "Operon stopped early"
    # Not the reported model's error, since that is scaled after the search.
    return min(individual.GetFitness(0) for individual in search.individuals_)


def gplearn(X, y, population, generations, seed):
    """gplearn has no exp, no weights and no length limit, for which parsimony stands in."""
    search = SymbolicRegressor(
        population_size=population,
        generations=generations + 1,
        function_set=[name for name in FUNCTIONS if name != "exp"],
        metric="mse",
        const_range=(-CONSTANT_RANGE, CONSTANT_RANGE),
        init_depth=(1, 3),
        tournament_size=PAPER.tournament_size,
        p_crossover=1 - PAPER.mutation_rate,
        p_subtree_mutation=PAPER.mutation_rate / 2,
        p_point_mutation=PAPER.mutation_rate / 4,
        p_hoist_mutation=PAPER.mutation_rate / 4,
        random_state=seed,
    ).fit(X, y)
    return min(search.run_details_["best_fitness"])


def _draw_constant():
    return random.uniform(-CONSTANT_RANGE, CONSTANT_RANGE)


def deap(X, y, population, generations, seed):
    """As DEAP's tutorial has it, with NumPy columns and one elite. Variables have no weights."""
    random.seed(seed)
    columns = np.ascontiguousarray(X.T)
    symbols = gp.PrimitiveSet("main", len(columns))
    for name, function in FUNCTIONS.items():
        symbols.addPrimitive(function, function.nin, name)
    symbols.addEphemeralConstant("constant", _draw_constant)

    def loss(program):
        outputs = np.clip(gp.compile(program, symbols)(*columns), y.mean() - 10, y.mean() + 10)
        return (np.mean((np.where(np.isnan(outputs), y.mean(), outputs) - y) ** 2),)

    toolbox = base.Toolbox()
    toolbox.register("branch", gp.genHalfAndHalf, min_=0, max_=2)
    toolbox.register("mate", gp.cxOnePointLeafBiased, termpb=1 - PAPER.internal_point_rate)
    toolbox.register("mutate", gp.mutUniform, expr=toolbox.branch, pset=symbols)
    for name in ("mate", "mutate"):
        toolbox.decorate(name, gp.staticLimit(len, PAPER.max_length))
    programs = [creator.Program(toolbox.branch(symbols)) for _ in range(population)]
    with np.errstate(all="ignore"):
        for generation in range(generations + 1):
            if generation:
                parents = tools.selTournament(programs, population - 1, PAPER.tournament_size)
                children = algorithms.varAnd(parents, toolbox, 1.0, PAPER.mutation_rate)
                programs = [max(programs, key=operator.attrgetter("fitness")), *children]
            for program in programs:
                if not program.fitness.valid:
                    program.fitness.values = loss(program)
    return min(program.fitness.values[0] for program in programs)
