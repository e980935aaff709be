"""The search for a list of terms: propose, choose, refit, and again while that pays."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from evoprep.estimators.classifier.modern.categories import CategorySets
from evoprep.estimators.classifier.modern.distillation import TrainingSet
from evoprep.estimators.classifier.modern.evolution import Evolution
from evoprep.estimators.classifier.modern.features import Feature
from evoprep.estimators.classifier.modern.scan import ScoreTest, highest, scan
from evoprep.estimators.classifier.modern.softmax import fit_softmax, with_intercept
from evoprep.estimators.classifier.modern.stepwise import Stepwise, TermList
from evoprep.estimators.classifier.modern.terms import (
    Factor,
    Shapes,
    Term,
    cost_of,
    design_of,
    merged,
    others,
    shifted,
    simpler,
    step_near,
    term_of,
    values_of,
    without_overlaps,
)
from evoprep.estimators.progress import SILENT, Progress
from evoprep.gp.primitives import VARIABLE

MOST_TERMS = 60
_WEIGHT_COST = 0.35  # A term costs this many nats for each free weight, and for two at least.
_MOST_ROUNDS = 40
_PATIENCE = 2  # The search ends after this many rounds in a row with next to no gain.
_SHORT_LIST = 12  # A list of fewer terms gets one more round, since its rounds are cheap.
_LEAST_GAIN = 0.004  # A gain counts if it exceeds this share of the loss and costs.
_FIRST_EVOLUTION = 2  # Evolution first runs in this round, so that plain terms get their chance.
_PARENTS = 14
_NEW_PARENTS = 2
_PARTNERS = 32
_LONE_TERMS = 10
_TUNED_TERMS = 10
_EXTRA_MOVES = 6
_MERGES = 3
_CHANCE_GAIN = 1.5  # A search gains at most this much by chance, per nat of its terms' cost.
_REBUILDS = 3
_REBUILDING_ROUNDS = 3
_MOST_REBUILT = 15  # At most this many terms are taken out at a time.


class Search:
    """It minimises the loss plus the terms' costs, which are lower while it has a teacher."""

    def __init__(
        self,
        training: TrainingSet,
        sets: CategorySets,
        evolution: Evolution,
        shapes: Shapes,
        rng: np.random.Generator,
        for_each: Callable[..., Iterable[Any]] = map,
        progress: Progress = SILENT,
    ) -> None:
        self.training, self.sets, self.evolution, self.shapes = training, sets, evolution, shapes
        self.columns, self.rng, self.for_each = list(training.columns.values()), rng, for_each
        self.progress = progress
        self.history: list[float] = []  # It has the lowest total so far, per row.

    def run(self) -> TermList:
        task = self.training.task
        found = TermList([], fit_softmax(np.ones((1, len(task.weights))), task))
        self._record(found)
        if not self.columns:
            return found
        found = self._grown(found)
        if self.training.student_beats_teacher(
            found.model, self._costs(found.terms, _CHANCE_GAIN).sum()
        ):
            self.training = self.training.without_teacher()
            found = self._grown(self._fitted(found.terms, found.model.precision))
        if not self.training.has_teacher:
            found = self._rebuilt(found)
        return self._separated(found)

    def _fitted(self, terms: list[Term], precision: float) -> TermList:
        rows = len(self.training.task.weights)
        design = with_intercept(design_of(terms)[0] if terms else np.empty((0, rows)))
        return TermList(terms, fit_softmax(design, self.training.task, precision))

    def _grown(self, found: TermList) -> TermList:
        idle, evolved = 0, list[Feature]()
        for number in range(_MOST_ROUNDS):
            # Evolution takes over where the scan stalls, and goes on while it finds terms.
            useful = not set(evolved).isdisjoint(_features(found.terms))
            due = idle == 1 or number == _FIRST_EVOLUTION or useful
            evolved = self.evolution.proposals(*found, self.training.price) if due else []
            found, paid = self._round(found, evolved)
            self._record(found)
            idle = 0 if paid else idle + 1
            if idle >= _PATIENCE + (len(found.terms) < _SHORT_LIST):
                break
        return found

    def _rebuilt(self, found: TermList) -> TermList:
        """Take out all terms of some columns and search afresh, as one term may do for several."""
        tried: set[int] = set()
        for _ in range(_REBUILDS):
            sizes = (found.model.coefficients[:, 1:] ** 2).sum(axis=0)
            ranked = [_columns(found.terms[index]) for index in highest(sizes, len(sizes))]
            columns = next((each for each in ranked if each - tried), set())
            tried |= columns
            out = [term for term in found.terms if _columns(term) & columns]
            if not 1 < len(out) <= _MOST_REBUILT:
                continue
            trial = self._fitted([t for t in found.terms if t not in out], found.model.precision)
            for _ in range(_REBUILDING_ROUNDS):
                seeds = trial.terms + out
                evolved = self.evolution.proposals(seeds, trial.model, self.training.price)
                trial, _ = self._round(trial, evolved, added=1)
            trial, _ = self._round(trial, [], known=out)
            found = min(found, trial, key=self._total)
            self._record(found)
        return found

    def _separated(self, found: TermList) -> TermList:
        """Cut lone ramps where they overlap, and drop or join the pieces that do not pay."""
        if (pieces := without_overlaps(found.terms)) == found.terms:
            return found
        found = self._fitted(pieces, found.model.precision)
        if len(pieces) > MOST_TERMS:
            choice = Stepwise(found, [], overlapping=False)
            choice.shrink([1] * len(pieces), MOST_TERMS)
            found = choice.refitted()
        return self._round(found, [], known=merged(found.terms), overlapping=False)[0]

    def _costs(self, terms: Sequence[Term], price: float) -> np.ndarray:
        weights = _WEIGHT_COST * max(len(self.training.task.targets) - 1, 2)
        return np.array([weights + price * cost_of(term) if term else 0.0 for term in terms])

    def _total(self, found: TermList) -> float:
        return found.model.loss + self._costs(found.terms, self.training.price).sum()

    def _record(self, found: TermList) -> None:
        total = self._total(found) / self.training.task.weights.sum()
        self.history.append(min([total, *self.history[-1:]]))
        done, terms = len(self.history) - 1, len(found.terms)
        self.progress.step("round", done, terms=terms, loss_and_cost=self.history[-1])

    def _round(
        self,
        found: TermList,
        evolved: list[Feature],
        known: Sequence[Term] = (),
        added: int = 0,
        overlapping: bool = True,
    ) -> tuple[TermList, bool]:
        """Return a list that is no worse, and whether it is clearly better.

        ``known`` are further candidates. ``added`` limits the new terms, by default to a few.
        """
        merges = self._some(merged(found.terms), _MERGES) if self.shapes.ramps else []
        replacements = [(Factor(feature),) for feature in evolved] + merges
        candidates = [*self._candidates(found, evolved), *known, *merges]
        start = Stepwise(found, candidates, overlapping)
        costs, before = self._costs(start.pool, self.training.price), self._total(found)
        added = added or 2 + len(found.terms) // 3 + len(known)
        most = min(len(found.terms) + added, MOST_TERMS)
        greedy = start.copy()
        greedy.improve(costs, added + _EXTRA_MOVES, most)
        for term in replacements if overlapping else []:
            greedy = _with_trial_of(greedy, start.pool.index(term), costs)
        if (greedy.chosen == start.chosen).all():
            return found, False
        if self._total(trial := greedy.refitted()) >= before:
            start.improve(costs, 1, most)
            trial = start.refitted()
        if not (profit := before - self._total(trial)) > 0:
            return found, False
        paid = profit > self.training.price + _LEAST_GAIN * before
        return TermList(trial.terms, trial.model.with_evident_precision()), paid

    def _candidates(self, found: TermList, evolved: list[Feature]) -> list[Term]:
        score_test = ScoreTest(found.model)
        new = evolved + self.sets.proposals(score_test, self.training.price)
        features = list(dict.fromkeys(self.columns + _features(found.terms) + new))
        terms = scan(score_test, [()], features, self.training.price)[:_LONE_TERMS]
        terms += [(Factor(feature),) for feature in _features(terms) + new]
        if self.shapes.factors > 1:
            parents, partners = self._parents(found.terms), self._partners(found.terms, terms)
            terms += scan(score_test, parents, partners, self.training.price, self.for_each)
        for term in self._some(found.terms, _TUNED_TERMS):
            terms += self._tuned(term, score_test) + self._some(simpler(term), 2)
        return [term_of(*map(self.shapes.nearest, term)) for term in terms]

    def _some(self, items: Sequence[Any], count: int) -> list[Any]:
        return [items[index] for index in np.sort(self.rng.permutation(len(items))[:count])]

    def _parents(self, terms: list[Term]) -> list[Term]:
        """Return what a new factor may multiply: terms, parts of terms, and new hinges."""
        terms = [term for term in terms if not term[0].feature.is_compound]
        parents = [term for term in terms if len(term) < self.shapes.factors]
        parents += [(term[0]._replace(rising=False),) for term in terms if len(term) == 1]
        parents += [others(t, index) for t in terms if len(t) > 1 for index in range(len(t))]
        hinges = [
            (Factor(feature, float(feature.knots[(len(feature.knots) - 1) // 2])),)
            for feature in self._some(self.columns, _NEW_PARENTS)
        ]
        return self._some(list(dict.fromkeys(parents)), _PARENTS) + hinges

    def _partners(self, terms: list[Term], promising: list[Term]) -> list[Feature]:
        """Return the features that a new factor may have: promising, used and other ones."""
        used = self._some(list(dict.fromkeys(_features(terms))), _PARTNERS // 2)
        drawn = [self.columns[index] for index in self.rng.permutation(len(self.columns))]
        features = dict.fromkeys(used + _features(promising) + drawn)
        # A product with an evolved expression is too much for one line.
        return [feature for feature in features if not feature.is_compound][:_PARTNERS]

    def _tuned(self, term: Term, score_test: ScoreTest) -> list[Term]:
        """Return the two most promising of the small changes to a term."""
        options = []
        for index, factor in enumerate(term):
            near = self.sets.neighbours(factor.feature)
            near += self.evolution.neighbours(factor.feature)
            changed = [*shifted(factor, self.rng), *(_along(factor, other) for other in near)]
            options += [term_of(*others(term, index), other) for other in changed]
        if not options:
            return []
        gains = score_test.gains(np.array([values_of(option) for option in options]))
        return [options[index] for index in highest(gains, 2)]


def _along(factor: Factor, feature: Feature) -> Factor:
    if factor.is_step:
        return step_near(feature, factor.low, factor.rising)
    return factor._replace(feature=feature)


def _features(terms: Iterable[Term]) -> list[Feature]:
    return [factor.feature for term in terms for factor in term]


def _with_trial_of(choice: Stepwise, index: int, costs: np.ndarray) -> Stepwise:
    """Try a term that may pay only once it has replaced several, as a ratio does its columns."""
    if choice.chosen[index] or choice.chosen.sum() > MOST_TERMS:
        return choice
    trial, kept = choice.copy(), costs.copy()
    kept[index] = -1e100
    trial.toggle([index])
    trial.improve(kept, _EXTRA_MOVES, 0)
    return min(choice, trial, key=lambda each: each.total(costs))


def _columns(term: Term) -> set[int]:
    trees = (factor.feature.tree for factor in term)
    return {column for t in trees for column in t["feature"][t["symbol"] == VARIABLE].tolist()}
