"""Ridge logistic regression for two or more classes, with its penalty set by the evidence.

Arrays have the table's rows along their last axis. Two classes have one score, the log-odds of
the second; more classes have a score each. Losses are sums over the rows, in nats.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from evoprep.estimators.groups import group_sums
from evoprep.gp.numerics import exp, inner, log, matmul, whitener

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
    odds = exp(scores - top)
    total = odds[0] + exp(-top) if binary else odds.sum(axis=0)
    return odds / total, top + log(total)


def log_loss(scores: np.ndarray, task: Task, normalisers: np.ndarray | None = None) -> float:
    """``normalisers`` are the second result of ``softmax``, if that is known."""
    normalisers = softmax(scores)[1] if normalisers is None else normalisers
    return float((task.weights * (normalisers - (task.targets * scores).sum(axis=0))).sum())


def weighted_grams(design: np.ndarray, curvatures: np.ndarray) -> np.ndarray:
    """Return the design's inner products under each row of weights."""
    grams = np.zeros((len(curvatures), len(design), len(design)))
    # Of many classes, each is in doubt on few rows. Some of the others stand for them all.
    settled = curvatures < curvatures.mean(axis=1, keepdims=True) * max(0.5 - 1 / len(grams), 0)
    stand_ins = _THINNING * (np.arange(design.shape[1]) % _THINNING == 0)
    for gram, weights in zip(grams, curvatures * np.where(settled, stand_ins, 1), strict=True):
        rows = np.flatnonzero(weights)
        for block in np.split(rows, range(_BLOCK_ROWS, len(rows), _BLOCK_ROWS)):
            weighted = design.take(block, axis=1)
            weighted *= np.sqrt(weights[block])
            gram += inner(weighted, weighted)
    return grams


@dataclass(frozen=True, eq=False)
class Softmax:
    """A model at given coefficients. The design's first row is the intercept's ones."""

    design: np.ndarray
    coefficients: np.ndarray  # Each score has a row.
    precision: float  # It is that of each coefficient's normal prior.
    task: Task

    @cached_property
    def precisions(self) -> np.ndarray:
        return precisions(self.precision, len(self.design))

    @cached_property
    def scores(self) -> np.ndarray:
        return matmul(self.coefficients, self.design) + self.task.offsets

    @cached_property
    def _softmax(self) -> tuple[np.ndarray, np.ndarray]:
        return softmax(self.scores)

    @cached_property
    def loss(self) -> float:
        """The log loss plus the prior's penalty."""
        penalty = float((self.precisions * self.coefficients**2).sum()) / 2
        return log_loss(self.scores, self.task, self._softmax[1]) + penalty

    @cached_property
    def residuals(self) -> np.ndarray:
        return self.task.weights * (self.task.targets - self._softmax[0])

    @cached_property
    def curvatures(self) -> np.ndarray:
        """Each score's second derivatives. Those between two scores are left out throughout.

        A row that the model is sure of and wrong about has almost none, and would promise any gain.
        """
        exact = self.task.weights * self._softmax[0] * (1 - self._softmax[0])
        return np.maximum(exact, np.abs(self.residuals) / _LONGEST_STEP)

    @cached_property
    def _descent(self) -> np.ndarray:
        return inner(self.residuals, self.design) - self.precisions * self.coefficients

    @cached_property
    def covariances(self) -> np.ndarray:
        """Of each score's coefficients, in Laplace's approximation."""
        hessians = weighted_grams(self.design, self.curvatures) + np.diag(self.precisions)
        factors = (np.ascontiguousarray(whitener(hessian).T) for hessian in hessians)
        return np.array([inner(factor, factor) for factor in factors])

    def fitted(self, estimate: np.ndarray | None = None) -> Self:
        """Minimise the loss by L-BFGS, which starts from the covariances or an estimate of them."""
        model, covariances = self, self.covariances if estimate is None else estimate
        memory: list[tuple[np.ndarray, np.ndarray, float]] = []
        for steps in range(1, _MAX_STEPS):
            step = _quasi_newton_step(model._descent, covariances, memory)
            if not (step * model._descent).sum() / 2 > _TOLERANCE * len(step):
                break
            for _ in range(_MAX_HALVINGS):
                trial = replace(model, coefficients=model.coefficients + step)
                if trial.loss < model.loss:
                    break
                step = step / 2
            else:
                break
            change = model._descent - trial._descent
            if (curvature := float((step * change).sum())) > 0:
                memory.append((step, change, curvature))
            model = trial
            if steps % _REFRESH == 0:
                covariances, memory = model.covariances, []
        return model

    def with_evident_precision(self) -> Self:
        """Update the precision by MacKay's rule, which raises the evidence, and fit again."""
        variances = np.diagonal(self.covariances, axis1=1, axis2=2)[:, 1:]
        free = 1 - 1 / len(variances) if len(variances) > 1 else 1
        determined = free * (1 - self.precision * variances).sum()
        squares = (self.coefficients[:, 1:] ** 2).sum()
        precision = float((determined + 1) / (squares + _USUAL_SQUARE))
        return replace(self, precision=precision).fitted(self.covariances)

    def on(self, rows: np.ndarray, factors: np.ndarray) -> Self:
        """Return the fit to some of the rows, with their weights multiplied."""
        task = Task(self.task.targets.take(rows, axis=1), self.task.weights[rows] * factors)
        return replace(self, design=self.design.take(rows, axis=1), task=task).fitted()

    def held_out_scores(self, groups: np.ndarray | None = None) -> np.ndarray:
        """Estimate each row's scores had it, or its group, been left out, by one Newton step."""
        if groups is not None:
            pulls, leverages = (self._pulls(v, groups) for v in (self.residuals, self.curvatures))
            return self.scores - pulls / (1 - leverages.clip(0, 0.9))
        spreads = np.array(
            [(matmul(each, self.design) * self.design).sum(axis=0) for each in self.covariances]
        )
        leverages = np.minimum(spreads * self.curvatures, 0.9)
        return self.scores - self.residuals * spreads / (1 - leverages)

    def _pulls(self, forces: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Return how far these forces on the rows of its group move each row's scores."""
        sums = (group_sums(self.design * each, groups) for each in forces)
        moves = map(matmul, self.covariances, sums)
        return np.array([(each[:, groups] * self.design).sum(axis=0) for each in moves])


def precisions(precision: float, count: int) -> np.ndarray:
    return np.array([_INTERCEPT_PRECISION] + [precision] * (count - 1))


def _quasi_newton_step(
    descent: np.ndarray, covariances: np.ndarray, memory: list[tuple[np.ndarray, np.ndarray, float]]
) -> np.ndarray:
    shares = []
    for step, change, curvature in reversed(memory):
        shares.append((step * descent).sum() / curvature)
        descent = descent - shares[-1] * change
    result = (covariances * descent[:, None, :]).sum(axis=2)
    if len(result) > 1:  # What all scores have in common changes no probability.
        result -= result.mean(axis=0)
    for step, change, curvature in memory:
        result += (shares.pop() - (change * result).sum() / curvature) * step
    return result


def standardize(values: np.ndarray, least: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Centre each row and divide it by its deviation, or by ``least``, in place; return both."""
    means = values.mean(axis=1)
    values -= means[:, None]
    scales = np.sqrt([inner(row, row) / len(row) for row in values]).clip(least)
    scales[scales <= 1e-12 * np.abs(means)] = 1.0
    values *= 1 / scales[:, None]
    return means, scales


def with_intercept(design: np.ndarray) -> np.ndarray:
    return np.vstack([np.ones(design.shape[1]), design])


def fit_softmax(design: np.ndarray, task: Task, precision: float = 1.0) -> Softmax:
    return Softmax(design, np.zeros((len(task.targets), len(design))), precision, task).fitted()
