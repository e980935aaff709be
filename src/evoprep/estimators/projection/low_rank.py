"""Logistic regression through a few dimensions, each a weighted sum of few terms.

Arrays are laid out as in the classifier's ``softmax``, with the table's rows on their last axis.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from evoprep.estimators.classifier.modern.softmax import Task, log_loss, softmax, with_intercept

_RIDGE = 1.0
_LASSO, _ROUNDING = 2.0, 0.003  # The lasso's corner is rounded, so that L-BFGS can pass it.
_STARTING_RIDGE = 0.05  # It is a share of each term's variance.
_STEPS = 50
_PRICE = 2.0  # A term must save this many nats.


def sparse_loadings(
    design: np.ndarray, task: Task, count: int, sizes: np.ndarray, most: int, families: np.ndarray
) -> np.ndarray:
    """Return the terms' weights, in log-odds, for at most ``count`` dimensions, the widest first.

    The ``sizes`` of a dimension's terms add up to ``most`` at most. The classes can use one
    dimension fewer than there are classes, and any more come from cutting those up.
    """
    rank = min(count, max(len(task.targets) - 1, 1))
    model = LowRank.start(design, task, rank)
    model.fit(_STEPS)
    model.prune(sizes, 2 * most * count / rank, _PRICE / 2)
    model.fit(_STEPS // 2)
    model.prune(sizes, most * count / rank, _PRICE)
    while len(model.loadings) < count and model.split(families):
        pass
    model.prune(sizes, most, 0)
    model.fit(_STEPS // 2, lasso=0)
    slopes = model.planes[:, 1:]
    loadings = model.loadings * (np.ptp(slopes, axis=0) if len(slopes) > 1 else slopes[0])[:, None]
    return loadings[np.argsort(-(loadings @ design).var(axis=1), kind="stable")]


@dataclass
class LowRank:
    """The classes' scores are ``planes`` times the dimensions, which are ``loadings @ design``."""

    design: np.ndarray  # Each term has a standardized row.
    task: Task
    loadings: np.ndarray  # A zero leaves a term out of a dimension for good.
    planes: np.ndarray  # Each score has a row, with the intercept first.

    @classmethod
    def start(cls, design: np.ndarray, task: Task, rank: int) -> Self:
        """Start from the least-squares solution of that rank, which has a closed form."""
        weighted = design * task.weights / task.weights.sum()
        gram = weighted @ design.T + _STARTING_RIDGE * np.eye(len(design))
        targets = task.targets - task.targets.mean(axis=1, keepdims=True)
        slopes = np.linalg.solve(gram, moments := weighted @ targets.T)
        directions = np.linalg.eigh(moments.T @ slopes)[1][:, ::-1][:, :rank]
        loadings = (slopes @ directions).T
        loadings /= np.linalg.norm(loadings, axis=1, keepdims=True).clip(1e-9)
        return cls(design, task, loadings, np.pad(directions, [(0, 0), (1, 0)]))

    def fit(self, steps: int, lasso: float = _LASSO) -> None:
        """Lower the penalized log loss. The lasso turns the dimensions toward few terms each."""
        used = self.loadings.any(axis=0)
        design, free = self.design[used], self.loadings[:, used] != 0
        loadings, count, total = np.zeros(free.shape), free.sum(), self.task.weights.sum()
        ridge = np.append(np.ones(count), np.indices(self.planes.shape)[1] > 0) * _RIDGE

        def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
            loadings[free], planes = point[:count], point[count:].reshape(self.planes.shape)
            dimensions = with_intercept(loadings @ design)
            chances, normalisers = softmax(scores := planes @ dimensions)
            errors = self.task.weights * (chances - self.task.targets)
            sizes = np.sqrt(point[:count] ** 2 + _ROUNDING)
            slopes = (planes[:, 1:].T @ errors @ design.T)[free] + lasso * point[:count] / sizes
            penalty = lasso * sizes.sum() + ridge @ point**2 / 2
            gradient = np.append(slopes, errors @ dimensions.T) + ridge * point
            return (log_loss(scores, self.task, normalisers) + penalty) / total, gradient / total

        start = np.append(self.loadings[self.loadings != 0], self.planes)
        options = {"maxiter": steps, "ftol": 1e-5}
        point = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
        self.loadings[self.loadings != 0] = point[:count]
        self.planes = point[count:].reshape(self.planes.shape)

    def prune(self, sizes: np.ndarray, most: float, price: float) -> None:
        """Drop terms until each dimension's add up to a size of ``most``, and all pay the price.

        As in Optimal Brain Surgeon, the term goes that the others, and the other dimensions, can
        best stand in for. The loss is taken to be quadratic.
        """
        for dimension, loadings in enumerate(self.loadings):
            values, slopes = (
                with_intercept(self.loadings @ self.design),
                self.planes[:, dimension + 1],
            )
            chances = softmax(self.planes @ values)[0]
            curvatures = self.task.weights * (slopes**2 @ chances - (slopes @ chances) ** 2)
            terms, others = np.flatnonzero(loadings), np.arange(len(values)) != dimension + 1
            basis = np.vstack([self.design[terms], values[others]])
            inverse = np.linalg.inv(basis * curvatures @ basis.T + _RIDGE * np.eye(len(basis)))
            weights, kept = np.append(loadings[terms], np.zeros(others.sum())), [*range(len(terms))]
            while kept:
                worths = weights[kept] ** 2 / inverse[kept, kept] / 2
                if worths.min() >= price and sizes[terms[kept]].sum() <= most:
                    break
                out = kept.pop(int(worths.argmin()))
                change = inverse[out] / inverse[out, out]
                weights -= weights[out] * change
                inverse -= np.outer(inverse[out], change)
            loadings[:] = 0
            loadings[terms[kept]] = weights[kept]
            self.planes[:, others] += np.outer(slopes, weights[len(terms) :])
        alive = self.loadings.any(axis=1)
        self.loadings, self.planes = self.loadings[alive], self.planes[:, np.append(True, alive)]

    def split(self, families: np.ndarray) -> bool:
        """Cut the longest dimension into two that vary about equally, or tell that none can be.

        Their sum is what it was, so no class is harder to tell. A family of terms stays together.
        """
        counts = [len(set(families[row != 0])) for row in self.loadings]
        if max(counts, default=0) < 2:
            return False
        whole = self.loadings[longest := int(np.argmax(counts))]
        parts = [whole * (families == family) for family in np.unique(families[whole != 0])]
        halves = np.zeros((2, len(whole)))
        for part in sorted(parts, key=lambda part: -(part @ self.design).var()):
            halves[(halves @ self.design).var(axis=1).argmin()] += part
        self.loadings = np.vstack([self.loadings[:longest], halves, self.loadings[longest + 1 :]])
        self.planes = np.insert(self.planes, longest + 1, self.planes[:, longest + 1], axis=1)
        return True
