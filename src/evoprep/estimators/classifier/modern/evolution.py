"""Features that no scan finds: ratios, sums inside a hinge, deeper interactions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import permutations
from typing import NamedTuple

import numpy as np

from evoprep.core.jit import in_place
from evoprep.core.rng import new_rng
from evoprep.estimators.classifier.modern.features import KNOT_COST, Feature, new_feature
from evoprep.estimators.classifier.modern.scan import ScoreTest, highest
from evoprep.estimators.classifier.modern.softmax import Softmax, standardize
from evoprep.estimators.classifier.modern.terms import Factor, Term
from evoprep.gp.breeding import Breeding, breed
from evoprep.gp.folding import scaled, unstandardized
from evoprep.gp.grammar import new_grammar
from evoprep.gp.interpreter import evaluate, new_tape, to_columns, write_outputs
from evoprep.gp.primitives import SYMBOLS, VARIABLE
from evoprep.gp.programs import Tree, combine, constant, new_trees, trimmed, variable

_LENGTH = 7
_CONSTANT_RANGE = 2.0  # The unit is a column's standard deviation.
_ROWS = 400  # Trees evolve on about this many rows, and the best are then judged on all.
_EVEN_SHARE = 0.2  # This share of further rows is drawn with no regard to the model.
_GENERATIONS_PER_RESTART = 15
_BREEDING = Breeding(elites=1, tournament_size=3, internal_point_rate=0.7, mutation_rate=0.6)
_PROPOSALS = 3
_NODE_COST = KNOT_COST
_BENDS = np.isin(list(SYMBOLS), ["min", "max", "abs", "clip"])
_SEARCH_COST = 4.0  # Evolved terms cost extra, so that a plain one wins unless it is clearly worse.
_DAMPING = 1e-3
_RATIO_COLUMNS = 12
# A column joins a ratio only if its highest value is this many times its lowest.
_LEAST_SPREAD = 1.5
_NUDGES = 4

_breed = in_place(breed)


class Budget(NamedTuple):
    population_size: int
    generations: int


class Evolution:
    """Restarts of one search for trees of the columns, while its generations last.

    Columns of two values are left to products, which say the same more plainly.
    """

    def __init__(
        self,
        columns: Sequence[Feature],
        functions: Sequence[str],
        ratios: bool,
        budget: Budget,
        standard_units: bool,
        rng: np.random.Generator,
    ) -> None:
        self._columns = columns = [feature for feature in columns if len(feature.levels) > 2]
        self._rng, self._state = rng, new_rng(int(rng.integers(2**63)))
        self._trees: dict[Feature, Tree] = {}  # Each evolved feature is a tree of the inputs.
        self._ratios: dict[tuple[Feature, Feature], Feature | None] = {}
        self._population_size, self._generations = budget
        if not columns:
            self._generations = 0
            return
        self._grammar = new_grammar(
            functions,
            len(columns),
            max_length=_LENGTH,
            max_depth=_LENGTH,
            constant_range=_CONSTANT_RANGE,
            weight_spread=1.0,
        )
        self._origins, self._units = np.array([(f.origin, f.unit) for f in columns]).T
        self._positive = (self._origins > 0) & (self._units > (_LEAST_SPREAD - 1) * self._origins)
        self._positive &= ratios
        # A tree's input is (feature.values - mean) / scale.
        self._means, self._scales = -self._origins / self._units, 1 / self._units
        if standard_units:
            self._means, self._scales = standardize(np.array([f.clipped for f in columns]))

    def proposals(self, terms: Sequence[Term], model: Softmax, price: float) -> list[Feature]:
        """Return features that promise to lower the model's loss."""
        if not self._generations:
            return []
        # A row is drawn the more surely the more doubt or error it holds.
        sizes = (np.abs(model.residuals) + model.curvatures).sum(axis=0) + 1e-12
        counted = model.task.weights > 0
        chances = np.minimum(_ROWS * (sizes / sizes.sum() + _EVEN_SHARE / counted.sum()), 1)
        rows = np.flatnonzero((self._rng.random(len(chances)) < chances) & counted)
        score_test = ScoreTest(model.on(rows, 1 / chances[rows]))
        clipped = np.array([feature.clipped[rows] for feature in self._columns])
        inputs = (clipped - self._means[:, None]) / self._scales[:, None]
        with np.errstate(all="ignore"):
            trees = self._evolve(self._seeds(terms), inputs, score_test, price)
        found = [*map(self._feature, trees), *self._best_ratios(terms, clipped, score_test)]
        return [feature for feature in found if feature]

    def neighbours(self, feature: Feature) -> list[Feature]:
        """Return an evolved feature with each of some of its numbers changed a little."""
        if (tree := self._trees.get(feature)) is None:
            return []
        found = []
        for leaf in self._rng.permutation(np.flatnonzero(tree["length"] == 1))[:_NUDGES]:
            nudged = tree.copy()
            nudged["value"][leaf] += (self._rng.random() - 0.5) / (1 << self._rng.integers(4))
            found.append(self._feature(nudged))
        return [feature for feature in found if feature]

    def _seeds(self, terms: Sequence[Term]) -> list[Tree]:
        """Return trees like the terms, and hinges of sums of their columns."""
        places = {feature: place for place, feature in enumerate(self._columns)}

        def hinge(factor: Factor) -> Tree:
            place, knot = places[factor.feature], factor.low if factor.rising else factor.high
            if factor.is_whole:
                return variable(place)
            knot = (knot - self._means[place]) / self._scales[place]
            return combine("max" if factor.rising else "min", variable(place), constant(knot))

        factors = [factor for term in terms for factor in term]
        seeds = [self._trees[f.feature] for f in factors if f.feature in self._trees]
        plain = [term for term in terms if all(factor.feature in places for factor in term)]
        seeds += [reduce(partial(combine, "mul"), map(hinge, term)) for term in plain]
        used = [places[factor.feature] for factor in factors if factor.feature in places]
        for number in range(self._population_size // 3 if used else 0):
            first, *rest = dict.fromkeys(self._rng.choice(used, 2 + number % 2).tolist())
            others = [variable(place, 1 - 2 * int(self._rng.integers(2))) for place in rest]
            total = reduce(partial(combine, "add"), others, variable(first))
            knot = 2 * self._rng.random() - 1
            bent = ("abs", total) if abs(knot) < 0.25 else ("max", total, constant(knot))
            seeds.append(combine(*bent))
        symbols = self._grammar.symbols
        legal = [t for t in seeds if all(symbols >> symbol & 1 for symbol in t["symbol"].tolist())]
        return [tree for tree in legal if len(tree) <= _LENGTH][: self._population_size // 2]

    def _costs(self, trees: np.ndarray) -> np.ndarray:
        within = np.arange(trees.shape[-1]) < trees["length"][..., :1]
        names = (trees["symbol"] == VARIABLE) * self._columns[0].cost
        bends = (_BENDS.take(trees["symbol"], mode="clip") & within).sum(axis=-1)
        read = np.where((trees["symbol"] == VARIABLE) & within, trees["feature"], -1)
        one_column = ((read < 0) | (read == read.max(axis=-1, keepdims=True))).all(axis=-1)
        # No one can tell what a column does in a maximum of a maximum, and ramps bend one better.
        unwanted = bends + one_column > 1
        costs = _SEARCH_COST + ((names + _NODE_COST) * within).sum(axis=-1)
        return np.where(unwanted, np.inf, costs)

    def _evolve(
        self, seeds: list[Tree], inputs: np.ndarray, score_test: ScoreTest, price: float
    ) -> list[Tree]:
        """Return the most promising trees of different lengths."""
        generations = min(_GENERATIONS_PER_RESTART, self._generations)
        self._generations -= generations
        trees, parents = new_trees(2, self._population_size, _LENGTH)
        spare, tape = new_trees(2, _LENGTH), new_tape(self._grammar.symbols)
        columns = to_columns(inputs.T)
        outputs = np.empty((len(trees), inputs.shape[1]))
        best_trees, best_profits = new_trees(_LENGTH + 1, _LENGTH), np.zeros(_LENGTH + 1)
        _breed(self._state, self._grammar, _BREEDING, parents, np.empty(0), trees, spare)
        for tree, seed in zip(trees, seeds, strict=False):
            tree[: len(seed)] = seed
        for generation in range(generations + 1):
            write_outputs(tape, trees, columns, outputs)
            outputs -= outputs.mean(axis=1, keepdims=True)
            gains = score_test.gains(outputs, _DAMPING)
            # Trees that differ only by rounding must tie.
            gains = np.where(np.isfinite(gains), gains, 0.0).astype(np.float32)
            profits, lengths = gains - price * self._costs(trees), trees["length"][:, 0]
            for index in np.flatnonzero((profits > best_profits[lengths]) & (lengths > 1)):
                if profits[index] > best_profits[lengths[index]]:
                    best_profits[lengths[index]] = profits[index]
                    best_trees[lengths[index]] = trees[index]
            if generation < generations:
                trees, parents = parents, trees
                _breed(self._state, self._grammar, _BREEDING, parents, -profits, trees, spare)
        lengths = highest(best_profits, _PROPOSALS)
        return [trimmed(best_trees[length]) for length in lengths if best_profits[length] > 0]

    def _feature(self, tree: Tree) -> Feature | None:
        """Turn a tree of the inputs into a feature, with a tree in the columns' own units."""
        centres, spreads = self._origins + self._units * self._means, self._units * self._scales
        core, shift = unstandardized(tree, centres, spreads)
        if core is None or len(core) == 1:
            return None
        local = tree.copy()
        used, local["feature"] = np.unique(tree["feature"], return_inverse=True)
        inputs = np.array([self._columns[place].values for place in used]).T
        values = evaluate([local], (inputs - self._means[used]) / self._scales[used])[:, 0]
        for node in core:
            if node["symbol"] == VARIABLE:
                column = self._columns[node["feature"]].tree[0]
                node["feature"], node["value"] = column["feature"], node["value"] * column["value"]
        feature = new_feature(core, values, self._columns[0].real_rows, float(self._costs(tree)))
        if feature is None or not np.isfinite([shift, *core["value"]]).all():
            return None
        feature = _with_plain_first_column(replace(feature, origin=feature.origin - shift))
        self._trees[feature] = tree
        return feature

    def _best_ratios(
        self, terms: Sequence[Term], clipped: np.ndarray, score_test: ScoreTest
    ) -> list[Feature | None]:
        """Try each pair of some positive columns, first those that the terms use."""
        used = {factor.feature for term in terms for factor in term}
        positive = np.flatnonzero(self._positive).tolist()
        places = sorted(positive, key=lambda place: self._columns[place] not in used)
        pairs = list(permutations(places[:_RATIO_COLUMNS], 2))
        if not pairs:
            return []
        sizes = clipped + (self._origins / self._units)[:, None]
        gains = score_test.gains(np.array([sizes[a] / sizes[b] for a, b in pairs]))
        return [self._ratio(*pairs[index]) for index in highest(gains, _PROPOSALS)]

    def _ratio(self, numerator: int, denominator: int) -> Feature | None:
        top, bottom = pair = self._columns[numerator], self._columns[denominator]
        if pair not in self._ratios:
            tree = combine("div", top.tree, bottom.tree)
            with np.errstate(all="ignore"):
                values = np.divide(*(f.origin + f.unit * f.values for f in pair))
            cost = _SEARCH_COST + top.cost + bottom.cost + _NODE_COST
            self._ratios[pair] = new_feature(tree, values, top.real_rows, cost)
        return self._ratios[pair]


def _with_plain_first_column(feature: Feature) -> Feature:
    """Scale a feature so that it is in the units of its first column, if that takes no node."""
    weight = abs(feature.tree["value"][feature.tree["symbol"] == VARIABLE][0])
    if not 1e-30 < weight < 1e30:
        return feature
    if len(tree := scaled(feature.tree, 1 / weight)) > len(feature.tree):
        return feature
    return replace(feature, tree=tree, origin=feature.origin / weight, unit=feature.unit / weight)
