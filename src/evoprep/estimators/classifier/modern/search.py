"""The search for a list of terms: propose, choose, refit, and again while that pays."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from evoprep.estimators.classifier.modern.categories import CategorySets
from evoprep.estimators.classifier.modern.evolution import Breeding, Evolution
from evoprep.estimators.classifier.modern.features import Feature
from evoprep.estimators.classifier.modern.scan import ScoreTest, highest, scan
from evoprep.estimators.classifier.modern.screen import Screen, partners
from evoprep.estimators.classifier.modern.softmax import (
    fit_softmax,
    log_loss,
    standardize,
    with_intercept,
)
from evoprep.estimators.classifier.modern.stepwise import Stepwise, TermList
from evoprep.estimators.classifier.modern.terms import (
    Factor,
    Shapes,
    Term,
    cost_of,
    design_of,
    is_allowed,
    merged,
    mirrored,
    others,
    shifted,
    sign_of,
    simpler,
    step_near,
    term_of,
    turning_stretches,
    values_of,
    without_overlaps,
)
from evoprep.estimators.classifier.modern.training import Sample, TrainingSet
from evoprep.estimators.progress import Progress

MOST_TERMS = 60
_WEIGHT_COST = 0.35  # A term costs this many nats for each free weight, and for two at least.
_MOST_ROUNDS = 40
_PATIENCE = 2  # The search ends after this many rounds in a row with next to no gain.
_LEAST_GAIN = 0.004  # A gain counts if it exceeds this share of the loss and costs.
_FIRST_EVOLUTION = 2  # Evolution first runs in this round, so that plain terms get their chance.
_CURVED_SHARE = 0.2
_PARENTS = 14
_PAIR_ROWS = 1000
_PARTNERS = 32
_LONE_TERMS = 10
_TUNED_TERMS = 10
_NEW_TERMS = 3
_GROWTH = 0.5
_EXTRA_MOVES = 6
_MERGES = 3
_CHANCE_GAIN = 1.5  # A search gains at most this much by chance, per nat of its terms' cost.
_TURN_COST = 5.0  # A column's effect may turn round only if the real rows gain so many nats.


@dataclass(eq=False)
class Search:
    """It minimises the loss plus the terms' costs, which are lower while it has a teacher."""

    sample: Sample
    shapes: Shapes
    breeding: Breeding
    always_breed: bool
    rng: np.random.Generator
    for_each: Callable[..., Iterable[Any]]
    progress: Progress
    history: list[float] = field(default_factory=list)  # It has the lowest total so far, per row.

    def run(self) -> TermList:
        sample, most = self.sample, self.sample.constraints.max_columns
        screen = Screen(sample.X, sample.task, sample.constraints.owners)
        found = self._grown(sample.distilled(screen.passed, self.rng), [])
        rows, margin = len(sample.y), self._costs(found.terms, _CHANCE_GAIN).sum()
        loss = log_loss(found.model.scores[:, :rows], sample.task)
        if found.terms and loss + margin < self.training.teacher_loss:
            # The formula is surer than any teacher, and its errors may show up further columns.
            admits_more = screen.admits_more(found.model.on(np.arange(rows)))
            if admits_more or self.training.has_teacher:
                found = self._grown(sample.alone(screen.passed), found.terms)
        if most and len(set().union(*self.reads(found.terms))) > most:
            staying, _ = found.model.narrowed(self.reads(found.terms), most)
            terms = [found.terms[place] for place in staying]
            kept = set().union(*self.reads(terms))
            columns = [f for f in self.training.columns if self.reads([(Factor(f),)])[0] <= kept]
            found = self._grown(self.training._replace(columns=columns), terms)
        return self._straightened(self._separated(found))

    def reads(self, terms: Sequence[Term]) -> list[set[str]]:
        """Return the table's columns that each term reads."""
        sources = self.sample.constraints.features
        return [{sources[at].column for f in term for at in f.feature.positions} for term in terms]

    def _fitted(self, terms: list[Term], precision: float = 1.0) -> TermList:
        task, signs = self.training.task, np.array([0, *map(sign_of, terms)])
        design = with_intercept(design_of(terms, len(task.weights))[0])
        return TermList(terms, fit_softmax(design, task, precision, signs)).pruned()

    def _grown(self, training: TrainingSet, terms: list[Term]) -> TermList:
        """Search a training set, starting from terms that may come from one with more rows."""
        self.training, self.sets = training, CategorySets(training.columns)
        self.evolution = Evolution(training.columns, self.breeding, self.rng)
        rows, columns = len(training.task.weights), {f.positions: f for f in training.columns}
        moved = {
            f: (not f.is_compound and columns.get(f.positions))
            or replace(f, values=f.values[:rows], genes=None)
            for f in _features(terms)
        }
        found = self._fitted(
            [tuple(f._replace(feature=moved[f.feature]) for f in t) for t in terms]
        )
        self._record(found)
        idle, evolved, fruitless = 0, list[Feature](), False
        for number in range(_MOST_ROUNDS if training.columns else 0):
            used = _features(found.terms)
            if bred := {feature for feature in evolved if feature.genes is not None}:
                fruitless = bred.isdisjoint(used)
            # Evolution takes over where the scan stalls, and goes on while it finds terms.
            due = number in (0, _FIRST_EVOLUTION) or idle == 1 or not set(evolved).isdisjoint(used)
            breed = number > 0 and not fruitless and (self.always_breed or _is_curved(found))
            evolved = (
                self.evolution.proposals(used, found.model, training.price, breed) if due else []
            )
            found, paid = self._round(found, evolved)
            self._record(found)
            idle = 0 if paid else idle + 1
            if idle >= _PATIENCE:
                break
        return found

    def _separated(self, found: TermList) -> TermList:
        """Cut lone ramps where they overlap, and drop or join the pieces that do not pay."""
        if (pieces := without_overlaps(found.terms)) == found.terms:
            return found
        found = self._fitted(pieces, found.model.precision)
        if len(found.terms) > MOST_TERMS:
            choice = Stepwise(found, [], overlapping=False)
            choice.shrink([1] * len(found.terms), MOST_TERMS)
            found = choice.refitted()
        return self._round(found, [], known=merged(found.terms), overlapping=False)[0]

    def _straightened(self, found: TermList) -> TermList:
        """Drop the stretches in which a column's effect turns round without the real rows' say."""
        while stretches := turning_stretches(found.terms, found.model.coefficients[:, 1:]):
            real = TermList(found.terms, found.model.on(np.arange(self.training.real_rows)))
            weakest = min(stretches, key=real.model.worth)
            if real.without(weakest).model.loss - real.model.loss > _TURN_COST:
                break
            found = found.without(weakest)
        return found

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
        overlapping: bool = True,
    ) -> tuple[TermList, bool]:
        """Return a list that is no worse, and whether it is clearly better.

        ``known`` are further candidates.
        """
        merges = self._some(merged(found.terms), _MERGES) if self.shapes.ramps else []
        merges += filter(is_allowed, self._some(mirrored(found.terms), _MERGES))
        replacements = [(Factor(feature),) for feature in evolved] + merges
        choice = Stepwise(found, [*self._candidates(found, evolved), *known, *merges], overlapping)
        costs, before = self._costs(choice.pool, self.training.price), self._total(found)
        start, added = choice.chosen, _NEW_TERMS + int(len(found.terms) * _GROWTH) + len(known)
        most = min(len(found.terms) + added, MOST_TERMS)
        choice.improve(costs, added + _EXTRA_MOVES, most)
        for term in replacements if overlapping else []:
            if choice.chosen.sum() <= MOST_TERMS:
                choice.try_out(term, costs)
        if (choice.chosen == start).all():
            return found, False
        if self._total(trial := choice.refitted()) >= before:
            choice.chosen = start
            choice.improve(costs, 1, most)
            trial = choice.refitted()
        if not (profit := before - self._total(trial)) > 1e-6:
            return found, False
        paid = profit > self.training.price + _LEAST_GAIN * before
        return TermList(trial.terms, trial.model.with_evident_precision()), paid

    def _candidates(self, found: TermList, evolved: list[Feature]) -> list[Term]:
        test, price = ScoreTest(found.model), self.training.price
        new = evolved + self.sets.proposals(test, price)
        features = list(dict.fromkeys(self.training.columns + _features(found.terms) + new))
        terms = scan(test, [()], features, price)[:_LONE_TERMS]
        terms += [(Factor(feature),) for feature in _features(terms) + new]
        if self.shapes.factors > 1:
            paired = self._paired(found)
            parents = self._parents(found.terms, paired)
            terms += scan(test, parents, self._partners(found, terms, paired), price, self.for_each)
        for term in self._some(found.terms, _TUNED_TERMS):
            terms += self._tuned(term, test) + self._some(simpler(term), 2)
        return [term_of(*map(self.shapes.nearest, term)) for term in terms if is_allowed(term)]

    def _some(self, items: Sequence[Any], count: int) -> list[Any]:
        if len(items) <= count:
            return list(items)
        return [items[index] for index in np.sort(self.rng.permutation(len(items))[:count])]

    def _paired(self, found: TermList) -> list[Feature]:
        """Return the two columns whose product best fits the model's errors, and a random one."""
        columns = self.training.columns
        rows = slice(None, None, 1 + len(found.model.design[0]) // _PAIR_ROWS)
        standardize(values := np.array([feature.clipped[rows] for feature in columns]))
        best, strengths = partners(values, found.model.residuals[:, rows], np.arange(len(columns)))
        first = highest(strengths, 1)[0]
        return [columns[first], columns[best[first]], *self._some(columns, 1)]

    def _parents(self, terms: list[Term], paired: list[Feature]) -> list[Term]:
        """Return what a new factor may multiply: terms, parts of terms, and new hinges."""
        terms = [term for term in terms if not term[0].feature.is_compound]
        parents = [term for term in terms if len(term) < self.shapes.factors]
        parents += [(term[0]._replace(rising=False),) for term in terms if len(term) == 1]
        parents += [others(t, index) for t in terms if len(t) > 1 for index in range(len(t))]
        first, _, other = (Factor(f, float(f.knots[(len(f.knots) - 1) // 2])) for f in paired)
        # Three columns may act together though no two do, so an empty list also tries a product.
        new = [(first,), (other,), *[(first, other)] * (not terms)]
        return self._some(list(dict.fromkeys(parents)), _PARENTS) + new

    def _partners(
        self, found: TermList, promising: list[Term], paired: list[Feature]
    ) -> list[Feature]:
        """Return the features that a new factor may have: promising, used and other ones."""
        used = self._some(list(dict.fromkeys(_features(found.terms))), _PARTNERS // 2)
        columns = self.training.columns
        drawn = [columns[index] for index in self.rng.permutation(len(columns))]
        features = dict.fromkeys(paired + used + _features(promising) + drawn)
        # A product with an evolved expression is too much for one line.
        return [feature for feature in features if not feature.is_compound][:_PARTNERS]

    def _tuned(self, term: Term, test: ScoreTest) -> list[Term]:
        """Return the two most promising of the small changes to a term."""
        options, values = [], []
        for index, factor in enumerate(term):
            near = self.sets.neighbours(factor.feature) + self.evolution.neighbours(
                factor.feature, test
            )
            changed = [*shifted(factor, self.rng), *(_along(factor, other) for other in near)]
            rest = others(term, index)
            scale = values_of(rest) if rest else 1.0
            options += [(*rest, other) for other in changed]
            values += [other.values() * scale for other in changed]
        return [options[i] for i in highest(test.gains(np.array(values)), 2)] if options else []


def _along(factor: Factor, feature: Feature) -> Factor:
    if factor.is_step:
        return step_near(feature, factor.low, factor.rising)
    return factor._replace(feature=feature)


def _features(terms: Iterable[Term]) -> list[Feature]:
    return [factor.feature for term in terms for factor in term]


def _is_curved(found: TermList) -> bool:
    """Tell whether columns of many values interact strongly, as any bent sum makes them do."""
    sizes = (found.model.coefficients[:, 1:] ** 2).sum(axis=0)
    reads = [
        sum(len(f.feature.positions) for f in t if len(f.feature.levels) > 2) for t in found.terms
    ]
    return bool(sizes[np.greater(reads, 1)].sum() >= _CURVED_SHARE * sizes.sum())
