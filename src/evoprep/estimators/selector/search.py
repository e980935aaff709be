"""SMS-EMOA and NSGA-II over subsets of features, with DEAP's selection."""

import random
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle

import numpy as np
import pandas as pd
from deap import base, tools

from evoprep.estimators.progress import SILENT, Progress
from evoprep.estimators.selector.fronts import Formulation
from evoprep.estimators.selector.starts import STARTS
from evoprep.estimators.selector.survival import drop_least_contributor

_GLOBAL_GENERATOR = threading.RLock()


@dataclass(frozen=True)
class Search:
    """The search's settings."""

    optimizer: str = "sms_emoa"
    population: int = 50
    generations: int = 40
    crossover_rate: float = 0.9
    mutation_rate: float = 1.0  # This many bits of a child are flipped, on average.

    @property
    def budget(self) -> int:
        return self.population * (self.generations + 1)


def evolve(
    formulation: Formulation,
    init: str,
    search: Search,
    seed: int,
    progress: Progress = SILENT,
) -> pd.DataFrame:
    """Search, and return the history: each subset's generation, size, score and features.

    No subset is tried twice, so the search ends early on a table with very few columns.
    """
    objective, run = formulation.objective, _Run(formulation, search)
    start = STARTS[init](objective, search.population, np.random.default_rng(seed))
    objective.prefetch([np.flatnonzero(bits) for bits in start])
    with _seeded(seed):
        population = [run.admit(_Subset(bits.tobytes())) for bits in start if not run.exhausted]
        for run.generation in range(1, search.generations + 1):
            population = OPTIMIZERS[search.optimizer](run, population)
            best = objective.score(min(population, key=lambda subset: subset.costs).features)
            progress.step("generation", run.generation, search.generations, best_score=best)
    return pd.DataFrame(run.history, columns=["generation", "size", "score", "features"])


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Borrow Python's global generator, which DEAP draws from, and leave it as it was."""
    with _GLOBAL_GENERATOR:
        state = random.getstate()
        random.seed(seed)
        try:
            yield
        finally:
            random.setstate(state)


class _Costs(base.Fitness):
    weights = (-1.0, -1.0)


class _Subset(bytearray):
    """One byte per feature, 1 if it is selected."""

    costs: tuple[float, float]
    fitness: _Costs  # DEAP's selection reads the costs in this form.

    @property
    def features(self) -> np.ndarray:
        return np.frombuffer(self, bool).nonzero()[0]


class _Run:
    """Breeds and scores the subsets of one search, and remembers them all."""

    def __init__(self, formulation: Formulation, search: Search) -> None:
        self.formulation, self.search = formulation, search
        self.threads = formulation.objective.threads.size
        self.generation = 0
        self.history: list[tuple[int, int, float, tuple[int, ...]]] = []
        n_features = formulation.objective.n_features
        self._n_subsets = 2**n_features
        self._taken = {bytes(n_features)}  # This keeps the empty subset from being tried.

    @property
    def exhausted(self) -> bool:
        return len(self._taken) == self._n_subsets

    def admit(self, subset: _Subset) -> _Subset:
        """Make the subset new, then score and record it."""
        self._take(subset)
        objective, features = self.formulation.objective, subset.features
        score = objective.score(features)
        self.history.append((self.generation, len(features), score, tuple(features.tolist())))
        subset.costs = (
            float(objective.cost(score)),
            float(self.formulation.size_cost(len(features))),
        )
        return subset

    def prefetch(self, couples: Iterator[Sequence[_Subset]]) -> None:
        """Score the couples' children on several cores, then forget that they were bred.

        The search breeds them again with the same random numbers, and so finds their scores ready.
        """
        if self.threads == 1:
            return
        objective, state, children = self.formulation.objective, random.getstate(), []
        while not self.exhausted and (couple := next(couples, None)):
            children.append(self._take(self._child(*couple)))
            if objective.knows(children[0].features):
                break
        objective.prefetch([child.features for child in children])
        self._taken.difference_update(map(bytes, children))
        random.setstate(state)

    def breed(self, mother: _Subset, father: _Subset) -> _Subset:
        return self.admit(self._child(mother, father))

    def _take(self, subset: _Subset) -> _Subset:
        """Flip bits until the subset is new."""
        while bytes(subset) in self._taken:
            subset[random.randrange(len(subset))] ^= 1
        self._taken.add(bytes(subset))
        return subset

    def _child(self, mother: _Subset, father: _Subset) -> _Subset:
        """Cross uniformly, and flip bits. DEAP's operators draw the same numbers, but slowly."""
        child, draws = _Subset(mother), iter(random.random, None)
        bits, size = np.frombuffer(child, bool), len(child)
        if random.random() < self.search.crossover_rate:
            np.putmask(bits, np.fromiter(draws, float, size) < 0.5, np.frombuffer(father, bool))
        bits ^= np.fromiter(draws, float, size) < self.search.mutation_rate / size
        return child


def _sms_emoa(run: _Run, population: list[_Subset]) -> list[_Subset]:
    """Run a generation: breed one subset at a time, and drop the one that adds least."""
    costs = np.array([subset.costs for subset in population] + [(0.0, 0.0)] * run.search.population)

    def drop_surplus() -> None:
        while len(population) > run.search.population:
            del population[drop_least_contributor(costs[: len(population)])]

    drop_surplus()
    for _ in range(run.search.population):
        if run.exhausted:
            break
        # Most children are dropped at once, so the next few can be bred and scored in advance.
        run.prefetch(tools.selRandom(population, 2) for _ in range(run.threads))
        population.append(run.breed(*tools.selRandom(population, 2)))
        costs[len(population) - 1] = population[-1].costs
        drop_surplus()
    return population


def _nsga2(run: _Run, population: list[_Subset]) -> list[_Subset]:
    """Run a generation: keep the best by rank and crowding, and breed as many again."""
    for subset in population:
        subset.fitness = _Costs(subset.costs)
    parents = tools.selNSGA2(population, min(len(population), run.search.population), nd="log")
    # DEAP's tournament needs a multiple of four entrants, and returns as many winners.
    winners = cycle(tools.selTournamentDCD(4 * parents, 4 * len(parents)))
    couples = [(next(winners), next(winners)) for _ in range(run.search.population)]
    run.prefetch(iter(couples))
    return parents + [run.breed(*couple) for couple in couples if not run.exhausted]


OPTIMIZERS: dict[str, Callable[[_Run, list[_Subset]], list[_Subset]]] = {
    "sms_emoa": _sms_emoa,
    "nsga2": _nsga2,
}
