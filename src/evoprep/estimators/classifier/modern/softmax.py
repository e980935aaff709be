"""Ridge logistic regression for two or more classes, with its penalty set by the evidence.

Arrays have the table's rows along their last axis. Two classes have one score, the log-odds of
the second; more classes have a score each. Losses are sums over the rows, in nats.
"""

from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import lsq_linear

from evoprep.estimators.groups import group_sums

_INTERCEPT_PRECISION = 1e-2
_USUAL_SQUARE = 0.1  # Before any row is seen, a coefficient's square is expected to be this.
_TOLERANCE = 0.01
_MAX_STEPS = 40
_MAX_HALVINGS = 20
_REFRESH = 8  # The Hessian is computed anew after this many steps.
_LONGEST_STEP = 8.0  # One row can ask for no larger change of its score.
_BLOCK_ROWS = 8192
_THINNING = 7


class Task(NamedTuple):
    targets: np.ndarray  # Each score has a row, with each table row's probability of that class.
    weights: np.ndarray
    offsets: np.ndarray | float = 0.0  # They are added to the scores.


def labelled(y: np.ndarray, classes: int, weights: np.ndarray) -> Task:
    return Task((y == np.arange(classes == 2, classes)[:, None]).astype(float), weights)


def softmax(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each score's probability, and the log of what the exponentials were divided by."""
    binary = len(scores) == 1
    top = np.maximum(scores[0], 0) if binary else scores.max(axis=0)
    odds = np.exp(scores - top)
    total = odds[0] + np.exp(-top) if binary else odds.sum(axis=0)
    return odds / total, top + np.log(total)


def log_loss(scores: np.ndarray, task: Task, normalisers: np.ndarray | None = None) -> float:
    """``normalisers`` are the second result of ``softmax``, if that is known."""
    normalisers = softmax(scores)[1] if normalisers is None else normalisers
    return float(task.weights @ (normalisers - np.einsum("ij,ij->j", task.targets, scores)))


def weighted_grams(design: np.ndarray, curvatures: np.ndarray) -> np.ndarray:
    """Return the design's inner products under each row of weights."""
    grams = np.zeros((len(curvatures), len(design), len(design)))
    if len(grams) > 2:
        # Of many classes, each is in doubt on few rows. Some of the others stand for them all.
        settled = curvatures < curvatures.mean(axis=1, keepdims=True) * (0.5 - 1 / len(grams))
        stand_ins = _THINNING * (np.arange(design.shape[1]) % _THINNING == 0)
        curvatures = curvatures * np.where(settled, stand_ins, 1)
    for gram, weights in zip(grams, curvatures, strict=True):
        rows = np.flatnonzero(weights)
        for start in range(0, len(rows), _BLOCK_ROWS):
            block = rows[start : start + _BLOCK_ROWS]
            weighted = design.take(block, axis=1)
            weighted *= np.sqrt(weights[block])
            gram += weighted @ weighted.T
    return grams


@dataclass(frozen=True, eq=False)
class Softmax:
    """A model at given coefficients. The design's first row is the intercept's ones."""

    design: np.ndarray
    coefficients: np.ndarray  # Each score has a row.
    precision: float  # It is that of each coefficient's normal prior.
    task: Task
    signs: np.ndarray  # With two classes, 1 or -1 keeps a coefficient on that side of zero.

    @cached_property
    def precisions(self) -> np.ndarray:
        return precisions(self.precision, len(self.design))

    @cached_property
    def scores(self) -> np.ndarray:
        return self.coefficients @ self.design + self.task.offsets

    @cached_property
    def _softmax(self) -> tuple[np.ndarray, np.ndarray]:
        return softmax(self.scores)

    @property
    def chances(self) -> np.ndarray:
        return self._softmax[0]

    @cached_property
    def loss(self) -> float:
        """The log loss plus the prior's penalty."""
        penalty = float((self.precisions * self.coefficients**2).sum()) / 2
        return log_loss(self.scores, self.task, self._softmax[1]) + penalty

    @cached_property
    def residuals(self) -> np.ndarray:
        return self.task.weights * (self.task.targets - self.chances)

    @cached_property
    def curvatures(self) -> np.ndarray:
        """Each score's second derivatives. Those between two scores are left out throughout.

        A row that the model is sure of and wrong about has almost none, and would promise any gain.
        """
        exact = self.task.weights * self.chances * (1 - self.chances)
        return np.maximum(exact, np.abs(self.residuals) / _LONGEST_STEP)

    @cached_property
    def _descent(self) -> np.ndarray:
        return self.residuals @ self.design.T - self.precisions * self.coefficients

    @cached_property
    def covariances(self) -> np.ndarray:
        """Of each score's coefficients, in Laplace's approximation."""
        hessians = weighted_grams(self.design, self.curvatures) + np.diag(self.precisions)
        return np.linalg.inv(hessians)

    def fitted(self, estimate: np.ndarray | None = None) -> Self:
        """Minimise the loss by L-BFGS, which starts from the covariances or an estimate of them."""
        model, is_bounded = self._within_signs(self.coefficients), self.signs.any()
        covariances = model.covariances if estimate is None else estimate
        memory: list[tuple[np.ndarray, np.ndarray, float]] = []
        for steps in range(1, _MAX_STEPS):
            if is_bounded:
                step = model._bounded_newton_step()
            else:
                step = _quasi_newton_step(model._descent, covariances, memory)
            if not np.vdot(step, model._descent) / 2 > _TOLERANCE * len(step):
                break
            for _ in range(_MAX_HALVINGS):
                trial = model._within_signs(model.coefficients + step)
                if trial.loss < model.loss:
                    break
                step = step / 2
            else:
                break
            change = model._descent - trial._descent
            if (curvature := float(np.vdot(step, change))) > 0:
                memory.append((step, change, curvature))
            model = trial
            if steps % _REFRESH == 0:
                covariances, memory = model.covariances, []
        return model

    def _within_signs(self, coefficients: np.ndarray) -> Self:
        if (wrong := coefficients * self.signs < 0).any():
            coefficients = np.where(wrong, 0.0, coefficients)
        return (
            self if coefficients is self.coefficients else replace(self, coefficients=coefficients)
        )

    def _bounded_newton_step(self) -> np.ndarray:
        """Minimise the loss's quadratic approximation without crossing zero against a sign."""
        root, start = np.linalg.cholesky(self.covariances[0]), self.coefficients[0]
        bounds = np.where(self.signs > 0, -start, -np.inf), np.where(self.signs < 0, -start, np.inf)
        return lsq_linear(np.linalg.inv(root), self._descent[0] @ root, bounds, "bvls").x[None]

    def with_evident_precision(self) -> Self:
        """Update the precision by MacKay's rule, which raises the evidence, and fit again."""
        variances = np.diagonal(self.covariances, axis1=1, axis2=2)[:, 1:]
        free = 1 - 1 / len(variances) if len(variances) > 1 else 1
        determined = free * (1 - self.precision * variances).sum()
        squares = (self.coefficients[:, 1:] ** 2).sum()
        precision = float((determined + 1) / (squares + _USUAL_SQUARE))
        return replace(self, precision=precision).fitted(self.covariances)

    def on(self, rows: np.ndarray, factors: np.ndarray | float = 1.0) -> Self:
        """Return the fit to some of the rows, with their weights multiplied."""
        task = Task(self.task.targets.take(rows, axis=1), self.task.weights[rows] * factors)
        return replace(self, design=self.design.take(rows, axis=1), task=task).fitted()

    def worth(self, terms: Sequence[int]) -> float:
        """Estimate by Wald's test how far the loss would rise without the terms at these places."""
        at = np.add(terms, 1)
        weights = self.coefficients[:, at, None]
        return np.vdot(weights, np.linalg.solve(self.covariances[:, at[:, None], at], weights)) / 2

    def keeping(self, terms: np.ndarray) -> Self:
        """Return the fit of only the terms at these places."""
        at = np.append(0, terms + 1)
        kept = replace(self, design=self.design[at], signs=self.signs[at])
        # Weights that balanced the dropped ones can be a worse start than none.
        starts = (
            replace(kept, coefficients=share * self.coefficients[:, at]) for share in (1, 0.5)
        )
        return min(starts, key=lambda start: start.loss).fitted()

    def narrowed(self, reads: Sequence[Set[Hashable]], size: int) -> tuple[np.ndarray, Self]:
        """Drop the terms of the least useful columns until ``size`` are left, and fit the rest.

        ``reads`` has each term's columns. Return the places of the terms that stay, and the fit.
        """
        staying, model = np.arange(len(reads)), self
        while True:
            places: dict[Hashable, list[int]] = {}
            for place, term in enumerate(staying.tolist()):
                for column in sorted(reads[term], key=str):
                    places.setdefault(column, []).append(place)
            if len(places) <= size:
                return staying, model
            ranked = sorted(places.values(), key=model.worth)
            # Dropping a tenth of the excess at a time keeps a wide table quick.
            options = [list(chain(*ranked[: 1 + (len(places) - size) // 10]))]
            # Wald's test rates the columns of a strong product alike, so a refit must choose.
            options += [each for each in ranked[1:3] if set(each) & set(ranked[0])]
            kept = [np.delete(np.arange(len(staying)), option) for option in options]
            fits = ((staying[each], model.keeping(each)) for each in kept)
            staying, model = min(fits, key=lambda fit: fit[1].loss)

    def held_out_scores(self, groups: np.ndarray | None = None) -> np.ndarray:
        """Estimate each row's scores had it, or its group, been left out, by one Newton step."""
        if groups is not None:
            pulls, leverages = (self._pulls(v, groups) for v in (self.residuals, self.curvatures))
            return self.scores - pulls / (1 - leverages.clip(0, 0.9))
        spreads = np.array([(each @ self.design * self.design).sum(0) for each in self.covariances])
        leverages = np.minimum(spreads * self.curvatures, 0.9)
        return self.scores - self.residuals * spreads / (1 - leverages)

    def _pulls(self, forces: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Return how far these forces on the rows of its group move each row's scores."""
        sums = (group_sums(self.design * each, groups) for each in forces)
        moves = map(np.matmul, self.covariances, sums)
        return np.array([(each[:, groups] * self.design).sum(axis=0) for each in moves])


def precisions(precision: float, count: int) -> np.ndarray:
    return np.array([_INTERCEPT_PRECISION] + [precision] * (count - 1))


def _quasi_newton_step(
    descent: np.ndarray, covariances: np.ndarray, memory: list[tuple[np.ndarray, np.ndarray, float]]
) -> np.ndarray:
    shares = []
    for step, change, curvature in reversed(memory):
        shares.append(np.vdot(step, descent) / curvature)
        descent = descent - shares[-1] * change
    result = (covariances @ descent[:, :, None])[:, :, 0]
    if len(result) > 1:  # What all scores have in common changes no probability.
        result -= result.mean(axis=0)
    for step, change, curvature in memory:
        result += (shares.pop() - np.vdot(change, result) / curvature) * step
    return result


def standardize(values: np.ndarray, least: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Centre each row and divide it by its deviation, or by ``least``, in place; return both."""
    means = values.mean(axis=1)
    values -= means[:, None]
    scales = np.maximum(np.sqrt(np.vecdot(values, values) / values.shape[1]), least)
    scales[scales <= 1e-12 * np.abs(means)] = 1.0
    values *= 1 / scales[:, None]
    return means, scales


def with_intercept(design: np.ndarray) -> np.ndarray:
    return np.vstack([np.ones(design.shape[1]), design])


def fit_softmax(
    design: np.ndarray, task: Task, precision: float = 1.0, signs: np.ndarray | None = None
) -> Softmax:
    """Fit a model, starting from the classes' shares."""
    start = np.zeros((len(task.targets), len(design)))
    shares = (task.targets @ task.weights / task.weights.sum()).clip(1e-6, 1 - 1e-6)
    start[:, 0] = np.log(shares) - (np.log1p(-shares) if len(start) == 1 else np.log(shares).mean())
    signs = np.zeros(len(design)) if signs is None else signs
    return Softmax(design, start, precision, task, signs).fitted()
