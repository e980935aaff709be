"""Features that no scan finds: ratios, sums inside a hinge, deeper interactions.

This is linear genetic programming. An individual is a short list of genes, each of which applies
a function to the result so far and to a weighted column or a constant. All lists have one length,
so NumPy breeds and evaluates a whole population at once, and nothing has to be compiled.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from evoprep.estimators.classifier.modern.features import KNOT_COST, Feature, new_feature
from evoprep.estimators.classifier.modern.scan import ScoreTest, highest
from evoprep.estimators.classifier.modern.softmax import Softmax, standardize
from evoprep.gp.folding import scaled, unstandardized
from evoprep.gp.primitives import SYMBOLS, VARIABLE
from evoprep.gp.programs import ARITY, Tree, combine, constant, variable
from evoprep.models.plain import FUNCTIONS

# The first gene only loads its input. The input -1 is the constant 1.
_GENE = np.dtype([("function", int), ("input", int), ("weight", float)])
_GENES = 4
# Conditions and clipping need no genes, since the scan puts steps and ramps along each feature.
_COMPUTE = {
    "skip": lambda a: a,
    **{name: FUNCTIONS[name] for name in ("add", "sub", "mul", "div", "protected_div")},
    **{name: FUNCTIONS[name] for name in ("abs", "square", "sqrt")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan")},
    **{"exp": np.exp, "log": np.log, "min": np.minimum, "max": np.maximum},
    "power": lambda a, b: a ** np.rint(b),
    "root": lambda a, b: a ** (1 / np.rint(b)),
}
_NAMES = list(_COMPUTE)
_NODES = np.array([0, *(ARITY[SYMBOLS[name]] for name in _NAMES[1:])])  # A gene adds so many.
_BENDS, _POWERS = np.isin(_NAMES, ["min", "max", "abs"]), np.isin(_NAMES, ["power", "root"])

_ROWS = 300  # Individuals evolve on about this many rows, and the best are then judged on all.
_EVEN_SHARE = 0.2  # This share of further rows is drawn with no regard to the model.
_GENERATIONS_PER_RESTART = 12
_TOURNAMENT = 3
_CROSSING, _MUTATION, _NUDGING = 0.2, 0.08, 0.3  # These are the chances for each part of a gene.
_CONSTANTS = 0.15  # This share of new inputs is constant.
_PROPOSALS = 3
_SEARCH_COST = 4.0  # Evolved terms cost extra, so that a plain one wins unless it is clearly worse.
_DAMPING = 1e-3
_RATIO_COLUMNS = 12
# A column joins a ratio only if its highest value is this many times its lowest.
_LEAST_SPREAD = 1.5
_NUDGES = 16


class Breeding(NamedTuple):
    population_size: int
    generations: int
    functions: Sequence[str]
    ratios: bool
    standardize: bool


class Evolution:
    """Restarts of one search for expressions of the columns, while its generations last.

    Columns of two values are left to products, which say the same more plainly. Those with a
    direction are left out, since an expression need not keep to it.
    """

    def __init__(
        self, columns: Sequence[Feature], breeding: Breeding, rng: np.random.Generator
    ) -> None:
        self._columns = columns = [f for f in columns if len(f.levels) > 2 and not f.sign]
        self._breeding, self._rng = breeding, rng
        self._generations = breeding.generations if columns else 0
        self._functions = np.flatnonzero(np.isin(_NAMES, ["skip", *breeding.functions]))
        self._ratios: dict[tuple[Feature, Feature], Feature | None] = {}
        self._origins, self._units = np.reshape([(f.origin, f.unit) for f in columns], (-1, 2)).T
        # A gene's input is (feature.values - mean) / scale.
        self._means, self._scales = -self._origins / self._units, 1 / self._units
        if breeding.standardize and columns:
            real = np.array([feature.clipped[: feature.real_rows] for feature in columns])
            self._means, self._scales = standardize(real)

    def proposals(
        self, used: Sequence[Feature], model: Softmax, price: float, breed: bool
    ) -> list[Feature]:
        """Return ratios and, if ``breed``, evolved features that promise to lower the loss."""
        if not (self._breeding.generations and self._columns):
            return []
        # A row is drawn the more surely the more doubt or error it holds.
        sizes = (np.abs(model.residuals) + model.curvatures).sum(axis=0) + 1e-12
        chances = np.minimum(_ROWS * (sizes / sizes.sum() + _EVEN_SHARE / len(sizes)), 1)
        rows = np.flatnonzero(self._rng.random(len(chances)) < chances)
        test = ScoreTest(model.on(rows, 1 / chances[rows]))
        clipped = np.array([feature.clipped[rows] for feature in self._columns])
        positions = {position for feature in used for position in feature.positions}
        is_used = np.array([feature.positions[0] in positions for feature in self._columns])
        with np.errstate(all="ignore"):
            found = self._best_ratios(is_used, clipped, test)
            if breed and self._generations:
                found += map(self._feature, self._evolve(is_used, clipped, test, price))
        return [feature for feature in found if feature]

    def neighbours(self, feature: Feature, test: ScoreTest) -> list[Feature]:
        """Return an evolved feature with its numbers moved a little, in the best direction."""
        if feature.genes is None:
            return []
        genes = self._nudged(np.tile(feature.genes, (_NUDGES, 1)), chance=1)
        inputs = self._inputs(np.array([column.clipped for column in self._columns]))
        with np.errstate(all="ignore"):
            best = highest(test.gains(_outputs(genes, inputs)), 1)[0]
            # The test cannot tell a step from its opposite.
            genes[best - 1]["weight"] = 2 * feature.genes["weight"] - genes[best]["weight"]
            return [found for at in (best, best - 1) if (found := self._feature(genes[at]))]

    def _random(self, is_used: np.ndarray) -> np.ndarray:
        """Return a random population, which prefers the columns that the model uses."""
        genes = np.empty(shape := (self._breeding.population_size, _GENES), _GENE)
        chances = is_used + (is_used.sum() + 1) / (4 * len(is_used))
        genes["function"] = self._rng.choice(self._functions, shape)
        genes["input"] = self._rng.choice(len(is_used), shape, p=chances / chances.sum())
        genes["input"][:, 1:][self._rng.random(shape)[:, 1:] < _CONSTANTS] = -1
        signs, constants = self._rng.choice([-1, 1], shape), self._rng.uniform(-2, 2, shape)
        genes["weight"] = np.where(genes["input"] < 0, constants, signs)
        return genes

    def _nudged(self, genes: np.ndarray, chance: float = _NUDGING) -> np.ndarray:
        sizes = 0.5 ** self._rng.integers(2, 6, genes.shape)
        sizes *= self._rng.random(genes.shape) < chance
        genes["weight"] += sizes * self._rng.normal(size=genes.shape)
        return genes

    def _evolve(
        self, is_used: np.ndarray, clipped: np.ndarray, test: ScoreTest, price: float
    ) -> list[np.ndarray]:
        """Return the most promising individuals of different lengths."""
        generations = min(_GENERATIONS_PER_RESTART, self._generations)
        self._generations -= generations
        inputs, genes, rng = self._inputs(clipped), self._random(is_used), self._rng
        bends = self._functions[_BENDS[self._functions]]
        if len(bends) and "add" in self._breeding.functions:
            # Half start as bent sums, since a sum gains nothing until it is bent.
            sums = genes["function"][::2]
            sums[:, 1:], sums[::2, 2] = _NAMES.index("add"), _NAMES.index("skip")
            sums[:, -1] = rng.choice(bends, len(sums))
            genes["input"][::2, -1], genes["weight"][::2, -1] = -1, rng.uniform(-1, 1, len(sums))
        leaders: dict[int, tuple[float, np.ndarray]] = {}
        for _ in range(generations + 1):
            genes["input"][:, 0] %= len(is_used)
            genes["input"][:, 1:][_POWERS[genes["function"][:, 1:]]] = -1
            outputs = _outputs(genes, inputs)
            gains = test.gains(outputs - outputs.mean(axis=1, keepdims=True), _DAMPING)
            # Individuals that differ only by rounding must tie.
            gains = np.where(np.isfinite(gains), gains, 0.0).astype(np.float32)
            profits, lengths = gains - price * self._costs(genes), _lengths(genes)
            for length in np.unique(lengths[profits > 0]).tolist():
                best = np.where(lengths == length, profits, 0).argmax()
                if profits[best] > leaders.get(length, (0,))[0]:
                    leaders[length] = profits[best], genes[best].copy()
            rivals = rng.integers(len(genes), size=(2, len(genes), _TOURNAMENT))
            winners = np.take_along_axis(rivals, profits[rivals].argmax(2)[..., None], 2)[..., 0]
            elite, (genes, donors) = genes[profits.argmax()], genes[winners]
            np.copyto(genes, donors, where=rng.random(genes.shape) < _CROSSING)
            fresh = self._random(is_used)
            for part in "function", "input", "weight":
                np.copyto(genes[part], fresh[part], where=rng.random(genes.shape) < _MUTATION)
            self._nudged(genes)[0] = elite
        return [best for _, best in sorted(leaders.values(), key=lambda x: -x[0])[:_PROPOSALS]]

    def _inputs(self, values: np.ndarray) -> np.ndarray:
        inputs = (values - self._means[:, None]) / self._scales[:, None]
        return np.vstack([inputs, np.ones(values.shape[1])])

    def _costs(self, genes: np.ndarray) -> np.ndarray:
        functions = genes["function"][:, 1:]
        read = np.where(_NODES[functions] == 2, genes["input"][:, 1:], -1)
        read = np.sort(np.column_stack([genes["input"][:, 0], read]), axis=1)
        columns = (read >= 0).sum(axis=1)
        # No one can tell what a column does in a maximum of a maximum, or in two places at once,
        # and ramps bend a single column better.
        unwanted = (_BENDS[functions].sum(axis=1) + (columns == 1) > 1) | (_lengths(genes) == 1)
        unwanted |= ((read[:, 1:] == read[:, :-1]) & (read[:, 1:] >= 0)).any(axis=1)
        names = columns * self._columns[0].cost
        return np.where(unwanted, np.inf, _SEARCH_COST + names + KNOT_COST * _lengths(genes))

    def _feature(self, genes: np.ndarray) -> Feature | None:
        """Turn an individual into a feature, with a tree in the columns' own units."""
        centres, spreads = self._origins + self._units * self._means, self._units * self._scales
        core, shift = unstandardized(_tree(genes), centres, spreads)
        if core is None or not np.isfinite([shift, *core["value"]]).all():
            return None
        for node in core:
            if node["symbol"] == VARIABLE:
                column = self._columns[node["feature"]].tree[0]
                node["feature"], node["value"] = column["feature"], node["value"] * column["value"]
        values = _outputs(genes[None], self._inputs(np.array([f.values for f in self._columns])))
        cost = self._costs(genes[None]).item()
        feature = new_feature(core, values[0], self._columns[0].real_rows, cost, genes=genes)
        return feature and _with_plain_first_column(replace(feature, origin=feature.origin - shift))

    def _best_ratios(
        self, is_used: np.ndarray, clipped: np.ndarray, test: ScoreTest
    ) -> list[Feature | None]:
        """Try each pair of some positive columns, first those that the terms use."""
        positive = (self._origins > 0) & (self._units > (_LEAST_SPREAD - 1) * self._origins)
        places = sorted(np.flatnonzero(positive).tolist(), key=lambda place: not is_used[place])
        pairs = list(permutations(places[:_RATIO_COLUMNS], 2))
        if not (pairs and self._breeding.ratios):
            return []
        sizes = clipped + (self._origins / self._units)[:, None]
        gains = test.gains(np.divide(*sizes[np.transpose(pairs)]))
        return [self._ratio(*pairs[index]) for index in highest(gains, _PROPOSALS)]

    def _ratio(self, numerator: int, denominator: int) -> Feature | None:
        top, bottom = pair = self._columns[numerator], self._columns[denominator]
        if pair not in self._ratios:
            values = np.divide(*(f.origin + f.unit * f.values for f in pair))
            tree = combine("div", top.tree, bottom.tree)
            cost = _SEARCH_COST + top.cost + bottom.cost + KNOT_COST
            self._ratios[pair] = new_feature(tree, values, top.real_rows, cost)
        return self._ratios[pair]


def _lengths(genes: np.ndarray) -> np.ndarray:
    return 1 + _NODES[genes["function"][:, 1:]].sum(axis=1)


def _outputs(genes: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """Return a row of values for each individual."""
    values = inputs[genes["input"][:, 0]] * genes["weight"][:, :1]
    for step in genes.T[1:]:
        for function in set(step["function"].tolist()) - {0}:
            own = np.flatnonzero(step["function"] == function)
            arguments = [values[own]]
            if _NODES[function] == 2:
                arguments.append(inputs[step["input"][own]] * step["weight"][own, None])
            values[own] = _COMPUTE[_NAMES[function]](*arguments)
    return values


def _tree(genes: np.ndarray) -> Tree:
    (_, first, weight), *rest = genes.tolist()
    tree = variable(first, weight)
    for function, place, weight in rest:
        if function:
            leaf = constant(weight) if place < 0 else variable(place, weight)
            tree = combine(_NAMES[function], *(tree, leaf)[: _NODES[function]])
    return tree


def _with_plain_first_column(feature: Feature) -> Feature:
    """Scale a feature so that it is in the units of its first column, if that takes no node."""
    weight = abs(feature.tree["value"][feature.tree["symbol"] == VARIABLE][0])
    if not 1e-30 < weight < 1e30:
        return feature
    if len(tree := scaled(feature.tree, 1 / weight)) > len(feature.tree):
        return feature
    return replace(feature, tree=tree, origin=feature.origin / weight, unit=feature.unit / weight)
