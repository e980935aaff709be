import moocore
import numpy as np
import pandas as pd
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.indicators.hv import HV
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize
from pymoo.problems.functional import FunctionalProblem

from evoprep.config.loading import load_config
from evoprep.estimators.selector.fronts import SIZES, Formulation, best_within
from evoprep.estimators.selector.objectives import PCALoss, Scoring
from evoprep.estimators.selector.pca import standardized
from evoprep.estimators.selector.search import OPTIMIZERS, Search, evolve
from evoprep.estimators.selector.starts import STARTS
from evoprep.estimators.selector.survival import FAR_CORNER, drop_least_contributor
from evoprep.studies.select.generators import draw_benchmark


@pytest.fixture(scope="module")
def formulate():
    default = load_config({})["select"]
    dataset, _ = draw_benchmark(default["synthetic"], 0, 0)
    X = standardized(np.ascontiguousarray(dataset.rows(dataset.splits[0].train)[0]))
    return lambda width, size="min": Formulation(PCALoss(X[:, :width], None, Scoring(), 0), size)


def scored(formulation, subsets):
    rows = [(len(subset), formulation.objective.score(subset)) for subset in subsets]
    return pd.DataFrame(rows, columns=["size", "score"])


@pytest.fixture(scope="module")
def exact_front(formulate):
    formulation = formulate(20)
    return scored(formulation, formulation.objective.reconstruction.best_of_each_size())


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_comes_close_to_the_exact_front_of_twenty_features(formulate, exact_front, optimizer):
    formulation = formulate(20)
    front = formulation.front(evolve(formulation, "random", Search(optimizer), seed=0))
    rng = np.random.default_rng(0)
    guesses = [np.sort(rng.permutation(20)[: rng.integers(1, 21)]) for _ in range(Search().budget)]
    exact, ours, guessed = map(
        formulation.hypervolume, (exact_front, front, scored(formulation, guesses))
    )
    assert 0 <= exact - ours < min(0.005 * exact, (exact - guessed) / 2)
    assert (front["score"] >= exact_front["score"][front["size"] - 1].to_numpy()).all()


@pytest.mark.parametrize(("optimizer", "peer"), [("sms_emoa", SMSEMOA), ("nsga2", NSGA2)])
def test_reaches_pymoos_hypervolume_on_the_same_budget(formulate, optimizer, peer):
    search, ours, theirs = Search(optimizer, population=30, generations=25), [], []
    for seed in range(4):
        formulation, tried = formulate(40), []

        def loss(bits, formulation=formulation, tried=tried):
            tried.append(np.flatnonzero(bits))
            return formulation.objective.score(tried[-1])

        problem = FunctionalProblem(
            40, [loss, lambda bits: bits.sum() / 40], xl=0, xu=1, vtype=bool
        )
        algorithm = peer(
            pop_size=search.population,
            sampling=BinaryRandomSampling(),
            crossover=UniformCrossover(prob=search.crossover_rate),
            mutation=BitflipMutation(),
            eliminate_duplicates=True,
        )
        minimize(problem, algorithm, ("n_eval", search.budget), seed=seed)
        costs = formulation.costs(scored(formulation, [each for each in tried if len(each)]))
        theirs.append(HV(ref_point=np.ones(2))(costs))
        ours.append(formulation.hypervolume(evolve(formulation, "random", search, seed)))
    assert np.mean(ours) > 0.98 * np.mean(theirs)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("init", ["random", "segmented", "fixed"])
def test_spends_its_budget_on_new_subsets_and_moves_the_right_way(formulate, optimizer, size, init):
    formulation, search = formulate(30, size), Search(optimizer, population=10, generations=10)
    history = evolve(formulation, init, search, seed=0)
    assert history["generation"].value_counts(sort=False).tolist() == [10] * 11
    assert history["features"].nunique() == formulation.objective.n_evaluations == search.budget
    assert history["size"].min() > 0
    assert formulation.hypervolume(history) > formulation.hypervolume(history[:10])
    if size == "max":
        assert history["size"][-10:].mean() > history["size"][:10].mean() + 3


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("init", STARTS)
@pytest.mark.parametrize("width", [2, 7])
def test_a_narrow_table_is_searched_whole(formulate, optimizer, init, width):
    history = evolve(formulate(width), init, Search(optimizer), seed=0)
    assert len(history) == history["features"].nunique() == 2**width - 1


def test_starts_have_their_sizes(formulate):
    objective, rng = formulate(100).objective, np.random.default_rng(0)
    sizes = {name: start(objective, 60, rng).sum(axis=1) for name, start in STARTS.items()}
    assert sizes["random"].mean() == pytest.approx(50, abs=3)
    assert np.sort(sizes["segmented"]).reshape(3, 20).mean(axis=1) == pytest.approx(
        [25, 50, 75], abs=4
    )
    assert sizes["fixed"].tolist() == [1] * 60
    assert sizes["greedy"].tolist() == list(range(1, 101))


@pytest.mark.parametrize(("init", "keeps_up"), [("greedy", True), ("fixed", False)])
def test_only_the_greedy_start_is_never_behind_forward_selection(formulate, init, keeps_up):
    formulation = formulate(60)
    front = formulation.front(evolve(formulation, init, Search(population=10), seed=0))
    order = formulation.objective.forward_order()
    greedy = scored(formulation, [np.sort(order[:size]) for size in range(1, 61)])["score"]
    ours = [best_within(front, formulation.objective, size)["score"] for size in range(1, 61)]
    assert (ours <= greedy).all() == keeps_up


@pytest.mark.parametrize(
    ("losses", "knee"), [([0.9, 0.2, 0.15, 0.1], 2), ([0.4, 0.3, 0.2, 0.1], 4), ([0.5], 1)]
)
def test_the_knee_is_where_the_front_bends_or_else_its_best(formulate, losses, knee):
    front = pd.DataFrame({"size": np.arange(len(losses)) + 1, "score": losses})
    assert formulate(10).knee(front)["size"] == knee


@pytest.mark.parametrize("levels", [3, 12, 1000])
def test_the_subset_that_is_dropped_is_the_one_that_moocore_finds(levels):
    rng = np.random.default_rng(levels)
    for size in rng.integers(1, 40, 200):
        costs = rng.integers(levels, size=(size, 2)) / levels
        if size % 2:  # one long front
            costs = np.sort(costs * [1, -1], axis=0)[rng.permutation(size)] * [1, -1]
        ranks = moocore.pareto_rank(costs)
        (worst,) = np.nonzero(ranks == ranks.max())
        areas = moocore.hv_contributions(costs[worst], [FAR_CORNER] * 2)
        left = np.delete(costs, worst[np.argmin(areas)], axis=0)
        assert drop_least_contributor(costs) == worst[np.argmin(areas)]
        assert (costs[:-1] == left).all()
